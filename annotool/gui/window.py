"""The one window: the welcome screen, or an open project."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent

from annotool.gui import settings
from annotool.gui.menus import Menus
from annotool.gui.opening import Opener
from annotool.gui.project_view import ProjectWindow
from annotool.gui.welcome import Welcome

_USUAL_SIZE = QSize(1280, 800)
_FRAME = QSize(16, 48)


class MainWindow(ProjectWindow):
    def __init__(self) -> None:
        super().__init__()
        self.opener = Opener(self)
        self._menus = Menus(self, self.opener)
        self.view_changed.connect(self._show_view)
        self.setAcceptDrops(True)

    def start(self, location: str | None) -> None:
        """Appear: on what `location` names, or failing that on the welcome screen."""
        self._place()
        self.show()
        try:
            if location:
                self.opener.open_anything([location])
        finally:
            if self.view is None:
                self.show_welcome()

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.can_leave())
        if event.isAccepted():
            settings.remember("geometry", bytes(self.saveGeometry().data()).hex())
            if self.view:
                self.view.close_project()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
        # Afterwards, or a dialog would freeze the file manager that the drag came from.
        QTimer.singleShot(0, self, lambda: self.opener.open_anything(paths))

    def _place(self) -> None:
        if self.restoreGeometry(QByteArray.fromHex(settings.recall("geometry", "").encode())):
            return
        self.resize(_USUAL_SIZE.boundedTo(self.screen().availableSize() - _FRAME))
        if self.size() != _USUAL_SIZE:
            self.setWindowState(Qt.WindowState.WindowMaximized)

    def _show_view(self) -> None:
        if self.view is None:
            self.setCentralWidget(Welcome(self.opener))
            self.setWindowTitle("annotool")
        else:
            workspace = self.view.workspace
            # Later, as that deletes the widget which asks for it.
            reopen = partial(self.opener.open, workspace.location)
            workspace.reopen_requested.connect(lambda: QTimer.singleShot(0, self, reopen))
            self.setCentralWidget(self.view)
            # Qt takes [*] for the place of a mark of unsaved changes, unless it is doubled.
            self.setWindowTitle(f"{workspace.name.replace('[*]', '[*][*]')} – annotool")
        self._menus.follow()
