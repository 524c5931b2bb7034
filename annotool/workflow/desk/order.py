"""The order in which one annotator meets their items."""

import zlib

import numpy as np

from annotool.model.arrays import BoolArray, FloatArray, IntArray

NOT_DONE = -1

# At least this share of the first round lies between an item and its repeat, where there is room.
_REPEAT_GAP = 0.3


def own_order(
    annotator: str, item: IntArray, round: IntArray, done_at: IntArray, *, file_order: bool
) -> IntArray:
    """Arrange the turns, each an item in a round: those done as they were done, then the others.

    `done_at` grows with time, and is `NOT_DONE` for an open turn. The open first-round turns keep
    their order from one session to the next, also when items are added. Repeats are strewn among
    them.
    """
    seed = zlib.crc32(annotator.encode())
    done, repeat = done_at != NOT_DONE, round > 1
    finished = np.flatnonzero(done)
    finished = finished[np.argsort(done_at[finished], kind="stable")]
    first = np.flatnonzero(~done & ~repeat)
    rank = item[first] if file_order else _shuffled(item[first], item[repeat], seed)
    ahead = np.concatenate([finished, first[np.argsort(rank, kind="stable")]])
    repeats = np.flatnonzero(~done & repeat)
    places = _places_of_repeats(item, round, ahead, done, repeats, seed)
    by_place = np.argsort(places, kind="stable")
    slots = np.minimum(places[by_place], len(ahead)).astype(np.int64)
    return np.insert(ahead, slots, repeats[by_place])


def _shuffled(items: IntArray, repeated: IntArray, seed: int) -> FloatArray:
    """Items that will come again come early enough to leave room for the gap."""
    return _draws(items, seed) * np.where(np.isin(items, repeated), 1 - 1.5 * _REPEAT_GAP, 1)


def _places_of_repeats(
    item: IntArray, round: IntArray, ahead: IntArray, done: BoolArray, repeats: IntArray, seed: int
) -> FloatArray:
    last_seen = np.full(item.max(initial=0) + 1, -len(ahead))
    np.maximum.at(last_seen, item[ahead], np.arange(len(ahead)))
    finished = int(done.sum())
    earliest = np.maximum(last_seen[item[repeats]] + 1 + _REPEAT_GAP * len(ahead), finished)
    # Fresh draws in each session keep the repeats spread evenly over what is left.
    draws = _draws(item[repeats] + round[repeats] * len(last_seen), seed + finished)
    return earliest + draws * np.maximum(len(ahead) + 1 - earliest, 0)


def _draws(numbers: IntArray, seed: int) -> FloatArray:
    """For each number a fixed draw from [0, 1), by the SplitMix64 mixing function."""
    mixed = (numbers.astype(np.uint64) + np.uint64(seed << 31)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return (mixed >> np.uint64(11)) / 2**53
