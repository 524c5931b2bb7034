"""A task's name and kind, and what the desk shows for it."""

from dataclasses import astuple
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from annotool.formats.cell_parsing import number_in
from annotool.gui.jobs import Runner
from annotool.gui.theme import GAP, theme
from annotool.gui.widgets import (
    STRETCH,
    Banner,
    Button,
    Card,
    CheckList,
    Choice,
    Dialog,
    Text,
    column,
    confirm,
    form,
    row,
    scrolling,
    set_tip,
)
from annotool.gui.workspace import Change, Workspace
from annotool.kinds import KINDS, kind_named
from annotool.kinds.cells import number_text
from annotool.kinds.tokens import TAG_COLUMNS
from annotool.model.errors import AnnotoolError, InputError
from annotool.model.items import TEXT, Item
from annotool.model.media import media_fields
from annotool.model.messages import listed
from annotool.model.task import Scale, Task
from annotool.workflow.browsing import field_names
from annotool.workflow.desk import shown_fields

_LABELS_HEIGHT = 110
_ORDERS = {"Shuffled for each annotator": False, "As in the file": True}


class ScaleFields(QWidget):
    def __init__(self) -> None:
        super().__init__()
        low, high, step = self._fields = [_field(name) for name in ("Lowest", "Highest", "Step")]
        set_tip(step, "A step of 0 allows any number in the range.")
        self.setLayout(row(Text("From"), low, Text("to"), high, Text("in steps of"), step, STRETCH))

    def show_scale(self, scale: Scale) -> None:
        for field, number in zip(self._fields, astuple(scale), strict=True):
            field.setText(number_text(float(number)))

    def scale(self) -> Scale:
        return Scale(*(_number(field.text()) for field in self._fields))


def _number(text: str) -> float:
    if (number := number_in(text)) is None:
        raise InputError("not_a_number", "{text!r} is not a number.", text=text)
    return number


def _field(name: str) -> QLineEdit:
    field = QLineEdit()
    field.setAccessibleName(name)
    field.setFixedWidth(theme().scaled(64))
    return field


def _first_item(workspace: Workspace) -> Item | None:
    return workspace.operations.read(lambda p: p.items_by_index[0] if len(p.items) else None)


def _usual_fields(task: Task, item: Item | None) -> list[str]:
    """What the desk shows of such an item while the task names no fields."""
    shown = shown_fields([task], item) if item else {}
    if item and media_fields(item):
        return list(shown)
    further = [name for name in shown if item and name in item.fields]
    return [*kind_named(task.kind).default_fields, *further]


