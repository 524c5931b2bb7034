"""Adding gold values from a file, so that giving the same ones again changes nothing."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from annotool.model.arrays import IntArray
from annotool.model.gold import NO_VALUE, Decisions
from annotool.model.values import Value
from annotool.storage import decisions
from annotool.storage.database import Tx
from annotool.storage.tasks import StoredTask


class AddedGold(NamedTuple):
    """Counts of items."""

    new: int
    changed: int
    unchanged: int
    # Of all those, the items on which a person has decided otherwise. That decision stands.
    overruled: int


def add_gold(
    tx: Tx, stored: StoredTask, item_indexes: IntArray, values: Sequence[Value], source: str
) -> AddedGold:
    """Store checked values, one for each index. An item listed again gets several references."""
    given: dict[int, tuple[Value, ...]] = {}
    for item, value in dict.fromkeys(zip(item_indexes.tolist(), values, strict=True)):
        given[item] = (*given.get(item, ()), value)
    before = _accepted(decisions.in_force(tx, stored, decisions.IMPORTED))
    by_hand = _accepted(decisions.in_force(tx, stored, ~decisions.IMPORTED))
    news = [item for item, accepted in given.items() if before.get(item) != accepted]
    if news:
        ruling_id = decisions.add_ruling(tx, stored, source, "", answers_end=None)
        items = np.array([item for item in news for _ in given[item]])
        decisions.add(tx, stored, ruling_id, items, [v for item in news for v in given[item]])
    changed = sum(item in before for item in news)
    overruled = sum(given.get(item, accepted) != accepted for item, accepted in by_hand.items())
    return AddedGold(len(news) - changed, changed, len(given) - len(news), overruled)


def _accepted(found: Decisions) -> dict[int, tuple[Value, ...]]:
    return {
        item: () if code == NO_VALUE else (found.values[code], *found.alternatives.get(item, ()))
        for item, code in zip(found.item.tolist(), found.value.tolist(), strict=True)
    }
