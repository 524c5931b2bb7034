"""Backing up, checking and restoring, from the window."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from annotool.gui.jobs import Runner
from annotool.gui.language import tr, translated, translating
from annotool.gui.widgets import Button, Dialog, Text, choose_file, choose_save_file, tell, toast
from annotool.gui.widgets.dialogs import PROJECT_FILES
from annotool.gui.widgets.progress import wait_for
from annotool.gui.workspace import Change, Workspace
from annotool.model.defaults import PROJECT_SUFFIX
from annotool.model.errors import REPLACED, AnnotoolError

if TYPE_CHECKING:
    from annotool.workflow.safety import BackupList, CheckResult, Copied


FIRST_BACKUP_MS = 20_000
BACKUP_INTERVAL_MS = 10 * 60_000


def back_up(workspace: Workspace) -> None:
    workspace.operations.write_later(
        tr("Backing up"),
        lambda project, _: project.safety.backup(),
        Change.NOTHING,
        lambda copied: workspace.toast(tr("Backed up to {path}", path=copied.target)),
    )


def send_copy(parent: QWidget, workspace: Workspace) -> None:
    """Write a consistent copy, which a plain copy of the open file need not be."""
    if not confirm_saved(parent, workspace):
        workspace.reopen_requested.emit()
        return
    if workspace.package_for:
        title, name = tr("Send my answers"), tr("{project} answers", project=workspace.name)
    else:
        title, name = tr("Send a copy"), tr("{project} copy", project=workspace.name)
    if path := choose_save_file(parent, title, name + PROJECT_SUFFIX, PROJECT_FILES):
        workspace.operations.write_later(
            tr("Copying"),
            lambda project, _: project.safety.backup(path, force=True),
            Change.NOTHING,
            lambda copied: workspace.toast(
                tr("Saved {path}. It is ready to send.", path=copied.target)
            ),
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
    tell(parent, tr("The project's file was replaced"), translated(error))


def check(parent: QWidget, workspace: Workspace) -> None:
    def show(found: CheckResult) -> None:
        with translating():
            summary = found.summary
        tell(parent, tr("Faults found") if found.faults else tr("All is well"), summary)

    workspace.operations.write_later(
        tr("Checking"),
        lambda project, progress: project.safety.check(progress),
        Change.NOTHING,
        show,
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
            tell(window, tr("Restored"), "\n\n".join(map(translated, restored.notices)))
        else:
            toast(window, tr("Restored {name}", name=backup.name))

    close()
    wait_for(window, tr("Restoring"), lambda _: restore(location, backup, force=True), finish)


def _choose_backup(parent: QWidget, found: BackupList) -> Path | None:
    from annotool.gui.widgets.table import DataTable

    table, elsewhere = DataTable(tr("Backups")), list[Path]()
    with translating():
        rows = [
            (f"{b.made_at.astimezone():%Y-%m-%d %H:%M:%S}", found.why(b)) for b in found.backups
        ]
    table.show_rows([tr("Made"), tr("Why")], rows, stretch=1)
    table.select_row(next((n for n, b in enumerate(found.backups) if b not in found.foreign), 0))
    table.keep_in_sight(6)
    text = tr("The project goes back to this moment. As it is now, it is kept among the backups.")
    dialog = Dialog(
        parent,
        tr("Restore a backup"),
        Text(text, wrap=True),
        (table, 1),
        action=tr("Restore"),
        danger=True,
    )
    dialog.action_button.setEnabled(bool(rows))

    def browse() -> None:
        if path := choose_file(dialog, tr("Restore a backup"), PROJECT_FILES):
            elsewhere.append(path)
            dialog.accept()

    dialog.buttons.insertWidget(0, Button(tr("Another file…"), browse))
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
            self._workspace.toast(
                tr("No automatic backup was made: {cause}", cause=translated(error))
            )
