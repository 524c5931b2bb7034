"""Files of a token a line: CoNLL's columns, and CoNLL-U."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl

from annotool.formats.source import with_line_feeds
from annotool.model.arrays import IntArray
from annotool.model.errors import InputError
from annotool.model.messages import counted
from annotool.model.values import Span, Spans

DOCUMENT_START = "-DOCSTART-"
# Ends the key of a comment whose value is a JSON string, as one with a line break has to be.
EXACT = "_json"

_CONLLU_WIDTH = 10
_CONLLU_TAG = 3
_CONLLU_LINE = r"\d+(?:[-.]\d+)?(?:\t[^\t]*){9}"
_KEYED_COMMENT = r"^# ?([\w.-]+(?: id)?) =(?: (.*))?$"
_CHUNK_TAG = r"^(?:O|[BIESLUM]-\S+)$"
_CHARACTERS_TO_RECOGNISE = 20_000


@dataclass(frozen=True)
class Conll:
    """Sentence `i` has the tokens from `starts[i]` up to `starts[i + 1]`."""

    # A list of `width` fields for each token.
    fields: pl.Series
    width: int
    starts: IntArray
    # Each token's line in the file.
    lines: IntArray
    # The lines begin with the token's number in its sentence.
    numbered: bool
    # The values of the `sent_id` and `text` comments, by sentence.
    stated_ids: dict[int, str]
    stated_texts: dict[int, str]

    @property
    def is_conllu(self) -> bool:
        return self.numbered and self.width == _CONLLU_WIDTH

    @property
    def tag_column(self) -> int:
        return _CONLLU_TAG if self.is_conllu else self.width - 1

    @cached_property
    def tokens(self) -> pl.Series:
        return self.column(1 if self.numbered else 0)

    def column(self, position: int) -> pl.Series:
        return self.fields.list.get(position)

    @property
    def has_ids(self) -> bool:
        """Whether comments give each sentence an id of its own."""
        return len(set(self.stated_ids.values())) == len(self.starts) - 1

    @cached_property
    def ids(self) -> Sequence[str]:
        if self.has_ids:
            return list(self.stated_ids.values())
        return [str(number) for number in range(1, len(self.starts))]

    @property
    def texts(self) -> Sequence[str]:
        """A sentence's stated text where it consists of the tokens, else those joined by spaces."""
        return self._placed[0]

    def offsets(self) -> tuple[IntArray, IntArray]:
        """Where each token starts and ends in its sentence's text."""
        starts = self._placed[1]
        return starts, starts + self.tokens.str.len_chars().to_numpy()

    def spans(self, column: int) -> list[Spans]:
        from annotool.stats.spans.tags import OUTSIDE, labels_of, spans_from_tags
        from annotool.stats.text.tokens import Tokens, coded

        # An underscore is how the column formats leave a field empty.
        flat = coded([self.column(column).replace(["_", ""], OUTSIDE).to_list()])
        labels = labels_of(flat.vocabulary)
        found = spans_from_tags(Tokens(flat.codes, self.starts, flat.vocabulary), labels)
        (starts, ends), first_token = self.offsets(), self.starts[found.row]
        spans = list(
            map(
                Span,
                starts[first_token + found.start].tolist(),
                ends[first_token + found.end - 1].tolist(),
                map(labels.__getitem__, found.label.tolist()),
            )
        )
        return [tuple(spans[first:stop]) for first, stop in pairwise(found.offsets.tolist())]

    @cached_property
    def _placed(self) -> tuple[list[str], IntArray]:
        ends = np.cumsum(self.tokens.str.len_chars().to_numpy() + 1, dtype=np.int64)
        places = np.append(0, ends)
        whole, edges = self.tokens.str.join(" ").item() + " ", places[self.starts]
        texts = [whole[start:end][:-1] for start, end in pairwise(edges.tolist())]
        offsets = places[:-1] - np.repeat(edges[:-1], np.diff(self.starts))
        for sentence, text in self.stated_texts.items():
            own = slice(*self.starts[sentence : sentence + 2].tolist())
            if text != texts[sentence] and (found := _positions(self.tokens[own].to_list(), text)):
                texts[sentence], offsets[own] = text, found
        return texts, offsets


def looks_like_conll(text: str) -> bool:
    """
    >>> looks_like_conll("EU B-ORG\\nrejects O\\n"), looks_like_conll("good morning\\nall right\\n")
    (True, False)
    """
    head = text[:_CHARACTERS_TO_RECOGNISE]
    head = head if head == text else head.rpartition("\n")[0]
    try:
        conll = parse_conll(head, "")
    except InputError:
        return False
    if conll.is_conllu or DOCUMENT_START in head:
        return True
    if conll.width < 2:
        return False
    tags = conll.column(-1)
    if tags.str.contains(_CHUNK_TAG).all():
        return True
    # Plain tags are short, mostly capitals, and come in sentences.
    return len(conll.starts) > 2 and bool(tags.str.contains(r"^[^\p{Ll}\d]\S{0,15}$").all())


