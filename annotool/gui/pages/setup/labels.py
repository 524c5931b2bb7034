"""Editing a task's labels, from adding to splitting and retiring them, or setting a scale."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QKeyEvent, QPainter, QPixmap
from PySide6.QtWidgets import (
    QColorDialog,
    QHeaderView,
    QLineEdit,
    QPlainTextEdit,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from annotool.gui.editors.keys import ENTER, label_keys
from annotool.gui.jobs import Runner
from annotool.gui.pages.setup.task import ScaleFields
from annotool.gui.theme import GAP, LABEL_COLOURS, label_colours, theme
from annotool.gui.widgets import (
    STRETCH,
    Banner,
    Button,
    Card,
    CheckBox,
    Choice,
    Dialog,
    IconButton,
    MenuButton,
    Text,
    column,
    form,
    holding,
    literal_tip,
    row,
)
from annotool.gui.widgets.layout import Part
from annotool.gui.widgets.table import DataTable
from annotool.gui.workspace import Change, Workspace
from annotool.kinds import kind_named
from annotool.model.errors import AnnotoolError
from annotool.model.messages import counted
from annotool.model.task import Task
from annotool.workflow.revising import USE_COLUMNS, LabelUse, RetiredLabel, split_names
from annotool.workflow.setup import Setup

# Each column's heading, and the attribute of `Label` that it holds.
_COLUMNS = {"Label": "name", "Key": "key", "Description, shown to annotators": "description"}
_NAME, _KEY, _DESCRIPTION = range(3)


class LabelTable(QTableWidget):
    # The label's name, the attribute, and what was typed.
    edited = Signal(str, str, str)

    def __init__(self) -> None:
        super().__init__(0, len(_COLUMNS))
        self._names: tuple[str, ...] = ()
        self.setAccessibleName("Labels")
        self.setHorizontalHeaderLabels(list(_COLUMNS))
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setHighlightSections(False)
        header.setSectionResizeMode(_DESCRIPTION, QHeaderView.ResizeMode.Stretch)
        self.itemChanged.connect(self._announce)
        theme().changed.connect(self._fit)
        self._fit()

    @property
    def chosen(self) -> str | None:
        return self._names[self.currentRow()] if self.currentRow() >= 0 else None

    def choose(self, name: str) -> None:
        self.setCurrentCell(self._names.index(name), max(self.currentColumn(), _NAME))

    def show_task(self, task: Task) -> None:
        """Cells change in place, so that one which is being typed into stays open."""
        chosen, self._names = self.chosen, task.label_names
        colours, keys = label_colours(task), label_keys(task.labels)
        with QSignalBlocker(self):
            self.setRowCount(len(task.labels))
            for position, label in enumerate(task.labels):
                self._put(position, _NAME, label.name).setIcon(swatch(colours[label.name]))
                shown_key = "retired" if label.retired else keys.get(label.name, "")
                key = self._put(position, _KEY, shown_key)
                flags, editable = key.flags(), Qt.ItemFlag.ItemIsEditable
                key.setFlags(flags & ~editable if label.retired else flags | editable)
                font = self.font()
                font.setStrikeOut(label.retired)
                self._put(position, _NAME, label.name).setFont(font)
                key.setToolTip("Type a letter or digit, or clear it for an automatic key.")
                description = self._put(position, _DESCRIPTION, label.description)
                description.setToolTip(literal_tip(label.description))
        if self._names and (chosen in self._names or self.currentRow() < 0):
            self.choose(chosen if chosen in self._names else self._names[0])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER and self.state() != QTableWidget.State.EditingState:
            self.edit(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _put(self, row: int, column: int, text: str) -> QTableWidgetItem:
        cell = self.item(row, column)
        if cell is None:
            self.setItem(row, column, cell := QTableWidgetItem())
        cell.setText(text)
        return cell

    def _announce(self, cell: QTableWidgetItem) -> None:
        attribute = list(_COLUMNS.values())[cell.column()]
        self.edited.emit(self._names[cell.row()], attribute, cell.text().strip())

    def _fit(self) -> None:
        self.verticalHeader().setDefaultSectionSize(theme().scaled(34))
        self.setColumnWidth(_NAME, theme().scaled(220))
        self.setColumnWidth(_KEY, theme().scaled(76))


def swatch(colour: QColor) -> QIcon:
    pixmap = QPixmap(48, 48)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawRoundedRect(3, 3, 42, 42, 12, 12)
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon


class LabelsTab(QWidget):
    _task: Task

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._collected = Banner("", "info", Button("Make this list final", self._declare))
        self._problem = Banner()
        self._scale = ScaleFields()
        self._scale_state = Text(role="caption", wrap=True)
        self._numbers = Card(
            row(self._scale, Button("Set scale", self._set_scale), STRETCH),
            self._scale_state,
            title="Numbers",
        )
        self._new = QLineEdit(placeholderText="New label")
        self._new.setAccessibleName("New label")
        self._new.returnPressed.connect(self._add)
        self.table = LabelTable()
        self.table.edited.connect(self._edit)
        self.table.currentCellChanged.connect(self._follow_choice)
        self._merge_button = Button("Merge…", self._merge, icon="git-merge")
        self._retire_button = Button("Retire…", self._retire, icon="archive")
        self._on_chosen = holding(
            row(
                IconButton("arrow-up", "Move up", partial(self._move, -1)),
                IconButton("arrow-down", "Move down", partial(self._move, 1)),
                self._colour_button(),
                self._merge_button,
                Button("Split…", self._split, icon="git-fork"),
                self._retire_button,
                Button("Remove", self._remove, icon="trash"),
            )
        )
        self._hint = Text(role="caption", wrap=True)
        adding = row((self._new, 2), Button("Add", self._add), STRETCH, self._on_chosen)
        parts = (self._collected, self._numbers, adding, self._problem, (self.table, 1), self._hint)
        self.setLayout(column(*parts, gap=GAP + 2))

    def show_task(self, task: Task) -> None:
        self._task = task
        kind = kind_named(task.kind)
        ordered = "scale" in kind.task_settings
        self.table.show_task(task)
        self._follow_choice()
        self._on_chosen.setEnabled(bool(task.labels))
        self._merge_button.setEnabled(len(task.labels) > 1)
        self._collected.say(
            "These labels were collected from files, so their order means nothing and an import "
            "may add more."
            if task.labels and not task.declared
            else ""
        )
        self._numbers.setVisible(ordered and not task.labels)
        self._scale.show_scale(task.scale or kind.usual_scale)
        state = "" if task.scale else "No scale is set, so any number is accepted. "
        self._scale_state.setText(f"{state}To rate with words instead, add labels below.")
        order = "Labels run from lowest to highest. " if ordered else ""
        self._hint.setText(f"{order}Double-click a cell to change it. Answers follow a new name.")

    def _colour_button(self) -> MenuButton:
        button = MenuButton("Colour", icon="palette")
        for name, colour in LABEL_COLOURS.items():
            button.add(name, partial(self._set_colour, colour)).setIcon(swatch(QColor(colour)))
        button.menu().addSeparator()
        button.add("Other…", self._pick_colour)
        button.add("Automatic", partial(self._set_colour, ""))
        return button

    def _change(self, edit: Callable[[Setup, str], Task]) -> bool:
        """Save at once. A refusal shows above the table, which goes back to what is stored."""
        try:
            self._task = self._workspace.operations.write(
                lambda project: edit(project.setup, self._task.name), Change.TASKS
            )
            self._problem.say("")
        except AnnotoolError as error:
            self._problem.say(str(error), "danger")
        self.table.show_task(self._task)
        return not self._problem.text()

    def _add(self) -> None:
        # Lines pasted from a spreadsheet are a label each.
        for name in filter(str.strip, self._new.text().splitlines()):
            if not self._change(partial(_with_label, name=name, had_scale=bool(self._task.scale))):
                return
            self.table.choose(self._task.label_names[-1])
        self._new.clear()
        self._new.setFocus()

    def _edit(self, name: str, attribute: str, text: str) -> None:
        if attribute == "name":
            self._change(lambda setup, task: setup.rename_label(task, name, text))
        else:
            self._change(lambda setup, task: setup.change_label(task, name, **{attribute: text}))

    def _set_colour(self, colour: str) -> None:
        if name := self.table.chosen:
            self._edit(name, "colour", colour)

    def _pick_colour(self) -> None:
        if name := self.table.chosen:
            colour = QColorDialog.getColor(label_colours(self._task)[name], self)
            if colour.isValid():
                self._set_colour(colour.name())

    def _move(self, places: int) -> None:
        names, place = list(self._task.label_names), self.table.currentRow()
        if 0 <= place + places < len(names):
            names.insert(place + places, names.pop(place))
            self._change(lambda setup, task: setup.change_task(task, labels=names))

    def _declare(self) -> None:
        self._change(lambda setup, task: setup.change_task(task, declared=True))

    def _set_scale(self) -> None:
        if self._change(lambda setup, task: setup.change_task(task, scale=self._scale.scale())):
            self._workspace.toast("The scale is set")

    def _remove(self) -> None:
        name = self.table.chosen
        if name and self._change(lambda setup, task: setup.remove_label(task, name)):
            self._workspace.toast(f"Removed the label {name}")

    def _merge(self) -> None:
        name, task = self.table.chosen or "", self._task.name
        target = Choice("Into", [other for other in self._task.label_names if other != name])
        warning = Text(
            f"Every answer with “{name}” will then read as the label below. You can undo this on "
            "the History page.",
            wrap=True,
        )
        if Dialog(self, f"Merge “{name}”", warning, form({"Into": target}), action="Merge").ask():
            into = target.value
            self._workspace.operations.write_later(
                "Merging labels",
                lambda project, _: project.setup.merge_labels(task, name, into),
                Change.TASKS | Change.ANSWERS | Change.GOLD,
                lambda _: self._workspace.toast(f"Merged {name} into {into}"),
            )

    def _follow_choice(self) -> None:
        retired = self.table.chosen in self._task.retired_labels
        self._retire_button.setText("Restore" if retired else "Retire…")

    def _retire(self) -> None:
        name, task = self.table.chosen or "", self._task.name
        if name in self._task.retired_labels:
            self._change(lambda setup, task: setup.restore_label(task, name))
            return
        redo = CheckBox("Send these answers back for a redo")
        message = QLineEdit(f"The label “{name}” is no longer used. Please choose another.")
        redo.setChecked(True)
        redo.toggled.connect(message.setEnabled)
        text = (
            "Desks stop offering it, and no item is gold with it. Agreement so far stays as it is."
        )
        if self._ask_about(name, "Retire", text, redo, form({"Message": message})):
            said = message.text() if redo.isChecked() else None
            self._revise(lambda setup: setup.retire_label(task, name, message=said))

    def _split(self) -> None:
        name, task = self.table.chosen or "", self._task.name
        parts = QPlainTextEdit(placeholderText="One label per line", tabChangesFocus=True)
        parts.setFixedHeight(theme().scaled(84))
        message = QLineEdit(placeholderText="By default, it says how the label was split")

        def names() -> list[str]:
            return split_names([line for line in parts.toPlainText().splitlines() if line.strip()])

        text = "It is retired, and its answers go back to their annotators to choose again."
        fields = form({"Into": parts, "Message": message})
        if self._ask_about(name, "Split", text, fields, check=names):
            into, said = names(), message.text().strip() or None
            self._revise(lambda setup: setup.split_label(task, name, into, message=said))

    def _ask_about(
        self,
        name: str,
        verb: str,
        text: str,
        *parts: Part,
        check: Callable[[], object] | None = None,
    ) -> bool:
        """Ask in a dialog that lists the label's answers."""
        task, count = self._task.name, Text("Looking for its answers…", "muted")
        table = DataTable("Answers with this label")
        table.setFixedHeight(theme().scaled(180))
        table.hide()
        shown = (Text(text, wrap=True), count, table, *parts)
        dialog = Dialog(self, f"{verb} “{name}”", *shown, action=verb, on_accept=check, width=560)

        def show(uses: Sequence[LabelUse]) -> None:
            count.setText(f"{counted(len(uses), 'answer has', 'answers have')} this label.")
            table.show_rows(USE_COLUMNS, uses)
            table.setVisible(bool(uses))

        self._workspace.operations.read_later(
            Runner(dialog), lambda project, _: project.setup.answers_with_label(task, name), show
        )
        return dialog.ask()

    def _revise(self, work: Callable[[Setup], RetiredLabel]) -> None:
        self._workspace.operations.write_later(
            "Changing the labels",
            lambda project, _: work(project.setup),
            Change.ALL,
            lambda done: self._workspace.announce(done.summary, done.notices),
        )


def _with_label(setup: Setup, task: str, name: str, had_scale: bool) -> Task:
    if had_scale:
        return setup.change_task(task, labels=[name], scale=None)
    return setup.add_label(task, name)
