"""Files of tagged tokens: CoNLL's columns, CoNLL-U and spaCy's IOB."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from annotool.formats.conllu import COLUMNS
from annotool.formats.source import with_line_feeds
from annotool.model.arrays import IntArray
from annotool.model.errors import InputError
from annotool.model.messages import Choice, Message, counted, listed
from annotool.model.values import Span, Spans

DOCUMENT_START = "-DOCSTART-"
# Ends the key of a comment whose value is a JSON string, as one with a line break has to be.
EXACT = "_json"

_CONLLU_WIDTH = len(COLUMNS)
_CONLLU_TAG = 3
_CONLLU_LINE = r"\d+(?:[-.]\d+)?(?:\t[^\t]*){9}"
_KEYED_COMMENT = r"^# ?([\w.-]+(?: id)?) =(?: (.*))?$"
_CHUNK_TAG = r"^(?:O|[BIESLUM]-\S+|[BIES]_\S+|\S+[-_][BIES])$"
# Short, and mostly capitals.
_PLAIN_TAG = r"^[^\p{Ll}\d]\S{0,15}$"
# The syntactic chunks that stand beside the entities in CoNLL-2003's files.
_PHRASE_TAG = r"^[BIES]-(?:NP|VP|PP|ADJP|ADVP|SBAR|PRT|CONJP|INTJ|LST|UCP)$"
_IOB_SENTENCE = re.compile(r"(?:\S+\|(?:O|[BIESLU]-[^\s|]+)(?:\s+|$))+")
_TOKENS_TO_JUDGE = 5_000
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
    # By token: its share of a multiword token, as "a" and "l" are those of "a" and "el" in "al".
    shares: dict[int, str] = field(default_factory=dict)
    # Each line holds a whole sentence, as in spaCy's IOB files.
    inline: bool = False

    @property
    def is_conllu(self) -> bool:
        return self.numbered and self.width == _CONLLU_WIDTH

    def position_of(self, wanted: str, file: str) -> int:
        """The column that a user means by a number from 1, or by its name in CoNLL-U."""
        known = {str(position + 1): position for position in range(self.width)}
        if self.is_conllu:
            known |= {name: position for position, name in enumerate(COLUMNS)}
        if wanted.lower() not in known:
            raise InputError(
                "no_such_column",
                "There is no column {wanted!r}. Give a number from 1 to {width}.",
                wanted=wanted,
                width=self.width,
                file=file,
            )
        return known[wanted.lower()]

    def tag_column(self, file: str, choosing: Callable[[str], Mapping[str, Any]]) -> int:
        """The one column that can hold the tags. `choosing` gives the options that name one."""
        first, *others = candidates = self.tag_candidates()
        if not others:
            return first
        raise InputError(
            "unclear_tag_column",
            "Several columns may hold the tags. Choose one.",
            file=file,
            choices=[Choice(self._summary(n), choosing(str(n + 1))) for n in candidates],
        )

    def tag_candidates(self) -> list[int]:
        """The columns that may hold the tags, going by what is in them."""
        last = self.width - 1
        after_token = range(1 + self.numbered, self.width)
        if self.is_conllu or len(after_token) < 2:
            return [_CONLLU_TAG if self.is_conllu else last]
        top = self.fields.head(_TOKENS_TO_JUDGE)
        filled = {n: top.list.get(n).replace(["_", "-"], None).drop_nulls() for n in after_token}
        chunks = [n for n, tags in filled.items() if _mostly(tags, _CHUNK_TAG)]
        marking = {n: filled[n].filter(filled[n] != "O") for n in chunks}
        entities = [n for n in chunks if not _mostly(marking[n], _PHRASE_TAG)]
        plain = [n for n, tags in filled.items() if _mostly(tags, _PLAIN_TAG)]
        return entities or (chunks if last in chunks else plain) or list(after_token)

    def _summary(self, position: int) -> Message:
        tags = listed(self.column(position).unique(maintain_order=True), 4)
        return Message("tag_column", "Column {number}: {tags}.", number=position + 1, tags=tags)

    @cached_property
    def tokens(self) -> pl.Series:
        return self.column(1 if self.numbered else 0)

    @cached_property
    def written_tokens(self) -> pl.Series:
        """The tokens as they stand in the text."""
        if not self.shares:
            return self.tokens
        return self.tokens.clone().scatter(list(self.shares), list(self.shares.values()))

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
        return self._placed[1:]

    def by_sentence(self, cells: pl.Series) -> list[list[str]]:
        """A cell for each token, such as `tokens` or a column, as one list per sentence."""
        flat = cells.to_list()
        return [flat[start:end] for start, end in pairwise(self.starts.tolist())]

    def marks_spans(self, column: int) -> bool:
        """Whether tags such as O and B-PER say where spans are, and are not each a token's own."""
        tags = self.column(column)
        if self.is_conllu:
            return _mostly(tags, _CHUNK_TAG)
        # Some tag sets have an O, or a tag such as NN_S, for a few words.
        return 5 * tags.replace(["_", ""], "O").str.contains(_CHUNK_TAG).sum() > len(tags) or bool(
            tags.str.contains("^[BI]-.").any()
        )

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
    def _placed(self) -> tuple[list[str], IntArray, IntArray]:
        lengths = self.tokens.str.len_chars().to_numpy().astype(np.int64)
        places = np.append(0, np.cumsum(lengths + 1))
        whole, edges = self.tokens.str.join(" ").item() + " ", places[self.starts]
        texts = [whole[start:end][:-1] for start, end in pairwise(edges.tolist())]
        starts = places[:-1] - np.repeat(edges[:-1], np.diff(self.starts))
        ends = starts + lengths
        for sentence, text in self.stated_texts.items():
            own = slice(*self.starts[sentence : sentence + 2].tolist())
            if text != texts[sentence] and (found := _places(self.written_tokens[own], text)):
                texts[sentence] = text
                starts[own], ends[own] = zip(*found, strict=True)
        return texts, starts, ends


