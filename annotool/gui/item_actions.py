"""What a lead can do with chosen items, wherever items are listed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from annotool.gui import corrections
from annotool.gui.assigning import assign_work
from annotool.gui.theme import theme
from annotool.gui.widgets import Choice, Dialog, MenuButton, Text, add_action, form, toast
from annotool.gui.workspace import Change, Workspace
from annotool.model.arrays import IntArray
from annotool.model.items import Items
from annotool.model.messages import counted

if TYPE_CHECKING:
    from annotool.workflow.project import Project

_MAX_EXAMPLES = 20

_Act = Callable[[Workspace, QWidget, Sequence[str]], None]


class Group(NamedTuple):
    title: str
    size: int
    # Finds their ids, off the UI thread.
    find: Callable[[Project], Sequence[str]]


def groups_of(selected: IntArray, listed: IntArray, items: Items | None = None) -> list[Group]:
    """The selected items of a list, and all of it. Indexes are the project's, or into `items`."""

    def group(title: str, indexes: IntArray) -> Group:
        def find(project: Project) -> list[str]:
            ids = (items or project.items_by_index).ids
            return [ids[index] for index in indexes.tolist()]

        return Group(title, len(indexes), find)

    groups = [group(counted(len(selected), "selected item"), selected)] if len(selected) else []
    if len(selected) < len(listed):
        groups.append(group(f"All {counted(len(listed), 'listed item')}", listed))
    return groups


class ItemActions(MenuButton):
    """`groups` gives the sets of items that can be acted on now."""

    def __init__(self, workspace: Workspace, groups: Callable[[], Sequence[Group]]) -> None:
        super().__init__("Act on items", icon="lightning")
        self._workspace, self._groups = workspace, groups
        # The items are retired, and can only be restored.
        self.on_retired = False
        self.menu().aboutToShow.connect(self._fill)

    def _fill(self) -> None:
        menu = self.menu()
        menu.clear()
        for title, count, find in self._groups():
            if menu.actions():
                menu.addSeparator()
            add_action(menu, title, lambda: None).setEnabled(False)
            for caption, act in self._actions(count).items():
                self.add(caption, partial(self._start, act, find))

    def _actions(self, count: int) -> dict[str, _Act]:
        if self.on_retired:
            return {"Restore": corrections.restore_items}
        has_task = self._workspace.task is not None
        offered: list[tuple[str, _Act, bool]] = [
            ("Send back…", _send_back, has_task),
            ("Assign…", _assign, True),
            ("Mark gray…", _mark_gray, has_task),
            ("Make an example…", _make_example, has_task and count <= _MAX_EXAMPLES),
            ("Edit text…", _edit_text, count == 1),
            ("Retire…", corrections.retire_items, True),
        ]
        return {caption: act for caption, act, applies in offered if applies}

    def _start(self, act: _Act, find: Callable[[Project], Sequence[str]]) -> None:
        self._workspace.operations.write_later(
            "Finding the items",
            lambda project, _: find(project),
            Change.NOTHING,
            partial(act, self._workspace, self),
        )


def message_field() -> QPlainTextEdit:
    field = QPlainTextEdit(tabChangesFocus=True)
    field.setAccessibleName("Message")
    field.setFixedHeight(theme().scaled(84))
    return field


def _send_back(workspace: Workspace, parent: QWidget, ids: Sequence[str]) -> None:
    task = workspace.task
    assert task
    names = workspace.operations.read(lambda project: project.team.active())
    whose = Choice("Answers of", {"Everyone": None, **{name: [name] for name in names}})
    label = Choice(
        "With the label", {"Any label": None, **{name: name for name in task.label_names}}
    )
    message, batch = message_field(), QLineEdit(placeholderText="Numbered, unless you name it")
    about = (
        f"Answers to “{task.name}” go back to those who gave them, and come first at their desks. "
        "The new answers count for the gold. Agreement keeps the earlier ones."
    )
    fields: dict[str, QWidget] = {"Message": message, "Answers of": whose, "With the label": label}
    dialog = Dialog(
        parent,
        f"Send {counted(len(ids), 'item')} back",
        Text(about, "muted", wrap=True),
        form({**fields, "Batch name": batch}),
        action="Send back",
        width=560,
    )
    dialog.action_button.setEnabled(False)
    message.textChanged.connect(
        lambda: dialog.action_button.setEnabled(bool(message.toPlainText().strip()))
    )
    if dialog.ask():
        text, name = message.toPlainText(), batch.text().strip()
        only, having = whose.value, label.value
        workspace.operations.write_later(
            "Sending back",
            lambda project, _: project.team.redo(
                *ids,
                message=text,
                label=having,
                annotators=only,
                task=task.name,
                batch=name or None,
            ),
            Change.TEAM,
            lambda result: toast(parent, result.summary),
        )


def _assign(workspace: Workspace, parent: QWidget, ids: Sequence[str]) -> None:
    assign_work(workspace, parent, lambda result: toast(parent, result.summary), ids=ids)


def _ask_for_reason(
    parent: QWidget, title: str, about: str, action: str, hint: str = ""
) -> str | None:
    """None if the user cancels."""
    reason = QLineEdit(placeholderText=hint)
    parts = Text(about, "muted", wrap=True), form({"Reason": reason})
    return (
        reason.text().strip()
        if Dialog(parent, title, *parts, action=action, width=520).ask()
        else None
    )


def _mark_gray(workspace: Workspace, parent: QWidget, ids: Sequence[str]) -> None:
    task, items = workspace.task, counted(len(ids), "item")
    assert task
    about = f"They get no gold value for “{task.name}”, and are listed in the gray zone."
    if (reason := _ask_for_reason(parent, f"Mark {items} gray", about, "Mark gray")) is not None:
        workspace.operations.write_later(
            "Marking gray",
            lambda project, _: project.gray.mark(ids, reason, task=task.name),
            Change.GOLD,
            lambda _: toast(parent, f"Marked {items} gray."),
        )


def _make_example(workspace: Workspace, parent: QWidget, ids: Sequence[str]) -> None:
    task = workspace.task
    assert task
    title = f"Add {counted(len(ids), 'example')} to the guidelines"
    about = (
        "Annotators will see each decided item with its gold value. Answers on it that are given "
        "or changed afterwards do not count for agreement."
    )
    reason = _ask_for_reason(parent, title, about, "Add", "That of each decision")
    if reason is not None:
        workspace.operations.write_later(
            "Adding examples",
            lambda project, _: project.team.add_example(
                *ids, task=task.name, reason=reason or None
            ),
            Change.TASKS,
            lambda added: toast(parent, f"Added {counted(added, 'example')} to the guidelines."),
        )


def _edit_text(workspace: Workspace, parent: QWidget, ids: Sequence[str]) -> None:
    corrections.edit_text(workspace, parent, ids[0])
