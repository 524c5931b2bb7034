"""Word and character edits between a reference and a system's text."""

import unicodedata
from collections.abc import Sequence
from operator import countOf, itemgetter

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from annotool.model.arrays import IntArray
from annotool.stats.text.splitters import composed
from annotool.stats.text.tokens import tokenize

Sequences = Sequence[Sequence[str] | Sequence[int]]

# The columns of `edit_counts`.
SUBSTITUTIONS, DELETIONS, INSERTIONS, REFERENCE_LENGTH = range(4)


def word_sequences(texts: Sequence[str]) -> Sequences:
    """Texts as WER compares them: split at any white space, in NFC. Code both sides in one call."""
    return tokenize(texts, composed).sequences()


def character_sequences(texts: Sequence[str]) -> Sequences:
    """Texts as CER compares them: in NFC, with one space between words."""
    return [unicodedata.normalize("NFC", " ".join(text.split())) for text in texts]


def edit_distances(references: Sequences, systems: Sequences) -> IntArray:
    return cpdist(references, systems, scorer=Levenshtein.distance, dtype=np.int64)


def edit_counts(references: Sequences, systems: Sequences) -> IntArray:
    """For each pair: substitutions, deletions, insertions and the reference's length.

    >>> reference, system = word_sequences(["a b c", "x b c d"])
    >>> edit_counts([reference], [system]).tolist()
    [[1, 0, 1, 3]]
    """
    errors, substitutions, kind_of = [], [], itemgetter(0)
    for edits in map(Levenshtein.editops, references, systems):
        errors.append(len(edits))
        substitutions.append(countOf(map(kind_of, edits.as_list()), "replace"))
    length, system_length = (np.fromiter(map(len, side), int) for side in (references, systems))
    replaced = np.array(substitutions, dtype=int)
    # Deletions and insertions make up the other errors, and differ as the lengths do.
    others = np.array(errors, dtype=int) - replaced
    deletions = (others + length - system_length) // 2
    return np.column_stack([replaced, deletions, others - deletions, length])
