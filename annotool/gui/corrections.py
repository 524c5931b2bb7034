"""The dialogs that take a step back: for items, annotators and assignments."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from annotool.gui.jobs import Runner
from annotool.gui.widgets import CheckBox, CheckList, Choice, Dialog, Text, confirm, form
from annotool.gui.widgets.fields import exact_text
from annotool.gui.workspace import Change, Workspace
from annotool.model.messages import counted
from annotool.workflow.corrections import Correction, Corrections

_UNDOABLE = "You can undo this on the History page."


def retire_items(workspace: Workspace, parent: QWidget, ids: Sequence[str]) -> None:
    text = (
        "Retired items leave desks, samples, the gold and every figure. Their answers are kept, "
        f"and frozen versions do not change. {_UNDOABLE}"
    )
    if confirm(parent, f"Retire {counted(len(ids), 'item')}?", text, "Retire"):
        _correct(workspace, "Retiring items", lambda c: c.retire_items(ids))


def restore_items(workspace: Workspace, parent: QWidget, ids: Sequence[str]) -> None:
    _correct(workspace, "Restoring items", lambda c: c.restore_items(ids))


def edit_text(workspace: Workspace, parent: QWidget, id: str) -> None:
    old = workspace.operations.read(lambda project: project.item(id)).text or ""
    editor = QPlainTextEdit(tabChangesFocus=True)
    editor.setAccessibleName("Text")
    editor.setPlainText(old)
    redo = CheckBox("The meaning changes: ask for every answer again")
    note = Text(
        "Answers and gold stay. Spans move with their words, and an answer with a span whose place "
        "is in doubt goes back for a redo.",
        "caption",
        wrap=True,
    )
    dialog = Dialog(
        parent, f"Correct the text of {id}", (editor, 1), redo, note, action="Save", width=620
    )
    dialog.action_button.setEnabled(False)
    editor.modificationChanged.connect(dialog.action_button.setEnabled)
    if dialog.ask():
        text, again = exact_text(editor, like=old), redo.isChecked()
        _correct(workspace, "Saving", lambda c: c.edit_item(id, text=text, redo=again))


def exclude(workspace: Workspace, parent: QWidget, name: str) -> None:
    names, excluded, assigned = workspace.operations.read(
        lambda p: (p.annotators, p.corrections.excluded(), bool(p.team.batches()))
    )
    others = [other for other in names if other != name and other not in excluded]
    reason = QLineEdit(placeholderText="For example: failed the control items")
    takers = CheckList("Hand their items to")
    takers.show_names(others)
    fields: dict[str, QWidget] = {"Reason": reason}
    if assigned and others:
        fields["Hand their items to"] = takers
    text = f"Their answers are kept, but count in no figure and in no gold. {_UNDOABLE}"
    dialog = Dialog(
        parent, f"Exclude {name}", Text(text, wrap=True), form(fields), action="Exclude"
    )
    if dialog.ask():
        work = partial(
            Corrections.exclude, name=name, reason=reason.text(), reassign_to=takers.ticked
        )
        _correct(workspace, "Excluding", work)


def include(workspace: Workspace, name: str) -> None:
    _correct(workspace, "Including", lambda c: c.include(name))


def unassign(workspace: Workspace, parent: QWidget) -> None:
    names, batches = workspace.operations.read(lambda p: (p.annotators, p.team.batches()))
    who = Choice("Annotator", {"Everyone": None} | {name: name for name in names})
    which = Choice("Batch", {"Every batch": None} | {entry.name: entry.name for entry in batches})
    outcome = Text("Counting…", "muted", wrap=True)
    dialog = Dialog(
        parent,
        "Take assignments back",
        Text("Only what is not started is taken back. Every answer stays.", wrap=True),
        form({"Annotator": who, "Batch": which}),
        outcome,
        action="Unassign",
    )
    runner = Runner(dialog)

    def chosen(*, preview: bool) -> Callable[[Corrections], Correction]:
        return partial(
            Corrections.unassign, batch=which.value, annotator=who.value, preview=preview
        )

    def show(result: Correction) -> None:
        outcome.setText(" ".join([f"{result.summary}.", *map(str, result.notices)]))
        dialog.action_button.setEnabled(result.count > 0)

    def count() -> None:
        work = chosen(preview=True)
        workspace.operations.read_later(runner, lambda p, _: work(p.corrections), show)

    who.chosen.connect(count)
    which.chosen.connect(count)
    count()
    if dialog.ask():
        _correct(workspace, "Unassigning", chosen(preview=False))


def _correct(workspace: Workspace, title: str, work: Callable[[Corrections], Correction]) -> None:
    workspace.operations.write_later(
        title,
        lambda project, _: work(project.corrections),
        Change.ALL,
        lambda done: workspace.announce(done.summary, done.notices),
    )
