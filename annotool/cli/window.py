"""`annotool` and `annotool open`: the desktop app."""

import click

from annotool.gui.display import why_no_window
from annotool.model.errors import AnnotoolError

__all__ = ["open_command", "open_window", "why_no_window"]


@click.command("open")
@click.argument("project", required=False)
def open_command(project: str | None) -> None:
    """Open a project in the desktop app.

    PROJECT is a project file, a package, or a postgresql:// URL. A data file starts a new project.

    \b
    Example:
      annotool open study.annotool
    """
    open_window(project)


def open_window(location: str | None) -> None:
    """Returns when the window closes."""
    if obstacle := why_no_window():
        raise AnnotoolError(
            f"No window can open. {obstacle} Every step also has a command: see annotool --help."
        )
    from annotool.gui.app import run

    run(location)
