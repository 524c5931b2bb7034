"""The window on a project, and a user who answers its dialogs."""

import sys
import threading
from collections import deque

import pytest
from PySide6.QtWidgets import QApplication, QDialog, QLineEdit, QMenu

from annotool.gui import jobs
from annotool.gui.errors import ErrorReporter
from annotool.gui.theme import theme
from annotool.gui.widgets import Dialog, dialogs
from annotool.gui.widgets.dialogs import Message
from annotool.gui.window import MainWindow
from annotool.gui.wording import WINDOW
from annotool.model.errors import AnnotoolError
from annotool.model.messages import using_vocabulary
from tests.gui.driving import fill, settle, shown, words


class User:
    """Say beforehand what the user does with each dialog that waits for them."""

    def __init__(self):
        # The words of every dialog that was shown.
        self.read = []
        self._steps = deque()
        self._files = deque()

    def does(self, step):
        """`step` is given the next dialog, and must close it."""
        self._steps.append(step)

    def confirms(self):
        self.does(lambda dialog: dialog.action_button.click())

    def cancels(self):
        self.does(lambda dialog: dialog.reject())

    def enters(self, text):
        def step(dialog):
            fill(dialog, shown(dialog, QLineEdit)[0].accessibleName(), text)
            dialog.action_button.click()

        self.does(step)

    def picks(self, *paths):
        """The answer to the next file dialog. With no path, it is cancelled."""
        self._files.append([str(path) for path in paths])

    def face(self, dialog):
        dialog.show()
        self.read.append(words(dialog))
        if isinstance(dialog, Message) and not self._steps:
            dialog.accept()
        else:
            assert self._steps, f"nobody expected this dialog: {words(dialog)}"
            self._steps.popleft()(dialog)
        if dialog.isVisible():
            settle()
        left_open = dialog.isVisible() and words(dialog)
        dialog.hide()
        assert not left_open, f"the dialog stayed open: {left_open}"
        return dialog.result() == QDialog.DialogCode.Accepted

    # These stand in for QFileDialog's.
    def getOpenFileNames(self, *arguments):  # noqa: N802
        return self._files.popleft(), ""

    def getOpenFileName(self, *arguments):  # noqa: N802
        return "".join(self._files.popleft()), ""

    getSaveFileName = getOpenFileName  # noqa: N815

    def getExistingDirectory(self, *arguments):  # noqa: N802
        return "".join(self._files.popleft())


@pytest.fixture
def user(qtbot, monkeypatch):
    person = User()
    monkeypatch.setattr(Dialog, "exec", lambda dialog: person.face(dialog))
    monkeypatch.setattr(dialogs, "QFileDialog", person)
    theme().apply("Light", 1.0)
    return person


@pytest.fixture
def open_window(qtbot, user):
    """Opens the window, on a project if one is given. A thread or a widget left behind fails."""
    windows, before = [], set(QApplication.topLevelWidgets())

    def open_window(project=None, page="items"):
        _show_user_errors()
        window = MainWindow()
        windows.append(window)
        window.resize(1280, 720)
        with qtbot.waitActive(window):
            window.show()
            window.activateWindow()
        if project is not None:
            window.show_project(project, page)
        else:
            window.show_welcome()
        settle()
        return window

    with using_vocabulary(WINDOW):
        yield open_window
    for window in windows:
        window.hide()
        window.deleteLater()
    jobs.stop_all(30)
    settle()
    assert not [thread for thread in threading.enumerate() if thread.name == "job"]
    left = set(QApplication.topLevelWidgets()) - before
    assert not [w for w in left if w.isVisible() or isinstance(w, QDialog | QMenu)]


@pytest.fixture
def open_page(open_window):
    """Opens the window on a project, and returns the named page once it has filled."""
    return lambda project, page: open_window(project, page).view.page


def _show_user_errors():
    """As in the app. Any other error goes on to pytest-qt, which fails the test."""
    fail, report = sys.excepthook, ErrorReporter()

    def hook(kind, error, trace):
        (report if isinstance(error, AnnotoolError) else fail)(kind, error, trace)

    sys.excepthook = hook
