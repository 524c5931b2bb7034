"""`annotool check`, `backup`, `restore` and `copy`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import click

import annotool
from annotool.cli.options import project_argument
from annotool.cli.output import shows_result
from annotool.model.progress import Progress

if TYPE_CHECKING:
    from annotool.reports.result import Result


@click.command("check")
@project_argument
@shows_result
def check_command(project: str, progress: Progress) -> Result:
    """Look for damage and invalid values. The exit status is 1 if there are any.

    \b
    Example:
      annotool check study.annotool
    """
    with annotool.Project.open(project) as opened:
        result = opened.safety.check(progress)
    if result.faults:
        # Only once the result is printed.
        click.get_current_context().call_on_close(lambda: sys.exit(1))
    return result


@click.command("backup")
@project_argument
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False),
    help="Write the backup here, not beside the project.",
)
@click.option("--list", "listing", is_flag=True, help="List the backups, and make none.")
@shows_result
def backup_command(project: str, output: str | None, listing: bool, force: bool) -> Result:
    """Back a project up. It is safe while people label.

    \b
    Examples:
      annotool backup study.annotool
      annotool backup study.annotool --list
    """
    from annotool.workflow.safety import list_backups

    if listing and output:
        raise click.UsageError("--list makes no backup, so it takes no -o.")
    if listing:
        return list_backups(project)
    with annotool.Project.open(project) as opened:
        return opened.safety.backup(output, force=force)


@click.command("restore")
@project_argument
@click.argument("backup", required=False, type=click.Path(dir_okay=False))
@shows_result
def restore_command(project: str, backup: str | None, force: bool) -> Result:
    """Replace a project with a backup, by default the latest.

    The replaced project is kept as a backup.

    \b
    Example:
      annotool restore study.annotool --force
    """
    from annotool.workflow.safety import restore

    return restore(project, backup, force=force)


@click.command("copy")
@project_argument
@click.argument("target")
@shows_result
def copy_command(project: str, target: str, force: bool) -> Result:
    """Copy a project between a file and PostgreSQL, either way.

    With --force, a project at TARGET is first kept among its own backups.

    \b
    Example:
      annotool copy study.annotool postgresql://lead@localhost/study
    """
    with annotool.Project.open(project) as opened:
        return opened.safety.copy(target, force=force)
