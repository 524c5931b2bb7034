"""Above the desk: changed guidelines, replies, new work, and answers left in another package."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QWidget

from annotool.gui.jobs import Runner
from annotool.gui.language import tr, translating
from annotool.gui.pages.annotate.briefing import NewsDialog, headline
from annotool.gui.widgets import Banner, Button, choose_files, column
from annotool.gui.workspace import Change, Workspace
from annotool.model.defaults import PROJECT_SUFFIX
from annotool.model.items import Item
from annotool.model.messages import translatable
from annotool.workflow.desk import Desk

if TYPE_CHECKING:
    from annotool.workflow.team.packages import MergeResult

# How often a desk on a shared project looks for what the lead has done meanwhile.
_LOOK_INTERVAL_MS = 60_000


class DeskNotices(QWidget):
    item_chosen = Signal(Item)
    reopen_requested = Signal()
    dismissed = Signal()

    def __init__(self, desk: Desk, workspace: Workspace) -> None:
        super().__init__()
        self._desk, self._workspace = desk, workspace
        self._packages: Sequence[Path] = ()
        self._runner = Runner(self)
        buttons = (
            Button(tr("See what is new"), self._show_news),
            Button(tr("Bring them in"), lambda: self._bring_in(self._packages), role="primary"),
            Button(tr("Show the changes"), self.reopen_requested.emit),
        )
        for button in buttons:
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.news, self.left_behind, self.behind = (Banner("", "info", b) for b in buttons)
        self.setLayout(column(self.left_behind, self.news, self.behind))
        self._say(self.news, headline(desk.news))
        self.timer = QTimer(self, interval=_LOOK_INTERVAL_MS)
        self.timer.timeout.connect(self._look_for_changes)
        if workspace.is_package:
            self._runner.start(lambda _: desk.other_packages.with_more_answers(), self._offer)
        else:
            self.timer.start()

    def choose_package(self) -> None:
        if paths := choose_files(
            self, tr("Your earlier package"), {translatable("Packages"): f"*{PROJECT_SUFFIX}"}
        ):
            self._bring_in(paths)

    def _say(self, banner: Banner, text: str, tone: str = "info") -> None:
        banner.say(text, tone)
        if not (self.news.text() or self.left_behind.text() or self.behind.text()):
            self.hide()
        elif self.parent():
            self.show()

    def _show_news(self) -> None:
        NewsDialog(self, self._desk, self.item_chosen.emit).ask()
        self._desk.mark_news_read()
        self._say(self.news, "")
        self.dismissed.emit()

    def _look_for_changes(self) -> None:
        def show(is_behind: bool) -> None:
            text = tr("Your lead has made changes since you opened the desk.")
            self._say(self.behind, text if is_behind else "")

        # A project that is busy now is asked again next time.
        self._runner.start(lambda _: self._desk.is_behind(), show, lambda _: None)

    def _offer(self, found: tuple[Sequence[Path], int]) -> None:
        self._packages, count = found
        text = tr(
            "Another package of yours has answers that this one lacks ({count:,}). Bring them in "
            "before you go on, so that you need not give them again.",
            count=count,
        )
        self._say(self.left_behind, text if count else "", "warning")

    def _bring_in(self, paths: Sequence[Path]) -> None:
        workspace = self._workspace

        def confirm(result: "MergeResult") -> None:
            with translating():
                workspace.toast(result.summary)

        # A change to the items makes the page open the desk again.
        workspace.operations.write_later(
            tr("Bringing your answers in"),
            lambda project, progress: project.team.merge(*paths, progress=progress),
            Change.ALL,
            confirm,
        )
