"""A second process for statistics, so that they never hold up a key press in the window.

`Worker.call` runs a function there and waits for it. A large value that the function returns in
a `Held` stays there, and later calls can use it. The process starts with the first call, and
ends once it has been idle for a while and holds nothing, which gives its memory back.
"""

from __future__ import annotations

import gc
import io
import multiprocessing
import os
import pickle
import signal
import sys
import time
import traceback
import weakref
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import count
from multiprocessing.connection import Connection
from queue import Empty, SimpleQueue
from threading import Event, Lock, Thread
from typing import Any, Generic, TypeVar

from annotool.model.errors import AnnotoolError, Cancelled
from annotool.model.messages import PYTHON, Vocabulary, using_vocabulary
from annotool.model.progress import Progress, silent
from annotool.stats.threads import leave_a_core_free
from annotool.workflow.lasting_threads import start_in_thread

T = TypeVar("T")

IDLE_SECONDS = 20.0
_NICENESS = 5
_SECONDS_BETWEEN_REPORTS = 0.05

# Calls and held values are numbered across restarts, so an old number never finds a new value.
_numbers = count()


class WorkerError(AnnotoolError):
    """The worker ended during a call, or no longer holds a value. Doing the work again helps."""


class Held(Generic[T]):
    """A value that stays in the worker. Only there can `value` be read.

    The caller gets a handle, which it can pass to later calls. The worker lets go of the value
    on `release`, or when the handle is no longer used.
    """

    value: T

    def __init__(self, value: T) -> None:
        self.value = value

    def release(self) -> None:
        """Calls that are under way can still use the value."""


class _Handle(Held[Any]):
    def __init__(self, key: tuple[int, int], release: Callable[[], None]) -> None:
        self.key = key
        self._release = weakref.finalize(self, release)

    def release(self) -> None:
        self._release()


class Worker:
    """Safe to share between threads. Calls run side by side, and word messages in `vocabulary`."""

    def __init__(self, vocabulary: Vocabulary = PYTHON) -> None:
        self._vocabulary = vocabulary
        self._lock = Lock()
        self._link: _Link | None = None

    @property
    def pid(self) -> int | None:
        """None while no process runs."""
        return self._link.process.pid if self._link and self._link.is_open else None

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """Run `function(*arguments)` in the worker. All of them, and the outcome, must pickle."""
        return self.run(partial(_without_progress, function, arguments), silent)

    def run(self, work: Callable[[Progress], T], progress: Progress) -> T:
        """Like `call`, for long work. If `progress` raises `Cancelled`, the work is asked to stop.

        Work that is past stopping, such as a committed write, ends as usual.
        """
        request = _dumps(work, lambda held: held.key if isinstance(held, _Handle) else None)
        with self._lock:
            if self._link is None or not self._link.is_open:
                self._link = _Link(self._vocabulary, self._lock)
            link = self._link
            number = link.submit(request)
        outcome: T = link.wait(number, progress)
        return outcome

    def stop(self) -> None:
        """End the process at once. The next call starts another."""
        with self._lock:
            if self._link:
                self._link.close()


def _without_progress(function: Callable[..., T], arguments: tuple[Any, ...], _: Progress) -> T:
    return function(*arguments)


