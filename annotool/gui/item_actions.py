"""What a lead can do with chosen items, wherever items are listed."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from annotool.gui.assigning import assign_work
from annotool.gui.theme import theme
from annotool.gui.widgets import Choice, Dialog, MenuButton, Text, add_action, form, toast
from annotool.gui.workspace import Change, Workspace
from annotool.model.messages import counted

if TYPE_CHECKING:
    from annotool.workflow.project import Project

# Finds the ids of some items. It runs off the UI thread.
FindIds = Callable[["Project"], Sequence[str]]


class ItemActions(MenuButton):
    """`groups` gives the sets of items that can be acted on now, by their titles."""

    def __init__(self, workspace: Workspace, groups: Callable[[], Mapping[str, FindIds]]) -> None:
        super().__init__("Act on items", icon="lightning")
        self._workspace, self._groups = workspace, groups
        self.menu().aboutToShow.connect(self._fill)

    def _fill(self) -> None:
        menu, has_task = self.menu(), self._workspace.task is not None
        menu.clear()
        for title, find in self._groups().items():
            if menu.actions():
                menu.addSeparator()
            add_action(menu, title, lambda: None).setEnabled(False)
            for caption, (act, needs_task) in _ACTIONS.items():
                action = self.add(caption, partial(self._start, act, find))
                action.setEnabled(has_task or not needs_task)

    def _start(
        self, act: Callable[[Workspace, QWidget, Sequence[str]], None], find: FindIds
    ) -> None:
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
        text, only, having, name = (
            message.toPlainText(),
            whose.value,
            label.value,
            batch.text().strip(),
        )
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


# Each with whether it needs a task.
_ACTIONS: dict[str, tuple[Callable[[Workspace, QWidget, Sequence[str]], None], bool]] = {
    "Send back…": (_send_back, True),
    "Assign…": (_assign, False),
    "Mark gray…": (_mark_gray, True),
    "Make an example…": (_make_example, True),
}
