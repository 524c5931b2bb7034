"""Many texts as one array of token codes."""

import re
import string
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count, pairwise

import numpy as np
import polars as pl
import regex

from annotool.model.arrays import IntArray
from annotool.model.ragged import batches, offsets_of, owners, ranges
from annotool.stats.grouping import renumber

# Takes words, each followed by a line end. Gives their tokens, and each line end as one more.
Splitter = Callable[[str], list[str]]

# Splitting takes some fifty bytes per word, too much for a million texts at once.
CHARACTER_BATCH_SIZE = 4_000_000
WORD_BATCH_SIZE = 50_000
# What else `str.split` takes for white space.
_OTHER_SPACE = r"[\s\x1c-\x1f--\x20]"

_UNSPACED = r"[[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}]&&[\p{L}\p{N}]]"
# The plain letters are named first, as looking up a character's properties is slow.
_SPACED = rf"[a-z[[\p{{L}}\p{{N}}]--{_UNSPACED}]]"
_WORD = rf"{_SPACED}[{_SPACED}\p{{M}}]*|{_UNSPACED}\p{{M}}*"

# One token of `any_script`, for finding it again in the untouched text.
WORD = regex.compile(_WORD, regex.V1)

_WORD_OR_END = regex.compile(rf"\n|{_WORD}", regex.V1)
_ASCII_OR_END = re.compile(r"\n|[a-z0-9]+")
_ANY_OR_END = re.compile(r"\n|\S+")

_MARK = f"[{re.escape(string.punctuation)}]"
_EDGE_MARK = re.compile(rf"\n|\S+(?={_MARK}\n)|^{_MARK}|\S+", re.MULTILINE)

_ENTITIES = {"&quot;": '"', "&amp;": "&", "&lt;": "<", "&gt;": ">"}
_ALWAYS_APART = [mark for mark in string.punctuation if mark not in "'-.,"]


@dataclass(frozen=True)
class Tokens:
    """Text `i` is `codes[offsets[i]:offsets[i + 1]]`, and a code indexes `vocabulary`."""

    codes: IntArray
    offsets: IntArray
    vocabulary: Sequence[str]

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def lengths(self) -> IntArray:
        return np.diff(self.offsets)

    @property
    def text_of(self) -> IntArray:
        """The text that each token is in."""
        return owners(self.offsets)

    def frequencies(self) -> IntArray:
        return np.bincount(self.codes, minlength=len(self.vocabulary))

    def texts_with(self, code: int) -> IntArray:
        uses = np.flatnonzero(self.codes == code)
        return np.unique(np.searchsorted(self.offsets, uses, side="right") - 1)

    def words(self, text: int) -> list[str]:
        codes = self.codes[self.offsets[text] : self.offsets[text + 1]]
        return [self.vocabulary[code] for code in codes.tolist()]

    def part(self, first: int, stop: int) -> "Tokens":
        offsets = self.offsets[first : stop + 1]
        return Tokens(self.codes[offsets[0] : offsets[-1]], offsets - offsets[0], self.vocabulary)

    def divided(self, parts: int) -> list["Tokens"]:
        """Equal runs of texts. Texts that are to be compared are tokenised as one, then divided."""
        size = len(self) // parts
        return [self.part(n * size, (n + 1) * size) for n in range(parts)]

    def take(self, texts: IntArray) -> "Tokens":
        lengths = self.lengths[texts]
        codes = self.codes[ranges(self.offsets[texts], lengths)]
        return Tokens(codes, offsets_of(lengths), self.vocabulary)

    def expanded(self, parts: "Tokens") -> "Tokens":
        """With the tokens of text `i` of `parts` in place of each code `i`."""
        offsets = np.zeros_like(self.offsets)
        codes = np.empty(self.frequencies() @ parts.lengths, np.int32)
        for first, stop in batches(self.offsets, WORD_BATCH_SIZE):
            texts = self.part(first, stop)
            taken = parts.take(texts.codes)
            offsets[first : stop + 1] = offsets[first] + taken.offsets[texts.offsets]
            codes[offsets[first] : offsets[stop]] = taken.codes
        return Tokens(codes, offsets, parts.vocabulary)

    def sequences(self) -> Sequence[Sequence[str] | Sequence[int]]:
        """Each text with a character for each token, which rapidfuzz compares fastest."""
        flat: str | list[int]
        if len(self.vocabulary) <= sys.maxunicode:
            flat = self.codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
        else:
            flat = self.codes.tolist()
        return [flat[start:end] for start, end in pairwise(self.offsets.tolist())]


def coded(rows: Iterable[Sequence[str]]) -> Tokens:
    """Tokens that are already apart, such as tags.

    >>> coded([["a", "b"], ["b"]]).codes.tolist()
    [0, 1, 1]
    """
    code_of: dict[str, int] = defaultdict(count().__next__)
    lengths: list[int] = []

    def measured(row: Sequence[str]) -> Sequence[str]:
        lengths.append(len(row))
        return row

    tokens = chain.from_iterable(map(measured, rows))
    codes = np.fromiter(map(code_of.__getitem__, tokens), np.int32)
    return Tokens(codes, offsets_of(lengths), list(code_of))


