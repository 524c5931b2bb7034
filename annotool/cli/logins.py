"""The commands for logins on a PostgreSQL server."""

from __future__ import annotations

import json
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

import annotool
from annotool.cli.output import echo, shows_result

if TYPE_CHECKING:
    from annotool.reports.result import Result

_annotator_option = click.option(
    "--annotator", metavar="NAME", required=True, help="Whose login it is."
)


@click.command("grant")
@click.argument("url")
@_annotator_option
@click.option("--reset-password", is_flag=True, help="Give their login a new password.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object instead.")
def grant_command(url: str, annotator: str, reset_password: bool, as_json: bool) -> None:
    """Make a login that the server limits to one annotator's items and answers.

    It sees what their package would hold, and can save only their own answers. The password is
    printed once. You must own the database, and be allowed to create roles.

    \b
    Examples:
      annotool grant postgresql://lead@db.example.org/study --annotator A
      annotool grant postgresql://lead@db.example.org/study --annotator A --reset-password
    """
    with annotool.Project.open(url) as opened:
        team = opened.team
        given = team.reset_password(annotator) if reset_password else team.grant(annotator)
    if as_json:
        echo(json.dumps(asdict(given)))
        return
    echo(f"Address:  {given.url}\nPassword: {given.password}")
    echo(f"Give both to {given.annotator}. The password is not shown again.", err=True)


@click.command("revoke")
@click.argument("url")
@_annotator_option
def revoke_command(url: str, annotator: str) -> None:
    """Remove an annotator's login, and end its sessions. Their answers stay.

    \b
    Example:
      annotool revoke postgresql://lead@db.example.org/study --annotator A
    """
    with annotool.Project.open(url) as opened:
        opened.team.revoke(annotator)
    echo(f"Revoked the login of {annotator}. Their answers stay.")


@click.command("logins")
@click.argument("url")
@shows_result
def logins_command(url: str) -> Result:
    """List the annotators who have a login, with their addresses.

    \b
    Example:
      annotool logins postgresql://lead@db.example.org/study
    """
    with annotool.Project.open(url) as opened:
        return opened.team.logins()
