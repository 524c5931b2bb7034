"""The one n-gram counter, behind BLEU, chrF, ROUGE and collocations."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from annotool.model.arrays import BoolArray, IntArray
from annotool.model.ragged import batches, offsets_of
from annotool.stats.grouping import count_combinations, renumber
from annotool.stats.text.tokens import Tokens

# Small enough that a batch's arrays stay in the processor's cache.
BATCH_SIZE = 50_000
# A wide window makes many times as many pairs as there are tokens, so they are counted in parts.
PAIRS_PER_PART = 250_000
MAX_PARTS_PER_GAP = 20


class Pairs(NamedTuple):
    """Distinct ordered pairs of token codes, and how often each occurs."""

    first: IntArray
    second: IntArray
    counts: IntArray

    def where(self, kept: BoolArray) -> "Pairs":
        return Pairs(*(column[kept] for column in self))


def count_pairs(
    tokens: Tokens, window: int = 1, kept: Callable[[Pairs], BoolArray] | None = None
) -> Pairs:
    """Pairs whose second token is at most `window` after the first, in the same text.

    All of them can outweigh the texts, so `kept` chooses among them while they are counted.

    >>> from annotool.stats.text.tokens import tokenize
    >>> [column.tolist() for column in count_pairs(tokenize(["a b a b", "a"]))]
    [[0, 1], [1, 0], [2, 1]]
    """
    parts = (part.where(kept(part)) if kept else part for part in _pairs_in_parts(tokens, window))
    return Pairs(*map(np.concatenate, zip(np.zeros((3, 0), np.int64), *parts, strict=True)))


def _pairs_in_parts(tokens: Tokens, window: int = 1) -> Iterator[Pairs]:
    """Each part has all the pairs of some first tokens."""
    codes, offsets = tokens.codes, tokens.offsets
    size = max(PAIRS_PER_PART, len(codes) // MAX_PARTS_PER_GAP) // window
    for low, high in batches(offsets_of(tokens.frequencies()), size):
        places = np.flatnonzero((low <= codes) & (codes < high))
        room = offsets[1:].repeat(np.diff(np.searchsorted(places, offsets))) - places
        firsts = [places[room > gap] for gap in range(1, window + 1)]
        first = np.concatenate([codes[at] for at in firsts])
        second = np.concatenate([codes[gap:][at] for gap, at in enumerate(firsts, 1)])
        yield Pairs(*count_combinations(first, second))


def ngram_totals(tokens: Tokens, order: int) -> IntArray:
    """How many n-grams each text has, with a column for each n from 1 to `order`."""
    return np.maximum(tokens.lengths[:, None] - np.arange(order), 0)


def ngram_matches(system: Tokens, references: Sequence[Tokens], order: int) -> IntArray:
    """How many of each text's n-grams are in its references, with a column for each n.

    An n-gram counts at most as often as it occurs in any one reference. All the tokens share
    one vocabulary.

    >>> from annotool.stats.text.tokens import tokenize
    >>> system, reference = tokenize(["a a b c", "a b x c"]).divided(2)
    >>> ngram_matches(system, [reference], 3).tolist()
    [[3, 1, 0]]
    """
    sides = [system, *references]
    widths = np.max([side.lengths for side in sides], axis=0) + 1
    padding = np.zeros(widths.max(initial=0), system.codes.dtype)
    padded = [np.append(side.codes, padding) for side in sides]
    matches = np.zeros((len(system), order), dtype=np.int64)
    for texts in _batches_by_width(widths * len(sides)):
        width = widths[texts].max()
        table = np.empty((len(texts), len(sides), width), np.intp)
        for n, side in enumerate(sides):
            table[:, n] = sliding_window_view(padded[n], width)[side.offsets[texts]]
            # Each side pads with a code of its own, so no n-gram that runs past an end can match.
            table[:, n][np.arange(width) >= side.lengths[texts, None]] = len(side.vocabulary) + n
        matches[texts] = _matches(table, order)
    return matches


def _batches_by_width(widths: IntArray) -> Iterator[IntArray]:
    """Rows of like width go together, as each is padded to the widest of its batch."""
    remaining = np.argsort(widths)
    while len(remaining):
        count = max(1, BATCH_SIZE // widths[remaining[-1]])
        remaining, batch = remaining[:-count], remaining[-count:]
        yield batch


def _matches(table: IntArray, order: int) -> IntArray:
    """`table` has the codes by text, side and position."""
    texts, sides, width = table.shape
    used, codes = renumber(table.ravel())
    token_bits, side_bits = (len(used) - 1).bit_length(), (sides - 1).bit_length()
    side_of, text_starts = np.arange(sides).repeat(width), np.arange(texts) * sides * width
    matches = np.empty((texts, order), np.int64)
    # Each place gets one number for as many following tokens as fit. One sort of each text then
    # brings equal n-grams together for all of those n.
    grams, done = np.zeros(len(codes), np.int64), 0
    while done < order:
        if done:
            grams = renumber(grams)[1].astype(np.int64)
        stop = min(order, done + (63 - side_bits - int(grams.max()).bit_length()) // token_bits)
        for n in range(done, stop):
            grams <<= token_bits
            grams[: -n or None] |= codes[n:]
        keys = np.sort(grams.reshape(texts, -1) << side_bits | side_of).ravel()
        side = keys & ((1 << side_bits) - 1)
        so_far = [offsets_of(side == number) for number in range(sides)]
        changed = np.empty(len(keys) + 1, np.int64)
        np.bitwise_xor(keys[1:], keys[:-1], out=changed[1:-1])
        changed[:: sides * width] = np.iinfo(np.int64).max
        for n in range(done, stop):
            edges = np.flatnonzero(changed >= 1 << (side_bits + (stop - 1 - n) * token_bits))
            predicted, *gold = (np.diff(count.take(edges)) for count in so_far)
            shared = np.minimum(predicted, reduce(np.maximum, gold))
            matches[:, n] = np.add.reduceat(shared, np.searchsorted(edges, text_starts))
        done = stop
    return matches
