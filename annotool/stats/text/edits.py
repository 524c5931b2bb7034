"""Word and character edits between a reference and a system's text."""

import unicodedata
from collections.abc import Iterable, Sequence
from operator import countOf, itemgetter

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from annotool.model.arrays import IntArray
from annotool.stats.text.tokens import coded

Sequences = Sequence[Sequence[str] | Sequence[int]]


def words(text: str) -> list[str]:
    """A text as WER compares it: split at any white space, in NFC."""
    return unicodedata.normalize("NFC", text).split()


def word_sequences(texts: Sequence[str]) -> Sequences:
    """For texts that are each compared many times. Code both sides in one call."""
    return coded(map(words, texts)).sequences()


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
