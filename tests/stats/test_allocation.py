from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from annotool.stats.allocation import allocate


def teams(items, people):
    by_item = {}
    for item, person in zip(items.tolist(), people.tolist(), strict=True):
        by_item.setdefault(item, []).append(person)
    return by_item


@pytest.mark.parametrize(
    ("count", "people", "each"),
    [(100, 3, 2), (601, 4, 2), (500, 7, 3), (900, 12, 5), (30_000, 6, 2)],
)
def test_people_and_pairs_get_even_shares(count, people, each):
    given = teams(*allocate([()] * count, np.full(count, each), people, seed=1))
    assert [len(set(team)) for team in given.values()] == [each] * count
    loads = Counter(person for team in given.values() for person in team).values()
    assert max(loads) - min(loads) <= 1
    pairs = Counter(pair for team in given.values() for pair in combinations(sorted(team), 2))
    assert len(pairs) == people * (people - 1) // 2
    assert max(pairs.values()) - min(pairs.values()) <= max(2, 0.05 * min(pairs.values()))


def test_nobody_gets_an_item_twice():
    given = teams(*allocate([(0,), (0, 1), (0, 1, 2)], np.full(3, 2), 3, seed=0))
    assert {item: sorted(team) for item, team in given.items()} == {0: [1, 2], 1: [2]}
