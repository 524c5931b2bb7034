"""The dialogs that take a step back: for items, annotators and assignments."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QPlainTextEdit, QWidget

from annotool.gui.jobs import Runner
from annotool.gui.theme import theme
from annotool.gui.widgets import CheckBox, Choice, Dialog, Text, confirm, form, tell
from annotool.gui.workspace import Change, Workspace
from annotool.model.messages import Notice, counted
from annotool.workflow.corrections import Correction, Corrections

_UNDOABLE = "You can undo this on the History page."


def retire_items(workspace: Workspace, parent: QWidget, ids: Sequence[str]) -> None:
    text = (
        "Retired items leave desks, samples, the gold and every figure. Their answers are kept, "
        f"and frozen versions do not change. {_UNDOABLE}"
    )
    if confirm(parent, f"Retire {counted(len(ids), 'item')}?", text, "Retire"):
        _correct(workspace, parent, "Retiring items", lambda c: c.retire_items(ids))


def restore_items(workspace: Workspace, parent: QWidget, ids: Sequence[str]) -> None:
    _correct(workspace, parent, "Restoring items", lambda c: c.restore_items(ids))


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
        text, again = _edited_text(editor, old), redo.isChecked()
        _correct(workspace, parent, "Saving", lambda c: c.edit_item(id, text=text, redo=again))


def exclude(workspace: Workspace, parent: QWidget, name: str) -> None:
    names, excluded, assigned = workspace.operations.read(
        lambda p: (p.annotators, p.corrections.excluded(), bool(p.team.batches()))
    )
    others = [other for other in names if other != name and other not in excluded]
    reason = QLineEdit(placeholderText="For example: failed the control items")
    takers = QListWidget()
    takers.setAccessibleName("Hand their items to")
    takers.setFixedHeight(theme().scaled(120))
    takers.ensurePolished()
    for other in others:
        QListWidgetItem(other, takers).setCheckState(Qt.CheckState.Unchecked)
    fields: dict[str, QWidget] = {"Reason": reason}
    if assigned and others:
        fields["Hand their items to"] = takers
    text = f"Their answers are kept, but count in no figure and in no gold. {_UNDOABLE}"
    if Dialog(
        parent, f"Exclude {name}", Text(text, wrap=True), form(fields), action="Exclude"
    ).ask():
        entries = map(takers.item, range(takers.count()))
        chosen = [entry.text() for entry in entries if entry.checkState() == Qt.CheckState.Checked]
        work = partial(Corrections.exclude, name=name, reason=reason.text(), reassign_to=chosen)
        _correct(workspace, parent, "Excluding", work)


def include(workspace: Workspace, parent: QWidget, name: str) -> None:
    _correct(workspace, parent, "Including", lambda c: c.include(name))


def unassign(
    workspace: Workspace, parent: QWidget, annotator: str | None = None, batch: str | None = None
) -> None:
    """`annotator` and `batch` are chosen to begin with."""
    names, batches = workspace.operations.read(lambda p: (p.annotators, p.team.batches()))
    who = Choice("Annotator", {"Everyone": None} | {name: name for name in names})
    which = Choice("Batch", {"Every batch": None} | {entry.name: entry.name for entry in batches})
    who.value, which.value = annotator, batch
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
        _correct(workspace, parent, "Unassigning", chosen(preview=False))


def report(workspace: Workspace, parent: QWidget, summary: str, notices: Sequence[Notice]) -> None:
    """Say what was done: in passing, unless there is more to know."""
    if notices:
        tell(parent, summary, "\n\n".join(map(str, notices)))
    else:
        workspace.toast(summary)


def _correct(
    workspace: Workspace, parent: QWidget, title: str, work: Callable[[Corrections], Correction]
) -> None:
    workspace.operations.write_later(
        title,
        lambda project, _: work(project.corrections),
        Change.ALL,
        lambda done: report(workspace, parent, done.summary, done.notices),
    )


def _edited_text(editor: QPlainTextEdit, old: str) -> str:
    """`toPlainText` would turn no-break spaces into plain ones, and Qt keeps no CR LF."""
    line_end = "\r\n" if "\r\n" in old else "\n"
    return editor.document().toRawText().replace("\u2029", line_end)
