"""`annotool agree`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from annotool.cli.options import (
    comma_list,
    files_argument,
    group_option,
    intervals_option,
    measures_option,
    seed_option,
    task_option,
)
from annotool.cli.output import shows_result
from annotool.cli.reading import reading_options
from annotool.model.agreement_settings import LEVELS, WANTED_WIDTH
from annotool.model.progress import Progress

if TYPE_CHECKING:
    from annotool.reports.result import Result

_POSITIVE = click.FloatRange(0, min_open=True)


@click.command()
@files_argument("sources", "SOURCE...")
@task_option
@click.option(
    "--level",
    type=click.Choice(LEVELS),
    help="The scale for alpha. Any but nominal reads the labels as ordered.",
)
@click.option(
    "--distances", metavar="FILE", help="Your own distances: rows of label, label, distance."
)
@measures_option
@click.option(
    "--by",
    metavar="A,B",
    callback=comma_list,
    help="Give the main measure for each value of these fields. `batch` compares the batches.",
)
@group_option
@click.option(
    "--weighted/--unweighted",
    default=True,
    help="Weight items that were sampled with unequal chances.  [default: weighted]",
)
@click.option(
    "--count-singles", is_flag=True, help="Count items with one answer in kappa's chance term."
)
@click.option("--gold", metavar="FILE", help="Gold values to compare each annotator with.")
@click.option(
    "--width",
    type=_POSITIVE,
    default=WANTED_WIDTH,
    metavar="W",
    help=f"Say how many more items an interval this wide needs; {WANTED_WIDTH} by default.",
)
@click.option(
    "--gamma-alpha", type=_POSITIVE, default=1.0, metavar="X", help="Gamma's weight for position."
)
@click.option(
    "--gamma-beta",
    type=click.FloatRange(0),
    default=1.0,
    metavar="X",
    help="Gamma's weight for the label.",
)
@click.option(
    "--gamma-samples",
    type=click.IntRange(1, 1000),
    metavar="N",
    help="Shifted copies for gamma's chance level; up to 30 by default.",
)
@intervals_option
@seed_option
@reading_options
@shows_result
def agree_command(sources: tuple[str, ...], progress: Progress, **options: Any) -> Result:
    """Measure how well annotators agree, and find where they do not.

    SOURCE is a project, or plain files of labels. --details adds agreement by label, annotator,
    pair, field and time, the most confused labels, and a methods paragraph.

    \b
    Examples:
      annotool agree labels.csv
      annotool agree ratings.csv --level ordinal --labels low,mid,high
      annotool agree study.annotool --task topic --by source --report agreement.html
    """
    from annotool.workflow.agreement import agree

    details = click.get_current_context().params["details"]
    return agree(list(sources), details=details, progress=progress, **options)
