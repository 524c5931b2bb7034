"""One item with its answers side by side, and the keys that settle it."""

from collections.abc import Callable
from dataclasses import dataclass, field

from PySide6.QtCore import QCoreApplication, QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from annotool.gui.editors import ItemView, editor_for, value_view_for
from annotool.gui.editors.keys import (
    ENTER,
    drop_unflagged_repeats,
    label_keys,
    typed_digit,
    typed_text,
)
from annotool.gui.editors.text_view import TextView
from annotool.gui.theme import GAP
from annotool.gui.widgets import (
    STRETCH,
    Button,
    Card,
    CheckBox,
    ElidedText,
    Text,
    column,
    confirm,
    row,
    scrolling,
    set_role,
    toast,
)
from annotool.kinds import kind_named
from annotool.model.answers import Answer
from annotool.model.gold import Status
from annotool.model.items import Item
from annotool.model.messages import counted
from annotool.model.task import Task
from annotool.model.values import Value
from annotool.workflow.gold.explaining import Explanation

COMMAND_KEYS = "egr"

_MOST_OPTIONS = 18

_STEPS: dict[int, int] = {
    Qt.Key.Key_Down: 1,
    Qt.Key.Key_Right: 1,
    Qt.Key.Key_Up: -1,
    Qt.Key.Key_Left: -1,
}
_TEXT_UNDER_EDIT = 260
_KEYS = "A card's key takes it  ·  Enter: the proposal  ·  ↓ ↑: next, previous  ·  R: reason"
_LEVELS = 8


@dataclass
class Option:
    value: Value
    answers: list[Answer] = field(default_factory=list)
    key: str = ""
    # "Gold", "Proposal" or "Reference", where the value is one of those.
    role: str = ""


def keys_of_labels(task: Task) -> dict[str, Value]:
    """Where a value is one label, its key is the one that it has at the desk."""
    if not kind_named(task.kind).choices(task):
        return {}
    return {key: name for name, key in label_keys(task.labels, without=COMMAND_KEYS).items()}


def options_for(told: Explanation) -> list[Option]:
    """Equal answers share an option. The gold value or the proposal is first, then by votes."""
    options = {value: Option(value, role="Reference") for value in told.values}
    if told.values:
        options[told.values[0]].role = "Gold" if told.basis.status is Status.GOLD else "Proposal"
    for answer in told.answers:
        if answer.value is not None:
            options.setdefault(answer.value, Option(answer.value)).answers.append(answer)
    ranked = sorted(options.values(), key=lambda option: (not option.role, -len(option.answers)))
    taken = keys_of_labels(told.task)
    own_keys = {value: key for key, value in taken.items()}
    # A digit beside a rating would read as the rating.
    spare = "123456789" if kind_named(told.task.kind).choices(told.task) is None else "abcdfhijk"
    free = (key for key in spare if key not in taken)
    for option in ranked:
        option.key = own_keys.get(option.value) or next(free, "")
    return ranked[:_MOST_OPTIONS]


class OptionCard(Card):
    taken = Signal(object)

    def __init__(self, task: Task) -> None:
        self._key, self._role = Text(role="key"), Text(role="success")
        self._votes = ElidedText(role="strong")
        self._value = value_view_for(task)
        self._remarks = Text(role="muted", wrap=True, selectable=True)
        self.reference = CheckBox("Keep as a further reference")
        self._take = Button("Take", lambda: self.taken.emit(self.value))
        heading = row(self._key, (self._votes, 1), self._role, self._take)
        parts = heading, self._value, self._remarks, self.reference
        super().__init__(*parts, STRETCH, gap=2, margin=8)
        self.reference.setVisible(not kind_named(task.kind).uses_labels)
        self.value: Value = ""

    def show_option(
        self, item: Item, option: Option, rivals: list[Value], *, named: bool, brief: bool
    ) -> None:
        self._value.brief = brief
        self.value = option.value
        self._key.setText(option.key.upper())
        self._key.setVisible(bool(option.key))
        self._votes.setText(counted(len(option.answers), "vote") if option.answers else "Combined")
        self._role.setText(option.role)
        self._value.show_value(item, option.value, rivals)
        self._take.setAccessibleName(f"Take {self._value.accessibleName()}")
        self._remarks.setText(remarks(option.answers, named=named))
        self._remarks.setVisible(bool(self._remarks.text()))
        self.reference.setChecked(option.role == "Reference")


