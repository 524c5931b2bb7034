"""Which annotator a typed name stands for."""

from __future__ import annotations

from typing import TYPE_CHECKING

from annotool.model.errors import InputError
from annotool.model.typed_text import evenly_spaced
from annotool.storage import annotators

if TYPE_CHECKING:
    from annotool.workflow.project import Project


def sign_in(project: Project, name: str) -> tuple[int, str]:
    """The annotator's id and name. "anna " is the project's "Anna", not a second person."""
    names = project.annotators
    with project.database.read() as tx:
        [chosen] = annotators.as_known(tx, [name if name in names else evenly_spaced(name)])
    if project.package_for not in (None, chosen):
        raise InputError(f"This package is for {project.package_for!r}, not for {name!r}.")
    if chosen not in names:
        chosen = project.setup.add_annotator(name)
    with project.database.read() as tx:
        return annotators.id_of(tx, chosen), chosen
