"""The Assign dialog, which counts what it would hand out before it does."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit, QSpinBox, QWidget

from annotool.gui.jobs import Runner
from annotool.gui.theme import MARGIN
from annotool.gui.widgets import (
    STRETCH,
    CheckBox,
    CheckList,
    Choice,
    Dialog,
    Text,
    column,
    form,
    holding,
    row,
)
from annotool.gui.widgets.table import DataTable
from annotool.gui.workspace import Change, Workspace
from annotool.model.errors import AnnotoolError, InputError
from annotool.model.messages import counted
from annotool.model.typed_text import comma_separated

if TYPE_CHECKING:
    from annotool.workflow.team.api import Team
    from annotool.workflow.team.plan import AssignResult

_COUNT_AFTER_MS = 250

_SHARE_OUT = "Share items out"
_PRACTISE = "Practice"
_ASK_AGAIN = "One more opinion on disputes"
_HAND_OVER = "Hand over undone work"
_REPEAT = "Hidden repeats"
_ABOUT = {
    _SHARE_OUT: "Shares are even between people and between pairs. Below 100% overlap, the other "
    "items get one annotator. Controls are decided items, mixed in unmarked.",
    _PRACTISE: "Everyone tries the same decided items, and sees the right answer and its reason "
    "after each try. Practice counts in no figure.",
    _ASK_AGAIN: "Each disputed item goes to one of these annotators who has not had it.",
    _HAND_OVER: "What this annotator has not started goes to the others.",
    _REPEAT: "That share of each one's items comes up a second time, unmarked. It measures how "
    "well annotators agree with themselves, and never counts as a vote.",
}


def assign_work(
    workspace: Workspace,
    parent: QWidget,
    done: Callable[[AssignResult], None],
    sample: str | None = None,
    ids: Sequence[str] | None = None,
) -> None:
    """`ids` are the items to assign, in place of a choice of samples."""
    dialog = AssignDialog(workspace, parent, sample, ids)
    if dialog.ask():
        work = dialog.work(preview=False)
        workspace.operations.write_later(
            "Assigning", lambda project, _: work(project.team), Change.TEAM, done
        )


class AssignDialog(Dialog):
    def __init__(
        self, workspace: Workspace, parent: QWidget, sample: str | None, ids: Sequence[str] | None
    ) -> None:
        self._operations, self._ids = workspace.operations, ids
        names, samples = workspace.operations.read(lambda p: (p.team.active(), p.samples.names))
        self._people = CheckList("Annotators")
        self._people.show_names(names, names)
        everyone = CheckBox("Everyone", checked=True)
        everyone.clicked.connect(lambda on: self._people.show_names(names, names if on else ()))
        self._people.itemChanged.connect(
            lambda: everyone.setChecked(len(self._people.ticked) == len(names))
        )
        self._newcomers = QLineEdit(placeholderText="Names, with commas between them")
        self._batch = QLineEdit(placeholderText="Numbered, unless you name it")
        choices = {"All items": None, **{f"Sample: {name}": name for name in samples}}
        self._sample = Choice("Items", {counted(len(ids), "chosen item"): None} if ids else choices)
        self._sample.value = sample
        self._per_item = _spin_box(1, 99, 2)
        self._overlap = _spin_box(0, 100, 100, " %")
        self._controls = _spin_box(0, 9999, 0)
        self._practice = _spin_box(1, 9999, 10)
        tasks = [task.name for task in workspace.tasks]
        self._task = Choice("Tasks", {"All tasks": None, **{name: name for name in tasks}})
        self._leaver = Choice("From", workspace.operations.read(lambda p: p.annotators))
        self._repeats = _spin_box(1, 100, 5, " %")
        self._step = Choice("Step", [_SHARE_OUT, _PRACTISE] if ids else list(_ABOUT))
        self._about = Text(role="muted", wrap=True)
        self._summary = Text(wrap=True)
        self._counts = DataTable("Counts")
        batched = set(_ABOUT) - {_HAND_OVER}
        # Each field, and the steps that have it.
        self._fields: dict[str, tuple[QWidget, set[str]]] = {
            "Step": (self._step, set(_ABOUT)),
            "Batch name": (self._batch, batched),
            "Tasks": (self._task, batched if len(tasks) > 1 else set()),
            "Items": (self._sample, {_SHARE_OUT, _PRACTISE} if ids else {_SHARE_OUT}),
            "Annotators per item": (self._per_item, {_SHARE_OUT}),
            "Overlap": (self._overlap, {_SHARE_OUT}),
            "Control items": (self._controls, {_SHARE_OUT}),
            "Practice items": (self._practice, set() if ids else {_PRACTISE}),
            "From": (self._leaver, {_HAND_OVER}),
            "Share": (self._repeats, {_REPEAT}),
            "To": (holding(column(everyone, self._people)), set(_ABOUT) if names else set()),
            "New annotators": (self._newcomers, set(_ABOUT)),
        }
        self._form = form({name: field for name, (field, _) in self._fields.items()})
        counts = column(self._about, self._summary, (self._counts, 1))
        super().__init__(
            parent,
            "Assign work",
            row((column(self._form, STRETCH), 3), (counts, 2), gap=MARGIN),
            action="Assign",
            on_accept=self._check,
            width=880,
        )
        self._runner = Runner(self)
        self._soon = QTimer(self, singleShot=True, interval=_COUNT_AFTER_MS)
        self._soon.timeout.connect(self._count)
        for signal in (
            *(box.valueChanged for box in self.findChildren(QSpinBox)),
            *(field.textChanged for field in (self._newcomers, self._batch)),
            self._people.itemChanged,
            everyone.clicked,
        ):
            signal.connect(self._count_soon)
        for choice in self.findChildren(Choice):
            choice.chosen.connect(self._show_step)
        self.finished.connect(self._soon.stop)
        self._show_step()
        if not names:
            self._newcomers.setFocus()

    def work(self, *, preview: bool) -> Callable[[Team], AssignResult]:
        """What was asked for, with no further need of the dialog."""
        names, leaver, ids = self._names(), self._leaver.value, self._ids
        batch = self._batch.text().strip() or None
        common: dict[str, Any] = {"task": self._task.value, "batch": batch, "preview": preview}
        sharing: dict[str, Any] = {
            "per_item": self._per_item.value(),
            "overlap": self._overlap.value() / 100,
            "sample": self._sample.value,
            "controls": self._controls.value(),
        }
        repeats, practice = self._repeats.value() / 100, None if ids else self._practice.value()
        steps: dict[str, Callable[[Team], AssignResult]] = {
            _SHARE_OUT: lambda team: team.assign(names, items=ids, **sharing, **common),
            _PRACTISE: lambda team: team.practise(names, practice, items=ids or (), **common),
            _ASK_AGAIN: lambda team: team.ask_again(names, **common),
            _HAND_OVER: lambda team: team.reassign(leaver, names, preview=preview),
            _REPEAT: lambda team: team.repeat(names, repeats, **common),
        }
        return steps[self._step.value]

    def _show_step(self) -> None:
        self._about.setText(_ABOUT[self._step.value])
        for field, steps in self._fields.values():
            self._form.setRowVisible(field, self._step.value in steps)
        self._count()

    def _count_soon(self) -> None:
        self._runner.drop()
        self._say("Counting…")
        self._soon.start()

    def _count(self) -> None:
        self._soon.stop()
        try:
            self._check()
        except InputError as error:
            self._runner.drop()
            self._say(str(error))
            return
        self._say("Counting…")
        work = self.work(preview=True)
        self._operations.read_later(
            self._runner, lambda project, _: work(project.team), self._show_counts, self._refuse
        )

    def _say(self, summary: str, rows: Sequence[Any] = ()) -> None:
        self.problem.say("")
        self.action_button.setEnabled(True)
        self._summary.setText(summary)
        self._counts.show_rows(("Annotator", "Added", "To do"), rows)

    def _show_counts(self, result: AssignResult) -> None:
        self._say(" ".join([result.summary, *map(str, result.notices)]), result.annotators)
        self.action_button.setEnabled(result.added > 0)

    def _refuse(self, error: AnnotoolError) -> None:
        self._say("")
        self.problem.say(str(error), "warning")
        self.action_button.setEnabled(not isinstance(error, InputError))

    def _check(self) -> None:
        people = len(set(self._names()))
        if not people:
            raise InputError("no_annotators", "Tick or name at least one annotator.")
        if self._step.value == _SHARE_OUT and people < self._per_item.value():
            raise InputError(
                "too_few_annotators", "Choose more annotators, or fewer annotators per item."
            )

    def _names(self) -> list[str]:
        return self._people.ticked + comma_separated(self._newcomers.text())


def _spin_box(low: int, high: int, value: int, suffix: str = "") -> QSpinBox:
    return QSpinBox(minimum=low, maximum=high, value=value, suffix=suffix)