def parse_conll(text: str, file: str | Path) -> Conll:
    """
    >>> conll = parse_conll("-DOCSTART- O\\n\\n# O\\n1 B-N\\n\\nGo\\tO\\n", "a.conll")
    >>> conll.texts, conll.column(-1).to_list()
    (['# 1', 'Go'], ['O', 'B-N', 'O'])
    """
    lines = pl.Series([with_line_feeds(text)]).str.split("\n").explode().str.strip_chars(" \t\r")
    breaks = (lines == "") | lines.str.starts_with(DOCUMENT_START)
    comments = _comments(lines, breaks)
    rows = (~breaks & ~comments).arg_true()
    if rows.is_empty():
        raise InputError("The file has no tokens.", file)
    fields, width = _fields(lines.gather(rows), rows, file)
    if width == _CONLLU_WIDTH:
        # Multiword ranges and empty nodes repeat or add to the words, and have no tags.
        words = ~fields.list.first().str.contains(r"^\d+[-.]\d+$")
        if words.any():
            fields, rows = fields.filter(words), rows.filter(words)
    blocks = breaks.cum_sum().to_numpy().astype(np.int64)
    token_blocks = blocks[rows.to_numpy()]
    starts = np.flatnonzero(np.diff(token_blocks, prepend=-1, append=len(lines) + 1))
    positions = np.arange(1, len(rows) + 1) - np.repeat(starts[:-1], np.diff(starts))
    numbers = fields.list.first().cast(pl.Int64, strict=False)
    numbered = width > 2 and bool(numbers.eq_missing(pl.Series(positions)).all())
    sentences = np.searchsorted(token_blocks[starts[:-1]], blocks[comments.to_numpy()])
    stated = _stated(lines.filter(comments), sentences, len(starts) - 1)
    ids = stated.get("sent_id") or stated.get("id", {})
    file_lines = rows.to_numpy().astype(np.int64) + 1
    return Conll(fields, width, starts, file_lines, numbered, ids, stated.get("text", {}))


def _comments(lines: pl.Series, breaks: pl.Series) -> pl.Series:
    """Lines with a # that come before their sentence's tokens, and do not look like a token."""
    hashed = lines.str.starts_with("#")
    if not hashed.any():
        return hashed
    others = lines.filter(~hashed & ~breaks)
    rows = (hashed & breaks.set(hashed, None).forward_fill().fill_null(True)).arg_true()
    candidates = lines.gather(rows)
    fields, usual = _between_spaces(candidates), _between_spaces(others.head(1_000))
    tags = fields.list.last()
    tagged = tags.str.contains(_CHUNK_TAG) | tags.is_in([*usual.list.last(), "#"])
    widths = usual.list.len().unique().to_list() or [2]
    token = fields.list.len().is_in(widths) & (tagged | candidates.str.contains(r"^#\S*\t"))
    comment = candidates.str.contains(_KEYED_COMMENT) | ~token
    return (hashed & False).scatter(rows.filter(comment), True)


def _between_spaces(lines: pl.Series) -> pl.Series:
    if lines.str.contains("\t", literal=True).any():
        lines = lines.str.replace_all("\t", " ", literal=True)
    if lines.str.contains("  ", literal=True).any():
        lines = lines.str.replace_all("  +", " ")
    return lines.str.split(" ")


def _fields(lines: pl.Series, rows: pl.Series, file: str | Path) -> tuple[pl.Series, int]:
    """Split at any white space or, where that does not come out even, at tabs alone."""
    fields = lines.str.split("\t") if re.fullmatch(_CONLLU_LINE, lines[0]) else None
    if fields is None:
        fields = _between_spaces(lines)
        if fields.list.len().n_unique() > 1 and lines.str.contains("\t", literal=True).all():
            fields = lines.str.split("\t")
    widths = fields.list.len()
    if widths.min() != widths.max():
        usual = widths.mode().sort()[-1]
        odd = (widths != usual).arg_true()[0]
        raise InputError(
            f"The line has {counted(widths[odd], 'column')}, and the others have {usual}.",
            file,
            rows[odd] + 1,
        )
    return fields, widths[0]


def _stated(comments: pl.Series, sentences: IntArray, count: int) -> dict[str, dict[int, str]]:
    """For each key of a `# key = value` comment, its value by sentence."""
    stated: dict[str, dict[int, str]] = {}
    pairs = comments.str.extract_groups(_KEYED_COMMENT).struct.unnest().iter_rows()
    for sentence, (key, value) in zip(sentences.tolist(), pairs, strict=True):
        if value and key.endswith(EXACT):
            key, value = key.removesuffix(EXACT), _json_string(value)
        if value and sentence < count:
            stated.setdefault(key, {})[sentence] = value
    return stated


def _json_string(spelled: str) -> str | None:
    try:
        return json.loads(spelled).encode().decode() if spelled.startswith('"') else None
    except ValueError:
        return None


def _positions(tokens: Sequence[str], text: str) -> list[int] | None:
    """Where each token starts, provided that the text has nothing else but white space."""
    if "".join(text.split()) != "".join("".join(tokens).split()):
        return None
    positions, end = [], 0
    for token in tokens:
        if (start := text.find(token, end)) < 0:
            return None
        positions.append(start)
        end = start + len(token)
    return positions
