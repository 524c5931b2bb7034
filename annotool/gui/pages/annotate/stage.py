"""The middle of the desk: the briefing, the form and its buttons, or the end of the queue."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from annotool.gui.language import tr, tr_plural
from annotool.gui.pages.annotate.bars import Footer
from annotool.gui.pages.annotate.briefing import BriefingView
from annotool.gui.pages.annotate.form import AnswerForm, FittingArea
from annotool.gui.theme import theme
from annotool.gui.widgets import (
    Banner,
    Button,
    ElidedText,
    EmptyState,
    Text,
    column,
    row,
    set_role,
)
from annotool.gui.workspace import Workspace
from annotool.model.messages import translatable
from annotool.workflow.desk import Desk, Sheet

_MAX_BRIEFING_HEIGHT = 240
_SUGGESTED = translatable("A model suggests this answer. Press Enter to accept it, or change it.")
_MAX_MESSAGE_LENGTH = 300


class Stage(QWidget):
    def __init__(self, desk: Desk, workspace: Workspace) -> None:
        super().__init__()
        self._desk = desk
        self._package = workspace.is_package
        self.form, self.footer = AnswerForm(desk.tasks, workspace.media), Footer()
        self.retry = Button(tr("Try again"), icon="arrows-clockwise")
        self.problem = Banner("", "info", self.retry)
        self.go_on = Button("")
        self.briefing = BriefingView()
        self._briefing_area = FittingArea(self.briefing)
        most = theme().scaled(_MAX_BRIEFING_HEIGHT)
        self._briefing_area.limit(most // 2, most)
        self._end = EmptyState("check-circle", "", "", self.go_on)
        self._place, self._status = Text(role="caption"), Text(role="success")
        self._message = ElidedText(role="muted")
        self._message.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        line = row(2, self._place, self._status, (self._message, 1), 2)
        self.setLayout(
            column(
                line, self._briefing_area, (self.form, 1), (self._end, 1), self.problem, self.footer
            )
        )
        self._end.hide()
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.form.lacking.connect(lambda advice: self.say(advice, "warning"))
        self.form.changed.connect(self._drop_advice)

    def sheet(self) -> Sheet:
        footer = self.footer
        remarks = footer.unsure.isChecked(), footer.note.text(), footer.question.isChecked()
        return Sheet(self.form.values(), *remarks)

    def show_turn(self) -> None:
        item, draft = self._desk.item, self._desk.draft
        self.problem.say("")
        self.say("")
        self._end.setVisible(item is None)
        self.form.setVisible(item is not None)
        self._show_remarks(draft)
        self._briefing_area.setVisible(self.briefing.show_turn(self._desk))
        tried = bool(self._desk.briefing.solutions)
        if item:
            self.form.ask_for(self._desk.asked)
            for editor in self.form.editors:
                editor.setEnabled(not tried)
            values = {**self._desk.starting_values, **draft.values}
            self.form.show_item(item, values, self._desk.suggestions)
        else:
            self._show_end()
        if tried or not item:
            self.take_focus()

    def show_sheet(self, sheet: Sheet) -> None:
        self.form.set_values(sheet.values)
        self._show_remarks(sheet)

    def show_status(self) -> None:
        desk = self._desk
        self._place.setText(tr("Item {name}", name=desk.name_of(desk.item)) if desk.item else "")
        if desk.position in desk.unsaved:
            status, tone = tr("Not saved yet"), "warning"
        elif desk.suggestions:
            status, tone = tr(_SUGGESTED), "warning"
        elif desk.skipped:
            status, tone = tr("Skipped"), "muted"
        elif 0 < len(desk.saved.values) < len(desk.asked):
            status, tone = tr("Partly answered"), "muted"
        else:
            status, tone = tr("Saved") if desk.saved.values else "", "success"
        self._status.setText(status)
        set_role(self._status, tone)

    def say(self, message: str, tone: str = "muted") -> None:
        self._message.setText(message[:_MAX_MESSAGE_LENGTH])
        set_role(self._message, tone)

    def take_focus(self) -> None:
        (self.form.active if self._desk.item and self.form.active.isEnabled() else self).setFocus()

    def _drop_advice(self) -> None:
        if self._message.property("role") == "warning":
            self.say("")

    def _show_remarks(self, sheet: Sheet) -> None:
        self.footer.unsure.setChecked(sheet.unsure)
        self.footer.note.setText(sheet.note)
        self.footer.question.setChecked(sheet.question)

    def _show_end(self) -> None:
        standing = self._desk.standing
        self.go_on.setText(
            tr("Go to the first of them") if standing.left else tr("Look for new items")
        )
        self.go_on.setVisible(bool(standing.left) or not self._package)
        if standing.left:
            left = tr_plural(
                "Still open: {count:,} item.", "Still open: {count:,} items.", standing.left
            )
            self._end.say(tr("That was the last item"), left)
        elif not standing.total:
            advice = tr(
                "No item is assigned to you. The project's lead can do that on the Team page."
            )
            self._end.say(tr("Nothing for you to label"), advice)
        else:
            sentences = (
                tr("Everything is saved."),
                tr("You skipped {count:,}.", count=standing.skipped) if standing.skipped else "",
                tr("To change an answer, find it under My answers."),
            )
            advice = " ".join(filter(None, sentences))
            if self._package:
                advice += "\n\n" + tr(
                    "Use “Send my answers” above, and send that file to your lead."
                )
            done = tr_plural(
                "All done: {count:,} item", "All done: {count:,} items", standing.total
            )
            self._end.say(done, advice)
