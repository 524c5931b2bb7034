"""Putting candidates in an order that hides their systems, for a package, and back for a merge.

In a project, candidate A is often the same system throughout. A package therefore lists each
item's candidates in an order that follows from their texts, and letters its rankings to match.
"""

import json
from collections.abc import Iterable, Mapping, MutableMapping, Sequence
from dataclasses import replace

import numpy as np
from sqlalchemy import select

from annotool.model.answers import code_values
from annotool.model.arrays import MISSING, IntArray
from annotool.model.items import Item
from annotool.model.preferences import (
    CANDIDATES,
    Order,
    arranged,
    blind_order,
    candidates_of,
    inverse,
    moved_order,
    places_among,
    relettered,
)
from annotool.model.values import Value
from annotool.storage import items, tasks, values
from annotool.storage.bulk import to_json
from annotool.storage.database import Tx
from annotool.storage.feedback import Feedback
from annotool.storage.revisions import Columns
from annotool.storage.tables import next_id, value
from annotool.storage.tasks import StoredTask

# By item and item revision.
_Contents = Mapping[tuple[int, int], Item]


def ranking_tasks(stored: Iterable[StoredTask]) -> list[int]:
    """The ids of the tasks whose values name candidates."""
    return [each.id for each in stored if each.kind.ranks_candidates]


class Relettering:
    """Gives rankings new letters and new ids. `payloads` has each value, and takes the new ones."""

    def __init__(self, payloads: MutableMapping[int, str], first_free_id: int) -> None:
        self._payloads = payloads
        self._first_free_id = first_free_id
        # The new ids, by task and payload.
        self.added: dict[tuple[int, str], int] = {}

    def value(self, task_id: int, value_id: int, places: Order) -> int:
        """The id of the same ranking, once each candidate `n` stands at `places[n]`."""
        ranking = json.loads(self._payloads[value_id])
        payload = to_json(relettered(ranking, places) if places else ranking)
        new_id = self.added.setdefault((task_id, payload), self._first_free_id + len(self.added))
        self._payloads[new_id] = payload
        return new_id

    def revisions(self, rows: Columns, task_ids: Sequence[int], places: Sequence[Order]) -> Columns:
        """The rows, with new values and shown orders for these tasks. Each row has its `places`."""
        value_id, shown = (rows[name].astype(np.int64) for name in ("value_id", "shown"))
        for row in np.flatnonzero(np.isin(rows["task_id"], task_ids)).tolist():
            shown[row] = moved_order(int(shown[row]), places[row])
            if value_id[row] != MISSING:
                task_id = int(rows["task_id"][row])
                value_id[row] = self.value(task_id, int(value_id[row]), places[row])
        return {**rows, "value_id": value_id, "shown": shown}


class Blinding:
    """What goes into one package. Without a task that ranks candidates, it changes nothing."""

    def __init__(self, tx: Tx, contents: Sequence[Item]) -> None:
        self._task_ids = ranking_tasks(tasks.read_all(tx, removed=True))
        orders = {item.index: blind_order(item) for item in contents if self._task_ids}
        self.items = [arranged(item, orders[item.index]) if orders else item for item in contents]
        self.places = {index: inverse(order) for index, order in orders.items()}
        stored = select(value.c.id, value.c.payload).where(value.c.task_id.in_(self._task_ids))
        self._relettering = Relettering(dict(tx.execute(stored).all()), next_id(tx, value))

    def revisions(self, rows: Columns) -> Columns:
        places = [self.places.get(index, ()) for index in rows["item_id"].tolist()]
        return self._relettering.revisions(rows, self._task_ids, places)

    def feedback(self, entries: Iterable[Feedback]) -> list[Feedback]:
        return [
            e._replace(value_id=self._relettering.value(task, e.value_id, self.places[e.item_id]))
            if (task := e.task_id) is not None and task in self._task_ids and e.value_id is not None
            else e
            for e in entries
        ]

    def values(
        self, stored: StoredTask, distinct: Sequence[Value], codes: IntArray
    ) -> tuple[Sequence[Value], IntArray]:
        """Coded values, one for each of `items`."""
        if stored.id not in self._task_ids:
            return distinct, codes
        rows = zip(codes.tolist(), self.places.values(), strict=True)
        return code_values(
            None if code == MISSING or not places else relettered(distinct[code], places)
            for code, places in rows
        )

    def add_values(self, into: Tx) -> None:
        """Write the rankings that the revisions and the feedback now point at."""
        for (task_id, payload), value_id in self._relettering.added.items():
            values.insert(into, task_id, {payload: value_id})


def in_project_order(tx: Tx, contents: _Contents) -> tuple[_Contents, dict[tuple[int, int], Order]]:
    """Another file's items with their candidates in our order, and where each candidate went."""
    indexes = items.find(tx, list({item.id for item in contents.values()}), removed=True)
    ours = {item.id: item for item in items.read(tx, list(indexes.values()))}
    rearranged, places = dict(contents), dict.fromkeys(contents, tuple[int, ...]())
    for key, theirs in contents.items():
        own, texts = ours.get(theirs.id, theirs), candidates_of(theirs)
        known = candidates_of(own)
        if texts != known and len(texts) == len(known) and (found := places_among(texts, known)):
            fields = {**arranged(theirs, inverse(found)).fields, CANDIDATES: own.fields[CANDIDATES]}
            rearranged[key], places[key] = replace(theirs, fields=fields), found
    return rearranged, places
