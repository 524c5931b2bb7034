"""The one window: the welcome screen, or an open project."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QMainWindow

from annotool.gui.project_view import ProjectView

if TYPE_CHECKING:
    from annotool.workflow.project import Project


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.view: ProjectView | None = None
        self.resize(1280, 720)

    def show_project(self, project: Project, page: str | None = None) -> None:
        self.view = ProjectView(project)
        self.setCentralWidget(self.view)
        self.view.start(page)

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.view is None or self.view.can_leave())
