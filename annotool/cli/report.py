"""`annotool report`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import annotool
from annotool.cli.options import FILE, project_argument
from annotool.cli.output import echo, shows_result
from annotool.model.progress import Progress

if TYPE_CHECKING:
    from annotool.workflow.campaign import CampaignReport


@click.command("report")
@project_argument
@click.option(
    "-o",
    "--output",
    "path",
    required=True,
    type=FILE,
    metavar="FILE.html",
    help="Where to write.",
)
@click.option("--task", metavar="NAME", help="Only this task.")
@click.option(
    "--gold-version", metavar="NAME", help="The gold version. By default, each task's latest."
)
@shows_result
def report_command(
    project: str, path: Path, force: bool, progress: Progress, **options: Any
) -> CampaignReport:
    """Write one HTML report of the whole campaign.

    It runs from sampling to scores, and ends with one methods section. It names the annotators.

    \b
    Example:
      annotool report study.annotool -o study.html
    """
    with annotool.Project.open(project) as opened:
        report = opened.report(path, force=force, progress=progress, **options)
    echo(f"Saved {path}", err=True)
    return report
