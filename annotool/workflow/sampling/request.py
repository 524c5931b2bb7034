"""`annotool.sample`: drawing from any source, and keeping the sample in a project."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from annotool.formats.options import ReadOptions
from annotool.model.defaults import SEED
from annotool.model.errors import InputError, is_server_url
from annotool.model.items import Items
from annotool.model.progress import Progress, silent
from annotool.model.sample import Design
from annotool.workflow import item_fields
from annotool.workflow.locations import is_project, using_project
from annotool.workflow.sampling.population import of_items
from annotool.workflow.sampling.result import SampleResult
from annotool.workflow.sampling.sampler import Sampler

if TYPE_CHECKING:
    from annotool.workflow.project import Project

_Location = str | Path

_ITEMS_TO_JUDGE = 2000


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
    into: Project | _Location | None = None,
    name: str | None = None,
    keep: bool = True,
    force: bool = False,
    progress: Progress = silent,
    **reading: Any,
) -> SampleResult:
    """Draw `n` items from a project, a file, "-", a frame, or any texts or dictionaries.

    A project keeps a sample of its own items under `name`, unless `keep` is false. `into` is a
    project to add another source's drawn records to. `force` replaces a sample of that name.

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
        raise InputError("--into is for a sample of a file. A project keeps its own samples.")
    home = source if own else into
    if name is not None and home is None:
        raise InputError("Only a project keeps a named sample. Give one with --into.")
    with ExitStack() as closing:
        exists = home is not None and (own or not _is_new(home))
        project = closing.enter_context(using_project(home)) if exists else None
        if project is not None and keep and name is not None and not force:
            project.samples.refuse_taken(name)
        sampler = Sampler(design, ReadOptions.of(**reading), vectors, project, progress)
        if project is not None and own:
            stored = project.items
            items = stored if project is source else Items(stored.ids, stored.texts, stored.fields)
            result = sampler.from_population(of_items(project.name, items))
            return project.samples.keep(result, name, force=force) if keep else result
        result = sampler.from_source(source)
        if home is None or not keep:
            return result
        # Read first, so that records that cannot be read leave no empty project behind.
        drawn = result.records.for_project()
        project = project or _created(home, closing)
        return project.samples.keep(result, name, new_items=drawn, force=force)


def _is_new(home: Any) -> bool:
    return isinstance(home, str | Path) and not is_server_url(home) and not Path(home).exists()


def _created(home: Any, closing: ExitStack) -> Project:
    from annotool.workflow.project import Project

    return closing.enter_context(Project.create(home))


class FieldChoices(NamedTuple):
    # The fewest values first, as those make the likeliest strata.
    all: list[str]
    numeric: list[str]
    # Those whose cells look like lists of numbers.
    vectors: list[str]
    population: int


def field_choices(source: Any, progress: Progress = silent) -> FieldChoices:
    drawn = sample(source, _ITEMS_TO_JUDGE, "reservoir", keep=False, progress=progress)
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
