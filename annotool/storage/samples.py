"""Keeping samples."""

import json

import numpy as np
from sqlalchemy import delete, insert, select

from annotool.model.errors import InputError
from annotool.model.messages import listed
from annotool.model.sample import Design, Sample
from annotool.model.serialising import json_data
from annotool.storage.bulk import insert_columns
from annotool.storage.database import Tx
from annotool.storage.tables import next_id, sample, sample_item


def names(tx: Tx) -> list[str]:
    """Oldest first."""
    return list(tx.scalars(select(sample.c.name).order_by(sample.c.id)))


def read(tx: Tx, name: str) -> Sample:
    row = tx.execute(select(sample).where(sample.c.id == _id_of(tx, name))).one()
    members = select(sample_item.c.item_id, sample_item.c.probability)
    members = members.where(sample_item.c.sample_id == row.id).order_by(sample_item.c.item_id)
    items, chances = zip(*tx.execute(members), strict=True)
    settings = json.loads(row.design)
    design = Design(**settings | {"exclude": tuple(settings["exclude"])})
    probabilities = None if chances[0] is None else np.array(chances)
    return Sample(name, design, row.source, row.population, np.array(items), probabilities)


def read_all(tx: Tx) -> list[Sample]:
    return [read(tx, name) for name in names(tx)]


def add(tx: Tx, new: Sample) -> None:
    sample_id = next_id(tx, sample)
    design = json.dumps(json_data(new.design))
    row = {"name": new.name, "design": design, "source": new.source, "population": new.population}
    tx.execute(insert(sample).values(id=sample_id, **row))
    columns = {"sample_id": np.full(len(new.items), sample_id), "item_id": new.items}
    chances = {} if new.probabilities is None else {"probability": new.probabilities.tolist()}
    insert_columns(tx, sample_item, {**columns, **chances})


def remove(tx: Tx, name: str) -> None:
    sample_id = _id_of(tx, name)
    tx.execute(delete(sample_item).where(sample_item.c.sample_id == sample_id))
    tx.execute(delete(sample).where(sample.c.id == sample_id))


def _id_of(tx: Tx, name: str) -> int:
    sample_id = tx.scalar(select(sample.c.id).where(sample.c.name == name))
    if sample_id is None:
        if known := names(tx):
            template = "The project has no sample called {name!r}. Its samples are {known}."
        else:
            template = "The project has no sample called {name!r}. It has no samples yet."
        raise InputError("unknown_sample", template, name=name, known=listed(known))
    return sample_id
