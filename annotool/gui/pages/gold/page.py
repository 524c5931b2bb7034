"""The Gold page: its three tabs, and the counts above them."""

from functools import partial

from PySide6.QtGui import QFocusEvent, QKeySequence, QShortcut

from annotool.gui.jobs import Runner
from annotool.gui.key_names import with_keys
from annotool.gui.page import Page
from annotool.gui.pages.annotate.side_panel import Guidelines
from annotool.gui.pages.gold.adjudication import Adjudication
from annotool.gui.pages.gold.rule_tab import RuleTab
from annotool.gui.pages.gold.versions import FreezeDialog, VersionsTab
from annotool.gui.theme import GAP, theme
from annotool.gui.widgets import (
    Button,
    Card,
    ElidedText,
    EmptyState,
    ProgressStrip,
    Tabs,
    confirm,
    row,
    set_tip,
)
from annotool.gui.workspace import Change, Workspace
from annotool.model.errors import AnnotoolError
from annotool.workflow.briefs import review_gold
from annotool.workflow.gold.adjudication import Review

_GUIDELINES_WIDTH = 260
_NO_GOLD = "No item is gold yet. Decide some items, or apply another rule."


class GoldPage(Page):
    title = "Gold standard"
    purpose = "Settle the disputes, set doubtful items aside, and freeze a version to cite."
    # Changes to the gold are followed below, as the page's own decisions need no reload.
    watches = Change.ITEMS | Change.ANSWERS | Change.TASKS | Change.TEAM

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._review: Review | None = None
        self._freezes_when_ready = False
        self._runner = Runner(self)
        self._runner.cancelled.connect(self._show_stopped)
        self.adjudication = Adjudication(workspace)
        self.adjudication.ruled.connect(self._follow_ruling)
        self.rule_tab = RuleTab(workspace)
        self.rule_tab.tried.connect(self._show_counts)
        self.versions = VersionsTab(workspace)
        self._counts = ElidedText(role="muted")
        self._counts.setAccessibleName("Counts")
        self._counts.setContentsMargins(0, 0, 0, GAP - 1)
        self._tabs = Tabs()
        self._guidelines = Guidelines()
        self._beside = Card((self._guidelines, 1))
        self._beside.setFixedWidth(theme().scaled(_GUIDELINES_WIDTH))
        self._tabs.add("Adjudicate", row((self.adjudication, 1), self._beside))
        self._beside.setVisible(workspace.recall("gold guidelines", False))
        self._tabs.add("Rule and gray zone", self.rule_tab)
        self._tabs.add("Versions", self.versions)
        self._tabs.setCornerWidget(self._counts)
        self._retry = Button("Try again", self.invalidate)
        self._import = Button("Import labels…", workspace.import_files)
        self._empty = EmptyState("scales", "", "", self._retry, self._import)
        self._freeze = Button("Freeze…", self._ask_to_freeze, icon="snowflake", role="primary")
        tip = with_keys("Show or hide them beside the item", "Ctrl+G")
        guidelines = Button("Guidelines", self._toggle_guidelines, icon="book-open", tip=tip)
        QShortcut(QKeySequence("Ctrl+G"), self, guidelines.click)
        self.toolbar.addWidget(guidelines)
        self.toolbar.addWidget(self._freeze)
        self.body.addWidget(ProgressStrip(self._runner))
        self.body.addWidget(self._tabs, 1)
        self.body.addWidget(self._empty, 1)
        self._empty.hide()
        self.operations.changed.connect(self._follow_others)

    def refresh(self) -> None:
        if self.task is None:
            self._runner.drop()
            self._show_empty("No task yet", "Set up a task, or import labels.")
            return
        name = self.task.name
        self._guidelines.show_task(self.task)
        self._tabs.setEnabled(False)
        self._freeze.setEnabled(False)
        # Or Qt would pass the focus on to the sidebar.
        self.setFocus()
        self.operations.read_in_worker(
            self._runner,
            partial(review_gold, task=name),
            self._show_review,
            self._show_problem,
        )

    def can_leave(self) -> bool:
        return self.adjudication.can_leave()

    def focusInEvent(self, event: QFocusEvent) -> None:
        if self.adjudication.isVisible():
            self.adjudication.take_keys()

    def _toggle_guidelines(self) -> None:
        wanted = not self._beside.isVisible()
        self._tabs.setCurrentIndex(0)
        self._beside.setVisible(wanted)
        self.workspace.remember("gold guidelines", wanted)

    def _show_review(self, review: Review) -> None:
        counts = review.counts
        if counts["unanswered"] == counts["items"]:
            self._show_empty("No answers yet", "Annotate some items, or import labels.")
            return
        self._review = review
        self._empty.hide()
        self._tabs.show()
        self._tabs.setEnabled(True)
        self.adjudication.show_review(review)
        self.rule_tab.show_rule(review.task, review.rule)
        self.versions.show_versions(review.task)
        self._show_counts()
        if self._freezes_when_ready:
            self._freezes_when_ready = False
            self._freeze.click()

    def _show_counts(self) -> None:
        assert self._review
        counts = self._review.counts
        parts = [f"{counts['gold']:,} gold", f"{counts['gray']:,} gray"]
        parts.append(f"{counts['unresolved']:,} to decide")
        parts += [f"{counts[name]:,} {name}" for name in ("stale", "pending") if counts[name]]
        self._counts.setText("  ·  ".join([*parts, f"rule: {self._review.rule.name}"]))
        may_have_gold = counts["gold"] + counts["partly"] > 0 or self.rule_tab.is_trial
        self._freeze.setEnabled(may_have_gold)
        set_tip(self._freeze, "" if may_have_gold else _NO_GOLD)

    def _show_problem(self, error: AnnotoolError) -> None:
        self._show_empty("The gold cannot be worked out", str(error), retry=True)

    def _show_stopped(self) -> None:
        self._show_empty("Stopped", "", retry=True)

    def _show_empty(self, title: str, text: str, *, retry: bool = False) -> None:
        self._empty.say(title, text)
        self._retry.setVisible(retry)
        self._import.setVisible(not retry)
        self._freezes_when_ready = False
        self._tabs.hide()
        self._empty.show()
        self._freeze.setEnabled(False)

    def _follow_ruling(self) -> None:
        self._show_counts()
        self.rule_tab.outdate()

    def _follow_others(self, changes: Change) -> None:
        if Change.GOLD in changes and not self.adjudication.writing:
            self.invalidate()

    def _ask_to_freeze(self) -> None:
        assert self._review
        editing = self.adjudication.edited_item
        if self.rule_tab.isVisible() and self.rule_tab.is_trial:
            text = "The figures on screen are a preview. A version takes the rule that is applied."
            if confirm(self, "Apply this rule first?", text, "Apply"):
                self.rule_tab.apply(then=self._freeze_when_ready)
        elif FreezeDialog(self.workspace, self, self._review, editing).ask():
            self._tabs.setCurrentIndex(self._tabs.count() - 1)

    def _freeze_when_ready(self) -> None:
        self._freezes_when_ready = True
        self.invalidate()
