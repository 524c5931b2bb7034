"""`annotool models`, `annotool judge` and `annotool estimate`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

import annotool
from annotool.cli.options import (
    confidence_option,
    files_argument,
    project_argument,
    task_option,
)
from annotool.cli.output import shows_result
from annotool.cli.reading import reading_options
from annotool.model.models import EPSILON
from annotool.model.progress import Progress

if TYPE_CHECKING:
    from annotool.reports.result import Result


@click.group("models", short_help="List models, and show their predictions as suggestions.")
def models_command() -> None:
    """The models whose predictions a project keeps.

    \b
    Examples:
      annotool import study.annotool gpt.csv --as predictions --name gpt
      annotool models list study.annotool
    """


@models_command.command("list")
@project_argument
@task_option
@shows_result
def list_models(project: str, task: str | None) -> Result:
    """List the models.

    \b
    Examples:
      annotool models list study.annotool
    """
    with annotool.Project.open(project) as opened:
        return opened.models.list(task)


@models_command.command()
@project_argument
@click.argument("model")
@task_option
@shows_result
def remove(project: str, model: str, task: str | None) -> Result:
    """Remove a model's predictions.

    \b
    Examples:
      annotool models remove study.annotool gpt
    """
    with annotool.Project.open(project) as opened:
        return opened.models.remove(model, task=task)


@models_command.command()
@project_argument
@click.argument("annotator")
@shows_result
def declare(project: str, annotator: str) -> Result:
    """Say that an annotator is a model.

    Its answers become predictions, and count in no agreement and no gold rule.

    \b
    Examples:
      annotool models declare study.annotool gpt
    """
    with annotool.Project.open(project) as opened:
        return opened.models.declare(annotator)


@models_command.command()
@project_argument
@click.argument("model", required=False)
@click.option(
    "--blind-share", type=float, help="The share of items that get no suggestion.  [default: 0.2]"
)
@click.option("--off", is_flag=True, help="Turn suggestions off.")
@task_option
@shows_result
def suggest(project: str, model: str | None, off: bool, **options: Any) -> Result:
    """Show a model's predictions as suggestions at the desk.

    \b
    Examples:
      annotool models suggest study.annotool gpt
      annotool models suggest study.annotool --off
    """
    if off == (model is not None):
        raise click.UsageError("Give either MODEL or --off.")
    with annotool.Project.open(project) as opened:
        return opened.models.suggest(model, **options)


@models_command.command()
@project_argument
@task_option
@shows_result
def effect(project: str, task: str | None) -> Result:
    """Show how much suggestions shifted labels and saved time.

    \b
    Examples:
      annotool models effect study.annotool
    """
    with annotool.Project.open(project) as opened:
        return opened.models.effect(task)


_system_column = click.option("--system-column", metavar="COLUMN", help="A model's answers.")


@click.command("judge", short_help="Test whether a model may replace an annotator.")
@click.argument("people")
@files_argument("models", "MODEL...", required=False)
@click.option(
    "--epsilon",
    type=float,
    default=EPSILON,
    show_default=True,
    help="How far behind a person a model may be: 0.2 for experts, 0.15 skilled, 0.1 crowds.",
)
@task_option
@_system_column
@confidence_option
@reading_options
@shows_result
def judge_command(
    people: str, models: tuple[str, ...], progress: Progress, **options: Any
) -> Result:
    """Test whether models may replace an annotator, by the Alternative Annotator Test.

    PEOPLE is a project or a file of answers. A MODEL is a file of predictions, or the name of one
    of the project's models. By default, all of those are tested.

    \b
    Examples:
      annotool judge labels.csv gpt.csv llama.csv
      annotool judge study.annotool gpt --epsilon 0.1
    """
    return annotool.judge(people, *models, progress=progress, **options)


@click.command("estimate", short_help="Estimate label shares or a mean from a model and a sample.")
@click.argument("people")
@click.argument("model", required=False)
@click.option("--name", metavar="MODEL", help="The model to use, where a file holds several.")
@click.option(
    "--assume-random",
    is_flag=True,
    help="A project's answered items are a random sample, though it did not draw them.",
)
@task_option
@_system_column
@reading_options
@shows_result
def estimate_command(people: str, model: str | None, progress: Progress, **options: Any) -> Result:
    """Estimate label shares or the mean over all items, with an interval.

    MODEL has predictions for all the items, and PEOPLE has answers on a random sample of them,
    which correct the model's bias. Each is a file, or they are a project and its model's name.

    \b
    Examples:
      annotool estimate sample.csv gpt.csv
      annotool estimate study.annotool gpt
    """
    return annotool.estimate(people, model, progress=progress, **options)