def remarks(answers: list[Answer], *, named: bool) -> str:
    lines = [", ".join(answer.annotator for answer in answers)] if named and answers else []
    if unsure := [answer.annotator for answer in answers if answer.unsure]:
        lines.append(f"Unsure: {', '.join(unsure) if named else len(unsure)}")
    for answer in answers:
        if answer.note:
            lines.append(f"{answer.annotator}: “{answer.note}”" if named else f"“{answer.note}”")
    return "\n".join(lines)


class CaseView(QWidget):
    # The values, the main one first, and the reason.
    decided = Signal(object, str)
    gray_wanted = Signal(str)
    reopen_wanted = Signal()
    stepped = Signal(int)
    editing_changed = Signal(bool)

    def __init__(self, task: Task) -> None:
        super().__init__()
        self.task, self._kind = task, kind_named(task.kind)
        self._told: Explanation
        self._options: list[Option] = []
        self._cards: list[OptionCard] = []
        # What the editor began from, while it is open.
        self._draft_start: list[Value | None] = []
        self.setAccessibleName("Dispute")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._title, self._place = ElidedText(role="heading"), Text(role="muted")
        self._verdict = Text(wrap=True)
        self._names = CheckBox("Show names")
        self._names.toggled.connect(self._show_options)
        self._item = ItemView([task])
        self._item_card = Card(self._item, margin=10)
        self._editor = editor_for(task)
        self._editor.finished.connect(lambda: self._take(self._editor.value()))
        self._editor.lacking.connect(lambda advice: toast(self, advice))
        for text in self._editor.findChildren(TextView):
            text.keep_height(_TEXT_UNDER_EDIT)
        save = Button("Save", self._editor.finish, role="primary")
        self._editing = Card((self._editor, 1), row(STRETCH, Button("Cancel", self.end_edit), save))
        self._grid = QGridLayout()
        self._grid.setSpacing(GAP)
        self._refit = QTimer(self, singleShot=True, interval=0)
        self._refit.timeout.connect(self._fit_cards)
        self._skips = Text(role="muted", wrap=True)
        self._scroll = scrolling(
            column(self._item_card, self._editing, self._grid, self._skips, STRETCH)
        )
        self._reason = QLineEdit(placeholderText="Reason (optional)")
        self._reason.setAccessibleName("Reason")
        self._reopen = Button("Reopen", self.reopen_wanted.emit, tip="Take back the decision")
        self._hint = ElidedText(role="caption")
        edit, gray = Button("Edit (E)", self._edit), Button("Gray (G)", self._gray)
        heading = row((self._title, 1), self._place, self._names, gap=2 * GAP)
        footer = row((self._reason, 1), self._reopen, edit, gray)
        self.setLayout(column(heading, self._verdict, (self._scroll, 1), self._hint, footer))

    def show_case(self, told: Explanation, place: str) -> None:
        self._told, self._options = told, options_for(told)
        self._title.setText(f"Item {told.item.id}")
        self._place.setText(place)
        self._verdict.setText(told.verdict)
        set_role(self._verdict, "warning" if told.stale else "muted")
        on_cards = self._kind.needs_text and any(option.value for option in self._options)
        self._item.show_item(told.item, without_text=on_cards)
        self._item_card.setVisible(not self._item.isHidden())
        self._reopen.setVisible(told.ruling is not None)
        self._reason.clear()
        self._scroll.verticalScrollBar().setValue(0)
        self.end_edit()
        self._show_options()

    def can_leave(self) -> bool:
        if self._draft_start in ([], [self._editor.value()]):
            return True
        text = f"Your edit of item {self._told.item.id} is not saved."
        if confirm(self, "Discard the edit?", text, "Discard", danger=True):
            self.end_edit()
        return not self._draft_start

    def showEvent(self, event: QShowEvent) -> None:
        drop_unflagged_repeats(self.window().windowHandle())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._reason.hasFocus() and event.key() in (*ENTER, Qt.Key.Key_Escape):
            (self._editor if self._draft_start else self).setFocus()
        elif self._draft_start:
            # Esc also lets go of a selection, so one press too many must not lose the edit.
            if event.key() == Qt.Key.Key_Escape and self.can_leave():
                self.end_edit()
        elif event.key() in _STEPS:
            self.stepped.emit(_STEPS[event.key()])
        elif not event.isAutoRepeat() and (action := self._action_for(event)):
            action()
        else:
            event.ignore()

    def _action_for(self, event: QKeyEvent) -> Callable[[], object] | None:
        if event.key() in ENTER:
            return self._take_proposal
        typed = typed_digit(event) or typed_text(event).lower()
        values = keys_of_labels(self.task) | {o.key: o.value for o in self._options if o.key}
        if typed in values:
            return lambda: self._take(values[typed])
        commands = {"e": self._edit, "g": self._gray, "r": self._reason.setFocus}
        return (commands if self._kind.uses_labels else {**commands, "a": self._keep_all}).get(
            typed
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._kind.needs_text and self._options:
            self._refit.start()

    def _show_options(self) -> None:
        self._fit_cards()
        self.setFocus()

    def _fit_cards(self) -> None:
        """Cards that would need scrolling show only the passages in dispute."""
        self._fill_cards(brief=False)
        if self._kind.needs_text and self._scroll.verticalScrollBar().maximum():
            self._fill_cards(brief=True)

    def _fill_cards(self, *, brief: bool) -> None:
        options, named = self._options, self._names.isChecked()
        while len(self._cards) < len(options):
            self._cards.append(OptionCard(self.task))
            self._cards[-1].taken.connect(self._take)
        across = 2 if len(options) == 4 or len(options) < 3 else 3
        for n, card in enumerate(self._cards):
            self._grid.removeWidget(card)
            if n < len(options):
                self._grid.addWidget(card, *divmod(n, across))
                rivals = [option.value for option in options if option is not options[n]]
                card.show_option(self._told.item, options[n], rivals, named=named, brief=brief)
            card.setVisible(n < len(options))
        for n in range(3):
            self._grid.setColumnStretch(n, int(n < min(across, len(options))))
        skips = [answer for answer in self._told.answers if answer.value is None]
        about = f"Skipped: {len(skips)}\n{remarks(skips, named=named)}"
        self._skips.setText(about.strip() if skips else "")
        self._skips.setVisible(bool(skips))
        # Left alone, Qt resizes one level of nesting a frame, and the cards flicker into place.
        for _ in range(_LEVELS):
            QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)

    def _take(self, value: Value | None) -> None:
        cards = self._cards[: len(self._options)]
        further = [card.value for card in cards if card.reference.isChecked()]
        self.decided.emit([value, *further], self._reason.text())

    def _take_proposal(self) -> None:
        if self._told.values:
            self._take(self._told.values[0])
        else:
            toast(self, "There is no proposal. Take an answer, edit, or mark the item gray.")

    def _keep_all(self) -> None:
        if self._options:
            self.decided.emit([option.value for option in self._options], self._reason.text())

    def _gray(self) -> None:
        self.gray_wanted.emit(self._reason.text().strip())

    def _edit(self) -> None:
        if not self._draft_start:
            start = self._options[0].value if self._options else None
            self._editing.show()
            self.editing_changed.emit(True)
            self._editor.show_item(self._told.item, start)
            self._draft_start = [self._editor.value()]
            keys = [*self._editor.keys(), ("Esc", "cancel")]
            self._hint.setText("  ·  ".join(f"{key}: {what}" for key, what in keys))
        self._editor.setFocus()

    def end_edit(self) -> None:
        self._draft_start = []
        self.setFocus()
        self._editing.hide()
        self.editing_changed.emit(False)
        self._hint.setText(_KEYS + ("" if self._kind.uses_labels else "  ·  A: keep all"))
