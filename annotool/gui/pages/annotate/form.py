"""The item, with an editor for each task."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from annotool.gui.editors import Editor, ItemView, editor_for
from annotool.gui.editors.reading.view import TextView
from annotool.gui.pages.annotate.form_parts import FittingArea, TaskRow
from annotool.gui.theme import GAP
from annotool.gui.widgets import STRETCH, Card, column, holding, row
from annotool.model.items import Item
from annotool.model.task import Task
from annotool.model.values import Value

# Short texts all get a card of one height, so the labels below stay under the mouse.
_LEAST_TEXT = 130


class Form(QWidget):
    """Keys go to the active task. Finishing it moves to the next, and the last to `completed`."""

    changed = Signal()
    completed = Signal()
    lacking = Signal(str)
    task_changed = Signal()

    def __init__(self, tasks: Sequence[Task]) -> None:
        super().__init__()
        self.editors = sorted(map(editor_for, tasks), key=lambda editor: not editor.shows_text)
        self.active = self.editors[0]
        # One key answers the whole item.
        self.instant = len(tasks) == 1 and self.active.instant
        self._touched: set[str] = set()
        self._rows = {editor: TaskRow(editor, titled=len(tasks) > 1) for editor in self.editors}
        self._item_view = ItemView(tasks)
        on_text = [self._rows[editor] for editor in self.editors if editor.shows_text]
        below = [self._rows[editor] for editor in self.editors if not editor.shows_text]
        self._card = card = Card(margin=GAP + 4)
        inside = row((column(self._item_view, *on_text, STRETCH, gap=4), 1), gap=0)
        inside.addStrut(0 if len(tasks) > 1 else _LEAST_TEXT)
        card.body.addLayout(inside)
        card.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._answers = FittingArea(holding(column(*below, gap=4)))
        self.setLayout(column(card, self._answers, STRETCH, gap=GAP + 2))
        self._answers.setVisible(bool(below))
        # No item, however large, may make the window grow.
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMinimumHeight(2 * _LEAST_TEXT)
        for editor in self.editors:
            editor.changed.connect(partial(self._touch, editor))
            editor.finished.connect(partial(self._go_on, editor))
            editor.lacking.connect(self.lacking)
        for earlier, later in pairwise(self.editors):
            self.setTabOrder(earlier, later)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow_focus)

    def show_item(self, item: Item, values: Mapping[str, Value]) -> None:
        self._item_view.show_item(item, without_text=self.editors[0].shows_text)
        for editor in self.editors:
            editor.show_item(item, values.get(editor.task.name))
        self._touched = set(values)
        self._fit_texts()
        self.activate(next((e for e in self.editors if e.task.name not in values), self.editors[0]))

    def set_values(self, values: Mapping[str, Value]) -> None:
        for editor in self.editors:
            if editor.value() != values.get(editor.task.name):
                editor.set_value(values.get(editor.task.name))
        self._touched = set(values)

    def values(self) -> dict[str, Value]:
        """A text that an editor merely starts from is nobody's answer until it is confirmed."""
        return {
            editor.task.name: value
            for editor in self.editors
            if editor.task.name in self._touched and (value := editor.value()) is not None
        }

    def complete(self) -> None:
        """Ask for a save, or else point out the first task that has no value."""
        if missing := next((editor for editor in self.editors if editor.value() is None), None):
            self.activate(missing)
            self.lacking.emit(missing.advice())
        else:
            self._touched = {editor.task.name for editor in self.editors}
            self.completed.emit()

    def activate(self, editor: Editor) -> None:
        editor.setFocus()
        self._mark_active(editor)

    def scroll_pages(self, pages: int) -> None:
        for view in self._card.findChildren(TextView):
            view.scroll_pages(pages)

    def resizeEvent(self, event: QResizeEvent) -> None:
        left = self.height() - self._card.minimumSizeHint().height() - 2 * GAP
        self._answers.keep(max(min(self.height() // 2, left), self.height() // 5))

    def _fit_texts(self) -> None:
        """Left alone, Qt resizes one level of nesting a frame, and a longer text flickers in."""
        for view in self._card.findChildren(TextView):
            holder = view.parentWidget()
            while holder and self.isAncestorOf(holder):
                if layout := holder.layout():
                    layout.activate()
                holder = holder.parentWidget()

    def _touch(self, editor: Editor) -> None:
        self._touched.add(editor.task.name)
        self.changed.emit()

    def _go_on(self, editor: Editor) -> None:
        self._touch(editor)
        later = self.editors[self.editors.index(editor) + 1 :]
        passed_by = [each for each in self.editors if each.task.name not in self._touched]
        if following := later or passed_by:
            self.activate(following[0])
        else:
            self.complete()

    def _follow_focus(self, before: QWidget | None, now: QWidget | None) -> None:
        for editor in self.editors:
            if now and (now is editor or editor.isAncestorOf(now)):
                self._mark_active(editor)

    def _mark_active(self, editor: Editor) -> None:
        for each, task_row in self._rows.items():
            task_row.set_active(each is editor)
        if editor is not self.active:
            self.active = editor
            self.task_changed.emit()
        if editor.shows_text:
            self._answers.verticalScrollBar().setValue(0)
        else:
            self._answers.ensureWidgetVisible(self._rows[editor], 0, 0)
