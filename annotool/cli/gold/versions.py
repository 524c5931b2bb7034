"""The commands for frozen versions."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import annotool
from annotool.cli.export import writing_options
from annotool.cli.gold.options import by_option
from annotool.cli.options import project_argument, task_option
from annotool.cli.output import shows_result
from annotool.model.progress import Progress

if TYPE_CHECKING:
    from annotool.reports.result import Result

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@project_argument
@click.argument("name")
@click.option("--split", metavar="80,10,10", help="The shares of train, dev and test.")
@click.option("--group", metavar="FIELD", help="Items that share this field stay in one part.")
@click.option("--seed", type=click.IntRange(0), help="For the splits. By default, 0.")
@click.option("--resplit", is_flag=True, help="Draw all parts afresh, and not only for new items.")
@task_option
@by_option
@shows_result
def freeze(project: str, name: str, progress: Progress, **options: Any) -> Result:
    """Keep the gold as it is now under NAME, for good.

    The rule is that of the last build, and is run again if answers have changed since. What is
    still undecided goes on the gray list as unresolved.

    \b
    Examples:
      annotool gold freeze study.annotool v1
      annotool gold freeze study.annotool v2 --split 80,10,10 --group author
    """
    with annotool.Project.open(project) as opened:
        return opened.gold.freeze(name, progress=progress, **options)


@click.command("list")
@project_argument
@task_option
@shows_result
def list_versions(project: str, task: str | None) -> Result:
    """List the frozen versions.

    \b
    Example:
      annotool gold list study.annotool
    """
    with annotool.Project.open(project) as opened:
        return opened.gold.versions(task=task)


@click.command()
@project_argument
@click.argument("old")
@click.argument("new")
@task_option
@shows_result
def diff(project: str, old: str, new: str, task: str | None) -> Result:
    """Show what changed between two versions.

    \b
    Example:
      annotool gold diff study.annotool v1 v2
    """
    with annotool.Project.open(project) as opened:
        return opened.gold.diff(old, new, task=task)


@click.command()
@project_argument
@click.argument("name")
@writing_options
@click.option("--with-gray", is_flag=True, help="Add the gray items, with a reason and no label.")
@click.option("--with-votes", is_flag=True, help="Add how the votes on each item fell.")
@click.option("--split", metavar="PART", help="Only train, dev or test.")
@click.option("--gray-list", type=_FILE, help="Also write the gray items to this table.")
@click.option("--card", type=_FILE, metavar="FILE.md", help="Also write the data card.")
@task_option
@shows_result
def export(project: str, name: str, force: bool, progress: Progress, **options: Any) -> Result:
    """Write the version NAME to a file.

    A table has a row for each gold item: item, label, confidence, basis and more. The same version
    and options always give the same bytes.

    \b
    Examples:
      annotool gold export study.annotool v1 -o gold.csv
      annotool gold export study.annotool v1 -o gold.jsonl --gray-list gray.csv --card CARD.md
      annotool gold export study.annotool v1 -o test.conll --task entities --split test
    """
    with annotool.Project.open(project) as opened:
        return opened.gold.export(name, force=force, progress=progress, **options)
