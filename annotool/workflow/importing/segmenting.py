"""Splitting documents into sentences or paragraphs as they are imported.

The segments of the document `d` are the items `d#1`, `d#2` and so on. Each keeps the white space
that follows it, so together they are the document to the letter, and a later import can find it.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any, Literal, cast

import numpy as np

from annotool.formats import conllu
from annotool.formats.assembly import Known
from annotool.formats.detect import read_sources
from annotool.formats.options import ReadOptions
from annotool.formats.reading import Reading
from annotool.kinds import kind_named
from annotool.kinds.base import Form
from annotool.model.answers import SKIPPED, Answers, code_values
from annotool.model.errors import InputError
from annotool.model.items import TOKENS, Items
from annotool.model.messages import Notice, counted
from annotool.model.progress import Progress
from annotool.model.values import Span, Spans
from annotool.workflow.item_groups import find_groups

Unit = Literal["sentences", "paragraphs"]

DOCUMENT_FIELD = "document"

_SEGMENT_ID = re.compile(r"(.+)#([1-9][0-9]*)", re.DOTALL)
_LINE_END = r"(?:\r\n|\r(?!\n)|[\n\x85\u2028])"
# Each pattern ends where the next segment starts.
_BLANK_LINE = re.compile(rf"(?:{_LINE_END}[^\S\r\n]*{_LINE_END}|[\f\u2029])\s*")
_NEW_LINE = re.compile(rf"{_LINE_END}\s*")
_CLOSERS = r"""[\]\)"'”’»」』）]*"""
_SENTENCE_END = re.compile(rf"([.!?…؟۔।॥։።]){_CLOSERS}\s+|[。！？]+{_CLOSERS}\s*")
_LAST_WORD = re.compile(r"[\w.]*\Z")
_MAX_WORD_LENGTH = 20
# An initial, as in "J.", or letters with stops between them, as in "U.S." and "Ph.D.".
_INITIALS = re.compile(r"[A-ZÀ-ÞА-Я]|(?:[^\W\d]{1,2}\.)+[^\W\d]{1,2}")
_ABBREVIATION = re.compile(
    "Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|Sra|Mme|Mlle|Hr|Fr|Gen|Gov|Sen|Rep|Rev"
    "|v|vs|cf|al|ca|approx|bzw|vgl"
)


def cuts_in(text: str, unit: Unit) -> list[int]:
    """Where each segment but the first starts.

    Paragraphs end at blank lines or, in a text without any, at line breaks. No cut is made before
    a small letter, unless a blank line calls for it.

    >>> cuts_in("Dr. J. Roe left on Jan. 5. Why? Nobody knows, e.g. me.", "sentences")
    [27, 32]
    """
    first, last = len(text) - len(text.lstrip()), len(text.rstrip())
    sure = {found.end() for found in _BLANK_LINE.finditer(text, first, last)}
    likely = set() if sure else {found.end() for found in _NEW_LINE.finditer(text, first, last)}
    if unit == "sentences":
        ends = _SENTENCE_END.finditer(text, first, last)
        likely |= {found.end() for found in ends if found.end() < last and _ends_sentence(found)}
    return sorted(sure | {cut for cut in likely if not text[cut].islower()})


def _ends_sentence(found: re.Match[str]) -> bool:
    text, stop, following = found.string, found.start(), found.string[found.end()]
    if following in ".,;:":
        return False
    if found[1] != ".":
        return True
    before = _LAST_WORD.search(text, max(stop - _MAX_WORD_LENGTH, 0), stop)
    word = before[0] if before else ""
    if _ABBREVIATION.fullmatch(word) or _INITIALS.fullmatch(word):
        return False
    if word.isdigit():
        # At the start of a line, it numbers an entry of a list.
        lead = text[max(stop - _MAX_WORD_LENGTH, 0) : stop - len(word)]
        return bool(lead.rpartition("\n")[2].strip())
    # A short word before a number, as in "No. 5", "Fig. 2" or "p. 17", is an abbreviation.
    return not (0 < len(word) <= 4 and (following.isdigit() or following == "§"))


def read_split(
    sources: Sequence[Any], options: ReadOptions, known: Known, unit: Unit, progress: Progress
) -> Reading:
    """Read whole documents, match them with those of the project, and then split them."""
    documents = _Documents(known.items)
    options = replace(options, default_text_unit="file")
    reading = read_sources(sources, options, replace(known, items=documents.items), progress)
    progress("Splitting")
    return _split_reading(reading, unit, documents)


class _Documents:
    """A project's items with every document that was split put together again."""

    def __init__(self, items: Items | None) -> None:
        ids = items.ids if items else []
        texts = (items.texts if items else None) or [None] * len(ids)
        self._whole: dict[str, str | None] = {}
        numbered: defaultdict[str, list[tuple[int, str | None]]] = defaultdict(list)
        for id, text in zip(ids, texts, strict=True):
            if found := _SEGMENT_ID.fullmatch(id):
                numbered[found[1]].append((int(found[2]), text))
            else:
                self._whole[id] = text
        self._segments = {
            id: [text or "" for _, text in sorted(own)] for id, own in numbered.items()
        }
        every = {id: "".join(own) or None for id, own in self._segments.items()} | self._whole
        self.items = Items(list(every), list(every.values())) if items is not None else None

    def cuts(self, id: str, text: str) -> list[int] | None:
        """Where the project has this document cut, or None if it is new."""
        if id in self._whole:
            raise InputError(
                "document_is_whole",
                "The project has {id!r} as one item already, so it cannot be split. Leave "
                "{option.split_into} out, or import into a new project.",
                id=id,
            )
        if id not in self._segments:
            return None
        if "".join(self._segments[id]) != text:
            raise InputError(
                "document_changed",
                "The project has the parts of another text under the id {id!r}. Give this "
                "document a new id.",
                id=id,
            )
        return list(accumulate(map(len, self._segments[id][:-1])))


