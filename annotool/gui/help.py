"""The Help menu."""

from PySide6.QtCore import QUrl, qVersion
from PySide6.QtGui import QAction, QDesktopServices
from PySide6.QtWidgets import QMenu, QWidget

from annotool import __version__
from annotool.gui.errors import log_path
from annotool.gui.steps import STEPS
from annotool.gui.widgets import Dialog, Text, add_action, form, tell

_KEYS = (
    "Ctrl+1 to Ctrl+9 go to these pages, and ? lists the keys of the desk. In a report, click a "
    "figure, a cell or a bar to see the items behind it."
)


def fill_menu(menu: QMenu, window: QWidget) -> None:
    add_action(menu, "How annotool works", lambda: _show_steps(window), "F1")
    add_action(menu, "Open the error log", lambda: _open_log(window))
    about = add_action(menu, "About annotool", lambda: _show_about(window))
    about.setMenuRole(QAction.MenuRole.AboutRole)


def _show_steps(window: QWidget) -> None:
    steps = form({step.title: Text(step.summary) for step in STEPS.values()})
    keys = Text(_KEYS, "muted", wrap=True)
    Dialog(window, "How annotool works", steps, keys, action="Close", cancel=None, width=600).ask()


def _open_log(window: QWidget) -> None:
    if not log_path().exists():
        tell(window, "The log is empty", "No unexpected error has been logged on this computer.")
    elif not QDesktopServices.openUrl(QUrl.fromLocalFile(log_path())):
        tell(window, "The error log", f"It is at {log_path()}")


def _show_about(window: QWidget) -> None:
    tell(
        window,
        f"annotool {__version__}",
        "From raw texts to a gold standard you can defend.\n\n"
        f"Free software under the MIT licence. It runs on Qt {qVersion()} (LGPL), with icons by "
        "Phosphor (MIT).",
    )
