"""The lead's operations, any one of which can be undone."""

from collections.abc import Sequence

from PySide6.QtWidgets import QStackedWidget

from annotool.gui.jobs import Runner
from annotool.gui.page import Page
from annotool.gui.widgets import Banner, Button, EmptyState, Text, confirm
from annotool.gui.widgets.table import DataTable
from annotool.gui.workspace import Change, Workspace
from annotool.model.errors import AnnotoolError
from annotool.model.operation import Operation
from annotool.workflow.history import COLUMNS, Log, UndoResult, log_row

_SUMMARY_COLUMN = COLUMNS.index("What")


class HistoryPage(Page):
    title = "History"
    purpose = "Everything done to the project, the latest first. Any one step can be undone."
    per_task = False

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._runner = Runner(self)
        self._operations: Sequence[Operation] = ()
        self._undo_button = Button("Undo…", self._undo, icon="arrow-counter-clockwise")
        self._redo_button = Button("Bring back…", self._undo, icon="arrow-clockwise")
        self.toolbar.addWidget(self._undo_button)
        self.toolbar.addWidget(self._redo_button)
        self._problem = Banner()
        self.table = DataTable("Operations", sortable=False)
        self.table.row_chosen.connect(self._follow_choice)
        self.table.cell_activated.connect(self._undo)
        self._empty = EmptyState(
            "clock-counter-clockwise",
            "Nothing has been recorded yet",
            "Imports, merges, assignments, label changes, decisions and freezes are listed here.",
        )
        self._stack = QStackedWidget()
        self._stack.addWidget(self.table)
        self._stack.addWidget(self._empty)
        hint = "An undo keeps all later work. Answers given at a desk are not listed here."
        self.body.addWidget(self._problem)
        self.body.addWidget(self._stack, 1)
        self.body.addWidget(Text(hint, "caption", wrap=True))
        self._follow_choice()

    def refresh(self) -> None:
        self.operations.read_later(self._runner, lambda project, _: project.log(), self._show)

    @property
    def _chosen(self) -> Operation | None:
        row = self.table.current_row
        return None if row is None else self._operations[row]

    def _show(self, log: Log) -> None:
        self._operations = log.operations[::-1]
        self._stack.setCurrentWidget(self.table if log.operations else self._empty)
        self.table.show_rows(COLUMNS, [*map(log_row, self._operations)], stretch=_SUMMARY_COLUMN)
        steps = (
            n for n, entry in enumerate(self._operations) if not (entry.undone or entry.undoes)
        )
        self.table.select_row(next(steps, 0))
        self._follow_choice()

    def _follow_choice(self) -> None:
        chosen = self._chosen
        self._problem.say("")
        self._undo_button.setEnabled(bool(chosen and not chosen.undone))
        self._redo_button.setEnabled(bool(chosen and chosen.undone))

    def _undo(self) -> None:
        """Undo the chosen operation or, if it is undone, the undo. A trial run comes first."""
        if (chosen := self._chosen) is None:
            return
        first = chosen.undoes or chosen.id
        id = next(e.id for e in self._operations if first in (e.undoes, e.id))
        id = id if chosen.undone else chosen.id
        verb = "Bring back" if chosen.undone else "Undo"

        def ask(preview: UndoResult) -> None:
            text = "\n\n".join([chosen.summary, *map(str, preview.notices)])
            if confirm(self, f"{verb} operation {chosen.id}?", text, verb):
                self.operations.write_later(
                    "Undoing",
                    lambda project, _: project.undo(id),
                    Change.ALL,
                    lambda _: self.workspace.toast(
                        f"Operation {chosen.id} is {'back' if chosen.undone else 'undone'}"
                    ),
                    self._show_problem,
                )

        self.operations.write_later(
            "Looking for later work",
            lambda project, _: project.undo(id, preview=True),
            Change.NOTHING,
            ask,
            self._show_problem,
        )

    def _show_problem(self, error: AnnotoolError) -> None:
        self._problem.say(str(error), "warning")