def _split_reading(reading: Reading, unit: Unit, known: _Documents) -> Reading:
    """With segments for items. No cut is made through anyone's span or relation."""
    items, every = reading.items, [*reading.answers, *reading.gold]
    _refuse_unsplittable(items, every)
    assert items.texts is not None
    held: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
    for answers in every:
        for item, spans in _items_and_spans(answers):
            held[item] += map(_reach, spans or ())
    starts, spared = [], 0
    for index, (id, text) in enumerate(zip(items.ids, items.texts, strict=True)):
        earlier = known.cuts(id, text or "")
        cuts = cuts_in(text or "", unit) if earlier is None else earlier
        free = _outside(cuts, held.get(index, ()))
        if earlier is not None and free != cuts:
            raise InputError(
                "span_crosses_cut",
                "In {id!r}, a span or a relation crosses character {offset:,}, where the project "
                "has cut that document. Import all the annotators' files at once, into a new "
                "project.",
                id=id,
                offset=min(set(cuts) - set(free)),
            )
        spared += len(cuts) - len(free)
        starts.append([0, *free])
    segments = _segments(items, starts)
    timed = sum(int(np.isfinite(a.seconds).sum()) for a in every if a.seconds is not None)
    left_out = Counter(reading.account.left_out) + Counter({"times for whole documents": timed})
    return replace(
        reading,
        items=segments,
        answers=[_split_answers(answers, segments, starts) for answers in reading.answers],
        gold=[_split_answers(answers, segments, starts) for answers in reading.gold],
        account=replace(reading.account, left_out=dict(left_out)),
        notices=[*reading.notices, *_notices(len(items), len(segments), spared)],
    )


def _refuse_unsplittable(items: Items, every: Sequence[Answers]) -> None:
    if items.texts is None:
        raise InputError(
            "no_text_to_split",
            "There are no texts to split. Give their file too, or name {option.text_column}.",
        )
    for task in (answers.task for answers in every):
        if Form.OFFSETS not in kind_named(task.kind).forms:
            raise InputError(
                "answers_for_documents",
                "The answers to {task!r} are about whole documents, and say nothing of their "
                "parts. Choose a span task with {option.task}, or give {option.as_:items}.",
                task=task.name,
            )


def _items_and_spans(answers: Answers) -> Iterator[tuple[int, Spans | None]]:
    for item, code in zip(answers.item.tolist(), answers.value.tolist(), strict=True):
        yield item, None if code == SKIPPED else cast(Spans, answers.values[code])


def _reach(span: Span) -> tuple[int, int]:
    """The stretch that holds it and the targets of its relations."""
    ends = [span, *(relation.target for relation in span.relations)]
    return min(end.start for end in ends), max(end.end for end in ends)


def _outside(cuts: list[int], stretches: Sequence[tuple[int, int]]) -> list[int]:
    """The cuts that go through none of the stretches."""
    opened = [0] * (len(cuts) + 1)
    for start, end in stretches:
        opened[bisect_right(cuts, start)] += 1
        opened[bisect_left(cuts, end)] -= 1
    return [cut for cut, depth in zip(cuts, accumulate(opened), strict=False) if not depth]


def _segments(items: Items, starts: Sequence[list[int]]) -> Items:
    owners = [index for index, own in enumerate(starts) for _ in own]
    # A document's tokens are not those of its parts.
    kept = [name for name in items.fields if name != TOKENS and not conllu.is_field(name)]
    fields = {name: [items.fields[name][n] for n in owners] for name in kept}
    # Items that are parts of something larger already keep that as their group.
    if DOCUMENT_FIELD not in fields and find_groups(items) is None:
        fields[DOCUMENT_FIELD] = [items.ids[n] for n in owners]
    return Items(
        [
            f"{id}#{n + 1}"
            for id, own in zip(items.ids, starts, strict=True)
            for n in range(len(own))
        ],
        [
            text and text[start:end]
            for text, own in zip(items.texts or (), starts, strict=True)
            for start, end in pairwise([*own, None])
        ],
        fields,
    )


def _split_answers(answers: Answers, segments: Items, starts: Sequence[list[int]]) -> Answers:
    """Each answer becomes one for every segment, which may then have nothing to mark."""
    first_segment = [0, *accumulate(map(len, starts))]
    rows: list[int] = []
    items: list[int] = []
    values: list[Spans | None] = []
    for row, (item, spans) in enumerate(_items_and_spans(answers)):
        own = starts[item]
        parts: list[list[Span]] = [[] for _ in own]
        for span in spans or ():
            number = bisect_right(own, span.start) - 1
            parts[number].append(span.shifted(-own[number]))
        rows += [row] * len(own)
        items += range(first_segment[item], first_segment[item + 1])
        values += [None if spans is None else tuple(part) for part in parts]
    distinct, codes = code_values(values)
    return replace(
        answers.where(np.array(rows, np.intp)),
        items=segments,
        item=np.array(items, np.int32),
        values=distinct,
        value=codes,
        seconds=None,
    )


def _notices(documents: int, segments: int, spared: int) -> Iterator[Notice]:
    yield Notice(
        "documents_split",
        "Split {documents} into {items}.",
        documents=counted(documents, "document"),
        items=counted(segments, "item"),
    )
    if spared:
        yield Notice(
            "cuts_not_made",
            "Left out {cuts} that would have gone through a span or a relation, so some items "
            "are longer.",
            cuts=counted(spared, "cut"),
        )
