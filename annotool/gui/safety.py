"""Backing up, checking and restoring, from the window."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from annotool.gui.jobs import Runner
from annotool.gui.widgets import Button, Dialog, Text, choose_file, choose_save_file, tell, toast
from annotool.gui.widgets.dialogs import PROJECT_FILES
from annotool.gui.widgets.progress import wait_for
from annotool.gui.workspace import Change, Workspace
from annotool.model.defaults import PROJECT_SUFFIX
from annotool.model.errors import REPLACED, AnnotoolError

if TYPE_CHECKING:
    from annotool.workflow.safety import BackupList, Copied


FIRST_BACKUP_MS = 20_000
BACKUP_INTERVAL_MS = 10 * 60_000


def back_up(workspace: Workspace) -> None:
    workspace.operations.write_later(
        "Backing up",
        lambda project, _: project.safety.backup(),
        Change.NOTHING,
        lambda copied: workspace.toast(f"Backed up to {copied.target}"),
    )


def send_copy(parent: QWidget, workspace: Workspace) -> None:
    """Write a consistent copy, which a plain copy of the open file need not be."""
    if not confirm_saved(parent, workspace):
        workspace.reopen_requested.emit()
        return
    title, ending = (
        ("Send my answers", "answers") if workspace.package_for else ("Send a copy", "copy")
    )
    name = f"{workspace.name} {ending}{PROJECT_SUFFIX}"
    if path := choose_save_file(parent, title, name, PROJECT_FILES):
        workspace.operations.write_later(
            "Copying",
            lambda project, _: project.safety.backup(path, force=True),
            Change.NOTHING,
            lambda copied: workspace.toast(f"Saved {copied.target}. It is ready to send."),
        )


def confirm_saved(parent: QWidget, workspace: Workspace) -> bool:
    """False if the file was replaced since the last answer. The user is then told what was done."""
    try:
        workspace.operations.read(lambda project: project.safety.confirm_saved())
    except AnnotoolError as error:
        if error.code == REPLACED:
            tell_replaced(parent, error)
            return False
    return True


def tell_replaced(parent: QWidget, error: AnnotoolError) -> None:
    tell(parent, "The project's file was replaced", str(error))


def check(parent: QWidget, workspace: Workspace) -> None:
    workspace.operations.write_later(
        "Checking",
        lambda project, progress: project.safety.check(progress),
        Change.NOTHING,
        lambda found: tell(
            parent, "Faults found" if found.faults else "All is well", found.summary
        ),
    )


def restore_file(
    window: QWidget, location: str, close: Callable[[], None], reopen: Callable[[], None]
) -> None:
    """Works on a project that is open, damaged or gone. It ends up open."""
    from annotool.workflow.safety import list_backups, restore

    backup = _choose_backup(window, list_backups(location))
    if backup is None:
        return

    def finish(restored: Copied) -> None:
        reopen()
        if restored.notices:
            tell(window, "Restored", "\n\n".join(map(str, restored.notices)))
        else:
            toast(window, f"Restored {backup.name}")

    close()
    wait_for(window, "Restoring", lambda _: restore(location, backup, force=True), finish)


def _choose_backup(parent: QWidget, found: BackupList) -> Path | None:
    from annotool.gui.widgets.table import DataTable

    table, elsewhere = DataTable("Backups"), list[Path]()
    rows = [(f"{b.made_at.astimezone():%Y-%m-%d %H:%M:%S}", found.why(b)) for b in found.backups]
    table.show_rows(["Made", "Why"], rows, stretch=1)
    table.select_row(next((n for n, b in enumerate(found.backups) if b not in found.foreign), 0))
    table.keep_in_sight(6)
    text = "The project goes back to this moment. As it is now, it is kept among the backups."
    dialog = Dialog(
        parent, "Restore a backup", Text(text, wrap=True), (table, 1), action="Restore", danger=True
    )
    dialog.action_button.setEnabled(bool(rows))

    def browse() -> None:
        if path := choose_file(dialog, "Restore a backup", PROJECT_FILES):
            elsewhere.append(path)
            dialog.accept()

    dialog.buttons.insertWidget(0, Button("Another file…", browse))
    if not dialog.ask():
        return None
    return elsewhere[0] if elsewhere else found.backups[table.current_row or 0].path


class RoutineBackups(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._warned = False
        self._runner = Runner(self)
        self.timer = QTimer(self)
        self.timer.timeout.connect(self._back_up)
        self.timer.start(FIRST_BACKUP_MS)

    def _back_up(self) -> None:
        self.timer.setInterval(BACKUP_INTERVAL_MS)
        self._workspace.operations.read_later(
            self._runner, lambda project, _: project.safety.routine(), lambda _: None, self._warn
        )

    def _warn(self, error: AnnotoolError) -> None:
        if not self._warned:
            self._warned = True
            self._workspace.toast(f"No automatic backup was made: {error}")
