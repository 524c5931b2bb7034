"""Projects that are ready to be labelled."""

import numpy as np

from annotool.model.batch import Purpose
from annotool.model.items import Items
from annotool.model.preferences import candidates_of, places_among, relettered
from annotool.storage import annotators, assignments, batches, tasks
from annotool.storage.items import add_items


def furnish(project, *new_tasks, texts, **fields):
    """Add tasks and the items i0, i1 and so on. `texts` may be a count."""
    if isinstance(texts, int):
        texts = [f"Text number {n}" for n in range(texts)]
    with project.database.write() as tx:
        add_items(tx, Items([f"i{n}" for n in range(len(texts))], texts, fields))
        for task in new_tasks:
            tasks.add(tx, task)
    return project


def assign(project, annotator, first, second=()):
    with project.database.write() as tx:
        who = int(annotators.ids_for(tx, [annotator])[0])
        for purpose, items in ((Purpose.INDEPENDENT, first), (Purpose.REPEAT, second)):
            batch, indexes = batches.create(tx, purpose), np.array(items, dtype=int)
            assignments.hand_out(tx, batch, np.full(len(indexes), who), indexes)


def as_shown(value, item, candidates):
    """A ranking of these candidates, in the letters of a desk's item. Other values stay."""
    shown = candidates_of(item)
    return relettered(value, places_among(candidates, shown)) if shown else value


def labelled_ids(desk, value):
    """Give every open item this value, and return their ids in the order that they came."""
    ids = []
    while desk.item:
        ids.append(desk.item.id)
        desk.answer(value)
    return ids
