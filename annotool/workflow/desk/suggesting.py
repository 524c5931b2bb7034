"""A model's suggestions for one annotator's items."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from annotool.model.arrays import MISSING
from annotool.model.errors import InputError
from annotool.model.items import Item
from annotool.model.models import is_blind
from annotool.model.values import Value
from annotool.storage import predictions, suggestions
from annotool.storage.database import Tx
from annotool.storage.tasks import StoredTask


class Offer(NamedTuple):
    prediction_uid: int
    # None on an item of the blind share.
    value: Value | None


class Suggestions:
    """Those that were turned on when the desk was opened."""

    def __init__(self, tx: Tx, annotator_id: int, tasks: Sequence[StoredTask]) -> None:
        self._models = {
            stored.uid: (model, predictions.read(tx, stored, model.uid))
            for stored in tasks
            if (model := predictions.suggesting(tx, stored))
        }
        self._withheld = set(
            suggestions.withheld(tx, annotator_id).tolist() if self._models else ()
        )

    def offer(self, stored: StoredTask, item: Item) -> Offer | None:
        """None where the item takes no part: no model suggests, or it has nothing valid to say."""
        if stored.uid not in self._models or item.index in self._withheld:
            return None
        model, predicted = self._models[stored.uid]
        if is_blind(stored.uid, item.id, model.blind_share or 0):
            return Offer(model.uid, None)
        if item.index >= len(predicted) or (code := predicted.value[item.index]) == MISSING:
            return None
        try:
            value = on_a_step(stored, predicted.values[code])
            value = stored.kind.check_new(stored.task, value, item.text or "")
            stored.kind.check_fit(value, item)
        except InputError:
            return None
        return Offer(model.uid, value)


def on_a_step(stored: StoredTask, value: Value) -> Value:
    """A model may predict between the steps of a scale, and a person cannot."""
    task = stored.task
    if not isinstance(value, float):
        return value
    if task.labels and (points := stored.kind.points(task, task.label_names)) is not None:
        return task.label_names[int(np.abs(points - value).argmin())]
    if task.scale and (step := task.scale.step):
        return round(task.scale.low + round((value - task.scale.low) / step) * step, 9)
    return value
