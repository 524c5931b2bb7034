"""Declaring the attributes that spans may have, and the types of relation between them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from annotool.gui.theme import GAP
from annotool.gui.widgets import (
    STRETCH,
    Banner,
    Button,
    Card,
    CheckBox,
    Choice,
    Dialog,
    Text,
    ask_text,
    column,
    form,
    holding,
    row,
)
from annotool.gui.widgets.table import DataTable
from annotool.gui.workspace import Change, Workspace
from annotool.kinds.spans import scheme
from annotool.model.errors import AnnotoolError
from annotool.model.task import Attribute, RelationType, Task
from annotool.workflow.setup import Setup

_TYPES = {"flag": "Yes or no", "choice": "One of a list", "text": "A short text"}

# Saves one change to the task of the name that it is given.
Edit = Callable[[Setup, str], Task]


class _List(Card):
    """A table whose actions are each given the number of the chosen row."""

    def __init__(
        self,
        title: str,
        about: str,
        add: Button,
        change: Callable[[int], None],
        remove: Callable[[int], None],
    ) -> None:
        self.table = table = DataTable(title)
        self._on_chosen = holding(
            row(
                Button("Change…", lambda: change(table.current_row or 0), icon="pencil-simple"),
                Button("Remove", lambda: remove(table.current_row or 0), icon="trash"),
            )
        )
        buttons = row(add, STRETCH, self._on_chosen)
        super().__init__(Text(about, "caption", wrap=True), buttons, (table, 1), title=title)
        table.cell_activated.connect(lambda: change(table.current_row or 0))

    def show_rows(self, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        place = self.table.current_row or 0
        self.table.show_rows(header, rows)
        self.table.select_row(min(place, len(rows) - 1))
        self._on_chosen.setEnabled(bool(rows))


class SpanDetailsTab(QWidget):
    _task: Task

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._problem = Banner()
        self.attributes = _List(
            "Attributes",
            "What annotators may say about a span, such as “negated” or the id of an entry.",
            Button("Add attribute…", partial(self._ask_attribute, None), icon="plus"),
            lambda n: self._ask_attribute(self._task.attributes[n]),
            lambda n: self._remove(Setup.remove_attribute, self._task.attributes[n].name),
        )
        self.relations = _List(
            "Relation types",
            "How annotators may link two spans, such as “works for” or “same as”.",
            Button("Add relation type…", partial(self._ask_relation, None), icon="plus"),
            lambda n: self._ask_relation(self._task.relations[n]),
            lambda n: self._remove(Setup.remove_relation, self._task.relations[n].name),
        )
        lists = row((self.attributes, 1), (self.relations, 1), gap=GAP + 4)
        self.setLayout(column(self._problem, (lists, 1)))

    def show_task(self, task: Task) -> None:
        self._task = task
        self.attributes.show_rows(
            ["Attribute", "Value", "Description"],
            [
                [a.name, ", ".join(a.choices) or _TYPES[a.type], a.description]
                for a in task.attributes
            ],
        )
        self.relations.show_rows(
            ["Relation type", "Direction", "Description"],
            [[r.name, "One way" if r.directed else "None", r.description] for r in task.relations],
        )

    def _save(self, edit: Edit) -> Task:
        self._problem.say("")
        self._task = self._workspace.operations.write(
            lambda project: edit(project.setup, self._task.name), Change.TASKS | Change.ANSWERS
        )
        return self._task

    def _remove(self, remove: Callable[[Setup, str, str], Task], name: str) -> None:
        try:
            self._save(lambda setup, task: remove(setup, task, name))
        except AnnotoolError as error:
            self._problem.say(str(error), "danger")

    def _ask_attribute(self, old: Attribute | None) -> None:
        def save(new: Attribute) -> None:
            entries = _changed(self._task.attributes, old, new)
            self._save(lambda setup, task: setup.change_task(task, attributes=entries))

        AttributeDialog(self, old, save).ask()

    def _ask_relation(self, old: RelationType | None) -> None:
        shown = old or RelationType("")
        name, description = QLineEdit(shown.name), QLineEdit(shown.description)
        directed = CheckBox("It runs from one span to the other", shown.directed)

        def save() -> None:
            new = RelationType(name.text(), directed.isChecked(), description.text().strip())
            entries = _changed(self._task.relations, old, new)
            self._save(lambda setup, task: setup.change_task(task, relations=entries))

        fields = form({"Name": name, "Direction": directed, "Description": description})
        title = "Change the relation type" if old else "New relation type"
        Dialog(self, title, fields, action="Save", on_accept=save).ask()


def _changed(
    entries: Sequence[scheme.Entry], old: scheme.Entry | None, new: scheme.Entry
) -> list[scheme.Entry]:
    """One list for a new name and new settings, so that both are saved or neither."""
    if old is None:
        return [*entries, new]
    named = scheme.under_new_name(old, new.name)
    return scheme.with_entry(entries, old.name, replace(new, former_names=named.former_names))


class AttributeDialog(Dialog):
    def __init__(
        self, parent: QWidget, old: Attribute | None, save: Callable[[Attribute], None]
    ) -> None:
        self._attribute = shown = old or Attribute("")
        self._name, self._description = QLineEdit(shown.name), QLineEdit(shown.description)
        self._type = Choice("Value", {caption: name for name, caption in _TYPES.items()})
        self._type.value = shown.type
        self._choices = QPlainTextEdit(
            "\n".join(shown.choices), tabChangesFocus=True, placeholderText="One on each line"
        )
        self._choices.setAccessibleName("Choices")
        tip = "Answers follow the new name."
        rename = Button("Rename the choice at the cursor…", self._rename_choice, tip=tip)
        self._list = holding(column(self._choices, row(rename, STRETCH)))
        rename.setVisible(bool(shown.choices))
        self._form = form(
            {
                "Name": self._name,
                "Value": self._type,
                "List": self._list,
                "Description": self._description,
            }
        )
        title = "Change the attribute" if old else "New attribute"
        super().__init__(
            parent, title, self._form, action="Save", on_accept=lambda: save(self._entered())
        )
        self._type.chosen.connect(self._fit_type)
        self._fit_type()
        self._name.setFocus()

    def _fit_type(self) -> None:
        self._form.setRowVisible(self._list, self._type.value == "choice")

    def _entered(self) -> Attribute:
        lines = self._choices.toPlainText().splitlines() if self._type.value == "choice" else []
        return Attribute(
            self._name.text(),
            self._type.value,
            tuple(filter(None, map(str.strip, lines))),
            self._description.text().strip(),
            former_choices=self._attribute.former_choices,
        )

    def _rename_choice(self) -> None:
        choice = self._choices.textCursor().block().text().strip()

        def rename(name: str) -> None:
            self._attribute = scheme.with_choice_renamed(self._entered(), choice, name)
            self._choices.setPlainText("\n".join(self._attribute.choices))

        if choice:
            ask_text(
                self, "Rename the choice", "New name", choice, action="Rename", on_accept=rename
            )
