"""`annotool.sample`: drawing from any source, and keeping the sample in a project."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict, Unpack

import numpy as np

from annotool.formats.applicability import refuse_inapplicable
from annotool.formats.options import FileKeywords, ReadOptions
from annotool.model.defaults import SEED
from annotool.model.errors import InputError, is_server_url
from annotool.model.items import Items
from annotool.model.progress import Progress, silent
from annotool.model.sample import Design
from annotool.workflow import item_fields
from annotool.workflow.locations import OpenProject, is_project, using_database
from annotool.workflow.sampling.population import of_items
from annotool.workflow.sampling.result import SampleResult
from annotool.workflow.sampling.sampler import Sampler

if TYPE_CHECKING:
    from annotool.storage.database import Database

_Location = str | Path

_ITEMS_TO_JUDGE = 2000


class DrawKeywords(TypedDict, total=False):
    """The keyword arguments of `sample` that apply to a project's own items."""

    seed: int
    by: str | None
    balanced: bool
    mean: float | None
    sd: float | None
    clusters: int | None
    prefer: str | None
    vectors: Any
    exclude: _Location | Sequence[_Location]
    distinct: bool
    name: str | None
    force: bool
    progress: Progress


def sample(
    source: Any,
    n: int,
    method: str = "random",
    seed: int = SEED,
    *,
    by: str | None = None,
    balanced: bool = False,
    mean: float | None = None,
    sd: float | None = None,
    clusters: int | None = None,
    prefer: str | None = None,
    vectors: Any = None,
    exclude: _Location | Sequence[_Location] = (),
    distinct: bool = False,
    into: OpenProject | _Location | None = None,
    name: str | None = None,
    keep: bool = True,
    force: bool = False,
    progress: Progress = silent,
    **reading: Unpack[FileKeywords],
) -> SampleResult:
    """Draw a sample. A project keeps each sample of its own items.

    Args:
        source: A project, a path, "-" for standard input, a data frame, or any texts or
            dictionaries.
        n: How many items to draw.
        method: "random", "systematic", "stratified", "representative", "centroid", "reservoir"
            or "normal".
        seed: The same source, design and seed give the same sample.
        by: The field that a systematic, stratified or normal sample goes by.
        balanced: Whether every stratum gets the same number of items.
        mean: Of a normal sample. By default, the population's.
        sd: The standard deviation of a normal sample. By default, the population's.
        clusters: How many clusters a representative or centroid sample forms.
        prefer: Whether a centroid sample favours "typical" or "unusual" items.
        vectors: An array, a field or a file with one vector per item, in place of TF-IDF.
        exclude: Earlier samples to leave out: their names in the project, or their files.
        distinct: Whether to leave out repeats of a text.
        into: A project to add another source's drawn records to. It is created if it is missing.
        name: The name that the project keeps the sample under.
        keep: With False, nothing is stored.
        force: Whether to replace a sample of that name.
        progress: Is told of each step.
        reading: The options of every reader, such as `format` and `text_column`.

    >>> sample(["a", "b", "c", "d"], 2, method="systematic").probabilities.tolist()
    [0.5, 0.5]
    """
    earlier = tuple(map(str, [exclude] if isinstance(exclude, str | PathLike) else exclude))
    origin = str(vectors) if isinstance(vectors, str | PathLike) else "an array"
    settings = (by, balanced or None, mean, sd, clusters, prefer)
    design = Design(
        n, method, seed, *settings, None if vectors is None else origin, earlier, distinct
    )
    own = is_project(source)
    if own and into is not None:
        raise InputError(
            "option_not_applicable",
            "{option.into} is for a sample of a file. A project keeps its own samples.",
        )
    home = source if own else into
    if name is not None and home is None:
        raise InputError(
            "needs_project", "Only a project keeps a named sample. Give one with {option.into}."
        )
    sampler = Sampler(design, ReadOptions.of(**reading), vectors, progress=progress)
    if home is None:
        return sampler.from_source(source)
    return _with_project(sampler, source, home, name, keep=keep, force=force)


def _with_project(
    sampler: Sampler, source: Any, home: Any, name: str | None, *, keep: bool, force: bool
) -> SampleResult:
    """Draw from the source, which may be the `home` project itself, and keep the sample there."""
    from annotool.storage.items import retired
    from annotool.storage.opening import create_database
    from annotool.workflow.sampling import keeping

    with ExitStack() as stack:
        database, new_items = None, None
        if is_project(source) or not _is_new(home):
            database = stack.enter_context(using_database(home))
            sampler = replace(sampler, database=database)
            if keep and name is not None and not force:
                with database.read() as tx:
                    keeping.refuse_taken(tx, name)
        if database is not None and is_project(source):
            refuse_inapplicable(sampler.options, (), "a project")
            items = _items_of(database, stays_open=isinstance(source, OpenProject))
            with database.read() as tx:
                gone = retired(tx).tolist()
            result = sampler.from_population(replace(of_items(database.name, items), retired=gone))
        else:
            result = sampler.from_source(source)
            # Read first, so that records that cannot be read leave no empty project behind.
            new_items = result.records.for_project() if keep else None
        if not keep:
            return result
        database = database or stack.enter_context(closing(create_database(home, None)))
        return keeping.keep_sample(database, result, name, new_items, force=force)


def _items_of(database: Database, *, stays_open: bool) -> Items:
    """The project's items, loaded now if the result is going to outlive the connection."""
    from annotool.storage.items import stored_items

    items = stored_items(database)
    return items if stays_open else Items(items.ids, items.texts, items.fields)


def _is_new(home: Any) -> bool:
    return isinstance(home, str | Path) and not is_server_url(home) and not Path(home).exists()


class FieldChoices(NamedTuple):
    # The fewest values first, as those make the likeliest strata.
    all: list[str]
    numeric: list[str]
    # Those whose cells look like lists of numbers.
    vectors: list[str]
    population: int


def field_choices(
    source: Any, progress: Progress = silent, **reading: Unpack[FileKeywords]
) -> FieldChoices:
    drawn = sample(source, _ITEMS_TO_JUDGE, "reservoir", keep=False, progress=progress, **reading)
    items = Items.of(drawn.items)
    every = np.arange(len(items))
    cells = {
        name: item_fields.cells_of(items, name, every) for name in item_fields.field_names(items)
    }
    values = {name: len(set(map(str, column))) for name, column in cells.items()}
    return FieldChoices(
        sorted(cells, key=lambda name: (values[name] == 1, values[name])),
        [name for name, column in cells.items() if item_fields.numbers_if_any(column) is not None],
        [name for name, column in cells.items() if _is_vector(column[0])],
        drawn.population,
    )


def _is_vector(cell: Any) -> bool:
    parts = str(cell).strip("[]").split("," if str(cell).startswith("[") else None)
    return len(parts) > 1 and item_fields.numbers_if_any(parts) is not None
