"""One item with its answers side by side, and the keys that settle it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from PySide6.QtCore import QCoreApplication, QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from annotool.gui.editors import EDITORS, ItemView, editor_for, value_view_for
from annotool.gui.editors.keys import (
    ENTER,
    drop_unflagged_repeats,
    label_keys,
    typed_digit,
    typed_text,
)
from annotool.gui.editors.text_view import TextView
from annotool.gui.editors.value_views import Excerpt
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
from annotool.model.messages import counted
from annotool.model.task import Task
from annotool.model.values import Value
from annotool.workflow.gold.adjudication import Case, Draft
from annotool.workflow.gold.explaining import Explanation

COMMAND_KEYS = "egr"

_MAX_OPTIONS = 18

_STEPS: dict[int, int] = {
    Qt.Key.Key_Down: 1,
    Qt.Key.Key_Right: 1,
    Qt.Key.Key_Up: -1,
    Qt.Key.Key_Left: -1,
}
_EDITOR_HEIGHT = 260
_KEYS = "A card's key takes it  ·  Enter: the proposal  ·  ↓ ↑: next, previous  ·  R: reason"
_LAYOUT_DEPTH = 8
_DRAFT_PAUSE_MS = 1000


@dataclass
class Option:
    """A value on a card, with the answers that gave it."""

    value: Value
    answers: list[Answer] = field(default_factory=list)
    key: str = ""
    # "Gold", "Proposal", "Reference" or "Other copy", where the value is one of those.
    role: str = ""


def keys_of_labels(task: Task) -> dict[str, Value]:
    """Where a value is one label, its key is the one that it has at the desk."""
    if not kind_named(task.kind).choices(task):
        return {}
    return {key: name for name, key in label_keys(task.labels, without=COMMAND_KEYS).items()}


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


class PreparedCase(NamedTuple):
    """A case with all that takes time to work out for its cards."""

    case: Case
    options: list[Option]
    # What the card of each option shows.
    excerpts: list[Excerpt]


def prepare(case: Case) -> PreparedCase:
    """It uses no widget, so it can run in the background."""
    options = options_for(case.explanation)
    return PreparedCase(case, options, _excerpts(case.explanation, options, brief=False))


def _excerpts(explanation: Explanation, options: list[Option], *, brief: bool) -> list[Excerpt]:
    _, view = EDITORS[explanation.task.kind]
    values = [option.value for option in options]
    return view.excerpts(explanation.task, explanation.item, values, brief=brief)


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

    def show_option(self, option: Option, excerpt: Excerpt, *, named: bool) -> None:
        self.value = option.value
        self._key.setText(option.key.upper())
        self._key.setVisible(bool(option.key))
        self._votes.setText(counted(len(option.answers), "vote") if option.answers else "Combined")
        self._role.setText(option.role)
        self._value.show_excerpt(excerpt)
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
    """Shows one case. It only asks for rulings and drafts to be written, by its signals."""

    # The values, the main one first, and the reason.
    decided = Signal(object, str)
    gray_wanted = Signal(str)
    reopen_wanted = Signal()
    stepped = Signal(int)
    editing_changed = Signal(bool)
    # The `draft` is another one than the one that was last kept.
    draft_changed = Signal()

    def __init__(self, task: Task) -> None:
        super().__init__()
        self.task, self._kind = task, kind_named(task.kind)
        self._explanation: Explanation
        self._options: list[Option] = []
        self._cards: list[OptionCard] = []
        self._excerpts: list[Excerpt] = []
        self._is_editing = False
        # What an edit begins from. While the editor holds the same, there is nothing to lose.
        self._unedited: Value | None = None
        self._drafting = QTimer(self, singleShot=True, interval=_DRAFT_PAUSE_MS)
        self._drafting.timeout.connect(self.draft_changed)
        self.setAccessibleName("Dispute")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._title, self._place = ElidedText(role="heading"), Text(role="muted")
        self._verdict = Text(wrap=True)
        self._names = CheckBox("Show names")
        self._names.toggled.connect(self._show_options)
        self._item = ItemView([task])
        self._item_card = Card(self._item, margin=10)
        self._editor = editor_for(task)
        self._editor.finished.connect(lambda: self._decide(self._editor.value()))
        self._editor.changed.connect(self._drafting.start)
        self._editor.lacking.connect(lambda advice: toast(self, advice))
        for text in self._editor.findChildren(TextView):
            text.keep_height(_EDITOR_HEIGHT)
        save = Button("Save", self._editor.finish, role="primary")
        self._editing = Card(
            (self._editor, 1), row(STRETCH, Button("Cancel", self._cancel_edit), save)
        )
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
        self._reopen = Button("Reopen", self._ask_to_reopen, tip="Take back the decision")
        self._hint = ElidedText(role="caption")
        edit, gray = Button("Edit (E)", self._edit), Button("Gray (G)", self._gray)
        heading = row((self._title, 1), self._place, self._names, gap=2 * GAP)
        footer = row((self._reason, 1), self._reopen, edit, gray)
        self.setLayout(column(heading, self._verdict, (self._scroll, 1), self._hint, footer))

    def show_case(self, prepared: PreparedCase, place: str) -> None:
        """An edit that was kept as a draft opens again."""
        self._explanation = explanation = prepared.case.explanation
        self._options, self._excerpts = prepared.options, prepared.excerpts
        self._title.setText(f"Item {explanation.item.id}")
        self._place.setText(place)
        self._verdict.setText(explanation.verdict)
        set_role(self._verdict, "warning" if explanation.stale else "muted")
        on_cards = self._kind.needs_text and any(option.value for option in self._options)
        self._item.show_item(explanation.item, without_text=on_cards)
        self._item_card.setVisible(not self._item.isHidden())
        self._reopen.setVisible(explanation.ruling is not None)
        self._reason.clear()
        self._scroll.verticalScrollBar().setValue(0)
        self.end_edit()
        self._show_options()
        if draft := prepared.case.draft:
            self._edit()
            self._editor.set_value(draft.value)
            self._reason.setText(draft.reason)
            toast(self, "This is the edit that you had not saved.")

    @property
    def draft(self) -> Draft | None:
        """The edit on screen, if it has changed anything."""
        if not self._is_editing or self._editor.value() == self._unedited:
            return None
        return Draft(self._editor.value(), self._reason.text())

    def _may_discard_edit(self) -> bool:
        text = f"Your edit of item {self._explanation.item.id} is not saved."
        return not self.draft or confirm(self, "Discard the edit?", text, "Discard", danger=True)

    def _cancel_edit(self) -> None:
        if self._may_discard_edit():
            self.end_edit()
            self.draft_changed.emit()

    def _ask_to_reopen(self) -> None:
        if self._may_discard_edit():
            self.reopen_wanted.emit()

    def showEvent(self, event: QShowEvent) -> None:
        drop_unflagged_repeats(self.window().windowHandle())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._reason.hasFocus() and event.key() in (*ENTER, Qt.Key.Key_Escape):
            (self._editor if self._is_editing else self).setFocus()
        elif self._is_editing:
            # Esc also lets go of a selection, so one press too many must not lose the edit.
            if event.key() == Qt.Key.Key_Escape:
                self._cancel_edit()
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
        if self._shows_whole_text:
            self._refit.start()

    def _show_options(self) -> None:
        self._fit_cards()
        self.setFocus()

    def _fit_cards(self) -> None:
        """Cards that would need scrolling show only the passages in dispute."""
        self._fill_cards(self._excerpts)
        if self._shows_whole_text and self._scroll.verticalScrollBar().maximum():
            self._fill_cards(_excerpts(self._explanation, self._options, brief=True))

    @property
    def _shows_whole_text(self) -> bool:
        uncut = (excerpt.item is self._explanation.item for excerpt in self._excerpts)
        return self._kind.needs_text and any(uncut)

    def _fill_cards(self, excerpts: list[Excerpt]) -> None:
        options, named = self._options, self._names.isChecked()
        while len(self._cards) < len(options):
            self._cards.append(OptionCard(self.task))
            self._cards[-1].taken.connect(self._take)
        across = 2 if len(options) == 4 or len(options) < 3 else 3
        for n, card in enumerate(self._cards):
            self._grid.removeWidget(card)
            if n < len(options):
                self._grid.addWidget(card, *divmod(n, across))
                card.show_option(options[n], excerpts[n], named=named)
            card.setVisible(n < len(options))
        for n in range(3):
            self._grid.setColumnStretch(n, int(n < min(across, len(options))))
        skips = [answer for answer in self._explanation.answers if answer.value is None]
        about = f"Skipped: {len(skips)}\n{remarks(skips, named=named)}"
        self._skips.setText(about.strip() if skips else "")
        self._skips.setVisible(bool(skips))
        # Left alone, Qt resizes one level of nesting a frame, and the cards flicker into place.
        for _ in range(_LAYOUT_DEPTH):
            QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)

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

    def _gray(self) -> None:
        if self._may_discard_edit():
            self.gray_wanted.emit(self._reason.text().strip())

    def _edit(self) -> None:
        if not self._is_editing:
            start = self._options[0].value if self._options else None
            self._editing.show()
            self.editing_changed.emit(True)
            self._editor.show_item(self._explanation.item, start)
            self._is_editing, self._unedited = True, self._editor.value()
            keys = [*self._editor.keys(), ("Esc", "cancel")]
            self._hint.setText("  ·  ".join(f"{key}: {what}" for key, what in keys))
        self._editor.setFocus()

    def end_edit(self) -> None:
        """Close the editor. A draft that was kept stays kept."""
        self._is_editing = False
        self._drafting.stop()
        self.setFocus()
        self._editing.hide()
        self.editing_changed.emit(False)
        self._hint.setText(_KEYS + ("" if self._kind.uses_labels else "  ·  A: keep all"))
