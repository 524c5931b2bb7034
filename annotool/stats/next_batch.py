"""Which items get the next answers, and from whom.

Agreement can only be measured on items that got their second answer by chance. So that random
share is complete before any item is chosen for its answers: drawn later, it would miss the hard
items, which by then have used up the team.
"""

from collections.abc import Callable, Sequence
from enum import IntEnum

import numpy as np

from annotool.model.arrays import MISSING, BoolArray, FloatArray, IntArray

RANDOM_SHARE = 0.1
MIN_RANDOM_ITEMS, MAX_RANDOM_ITEMS = 30, 500
# Keeps the draw apart from the samples and assignments that were made with the same seed.
_STREAM = 19


class Reason(IntEnum):
    """Why an item is asked for, in the order in which the items come."""

    RANDOM = 0
    UNANSWERED = 1
    DOUBT = 2


def random_items_wanted(items: int) -> int:
    """How many items should have two independent answers.

    >>> [random_items_wanted(count) for count in (20, 200, 2_000, 20_000)]
    [4, 30, 200, 500]
    """
    least = min(MIN_RANDOM_ITEMS, 2 * RANDOM_SHARE * items)
    return round(min(max(RANDOM_SHARE * items, least), MAX_RANDOM_ITEMS))


def ranked(
    gain: FloatArray,
    asked: IntArray,
    independent: IntArray,
    waiting: BoolArray,
    askable: BoolArray,
    wanted: int,
    seed: int,
) -> tuple[IntArray, IntArray]:
    """The askable items, best first, and the `Reason` for each.

    `asked` counts each item's votes, given or awaited, and `independent` those that may enter
    agreement. `wanted` more items should get two of those. An item that is `waiting` for an answer
    is not chosen for doubt, as that answer may remove it.
    """
    # An item keeps its draw from batch to batch, also when more items are added.
    draw = np.random.default_rng([seed, _STREAM]).random(len(gain))
    lacking = np.flatnonzero(askable & (independent < 2))
    reason = np.full(len(gain), Reason.DOUBT)
    reason[lacking[np.argsort(draw[lacking])[:wanted]]] = Reason.RANDOM
    reason[asked == 0] = Reason.UNANSWERED
    by_doubt = reason == Reason.DOUBT
    items = np.flatnonzero(askable & ~(by_doubt & waiting))
    # Single precision leaves noise in gains that are equal.
    worth = np.where(by_doubt, gain.round(6), 0)
    items = items[np.lexsort((draw[items], -worth[items], reason[items]))]
    return items, reason[items]


def match(
    items: IntArray,
    reason: IntArray,
    count: int,
    free: Callable[[int], IntArray],
    reliability: FloatArray,
    load: IntArray,
    max_load: int | None,
    seed: int,
) -> tuple[IntArray, IntArray]:
    """The positions of the first `count` items that somebody can take, and who takes each.

    `free` gives the people who may be asked about an item. A doubtful item goes to the most
    reliable of them who has room. Any other goes to the least busy, whatever they have answered.
    Without `max_load`, people have room for an even share, and more only where nobody else is free.
    """
    random = np.random.default_rng([seed, _STREAM, 1])
    busy, skill = load.copy(), reliability + 1e-9 * random.random(len(load))
    room = _even_level(load.tolist(), min(count, len(items))) if max_load is None else max_load
    left = count if max_load is None else min(count, int(np.maximum(max_load - load, 0).sum()))
    taker = np.full(len(items), MISSING)
    for place, (item, why) in enumerate(zip(items.tolist(), reason.tolist(), strict=True)):
        if not left:
            break
        people = free(item)
        with_room = people[busy[people] < room]
        if len(with_room) and why == Reason.DOUBT:
            chosen = with_room[skill[with_room].argmax()]
        elif len(with_room) or (len(people) and max_load is None):
            idlest = people[busy[people] == busy[people].min()]
            chosen = idlest[random.integers(len(idlest))]
        else:
            continue
        taker[place], left = chosen, left - 1
        busy[chosen] += 1
    places = np.flatnonzero(taker != MISSING)
    return places, taker[places]


def _even_level(load: Sequence[int], count: int) -> int:
    """The least load that leaves room for `count` more items.

    >>> _even_level([0, 4, 50], 10)
    7
    """
    levels = (np.cumsum(sorted(load)) + count) / np.arange(1, len(load) + 1)
    return int(np.ceil(levels.min()))