def _mostly(tags: pl.Series, pattern: str) -> bool:
    return 2 * tags.str.contains(pattern).sum() > len(tags)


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
    columns = map(conll.column, range(1 + conll.numbered, conll.width))
    if any(tags.str.contains(_CHUNK_TAG).all() for tags in columns):
        return True
    # Plain tags come in sentences.
    return len(conll.starts) > 2 and bool(conll.column(-1).str.contains(_PLAIN_TAG).all())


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
        raise InputError("no_tokens", "The file has no tokens.", file=file)
    if _IOB_SENTENCE.fullmatch(lines[rows[0]]) and "\t" not in lines[rows[0]]:
        return _parse_iob(lines.gather(rows), rows, file)
    fields, width = _fields(lines.gather(rows), rows, file)
    shares = {}
    if width == _CONLLU_WIDTH:
        # Multiword ranges and empty nodes repeat or add to the words, and have no tags.
        words = ~fields.list.first().str.contains(r"^\d+[-.]\d+$")
        if words.any():
            shares = _multiword_shares(fields, words)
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
    return Conll(fields, width, starts, file_lines, numbered, ids, stated.get("text", {}), shares)


def _parse_iob(lines: pl.Series, rows: pl.Series, file: str | Path) -> Conll:
    """One sentence per line, with tokens such as `Ann|NNP|B-PER` or `Ann|B-PER`."""
    sentences = [line.split() for line in lines]
    width = 1 + min(token.count("|") for token in sentences[0])
    lengths = list(map(len, sentences))
    fields = [token.rsplit("|", width - 1) for sentence in sentences for token in sentence]
    token_lines = np.repeat(rows.to_numpy().astype(np.int64) + 1, lengths)
    for token, line in zip(fields, token_lines.tolist(), strict=True):
        if len(token) < width:
            raise InputError(
                "uneven_token",
                "The token {token!r} should have {width} parts with | between them.",
                token="|".join(token),
                width=width,
                file=file,
                line=line,
            )
    starts = np.append(0, np.cumsum(lengths))
    return Conll(pl.Series(fields), width, starts, token_lines, False, {}, {}, inline=True)


def _multiword_shares(fields: pl.Series, is_word: pl.Series) -> dict[int, str]:
    """Each word's share of its multiword token, by the word's position among all words."""
    numbers, forms = fields.list.get(0), fields.list.get(1)
    words, words_before = forms.filter(is_word).to_list(), is_word.cum_sum()
    shares: dict[int, str] = {}
    for row in numbers.str.contains(r"^\d+-\d+$").arg_true():
        low, high = map(int, numbers[row].split("-"))
        first = words_before[row]
        shares.update(enumerate(_divided(forms[row], words[first : first + high - low + 1]), first))
    return shares


def _divided(token: str, words: Sequence[str]) -> list[str]:
    """Later words take their own length from the end, but leave a letter for each earlier one.

    >>> _divided("Vámonos", ["Vamos", "nos"]), _divided("al", ["a", "el"]), _divided("à", "aa")
    (['Vámo', 'nos'], ['a', 'l'], ['à', ''])
    """
    shares = []
    for earlier, word in reversed(list(enumerate(words))):
        cut = max(len(token) - len(word), earlier) if earlier else 0
        shares.append(token[cut:])
        token = token[:cut]
    return shares[::-1]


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
            "uneven_columns",
            "The line has {columns}, and the others have {usual}.",
            columns=counted(widths[odd], "column"),
            usual=usual,
            file=file,
            line=rows[odd] + 1,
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


def _places(tokens: pl.Series, text: str) -> list[tuple[int, int]] | None:
    """Where each token starts and ends, provided that the text has nothing else but white space."""
    if "".join(text.split()) != "".join("".join(tokens).split()):
        return None
    places, end = [], 0
    for token in tokens:
        if (start := text.find(token, end)) < 0:
            return None
        end = start + len(token)
        # A word with no letters of its own shares the letter before it.
        places.append((min(start, end - 1), end))
    return places