class _Link:
    """The caller's side of one process."""

    def __init__(self, vocabulary: Vocabulary, lock: Lock) -> None:
        # Forking a process that has threads, as Qt's has, can deadlock.
        context = multiprocessing.get_context("spawn")
        self._connection, theirs = context.Pipe()
        self.process = context.Process(
            target=_serve, args=(theirs, vocabulary), name="annotool worker", daemon=True
        )
        self.process.start()
        theirs.close()
        self.is_open = True
        self._lock = lock
        self._outbox: SimpleQueue[tuple[str, Any, Any]] = SimpleQueue()
        self._inboxes: dict[int, SimpleQueue[tuple[str, Any]]] = {}
        self._held: set[tuple[int, int]] = set()
        for target in (self._send_all, self._receive_all):
            Thread(target=target, name="worker link", daemon=True).start()

    def submit(self, request: bytes) -> int:
        number = next(_numbers)
        self._inboxes[number] = SimpleQueue()
        self._outbox.put(("run", number, request))
        return number

    def wait(self, number: int, progress: Progress) -> Any:
        news: tuple[str, Any] = ("progress", ("Working", 0, 0))
        try:
            while news[0] == "progress":
                try:
                    progress(*news[1])
                except Cancelled:
                    self._outbox.put(("cancel", number, None))
                    progress = silent
                with suppress(Empty):
                    news = self._inboxes[number].get(timeout=_SECONDS_BETWEEN_REPORTS)
            if news[0] == "ended":
                raise WorkerError(
                    "worker_ended",
                    "The calculation stopped unexpectedly, perhaps because the computer ran out "
                    "of memory. Your data is safe.",
                )
            outcome = _loads(news[1], self._handle)
        finally:
            del self._inboxes[number]
        if news[0] == "failed":
            raise outcome
        return outcome

    def close(self) -> None:
        """Call it with the lock held."""
        self.is_open = False
        self.process.kill()
        self.process.join()
        for inbox in list(self._inboxes.values()):
            inbox.put(("ended", None))

    def _handle(self, key: tuple[int, int]) -> _Handle:
        self._held.add(key)
        return _Handle(key, partial(self._release, key))

    def _release(self, key: tuple[int, int]) -> None:
        # The garbage collector may call this at any point, so it takes no lock.
        self._held.discard(key)
        self._outbox.put(("release", key, None))

    def _send_all(self) -> None:
        with suppress(OSError):
            while self.is_open:
                try:
                    self._connection.send(self._outbox.get(timeout=IDLE_SECONDS))
                except Empty:
                    with self._lock:
                        if not (self._inboxes or self._held):
                            self.close()

    def _receive_all(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                kind, number, content = self._connection.recv()
                if inbox := self._inboxes.get(number):
                    inbox.put((kind, content))
        with self._lock:
            self.close()


def _serve(connection: Connection, vocabulary: Vocabulary) -> None:
    # Ctrl-C is for the window. This process ends when the window's end of the pipe closes.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        # Libraries may use every core, and a key press must not wait for one. Windows already
        # favours the window in front.
        os.nice(_NICENESS)
    leave_a_core_free()
    server = _Server(connection, vocabulary)
    with suppress(EOFError, OSError):
        while True:
            server.take(*connection.recv())


class _Server:
    """The worker's side: a thread for each call, and the values that it holds."""

    def __init__(self, connection: Connection, vocabulary: Vocabulary) -> None:
        self._connection, self._vocabulary = connection, vocabulary
        self._sending = Lock()
        self._cancelled: dict[int, Event] = {}
        self._held: dict[tuple[int, int], Held[Any]] = {}

    def take(self, kind: str, key: Any, request: bytes) -> None:
        if kind == "run":
            self._cancelled[key] = Event()
            start_in_thread(partial(self._answer, key, request), "call")
        elif kind == "cancel" and (event := self._cancelled.get(key)):
            event.set()
        elif kind == "release":
            del self._held[key]
            # A result's parts refer to each other, so only a collection frees their arrays.
            gc.collect()

    def _answer(self, number: int, request: bytes) -> None:
        def hold(held: Held[Any]) -> tuple[int, int]:
            self._held[key := (number, next(_numbers))] = held
            return key

        try:
            with using_vocabulary(self._vocabulary):
                outcome = _loads(request, self._find)(self._reporter(number))
            self._send("done", number, _dumps(outcome, hold))
        except BaseException as error:
            self._send("failed", number, _pickled_error(error))
        finally:
            del self._cancelled[number]

    def _reporter(self, number: int) -> Progress:
        cancelled = self._cancelled[number]
        last_stage, last_time = "", 0.0

        def progress(stage: str, done: int = 0, total: int = 0) -> None:
            nonlocal last_stage, last_time
            if cancelled.is_set():
                raise Cancelled
            if stage != last_stage or time.monotonic() - last_time > _SECONDS_BETWEEN_REPORTS:
                last_stage, last_time = stage, time.monotonic()
                self._send("progress", number, (stage, int(done), int(total)))

        return progress

    def _find(self, key: tuple[int, int]) -> Held[Any]:
        if (held := self._held.get(key)) is None:
            raise WorkerError(
                "result_lost", "These figures are no longer in memory. Work them out again."
            )
        return held

    def _send(self, kind: str, number: int, content: Any) -> None:
        with self._sending, suppress(OSError):
            self._connection.send((kind, number, content))


def _pickled_error(error: BaseException) -> bytes:
    """A user's error as it is. A fault of ours as its traceback, which pickling would lose."""
    if isinstance(error, AnnotoolError | Cancelled | MemoryError):
        with suppress(pickle.PicklingError, TypeError, AttributeError):
            return pickle.dumps(error)
    trace = "".join(traceback.format_exception(error))
    return pickle.dumps(RuntimeError(f"In the worker process:\n{trace}"))


def _dumps(content: Any, key_of: Callable[[Held[Any]], Any]) -> bytes:
    """Pickled, with a key in place of each held value."""

    class Pickler(pickle.Pickler):
        def persistent_id(self, part: Any) -> Any:
            return key_of(part) if isinstance(part, Held) else None

    Pickler(file := io.BytesIO(), pickle.HIGHEST_PROTOCOL).dump(content)
    return file.getvalue()


def _loads(data: bytes, held_at: Callable[[Any], Held[Any]]) -> Any:
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, key: Any) -> Held[Any]:
            return held_at(key)

    return Unpickler(io.BytesIO(data)).load()
