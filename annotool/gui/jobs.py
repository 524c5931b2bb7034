"""Work done off the UI thread, with progress and cancelling.

A job's thread suits waiting, as for a disk or a server. Work that keeps Python busy would
hold up the UI thread, so a job hands that to the `worker`.
"""

import sys
import threading
import time
from collections.abc import Callable
from contextvars import copy_context
from functools import cache, partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from shiboken6 import isValid

from annotool.gui.wording import WINDOW
from annotool.model.errors import AnnotoolError, Cancelled
from annotool.model.messages import using_vocabulary
from annotool.model.progress import Progress
from annotool.workflow.lasting_threads import start_in_thread
from annotool.workflow.worker import Worker

T = TypeVar("T")
Failed = Callable[[AnnotoolError], object]

_SECONDS_BETWEEN_REPORTS = 0.05

# Started, and not yet heard back from. Only the UI thread touches it.
_under_way: set["_Job"] = set()


class Runner(QObject):
    """Runs one job at a time. A new job stops the one before, whose result is never delivered.

    Callbacks come on the UI thread, and not at all once `parent` is gone. `work` itself must
    touch no widget. An error that `failed` does not take is shown in a dialog.
    """

    busy_changed = Signal(bool)
    progressed = Signal(str, object, object)
    cancelled = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._job: _Job | None = None

    @property
    def busy(self) -> bool:
        return self._job is not None

    def start(
        self,
        work: Callable[[Progress], T],
        done: Callable[[T], object],
        failed: Failed | None = None,
    ) -> None:
        if self._job:
            self._job.stopping.set()
        self._job = _Job(self, work, done, failed)
        self.busy_changed.emit(True)

    def cancel(self) -> None:
        """Ask the job to stop. One past stopping, such as a committed write, ends as usual."""
        if self._job:
            self._job.stopping.set()

    def drop(self) -> None:
        """Stop the job, and hear no more of it."""
        if self._job:
            self._job.stopping.set()
            self._end()

    def _wants(self, job: "_Job") -> bool:
        return isValid(self) and self._job is job

    def _end(self) -> None:
        self._job = None
        self.busy_changed.emit(False)


class _Job:
    def __init__(
        self,
        runner: Runner,
        work: Callable[[Progress], Any],
        done: Callable[[Any], object],
        failed: Failed | None,
    ) -> None:
        self._runner, self._done, self._failed = runner, done, failed
        self._last_report = ("", 0.0)
        self._post = _dispatcher().called.emit
        self.stopping = threading.Event()
        _under_way.add(self)
        self.ended = start_in_thread(partial(copy_context().run, self._run, work), "job")

    def _run(self, work: Callable[[Progress], Any]) -> None:
        try:
            with using_vocabulary(WINDOW):
                outcome = work(self._progress)
            self._post(partial(self._finish, outcome, None))
        except BaseException as error:
            self._post(partial(self._finish, None, error))

    def _progress(self, stage: str, done: int = 0, total: int = 0) -> None:
        if self.stopping.is_set():
            raise Cancelled
        last_stage, then = self._last_report
        if stage != last_stage or time.monotonic() - then > _SECONDS_BETWEEN_REPORTS:
            self._last_report = (stage, time.monotonic())
            self._post(partial(self._report, stage, int(done), int(total)))

    def _report(self, stage: str, done: int, total: int) -> None:
        if self._runner._wants(self):
            self._runner.progressed.emit(stage, done, total)
        else:
            self.stopping.set()

    def _finish(self, result: Any, error: BaseException | None) -> None:
        self.ended.wait()
        _under_way.discard(self)
        if not self._runner._wants(self):
            return
        self._runner._end()
        if error is None:
            self._done(result)
        elif isinstance(error, Cancelled):
            self._runner.cancelled.emit()
        elif isinstance(error, AnnotoolError) and self._failed:
            self._failed(error)
        else:
            sys.excepthook(type(error), error, error.__traceback__)


class _Dispatcher(QObject):
    """Carries calls from any thread to the UI thread."""

    called = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.called.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def _call(self, call: Callable[[], None]) -> None:
        call()


@cache
def _dispatcher() -> _Dispatcher:
    return _Dispatcher()


@cache
def worker() -> Worker:
    """The process that jobs hand their statistics to. It starts when it is first called."""
    return Worker(WINDOW)


def idle() -> bool:
    return not _under_way


def stop_all(seconds: float) -> None:
    """Stop every job, and wait that long for each to end."""
    jobs = list(_under_way)
    for job in jobs:
        job.stopping.set()
    for job in jobs:
        job.ended.wait(seconds)
