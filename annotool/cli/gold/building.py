"""The commands that run a rule."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

import annotool
from annotool.cli.options import Command, option_group, project_argument, task_option
from annotool.cli.output import shows_result
from annotool.model.gold_rule import AVERAGES, RULES, UNANIMOUS
from annotool.model.progress import Progress

if TYPE_CHECKING:
    from annotool.reports.result import Result


def _share_option(name: str, help: str) -> Callable[[Command], Command]:
    return click.option(name, type=click.FloatRange(0, 1), metavar="S", help=help)


_rule_options = option_group(
    click.option(
        "--rule",
        type=click.Choice(RULES, case_sensitive=False),
        default=UNANIMOUS,
        show_default=True,
        help="`model` weighs annotators by their estimated reliability.",
    ),
    _share_option("--threshold", "The votes that `majority` needs. By default, over half."),
    click.option(
        "--min-votes", type=click.IntRange(1), metavar="N", help="Fewer answers are not enough."
    ),
    click.option(
        "--average",
        type=click.Choice(AVERAGES, case_sensitive=False),
        help="For ratings. By default, the median.",
    ),
    click.option(
        "--tolerance",
        type=click.FloatRange(0),
        metavar="D",
        help="How far a rating may lie from the average and still agree with it.",
    ),
    _share_option("--min-agreement", "Gray below this share of agreeing votes."),
    _share_option("--min-confidence", "Gray below this confidence."),
    click.option(
        "--max-entropy",
        type=click.FloatRange(0),
        metavar="BITS",
        help="Gray above this entropy of the votes.",
    ),
    _share_option("--max-unsure", "Gray above this share of unsure flags. By default, half."),
    task_option,
)


@click.command()
@project_argument
@_rule_options
@_share_option("--gray-share", "Set aside the least certain share of items. 0 sets none aside.")
@shows_result
def build(project: str, progress: Progress, **options: Any) -> Result:
    """Turn votes into gold by a rule.

    Your decisions always stand. What the rule cannot settle waits for one, and a tie is never
    broken silently.

    \b
    Examples:
      annotool gold build study.annotool --rule majority --min-votes 3
      annotool gold build study.annotool --rule model --gray-share 0.1
    """
    with annotool.Project.open(project) as opened:
        return opened.gold.build(progress=progress, **options)


@click.command()
@project_argument
@_rule_options
@shows_result
def preview(project: str, progress: Progress, **options: Any) -> Result:
    """Show what each gray share would leave, and change nothing.

    \b
    Example:
      annotool gold preview study.annotool --rule model
    """
    with annotool.Project.open(project) as opened:
        return opened.gold.preview(progress=progress, **options)


@click.command()
@project_argument
@click.argument("version", required=False, metavar="[NAME]")
@task_option
@shows_result
def show(project: str, progress: Progress, **options: Any) -> Result:
    """Count the gold as it is now, or in the version NAME.

    \b
    Example:
      annotool gold show study.annotool v1
    """
    with annotool.Project.open(project) as opened:
        return opened.gold.summary(progress=progress, **options)
