"""`annotool` and `annotool open`: the desktop app."""

import click

from annotool.gui.app import run as open_window
from annotool.gui.display import why_no_window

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
