"""The dialog that plans the next batch, and hands out exactly what it shows."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit, QSpinBox, QWidget

from annotool.gui.jobs import Runner
from annotool.gui.report import ReportView
from annotool.gui.theme import MARGIN
from annotool.gui.widgets import (
    STRETCH,
    CheckList,
    Choice,
    Dialog,
    ProgressStrip,
    Text,
    column,
    form,
    row,
)
from annotool.gui.workspace import Change, Workspace
from annotool.model.errors import AnnotoolError
from annotool.model.typed_text import comma_separated
from annotool.workflow import briefs

if TYPE_CHECKING:
    from annotool.workflow.planning.result import BatchPlan

_PLAN_AFTER_MS = 300
_ABOUT = (
    "A random share comes first, so that agreement stays unbiased. Then come unanswered items, "
    "and those most in doubt, which go to the most reliable annotator who has room."
)


def plan_next_batch(
    workspace: Workspace, parent: QWidget, done: Callable[[BatchPlan], None]
) -> None:
    dialog = PlanDialog(workspace, parent)
    if dialog.ask() and dialog.plan:
        work = partial(briefs.hand_out_plan, plan=dialog.plan, batch=dialog.batch_name)
        workspace.operations.write_in_worker("Assigning", work, Change.TEAM, done)


class PlanDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        # What is on show, while it fits the fields.
        self.plan: BatchPlan | None = None
        self._operations = workspace.operations
        names, samples = workspace.operations.read(lambda p: (p.team.active(), p.samples.names))
        self._task = Choice("Task", [task.name for task in workspace.tasks])
        self._task.value = workspace.task.name if workspace.task else None
        self._sample = Choice("Items", {"All items": None, **{f"Sample: {s}": s for s in samples}})
        self._count = QSpinBox(minimum=1, maximum=1_000_000, value=50)
        self._max_load = QSpinBox(maximum=1_000_000)
        self._max_load.setSpecialValueText("Even shares")
        self._people = CheckList("Annotators")
        self._people.show_names(names, names)
        self._newcomers = QLineEdit(placeholderText="Names, with commas")
        self._batch = QLineEdit(placeholderText="Numbered")
        fields = form(
            {
                "Task": self._task,
                "Items": self._sample,
                "Answers": self._count,
                "Maximum load": self._max_load,
                "To": self._people,
                "New annotators": self._newcomers,
                "Batch name": self._batch,
            }
        )
        fields.setRowVisible(self._task, len(workspace.tasks) > 1)
        fields.setRowVisible(self._sample, bool(samples))
        self._report = ReportView(workspace)
        self._runner = Runner(parent)
        asked = column(fields, Text(_ABOUT, "muted", wrap=True), STRETCH)
        shown = column(ProgressStrip(self._runner), (self._report, 1))
        both = row((asked, 1), (shown, 2), gap=MARGIN)
        super().__init__(parent, "Plan the next batch", (both, 1), action="Hand out", width=960)
        self._runner.setParent(self)
        self.resize(parent.window().size() * 0.88)
        self._soon = QTimer(self, singleShot=True, interval=_PLAN_AFTER_MS)
        self._soon.timeout.connect(self._work_out)
        for signal in (
            *(self._task.chosen, self._sample.chosen),
            *(self._count.valueChanged, self._max_load.valueChanged),
            *(self._people.itemChanged, self._newcomers.textChanged),
        ):
            signal.connect(self._plan_soon)
        self.finished.connect(self._stop)
        self._work_out()

    @property
    def batch_name(self) -> str | None:
        return self._batch.text().strip() or None

    def _stop(self) -> None:
        self._soon.stop()
        self._runner.drop()

    def _forget(self) -> None:
        self._stop()
        self.plan = None
        self.action_button.setEnabled(False)
        self._report.setEnabled(False)

    def _plan_soon(self) -> None:
        self._forget()
        self._soon.start()

    def _work_out(self) -> None:
        self._forget()
        work = partial(
            briefs.plan_batch,
            n=self._count.value(),
            annotators=self._people.ticked + comma_separated(self._newcomers.text()),
            max_load=self._max_load.value() or None,
            sample=self._sample.value,
            task=self._task.value,
        )
        self._operations.read_in_worker(self._runner, work, self._show, self._refuse)

    def _show(self, plan: BatchPlan) -> None:
        self.plan = plan
        self.problem.say("")
        self._report.setEnabled(True)
        self._report.show_result(plan)
        self.action_button.setEnabled(bool(plan.items))

    def _refuse(self, error: AnnotoolError) -> None:
        self.problem.say(str(error), "warning")
