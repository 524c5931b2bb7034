"""Sharing items out evenly, between people and between pairs of people."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from annotool.model.arrays import IntArray

# Items go out in batches of this fraction of what is left, so the last ones go out singly and
# even everything up, while a huge draw still takes few steps.
_BATCHES = 4000


def allocate(
    holders: Sequence[tuple[int, ...]], wanted: IntArray, people: int, seed: int
) -> tuple[IntArray, IntArray]:
    """Give each item `wanted` more people than its `holders`, as far as there are any left.

    Returns parallel arrays of items and people.

    >>> items, people = allocate([()] * 6, np.full(6, 2), people=3, seed=0)
    >>> np.bincount(items).tolist(), np.bincount(people).tolist()
    ([2, 2, 2, 2, 2, 2], [4, 4, 4])
    """
    random = np.random.default_rng(seed)
    ledger = _Ledger(people, random)
    groups: dict[tuple[int, tuple[int, ...]], list[int]] = defaultdict(list)
    for item in random.permutation(len(holders)).tolist():
        groups[min(int(wanted[item]), people - len(holders[item])), holders[item]].append(item)
    for (_, held), items in groups.items():
        ledger.record(list(held), len(items))
    left = sum(len(items) for (more, _), items in groups.items() if more > 0)
    given: list[tuple[list[int], int]] = []
    # The items with the least freedom go first.
    for more, held in sorted(groups, key=lambda group: (-len(group[1]), -group[0])):
        items = groups[more, held]
        while items and more > 0:
            batch = [items.pop() for _ in range(min(len(items), 1 + left // _BATCHES))]
            left -= len(batch)
            team = list(held)
            # Some slack in people's loads leaves room to even out the pairs. It ends at none.
            slack = min(2 * len(batch), left // (4 * people))
            for _ in range(more):
                given.append((batch, ledger.add_to(team, len(batch), slack if team else 0)))
    return (
        np.array([item for batch, _ in given for item in batch], dtype=np.int64),
        np.array([person for batch, person in given for _ in batch], dtype=np.int64),
    )


class _Ledger:
    """How many items each person has, and how many each pair shares."""

    def __init__(self, people: int, random: np.random.Generator) -> None:
        self._load = np.zeros(people)
        self._shared = np.zeros((people, people), dtype=np.int32)
        self._random = random

    def record(self, team: list[int], items: int) -> None:
        self._load[team] += items
        self._shared[np.ix_(team, team)] += items

    def add_to(self, team: list[int], items: int, slack: int) -> int:
        """Of the least busy outsiders, add the one who shares least with the team."""
        load = self._load.copy()
        load[team] = np.inf
        idlest = np.flatnonzero(load <= load.min() + slack)
        shared = self._shared[team][:, idlest].sum(axis=0)
        person = int(idlest[np.argmin(shared + self._random.random(len(idlest)))])
        self._load[person] += items
        self._shared[team, person] += items
        self._shared[person, team] += items
        team.append(person)
        return person
