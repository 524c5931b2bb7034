"""The samples that the project keeps."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from annotool.gui.browsing import show_items
from annotool.gui.operations import Change
from annotool.gui.pages.team.assigning import assign_work
from annotool.gui.widgets import Button, Card, Text, column, confirm, row, tell
from annotool.gui.widgets.table import DataTable
from annotool.gui.workspace import Workspace
from annotool.model.sample import Sample
from annotool.reports.sampling import SampleList
from annotool.reports.team.assignment import AssignResult

_ROWS_IN_SIGHT = 3


class KeptSamples(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._samples: Sequence[Sample] = ()
        self._table = DataTable("Kept samples")
        self._table.keep_in_sight(_ROWS_IN_SIGHT)
        self._table.selection_opened.connect(lambda items: show_items(workspace, self, items))
        heading = row(
            (Text("Kept samples", "heading"), 1),
            Button("Hand out…", self._hand_out, icon="users", role="quiet"),
            Button("Remove", self._remove, icon="trash", role="quiet"),
        )
        self.setLayout(column(Card(heading, self._table, gap=4, margin=12)))
        self.hide()

    def show_samples(self, samples: Sequence[Sample]) -> None:
        self._samples = samples
        table = SampleList(samples).table()
        self._table.show_rows(table.columns, table.rows)
        self._table.select_row(len(samples) - 1)
        self.setVisible(bool(samples))

    def _hand_out(self) -> None:
        if (chosen := self._table.current_row) is not None:
            assign_work(self._workspace, self, self._show_team, self._samples[chosen].name)

    def _show_team(self, result: AssignResult) -> None:
        tell(self, "Assigned", " ".join([result.summary, *(n.message for n in result.notices)]))
        self._workspace.go_to("team")

    def _remove(self) -> None:
        if (chosen := self._table.current_row) is None:
            return
        name = self._samples[chosen].name
        text = "Its items stay in the project, with all work on them. Their weights are lost."
        if confirm(self, f"Remove the sample {name}?", text, "Remove", danger=True):
            self._workspace.operations.write(lambda p: p.samples.remove(name), Change.SAMPLES)
