"""An open project: the sidebar, and whichever page it points at."""

from __future__ import annotations

from dataclasses import dataclass
from importlib import import_module
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Signal
from PySide6.QtWidgets import QFrame, QMainWindow, QWidget

from annotool.gui.jobs import Runner, worker
from annotool.gui.language import tr
from annotool.gui.page import Page
from annotool.gui.safety import RoutineBackups, confirm_saved
from annotool.gui.theme import GAP, PADDING, icon, theme
from annotool.gui.widgets import Button, Stack, Text, column, row, scrolling, set_role, set_tip
from annotool.gui.workspace import Workspace
from annotool.model.errors import is_server_url
from annotool.model.messages import translatable

if TYPE_CHECKING:
    from annotool.workflow.project import Project


DESK = "annotate"

_WIDTH = 184


@dataclass(frozen=True)
class Step:
    name: str
    title: str
    icon: str
    stage: str
    summary: str

    def build_page(self, workspace: Workspace) -> Page:
        module = import_module(f"annotool.gui.pages.{self.name}")
        return getattr(module, f"{self.name.capitalize()}Page")(workspace)


STEPS = {
    step.name: step
    for step in (
        Step(
            "items",
            translatable("Items"),
            "rows",
            translatable("Prepare"),
            translatable("Import texts or labels, and look through them."),
        ),
        Step(
            "corpus",
            translatable("Corpus"),
            "text-aa",
            translatable("Prepare"),
            translatable("See what the texts are made of."),
        ),
        Step(
            "sample",
            translatable("Sample"),
            "funnel",
            translatable("Prepare"),
            translatable("Draw the items that are worth labelling."),
        ),
        Step(
            "setup",
            translatable("Set-up"),
            "sliders-horizontal",
            translatable("Prepare"),
            translatable("Write the question, its labels and its guidelines."),
        ),
        Step(
            "team",
            translatable("Team"),
            "users",
            translatable("Label"),
            translatable("Share out the items, and gather the answers."),
        ),
        Step(
            DESK,
            translatable("Annotate"),
            "note-pencil",
            translatable("Label"),
            translatable("Answer by keyboard, blind to everyone else."),
        ),
        Step(
            "agreement",
            translatable("Agreement"),
            "handshake",
            translatable("Evaluate"),
            translatable("Measure how far the annotators agree, and where not."),
        ),
        Step(
            "gold",
            translatable("Gold"),
            "medal",
            translatable("Evaluate"),
            translatable("Settle disputes, set unclear items aside, freeze a version."),
        ),
        Step(
            "score",
            translatable("Score"),
            "chart-bar",
            translatable("Evaluate"),
            translatable("Compare systems' outputs with a frozen version."),
        ),
        Step(
            "models",
            translatable("Models"),
            "robot",
            translatable("Evaluate"),
            translatable("Test a model against people, estimate with it, let it suggest."),
        ),
        Step(
            "history",
            translatable("History"),
            "clock-counter-clockwise",
            translatable("Project"),
            translatable("See what was done to the project, and undo any step."),
        ),
    )
}


