import threading

import pytest
from PySide6.QtWidgets import QApplication

from annotool.gui.jobs import Runner
from annotool.gui.workspace import Change
from annotool.model.errors import InputError
from tests.gui.driving import click, settle


def endless(progress):
    while True:
        progress("Counting", 1, 2)
        threading.Event().wait(0.001)


@pytest.fixture
def window(project, open_window):
    return open_window(project)


def test_work_runs_off_the_ui_thread_and_reports_on_it(window):
    threads = []
    Runner(window).start(
        lambda _: threading.current_thread().name,
        lambda worker: threads.extend([worker, threading.current_thread().name]),
    )
    settle()
    assert threads == ["job", "MainThread"]


def test_a_slow_old_result_never_replaces_a_new_one(window, qtbot):
    runner, results, go_on = Runner(window), [], threading.Event()
    runner.start(lambda _: go_on.wait() and "old", results.append)
    runner.start(lambda _: "new", results.append)
    qtbot.waitUntil(lambda: bool(results))
    go_on.set()
    settle()
    assert results == ["new"]


def test_a_job_stops_when_its_page_is_gone(window, qtbot):
    runner, results = Runner(window), []
    runner.start(endless, results.append)
    with qtbot.waitSignal(runner.destroyed):
        runner.deleteLater()
    settle()
    assert results == []


def test_a_users_mistake_in_a_job_is_shown(window, user):
    def refuse(progress):
        raise InputError("no_column", "no such <column>", file="a.csv", line=3)

    Runner(window).start(refuse, pytest.fail)
    settle()
    assert user.read == ["That did not work\na.csv, line 3: no such <column>"]


def test_a_long_write_can_be_stopped_and_then_announces_nothing(window, qtbot):
    operations, changes = window.view.workspace.operations, []
    operations.changed.connect(changes.append)
    operations.write_later("Importing", lambda _, progress: endless(progress), Change.ALL)
    qtbot.waitUntil(lambda: QApplication.activeModalWidget() is not None)
    click(QApplication.activeModalWidget(), "Stop")
    assert changes == []


def test_a_page_out_of_sight_catches_up_only_when_it_shows(window, monkeypatch):
    items, refreshed = window.view.page, []
    click(window, "Set-up")
    monkeypatch.setattr(items, "refresh", lambda: refreshed.append(True))
    for _ in range(3):
        items.operations.write(lambda project: None, Change.ANSWERS)
    settle()
    assert refreshed == []
    click(window, "Items")
    assert refreshed == [True]
