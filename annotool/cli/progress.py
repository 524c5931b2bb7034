"""One line of progress on a terminal's standard error."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from annotool.model.progress import Progress, silent

_DELAY_SECONDS = 0.7
_REDRAW_SECONDS = 0.1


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