class Sidebar(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._current = ""
        set_role(self, "sidebar")
        name = Text(workspace.name, "heading", wrap=True)
        name.setMinimumWidth(1)
        name.setContentsMargins(10, GAP, 0, 0)
        set_tip(name, workspace.location)
        layout = column(name, gap=2, margin=GAP + 2)
        self.buttons = {step.name: self._button(step) for step in STEPS.values()}
        for stage, steps in groupby(STEPS.values(), lambda step: step.stage):
            heading = Text(tr(stage), "overline")
            heading.setContentsMargins(10, PADDING, 0, 2)
            layout.addWidget(heading)
            for step in steps:
                layout.addWidget(self.buttons[step.name])
        self._blind = Text(role="caption", wrap=True)
        self._blind.setContentsMargins(10, 0, 0, GAP)
        layout.addStretch()
        layout.addWidget(self._blind)
        self.setLayout(column(scrolling(layout)))
        workspace.annotator_changed.connect(self._update)
        theme().changed.connect(self._update)

    def mark(self, name: str) -> None:
        self._current = name
        self._update()

    def _button(self, step: Step) -> Button:
        button = Button(tr(step.title), lambda: self._workspace.go_to(step.name), icon=step.icon)
        set_role(button, "nav")
        button.setCheckable(True)
        return button

    def _update(self) -> None:
        annotator = self._workspace.annotator
        self.setFixedWidth(theme().scaled(_WIDTH))
        self._blind.setText(
            tr("Annotating as {name}. Others' answers and the gold stay hidden.", name=annotator)
            if annotator
            else ""
        )
        for name, button in self.buttons.items():
            current, locked = name == self._current, annotator is not None and name != DESK
            glyph = "lock-simple" if locked else STEPS[name].icon
            button.setIcon(icon(glyph, "link" if current else "muted"))
            button.setIconSize(QSize(1, 1) * theme().scaled(18))
            button.setChecked(current)


class ProjectView(QWidget):
    def __init__(self, project: Project) -> None:
        super().__init__()
        self._project = project
        self.workspace = Workspace(project, self)
        self.backups = RoutineBackups(self.workspace)
        self.page: Page | None = None
        self._page_name = ""
        self._pages: dict[str, Page] = {}
        self._stack = Stack()
        # With large text on a small screen the page scrolls, rather than push the window off it.
        room = scrolling(column(self._stack))
        self.sidebar = Sidebar(self.workspace)
        self.setLayout(row(self.sidebar, (room, 1), gap=0))
        self.sidebar.setVisible(project.package_for is None)
        self.workspace.page_requested.connect(self.go_to)
        self.workspace.import_requested.connect(self._import)
        self.workspace.export_requested.connect(self._export)
        self.workspace.new_task_requested.connect(self._add_task)

    def start(self, page: str | None = None) -> None:
        """Show the first page: a package's desk, or else where the user left off."""
        left_at = self.workspace.recall("page")
        # Most who open a server's project are annotators, and must not land on the answers.
        first = DESK if is_server_url(self.workspace.location) else "items"
        usual = left_at if left_at in STEPS else first
        self.go_to(DESK if self.workspace.package_for is not None else page or usual)

    def go_to(self, name: str) -> None:
        # The click has ticked the page's button, though the page may never show.
        self.sidebar.mark(self._page_name)
        if name != self._page_name and self._may_show(name):
            self._show(name)

    def can_leave(self) -> bool:
        return self.page is None or self.page.can_leave()

    def close_project(self) -> None:
        for runner in self.findChildren(Runner):
            runner.drop()
        worker().stop()
        self._project.close()

    # Like the pages, these dialogs load when they are first wanted.
    def _import(self, paths: list[Path]) -> None:
        from annotool.gui.importing import ImportWizard

        ImportWizard(self.workspace, self, paths).open()

    def _export(self) -> None:
        from annotool.gui.exporting import ExportDialog

        ExportDialog(self.workspace, self).open()

    def _add_task(self) -> None:
        from annotool.gui.pages.setup.task import NewTaskDialog

        if NewTaskDialog(self.workspace, self).ask():
            self.go_to("setup")

    def _may_show(self, name: str) -> bool:
        return self.can_leave() and (name == DESK or self.workspace.may_see_answers())

    def _show(self, name: str) -> None:
        if name not in self._pages:
            self._pages[name] = STEPS[name].build_page(self.workspace)
        # A stack is as large as the largest page that it holds, so it holds only one.
        if self.page:
            self._stack.removeWidget(self.page)
        self.page, self._page_name = self._pages[name], name
        self._stack.addWidget(self.page)
        self._stack.setCurrentWidget(self.page)
        self.page.setFocus()
        self.sidebar.mark(name)
        self.workspace.remember("page", name)


class ProjectWindow(QMainWindow):
    """A window that holds one project, or none."""

    view_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.view: ProjectView | None = None

    def show_project(self, project: Project, page: str | None = None) -> None:
        """The window takes charge of the project, and closes it in the end."""
        view = ProjectView(project)
        self._replace_view(view)
        view.start(page)

    def show_welcome(self) -> None:
        if self.can_leave():
            self._replace_view(None)

    def can_leave(self) -> bool:
        if self.view is None:
            return True
        confirm_saved(self, self.view.workspace)
        return self.view.can_leave()

    def _replace_view(self, view: ProjectView | None) -> None:
        if self.view:
            self.view.hide()
            self.view.close_project()
        self.view = view
        self.view_changed.emit()
