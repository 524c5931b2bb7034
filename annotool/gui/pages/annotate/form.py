"""The item, with an editor for each task."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QEvent, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QScrollArea, QSizePolicy, QWidget

from annotool.gui.editors import Editor, ItemView, editor_for
from annotool.gui.editors.candidates import RenderedText
from annotool.gui.editors.text_view import TextView
from annotool.gui.media.loading import MediaLoader
from annotool.gui.theme import GAP, theme
from annotool.gui.widgets import (
    STRETCH,
    Card,
    ElidedText,
    column,
    holding,
    row,
)
from annotool.kinds import kind_named
from annotool.model.items import Item
from annotool.model.task import Task
from annotool.model.values import Value

_SCROLLED_EDITOR_HEIGHT = 230
# Short texts all get a card of one height, so the labels below stay under the mouse.
_MIN_TEXT_HEIGHT = 130


class TaskRow(QWidget):
    """An editor, and among several its task's name and a bar that shows where the keys go."""

    def __init__(self, editor: Editor, *, titled: bool) -> None:
        super().__init__()
        self._titled, self._active = titled, False
        if not titled:
            self.setLayout(column(editor))
            return
        title = ElidedText(editor.task.name, "overline")
        if editor.shows_text:
            title.setContentsMargins(6, 0, 0, 0)
            self.setLayout(column(title, editor, gap=0))
        else:
            title.setFixedSize(theme().scaled(84), theme().scaled(32))
            self.setLayout(row(column(title, STRETCH), (editor, 1)))
        self.setContentsMargins(GAP if editor.shows_text else GAP + 4, 2, 0, 2)

    def set_active(self, active: bool) -> None:
        if active != self._active:
            self._active = active
            self.update(0, 0, GAP, self.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._titled and self._active:
            with QPainter(self) as painter:
                painter.fillRect(QRectF(0, 2, 3, self.height() - 4), QColor(theme().colours.accent))


class FittingArea(QScrollArea):
    """As tall as its content. It scrolls only where that would leave the item too little room."""

    def __init__(self, content: QWidget) -> None:
        super().__init__(widgetResizable=True)
        self._content = content
        self._kept = 0
        self.setWidget(content)
        content.setAutoFillBackground(False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)

    def limit(self, kept: int, most: int) -> None:
        """`kept` is the height that it holds on to, however long the item is."""
        if (kept, most) != (self._kept, self.maximumHeight()):
            self._kept = kept
            self.setMaximumHeight(most)
            self.updateGeometry()

    def sizeHint(self) -> QSize:
        return self._content.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return QSize(200, min(self.sizeHint().height(), self._kept))

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self.updateGeometry()
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()


class AnswerForm(QWidget):
    """Keys go to the active task. Finishing it moves to the next, and the last to `completed`."""

    changed = Signal()
    completed = Signal()
    lacking = Signal(str)
    task_changed = Signal()

    def __init__(self, tasks: Sequence[Task], media: MediaLoader) -> None:
        super().__init__()
        editors = list(map(editor_for, tasks))
        # The card has room for one text. Any other editor of a text scrolls with those below it.
        self._on_card = [editor for editor in editors if editor.shows_text][:1]
        # Those of the tasks that the item is asked for.
        self.editors = sorted(editors, key=lambda editor: editor not in self._on_card)
        self.active = self.editors[0]
        self._touched: set[str] = set()
        self._suggested: Mapping[str, Value] = {}
        self._rows = {editor: TaskRow(editor, titled=len(tasks) > 1) for editor in self.editors}
        self.item_view = ItemView(tasks, media, offers_autoplay=True)
        on_text = [self._rows[editor] for editor in self._on_card]
        below: list[QWidget] = [self._rows[e] for e in self.editors if e not in self._on_card]
        for editor in self.editors[1:]:
            if editor.shows_text:
                editor.setMinimumHeight(theme().scaled(_SCROLLED_EDITOR_HEIGHT))
        # Nor has it room for candidates beside that text: they go with the task that ranks them.
        self._lead_in: dict[Editor, QWidget] = {}
        if self._on_card and (candidates := self.item_view.candidates):
            ranking = next(e for e in self.editors if kind_named(e.task.kind).ranks_candidates)
            candidates.keeps_height, self._lead_in[ranking] = True, candidates
            below.insert(below.index(self._rows[ranking]), candidates)
        self._card = card = Card(margin=GAP + 4)
        inside = row((column(self.item_view, *on_text, STRETCH, gap=4), 1), gap=0)
        inside.addStrut(0 if len(tasks) > 1 else _MIN_TEXT_HEIGHT)
        card.body.addLayout(inside)
        card.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._answers = FittingArea(holding(column(*below, gap=4)))
        self.setLayout(column(card, self._answers, STRETCH, gap=GAP + 2))
        self._answers.setVisible(bool(below))
        # No item, however large, may make the window grow.
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMinimumHeight(2 * _MIN_TEXT_HEIGHT)
        for editor in self.editors:
            editor.changed.connect(partial(self._touch, editor))
            editor.finished.connect(partial(self._go_on, editor))
            editor.lacking.connect(self.lacking)
        for earlier, later in pairwise(self.editors):
            self.setTabOrder(earlier, later)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow_focus)

    @property
    def instant(self) -> bool:
        """Whether one key answers the whole item."""
        return len(self.editors) == 1 and self.active.instant

    def ask_for(self, tasks: Sequence[Task]) -> None:
        """Show the editors of these tasks alone."""
        names = {task.name for task in tasks}
        editors = [editor for editor in self._rows if editor.task.name in names]
        if editors != self.editors:
            self.editors = editors
            for editor, task_row in self._rows.items():
                task_row.setVisible(editor in editors)
            self._answers.setVisible(editors != self._on_card)

    def show_item(
        self, item: Item, values: Mapping[str, Value], suggested: Mapping[str, Value] | None = None
    ) -> None:
        """A `suggested` value is filled in, and is nobody's answer until it is confirmed."""
        self._suggested = suggested or {}
        self.item_view.show_item(item, without_text=self.editors[0] in self._on_card)
        for editor in self.editors:
            editor.show_item(item, {**self._suggested, **values}.get(editor.task.name))
        self._touched = set(values)
        self._fit_texts()
        to_do = (e for e in self.editors if e.task.name not in values or e.value() is None)
        self.activate(next(to_do, self.editors[0]))

    def set_values(self, values: Mapping[str, Value]) -> None:
        for editor in self.editors:
            if editor.draft() != (value := {**self._suggested, **values}.get(editor.task.name)):
                editor.set_value(value)
        self._touched = set(values)

    def values(self) -> dict[str, Value]:
        """A text that an editor merely starts from is nobody's answer until it is confirmed."""
        return {
            editor.task.name: value
            for editor in self.editors
            if editor.task.name in self._touched and (value := editor.draft()) is not None
        }

    @property
    def unfinished(self) -> set[str]:
        """The tasks that have at most a draft."""
        return {editor.task.name for editor in self.editors if editor.value() is None}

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
        for rendered in self._card.findChildren(RenderedText):
            rendered.scroll_pages(pages)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._share_height()
        return super().event(event)

    def _share_height(self) -> None:
        """The item gets the height that it wants, but a long one leaves the answers a share."""
        height = max(self.height() - 2 * GAP, 0)
        beside_whole = height - self._card.sizeHint().height()
        beside_squeezed = height - self._card.minimumSizeHint().height()
        share = height // (2 if len(self.editors) == 1 else 3)
        room = max(beside_whole, min(share, beside_squeezed), height // 5)
        self._answers.limit(room, room)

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
        if editor in self._on_card:
            self._answers.verticalScrollBar().setValue(0)
        else:
            for part in filter(None, (self._lead_in.get(editor), self._rows[editor])):
                self._answers.ensureWidgetVisible(part, 0, 0)
