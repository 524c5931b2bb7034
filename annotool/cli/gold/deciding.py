"""The commands of adjudication."""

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


@click.command()
@project_argument
@click.option(
    "--show",
    default="open",
    metavar="LIST",
    help="Another list: stale, gray, doubtful, single, decided or pending.",
)
@task_option
@shows_result
def disputes(project: str, progress: Progress, **options: Any) -> Result:
    """List the items that need a decision, worst first.

    \b
    Example:
      annotool gold disputes study.annotool
    """
    with annotool.Project.open(project) as opened:
        return opened.gold.disputes(progress=progress, **options)


@click.command()
@project_argument
@click.argument("item")
@version_option
@task_option
@shows_result
def explain(project: str, item: str, progress: Progress, **options: Any) -> Result:
    """Say why an item is gold, or is not.

    \b
    Example:
      annotool gold explain study.annotool 17 --gold-version v1
    """
    with annotool.Project.open(project) as opened:
        return opened.gold.explain(item, progress=progress, **options)


# Unknown options pass as values, so that the label -1 needs no escaping.
@click.command(context_settings={"ignore_unknown_options": True})
@project_argument
@click.argument("item")
@click.argument("values", nargs=-1, required=True, metavar="VALUE...")
@reason_option
@task_option
@by_option
@shows_result
def decide(project: str, item: str, values: tuple[str, ...], **options: Any) -> Result:
    """Give an item its gold value. No rule overwrites it.

    VALUE is written as in a table: a label, 'a|b' for several, '[[0, 5, "PER"]]' for spans. A
    written answer may have several values, which are all kept as references.

    \b
    Example:
      annotool gold decide study.annotool 17 positive --reason "Irony, see section 3"
    """
    if mistyped := [value for value in values if value.startswith("--") and value[2:3].isalpha()]:
        raise click.NoSuchOption(mistyped[0])
    with annotool.Project.open(project) as opened:
        return opened.gold.decide(item, *values, **options)


@click.command()
@project_argument
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    required=True,
    metavar="S",
    help="The least share of votes, or probability, that a proposal needs.",
)
@reason_option
@task_option
@by_option
@shows_result
def accept(project: str, progress: Progress, **options: Any) -> Result:
    """Take the proposals for many undecided items. Ties stay open.

    \b
    Example:
      annotool gold accept study.annotool --min-confidence 0.8
    """
    with annotool.Project.open(project) as opened:
        return opened.gold.accept(progress=progress, **options)


@click.command()
@project_argument
@click.argument("items", nargs=-1, required=True, metavar="ITEM...")
@task_option
@by_option
@shows_result
def reopen(project: str, items: tuple[str, ...], **options: Any) -> Result:
    """Take back the decisions on items, and let the rule speak.

    \b
    Example:
      annotool gold reopen study.annotool 17
    """
    with annotool.Project.open(project) as opened:
        return opened.gold.reopen(items, **options)


@click.command()
@project_argument
@task_option
@shows_result
def undo(project: str, task: str | None) -> Result:
    """Take back the latest decision, gray mark or import of gold.

    \b
    Example:
      annotool gold undo study.annotool
    """
    with annotool.Project.open(project) as opened:
        return opened.gold.undo(task=task)
