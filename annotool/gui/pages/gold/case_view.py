"""One item with its answers side by side, and the keys that settle it."""

from collections.abc import Callable
from dataclasses import dataclass, field

from PySide6.QtCore import QCoreApplication, QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QGridLayout

from annotool.gui.editors import ItemView, value_view_for
from annotool.gui.editors.keys import ENTER, label_keys, typed_digit, typed_text
from annotool.gui.editors.rating import digits_of
from annotool.gui.media.loading import MediaLoader
from annotool.gui.pages.gold.case_frame import CaseFrame, remarks
from annotool.gui.theme import GAP
from annotool.gui.widgets import (
    STRETCH,
    Button,
    Card,
    CheckBox,
    ElidedText,
    Text,
    column,
    row,
    scrolling,
    toast,
)
from annotool.kinds import kind_named
from annotool.model.answers import Answer
from annotool.model.gold import Status
from annotool.model.items import Item
from annotool.model.messages import counted
from annotool.model.task import Label, Task
from annotool.model.values import Value
from annotool.workflow.gold.adjudication import Case
from annotool.workflow.gold.explaining import Explanation

COMMAND_KEYS = "egr"

_MAX_OPTIONS = 18

_STEPS: dict[int, int] = {
    Qt.Key.Key_Down: 1,
    Qt.Key.Key_Right: 1,
    Qt.Key.Key_Up: -1,
    Qt.Key.Key_Left: -1,
}
_KEYS = (
    "Press a card's key to take it  ·  Enter: the proposal  ·  ↓ ↑: next, previous  ·  R: reason"
)
_LAYOUT_DEPTH = 8


@dataclass
class Option:
    """A value on a card, with the answers that gave it."""

    value: Value
    answers: list[Answer] = field(default_factory=list)
    key: str = ""
    # "Gold", "Proposal", "Reference" or "Other copy", where the value is one of those.
    role: str = ""


def keys_of_labels(task: Task) -> dict[str, Value]:
    """Where a value is one label or grade, its key is the one that it has at the desk."""
    kind = kind_named(task.kind)
    if kind.choices(task) is None:
        return {}
    labels = task.labels or [Label(point) for point in digits_of(task.scale)]
    keys = label_keys(labels, without=COMMAND_KEYS)
    return {key: kind.coerce(task, name) for name, key in keys.items()}


def options_for(explanation: Explanation) -> list[Option]:
    """Equal answers share an option. The gold value or the proposal is first, then by votes."""
    options = {value: Option(value, role="Reference") for value in explanation.values}
    if explanation.values:
        options[explanation.values[0]].role = (
            "Gold" if explanation.basis.status is Status.GOLD else "Proposal"
        )
    for answer in explanation.answers:
        if answer.value is not None:
            options.setdefault(answer.value, Option(answer.value)).answers.append(answer)
    for rival in explanation.rivals:
        if rival.value is not None:
            options.setdefault(rival.value, Option(rival.value, [rival], role="Other copy"))
    ranked = sorted(
        options.values(),
        key=lambda option: (option.value not in explanation.values, -len(option.answers)),
    )
    taken = keys_of_labels(explanation.task)
    own_keys = {value: key for key, value in taken.items()}
    # A digit beside a rating would read as the rating.
    spare = (
        "123456789"
        if kind_named(explanation.task.kind).choices(explanation.task) is None
        else "abcdfhijk"
    )
    free = (key for key in spare if key not in taken)
    for option in ranked:
        option.key = own_keys.get(option.value) or next(free, "")
    return ranked[:_MAX_OPTIONS]


class OptionCard(Card):
    taken = Signal(object)

    def __init__(self, task: Task) -> None:
        self._key, self._role = Text(role="key"), Text(role="success")
        self._votes = ElidedText(role="muted")
        self._value = value_view_for(task)
        self._remarks = Text(role="muted", wrap=True, selectable=True)
        self.reference = CheckBox("Keep as a further reference")
        self._take = Button("Take", lambda: self.taken.emit(self.value))
        heading = row((self._votes, 1), self._role, self._key, self._take)
        parts = heading, self._value, self._remarks, self.reference
        super().__init__(*parts, STRETCH, gap=2, margin=8)
        self.reference.setVisible(kind_named(task.kind).is_written)
        self.value: Value = ""

    def show_option(
        self, option: Option, item: Item, options: list[Option], *, named: bool
    ) -> None:
        self.value = option.value
        self._key.setText(option.key.upper())
        self._key.setVisible(bool(option.key))
        self._votes.setText(counted(len(option.answers), "vote") if option.answers else "Combined")
        self._role.setText(option.role)
        rivals = [other.value for other in options if other is not option]
        self._value.show_value(item, option.value, rivals)
        self._take.setAccessibleName(f"Take {self._value.accessibleName()}")
        self._remarks.setText(_about(option.answers, named=named))
        self._remarks.setVisible(bool(self._remarks.text()))
        self.reference.setChecked(option.role == "Reference")


