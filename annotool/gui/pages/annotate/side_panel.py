"""Beside the item: the guidelines, and one's own answers."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from PySide6.QtCore import (
    QAbstractListModel,
    QModelIndex,
    QPersistentModelIndex,
    QSize,
    Qt,
    QTimer,
    Signal,
)
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QShowEvent
from PySide6.QtWidgets import (
    QListView,
    QStackedWidget,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from annotool.gui.editors.keys import ENTER
from annotool.gui.jobs import Runner
from annotool.gui.language import tr, tr_plural, translating
from annotool.gui.theme import GAP, PADDING, theme
from annotool.gui.widgets import Card, Choice, SearchBox, Tabs, Text, column, row, set_role
from annotool.gui.widgets.markdown import MarkdownView
from annotool.kinds import kind_named
from annotool.model.task import Task
from annotool.model.typed_text import literal_markdown
from annotool.workflow.desk import Desk, OwnAnswer, shown_fields

Index = QModelIndex | QPersistentModelIndex

_FETCH_SIZE = 200
_MAX_LINE_LENGTH = 200
_PADDING = 6
_NO_PARENT = QModelIndex()

# The list catches up once labelling pauses, so that it never holds up a save.
_CATCH_UP_MS = 600


class Guidelines(QStackedWidget):
    """Each task's page is made once, and keeps its place when another task takes a turn."""

    def __init__(self) -> None:
        super().__init__()
        self._views: dict[Task, MarkdownView] = {}

    def show_task(self, task: Task) -> None:
        if task not in self._views:
            self._views[task] = view = MarkdownView()
            view.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
            view.show_markdown(_page_of(task))
            self.addWidget(view)
        self.setCurrentWidget(self._views[task])


def _page_of(task: Task) -> str:
    described = [
        f"**{literal_markdown(label.name)}**: {literal_markdown(label.description)}"
        for label in task.labels
        if label.description and not label.retired
    ]
    plain = f"## {literal_markdown(task.name)}\n\n{tr(kind_named(task.kind).description)}"
    return "\n\n".join(
        [task.guidelines or plain, *(["## " + tr("Labels"), *described] if described else [])]
    )


class AnswerRows(QAbstractListModel):
    """A row's text is two lines: the start of the item, and the answer."""

    def __init__(self, tasks: Sequence[Task]) -> None:
        super().__init__()
        self._tasks = tasks
        self.answers: Sequence[OwnAnswer] = ()
        self._fetched = _FETCH_SIZE
        self._texts: dict[int, str] = {}

    def show_answers(self, answers: Sequence[OwnAnswer]) -> None:
        self.beginResetModel()
        self.answers, self._texts = answers, {}
        self.endResetModel()

    def rowCount(self, parent: Index = _NO_PARENT) -> int:
        return 0 if parent.isValid() else min(self._fetched, len(self.answers))

    def canFetchMore(self, parent: Index) -> bool:
        return self._fetched < len(self.answers)

    def fetchMore(self, parent: Index) -> None:
        last = min(self._fetched + _FETCH_SIZE, len(self.answers)) - 1
        self.beginInsertRows(parent, self._fetched, last)
        self._fetched += _FETCH_SIZE
        self.endInsertRows()

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        if index.row() not in self._texts:
            with translating():
                self._texts[index.row()] = self._text_of(self.answers[index.row()])
        return self._texts[index.row()]

    def _text_of(self, answer: OwnAnswer) -> str:
        item, sheet = answer.item, answer.sheet
        flags = {tr("skipped"): answer.skipped, tr("unsure"): sheet.unsure}
        lines = (
            shown_fields(self._tasks, item).values(),
            [
                *(name for name, is_set in flags.items() if is_set),
                *sheet.described(self._tasks, item),
                *([f"“{sheet.note}”"] if sheet.note else []),
            ],
        )
        return "\n".join(" ".join(" · ".join(line)[:_MAX_LINE_LENGTH].split()) for line in lines)


class TwoLineDelegate(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, 2 * option.fontMetrics.height() + 2 * _PADDING)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours, flags, state = theme().colours, Qt.AlignmentFlag, QStyle.StateFlag
        if option.state & (state.State_Selected | state.State_MouseOver):
            chosen = option.state & state.State_Selected
            painter.fillRect(option.rect, QColor(colours.selected if chosen else colours.hover))
        area = option.rect.adjusted(_PADDING, _PADDING, -_PADDING, -_PADDING)
        looks = ((colours.text, flags.AlignTop), (colours.link, flags.AlignBottom))
        for line, (colour, place) in zip(index.data().split("\n"), looks, strict=True):
            painter.setPen(QColor(colour))
            shown = option.fontMetrics.elidedText(line, Qt.TextElideMode.ElideRight, area.width())
            painter.drawText(area, place, shown)


