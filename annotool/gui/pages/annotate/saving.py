"""Steps at the desk take milliseconds, unless another program holds the project."""

from collections.abc import Callable
from concurrent.futures import wait
from typing import TypeVar

from annotool.gui.jobs import Failed
from annotool.gui.language import tr
from annotool.gui.resuming import DESK_THREAD
from annotool.gui.workspace import Change, Operations
from annotool.model.errors import AnnotoolError

T = TypeVar("T")

_SECONDS = 0.25


def take_step(
    operations: Operations,
    step: Callable[[], T],
    changes: Change,
    done: Callable[[T], object],
    failed: Failed,
) -> None:
    """A quick step is over when this returns, so the next key finds the next item.

    A slow one goes on behind a dialog, which keeps the window alive and drops the keys pressed
    meanwhile: they would answer items that nobody has seen.
    """
    outcome = DESK_THREAD.submit(step)
    if wait([outcome], _SECONDS).not_done:
        title = tr("Waiting for the project")
        operations.write_later(title, lambda *_: outcome.result(), changes, done, failed)
        return
    try:
        result = operations.write(lambda project: outcome.result(), changes)
    except AnnotoolError as error:
        failed(error)
    else:
        done(result)
