"""How every command shows and saves its result."""

from __future__ import annotations

import functools
import inspect
import json
import shutil
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from annotool.cli.options import force_option
from annotool.cli.progress import terminal_progress
from annotool.model.estimate import Notice
from annotool.workflow.saving import Destinations

if TYPE_CHECKING:
    from annotool.reports.result import Result

_WIDEST_PAGE = 120
_FILE = click.Path(dir_okay=False, path_type=Path)
_OPTIONS = (
    click.option("--details", is_flag=True, help="Print every section and every row."),
    click.option("--json", "as_json", is_flag=True, help="Print one JSON object instead."),
    click.option("--report", type=_FILE, metavar="FILE.html", help="Save a report with charts."),
    click.option("--tables", type=_FILE, help="Save the tables as .md, .tex or .csv."),
    click.option("--charts", type=_FILE, help="Save the charts as .png, .svg or .pdf."),
    force_option,
)


def shows_result(command: Callable[..., Result | None]) -> Callable[..., None]:
    """Add the output options to a command, and show the result that it returns.

    The command is given `progress`, `force` and `as_json` if it has parameters of those names.
    """
    wanted = inspect.signature(command).parameters

    @functools.wraps(command)
    def run(*arguments: Any, details: bool, as_json: bool, force: bool, **options: Any) -> None:
        paths = [options.pop(name) for name in ("report", "tables", "charts")]
        destinations = Destinations(*paths)
        destinations.check(force=force)
        with terminal_progress() as progress:
            offered = {"progress": progress, "force": force, "as_json": as_json}
            options |= {name: value for name, value in offered.items() if name in wanted}
            result = command(*arguments, **options)
        if result is None:
            return
        try:
            _show(result, details=details, as_json=as_json)
        finally:
            # The files are wanted even where `| head` has closed the pipe.
            with terminal_progress() as progress:
                saved = destinations.save(result, force=force, progress=progress)
            for line in saved:
                echo(line, err=True)

    for option in reversed(_OPTIONS):
        option(run)
    return run


def echo(text: str, *, err: bool = False) -> None:
    """Print text that may hold the user's own."""
    from annotool.reports.terminal import printable

    _write(printable(text), err=err)


def echo_notices(notices: Iterable[Notice]) -> None:
    from annotool.reports.terminal import notice_text

    for notice in notices:
        _write(notice_text(notice), err=True)


def _show(result: Result, *, details: bool, as_json: bool) -> None:
    from annotool.reports.content import notices_of
    from annotool.reports.terminal import TextLayout

    if as_json:
        _write(json.dumps(result.to_json(), indent=2, allow_nan=False))
    else:
        width = min(shutil.get_terminal_size().columns, _WIDEST_PAGE)
        bold = functools.partial(click.style, bold=True)
        layout = TextLayout(
            details, width if sys.stdout.isatty() else None, bold, "Add --details to see"
        )
        _write(layout.text(result))
    echo_notices(notices_of(result))


def _write(text: str, *, err: bool = False) -> None:
    """Characters that the console's code page lacks are spelled out."""
    encoding = (sys.stderr if err else sys.stdout).encoding
    click.echo(text.encode(encoding, "backslashreplace").decode(encoding), err=err)