class MyAnswers(QWidget):
    chosen = Signal(int)

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._runner = Runner(self)
        self._soon = QTimer(self, singleShot=True, interval=_CATCH_UP_MS)
        self._soon.timeout.connect(self._load)
        self.search = SearchBox(tr("Search my answers"))
        self.search.searched.connect(self._load)
        flags = {
            tr("All"): None,
            tr("Unsure"): "unsure",
            tr("Skipped"): "skipped",
            tr("With a note"): "noted",
        }
        self.flag = Choice(tr("Show"), flags)
        labels = {
            f"{task.name}: {name}" if len(desk.tasks) > 1 else name: (task.name, name)
            for task in desk.tasks
            for name in task.label_names
        }
        self.label = Choice(tr("With the label"), {tr("Any label"): (None, None), **labels})
        for choice in (self.flag, self.label):
            choice.setMinimumWidth(60)
            choice.chosen.connect(self._load)
        self._count = Text(role="caption")
        self.rows = AnswerRows(desk.tasks)
        self.list = QListView(uniformItemSizes=True)
        self.list.setAccessibleName(tr("My answers"))
        self.list.setModel(self.rows)
        self.list.setItemDelegate(TwoLineDelegate(self))
        self.list.clicked.connect(self._choose)
        set_role(self.list, "bare")
        filters = row((self.flag, 2), (self.label, 3))
        self.setLayout(column(self.search, filters, self._count, (self.list, 1)))
        self.label.setVisible(bool(labels))

    def invalidate(self) -> None:
        self._runner.drop()
        if self.isVisible():
            self._soon.start()

    def showEvent(self, event: QShowEvent) -> None:
        self.rows.show_answers(())
        self._load()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down and self.rows.answers and self.search.hasFocus():
            self.list.setFocus()
            self.list.setCurrentIndex(self.rows.index(0))
        elif event.key() in ENTER and self.list.hasFocus():
            self._choose(self.list.currentIndex())
        elif event.key() == Qt.Key.Key_Escape:
            event.ignore()

    def _load(self) -> None:
        search, only, (task, label) = self.search.text(), self.flag.value, self.label.value
        self._runner.start(
            lambda progress: self._desk.answers(
                search, only=only, task=task, label=label, progress=progress
            ),
            self._show,
        )

    def _show(self, answers: Sequence[OwnAnswer]) -> None:
        scrolled = self.list.verticalScrollBar().value()
        self.rows.show_answers(answers)
        self.list.verticalScrollBar().setValue(scrolled)
        nothing = (
            tr("No answer matches.")
            if self._desk.standing.done
            else tr("Your answers will be here.")
        )
        count = tr_plural("{count:,} item", "{count:,} items", len(answers))
        self._count.setText(count if answers else nothing)

    def _choose(self, index: QModelIndex) -> None:
        if index.isValid():
            self.chosen.emit(self.rows.answers[index.row()].position)


class SidePanel(Card):
    answer_chosen = Signal(int)
    desk_changed = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self.guidelines = Guidelines()
        self._answers_place = column()
        self._tabs = Tabs()
        self._tabs.add(tr("Guidelines"), self.guidelines)
        self._tabs.add(tr("My answers"), self._answers_place)
        self._tabs.currentChanged.connect(lambda: self._answers.show())
        self._tabs.tabBar().setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.body.addWidget(self._tabs)
        self.body.setContentsMargins(PADDING, GAP - 4, GAP + 4, GAP + 4)

    def toggle_guidelines(self) -> None:
        self.setVisible(not self.guidelines.isVisible())
        self._tabs.setCurrentIndex(0)

    def find_answers(self) -> None:
        self.show()
        self._tabs.setCurrentIndex(1)
        self._answers.search.setFocus()
        self._answers.search.selectAll()

    @cached_property
    def _answers(self) -> MyAnswers:
        """Built when its tab first opens, so that the first item does not wait for it."""
        answers = MyAnswers(self._desk)
        answers.chosen.connect(self.answer_chosen)
        self.desk_changed.connect(answers.invalidate)
        self._answers_place.addWidget(answers)
        return answers