def _about(answers: list[Answer], *, named: bool) -> str:
    names = [", ".join(answer.annotator for answer in answers)] if named and answers else []
    return "\n".join([*names, *remarks(answers, named=named)])


class CaseView(CaseFrame):
    """Shows one case whose value is decided as a whole."""

    def __init__(self, task: Task, media: MediaLoader) -> None:
        self._kind = kind_named(task.kind)
        super().__init__(task, _KEYS + ("  ·  A: keep all" if self._kind.is_written else ""))
        self._options: list[Option] = []
        self._cards: list[OptionCard] = []
        self._names.toggled.connect(self._show_options)
        self._item = ItemView([task], media)
        self._item_card = Card(self._item, margin=10)
        self._grid = QGridLayout()
        self._grid.setSpacing(GAP)
        self._skips = Text(role="muted", wrap=True)
        self._scroll = scrolling(
            column(self._item_card, self._editing, self._grid, self._skips, STRETCH)
        )
        buttons = Button("Edit (E)", self._edit), Button("Gray (G)", self._gray_item)
        self._lay_out([(self._scroll, 1)], buttons)

    def show_case(self, case: Case, place: str) -> None:
        """An edit that was kept as a draft opens again."""
        self._options = options_for(case.explanation)
        self._show_heading(case.explanation, place)
        self._item.show_item(case.explanation.item)
        self._item_card.setVisible(not self._item.isHidden())
        self._scroll.verticalScrollBar().setValue(0)
        self._show_options()
        if case.draft:
            self._resume(self._options[0].value if self._options else None, case.draft)

    def _use_key(self, event: QKeyEvent) -> bool:
        if event.key() in _STEPS:
            self.stepped.emit(_STEPS[event.key()])
        elif not event.isAutoRepeat() and (action := self._action_for(event)):
            action()
        else:
            return False
        return True

    def _action_for(self, event: QKeyEvent) -> Callable[[], object] | None:
        if event.key() in ENTER:
            return self._take_proposal
        typed = typed_digit(event) or typed_text(event).lower()
        values = keys_of_labels(self.task) | {o.key: o.value for o in self._options if o.key}
        if typed in values:
            return lambda: self._take(values[typed])
        commands = {"e": self._edit, "g": self._gray_item, "r": self._reason.setFocus}
        return ({**commands, "a": self._keep_all} if self._kind.is_written else commands).get(typed)

    def _show_options(self) -> None:
        options, named = self._options, self._names.isChecked()
        while len(self._cards) < len(options):
            self._cards.append(OptionCard(self.task))
            self._cards[-1].taken.connect(self._take)
        across = 2 if len(options) == 4 or len(options) < 3 else 3
        for n, card in enumerate(self._cards):
            self._grid.removeWidget(card)
            if n < len(options):
                self._grid.addWidget(card, *divmod(n, across))
                card.show_option(options[n], self._explanation.item, options, named=named)
            card.setVisible(n < len(options))
        for n in range(3):
            self._grid.setColumnStretch(n, int(n < min(across, len(options))))
        skips = [answer for answer in self._explanation.answers if answer.value is None]
        about = f"Skipped: {len(skips)}\n{_about(skips, named=named)}"
        self._skips.setText(about.strip() if skips else "")
        self._skips.setVisible(bool(skips))
        # Left alone, Qt resizes one level of nesting a frame, and the cards flicker into place.
        for _ in range(_LAYOUT_DEPTH):
            QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        self.setFocus()

    def _take(self, value: Value) -> None:
        if self._may_discard_edit():
            self._decide(value)

    def _decide(self, value: Value | None) -> None:
        cards = self._cards[: len(self._options)]
        further = [card.value for card in cards if card.reference.isChecked()]
        self.decided.emit([value, *further], self._reason.text())

    def _take_proposal(self) -> None:
        if self._explanation.values:
            self._take(self._explanation.values[0])
        else:
            toast(self, "There is no proposal. Take an answer, edit, or mark the item gray.")

    def _keep_all(self) -> None:
        if self._options:
            self.decided.emit([option.value for option in self._options], self._reason.text())

    def _edit(self) -> None:
        if not self._is_editing:
            self._begin_edit(self._options[0].value if self._options else None)
        self._editor.setFocus()

    def _save_edit(self) -> None:
        self._decide(self._editor.value())
