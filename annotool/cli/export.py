"""`annotool export`, and the options of every command that writes answers."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import annotool
from annotool.cli.options import (
    FILE,
    Command,
    comma_list,
    option_group,
    project_argument,
)
from annotool.cli.output import shows_result
from annotool.formats.export.options import OUTPUT_FORMATS
from annotool.model.progress import Progress

if TYPE_CHECKING:
    from annotool.workflow.exporting import ExportResult


def writing_options(*formats: str) -> Callable[[Command], Command]:
    return option_group(
        click.option(
            "-o",
            "--output",
            "path",
            required=True,
            type=click.Path(path_type=Path),
            metavar="FILE",
            help="Where to write.",
        ),
        click.option(
            "--format",
            type=click.Choice(formats, case_sensitive=False),
            metavar="NAME",
            help=f"One of {', '.join(formats)}. By default, the ending of FILE decides.",
        ),
        click.option(
            "--with-text/--no-text",
            default=None,
            help="Add the items' text and fields to a table. Spans have their text by default.",
        ),
        click.option(
            "--drop-overlaps",
            is_flag=True,
            help="In formats with tags, keep only the longest of overlapping spans.",
        ),
    )


@click.command("export")
@project_argument
@writing_options(*OUTPUT_FORMATS)
@click.option("--task", multiple=True, metavar="NAME", help="Only this task. May be repeated.")
@click.option(
    "--annotators", "--annotator", metavar="A,B", callback=comma_list, help="Only their answers."
)
@click.option("--wide", is_flag=True, help="One row per item and one column per annotator.")
@click.option("--pseudonyms", is_flag=True, help="Replace names, and leave out notes and dates.")
@click.option(
    "--pseudonym-key",
    type=FILE,
    help="Replace names, and write who is who to this table.",
)
@click.option(
    "--keep-fields",
    metavar="A,B",
    callback=comma_list,
    help="Export these fields although --pseudonyms would leave them out.",
)
@shows_result
def export_command(project: str, force: bool, progress: Progress, **options: Any) -> ExportResult:
    """Write the current answers to a file.

    A table has one row per answer: item, annotator, label, task and kind, then whatever else is
    known. CoNLL, brat, qrels and lines hold one person's answers, so for several people FILE is a
    folder with an entry for each.

    \b
    Examples:
      annotool export study.annotool -o answers.csv
      annotool export study.annotool -o topics.xlsx --task topic --wide --with-text
      annotool export study.annotool -o public.jsonl --pseudonyms
      annotool export study.annotool -o entities --format brat
    """
    with annotool.Project.open(project) as opened:
        return opened.export(force=force, progress=progress, **options)