class TaskTab(QWidget):
    _task: Task

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._runner = Runner(self)
        self._available: list[str] | None = None
        self._problem = Banner()
        self._name = QLineEdit()
        self._name.editingFinished.connect(self._rename)
        self._kind = Choice("Kind", {kind.title: kind.name for kind in KINDS.values()})
        self._kind.chosen.connect(lambda kind: self._change(kind=kind))
        self._description = Text(role="caption", wrap=True)
        self._order = Choice("Order of items", _ORDERS)
        self._order.chosen.connect(lambda file_order: self._change(file_order=file_order))
        self._start = Choice("Start from")
        self._start.chosen.connect(lambda field: self._change(start_from=field))
        columns: dict[str, str | None] = {name.upper(): name for name in TAG_COLUMNS}
        self._column = Choice("CoNLL-U column", {"Not set": None} | columns)
        self._column.chosen.connect(lambda name: self._change(column=name))
        self._fields = CheckList("Fields shown", height=190)
        self._fields.setDragDropMode(CheckList.DragDropMode.InternalMove)
        self._fields.itemChanged.connect(self._save_fields, Qt.ConnectionType.QueuedConnection)
        self._fields.model().rowsMoved.connect(
            self._save_fields, Qt.ConnectionType.QueuedConnection
        )
        self._form = form(
            {
                "Name": self._name,
                "Kind": column(self._kind, self._description, gap=2),
                "Order of items": self._order,
                "Start from": self._start,
                "CoNLL-U column": self._column,
            }
        )
        remove = row(
            Button("Archive task…", self._archive, icon="archive"),
            Button("Remove task…", self._remove, icon="trash"),
            STRETCH,
        )
        hint = "Tick what annotators see, and drag to order it. Leave out what would sway them."
        cards = row(
            (Card(self._form, STRETCH, remove, title="Task", gap=GAP + 4), 1),
            (Card(self._fields, Text(hint, "caption", wrap=True), title="Fields shown"), 1),
            gap=GAP + 4,
        )
        self.setLayout(column(self._problem, scrolling(column(cards, STRETCH))))
        workspace.operations.changed.connect(self._follow)

    def show_task(self, task: Task) -> None:
        self._task = task
        kind = kind_named(task.kind)
        self._name.setText(task.name)
        self._kind.value, self._order.value = task.kind, task.file_order
        self._description.setText(kind.description)
        self._form.setRowVisible(self._start, kind.is_written or "start_from" in kind.task_settings)
        self._column.value = task.column
        self._form.setRowVisible(self._column, "column" in kind.task_settings)
        self._show_fields()
        self._load_fields()

    def showEvent(self, event: QShowEvent) -> None:
        self._load_fields()

    def _load_fields(self) -> None:
        """Only once the tab shows, as this reads every item."""
        if self._available is None and self.isVisible():
            self._available = []
            self._workspace.operations.read_later(self._runner, field_names, self._offer_fields)

    def _follow(self, changes: Change) -> None:
        if Change.ITEMS in changes:
            self._available = None

    def _offer_fields(self, names: list[str]) -> None:
        self._available = names
        self._show_fields()

    def _show_fields(self) -> None:
        task = self._task
        shown = task.fields or _usual_fields(task, _first_item(self._workspace))
        names = dict.fromkeys([*shown, TEXT, *(self._available or ())])
        self._start.set_options({"An empty answer": None} | {name: name for name in names})
        self._start.value = task.start_from
        self._fields.show_names(names, shown)

    def _save_fields(self) -> None:
        self._change(fields=self._fields.ticked)

    def _rename(self) -> None:
        if self._name.text() != self._task.name:
            self._change(name=self._name.text())

    def _change(self, **changes: Any) -> None:
        try:
            self._task = self._workspace.operations.write(
                lambda project: project.setup.change_task(self._task.name, **changes), Change.TASKS
            )
            self._workspace.choose_task(self._task.name)
            self._problem.say("")
        except AnnotoolError as error:
            self._problem.say(str(error), "danger")
        self.show_task(self._task)

    def _archive(self) -> None:
        name = self._task.name
        text = (
            "It leaves desks and every page, and keeps its answers and gold. Bring it back with "
            "“Archived tasks” on this page."
        )
        if confirm(self, f"Archive the task “{name}”?", text, "Archive task"):
            self._workspace.operations.write(lambda p: p.setup.archive_task(name), Change.ALL)

    def _remove(self) -> None:
        name = self._task.name
        text = "Its labels and guidelines go with it. A task that has answers can only be archived."
        if confirm(self, f"Remove the task “{name}”?", text, "Remove task", danger=True):
            self._workspace.operations.write(lambda p: p.setup.remove_task(name), Change.TASKS)


class NewTaskDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        self._workspace = workspace
        self._name = QLineEdit(placeholderText="For example: sentiment")
        self._kind = Choice("Kind", {kind.title: kind for kind in KINDS.values()})
        self._description = Text(role="caption", wrap=True)
        self._labels = QPlainTextEdit(tabChangesFocus=True)
        self._labels.setFixedHeight(theme().scaled(_LABELS_HEIGHT))
        self._scale = ScaleFields()
        self._form = form(
            {
                "Name": self._name,
                "Kind": column(self._kind, self._description, gap=2),
                "Labels": self._labels,
                "Numbers": self._scale,
            }
        )
        super().__init__(
            parent, "New task", self._form, action="Add task", on_accept=self._add, width=520
        )
        self._kind.chosen.connect(self._fit_kind)
        self._labels.textChanged.connect(self._enable_scale)
        self._fit_kind()
        self._name.setFocus()

    def _label_names(self) -> list[str]:
        lines = self._labels.toPlainText().splitlines() if self._kind.value.uses_labels else []
        names = [line for line in lines if line.strip()]
        # Nobody means "yes, no" as the only label.
        parts = names[0].split(",") if len(names) == 1 else names
        return [name.strip() for name in parts if name.strip()]

    def _fit_kind(self) -> None:
        kind = self._kind.value
        self._description.setText(kind.description)
        self._labels.setPlaceholderText(
            "One on each line, from lowest to highest. Leave this empty to use numbers."
            if "scale" in kind.task_settings
            else "One on each line. You can add more later."
        )
        self._form.setRowVisible(self._labels, kind.uses_labels)
        self._form.setRowVisible(self._scale, "scale" in kind.task_settings)
        self._scale.show_scale(kind.usual_scale)
        self._enable_scale()
        first = _first_item(self._workspace)
        lacking = [n for n in kind.default_fields if first and n != TEXT and n not in first.fields]
        warning = f"This kind shows the field {listed(lacking)}, which the first item lacks."
        self.problem.say(warning if lacking else "", "warning")
        self.fit_height()

    def _enable_scale(self) -> None:
        self._scale.setEnabled(not self._label_names())

    def _add(self) -> None:
        name, kind, labels = self._name.text(), self._kind.value, self._label_names()
        scale = self._scale.scale() if "scale" in kind.task_settings and not labels else None
        task = self._workspace.operations.write(
            lambda project: project.setup.add_task(name, kind.name, labels, scale=scale),
            Change.TASKS,
        )
        self._workspace.choose_task(task.name)
