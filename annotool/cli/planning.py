"""`annotool next` and `annotool learn`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

import annotool
from annotool.cli.options import comma_list, files_argument, seed_option, task_option
from annotool.cli.output import shows_result
from annotool.cli.reading import reading_options
from annotool.model.progress import Progress

if TYPE_CHECKING:
    from annotool.reports.result import Result


@click.command("next")
@files_argument("sources", "SOURCE...")
@click.option("-n", type=click.IntRange(1), required=True, metavar="N", help="How many answers.")
@click.option("--annotators", metavar="A,B,C", callback=comma_list, help="Who may be asked.")
@click.option(
    "--max-load",
    type=click.IntRange(1),
    metavar="N",
    help="The most items that anyone may have to do. By default, loads are even.",
)
@click.option("--exclude", metavar="ID", multiple=True, help="Leave out this item. Repeatable.")
@click.option("--sample", metavar="NAME", help="Choose only among this sample's items.")
@click.option("--assign", is_flag=True, help="Assign the batch.")
@click.option("--batch", metavar="NAME", help="A name for the batch.  [default: numbered]")
@task_option
@seed_option
@reading_options
@shows_result
def next_command(sources: tuple[str, ...], progress: Progress, **options: Any) -> Result:
    """Choose the items most worth another answer, and who should give it.

    SOURCE is a project, or plain files of labels. A random share comes first, so that agreement
    stays unbiased. Nothing is written without --assign.

    \b
    Examples:
      annotool next labels.csv -n 100
      annotool next study.annotool -n 100 --annotators A,B,C --max-load 50
      annotool next study.annotool -n 100 --annotators A,B,C --assign
    """
    return annotool.plan_batch(list(sources), progress=progress, **options)


@click.command("learn")
@files_argument("sources", "SOURCE...")
@click.option(
    "--label", metavar="NAME", help="List likely examples of this label.  [default: the rarest]"
)
@click.option(
    "--top", type=click.IntRange(1), default=50, metavar="N", help="The length of each list."
)
@click.option("--store", is_flag=True, help="Keep the predictions as the model “built-in”.")
@task_option
@reading_options
@shows_result
def learn_command(sources: tuple[str, ...], progress: Progress, **options: Any) -> Result:
    """List likely mistakes in the gold, and likely examples of a rare label.

    A linear model learns from the texts and the team's answers. Nothing is downloaded.

    \b
    Examples:
      annotool learn study.annotool --label complaint
      annotool learn study.annotool --store
    """
    return annotool.learn(list(sources), progress=progress, **options)
