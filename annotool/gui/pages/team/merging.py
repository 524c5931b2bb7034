"""Looking before a merge, and choosing between conflicting answers after it."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from annotool.gui.operations import Change
from annotool.gui.report import ReportView
from annotool.gui.theme import theme
from annotool.gui.widgets import Button, Dialog, Text
from annotool.gui.widgets.table import DataTable
from annotool.gui.workspace import Workspace
from annotool.model.conflict import Conflict
from annotool.model.phrases import shortened
from annotool.model.typed_text import evenly_spaced
from annotool.reports.team.conflicts import COLUMNS, conflict_row
from annotool.reports.team.packages import MergeResult


def preview_merge(
    workspace: Workspace,
    parent: QWidget,
    paths: Sequence[Path],
    done: Callable[[MergeResult], None],
) -> None:
    """Show what the files would bring, and merge them if the user agrees."""
    operations = workspace.operations

    def confirm(preview: MergeResult) -> None:
        view = ReportView(workspace)
        view.setMinimumHeight(theme().scaled(420))
        view.show_result(preview)
        dialog = Dialog(parent, "Merge packages", (view, 1), action="Merge", width=820)
        dialog.action_button.setEnabled(preview.has_news)
        if dialog.ask():
            operations.write_later(
                "Merging",
                lambda project, progress: project.team.merge(*paths, progress=progress),
                Change.ALL,
                done,
            )

    operations.write_later(
        "Reading packages",
        lambda project, progress: project.team.merge(*paths, preview=True, progress=progress),
        Change.NOTHING,
        confirm,
    )


class ConflictDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget, conflicts: Sequence[Conflict]):
        self._operations = workspace.operations
        self._conflicts = list(conflicts)
        self._table = DataTable("Conflicts")
        self._table.setMinimumHeight(theme().scaled(220))
        self._item_text = Text(role="muted", wrap=True, selectable=True)
        about = Text(
            "Choose which answer counts. The other stays in the item's history.", wrap=True
        )
        super().__init__(
            parent,
            "Settle conflicts",
            about,
            (self._table, 1),
            self._item_text,
            action="Close",
            cancel=None,
            width=820,
        )
        self.buttons.insertWidget(0, Button("Keep what counts now", lambda: self._settle(False)))
        self.buttons.insertWidget(1, Button("Take the other copy's", lambda: self._settle(True)))
        self._table.row_chosen.connect(self._show_item)
        self._show_rows()

    def _show_rows(self) -> None:
        self._table.show_rows(COLUMNS, [*map(conflict_row, self._conflicts)])
        self._table.select_row(0)

    def _show_item(self, row: int) -> None:
        self._item_text.setText(shortened(evenly_spaced(self._conflicts[row].item.text or ""), 400))

    def _settle(self, take_rival: bool) -> None:
        if (row := self._table.current_row) is None:
            return
        conflict = self._conflicts[row]
        self._operations.write(
            lambda project: project.team.settle(conflict, take_rival=take_rival), Change.ANSWERS
        )
        del self._conflicts[row]
        if self._conflicts:
            self._show_rows()
        else:
            self.accept()
