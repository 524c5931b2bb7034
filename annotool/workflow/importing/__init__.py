"""Bringing items, answers and gold values into a project, whole or not at all."""

from contextlib import closing
from pathlib import Path
from typing import Any, Unpack

from annotool.files import whole_file
from annotool.formats.options import ImportKeywords
from annotool.model.errors import ProjectError, is_server_url
from annotool.model.progress import Progress, silent
from annotool.storage.database import Database
from annotool.storage.opening import create_database, open_database
from annotool.workflow.importing import plan as planning
from annotool.workflow.importing.plan import ImportPlan, NamesAs, apply, plan_import
from annotool.workflow.importing.result import ImportResult
from annotool.workflow.importing.segmenting import Unit

__all__ = ["ImportPlan", "NamesAs", "apply", "import_at", "import_data", "plan_import"]


def import_data(
    database: Database,
    *sources: Any,
    dry_run: bool = False,
    names_as: NamesAs | None = None,
    split_into: Unit | None = None,
    progress: Progress = silent,
    **reading: Unpack[ImportKeywords],
) -> ImportResult:
    """Read the sources, and write what they hold. `Project.import_data` documents the arguments."""
    plan = plan_import(
        database, sources, names_as=names_as, split_into=split_into, progress=progress, **reading
    )
    return (planning.dry_run if dry_run else apply)(database, plan, progress)


def import_at(
    location: str,
    *sources: Any,
    dry_run: bool = False,
    names_as: NamesAs | None = None,
    progress: Progress = silent,
    **reading: Unpack[ImportKeywords],
) -> ImportResult:
    """Like `import_data`, but a missing project is made. It appears only if the import succeeds."""
    if existing := _existing(location):
        with closing(existing):
            return import_data(
                existing, *sources, dry_run=dry_run, names_as=names_as, progress=progress, **reading
            )
    plan = plan_import(None, sources, names_as=names_as, progress=progress, **reading)
    if dry_run:
        return planning.dry_run(None, plan, progress)
    if is_server_url(location):
        with closing(create_database(location, None)) as database:
            return apply(database, plan, progress)
    path = Path(location)
    with whole_file(path) as scratch, closing(create_database(scratch, path.stem)) as database:
        return apply(database, plan, progress)


def _existing(location: str) -> Database | None:
    if not is_server_url(location):
        return open_database(location) if Path(location).exists() else None
    try:
        return open_database(location)
    except ProjectError:
        # If the database is not simply empty, making a project there fails and says why.
        return None
