"""Spans as a token a line, with IOB2 tags."""

import json
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise
from pathlib import Path
from typing import ClassVar

from annotool.formats.tools.conll_columns import DOCUMENT_START, EXACT
from annotool.formats.writers.single import RENAMED_LABELS, SingleWriter, items_and_values
from annotool.formats.writing import WriteOptions
from annotool.model.answers import Answers
from annotool.model.errors import InputError
from annotool.model.values import Spans

_BETWEEN_SPACES = re.compile(r"\S+")
_WORD_OR_SIGN = r"\w+(?:['’.,-]\w+)*|(?![\s\x1c-\x1f])\X"


class ConllWriter(SingleWriter):
    """Comments before each item give its id and its exact text, so that it reads back the same."""

    changes: ClassVar[Mapping[str, tuple[str, str]]] = {
        "renamed_labels": RENAMED_LABELS,
        "overlaps_dropped": ("span", "Left out for overlapping a longer or earlier one: {}."),
        "spans_trimmed": ("span", "White space is no token, so it was cut from the edges of {}."),
        "blank_spans": ("span", "Left out for covering only white space: {}."),
        "blank_items": ("answer", "Left out as the item's text has no token: {}."),
    }

    def __init__(self, votes: Answers, options: WriteOptions, *, comments: bool = True) -> None:
        import regex

        super().__init__(votes, options)
        self._comments = comments
        self._labels = self.one_word_labels(votes)
        # Tokens also end where anyone's span does, so all annotators' files have the same ones.
        self._cuts: defaultdict[int, set[int]] = defaultdict(set)
        for item, spans in items_and_values(votes):
            text = self.text_of(item)
            edges = (edge for span in spans for edge in span[:2])
            self._cuts[item].update(edge for edge in edges if _inside_word(text, edge))
        # Texts whose spans all fall on spaces came as tokens, and keep them.
        self._token = regex.compile(_WORD_OR_SIGN) if any(self._cuts.values()) else _BETWEEN_SPACES

    def write(self, path: Path, own: Answers) -> None:
        with path.open("w", encoding="utf-8", newline="") as file:
            for item, spans in items_and_values(own):
                file.write("".join(self._lines(item, spans)))

    def _lines(self, item: int, spans: Spans) -> Iterator[str]:
        text, item_id = self.text_of(item), self.items.ids[item]
        tokens = self._tokens(text, self._cuts[item])
        if not tokens:
            self.changed["blank_items"] += 1
            return
        if self._comments:
            yield _comment("sent_id", item_id) + _comment("text", text)
        for (start, end), tag in zip(tokens, self._tags(item_id, tokens, spans), strict=True):
            yield f"{text[start:end]}\t{tag}\n"
        yield "\n"

    def _tokens(self, text: str, cuts: set[int]) -> list[tuple[int, int]]:
        tokens = [match.span() for match in self._token.finditer(text)]
        if DOCUMENT_START in text:
            # As one token it would be read as the mark of a new document.
            cuts = cuts | {start + 1 for start, end in tokens if text[start:end] == DOCUMENT_START}
        for cut in cuts:
            position = bisect_left(tokens, (cut,)) - 1
            start, end = tokens[position]
            if start < cut < end:
                tokens[position : position + 1] = pairwise((start, cut, end))
        return tokens

    def _tags(self, item_id: str, tokens: list[tuple[int, int]], spans: Spans) -> list[str]:
        tags = ["O"] * len(tokens)
        for start, end, label in sorted(spans, key=lambda span: span.start - span.end):
            first, stop = bisect_left(tokens, (start,)), bisect_left(tokens, (end,))
            if first == stop:
                self.changed["blank_spans"] += 1
            elif tags[first:stop].count("O") == stop - first:
                word = self._labels[label]
                tags[first:stop] = [f"B-{word}"] + [f"I-{word}"] * (stop - first - 1)
                trimmed = (tokens[first][0], tokens[stop - 1][1]) != (start, end)
                self.changed["spans_trimmed"] += trimmed
            elif self.options.drop_overlaps:
                self.changed["overlaps_dropped"] += 1
            else:
                raise InputError(
                    f"CoNLL has one tag a token, and in the item {item_id!r} the {label!r} span "
                    f"from {start} to {end} overlaps another. Write JSON Lines or brat, or keep "
                    "only the longest of such spans with --drop-overlaps."
                )
        return tags


def _inside_word(text: str, offset: int) -> bool:
    return 0 < offset < len(text) and not (text[offset - 1].isspace() or text[offset].isspace())


def _comment(key: str, text: str) -> str:
    if text.isprintable() and text == text.strip():
        return f"# {key} = {text}\n"
    return f"# {key}{EXACT} = {json.dumps(text)}\n"
