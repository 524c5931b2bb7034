"""Which annotator a typed name stands for."""

from __future__ import annotations

from typing import TYPE_CHECKING

from annotool.model.errors import InputError
from annotool.model.typed_text import caseless, evenly_spaced
from annotool.storage import annotators

if TYPE_CHECKING:
    from annotool.workflow.project import Project


def sign_in(project: Project, name: str) -> tuple[int, str]:
    """The annotator's id and name. "anna " is the project's "Anna", not a second person."""
    names, typed = project.annotators, evenly_spaced(name).casefold()
    alike = [name] if name in names else [known for known in names if caseless(known) == typed]
    if project.package_for is not None and project.package_for not in alike:
        raise InputError(f"This package is for {project.package_for!r}, not for {name!r}.")
    chosen = alike[0] if alike else project.setup.add_annotator(name)
    with project.database.read() as tx:
        return annotators.id_of(tx, chosen), chosen
