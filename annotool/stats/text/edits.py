"""Word and character edits between a reference and a system's text."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import countOf, itemgetter

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from annotool.model.arrays import IntArray

Sequences = Sequence[Sequence[str] | Sequence[int]]


def words(text: str) -> list[str]:
    """A text as WER compares it: split at any white space, in NFC."""
    return unicodedata.normalize("NFC", text).split()


def edit_distances(references: Sequences, systems: Sequences) -> IntArray:
    return cpdist(references, systems, scorer=Levenshtein.distance, dtype=np.int64)


def edit_counts(references: Iterable[Sequence[str]], systems: Iterable[Sequence[str]]) -> IntArray:
    """For each pair: substitutions, deletions, insertions and the reference's length.

    >>> edit_counts([words("a b c")], [words("x b c d")]).tolist()
    [[1, 0, 1, 3]]
    """
    found: list[int] = []
    kind_of = itemgetter(0)
    for edits in map(Levenshtein.editops, references, systems):
        replaced = countOf(map(kind_of, edits.as_list()), "replace")
        found += len(edits), replaced, edits.src_len, edits.dest_len
    errors, substitutions, length, system_length = np.array(found, dtype=int).reshape(-1, 4).T
    # Deletions and insertions make up the other errors, and differ as the lengths do.
    others = errors - substitutions
    deletions = (others + length - system_length) // 2
    return np.column_stack([substitutions, deletions, others - deletions, length])


@dataclass(frozen=True)
class Alternatives:
    """Each stretch lists its wordings. One that is certain has just one."""

    stretches: tuple[tuple[str, ...], ...]

    def nearest(self, text: str) -> str:
        """The wording that is the fewest word edits from `text`; of equals, the first listed.

        >>> Alternatives((("go",), ("to", "", "into"), ("town",))).nearest("go town")
        'go town'
        """
        said = np.array(words(text), dtype=object)
        # For each stretch, the cost of all that follows it against each end of the text.
        after = [np.arange(len(said) + 1)]
        for wordings in self.stretches[:0:-1]:
            rows = [_continued(after[-1], words(one)[::-1], said[::-1]) for one in wordings]
            after.append(np.min(rows, axis=0))
        before: IntArray = np.arange(len(said) + 1)
        chosen = []
        for wordings, rest in zip(self.stretches, reversed(after), strict=True):
            rows = [_continued(before, words(one), said) for one in wordings]
            best = int(np.argmin([(row + rest[::-1]).min() for row in rows]))
            before = rows[best]
            chosen += words(wordings[best])
        return " ".join(chosen)


def _continued(row: IntArray, reference: Sequence[str], said: NDArray[np.object_]) -> IntArray:
    """The edit distances to each start of `said`, after some more words of the reference."""
    steps = np.arange(len(row))
    for word in reference:
        best = np.append(row[0] + 1, np.minimum(row[1:] + 1, row[:-1] + (said != word)))
        row = np.minimum.accumulate(best - steps) + steps
    return row
