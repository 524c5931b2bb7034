"""`annotool gray`: items that are left out of the gold standard."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

import annotool
from annotool.cli.gold.options import by_option, reason_option, version_option
from annotool.cli.options import project_argument, task_option
from annotool.cli.output import shows_result
from annotool.model.progress import Progress

if TYPE_CHECKING:
    from annotool.reports.result import Result


@click.group("gray")
def gray_command() -> None:
    """Leave items out of the gold standard, or bring them back.

    Nothing is deleted. For gray items chosen by a rule, see `annotool gold build`.

    \b
    Examples:
      annotool gray mark study.annotool 17 42 --reason "Sarcasm is not covered by the guidelines"
      annotool gray list study.annotool
    """


@gray_command.command()
@project_argument
@click.argument("items", nargs=-1, required=True, metavar="ITEM...")
@reason_option
@task_option
@by_option
@shows_result
def mark(project: str, items: tuple[str, ...], **options: Any) -> Result:
    """Set items aside, with a reason.

    \b
    Example:
      annotool gray mark study.annotool 17 42 --reason "Not in English"
    """
    with annotool.Project.open(project) as opened:
        return opened.gray.mark(items, **options)


@gray_command.command()
@project_argument
@click.argument("items", nargs=-1, required=True, metavar="ITEM...")
@reason_option
@task_option
@by_option
@shows_result
def clear(project: str, items: tuple[str, ...], progress: Progress, **options: Any) -> Result:
    """Take items out of the gray zone.

    An item that was marked by hand goes back to where it stood before. One that the rule set aside
    gets the rule's proposal as your decision.

    \b
    Example:
      annotool gray clear study.annotool 17
    """
    with annotool.Project.open(project) as opened:
        return opened.gray.clear(items, progress=progress, **options)


@gray_command.command("list")
@project_argument
@click.argument("items", nargs=-1, metavar="[ITEM...]")
@version_option
@task_option
@shows_result
def list_items(project: str, items: tuple[str, ...], progress: Progress, **options: Any) -> Result:
    """List the gray items, with why and by whom.

    \b
    Examples:
      annotool gray list study.annotool
      annotool gray list study.annotool --gold-version v1 --json
    """
    with annotool.Project.open(project) as opened:
        return opened.gray.list(items, progress=progress, **options)
