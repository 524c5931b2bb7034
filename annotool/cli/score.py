"""`annotool score` and `annotool runs`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

import annotool
from annotool.cli.options import (
    comma_list,
    files_argument,
    group_option,
    intervals_option,
    measures_option,
    project_argument,
    seed_option,
    task_option,
)
from annotool.cli.output import echo, shows_result
from annotool.cli.reading import reading_options
from annotool.model.messages import counted
from annotool.model.progress import Progress

if TYPE_CHECKING:
    from annotool.reports.result import Result


def _costs(
    ctx: click.Context, param: click.Parameter, text: str | None
) -> tuple[float, ...] | None:
    try:
        return None if text is None else tuple(map(float, text.split(",")))
    except ValueError:
        raise click.BadParameter("give three numbers, as in 0.5,0.5,1.") from None


@click.command("score")
@click.argument("gold")
@files_argument("systems", "SYSTEM...", required=False)
@measures_option
@click.option("--rank-by", metavar="MEASURE", help="The measure that ranks and tests the systems.")
@click.option("--by", metavar="FIELD", help="Also score by an item field, 'agreement' or 'batch'.")
@group_option
@click.option("--names", metavar="A,B", callback=comma_list, help="What to call the systems.")
@task_option
@click.option(
    "--gold-version", metavar="NAME", help="The project's version. By default, the latest."
)
@click.option(
    "--split",
    type=click.Choice(["train", "dev", "test", "all"]),
    help="The split to score.  [default: test, if it has one]",
)
@click.option("--run", "runs", metavar="NAME", multiple=True, help="Add a kept run. Repeatable.")
@click.option(
    "--no-keep", "keep", flag_value=False, default=True, help="Keep no run in the project."
)
@click.option("--gold-column", metavar="COLUMN", help="The gold's values or tags.")
@click.option("--system-column", metavar="COLUMN", help="A system's values or tags.")
@click.option("--positive", metavar="LABEL", help="The label that precision and recall are about.")
@click.option(
    "--threshold", type=float, help="The score from which a label is given.  [default: 0.5]"
)
@click.option("--beta", type=float, help="Also give F-beta with this weight on recall.")
@click.option("--strict", is_flag=True, help="A span of tags has to open with B or S.")
@click.option(
    "--slot-costs",
    metavar="T,B,TB",
    callback=_costs,
    help="The costs of a wrong type, wrong boundaries and both.  [default: 0.5,0.5,1]",
)
@click.option(
    "--ref", "references", metavar="FILE", multiple=True, help="A further reference. Repeatable."
)
@click.option(
    "--tokenize",
    type=click.Choice(["13a", "intl", "zh", "char", "none", "ascii"]),
    help="BLEU's tokens, or with ascii ROUGE's. By default, they follow the script.",
)
@click.option("--lowercase", is_flag=True, help="Ignore letter case in texts.")
@click.option("--stem", is_flag=True, help="Apply Porter's stemmer for ROUGE. Needs nltk.")
@click.option("--relevance-level", type=float, help="The lowest relevant grade.  [default: 1]")
@click.option("--exponential-gain", is_flag=True, help="nDCG's gain is 2^grade - 1.")
@reading_options
@intervals_option
@seed_option
@shows_result
def score_command(
    gold: str, systems: tuple[str, ...], progress: Progress, **options: Any
) -> Result:
    """Score systems against a gold standard, and test their differences.

    GOLD is a file, or a project with a frozen gold version. With no SYSTEM, a file has to hold
    both sides, and a project compares the runs that it has kept.

    \b
    Examples:
      annotool score gold.csv system.csv
      annotool score study.annotool old.csv new.csv --gold-version v1 --split dev
      annotool score reference.txt output.txt --measures bleu,chrf
      annotool score qrels.txt run.txt --measures map,ndcg@20
    """
    from annotool.workflow.scoring import score

    return score(gold, *systems, progress=progress, **options)


@click.command("runs")
@project_argument
@task_option
@click.option("--remove", metavar="NAME", multiple=True, help="Remove a run. Repeatable.")
@shows_result
def runs_command(project: str, task: str | None, remove: tuple[str, ...]) -> Result:
    """List the systems that were scored against a project.

    `annotool score PROJECT` compares them.

    \b
    Examples:
      annotool runs study.annotool
      annotool runs study.annotool --remove baseline
    """
    with annotool.Project.open(project) as opened:
        if remove:
            echo(f"Removed {counted(opened.runs.remove(*remove, task=task), 'run')}.", err=True)
        return opened.runs.list(task)
