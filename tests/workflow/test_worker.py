import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from operator import attrgetter

import pytest

from annotool.model.errors import Cancelled, InputError
from annotool.model.messages import Message, Vocabulary
from annotool.workflow import worker as worker_module
from annotool.workflow.worker import Held, Worker, WorkerError

value_of = attrgetter("value")


class Shouting(Vocabulary):
    def option(self, name, value):
        return name.upper()


def endless(progress):
    while True:
        progress("Counting", 1, 2)
        time.sleep(0.001)


def stop_at_counting(stage, done=0, total=0):
    if (stage, done, total) == ("Counting", 1, 2):
        raise Cancelled


def past_stopping(progress):
    progress("Counting", 1, 2)
    time.sleep(0.2)
    return "written"


def refuse():
    raise InputError("no_column", "No column {name!r}.", name="x", file="a.csv", line=3)


def hold_a_lock():
    return Held(threading.Lock()), "small"


def is_locked(held):
    return held.value.locked()


@pytest.fixture(scope="module")
def worker():
    worker = Worker(Shouting())
    yield worker
    worker.stop()


def test_the_process_starts_with_the_first_call():
    worker = Worker()
    assert worker.pid is None
    assert worker.call(os.getpid) == worker.pid != os.getpid()
    worker.stop()
    assert worker.pid is None


def test_work_reports_progress_and_can_be_cancelled(worker):
    with pytest.raises(Cancelled):
        worker.run(endless, stop_at_counting)


def test_work_that_is_past_stopping_ends_as_usual(worker):
    assert worker.run(past_stopping, stop_at_counting) == "written"


def test_a_short_call_does_not_wait_for_a_long_one(worker):
    answered = threading.Event()

    def until_answered(*news):
        if answered.is_set():
            raise Cancelled

    with ThreadPoolExecutor() as pool:
        long = pool.submit(worker.run, endless, until_answered)
        assert worker.call(abs, -2) == 2
        answered.set()
    assert isinstance(long.exception(), Cancelled)


def test_messages_use_the_callers_vocabulary(worker):
    assert worker.call(str, Message("hint", "Give {option.sheet}.")) == "Give SHEET."


def test_a_users_error_arrives_whole(worker):
    with pytest.raises(InputError) as error:
        worker.call(refuse)
    assert (error.value.code, str(error.value)) == ("no_column", "a.csv, line 3: No column 'x'.")


def test_a_fault_arrives_with_its_traceback(worker):
    with pytest.raises(RuntimeError, match=r"(?s)Traceback.*ZeroDivisionError"):
        worker.call(divmod, 1, 0)
    with pytest.raises(RuntimeError, match="cannot pickle"):
        worker.call(threading.Lock)


def test_a_held_value_stays_in_the_worker_until_it_is_released(worker):
    held, rest = worker.call(hold_a_lock)
    assert (worker.call(is_locked, held), rest) == (False, "small")
    held.release()
    with pytest.raises(WorkerError) as error:
        worker.call(is_locked, held)
    assert error.value.code == "result_lost"


def test_a_worker_that_dies_is_replaced(worker):
    held, before = worker.call(Held, "old"), worker.pid
    with pytest.raises(WorkerError) as error:
        worker.call(partial(os._exit, 1))
    assert error.value.code == "worker_ended"
    assert worker.call(value_of, worker.call(Held, "new")) == "new"
    assert worker.pid != before
    with pytest.raises(WorkerError) as error:
        worker.call(value_of, held)
    assert error.value.code == "result_lost"


def test_an_idle_worker_ends_once_it_holds_nothing(monkeypatch):
    monkeypatch.setattr(worker_module, "IDLE_SECONDS", 0.01)
    worker = Worker()
    held = worker.call(Held, 7)
    time.sleep(0.1)
    assert worker.call(value_of, held) == 7
    del held
    deadline = time.monotonic() + 30
    while worker.pid is not None:
        assert time.monotonic() < deadline, "the worker never ended"
        time.sleep(0.01)
