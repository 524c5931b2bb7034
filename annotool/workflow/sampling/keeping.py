"""Storing a drawn sample in a project."""

from dataclasses import replace
from itertools import count
from pathlib import PurePath

import numpy as np

from annotool.model.errors import InputError
from annotool.model.items import Items
from annotool.model.messages import counted
from annotool.model.sample import Sample
from annotool.storage import operations, samples
from annotool.storage.database import Database, Tx
from annotool.storage.items import add_items
from annotool.workflow.sampling.result import SampleResult


def keep_sample(
    database: Database,
    result: SampleResult,
    name: str | None,
    new_items: Items | None,
    *,
    force: bool,
) -> SampleResult:
    """The result with the name that it is stored under."""
    if name is not None and not (name := name.strip()):
        raise InputError("no_name", "A sample needs a name.")
    with operations.record(database, "sample") as tx:
        indexes = result.indexes if new_items is None else add_items(tx, new_items).indexes
        items, first = np.unique(indexes, return_index=True)
        chances = None if result.probabilities is None else result.probabilities[first]
        # A project travels, and should not tell where files lay on this computer.
        source = result.source if new_items is None else PurePath(result.source).name
        new = Sample("", result.design, source, result.population, items, chances)
        if name is None and (twin := _twin(tx, new)):
            return replace(result, name=twin)
        name = name or free_name(tx)
        if not force:
            refuse_taken(tx, name)
        elif name in samples.names(tx):
            samples.remove(tx, name)
        samples.add(tx, replace(new, name=name))
        operations.describe(tx, f"Kept the sample {name!r}: {counted(len(items), 'item')}")
    return replace(result, name=name)


def free_name(tx: Tx) -> str:
    taken = samples.names(tx)
    return next(name for n in count(len(taken) + 1) if (name := f"sample-{n}") not in taken)


def _twin(tx: Tx, new: Sample) -> str | None:
    for old in samples.read_all(tx):
        same_draw = (old.design, old.population) == (new.design, new.population)
        if same_draw and np.array_equal(old.items, new.items):
            return old.name
    return None


def refuse_taken(tx: Tx, name: str) -> None:
    if name.strip() in samples.names(tx):
        raise InputError(
            "sample_exists",
            "The project already has a sample called {name!r}. "
            "Choose another name, or replace it with {option.force}.",
            name=name,
        )
