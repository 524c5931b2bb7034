"""Writing spans as tokens with IOB2 tags."""

import json
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from operator import itemgetter
from pathlib import Path
from typing import cast

import numpy as np

from annotool.formats.conll_columns import DOCUMENT_START, EXACT
from annotool.formats.export.options import WriteOptions
from annotool.formats.export.per_annotator import AnnotatorWriter
from annotool.model.answers import Answers
from annotool.model.coded_tuples import entries_in
from annotool.model.columnar import taken
from annotool.model.errors import InputError
from annotool.model.messages import listed
from annotool.model.progress import Progress
from annotool.model.values import Spans, are_plain, plain_spans

_BETWEEN_SPACES = re.compile(r"\S+")
_WORD_OR_SIGN = r"\w+(?:['’.,-]\w+)*|(?![\s\x1c-\x1f])\X"
_BATCH_CHARACTERS = 10_000_000

# Each annotator's spans in one item.
_Marks = Mapping[int, Spans]


class ConllWriter(AnnotatorWriter):
    """One token per line, with IOB2 tags. `comments` give each item's id and exact text."""

    def __init__(self, votes: Answers, options: WriteOptions, *, comments: bool = True) -> None:
        import regex

        super().__init__(votes, options)
        self._flatten()
        self._comments = comments
        self._labels = one_word_each(self.labels())
        self.changed["renamed_labels"] = sum(label != word for label, word in self._labels.items())
        # Texts whose spans all fall on spaces came as tokens, and keep them.
        self._has_cuts = any(_cuts(self.text_of(item), own) for item, own in self._by_item())
        self._token = regex.compile(_WORD_OR_SIGN) if self._has_cuts else _BETWEEN_SPACES

    def write(self, paths: Mapping[int, Path], progress: Progress) -> None:
        """An item at a time, so that its text is split once for all annotators."""
        waiting: dict[int, list[str]] = {annotator: [] for annotator in paths}
        characters = 0
        for item, own in self._by_item():
            for annotator, sentence in self._sentences(item, own):
                waiting[annotator].append(sentence)
                characters += len(sentence)
            if characters > _BATCH_CHARACTERS:
                progress("Writing", item, len(self.items))
                _append(paths, waiting)
                characters = 0
        _append(paths, waiting)

    def _flatten(self) -> None:
        """For a format that holds only plain spans: go on with those, and count what is lost."""
        values = cast(Sequence[Spans], self.votes.values)
        if are_plain(entries_in(values)):
            return
        uses = np.bincount(self.votes.value, minlength=len(values)).tolist()
        for spans, times in zip(values, uses, strict=True):
            for span in spans:
                self.changed["attributes_left_out"] += times * len(span.attributes)
                self.changed["relations_left_out"] += times * len(span.relations)
                self.changed["gaps_split"] += times if span.gaps else 0
        self.votes = self.votes.with_values(list(map(plain_spans, values)))

    def _by_item(self) -> Iterator[tuple[int, _Marks]]:
        votes = self.votes.where(np.argsort(self.votes.item, kind="stable"))
        spans = cast(Sequence[Spans], taken(votes.values, votes.value))
        rows = zip(votes.item.tolist(), votes.annotator.tolist(), spans, strict=True)
        for item, own in groupby(rows, itemgetter(0)):
            yield item, {annotator: marked for _, annotator, marked in own}

    def _sentences(self, item: int, own: _Marks) -> Iterator[tuple[int, str]]:
        text, item_id = self.text_of(item), self.items.ids[item]
        tokens = self._item_tokens(text, own)
        if not tokens:
            self.changed["blank_items"] += len(own)
            return
        head = (
            comment_line("sent_id", item_id) + comment_line("text", text) if self._comments else ""
        )
        outside = [f"{text[start:end]}\tO\n" for start, end in tokens]
        starts = [start for start, _ in tokens]
        for annotator, spans in own.items():
            lines = outside.copy()
            for token, tag in self._tags(item_id, tokens, starts, spans).items():
                lines[token] = f"{lines[token][:-2]}{tag}\n"
            yield annotator, f"{head}{''.join(lines)}\n"

    def _item_tokens(self, text: str, own: _Marks) -> list[tuple[int, int]]:
        # Tokens also end where anyone's span does, so all annotators' files have the same ones.
        cuts = _cuts(text, own) if self._has_cuts else set()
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

    def _tags(
        self, item_id: str, tokens: list[tuple[int, int]], starts: list[int], spans: Spans
    ) -> dict[int, str]:
        """Those of the tokens in a span."""
        tags: dict[int, str] = {}
        for start, end, label in sorted(spans, key=lambda span: span.start - span.end):
            first, stop = bisect_left(starts, start), bisect_left(starts, end)
            if first == stop:
                self.changed["blank_spans"] += 1
            elif tags.keys().isdisjoint(range(first, stop)):
                word = self._labels[label]
                tags[first] = f"B-{word}"
                for token in range(first + 1, stop):
                    tags[token] = f"I-{word}"
                if starts[first] != start or tokens[stop - 1][1] != end:
                    self.changed["spans_trimmed"] += 1
            elif self.options.drop_overlaps:
                self.changed["overlaps_dropped"] += 1
            else:
                raise InputError(
                    "spans_overlap",
                    "This format has one tag per token, and in the item {item!r} the {label!r} "
                    "span from {start} to {end} overlaps another. Write JSON Lines or brat, or "
                    "keep only the longest of such spans with {option.drop_overlaps}.",
                    item=item_id,
                    label=label,
                    start=start,
                    end=end,
                )
        return tags


def one_word_each(labels: Sequence[str]) -> dict[str, str]:
    """Each label with underscores for its spaces, which separate a line's fields."""
    words = {label: "_".join(label.split()) or "_" for label in labels}
    uses = Counter(words.values())
    if alike := [label for label, word in words.items() if uses[word] > 1]:
        raise InputError(
            "labels_alike",
            "This format allows no spaces in a label, and without them {labels} cannot be told "
            "apart. Rename them, or write a table.",
            labels=listed(alike),
        )
    return words


def _append(paths: Mapping[int, Path], waiting: Mapping[int, list[str]]) -> None:
    """A crowd has more annotators than a process may have open files."""
    for annotator, sentences in waiting.items():
        with paths[annotator].open("ab") as file:
            file.write("".join(sentences).encode())
        sentences.clear()


def _cuts(text: str, own: _Marks) -> set[int]:
    edges = {edge for span in set().union(*own.values()) for edge in span[:2]}
    return {edge for edge in edges if _inside_word(text, edge)}


def _inside_word(text: str, offset: int) -> bool:
    return 0 < offset < len(text) and not (text[offset - 1].isspace() or text[offset].isspace())


def comment_line(key: str, text: str) -> str:
    if text.isprintable() and text == text.strip():
        return f"# {key} = {text}\n"
    return f"# {key}{EXACT} = {json.dumps(text)}\n"
