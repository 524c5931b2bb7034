"""How every command shows and saves its result."""

from __future__ import annotations

import errno
import functools
import inspect
import json
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from time import monotonic
from typing import TYPE_CHECKING, Any

import click

from annotool.cli.options import (
    FILE,
    force_option,
    option_group,
)
from annotool.model.errors import InputError, OutputError
from annotool.model.messages import Notice
from annotool.model.progress import Progress, silent
from annotool.workflow.saving import Destinations

if TYPE_CHECKING:
    from annotool.reports.result import Result


_DELAY_SECONDS = 0.7
_REDRAW_SECONDS = 0.1

_WIDEST_PAGE = 120
_output_options = option_group(
    click.option("--details", is_flag=True, help="Print every section and every row."),
    click.option("--json", "as_json", is_flag=True, help="Print one JSON object instead."),
    click.option("--report", type=FILE, metavar="FILE.html", help="Save a report with charts."),
    click.option("--tables", type=FILE, help="Save the tables as .md, .tex or .csv."),
    click.option("--charts", type=FILE, help="Save the charts as .png, .svg or .pdf."),
    force_option,
)


class _ProgressLine:
    def __init__(self) -> None:
        self._due = monotonic() + _DELAY_SECONDS
        self._stage = ""
        self._shown = ""

    def __call__(self, stage: str, done: int = 0, total: int = 0) -> None:
        now = monotonic()
        new_stage = self._shown and stage != self._stage
        if now < self._due and not new_stage:
            return
        self._due, self._stage = now + _REDRAW_SECONDS, stage
        amount = f"{done / total:.0%}" if total else f"{done:,}" if done else ""
        self.show(f"{stage}... {amount}")

    def show(self, text: str) -> None:
        from annotool.reports.terminal import printable

        text = printable(text)[: shutil.get_terminal_size().columns - 1]
        if text or self._shown:
            # Spaces wipe the line, as old Windows consoles know no escape codes.
            sys.stderr.write(f"\r{' ' * len(self._shown)}\r{text}")
            sys.stderr.flush()
        self._shown = text


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    """Quick work shows nothing, and neither does work whose standard error is redirected."""
    if not sys.stderr.isatty():
        yield silent
        return
    line = _ProgressLine()
    try:
        yield line
    finally:
        line.show("")


@dataclass(frozen=True)
class Piped:
    """A result whose records take its place on standard output, unless JSON is asked for."""

    result: Result
    records: Callable[[], bytes]
    # Said on standard error.
    summary: str


def shows_result(command: Callable[..., Result | Piped | None]) -> Callable[..., None]:
    """Add the output options to a command, and show the result that it returns.

    The command is given `progress` and `force` if it has parameters of those names.
    """
    wanted = inspect.signature(command).parameters

    @functools.wraps(command)
    def run(*arguments: Any, details: bool, as_json: bool, force: bool, **options: Any) -> None:
        paths = [options.pop(name) for name in ("report", "tables", "charts")]
        destinations = Destinations(*paths)
        destinations.check(force=force)

        def attempt() -> Result | Piped | None:
            with terminal_progress() as progress:
                offered = {"progress": progress, "force": force}
                extra = {name: value for name, value in offered.items() if name in wanted}
                return command(*arguments, **options, **extra)

        try:
            outcome = attempt()
        except InputError as error:
            can_choose = error.choices and all(
                c.options.keys() <= options.keys() for c in error.choices
            )
            if as_json or not can_choose or not is_interactive():
                raise
            options |= _ask(error)
            outcome = attempt()
        if outcome is None:
            return
        result = outcome.result if isinstance(outcome, Piped) else outcome
        try:
            _show(outcome, result, details=details, as_json=as_json)
        finally:
            # The files are wanted even where `| head` has closed the pipe.
            with terminal_progress() as progress:
                saved = destinations.save(result, force=force, progress=progress)
            for line in saved:
                echo(line, err=True)

    return _output_options(run)


def is_interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def _ask(error: InputError) -> Mapping[str, Any]:
    """The options of the choice that the user picks."""
    echo(str(error), err=True)
    numbers = click.IntRange(1, len(error.choices))
    number: int = click.prompt("Which is right? Type its number", type=numbers, err=True)
    return error.choices[number - 1].options


def echo(text: str, *, err: bool = False) -> None:
    """Print text that may hold the user's own."""
    from annotool.reports.terminal import printable

    _write(printable(text), err=err)


def echo_result(result: Result) -> None:
    """Print a result ahead of the one that the command returns."""
    _write(_text(result, False))


def echo_notices(notices: Iterable[Notice]) -> None:
    from annotool.reports.terminal import notice_text

    for notice in notices:
        _write(notice_text(notice), err=True)


def _show(outcome: Result | Piped, result: Result, *, details: bool, as_json: bool) -> None:
    from annotool.reports.content import notices_of

    if as_json:
        _write(json.dumps(result.to_json(), indent=2, allow_nan=False))
    elif isinstance(outcome, Piped):
        _write_records(outcome.records())
        if details:
            _write(_text(result, details), err=True)
        else:
            echo(outcome.summary, err=True)
    else:
        _write(_text(result, details))
    echo_notices(notices_of(result))


def _text(result: Result, details: bool) -> str:
    from annotool.reports.terminal import TextLayout

    width = min(shutil.get_terminal_size().columns, _WIDEST_PAGE) if sys.stdout.isatty() else None
    bold = functools.partial(click.style, bold=True)
    return TextLayout(details, width, bold, "Add --details to see").text(result)


def _write_records(data: bytes) -> None:
    """Byte for byte, unless a terminal would act on them."""
    if not sys.stdout.isatty():
        _emit(data)
    elif b"\0" in data:
        raise OutputError("binary_records", "These records are not text. Save them with -o FILE.")
    else:
        text = data.decode("utf-8-sig", "backslashreplace").replace("\r\n", "\n")
        echo(text.expandtabs().removesuffix("\n"))


def _write(text: str, *, err: bool = False) -> None:
    """Characters that the console's code page lacks are spelled out."""
    encoding = (sys.stderr if err else sys.stdout).encoding
    _emit(text.encode(encoding, "backslashreplace").decode(encoding) + "\n", err=err)


def _emit(output: str | bytes, *, err: bool = False) -> None:
    try:
        click.echo(output, nl=False, err=err)
    except OSError as error:
        # This is how Windows reports a closed pipe.
        if error.errno == errno.EINVAL:
            raise BrokenPipeError(errno.EPIPE, error.strerror) from error
        raise