def tokenize(texts: Iterable[str], splitter: Splitter | None = None) -> Tokens:
    """Split at white space, then split each distinct word once with `splitter`.

    >>> tokens = tokenize(["Добрый день!", "", "l'été 你好"], any_script)
    >>> tokens.words(0), tokens.words(2)
    (['добрый', 'день'], ['l', 'été', '你', '好'])
    """
    words = _between_spaces(texts)
    if splitter is None or not words.vocabulary:
        return words
    return words.expanded(_split_each(words.vocabulary, splitter))


def _split_each(words: Sequence[str], splitter: Splitter) -> Tokens:
    # The line end comes first, so its code is 0.
    marked = coded([["\n"], splitter("\n".join(words) + "\n")])
    ends = np.flatnonzero(marked.codes == 0)
    offsets = ends - np.arange(len(ends))
    return Tokens(marked.codes[marked.codes > 0] - 1, offsets, marked.vocabulary[1:])


def _between_spaces(texts: Iterable[str]) -> Tokens:
    """What `str.split` gives, without a Python string for each use of a word."""
    split = pl.first().cast(pl.String).str.replace_all(_OTHER_SPACE, " ").str.split(" ")
    codes, lengths, firsts = bytearray(), [np.zeros(0, np.int64)], [pl.Series(dtype=pl.Categorical)]
    for batch in _encoded_batches(texts):
        query = pl.LazyFrame([pl.Series(batch)]).select(split.cast(pl.List(pl.Categorical)))
        # This engine shares the texts among the processor's cores.
        rows = query.collect(engine="streaming").to_series()
        pieces = rows.explode()
        words = pieces.filter(is_word := pieces != "")
        codes += words.to_physical().to_numpy().data
        firsts.append(words.unique(maintain_order=True))
        starts = offsets_of(rows.list.len().to_numpy())
        lengths.append(np.diff(starts - np.searchsorted((~is_word).arg_true().to_numpy(), starts)))
    # polars numbers the words as its threads meet them, and we in order of appearance.
    distinct = pl.concat(firsts).unique(maintain_order=True)
    theirs = distinct.to_physical().to_numpy()
    ours = np.zeros(theirs.max(initial=0) + 1, np.int32)
    ours[theirs] = np.arange(len(theirs))
    offsets = offsets_of(np.concatenate(lengths))
    return Tokens(ours.take(np.frombuffer(codes, np.uint32)), offsets, distinct.to_list())


def _encoded_batches(texts: Iterable[str]) -> Iterator[list[bytes]]:
    """As bytes, or Python would keep a second copy, in UTF-8, of each string that polars reads."""
    batch, size = [], 0
    for text in texts:
        batch.append(text.encode("utf-8", "replace"))
        size += len(text) + 1
        if size >= CHARACTER_BATCH_SIZE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def characters(texts: Sequence[str]) -> Tokens:
    """Each character is a token.

    >>> characters(["ab", "b"]).codes.tolist()
    [0, 1, 1]
    """
    points = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), "<u4")
    used, codes = renumber(points)
    alphabet = list(map(chr, used.tolist()))
    return Tokens(codes, offsets_of(list(map(len, texts))), alphabet)


def characters_without_spaces(texts: Sequence[str]) -> Tokens:
    """Each character that is not white space is a token.

    >>> characters_without_spaces(["a b", " b"]).words(0)
    ['a', 'b']
    """
    every = characters(texts)
    is_space = np.array(list(map(str.isspace, every.vocabulary)), bool)
    kept = np.flatnonzero(~is_space.take(every.codes))
    return Tokens(every.codes.take(kept), kept.searchsorted(every.offsets), every.vocabulary)


def any_script(words: str) -> list[str]:
    """Lower-cased runs of letters, marks and digits; a character each in Chinese and Japanese."""
    return _WORD_OR_END.findall(unicodedata.normalize("NFC", words.lower()))


def ascii_only(words: str) -> list[str]:
    """Lower-cased runs of a to z and digits, as rouge-score has them."""
    return _ASCII_OR_END.findall(words.lower())


def edge_marks(words: str) -> list[str]:
    """The words of chrF++: one punctuation mark comes off the end, or else off the start."""
    return _EDGE_MARK.findall(words)


def mteval_13a(words: str) -> list[str]:
    """The tokens of NIST's mteval-v13a: ASCII punctuation stands apart, except inside numbers."""
    for entity, character in _ENTITIES.items():
        words = words.replace(entity, character)
    return _ANY_OR_END.findall(punctuation_apart(f" {words}"))


def punctuation_apart(text: str) -> str:
    """With spaces around ASCII punctuation, by the rules of mteval-v13a."""
    for mark in _ALWAYS_APART:
        text = text.replace(mark, f" {mark} ")
    text = re.sub(r"([^0-9])([.,])", lambda found: f"{found[1]} {found[2]} ", text)
    text = re.sub(r"([.,])([^0-9])", lambda found: f" {found[1]} {found[2]}", text)
    return re.sub(r"-(?<=[0-9]-)", " - ", text)
