"""The desk: what each action does to the session, and showing the session afterwards."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit, QSplitter, QTextEdit, QWidget

from annotool.gui.editors.keys import ENTER
from annotool.gui.language import tr, translated, translating
from annotool.gui.pages.annotate.bars import Header
from annotool.gui.pages.annotate.key_help import KeysDialog
from annotool.gui.pages.annotate.notices import DeskNotices
from annotool.gui.pages.annotate.saving import take_step
from annotool.gui.pages.annotate.side_panel import SidePanel
from annotool.gui.pages.annotate.stage import Stage
from annotool.gui.resuming import DESK_THREAD
from annotool.gui.safety import tell_replaced
from annotool.gui.widgets import column, confirm
from annotool.gui.workspace import Change, Workspace
from annotool.model.errors import NOT_YOURS, REPLACED, AnnotoolError, OutputError
from annotool.workflow.desk import ITEM_CHANGED, TASK_CHANGED, Desk, Sheet

_DRAFT_PAUSE_MS = 1500
_PAGES = {Qt.Key.Key_PageUp: -1, Qt.Key.Key_PageDown: 1}


def add_shortcuts(desk: QWidget, actions: Mapping[str, Callable[[], object]]) -> None:
    """None repeats while it is held down."""
    for keys, action in actions.items():
        shortcut = QShortcut(QKeySequence(keys), desk, autoRepeat=False)
        shortcut.activated.connect(action)
    shortcut_filter = _ShortcutFilter(desk)
    for field in (*desk.findChildren(QLineEdit), *desk.findChildren(QTextEdit)):
        field.installEventFilter(shortcut_filter)


def _remarks(sheet: Sheet) -> dict[str, Any]:
    return {"unsure": sheet.unsure, "note": sheet.note, "question": sheet.question}


class _ShortcutFilter(QObject):
    """Text fields claim Ctrl+U, and claim undo and redo even when they have nothing to undo."""

    def eventFilter(self, field: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.ShortcutOverride or not isinstance(event, QKeyEvent):
            return False
        assert isinstance(field, QLineEdit | QTextEdit)
        history = field if isinstance(field, QLineEdit) else field.document()
        if event.matches(QKeySequence.StandardKey.Undo):
            return not history.isUndoAvailable()
        if event.matches(QKeySequence.StandardKey.Redo):
            return not history.isRedoAvailable()
        return (
            event.key() == Qt.Key.Key_U and event.modifiers() == Qt.KeyboardModifier.ControlModifier
        )


class Edits:
    """The undo history of the unsaved work on one item."""

    def __init__(self, start: Sheet) -> None:
        self._states = [start]
        self._now = 0

    @property
    def can_undo(self) -> bool:
        return self._now > 0

    @property
    def can_redo(self) -> bool:
        return self._now < len(self._states) - 1

    def record(self, sheet: Sheet, *, continues: bool = False) -> None:
        """An edit that `continues` the last one, as typing does, is undone together with it."""
        if sheet == self._states[self._now]:
            return
        if continues and self.can_undo:
            self._now -= 1
        del self._states[self._now + 1 :]
        if sheet != self._states[self._now]:
            self._states.append(sheet)
            self._now += 1

    def undo(self) -> Sheet:
        self._now -= 1
        return self._states[self._now]

    def redo(self) -> Sheet:
        self._now += 1
        return self._states[self._now]


class DeskView(QWidget):
    reopen_requested = Signal()

    def __init__(self, desk: Desk, workspace: Workspace) -> None:
        super().__init__()
        self.desk, self._workspace = desk, workspace
        self.header, self.stage = Header(desk, workspace), Stage(desk, workspace)
        self.panel, self.notices = SidePanel(desk), DeskNotices(desk, workspace)
        self.form, self.footer = self.stage.form, self.stage.footer
        self._edits = Edits(Sheet())
        self._retry: Callable[[], None] = self.show_turn
        self._drafting = QTimer(self, singleShot=True, interval=_DRAFT_PAUSE_MS)
        # Thousands of spans take too long to write for the window to wait.
        self._drafting.timeout.connect(lambda: DESK_THREAD.submit(_keep_drafts_quietly, desk))
        self._split = QSplitter(childrenCollapsible=False)
        self._split.addWidget(self.stage)
        self._split.addWidget(self.panel)
        self._split.setStretchFactor(0, 1)
        self._split.setSizes(workspace.recall("desk widths", [700, 290]))
        self.setLayout(column(self.header, self.notices, (self._split, 1)))
        self.panel.setVisible(workspace.recall("desk panel", True))
        self._connect()

    def show_turn(self, draft: Sheet | None = None) -> None:
        """Show the item that is on the desk now; with `draft`, as unsaved work on it."""
        if draft:
            self.desk.draft = draft
        self.stage.show_turn()
        self._edits = Edits(self.desk.saved)
        self._edits.record(self.desk.draft)
        self._show_guidelines()
        self._show_state()
        if self.form.item_view.has_media:
            self._workspace.media.prefetch(self.desk.upcoming_media())

    def put_away(self) -> bool:
        """Keep the unsaved work and the layout, and say whether the desk may close."""
        self._workspace.remember("desk panel", not self.panel.isHidden())
        if not self.panel.isHidden():
            self._workspace.remember("desk widths", self._split.sizes())
        with suppress(AnnotoolError, OSError):
            self.desk.other_packages.keep_copy()
        try:
            self.desk.keep_drafts()
        except OutputError as error:
            title = tr("Your unsaved answers cannot be kept")
            return not self.desk.unsaved or confirm(
                self, title, translated(error), tr("Drop them"), danger=True
            )
        return True

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The keys that the focused part had no use for."""
        key, form = Qt.Key(event.key()), self.form
        in_note = self.footer.note.hasFocus()
        if event.text() == "?":
            self._show_keys()
        elif key == Qt.Key.Key_Escape or (in_note and key in ENTER):
            self.stage.take_focus()
        elif key in _PAGES:
            form.scroll_pages(_PAGES[key])
        elif key in (Qt.Key.Key_Left, Qt.Key.Key_Right) and not in_note:
            self._move(self.desk.back if key == Qt.Key.Key_Left else self.desk.forward)
        elif self.desk.briefing.solutions:
            if key in ENTER and not event.isAutoRepeat():
                self._finish()
        elif self.desk.item and not in_note:
            form.active.keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        # Time away from the window is not time spent on the item.
        if event.type() == QEvent.Type.WindowDeactivate:
            self.desk.clock.pause()
        elif event.type() == QEvent.Type.WindowActivate:
            self.desk.clock.resume()
        return super().event(event)

    def _connect(self) -> None:
        desk, form, footer = self.desk, self.form, self.footer
        form.changed.connect(lambda: None if form.instant else self._follow_edit())
        form.completed.connect(self._save)
        form.task_changed.connect(self._show_guidelines)
        footer.unsure.clicked.connect(lambda: self._follow_edit())
        footer.question.clicked.connect(self._ask)
        footer.note.textEdited.connect(lambda: self._follow_edit(typing=True))
        footer.back.clicked.connect(lambda: self._move(desk.back))
        footer.forward.clicked.connect(lambda: self._move(desk.forward))
        footer.undo.clicked.connect(self._undo)
        footer.redo.clicked.connect(self._redo)
        footer.skip.clicked.connect(self._skip)
        footer.save.clicked.connect(self._finish)
        self.header.keys.clicked.connect(self._show_keys)
        self.header.panel.clicked.connect(lambda: self.panel.setVisible(self.panel.isHidden()))
        self.header.unsaved.clicked.connect(lambda: self._move(desk.go_to_unsaved))
        self.stage.retry.clicked.connect(lambda: self._retry())
        self.stage.go_on.clicked.connect(self._go_on)
        self.header.package_requested.connect(self.notices.choose_package)
        self.notices.item_chosen.connect(lambda item: self._move(partial(desk.go_to_item, item)))
        self.notices.reopen_requested.connect(self.reopen_requested)
        self.notices.dismissed.connect(self.stage.take_focus)
        self.panel.answer_chosen.connect(self._revisit)
        add_shortcuts(
            self,
            {
                **dict.fromkeys(("Ctrl+Return", "Ctrl+Enter", "Ctrl+S"), footer.save.click),
                **dict.fromkeys(("Ctrl+Y", "Ctrl+Shift+Z"), footer.redo.click),
                "Ctrl+Z": footer.undo.click,
                "Ctrl+K": footer.skip.click,
                "Ctrl+U": footer.unsure.click,
                "Ctrl+M": footer.note.setFocus,
                "Ctrl+Shift+M": footer.question.click,
                "Alt+Left": footer.back.click,
                "Alt+Right": footer.forward.click,
                "Ctrl+R": lambda: self._move(desk.resume),
                "Ctrl+F": self.panel.find_answers,
                "Ctrl+G": self.panel.toggle_guidelines,
                "Ctrl+/": self._show_keys,
            },
        )

    def _follow_edit(self, *, typing: bool = False) -> None:
        self.desk.draft = sheet = self.stage.sheet()
        self._edits.record(sheet, continues=typing or self.form.active.typed)
        self._drafting.start()
        self._show_state()

    def _ask(self, asking: bool) -> None:
        self._follow_edit()
        if asking:
            self.footer.note.setFocus()

    def _finish(self) -> None:
        if self.desk.briefing.solutions:
            self._move(self.desk.resume)
        else:
            self.form.complete()

    def _save(self) -> None:
        item, sheet = self.desk.item, self.stage.sheet()
        assert item
        self.desk.draft = sheet
        save = partial(self.desk.answer, sheet.values, **_remarks(sheet))
        with translating():
            said = tr("Saved: {answer}", answer=" · ".join(sheet.described(self.desk.tasks, item)))
        self._write(save, said, retry=self.form.complete)

    def _skip(self) -> None:
        sheet = self.stage.sheet()
        earlier = self.desk.briefing.earlier
        changed = {
            task: value
            for task, value in sheet.values.items()
            if value != earlier.get(task) and task not in self.form.unfinished
        }
        skip = partial(self.desk.skip, changed, **_remarks(sheet))
        self._write(skip, tr("Skipped the last item"), retry=self._skip)

    def _undo(self) -> None:
        if self._edits.can_undo:
            self._restore(self._edits.undo())
        else:
            self._write(self.desk.undo, tr("Undone"), retry=self._undo)

    def _redo(self) -> None:
        if self._edits.can_redo:
            self._restore(self._edits.redo())
        else:
            self._write(self.desk.redo, tr("Redone"), retry=self._redo)

    def _restore(self, sheet: Sheet) -> None:
        self.desk.draft = sheet
        self.stage.show_sheet(sheet)
        self._drafting.start()
        self._show_state()

    def _write(self, step: Callable[[], Any], said: str, retry: Callable[[], None]) -> None:
        def done(undone: Sheet | None) -> None:
            # Work that took more than one key stays on screen, to be put right and saved again.
            self.show_turn(None if self.form.instant or self.desk.saved.values else undone)
            self.stage.say(said)
            self.panel.desk_changed.emit()
            self._drafting.start()

        self._retry = retry
        self._drafting.stop()
        take_step(self._workspace.operations, step, Change.ANSWERS, done, self._fail)

    def _fail(self, error: AnnotoolError) -> None:
        if error.code == REPLACED:
            tell_replaced(self, error)
            self._workspace.reopen_requested.emit()
            return
        self.stage.retry.setVisible(error.code != ITEM_CHANGED)
        if error.code == ITEM_CHANGED:
            self.show_turn()
            self.stage.say("")
            self.stage.problem.say(tr("Not saved. {cause}", cause=translated(error)), "warning")
        elif error.code == NOT_YOURS:
            self._workspace.toast(tr("Not saved. {cause}", cause=translated(error)))
            self.reopen_requested.emit()
            return
        elif error.code == TASK_CHANGED:
            self._workspace.toast(
                tr("Not saved. The task has changed, and is now shown as it is. Answer again.")
            )
            self.reopen_requested.emit()
            return
        else:
            self.stage.say("")
            text = tr("Not saved. {cause} Your answer is still here.", cause=translated(error))
            self.stage.problem.say(text, "danger")
        _keep_drafts_quietly(self.desk)
        self._show_state()

    def _move(self, step: Callable[[], None]) -> None:
        step()
        self.show_turn()
        self.panel.desk_changed.emit()

    def _revisit(self, position: int) -> None:
        self.desk.go_to(position)
        self.show_turn()

    def _go_on(self) -> None:
        if self.desk.standing.left:
            self._move(self.desk.resume)
        else:
            self.reopen_requested.emit()

    def _show_state(self) -> None:
        desk, edits = self.desk, self._edits
        self.header.show_standing(desk.standing, len(desk.unsaved - {desk.position}))
        self.footer.follow(
            desk, can_undo=edits.can_undo or desk.can_undo, can_redo=edits.can_redo or desk.can_redo
        )
        self.stage.show_status()

    def _show_guidelines(self) -> None:
        self.panel.guidelines.show_task(self.form.active.task)

    def _show_keys(self) -> None:
        KeysDialog(self, self.form.active, self.form.item_view.keys()).ask()


def _keep_drafts_quietly(desk: Desk) -> None:
    # Closing the desk tries again, and then says so.
    with suppress(OutputError):
        desk.keep_drafts()
