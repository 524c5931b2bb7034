"""What holds on every tab of every page."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QWidget

from annotool.gui.project_view import STEPS
from tests.gui.driving import every_tab, shown
from tests.gui.studies import LABELS, label_study


class WindowWatcher(QObject):
    def __init__(self):
        super().__init__()
        self.opened = []

    def eventFilter(self, watched, event):  # noqa: N802
        if event.type() == QEvent.Type.Show and isinstance(watched, QWidget) and watched.isWindow():
            self.opened.append(type(watched).__name__)
        return False


def garbled(window):
    """The texts in sight that Qt would take for markup or for a shortcut."""
    rich = [x.text() for x in shown(window, QLabel) if x.textFormat() != Qt.PlainText]
    captions = [button.text() for button in shown(window, QAbstractButton)]
    tips = [widget.toolTip() for widget in shown(window)]
    return [text for text in rich + tips if "<s>" in text] + [c for c in captions if "R&D" in c]


def test_names_show_literally_and_no_stray_window_flashes(project, open_window):
    label_study(project).gold.freeze(" ".join(LABELS))
    project.score({"a": LABELS[1]}, names=[" ".join(LABELS)])
    window, watcher = open_window(project), WindowWatcher()
    QApplication.instance().installEventFilter(watcher)
    try:
        for page in STEPS:
            window.view.go_to(page)
            for _ in every_tab(window):
                assert not garbled(window)
    finally:
        QApplication.instance().removeEventFilter(watcher)
    assert not watcher.opened
