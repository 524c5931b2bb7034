"""One text with its agreed parts merged, and the keys that settle its disputes one by one."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from annotool.gui.editors.keys import ENTER, typed_digit, typed_text
from annotool.gui.editors.text_view import TextView
from annotool.gui.editors.tokens import TokenGrid
from annotool.gui.pages.gold.case_frame import CaseFrame, remarks
from annotool.gui.theme import GAP, colours_of, theme
from annotool.gui.widgets import (
    STRETCH,
    Button,
    Card,
    ElidedText,
    Text,
    column,
    row,
    set_role,
    toast,
)
from annotool.kinds import kind_named
from annotool.model.gold import IN_DISPUTE, Basis, Status
from annotool.model.messages import counted
from annotool.model.parts import Part
from annotool.model.task import Task
from annotool.model.values import Span, Stretch, Value
from annotool.workflow.gold.adjudication import Case
from annotool.workflow.gold.disputes import Disputes, Verdicts, Version

_MAX_VERSIONS = 9
# The panel keeps room for this many, so that the text above it stays put.
_USUAL_VERSIONS = 3
_GRAY = "gray"
_OPEN = "?"
_REJECT = "0: reject all  ·  "
_KEYS = (
    f"1 2 …: take  ·  {_REJECT}Enter: the proposal  ·  → ←: next, previous dispute  ·  "
    "with Shift: settled ones too  ·  ↓ ↑: items"
)


class PreparedText(NamedTuple):
    """A case with what is drawn for each of its groups of parts."""

    case: Case
    drawn: list[list[Span]]


def _drawn(disputes: Disputes, number: int) -> list[Span]:
    """A group as it looks while another one is being decided."""
    if disputes.waits(number) or number in disputes.gray:
        return [Span(*disputes.extent(number), "" if disputes.waits(number) else _GRAY)]
    return disputes.drawn(p for p in disputes.kept(number) if not disputes.parts.requires(p))


class _AllBut(frozenset[Span]):
    """Every labelled span that is not one of these. The marks of other disputes stay strong."""

    def __contains__(self, span: object) -> bool:
        return isinstance(span, Span) and bool(span.label) and not super().__contains__(span)


class _Text(TextView):
    clicked = Signal(int)

    def __init__(self, task: Task) -> None:
        super().__init__(partial(_colour_of, colours_of(task)), spare_lanes=1)
        self.setAccessibleName("Text")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_text(self, disputes: Disputes) -> None:
        self.set_text(disputes.text)

    def show_parts(self, own: list[Span], others: Iterable[Span], place: Stretch | None) -> None:
        """Draw the versions of the dispute at `place`, and the other groups faintly."""
        self.look.faint = _AllBut(own) if own else ()
        self.look.selection = place
        self.set_spans([*own, *others])

    def centre(self, start: int, end: int) -> None:
        """Scroll only if the stretch is not in view with a few lines around it."""
        height, bar = self.viewport().height(), self.verticalScrollBar()
        top, bottom = self.place_of(start).top(), self.place_of(end - 1).bottom()
        if top < height / 8 or bottom > height * 7 / 8:
            self.reveal(start)
            bar.setValue(bar.value() + round(self.place_of(start).top() - height / 4))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit(self.document.offset_at(self.in_document(event.position())))


class _Tokens(TokenGrid):
    """Stands in for `_Text` where every token has a tag, as those would crowd a running text."""

    def __init__(self, task: Task) -> None:
        super().__init__(task, partial(_colour_of, colours_of(task)))
        self._positions: dict[int, int] = {}
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_text(self, disputes: Disputes) -> None:
        # The groups are the tokens, in order. Without their text, they go by their numbers.
        extents = list(map(disputes.extent, range(len(disputes.groups))))
        self._positions = {start: n for n, (start, _) in enumerate(dict.fromkeys(extents))}
        words = [disputes.text[start:end] or str(end) for start, end in dict.fromkeys(extents)]
        self.set_tokens(words, [""] * len(words))

    def show_parts(self, own: list[Span], others: Iterable[Span], place: Stretch | None) -> None:
        tags = [""] * len(self._positions)
        for span in others:
            tags[self._positions[span.start]] = span.label or _OPEN
        if (current := place and self._positions[place[0]]) is not None:
            tags[current] = own[0].label.partition(": ")[2] if len(own) == 1 else _OPEN
        self.faint = {n for n, tag in enumerate(tags) if tag != _OPEN and n != current}
        self.set_tags(tags, current)

    def centre(self, start: int, end: int) -> None:
        """The current token is always in view."""

    def offset_of(self, position: int) -> int:
        return list(self._positions)[position]


def _colour_of(of_label: Callable[[str], QColor], caption: str) -> QColor:
    colours = theme().colours
    special = {"": colours.warning, _OPEN: colours.warning, _GRAY: colours.muted}
    if caption in special:
        return QColor(special[caption])
    key, joint, label = caption.partition(": ")
    return of_label(label if joint and key.isdigit() else caption)


class _VersionRow(QWidget):
    def __init__(self, take: Callable[[], None]) -> None:
        super().__init__()
        self._key, self._words = Text(role="key"), ElidedText(role="strong")
        self._role, self._people = Text(role="success"), ElidedText(role="muted")
        self._take = Button("Take", take)
        self._take.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(row(self._key, (self._words, 4), self._role, (self._people, 1), self._take))

    def show_version(self, key: str, words: str, role: str, people: str) -> None:
        self._key.setText(key)
        self._words.setText(words)
        self._role.setText(role)
        self._people.setText(people)
        self._take.setAccessibleName(f"Take {words}")


class PartsView(CaseFrame):
    """Shows one case whose value has parts. It only asks for rulings to be written."""

    # The verdicts, and the reason.
    settled = Signal(object, str)
    # The same from the editor, where it takes a function to work the verdicts out.
    edited = Signal(object, str)

    def __init__(self, task: Task) -> None:
        parts = kind_named(task.kind).parts
        super().__init__(task, _KEYS if parts and parts.optional else _KEYS.replace(_REJECT, ""))
        self._disputes: Disputes
        self._drawn: list[list[Span]] = []
        self._current: int | None = None
        self._versions: list[Version] = []
        # The group that the edit is about, and the version that it began with.
        self._edited: tuple[int | None, tuple[Part, ...]] = None, ()
        # The last decision, for the disputes that are identical to it.
        self._repeatable: tuple[int, Verdicts] | None = None
        self._text: _Text | _Tokens
        if kind_named(task.kind).is_tag_per_token:
            self._text = grid = _Tokens(task)
            grid.clicked.connect(lambda position: self._go_to_offset(grid.offset_of(position)))
        else:
            self._text = _Text(task)
            self._text.clicked.connect(self._go_to_offset)
        self._state, self._left = ElidedText(role="muted"), Text(role="strong")
        self._rows = [_VersionRow(partial(self._take_row, n)) for n in range(_MAX_VERSIONS + 1)]
        self._repeat = Button("", self._repeat_last)
        self._accept = Button("Accept item (D)", self._accept_item, tip="Take the text as shown")
        for button in self._repeat, self._accept:
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        heading = row(self._left, (self._state, 1), gap=2 * GAP)
        panel = Card(heading, *self._rows, STRETCH, gap=2, margin=8)
        panel.setMinimumHeight((_USUAL_VERSIONS + 1) * (self._accept.sizeHint().height() + 2))
        self._reading = QWidget()
        self._reading.setLayout(column((Card((self._text, 1), margin=4), 1), panel))
        self._names.toggled.connect(self._show_names)
        self._lay_out(
            [(self._reading, 1), (self._editing, 1)],
            [
                self._repeat,
                self._accept,
                Button("Gray item…", self._gray_item, tip="Leave the whole item out"),
                Button("Edit (E)", self._edit),
                Button("Gray (G)", self._gray),
            ],
        )

    @staticmethod
    def prepare(case: Case) -> PreparedText:
        """It uses no widget, so it can run in the background."""
        disputes = case.disputes
        assert disputes
        return PreparedText(case, [_drawn(disputes, n) for n in range(len(disputes.groups))])

    @property
    def anchor(self) -> Part | None:
        """A part of the dispute in sight, by which `show_case` finds it again."""
        return None if self._current is None else self._disputes.groups[self._current][0]

    def show_case(
        self, prepared: PreparedText, place: str, anchor: Part | None = None, *, on: bool = False
    ) -> None:
        """Start at the anchor's dispute or, with `on`, at the next one that waits."""
        case, self._drawn = prepared
        assert case.disputes
        self._disputes, self._repeatable = case.disputes, None
        self._show_heading(case.explanation, place)
        self._show_remarks()
        self._text.show_text(case.disputes)
        disputes = self._disputes
        number = disputes.number_of(anchor) if anchor else None
        if number is None or on:
            following = disputes.next_waiting(-1 if number is None else number)
            others = (following, number, min(disputes.gray, default=None), *disputes.contested[:1])
            number = next((n for n in others if n is not None), None)
        self._go_to(number)
        if case.draft:
            self._edited = None, ()
            self._resume(disputes.value(), case.draft)

    def show_settled(self, changed: Iterable[int]) -> None:
        """Take in a decision that was saved, and go on."""
        for number in changed:
            self._drawn[number] = _drawn(self._disputes, number)
        self._reason.clear()
        self._reopen.show()
        # The dispute in sight stays if it still waits.
        following = self._disputes.next_waiting((self._current or 0) - 1)
        self._go_to(self._current if following is None else following)

    def end_edit(self) -> None:
        super().end_edit()
        self._reading.show()

    def _use_key(self, event: QKeyEvent) -> bool:
        key = event.key()
        shifted = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        if key in (Qt.Key.Key_Right, Qt.Key.Key_Left):
            self._step(forward=key == Qt.Key.Key_Right, settled_too=shifted)
        elif key in (Qt.Key.Key_Down, Qt.Key.Key_Up):
            self.stepped.emit(1 if key == Qt.Key.Key_Down else -1)
        elif key in (Qt.Key.Key_PageDown, Qt.Key.Key_PageUp):
            self._text.scroll_pages(1 if key == Qt.Key.Key_PageDown else -1)
        elif not event.isAutoRepeat() and (action := self._action_for(event)):
            action()
        else:
            return False
        return True

    def _action_for(self, event: QKeyEvent) -> Callable[[], object] | None:
        if event.key() in ENTER:
            return self._take_proposal
        typed = typed_digit(event) or typed_text(event).lower()
        if typed.isdigit():
            return lambda: self._take_key(typed)
        return {
            "a": self._repeat_last,
            "d": self._accept_item,
            "e": self._edit,
            "g": self._gray,
            "r": self._reason.setFocus,
        }.get(typed)

    def _step(self, *, forward: bool, settled_too: bool) -> None:
        disputes, here = self._disputes, -1 if self._current is None else self._current
        number = None if settled_too else disputes.next_waiting(here, forward=forward)
        if number is None:
            contested, place = disputes.contested, bisect_left(disputes.contested, here + forward)
            ahead = contested[place:] if forward else contested[:place][::-1]
            number = next(filter(disputes.applies, ahead), None)
        self._go_to(self._current if number is None else number)

    def _go_to_offset(self, offset: int) -> None:
        """The shortest group on a character or, asked again, the next longer one."""
        here = sorted(
            (span.end - span.start, number)
            for number, spans in enumerate(self._drawn)
            for span in spans
            if span.start <= offset < span.end
        )
        numbers = [number for _, number in here]
        following = numbers.index(self._current) + 1 if self._current in numbers else 0
        self._go_to(numbers[following % len(numbers)] if numbers else self._current, scroll=False)
        self.setFocus()

    def _go_to(self, number: int | None, *, scroll: bool = True) -> None:
        self._current = number
        self._show_current()
        if number is not None and scroll:
            self._text.centre(*self._disputes.extent(number))

    def _show_current(self) -> None:
        disputes, number = self._disputes, self._current
        versions = [] if number is None else disputes.versions(number)
        self._versions = [version for version in versions if version.parts][:_MAX_VERSIONS]
        own = [
            span._replace(label=f"{n}: {span.label}")
            for n, version in enumerate(self._versions, 1)
            for span in disputes.drawn(version.parts)
        ]
        if number is not None and disputes.parts.optional:
            nothing = (version for version in versions if not version.parts)
            self._versions.append(next(nothing, Version((), ())))
        others = (spans for n, spans in enumerate(self._drawn) if n != number)
        place = None if number is None else disputes.extent(number)
        self._text.show_parts(own, chain.from_iterable(others), place)
        self._show_panel()

    def _show_panel(self) -> None:
        disputes, number = self._disputes, self._current
        waiting, role = len(disputes.waiting), ""
        self._left.setText(f"{counted(waiting, 'dispute')} left" if waiting else "No dispute left")
        self._accept.setVisible(not waiting)
        if number is None:
            self._state.setText(f"Click a {disputes.parts.noun} to overrule it, or edit the text.")
        else:
            listed = disputes.describe(number)
            role = "Gold" if listed.status is Status.GOLD else "Proposal"
            role = "" if listed.basis in (Basis.TIED, Basis.MARKED) else role
            self._state.setText(listed.verdict)
            set_role(self._state, "warning" if listed.stale else "muted")
        for n, version_row in enumerate(self._rows):
            version_row.setVisible(n < len(self._versions))
            if number is not None and n < len(self._versions):
                parts, people = self._versions[n]
                who = ", ".join(people) if self._names.isChecked() else counted(len(people), "vote")
                own_role = role if parts == disputes.kept(number) else ""
                words = disputes.in_words(parts) if parts else "Reject all"
                version_row.show_version(str(n + 1 if parts else 0), words, own_role, who)
        alike = len(disputes.identical(self._repeatable[0])) if self._repeatable else 0
        self._repeat.setText(f"Same for {counted(alike, 'identical dispute')} (A)")
        self._repeat.setVisible(alike > 0)

    def _show_names(self) -> None:
        self._show_panel()
        self._show_remarks()
        (self._editor if self._is_editing else self).setFocus()

    def _show_remarks(self) -> None:
        """What holds for the item as a whole. The panel speaks of its disputes."""
        explanation = self._explanation
        lines = remarks(explanation.answers, named=self._names.isChecked())
        if explanation.basis.status is not Status.GOLD and explanation.basis not in IN_DISPUTE:
            lines.insert(0, explanation.verdict)
        self._verdict.setText("  ·  ".join(lines))
        self._verdict.setVisible(bool(lines))
        set_role(self._verdict, "muted")

    def _take_key(self, digit: str) -> None:
        keys = [str(n if version.parts else 0) for n, version in enumerate(self._versions, 1)]
        if digit in keys:
            self._take_row(keys.index(digit))

    def _take_row(self, n: int) -> None:
        self._settle(self._versions[n].parts)

    def _take_proposal(self) -> None:
        if self._current is None:
            self._accept_item()
        elif self._disputes.basis(self._current) in (Basis.TIED, Basis.MARKED):
            toast(self, "There is no proposal. Take a version, edit, or mark it gray.")
        else:
            self._settle(self._disputes.kept(self._current))

    def _gray(self) -> None:
        if self._current is None:
            self._gray_item()
        elif self._cancel_edit():
            self._settle(None)

    def _settle(self, kept: tuple[Part, ...] | None) -> None:
        assert self._current is not None
        if self._is_gray_item():
            return
        verdicts = self._disputes.verdicts(self._current, kept)
        self._repeatable = self._current, verdicts
        self.settled.emit(verdicts, self._reason.text())

    def _is_gray_item(self) -> bool:
        if is_gray := self._explanation.basis is Basis.MARKED:
            toast(self, "The whole item is marked gray. Reopen it first.")
        return is_gray

    def _repeat_last(self) -> None:
        if self._is_editing or not self._repeatable:
            return
        if verdicts := self._disputes.repeated(*self._repeatable):
            self.settled.emit(verdicts, self._reason.text())

    def _accept_item(self) -> None:
        if self._disputes.waiting:
            toast(self, "Settle the open disputes first.")
        elif self._may_discard_edit():
            self.decided.emit([self._disputes.value()], self._reason.text())

    def _edit(self) -> None:
        """Open the editor on the gold so far, with the best version of the dispute in place."""
        if self._is_gray_item():
            return
        if not self._is_editing:
            number, disputes = self._current, self._disputes
            start = self._versions[0].parts if self._versions else ()
            start = start if number is None else disputes.kept(number) or start
            self._edited = number, start
            self._begin_edit(disputes.value(number, start))
            if start:
                self._editor.point_at(disputes.parts.drawn(start[0], disputes.item))
        self._editor.setFocus()

    def _begin_edit(self, start: Value | None) -> None:
        self._reading.hide()
        super()._begin_edit(start)

    def _save_edit(self) -> None:
        value = self._editor.value()
        assert value is not None
        self.edited.emit(partial(self._disputes.edited, value, *self._edited), self._reason.text())
