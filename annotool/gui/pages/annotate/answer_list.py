"""The rows of "My answers", read as they scroll into view."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from annotool.gui.theme import theme
from annotool.model.task import Task
from annotool.workflow.desk import OwnAnswer, shown_fields

Index = QModelIndex | QPersistentModelIndex

_ROWS_A_FETCH = 200
_LONGEST_LINE = 200
_PADDING = 6
_NO_PARENT = QModelIndex()


class AnswerRows(QAbstractListModel):
    """A row's text is two lines: the start of the item, and the answer."""

    def __init__(self, tasks: Sequence[Task]) -> None:
        super().__init__()
        self._tasks = tasks
        self.answers: Sequence[OwnAnswer] = ()
        self._fetched = _ROWS_A_FETCH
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
        last = min(self._fetched + _ROWS_A_FETCH, len(self.answers)) - 1
        self.beginInsertRows(parent, self._fetched, last)
        self._fetched += _ROWS_A_FETCH
        self.endInsertRows()

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        if index.row() not in self._texts:
            self._texts[index.row()] = self._text_of(self.answers[index.row()])
        return self._texts[index.row()]

    def _text_of(self, answer: OwnAnswer) -> str:
        item, sheet = answer.item, answer.sheet
        flags = {"skipped": answer.skipped, "unsure": sheet.unsure}
        lines = (
            shown_fields(self._tasks, item).values(),
            [
                *(name for name, is_set in flags.items() if is_set),
                *sheet.described(self._tasks, item),
                *([f"“{sheet.note}”"] if sheet.note else []),
            ],
        )
        return "\n".join(" ".join(" · ".join(line)[:_LONGEST_LINE].split()) for line in lines)


class TwoLines(QStyledItemDelegate):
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
