"""Many texts as one array of token codes."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice, pairwise

import numpy as np

from annotool.model.arrays import IntArray
from annotool.stats.grouping import renumber
from annotool.stats.ragged import batches, offsets_of, owners, ranges

# Takes words, each followed by a line end. Gives their tokens, and each line end as one more.
Splitter = Callable[[str], list[str]]

_ROWS_A_BATCH = 200
_WORDS_A_BATCH = 200_000


@dataclass(frozen=True)
class Tokens:
    """Text `i` is `codes[offsets[i]:offsets[i + 1]]`, and a code indexes `vocabulary`."""

    codes: IntArray
    offsets: IntArray
    vocabulary: Sequence[str]

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> IntArray:
        return np.diff(self.offsets)

    @property
    def text_of(self) -> IntArray:
        """The text that each token is in."""
        return owners(self.offsets)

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

    def sequences(self) -> Sequence[Sequence[str] | Sequence[int]]:
        """Each text with a character for each token, which rapidfuzz compares fastest."""
        parts = (self.part(*texts) for texts in batches(self.offsets, _WORDS_A_BATCH))
        return [sequence for part in parts for sequence in part._sequences()]

    def _sequences(self) -> Sequence[Sequence[str] | Sequence[int]]:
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
    codes = [np.zeros(0, np.int32)]
    lengths: list[int] = []
    # Batch by batch, so that the strings of rows that are made on demand never pile up.
    rows = iter(rows)
    while batch := list(islice(rows, _ROWS_A_BATCH)):
        lengths += map(len, batch)
        codes.append(np.fromiter(map(code_of.__getitem__, chain.from_iterable(batch)), np.int32))
    return Tokens(np.concatenate(codes), offsets_of(lengths), list(code_of))


def tokenize(texts: Iterable[str], splitter: Splitter | None = None) -> Tokens:
    """Split at white space, then split each distinct word once with `splitter`.

    >>> from annotool.stats.text.splitters import any_script
    >>> tokens = tokenize(["Добрый день!", "", "l'été 你好"], any_script)
    >>> tokens.words(0), tokens.words(2)
    (['добрый', 'день'], ['l', 'été', '你', '好'])
    """
    words = coded(map(str.split, texts))
    if splitter is None or not words.vocabulary:
        return words
    # The line end comes first, so its code is 0.
    marked = coded([["\n"], splitter("\n".join(words.vocabulary) + "\n")])
    ends = np.flatnonzero(marked.codes == 0)
    of_word = Tokens(
        marked.codes[marked.codes > 0] - 1, ends - np.arange(len(ends)), marked.vocabulary[1:]
    )
    codes, lengths = [], []
    for first, stop in batches(words.offsets, _WORDS_A_BATCH):
        part = words.part(first, stop)
        pieces = of_word.take(part.codes)
        codes.append(pieces.codes)
        lengths.append(np.diff(pieces.offsets[part.offsets]))
    return Tokens(np.concatenate(codes), offsets_of(np.concatenate(lengths)), of_word.vocabulary)


def characters(texts: Sequence[str]) -> Tokens:
    """
    >>> characters(["ab", "b"]).codes.tolist()
    [0, 1, 1]
    """
    points = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), "<u4")
    used, codes = renumber(points)
    alphabet = list(map(chr, used.tolist()))
    return Tokens(codes, offsets_of(list(map(len, texts))), alphabet)
