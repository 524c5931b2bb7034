"""Choosing the better of two candidates with one key, or ranking several by keys or dragging."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QApplication, QWidget

from annotool.gui.editors.base import Editor, KeyHelp
from annotool.gui.editors.candidates import DIFFERENCES_KEY, MARKDOWN_KEY
from annotool.gui.editors.choices import Chip
from annotool.gui.editors.keys import DIGIT_ROW, typed_digit, typed_text
from annotool.gui.editors.value_views import ValueView
from annotool.gui.language import tr
from annotool.gui.theme import GAP, ink_on, sheer, theme
from annotool.gui.widgets import STRETCH, Text, column, holding, row
from annotool.model.items import Item
from annotool.model.messages import translatable
from annotool.model.preferences import candidates_of, letter, ranking_of, ranks_in
from annotool.model.task import Task
from annotool.model.values import Value

# For two candidates: each ranking with its caption, the key on its chip, and its other keys.
_VERDICTS = {
    "A > B": (translatable("A is better"), "a", "1"),
    "A = B": (translatable("Tie"), "=", "0t"),
    "B > A": (translatable("B is better"), "b", "2"),
}
_UNRANKED = -1
_TOKENS_PER_BOX = 4
_NO_CANDIDATES = translatable(
    "This item has no candidates to compare. Skip it, and tell your lead."
)


def _accent() -> QColor:
    return QColor(theme().colours.accent)


class RankingBoard(QWidget):
    """One box per place, the best first, and a last one for the candidates that have none yet.

    Candidates in one box are tied. A click puts a candidate in the next place, or takes it back.
    """

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        # Each candidate's place from 0, or `_UNRANKED`.
        self.places: list[int] = []
        self._pressed: tuple[int, QPointF] | None = None
        self._dragged_to: QPointF | None = None
        self.setAccessibleName(tr("Ranking"))

    def show_places(self, places: Sequence[int]) -> None:
        self.places = list(places)
        self._pressed = self._dragged_to = None
        ranks = {n: place for n, place in enumerate(places) if place != _UNRANKED}
        self.setAccessibleDescription(ranking_of(ranks))
        self.updateGeometry()
        self.update()

    def put(self, candidate: int, place: int) -> None:
        self.show_places([place if n == candidate else own for n, own in enumerate(self.places)])
        self.changed.emit()

    def put_next(self, candidate: int, *, tied: bool = False) -> None:
        """After all the others that have a place or, if `tied`, with the last of them."""
        others = [place for n, place in enumerate(self.places) if n != candidate]
        used = sorted(set(others) - {_UNRANKED})
        self.places = [used.index(place) if place in used else _UNRANKED for place in self.places]
        self.put(candidate, max(len(used) - tied, 0))

    def box_of(self, place: int) -> QRectF:
        """The waiting candidates have a strip under the places."""
        side, title = self._side, self.fontMetrics().height() + 4
        if place == _UNRANKED:
            return QRectF(0, self.height() - side - GAP, self.width(), side + GAP)
        # At full width, a place would seem to belong to the candidate above it.
        width = min((self.width() + GAP) / len(self.places), _TOKENS_PER_BOX * side)
        return QRectF(place * width, 0, width - GAP, title + side + GAP).adjusted(1, 1, -1, -1)

    def token_of(self, candidate: int) -> QRectF:
        place, side = self.places[candidate], self._side
        box = self.box_of(place)
        if place == _UNRANKED:
            start = self.fontMetrics().horizontalAdvance(self._title(place)) + 2 * GAP
            return QRectF(start + candidate * (side + 4), box.top() + GAP / 2, side, side)
        fellows = [n for n, own in enumerate(self.places) if own == place]
        width = min(side, (box.width() - GAP) / len(fellows) - 4)
        left = box.left() + GAP / 2 + fellows.index(candidate) * (width + 4)
        return QRectF(left, box.bottom() - side - GAP / 2, width, side)

    def minimumSizeHint(self) -> QSize:
        return QSize(200, self.fontMetrics().height() + 2 * self._side + 3 * GAP)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        hit = [n for n in range(len(self.places)) if self.token_of(n).contains(event.position())]
        self._pressed = (hit[0], event.position()) if hit else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        distance = (event.position() - self._pressed[1]).manhattanLength() if self._pressed else 0
        if self._dragged_to or distance > QApplication.startDragDistance():
            self._dragged_to = event.position()
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed is None:
            return
        candidate = self._pressed[0]
        if self._dragged_to:
            place = self._place_at(event.position())
            self.put(candidate, self.places[candidate] if place is None else place)
        elif self.places[candidate] == _UNRANKED:
            self.put_next(candidate)
        else:
            self.put(candidate, _UNRANKED)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme().colours
        target = self._place_at(self._dragged_to) if self._dragged_to else None
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for place in range(_UNRANKED, len(self.places)):
                box, is_strip = self.box_of(place), place == _UNRANKED
                if not is_strip:
                    edge = _accent() if place == target else QColor(colours.strong_border)
                    painter.setPen(QPen(edge, 1))
                    painter.setBrush(
                        sheer(edge, 0.2) if place == target else QColor(colours.surface)
                    )
                    painter.drawRoundedRect(box, 7, 7)
                painter.setPen(QColor(colours.muted))
                level = Qt.AlignmentFlag.AlignVCenter if is_strip else Qt.AlignmentFlag.AlignTop
                painter.drawText(box.adjusted(GAP - 2, 2, 0, -2), level, self._title(place))
            for candidate in range(len(self.places)):
                self._paint_token(painter, candidate)

    def _paint_token(self, painter: QPainter, candidate: int) -> None:
        token, has_place = self.token_of(candidate), self.places[candidate] != _UNRANKED
        if self._dragged_to and self._pressed and self._pressed[0] == candidate:
            token.moveCenter(self._dragged_to)
        colour = _accent() if self.isEnabled() else QColor(theme().colours.muted)
        painter.setPen(QPen(colour, 1.5))
        painter.setBrush(colour if has_place else QColor(theme().colours.surface))
        painter.drawRoundedRect(token, 6, 6)
        painter.setPen(ink_on(colour) if has_place else QColor(theme().colours.text))
        painter.drawText(token, Qt.AlignmentFlag.AlignCenter, letter(candidate))

    def _title(self, place: int) -> str:
        if place == _UNRANKED and _UNRANKED not in self.places:
            return tr("Press Enter to save, or type the letters again.")
        if place == _UNRANKED:
            return tr("Type the letters, best first, with = for a tie. Or drag them:")
        return tr("1 (best)") if place == 0 else str(place + 1)

    def _place_at(self, point: QPointF) -> int | None:
        places = range(_UNRANKED, len(self.places))
        return next((place for place in places if self.box_of(place).contains(point)), None)

    @property
    def _side(self) -> int:
        return self.fontMetrics().height() + 12


class PreferenceEditor(Editor):
    """The item's view shows the candidates. Their letters are all that this needs."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._count = 2
        self._is_tie_next = False
        self._chips = {v: Chip(tr(name), key, _accent) for v, (name, key, _) in _VERDICTS.items()}
        for ranking, chip in self._chips.items():
            chip.clicked.connect(partial(self._choose, ranking))
        first, tie, second = self._chips.values()
        self._pair = holding(row(STRETCH, first, STRETCH, tie, STRETCH, second, STRETCH))
        self._lack = Text(tr(_NO_CANDIDATES), "muted", wrap=True)
        self.board = RankingBoard()
        self.board.changed.connect(self._follow_board)
        self.setLayout(column(self._pair, self.board, self._lack))
        self._show_count(2)

    def show_item(self, item: Item, value: Value | None = None) -> None:
        self._show_count(len(candidates_of(item)))
        self.set_value(value)

    def set_value(self, value: Any) -> None:
        ranks = ranks_in(value) if value else {}
        self._is_tie_next = False
        self.board.show_places([ranks.get(n, _UNRANKED) for n in range(self._count)])
        self._tick()

    def value(self) -> str | None:
        places = self.board.places
        is_whole = len(places) > 1 and _UNRANKED not in places
        return ranking_of(dict(enumerate(places))) if is_whole else None

    def keys(self) -> KeyHelp:
        views = [
            (MARKDOWN_KEY, tr("Render Markdown")),
            (DIFFERENCES_KEY, tr("Highlight differences")),
        ]
        if self._count == 2:
            return [
                ("A, 1", tr("The left one is better")),
                ("B, 2", tr("The right one is better")),
                ("=, T, 0", tr("They are tied")),
                *views,
            ]
        return [
            ("A B C, 1 2 3", tr("Give that candidate the next place")),
            ("=", tr("Tie the next candidate with the last")),
            ("Backspace", tr("Take the last place back")),
            *views,
        ]

    def advice(self) -> str:
        if self._count == 2:
            return tr("Press A or B for the better one, or = for a tie.")
        return tr("Give every candidate a place first.") if self._count > 2 else tr(_NO_CANDIDATES)

    def use_key(self, event: QKeyEvent) -> bool:
        action = self._action(typed_text(event).lower()) or self._action(typed_digit(event))
        if action is None:
            is_backspace = event.key() == Qt.Key.Key_Backspace and not event.modifiers()
            has_places = self._count > 2 and max(self.board.places) != _UNRANKED
            action = self._take_back if is_backspace and has_places else None
        # A key held down must not answer item after item.
        if action and not event.isAutoRepeat():
            action()
        return action is not None

    def _action(self, key: str) -> Callable[[], None] | None:
        if len(key) != 1 or self._count < 2:
            return None
        if self._count == 2:
            chosen = [v for v, (_, own, others) in _VERDICTS.items() if key in own + others]
            return partial(self._choose, chosen[0]) if chosen else None
        if key == "=":
            return self._expect_tie
        named = (n for n in range(self._count) if key in (letter(n).lower(), DIGIT_ROW[n : n + 1]))
        return next((partial(self._rank, n) for n in named), None)

    def _choose(self, ranking: str) -> None:
        self.set_value(ranking)
        self.changed.emit()
        self.finished.emit()

    def _rank(self, candidate: int) -> None:
        """On a whole ranking, a letter starts a new one."""
        tied = self._is_tie_next
        if self.value() and not tied:
            self.set_value(None)
        self.board.put_next(candidate, tied=tied)

    def _expect_tie(self) -> None:
        self._is_tie_next = True

    def _take_back(self) -> None:
        places = self.board.places
        self.board.put(max(range(self._count), key=lambda n: (places[n], n)), _UNRANKED)

    def _follow_board(self) -> None:
        self._is_tie_next = False
        self.changed.emit()

    def _tick(self) -> None:
        for ranking, chip in self._chips.items():
            chip.setChecked(ranking == self.value())

    def _show_count(self, count: int) -> None:
        self._count, self.instant = count, count == 2
        self._pair.setVisible(count == 2)
        self.board.setVisible(count > 2)
        self._lack.setVisible(count < 2)


class RankingView(ValueView):
    def _view(self, item: Item, value: Any, rivals: Sequence[Any]) -> QWidget:
        return Text(value, "strong", wrap=True)
