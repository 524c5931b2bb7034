"""Bringing items, answers and gold values into a project, whole or not at all."""

from pathlib import Path
from typing import Any

from annotool.files import whole_file
from annotool.model.errors import ProjectError, is_server_url
from annotool.model.progress import Progress, silent
from annotool.workflow.importing.plan import ImportPlan, plan_import
from annotool.workflow.importing.result import ImportResult
from annotool.workflow.importing.writing import carry_out, foresee
from annotool.workflow.project import Project

__all__ = ["ImportPlan", "carry_out", "foresee", "import_at", "import_data", "plan_import"]


def import_data(
    project: Project,
    *sources: Any,
    dry_run: bool = False,
    progress: Progress = silent,
    **reading_options: Any,
) -> ImportResult:
    """Each source is a file, a folder, a pandas or polars frame, or an array.

    `as_` is "items", "labels" or "gold", where the files do not show what they are.
    """
    plan = plan_import(project, sources, progress=progress, **reading_options)
    return (foresee if dry_run else carry_out)(project, plan, progress)


def import_at(
    location: str,
    *sources: Any,
    dry_run: bool = False,
    progress: Progress = silent,
    **reading_options: Any,
) -> ImportResult:
    """Like `import_data`, but a missing project is made. It appears only if the import succeeds."""
    if existing := _existing(location):
        with existing as project:
            return import_data(
                project, *sources, dry_run=dry_run, progress=progress, **reading_options
            )
    plan = plan_import(None, sources, progress=progress, **reading_options)
    if dry_run:
        return foresee(None, plan, progress)
    if is_server_url(location):
        with Project.create(location) as project:
            return carry_out(project, plan, progress)
    path = Path(location)
    with whole_file(path) as scratch, Project.create(scratch, name=path.stem) as project:
        return carry_out(project, plan, progress)


def _existing(location: str) -> Project | None:
    if not is_server_url(location):
        return Project.open(location) if Path(location).exists() else None
    try:
        return Project.open(location)
    except ProjectError:
        # If the database is not simply empty, making a project there fails and says why.
        return None
