"""Background threads that are used again, and never end.

On Windows, polars crashes the process once the thread that first imported it has ended. A
`ThreadPoolExecutor` would keep its threads too, but it holds up the program's exit for them.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from queue import Empty, SimpleQueue
from threading import Event, Thread, current_thread
from typing import TypeVar

T = TypeVar("T")
_Inbox = SimpleQueue[tuple[Callable[[], object], str, Event]]

_idle = SimpleQueue[_Inbox]()


def start_in_thread(work: Callable[[], object], name: str) -> Event:
    """`work` must not raise. The event is set once it is done, and the thread has let go of it."""
    try:
        inbox = _idle.get_nowait()
    except Empty:
        inbox = _Inbox()
        Thread(target=_serve, args=[inbox], daemon=True).start()
    inbox.put((work, name, ended := Event()))
    return ended


@contextmanager
def meanwhile(work: Callable[[], T], name: str) -> Iterator[Future[T]]:
    """Do `work` beside the block, which ends only when that is done too.

    >>> with meanwhile(lambda: 2 + 2, "adding") as adding:
    ...     pass
    >>> adding.result()
    4
    """
    outcome = Future[T]()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    ended = start_in_thread(run, name)
    try:
        yield outcome
    finally:
        ended.wait()


def _serve(inbox: _Inbox) -> None:
    thread = current_thread()
    while True:
        work, thread.name, ended = inbox.get()
        work()
        del work
        thread.name = "idle"
        _idle.put(inbox)
        ended.set()
