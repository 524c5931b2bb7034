"""Taking the annotators' names, present and former, out of answers that are to be published."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from annotool.formats.export.answers import has_detail
from annotool.kinds import kind_named
from annotool.kinds.shown import shown_fields
from annotool.model.answers import Answers
from annotool.model.items import Items
from annotool.model.messages import Notice, counted, listed
from annotool.model.typed_text import caseless, unaccented
from annotool.storage import annotators
from annotool.storage.database import Database

_IDENTIFYING_DETAILS = {"note": "notes", "answered_at": "times of day"}
# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
_FORMAT_WITHOUT_FORMER_NAMES = "0001"


class Pseudonymised(NamedTuple):
    tasks: list[Answers]
    # Each annotator's pseudonym.
    key: dict[str, str]
    notices: list[Notice]


class NameFinder:
    """Finds names as whole words, in any letter case and with or without accents.

    >>> finder = NameFinder(["María Silva", "ann", "7"])
    >>> [finder.is_in(cell) for cell in ("as maria_silva said", "Silva", "annex", ["Ann"], "7")]
    [True, True, False, True, False]
    """

    def __init__(self, names: Iterable[str]) -> None:
        # A number or a single letter says nothing of a person, and would match by chance.
        self._names = {_words(name) for name in names if len(name) > 1 and not name.isdecimal()}
        self._names.discard(())
        self._first_words = {name[0] for name in self._names}
        self._lengths = {len(name) for name in self._names}
        self._parts = {(w,) for name in self._names for w in name if len(w) > 2 and w.isalpha()}

    def is_in(self, cell: Any) -> bool:
        """Whether a cell holds a whole name, or is one word of a name. It may be nested."""
        if isinstance(cell, Mapping):
            cell = [*cell, *cell.values()]
        if isinstance(cell, list | tuple):
            return any(map(self.is_in, cell))
        if not isinstance(cell, str) or not self._names:
            return False
        words = _words(cell)
        return words in self._parts or any(
            words[start : start + length] in self._names
            for start, word in enumerate(words)
            if word in self._first_words
            for length in self._lengths
        )


def pseudonymised(
    database: Database, tasks: Sequence[Answers], *, with_fields: bool, keep_fields: Collection[str]
) -> Pseudonymised:
    """Rename the annotators, and leave out the details and fields that could give them away."""
    with database.read() as tx:
        key = annotators.pseudonyms(tx)
        finder = NameFinder([*key, *annotators.former_names(tx)])
    items = tasks[0].items
    left_out = [
        words
        for name, words in _IDENTIFYING_DETAILS.items()
        if any(has_detail(a, name) for a in tasks)
    ]
    notices = []
    if with_fields:
        candidates = {
            name: cells for name, cells in items.fields.items() if name not in keep_fields
        }
        named = [name for name, cells in candidates.items() if finder.is_in([name, *cells])]
        left_out += [f"the field {name!r}" for name in named]
        unknown = []
        if database.first_format == _FORMAT_WITHOUT_FORMER_NAMES:
            unknown = _hidden_text_fields(tasks, [name for name in candidates if name not in named])
        if unknown:
            notices.append(
                Notice(
                    "former_names_unknown",
                    "Left out {fields}: this project comes from annotool 0.1, which kept no record "
                    "of annotators' former names. Name those that hold no name with "
                    "{option.keep_fields}.",
                    fields=listed(unknown),
                )
            )
        fields = {n: cells for n, cells in items.fields.items() if n not in {*named, *unknown}}
        items = Items(items.ids, items.texts, fields)
    if left_out:
        notices.append(
            Notice(
                "identifying_columns",
                "Left out, as they could tell who is who: {columns}.",
                columns=", ".join(left_out),
            )
        )
    return Pseudonymised(
        [_renamed(answers, key, items) for answers in tasks],
        key,
        notices + _names_that_stay(tasks, finder, with_text=with_fields),
    )


def _renamed(answers: Answers, key: Mapping[str, str], items: Items) -> Answers:
    """Coded in the order of the new names, which says nothing of the old ones."""
    names, code = np.unique([key[name] for name in answers.annotators], return_inverse=True)
    return replace(
        answers,
        items=items,
        annotators=names.tolist(),
        annotator=code.astype(np.int32)[answers.annotator],
        note=None,
        answered_at=None,
    )


def _hidden_text_fields(tasks: Sequence[Answers], names: Sequence[str]) -> list[str]:
    """Those of the fields that hold more than numbers, and that no desk shows."""
    items, plain_tasks = tasks[0].items, [answers.task for answers in tasks]
    shown = {name for item in items for name in shown_fields(plain_tasks, item)}
    return [
        name
        for name in names
        if name not in shown
        and any(re.search(r"[^\W\d_]", str(c or "")) for c in items.fields[name])
    ]


def _names_that_stay(
    tasks: Sequence[Answers], finder: NameFinder, *, with_text: bool
) -> list[Notice]:
    """Ids, texts and answers are the data itself, so a name in them is reported and not changed."""
    items, found = tasks[0].items, set[int]()
    for answers in tasks:
        kind = kind_named(answers.task.kind)
        texts = items.texts if with_text or kind.needs_text else None
        for index in np.unique(answers.item).tolist():
            if finder.is_in([items.ids[index], texts and texts[index]]):
                found.add(index)
        codes = [code for code, value in enumerate(answers.values) if finder.is_in(value)]
        found.update(answers.item[np.isin(answers.value, codes)].tolist())
    if not found:
        return []
    return [
        Notice(
            "name_in_data",
            "An annotator's name is in the id, the text or an answer of {items}, which are "
            "exported as they are. Look before you publish: {ids}.",
            items=counted(len(found), "item"),
            ids=listed(items.ids[index] for index in sorted(found)),
        )
    ]


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.lower() if text.isascii() else caseless(unaccented(text))))
