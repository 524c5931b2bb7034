"""What the gold and gray commands share."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from annotool.workflow.project import Project

reason_option = click.option("--reason", default="", metavar="TEXT", help="Why, for the record.")
by_option = click.option("--by", metavar="NAME", help="Who decides. By default, your login name.")
version_option = click.option(
    "--gold-version", "version", metavar="NAME", help="As frozen in this version, and not as now."
)


def opened(location: str) -> Project:
    from annotool.workflow.project import Project

    return Project.open(location)
