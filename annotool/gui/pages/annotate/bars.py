"""Above the item: who is working, on what, and how far along."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QLineEdit, QProgressBar, QWidget

from annotool.gui.safety import send_copy
from annotool.gui.theme import GAP
from annotool.gui.widgets import Button, ElidedText, IconButton, MenuButton, row
from annotool.gui.workspace import Workspace
from annotool.workflow.desk import Desk, Standing

_STEPS_OF_THE_BAR = 400


class Header(QWidget):
    tasks_chosen = Signal(list)
    stop_requested = Signal()
    package_requested = Signal()

    def __init__(self, desk: Desk, workspace: Workspace) -> None:
        super().__init__()
        name = MenuButton(desk.annotator, icon="user", role="quiet")
        if workspace.package_for is None:
            name.add("Stop annotating", self.stop_requested.emit)
        else:
            name.add("Bring in answers from an earlier package…", self.package_requested.emit)
        tasks = self._task_menu([t.name for t in workspace.tasks], [t.name for t in desk.tasks])
        self._bar = QProgressBar(maximum=_STEPS_OF_THE_BAR)
        self._bar.setAccessibleName("Progress")
        self._bar.setFixedWidth(140)
        self._standing = ElidedText(role="muted")
        self.unsaved = Button("", icon="pencil-simple", role="quiet", tip="Go to an unsaved answer")
        self.keys = IconButton("keyboard", "Keys (?)")
        self.panel = IconButton("book-open", "Show or hide the side panel (Ctrl+G)")
        for button in (self.keys, self.panel):
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        send = Button(
            "Send my answers",
            partial(send_copy, self, workspace),
            icon="package",
            tip="Save a file to send to your lead",
        )
        send.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        parts = (
            name,
            tasks,
            GAP,
            self._bar,
            (self._standing, 1),
            self.unsaved,
            send,
            self.keys,
            self.panel,
        )
        self.setLayout(row(*parts))
        send.setVisible(workspace.package_for is not None)
        tasks.setVisible(len(workspace.tasks) > 1)

    def show_standing(self, standing: Standing, unsaved: int) -> None:
        self._bar.setValue(_STEPS_OF_THE_BAR * standing.done // max(standing.total, 1))
        self._standing.setText(standing_text(standing))
        self.unsaved.setVisible(bool(unsaved))
        self.unsaved.setText(f"{unsaved:,} unsaved")

    def _task_menu(self, names: Sequence[str], chosen: Sequence[str]) -> MenuButton:
        several = (
            "All tasks" if len(chosen) == len(names) else f"{len(chosen)} of {len(names)} tasks"
        )
        button = MenuButton(
            chosen[0] if len(chosen) == 1 else several, icon="list-bullets", role="quiet"
        )
        button.setAccessibleName("Tasks")
        button.add("All tasks", partial(self.tasks_chosen.emit, list(names)))
        button.menu().addSeparator()
        for name in names:
            button.add(f"Only {name}", partial(self.tasks_chosen.emit, [name]))
        button.menu().addSeparator()
        for name in names:
            action = button.add(name, partial(self.tasks_chosen.emit, list({*chosen} ^ {name})))
            action.setCheckable(True)
            action.setChecked(name in chosen)
            action.setEnabled(list(chosen) != [name])
        return button


def standing_text(standing: Standing) -> str:
    """
    >>> standing_text(Standing(done=40, skipped=2, total=1200, seconds_an_item=4.2))
    '40 of 1,200 done  ·  2 skipped  ·  4.2 s an item  ·  about 1.4 h left'
    """
    parts = [f"{standing.done:,} of {standing.total:,} done"]
    if standing.skipped:
        parts.append(f"{standing.skipped:,} skipped")
    if standing.seconds_an_item and standing.seconds_left:
        parts.append(f"{_duration(standing.seconds_an_item)} an item")
        parts.append(f"about {_duration(standing.seconds_left)} left")
    return "  ·  ".join(parts)


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.2g} s"
    return f"{seconds / 60:.0f} min" if seconds < 3600 else f"{seconds / 3600:,.1f} h"


class Footer(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.back = IconButton("arrow-left", "Back (Alt+Left)")
        self.forward = IconButton("arrow-right", "Forward (Alt+Right)")
        self.undo = IconButton("arrow-counter-clockwise", "Undo (Ctrl+Z)")
        self.redo = IconButton("arrow-clockwise", "Redo (Ctrl+Y)")
        self.unsure = Button("Unsure", icon="flag", tip="Flag this answer as unsure (Ctrl+U)")
        self.unsure.setCheckable(True)
        self.note = QLineEdit(placeholderText="Note (Ctrl+M)")
        self.note.setAccessibleName("Note")
        tip = "Send the note to your lead as a question (Ctrl+Shift+M)"
        self.question = Button("Ask", icon="question", tip=tip)
        self.question.setCheckable(True)
        self.skip = _Once("Skip", icon="skip-forward", tip="Pass over this item (Ctrl+K)")
        self.save = _Once("Save", icon="check", role="primary", tip="Save and go on (Enter)")
        moves = (self.back, self.forward, self.undo, self.redo)
        remarks = (self.unsure, (self.note, 1), self.question)
        for button in moves:
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setLayout(row(row(*moves, gap=0), GAP, *remarks, GAP, self.skip, self.save))

    def follow(self, desk: Desk, *, can_undo: bool, can_redo: bool) -> None:
        self.back.setEnabled(desk.position > 0)
        self.undo.setEnabled(can_undo)
        self.redo.setEnabled(can_redo)
        tried = bool(desk.briefing.solutions)
        for part in (self.forward, self.save):
            part.setEnabled(desk.item is not None)
        for control in (self.unsure, self.note, self.question, self.skip):
            control.setEnabled(desk.item is not None and not tried)
        if self.save.text() != (caption := "Next" if tried else "Save"):
            self.save.setText(caption)


class _Once(Button):
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The second click of a pair would fall on the next item."""
