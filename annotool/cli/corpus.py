"""`annotool corpus`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from annotool.cli.options import files_argument, measures_option, task_option
from annotool.cli.output import shows_result
from annotool.cli.reading import reading_options
from annotool.model.collocation import SORTS, WIDEST_WINDOW, PairQuery
from annotool.model.progress import Progress

if TYPE_CHECKING:
    from annotool.reports.result import Result


@click.command()
@files_argument("sources", "SOURCE...")
@click.option(
    "--sort",
    type=click.Choice(list(SORTS), case_sensitive=False),
    default=PairQuery.sort,
    show_default=True,
    help="The score that ranks the pairs of words.",
)
@click.option(
    "--top",
    type=click.IntRange(1),
    default=PairQuery.top,
    show_default=True,
    metavar="N",
    help="How many pairs to give.",
)
@click.option(
    "--min-count",
    type=click.IntRange(1),
    metavar="N",
    help="Leave out rarer pairs. By default 5, or 2 in a small corpus.",
)
@click.option(
    "--window",
    type=click.IntRange(1, WIDEST_WINDOW),
    default=PairQuery.window,
    show_default=True,
    metavar="N",
    help="How many tokens apart a pair's words may be.",
)
@click.option("--node", metavar="WORD", help="Only the words on either side of this one.")
@click.option(
    "--pattern", metavar="'TAG TAG'", multiple=True, help="Only pairs so tagged. * is a wildcard."
)
@click.option("--tag-column", type=click.IntRange(1), metavar="N", help="CoNLL's column of tags.")
@click.option("--context", metavar="'A B'", help="Show where this pair is used.")
@click.option("--logprobs", is_flag=True, help="SOURCE holds a model's token log-probabilities.")
@click.option(
    "--log-base",
    type=click.Choice(["e", "2", "10"]),
    default="e",
    help="The logarithms' base; e by default.",
)
@measures_option
@task_option
@reading_options
@shows_result
def corpus_command(sources: tuple[str, ...], progress: Progress, **options: Any) -> Result:
    """Compute entropy, collocations, and keywords for each label and for disagreement.

    SOURCE is a project, or tables and text files. A plain text file is one item.

    \b
    Examples:
      annotool corpus study.annotool --task topic
      annotool corpus novel.txt --node whale --window 5 --sort t
      annotool corpus tagged.conllu --pattern "ADJ NOUN"
      annotool corpus --logprobs scores.jsonl
    """
    from annotool.workflow.corpus import corpus

    return corpus(*sources, progress=progress, **options)
