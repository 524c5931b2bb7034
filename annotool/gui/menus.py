"""The menu bar."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QUrl, qVersion
from PySide6.QtGui import QAction, QActionGroup, QDesktopServices, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from annotool import __version__
from annotool.gui import safety, settings
from annotool.gui.errors import log_path
from annotool.gui.key_names import key_names
from annotool.gui.language import LANGUAGES, tr
from annotool.gui.opening import Opener
from annotool.gui.project_view import STEPS, ProjectWindow
from annotool.gui.settings import recent_projects
from annotool.gui.theme import MODES, theme
from annotool.gui.widgets import Dialog, Text, add_action, choose_save_file, form, tell
from annotool.gui.workspace import Change, Workspace
from annotool.model.messages import translatable

_ZOOM_STEP = 0.1

_KEYS = translatable(
    "{first} to {last} go to these pages, and ? lists the keys of the desk. In a report, click a "
    "figure, a cell or a bar to see the items behind it."
)


class Menus:
    def __init__(self, window: ProjectWindow, opener: Opener) -> None:
        self._window = window
        self._opener = opener
        self._for_any_project: list[QAction] = []
        self._for_safety: list[QAction] = []
        self._for_the_lead: list[QAction] = []
        bar = window.menuBar()
        self._fill_file(bar.addMenu(tr("&File")))
        self._fill_project(bar.addMenu(tr("&Project")))
        self._fill_view(bar.addMenu(tr("&View")))
        _fill_help(bar.addMenu(tr("&Help")), window)
        self.follow()

    def follow(self) -> None:
        """Offer what fits the project that is now open. A package has only its desk."""
        view = self._window.view
        for action in self._for_any_project:
            action.setEnabled(view is not None)
        for action in self._for_the_lead:
            action.setEnabled(view is not None and view.workspace.package_for is None)
        is_login = view and view.workspace.package_for and view.workspace.on_server
        for action in self._for_safety:
            action.setEnabled(view is not None and not is_login)

    def _fill_file(self, menu: QMenu) -> None:
        window, opener = self._window, self._opener
        add_action(menu, tr("New project…"), opener.new_project, "Ctrl+N")
        add_action(menu, tr("Open…"), opener.choose_project, "Ctrl+O")
        recent = menu.addMenu(tr("Open recent"))
        menu.aboutToShow.connect(lambda: self._fill_recent(recent))
        add_action(menu, tr("Connect to a server…"), opener.choose_server)
        add_action(menu, tr("Open the example"), opener.open_example)
        add_action(menu, tr("Open the media example"), lambda: opener.open_example(media=True))
        menu.addSeparator()
        self._for_the_lead += [
            self._add(menu, tr("Import…"), Workspace.import_files, "Ctrl+I"),
            self._add(menu, tr("Export…"), Workspace.export, "Ctrl+E"),
            self._add(menu, tr("Report on the campaign…"), partial(_save_report, window)),
        ]
        menu.addSeparator()
        self._for_any_project += [
            add_action(menu, tr("Close project"), window.show_welcome, "Ctrl+W")
        ]
        add_action(menu, tr("Quit"), window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    def _fill_recent(self, menu: QMenu) -> None:
        menu.clear()
        for name, location in recent_projects():
            add_action(menu, f"{name}  –  {location}", partial(self._opener.open, location))
        menu.setEnabled(not menu.isEmpty())

    def _fill_project(self, menu: QMenu) -> None:
        for number, step in enumerate(STEPS.values(), 1):
            go = partial(Workspace.go_to, page=step.name)
            keys = f"Ctrl+{number}" if number < 10 else ""
            self._for_the_lead.append(self._add(menu, tr(step.title), go, keys))
        self._for_the_lead.append(self._add(menu, tr("Reload"), Workspace.reload, "F5"))
        menu.addSeparator()
        self._for_safety += [
            self._add(menu, tr("Back up now"), safety.back_up),
            self._add(menu, tr("Send a copy…"), partial(safety.send_copy, self._window)),
            self._add(menu, tr("Restore a backup…"), self._opener.restore_open),
            self._add(menu, tr("Check for damage"), partial(safety.check, self._window)),
        ]

    def _fill_view(self, menu: QMenu) -> None:
        modes = QActionGroup(menu)
        captions = (tr("System theme"), tr("Light theme"), tr("Dark theme"))
        for mode, caption in zip(MODES, captions, strict=True):
            action = modes.addAction(add_action(menu, caption, partial(_set_look, mode)))
            action.setCheckable(True)
            action.setChecked(mode == theme().mode)
        menu.addSeparator()
        larger = add_action(
            menu, tr("Larger text"), lambda: _set_look(zoom=theme().zoom + _ZOOM_STEP)
        )
        larger.setShortcuts([QKeySequence("Ctrl++"), QKeySequence("Ctrl+=")])
        add_action(
            menu, tr("Smaller text"), lambda: _set_look(zoom=theme().zoom - _ZOOM_STEP), "Ctrl+-"
        )
        add_action(menu, tr("Normal text size"), lambda: _set_look(zoom=1.0), "Ctrl+0")
        menu.addSeparator()
        _fill_languages(menu.addMenu(tr("Language")), self._window)

    def _add(
        self, menu: QMenu, text: str, act: Callable[[Workspace], object], shortcut: str = ""
    ) -> QAction:
        window = self._window
        return add_action(menu, text, lambda: window.view and act(window.view.workspace), shortcut)


def _save_report(window: QWidget, workspace: Workspace) -> None:
    from annotool.workflow.campaign import write_report

    if not workspace.may_see_answers():
        return
    name = f"{workspace.name}.html"
    if path := choose_save_file(window, tr("Report on the campaign"), name, {"HTML": "*.html"}):
        workspace.operations.write_in_worker(
            tr("Writing the report"),
            partial(write_report, path=path.absolute()),
            Change.NOTHING,
            lambda _: workspace.toast(tr("Saved {path}", path=path)),
        )


def _set_look(mode: str | None = None, zoom: float | None = None) -> None:
    theme().apply(mode, zoom)
    settings.remember("theme", theme().mode)
    settings.remember("zoom", theme().zoom)


def _fill_languages(menu: QMenu, window: QWidget) -> None:
    def choose(code: str) -> None:
        settings.remember("language", code)
        text = tr(
            "The language changes when you next start annotool. The translations are "
            "model-written, and cover what annotators see."
        )
        tell(window, tr("Language"), text)

    languages = QActionGroup(menu)
    for code, name in {"": tr("The system's language"), **LANGUAGES}.items():
        action = languages.addAction(add_action(menu, name, partial(choose, code)))
        action.setCheckable(True)
        action.setChecked(code == settings.recall("language", ""))


def _fill_help(menu: QMenu, window: QWidget) -> None:
    add_action(menu, tr("How annotool works"), lambda: _show_steps(window), "F1")
    add_action(menu, tr("Open the error log"), lambda: _open_log(window))
    about = add_action(menu, tr("About annotool"), lambda: _show_about(window))
    about.setMenuRole(QAction.MenuRole.AboutRole)


def _show_steps(window: QWidget) -> None:
    steps = form({tr(step.title): Text(tr(step.summary)) for step in STEPS.values()})
    keys = Text(tr(_KEYS, first=key_names("Ctrl+1"), last=key_names("Ctrl+9")), "muted", wrap=True)
    Dialog(
        window, tr("How annotool works"), steps, keys, action=tr("Close"), cancel=None, width=600
    ).ask()


def _open_log(window: QWidget) -> None:
    if not log_path().exists():
        tell(
            window,
            tr("The log is empty"),
            tr("No unexpected error has been logged on this computer."),
        )
    elif not QDesktopServices.openUrl(QUrl.fromLocalFile(log_path())):
        tell(window, tr("The error log"), tr("It is at {path}", path=log_path()))


def _show_about(window: QWidget) -> None:
    motto = tr("From raw texts to a gold standard you can defend.")
    licences = tr(
        "Free software under the MIT licence. It runs on Qt {version} (LGPL), with icons by "
        "Phosphor (MIT).",
        version=qVersion(),
    )
    tell(window, f"annotool {__version__}", f"{motto}\n\n{licences}")
