"""Words that go together."""

from collections.abc import Sequence

import numpy as np

from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.stats.text.ngrams import Pairs, count_pairs
from annotool.stats.text.tokens import Tokens

_TIE_DECIMALS = 9


def association(pairs: Pairs, frequencies: IntArray, span: float = 1) -> dict[str, FloatArray]:
    """With N tokens, each paired with `span` others, chance gives E = span fA fB / N pairs:

    t = (fAB - E) / sqrt(fAB)        MI = log2(fAB / E)
    Dice = 2 fAB / (fA + fB)         logDice = 14 + log2(Dice)   (Rychlý 2008)

    >>> pair = Pairs(np.array([0]), np.array([1]), np.array([4]))
    >>> {name: score.item() for name, score in association(pair, np.array([4, 4, 8])).items()}
    {'count': 4.0, 't': 1.5, 'mi': 2.0, 'dice': 1.0, 'logdice': 14.0}
    """
    both = pairs.counts.astype(float)
    first, second = frequencies[pairs.first].astype(float), frequencies[pairs.second]
    by_chance = span * first * second / frequencies.sum()
    dice = 2 * both / (first + second)
    return {
        "count": both,
        "t": (both - by_chance) / np.sqrt(both),
        "mi": np.log2(both / by_chance),
        "dice": dice,
        "logdice": 14 + np.log2(dice),
    }


def span_of(tokens: Tokens, window: int) -> float:
    """The window's size, less what the ends of the texts cut off. Neighbours have the usual 1.

    >>> from annotool.stats.text.tokens import tokenize
    >>> span_of(tokenize(["a b c d"]), 2)
    1.25
    """
    if window == 1 or not len(tokens.codes):
        return 1.0
    places = sum(int((tokens.lengths - gap).clip(0).sum()) for gap in range(1, window + 1))
    return places / len(tokens.codes)


def best(pairs: Pairs, scores: FloatArray, vocabulary: Sequence[str], top: int) -> list[int]:
    """The positions of the `top` highest scores. Ties go alphabetically."""
    rounded = scores.round(_TIE_DECIMALS)
    floor = np.partition(rounded, -top)[-top] if top < len(rounded) else -np.inf

    def rank(n: int) -> tuple[float, str, str]:
        return -rounded[n], vocabulary[pairs.first[n]], vocabulary[pairs.second[n]]

    return sorted(np.flatnonzero(rounded >= floor).tolist(), key=rank)[:top]


def around(pairs: Pairs, node: int) -> Pairs:
    """The node first, with each word that stands on either side of it."""
    after, before = pairs.where(pairs.first == node), pairs.where(pairs.second == node)
    others = np.concatenate([after.second, before.first])
    counts = np.bincount(others, np.concatenate([after.counts, before.counts])).astype(np.int64)
    found = np.flatnonzero(counts)
    return Pairs(np.full(len(found), node), found, counts[found])


def tagged_pairs(tokens: Tokens, tags: IntArray, allowed: BoolArray, window: int) -> Pairs:
    """Pairs counted only where `allowed[first tag, second tag]`."""
    words, width = len(tokens.vocabulary), len(allowed)
    uses, codes = np.unique(tokens.codes.astype(np.int64) * width + tags, return_inverse=True)
    word, tag = np.divmod(uses, width)
    names = [tokens.vocabulary[code] for code in word.tolist()]
    tagged = Tokens(codes, tokens.offsets, names)
    pairs = count_pairs(tagged, window, lambda part: allowed[tag[part.first], tag[part.second]])
    keys, place = np.unique(word[pairs.first] * words + word[pairs.second], return_inverse=True)
    return Pairs(keys // words, keys % words, np.bincount(place, pairs.counts).astype(np.int64))


def places_of(tokens: Tokens, first: int, second: int, window: int) -> IntArray:
    """A row for each use of a pair: the positions of its two tokens in `tokens.codes`."""
    starts = np.flatnonzero(tokens.codes == first)
    text_ends = tokens.offsets[np.searchsorted(tokens.offsets, starts, side="right")]
    found = []
    for gap in range(1, window + 1):
        inside = starts[starts + gap < text_ends]
        matching = inside[tokens.codes[inside + gap] == second]
        found.append(np.column_stack([matching, matching + gap]))
    return np.concatenate(found)
