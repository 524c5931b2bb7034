"""The Team page: progress by person, assignments, packages and their conflicts."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QSpinBox,
    QWidget,
)

from annotool.gui.page import Page
from annotool.gui.report import ReportView
from annotool.gui.theme import theme
from annotool.gui.widgets import (
    Banner,
    Button,
    Card,
    CheckBox,
    Choice,
    Dialog,
    EmptyState,
    Text,
    choose_files,
    choose_folder,
    column,
    form,
    holding,
)
from annotool.gui.widgets.table import DataTable
from annotool.gui.workspace import Change, Workspace
from annotool.model.answers import Conflict
from annotool.model.defaults import PROJECT_SUFFIX
from annotool.model.errors import InputError
from annotool.model.messages import counted, shortened
from annotool.model.typed_text import comma_separated, evenly_spaced
from annotool.workflow.team.packages import COLUMNS, MergeResult, conflict_row
from annotool.workflow.team.packing import PackageContents
from annotool.workflow.team.status import StatusResult

if TYPE_CHECKING:
    from annotool.workflow.team import Team
    from annotool.workflow.team.assigning import AssignResult


_SHARE_OUT = "Share items out"
_ASK_AGAIN = "One more opinion on disputes"
_HAND_OVER = "Hand over undone work"
_REPEAT = "Hidden repeats"
_ABOUT = {
    _SHARE_OUT: "Shares are even between people and between pairs. Below 100% overlap, the other "
    "items get one annotator.",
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
) -> None:
    dialog = AssignDialog(workspace, parent, sample)
    if dialog.ask():
        work = dialog.work()
        workspace.operations.write_later(
            "Assigning", lambda project, _: work(project.team), Change.TEAM, done
        )


class AssignDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget, sample: str | None) -> None:
        names, samples = workspace.operations.read(lambda p: (p.annotators, p.samples.names))
        self._people = _check_list("Annotators", names)
        everyone = CheckBox("Everyone", checked=True)
        everyone.clicked.connect(self._tick_all)
        self._people.itemChanged.connect(
            lambda: everyone.setChecked(len(self._ticked()) == len(names))
        )
        self._newcomers = QLineEdit(placeholderText="Names, with commas between them")
        self._sample = Choice("Items", {"All items": None, **{f"Sample: {s}": s for s in samples}})
        self._sample.value = sample
        self._per_item = _spin_box(1, 99, 2)
        self._overlap = _spin_box(0, 100, 100, " %")
        self._task = Choice("Task", [task.name for task in workspace.tasks])
        self._task.value = workspace.task and workspace.task.name
        self._leaver = Choice("From", names)
        self._repeats = _spin_box(1, 100, 5, " %")
        self._step = Choice("Step", list(_ABOUT))
        self._step.chosen.connect(self._show_step)
        self._about = Text(role="muted", wrap=True)
        self._fields: dict[str, dict[str, QWidget]] = {
            _SHARE_OUT: {
                "Items": self._sample,
                "Annotators per item": self._per_item,
                "Overlap": self._overlap,
            },
            _ASK_AGAIN: {"Task": self._task},
            _HAND_OVER: {"From": self._leaver},
            _REPEAT: {"Share": self._repeats},
        }
        self._form = form(
            {
                "Step": self._step,
                **{name: field for own in self._fields.values() for name, field in own.items()},
                **({"To": holding(column(everyone, self._people))} if names else {}),
                "New annotators": self._newcomers,
            }
        )
        super().__init__(
            parent,
            "Assign work",
            self._form,
            self._about,
            action="Assign",
            on_accept=self._check,
            width=560,
        )
        self._show_step(_SHARE_OUT)

    def work(self) -> Callable[[Team], AssignResult]:
        """What was asked for, with no further need of the dialog."""
        names, task, leaver = self._names(), self._task.value, self._leaver.value
        sample, overlap = self._sample.value, self._overlap.value() / 100
        per_item, repeats = self._per_item.value(), self._repeats.value() / 100
        steps: dict[str, Callable[[Team], AssignResult]] = {
            _SHARE_OUT: lambda team: team.assign(
                names, per_item=per_item, overlap=overlap, sample=sample
            ),
            _ASK_AGAIN: lambda team: team.ask_again(names, task=task),
            _HAND_OVER: lambda team: team.reassign(leaver, names),
            _REPEAT: lambda team: team.repeat(names, repeats),
        }
        return steps[self._step.value]

    def _show_step(self, chosen: str) -> None:
        self._about.setText(_ABOUT[chosen])
        for step, fields in self._fields.items():
            for field in fields.values():
                self._form.setRowVisible(field, step == chosen)

    def _check(self) -> None:
        people = len(set(self._names()))
        if not people:
            raise InputError("no_annotators", "Tick or name at least one annotator.")
        if self._step.value == _SHARE_OUT and people < self._per_item.value():
            raise InputError(
                "too_few_annotators", "Choose more annotators, or fewer annotators per item."
            )

    def _names(self) -> list[str]:
        return self._ticked() + comma_separated(self._newcomers.text())

    def _ticked(self) -> list[str]:
        entries = map(self._people.item, range(self._people.count()))
        return [entry.text() for entry in entries if entry.checkState() == Qt.CheckState.Checked]

    def _tick_all(self, ticked: bool) -> None:
        state = Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked
        # Or each of a crowd's entries would set off a count of them all.
        with QSignalBlocker(self._people):
            for entry in map(self._people.item, range(self._people.count())):
                entry.setCheckState(state)


def _check_list(name: str, entries: list[str]) -> QListWidget:
    view = QListWidget()
    view.setAccessibleName(name)
    view.setFixedHeight(theme().scaled(140))
    # Or its rows are measured without the style sheet's padding.
    view.ensurePolished()
    for entry in entries:
        QListWidgetItem(entry, view).setCheckState(Qt.CheckState.Checked)
    return view


def _spin_box(low: int, high: int, value: int, suffix: str = "") -> QSpinBox:
    return QSpinBox(minimum=low, maximum=high, value=value, suffix=suffix)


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


class TeamPage(Page):
    title = "Team"
    purpose = "Hand the work out, follow it, and get it back."
    watches = Change.ITEMS | Change.ANSWERS | Change.TASKS | Change.TEAM
    per_task = False

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._conflicts: list[Conflict] = []
        self._outcome = Banner()
        self._conflict_banner = Banner("", "warning", Button("Settle…", self._settle))
        self._report = ReportView(workspace)
        self._report.loaded.connect(self._show_conflicts)
        self._pack_button = Button(
            "Pack…", self._pack, icon="package", tip="For work on another machine"
        )
        self._assign_button = Button("Assign…", self._assign, icon="users", role="primary")
        merge = Button("Merge…", self._merge, icon="git-merge", tip="Take packages back")
        for button in (self._pack_button, merge, self._assign_button):
            self.toolbar.addWidget(button)
        self.body.addWidget(self._outcome)
        self.body.addWidget(self._conflict_banner)
        self.body.addWidget(self._report, 1)

    def refresh(self) -> None:
        has_items, people = self.operations.read(lambda p: (len(p.items) > 0, p.annotators))
        self._assign_button.setEnabled(has_items)
        self._pack_button.setEnabled(has_items and bool(self.workspace.tasks))
        if not has_items:
            advice = "Import items, and then share them among your annotators here."
            self._explain("Nothing to hand out yet", advice, "Import…", self.workspace.import_files)
        elif not people:
            advice = (
                "Name your annotators, and share the items among them. Until you do, whoever "
                "opens Annotate gets every item."
            )
            self._explain("Who will label?", advice, "Assign…", self._assign)
        else:
            self._report.load(lambda project, progress: project.team.status(progress=progress))

    def _explain(self, title: str, advice: str, step: str, take_it: Callable[[], None]) -> None:
        button = Button(step, take_it, role="primary")
        self._report.show_empty(EmptyState("users", title, advice, button))

    def _show_conflicts(self, status: StatusResult) -> None:
        self._conflicts = list(status.conflicts)
        count = counted(len(self._conflicts), "answer was", "answers were")
        self._conflict_banner.say(
            f"{count} edited in two copies." if self._conflicts else "", "warning"
        )

    def _assign(self) -> None:
        assign_work(
            self.workspace,
            self,
            lambda result: self._say(result.summary, *(n.message for n in result.notices)),
        )

    def _pack(self) -> None:
        names = self.operations.read(lambda project: project.team.with_work())
        if not names:
            self._outcome.say("Assign items to your annotators first.", "warning")
            return
        self.operations.write_later(
            "Looking at the items",
            lambda project, _: project.team.preview_package(*names),
            Change.NOTHING,
            lambda contents: self._confirm_packing(names, contents),
        )

    def _confirm_packing(self, names: list[str], contents: PackageContents) -> None:
        whom = Choice("For", {"Everyone": names, **{name: [name] for name in names}})
        about = (
            "Each package holds one annotator's items, and nothing of others' answers or the gold. "
            "Here is a sample item, as it will be packed."
        )
        sample = column()
        for name, example in contents.rows:
            sample.addWidget(Text(name, "caption"))
            sample.addWidget(Text(example, wrap=True, selectable=True))
        dialog = Dialog(
            self,
            "Pack work",
            Text(about, "muted", wrap=True),
            Card(sample),
            Text(contents.caption, wrap=True),
            form({"For": whom}),
            action="Choose a folder…",
            width=640,
        )
        if not dialog.ask():
            return
        chosen = whom.value
        if folder := choose_folder(self, "Where should the packages go?"):
            self._write_packages(chosen, folder)

    def _write_packages(self, names: list[str], folder: Path) -> None:
        self.operations.write_later(
            "Packing",
            lambda project, progress: project.team.pack_all(names, folder, progress=progress),
            Change.NOTHING,
            lambda packed: self._say(
                f"Wrote {counted(len(packed), 'package')} to {folder}.",
                "Each annotator opens theirs in annotool, and returns it with “Send my answers”.",
            ),
        )

    def _merge(self) -> None:
        if paths := choose_files(self, "Packages to merge", {"Packages": f"*{PROJECT_SUFFIX}"}):
            preview_merge(self.workspace, self, paths, lambda result: self._say(result.summary))

    def _settle(self) -> None:
        ConflictDialog(self.workspace, self, self._conflicts).ask()

    def _say(self, *sentences: str) -> None:
        self._outcome.say(" ".join(sentences), "success")
