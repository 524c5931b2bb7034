"""The one n-gram counter, behind BLEU, chrF, ROUGE and collocations."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from annotool.model.arrays import BoolArray, IntArray
from annotool.model.ragged import batches, offsets_of
from annotool.stats.grouping import count_combinations, renumber
from annotool.stats.text.tokens import Tokens

# Small enough that a batch's arrays stay in the processor's cache.
BATCH_SIZE = 30_000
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
    matches = np.zeros((len(system), order), dtype=np.int64)
    for first, stop in batches(np.sum([side.offsets for side in sides], axis=0), BATCH_SIZE):
        _match([side.part(first, stop) for side in sides], matches[first:stop])
    return matches


def _match(sides: Sequence[Tokens], matches: IntArray) -> None:
    # A code of its own closes each side's texts, so no n-gram that runs past an end can match.
    size, order = len(sides[0].vocabulary), matches.shape[1]
    closed = [np.insert(side.codes, side.offsets[1:], size + n) for n, side in enumerate(sides)]
    used, codes = renumber(np.concatenate(closed))
    lengths = np.stack([side.lengths + 1 for side in sides])
    side_of = np.repeat(np.arange(len(sides)), lengths.sum(axis=1))
    token_bits, side_bits = (len(used) - 1).bit_length(), (len(sides) - 1).bit_length()
    text_starts = offsets_of(lengths.sum(axis=0))[:-1]
    # Each place gets a number for its text and then for as many following tokens as fit. One sort
    # brings equal n-grams together for all of those n.
    grams = np.repeat(np.tile(np.arange(len(matches)), len(sides)), lengths.ravel())
    done = 0
    while done < order:
        if done:
            grams = renumber(grams)[1].astype(np.int64)
        stop = min(order, done + (63 - side_bits - int(grams.max()).bit_length()) // token_bits)
        for n in range(done, stop):
            grams <<= token_bits
            grams[: -n or None] |= codes[n:]
        keys = np.sort(grams << side_bits | side_of)
        side = keys & ((1 << side_bits) - 1)
        so_far = [offsets_of(side == number) for number in range(len(sides))]
        changed = np.pad(keys[1:] ^ keys[:-1], 1, constant_values=np.iinfo(np.int64).max)
        for n in range(done, stop):
            edges = np.flatnonzero(changed >= 1 << (side_bits + (stop - 1 - n) * token_bits))
            predicted, *gold = (np.diff(count[edges]) for count in so_far)
            shared = np.minimum(predicted, reduce(np.maximum, gold))
            matches[:, n] = np.add.reduceat(shared, np.searchsorted(edges, text_starts))
        done = stop
