"""Answers with nothing left in them that tells who gave them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from annotool.formats.writers.layouts import has_detail
from annotool.model.answers import Answers
from annotool.model.estimate import Notice
from annotool.model.items import ItemColumns, Items
from annotool.model.phrases import listed

_TELLING_DETAILS = {"note": "notes", "answered_at": "times of day"}
_WORD = re.compile(r"[^\W_]+")
# In a text of more words than this, a name is more likely the text's subject than an annotator.
_MOST_WORDS = 8


def pseudonymised(
    tasks: Sequence[Answers], pseudonyms: Mapping[str, str], *, with_fields: bool
) -> tuple[list[Answers], list[Notice]]:
    """Rename the annotators, and leave out the columns that could give them away."""
    hidden = [
        words for name, words in _TELLING_DETAILS.items() if any(has_detail(a, name) for a in tasks)
    ]
    items = tasks[0].items
    if with_fields and (telling := _fields_that_name(items, pseudonyms)):
        fields = {name: cells for name, cells in items.fields.items() if name not in telling}
        items = ItemColumns(items.ids, items.texts, fields)
        hidden.append(f"the {'field' if len(telling) == 1 else 'fields'} {listed(telling)}")
    message = f"Left out, as they could tell who is who: {', '.join(hidden)}."
    notices = [Notice("identifying_columns", message)] if hidden else []
    return [_renamed(answers, pseudonyms, items) for answers in tasks], notices


def _renamed(answers: Answers, pseudonyms: Mapping[str, str], items: Items) -> Answers:
    """Coded in the order of the new names, which says nothing of the old ones."""
    names, code = np.unique([pseudonyms[name] for name in answers.annotators], return_inverse=True)
    return replace(
        answers,
        items=items,
        annotators=names.tolist(),
        annotator=code.astype(np.int32)[answers.annotator],
        note=None,
        answered_at=None,
    )


def _fields_that_name(items: Items, annotators: Iterable[str]) -> list[str]:
    """The fields that have an annotator's name in their own, or in a short cell."""
    # A number or a single letter says nothing of a person, and would match by chance.
    names = {_words(name) for name in annotators if len(name) > 1 and not name.isdecimal()}

    def names_someone(cell: str) -> bool:
        words = _words(cell)
        positions = range(len(words) if len(words) <= _MOST_WORDS else 0)
        return any(
            words[first : last + 1] in names for last in positions for first in range(last + 1)
        )

    return [
        field
        for field, cells in items.fields.items()
        if names_someone(field) or any(map(names_someone, {str(c) for c in cells if c is not None}))
    ]


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.casefold()))
