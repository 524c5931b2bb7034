"""Making sure that the tags of several files are about the same tokens."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from annotool.formats.cell_parsing import list_in
from annotool.formats.raw_answers import LocatedAnswers, Part
from annotool.kinds import SPANS, Kind
from annotool.kinds.tokens import tokens_of
from annotool.model.answers import SKIPPED, Answers
from annotool.model.arrays import IntArray
from annotool.model.errors import InputError
from annotool.model.items import TOKENS, Item, Items
from annotool.model.messages import Choice, Message, Notice, counted, listed

_ROWS_TO_JUDGE = 200


def compare_tokens(
    parts: Sequence[Part], indexes: Sequence[IntArray | None], items: Items
) -> list[Notice]:
    """Refuse a sentence that has more tokens in one file than in another, and remark on the rest.

    `indexes` place each part's items among the joined `items`.
    """
    notices: list[Notice] = []
    for part, index in zip(parts, indexes, strict=True):
        if index is not None and _has_tags(part):
            notices += _other_tokens(part, index, items)
    if sum(map(_has_tags, parts)) > 1:
        notices += _kept_apart(items)
    return notices


def _has_tags(part: Part) -> bool:
    is_tagged = any(raw.kind and raw.kind.is_tag_per_token for raw in part.answers)
    return is_tagged and TOKENS in part.items.fields


def _other_tokens(part: Part, index: IntArray, items: Items) -> Iterator[Notice]:
    differing: list[str] = []
    for row, (cell, place) in enumerate(zip(part.items.fields[TOKENS], index, strict=True)):
        if cell in (None, items.fields[TOKENS][place]):
            continue
        own, first = tokens_of(part.items.of_columns(row)), tokens_of(items.of_columns(place))
        if len(own) != len(first):
            raw = part.answers[0]
            lines = () if raw.line is None else raw.line[raw.item == row].tolist()
            as_spans = Message("as_spans", "Compare each word and its tag as a span:")
            raise InputError(
                "tokenised_differently",
                "The sentence {id!r} has {tokens} here, and {first:,} in an earlier file, so its "
                "tags cannot be compared token by token.",
                id=items.ids[place],
                tokens=counted(len(own), "token"),
                first=len(first),
                file=part.file,
                line=next(iter(lines), None),
                choices=[Choice(as_spans, {"kind": SPANS.name})],
            )
        differing += [items.ids[place]] if own != first else []
    if differing:
        yield Notice(
            "tokens_differ",
            "{file} has other tokens than an earlier file in {sentences} ({ids}), but as many. "
            "Tags go by position, and the first tokens are kept.",
            file=part.file,
            sentences=counted(len(differing), "sentence"),
            ids=listed(differing, 3),
        )


def _kept_apart(items: Items) -> Iterator[Notice]:
    """Files without ids are joined on their texts, which are their tokens with spaces between."""
    first: dict[str, str] = {}
    texts = enumerate(text or "" for text in items.texts or ())
    apart = [items.ids[n] for n, t in texts if first.setdefault("".join(t.split()), t) != t]
    if apart:
        yield Notice(
            "tokenised_differently",
            "The files split {sentences} into other tokens ({ids}). Each version is an item of its "
            "own, and its tags are not compared with those of the other.",
            sentences=counted(len(apart), "sentence"),
            ids=listed(apart, 3),
        )


def are_tags(answers: Answers) -> bool:
    """Whether values, as they were written, are lists as long as their items' lists of tokens."""
    cells = answers.items.fields.get(TOKENS)
    if cells is None:
        return False
    given = answers.where(np.flatnonzero(answers.value != SKIPPED)[:_ROWS_TO_JUDGE])
    rows = zip(given.item.tolist(), given.value.tolist(), strict=True)
    lists = [(list_in(cells[item]), list_in(answers.values[code])) for item, code in rows]
    return 2 * sum(bool(a and b and len(a) == len(b) > 1) for a, b in lists) > len(lists)


def check_tags(located: LocatedAnswers, kind: Kind) -> None:
    """Refuse an answer that leaves a token out. Without tokens, the item's first sets the count."""
    answers = located.answers
    cells = answers.items.fields.get(TOKENS)
    seen: dict[int, Item] = {}
    rows = zip(answers.item.tolist(), answers.value.tolist(), strict=True)
    for row, (index, code) in enumerate(rows):
        if code == SKIPPED:
            continue
        tags = answers.values[code]
        assert isinstance(tags, tuple)
        if index not in seen:
            seen[index] = item = answers.items.of_columns(index)
            if cells is None or cells[index] is None:
                seen[index] = replace(item, fields={TOKENS: tags})
        try:
            kind.check_fit(tags, seen[index])
        except InputError as error:
            raise located.error_at_row(error.cause, row) from None
