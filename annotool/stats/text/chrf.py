"""chrF: the F-score of character n-grams."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from annotool.model.arrays import FloatArray, IntArray
from annotool.model.ragged import batches, offsets_of
from annotool.stats.fractions import share
from annotool.stats.text.ngrams import ngram_matches, ngram_totals
from annotool.stats.text.tokens import Tokens, characters_without_spaces, edge_marks, tokenize
from annotool.stats.threads import in_threads

CHARACTER_ORDER = 6
BETA = 2

# In characters. A small batch has a small alphabet, and stays in the processor's cache.
BATCH_SIZE = 500_000


def chrf_counts(
    system: Sequence[str], references: Sequence[Sequence[str]], word_order: int = 0
) -> IntArray:
    """For each segment: the system's, the reference's and the shared n-grams of each order.

    `references` holds one list of segments for each reference. A segment takes the counts of
    its best reference. A `word_order` of 2 makes it chrF++.
    """
    sides = [system, *references]
    lengths: IntArray = np.array([list(map(len, side)) for side in sides], np.int64).sum(axis=0)
    parts = [slice(*bounds) for bounds in batches(offsets_of(lengths), BATCH_SIZE)]
    found = in_threads(lambda part: _best_counts([side[part] for side in sides], word_order), parts)
    counts = np.empty((len(system), 3 * (CHARACTER_ORDER + word_order)), np.int32)
    for part, own in zip(parts, found, strict=True):
        counts[part] = own
    return counts


def chrf_counts_both_ways(ones: Sequence[str], others: Sequence[str]) -> IntArray:
    """`chrf_counts` with `others` as the reference, beside those with `ones` as the reference.

    >>> both = chrf_counts_both_ways(["cat"], ["the cats"])
    >>> bool((both[:, 18:] == chrf_counts(["the cats"], [["cat"]])).all())
    True
    """
    forth = chrf_counts(ones, [others])
    _, theirs, shared = np.split(forth, 3, axis=1)
    ours = ngram_totals(characters_without_spaces(ones), CHARACTER_ORDER)
    return np.hstack([forth, theirs * (ours > 0), ours, shared])


def chrf(counts: IntArray | FloatArray) -> FloatArray:
    """chrF = 100 (1 + β²) P R / (β² P + R), with β = 2.

    P and R are the means of the n-gram precisions and recalls over the orders that both sides
    have. White space is left out. The last axis holds one row of `chrf_counts`, or a sum of rows.
    It is 0 where nothing matches, and never undefined.

    Source: Popović (2015), "chrF: character n-gram F-score for automatic MT evaluation".

    >>> counts = chrf_counts(["the cat"], [["the cats"]])
    >>> round(float(chrf(counts.sum(axis=0))), 2)
    77.57
    """
    predicted, gold, shared = np.split(counts, 3, axis=-1)
    orders = ((predicted > 0) & (gold > 0)).sum(axis=-1)
    precision = share(share(shared, predicted).sum(axis=-1), orders)
    recall = share(share(shared, gold).sum(axis=-1), orders)
    return 100 * share((1 + BETA**2) * precision * recall, BETA**2 * precision + recall)


def _best_counts(sides: Sequence[Sequence[str]], word_order: int) -> IntArray:
    texts, segments = list(chain(*sides)), len(sides[0])
    counts = _counts(characters_without_spaces(texts).divided(len(sides)), CHARACTER_ORDER)
    if word_order:
        words = _counts(tokenize(texts, edge_marks).divided(len(sides)), word_order)
        counts = np.concatenate([counts, words], axis=-1)
    counts = counts.reshape(len(counts), segments, -1)
    return counts[chrf(counts).argmax(axis=0), np.arange(segments)] if len(sides) > 2 else counts[0]


def _counts(sides: Sequence[Tokens], order: int) -> IntArray:
    """Indexed by reference, segment, (predicted, gold, shared) and order."""
    system, *references = sides
    predicted, counts = ngram_totals(system, order), []
    for reference in references:
        gold, shared = ngram_totals(reference, order), ngram_matches(system, [reference], order)
        # As in sacrebleu, an order that is too long for the reference counts for neither side.
        counts.append(np.stack([predicted * (gold > 0), gold, shared], axis=1))
    return np.stack(counts)
