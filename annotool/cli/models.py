"""`annotool models`, `annotool judge` and `annotool estimate`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

import annotool
from annotool.cli.options import project_argument, task_option
from annotool.cli.output import shows_result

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
    """Forget a model's predictions.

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
