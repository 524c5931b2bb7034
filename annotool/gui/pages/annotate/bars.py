"""The desk's bars: progress and tasks above the item, and the buttons below it."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QLineEdit, QProgressBar, QWidget

from annotool.gui.key_names import with_keys
from annotool.gui.language import tr, tr_plural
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
            name.add(tr("Stop annotating"), self.stop_requested.emit)
        elif workspace.is_package:
            name.add(tr("Bring in answers from an earlier package…"), self.package_requested.emit)
        else:
            # A login is one person's, so there is nothing to choose.
            name.setMenu(None)  # type: ignore[arg-type]
        tasks = self._task_menu([t.name for t in workspace.tasks], [t.name for t in desk.tasks])
        self._bar = QProgressBar(maximum=_STEPS_OF_THE_BAR)
        self._bar.setAccessibleName(tr("Progress"))
        self._bar.setFixedWidth(140)
        self._standing = ElidedText(role="muted")
        self.unsaved = Button(
            "", icon="pencil-simple", role="quiet", tip=tr("Go to an unsaved answer")
        )
        self.keys = IconButton("keyboard", with_keys(tr("Keys"), "?"))
        self.panel = IconButton("book-open", with_keys(tr("Show or hide the side panel"), "Ctrl+G"))
        for button in (self.keys, self.panel):
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        send = Button(
            tr("Send my answers"),
            partial(send_copy, self, workspace),
            icon="package",
            tip=tr("Save a file to send to your lead"),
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
        send.setVisible(workspace.is_package)
        tasks.setVisible(len(workspace.tasks) > 1)

    def show_standing(self, standing: Standing, unsaved: int) -> None:
        self._bar.setValue(_STEPS_OF_THE_BAR * standing.done // max(standing.total, 1))
        self._standing.setText(standing_text(standing))
        self.unsaved.setVisible(bool(unsaved))
        self.unsaved.setText(tr_plural("{count:,} unsaved", "{count:,} unsaved", unsaved))

    def _task_menu(self, names: Sequence[str], chosen: Sequence[str]) -> MenuButton:
        some = tr_plural(
            "{chosen} of {count} task", "{chosen} of {count} tasks", len(names), chosen=len(chosen)
        )
        several = tr("All tasks") if len(chosen) == len(names) else some
        button = MenuButton(
            chosen[0] if len(chosen) == 1 else several, icon="list-bullets", role="quiet"
        )
        button.setAccessibleName(tr("Tasks"))
        button.add(tr("All tasks"), partial(self.tasks_chosen.emit, list(names)))
        button.menu().addSeparator()
        for name in names:
            button.add(tr("Only {name}", name=name), partial(self.tasks_chosen.emit, [name]))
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
    '40 of 1,200 done  ·  2 skipped  ·  4.2 s per item  ·  about 1.4 h left'
    """
    parts = [tr("{done:,} of {total:,} done", done=standing.done, total=standing.total)]
    if standing.skipped:
        parts.append(tr_plural("{count:,} skipped", "{count:,} skipped", standing.skipped))
    if standing.seconds_an_item and standing.seconds_left:
        parts.append(tr("{time} per item", time=_duration(standing.seconds_an_item)))
        parts.append(tr("about {time} left", time=_duration(standing.seconds_left)))
    return "  ·  ".join(parts)


def _duration(seconds: float) -> str:
    if seconds < 90:
        return tr("{seconds:.2g} s", seconds=seconds)
    if seconds < 3600:
        return tr("{minutes:.0f} min", minutes=seconds / 60)
    return tr("{hours:,.1f} h", hours=seconds / 3600)


class Footer(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.back = IconButton("arrow-left", with_keys(tr("Back"), "Alt+←"))
        self.forward = IconButton("arrow-right", with_keys(tr("Forward"), "Alt+→"))
        self.undo = IconButton("arrow-counter-clockwise", with_keys(tr("Undo"), "Ctrl+Z"))
        self.redo = IconButton("arrow-clockwise", with_keys(tr("Redo"), "Ctrl+Y"))
        self.unsure = Button(
            tr("Unsure"), icon="flag", tip=with_keys(tr("Flag this answer as unsure"), "Ctrl+U")
        )
        self.unsure.setCheckable(True)
        self.note = QLineEdit(placeholderText=with_keys(tr("Note"), "Ctrl+M"))
        self.note.setAccessibleName(tr("Note"))
        tip = with_keys(tr("Send the note to your lead as a question"), "Ctrl+Shift+M")
        self.question = Button(tr("Ask"), icon="question", tip=tip)
        self.question.setCheckable(True)
        self.skip = _SingleClickButton(
            tr("Skip"), icon="skip-forward", tip=with_keys(tr("Pass over this item"), "Ctrl+K")
        )
        self.save = _SingleClickButton(
            tr("Save"), icon="check", role="primary", tip=with_keys(tr("Save and go on"), "Enter")
        )
        moves = (self.back, self.forward, self.undo, self.redo)
        remarks = (self.unsure, (self.note, 1), self.question)
        for button in moves:
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setLayout(row(row(*moves, gap=0), GAP, *remarks, GAP, self.skip, self.save))
        self._icons = {b: b.icon() for b in (self.unsure, self.question, self.skip, self.save)}
        self._full_width = self.sizeHint().width()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Where long captions would squeeze the note, the icons make room."""
        for button, icon in self._icons.items():
            button.setIcon(icon if self.width() >= self._full_width else QIcon())
            button.setText(button.accessibleName())

    def follow(self, desk: Desk, *, can_undo: bool, can_redo: bool) -> None:
        self.back.setEnabled(desk.position > 0)
        self.undo.setEnabled(can_undo)
        self.redo.setEnabled(can_redo)
        tried = bool(desk.briefing.solutions)
        for part in (self.forward, self.save):
            part.setEnabled(desk.item is not None)
        for control in (self.unsure, self.note, self.question, self.skip):
            control.setEnabled(desk.item is not None and not tried)
        if self.save.text() != (caption := tr("Next") if tried else tr("Save")):
            self.save.setText(caption)


class _SingleClickButton(Button):
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The second click of a pair would fall on the next item."""
