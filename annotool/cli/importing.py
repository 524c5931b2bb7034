"""`annotool import`."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

import click

import annotool
from annotool.cli.options import (
    confidence_option,
    files_argument,
    project_argument,
)
from annotool.cli.output import shows_result
from annotool.cli.reading import reading_options
from annotool.formats.options import CHOICES
from annotool.model.progress import Progress

if TYPE_CHECKING:
    from annotool.reports.result import Result


@click.command("import", short_help="Bring items, answers, gold or predictions into a project.")
@project_argument
@files_argument("files", "FILE...", required=False)
@click.option(
    "--as",
    "as_",
    type=click.Choice([*CHOICES["as_"], "predictions"]),
    help="What the files hold, if they do not show it.",
)
@click.option("--task", metavar="NAME", help="The task that the answers are for, old or new.")
@click.option(
    "--names-as",
    type=click.Choice(["now", "before"]),
    help="What a name means if it has passed to another label, annotator or task since an import.",
)
@click.option(
    "--split-into",
    type=click.Choice(["sentences", "paragraphs"]),
    help="Split each document into these units. The document becomes their group.",
)
@click.option("--name", metavar="MODEL", help="What to call the model whose predictions these are.")
@click.option("--field", metavar="NAME", help="Take predictions from this field of the items.")
@confidence_option
@click.option(
    "--media-folder",
    metavar="FOLDER",
    help="The folder of a table's audio and pictures, if not its own. '' imports none.",
)
@click.option(
    "--prompts",
    metavar="FILE",
    help="With --as outputs: which file has the prompts, or '' for none.",
)
@click.option("--dry-run", is_flag=True, help="Say what would happen, and write nothing.")
@reading_options
@shows_result
def import_command(
    project: str, files: tuple[str, ...], progress: Progress, **options: Any
) -> Result:
    """Import items, answers or gold values into PROJECT, which is created if it is missing.

    A FILE is a table, another tool's export, a text file, a clip, a picture, or a folder or ZIP
    archive of these. The import lands whole or not at all, and giving the same files again changes
    nothing.

    \b
    Examples:
      annotool import study.annotool items.csv labels.csv
      annotool import study.annotool grades.xlsx --task fluency --labels low,mid,high
      annotool import study.annotool truth.csv --as gold
      annotool import study.annotool source.txt base.txt tuned.txt --as outputs
      annotool import study.annotool llm.jsonl --as predictions --name gpt
      annotool import study.annotool photos/ --as gold
    """
    given = {name: value for name, value in options.items() if value is not None}
    if given.get("as_") == "predictions":
        _refuse(given, ("names_as", "split_into", "media_folder"), "cannot apply to predictions")
        with annotool.Project.open(project) as opened:
            return opened.import_data(*files, progress=progress, **given)

    from annotool.workflow.importing import import_at

    _refuse(given, ("name", "field", "confidence_column"), "goes with --as predictions")
    if not files:
        raise click.UsageError("Missing argument 'FILE...'.")
    return import_at(project, *files, progress=progress, **given)


def _refuse(given: Collection[str], names: Sequence[str], why: str) -> None:
    if wrong := [name for name in names if name in given]:
        raise click.UsageError(f"--{wrong[0].replace('_', '-')} {why}.")
