"""A whole result: a tab for each section, worked out in the background when it is first shown."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGraphicsOpacityEffect, QStackedWidget, QTabBar, QWidget

from annotool.gui.browsing import Detail
from annotool.gui.jobs import Runner, worker
from annotool.gui.report.blocks_view import BlocksView
from annotool.gui.report.saving import Shown, fill_result_menu
from annotool.gui.theme import GAP, PADDING
from annotool.gui.widgets import (
    Banner,
    Button,
    Dialog,
    Divider,
    EmptyState,
    MenuButton,
    ProgressStrip,
    column,
    holding,
    literal_caption,
    row,
)
from annotool.gui.workspace import Workspace
from annotool.model.errors import AnnotoolError
from annotool.model.items import Items
from annotool.model.messages import Notice
from annotool.model.progress import Progress
from annotool.reports.blocks import Paragraph, Section
from annotool.reports.content import notices_of
from annotool.reports.result import Result
from annotool.workflow.remote import RemoteResult
from annotool.workflow.worker import WorkerError

if TYPE_CHECKING:
    from annotool.workflow.project import Project


class Notices(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._messages: list[str] = []
        self._unfolded = False
        self._more = Button("", self._toggle, role="quiet")
        self._banner = Banner("", "info", self._more)
        self.setLayout(column(self._banner, PADDING - 4, gap=0))

    def show_notices(self, notices: Sequence[Notice]) -> None:
        self._messages = [notice.message for notice in notices]
        self._show()

    def _toggle(self) -> None:
        self._unfolded = not self._unfolded
        self._show()

    def _show(self) -> None:
        self._banner.say("\n\n".join(self._messages if self._unfolded else self._messages[:1]))
        self._more.setText("Show less" if self._unfolded else f"{len(self._messages) - 1} more")
        self._more.setVisible(len(self._messages) > 1)
        self.setVisible(bool(self._messages))


class SectionView(QWidget):
    # The worker no longer holds the result.
    lost = Signal()

    def __init__(self, section: Section, view: BlocksView) -> None:
        super().__init__()
        self._section = section
        self._view = view
        self._started = False
        self._runner = Runner(self)
        self._runner.cancelled.connect(lambda: view.setWidget(stopped(self._start)))
        self.setLayout(column(ProgressStrip(self._runner), (view, 1)))

    def showEvent(self, event: QShowEvent) -> None:
        if not self._started:
            self._started = True
            self._start()

    def _start(self) -> None:
        self._view.show_blocks([])
        self._runner.start(self._section.blocks, self._view.show_blocks, self._explain)

    def _explain(self, error: AnnotoolError) -> None:
        if error.code == "result_lost":
            self.lost.emit()
        elif isinstance(error, WorkerError):
            self._view.setWidget(stopped(self._start, str(error)))
        else:
            self._view.show_blocks([Paragraph(str(error))])


def stopped(start_again: Callable[[], object] | None, reason: str = "") -> EmptyState:
    return EmptyState("pause-circle", "Stopped", reason, Button("Start again", start_again))


class ReportView(QWidget):
    """`detail` and `items` are as for `BlocksView`."""

    loaded = Signal(object)
    failed = Signal(AnnotoolError)

    def __init__(self, workspace: Workspace, detail: Detail | None = None) -> None:
        super().__init__()
        self.result: Shown | None = None
        self.items: Items | None = None
        self._workspace, self._detail = workspace, detail
        self._restart: Callable[[], None] | None = None
        self._sections: dict[str, QWidget] = {}
        self._own_tabs: dict[str, QWidget] = {}
        self._chosen_tab = ""
        self._runner = Runner(self)
        self._runner.cancelled.connect(self._offer_restart)
        self._notices = Notices()
        self._tabs = QTabBar(expanding=False)
        self._tabs.setAccessibleName("Sections")
        self._tabs.currentChanged.connect(self._choose_tab)
        self._save = MenuButton("Save", icon="download-simple", role="quiet")
        fill_result_menu(self._save.menu(), self, lambda: self.result)
        self._stack = QStackedWidget()
        bar = row((self._tabs, 1), self._save)
        self._content = holding(
            column(bar, Divider(), PADDING - 4, self._notices, (self._stack, 1), gap=0)
        )
        self._stand_in = QStackedWidget()
        strip = ProgressStrip(self._runner)
        body = holding(column(self._content, self._stand_in))
        self._faded = QGraphicsOpacityEffect(body, opacity=0.35)
        body.setGraphicsEffect(self._faded)
        self.setLayout(column(strip, (body, 1), gap=GAP // 2))
        self._mark_stale(False)
        self._content.hide()

    def compute(
        self,
        work: Callable[..., Result],
        *,
        brief: Callable[[Any], object] | None = None,
        items: Callable[[Any], Items] | None = None,
    ) -> None:
        """Run `work(project, progress=...)` in the worker, where its result then stays.

        `loaded` gives a `RemoteResult`, whose `brief` is what that function made of the result.
        `items` gives the result's own items. All three must pickle, and must not import Qt.
        """
        in_worker = self._workspace.operations.in_worker(work)
        self._start(partial(RemoteResult.compute, worker(), in_worker, brief=brief, items=items))

    def load(self, work: Callable[[Project, Progress], Result]) -> None:
        """Read a small result in the background, in this process. The one on show fades."""
        read = self._workspace.operations.read
        self._start(lambda progress: read(lambda project: work(project, progress)))

    def show_result(self, result: Shown) -> None:
        self._runner.drop()
        self._release()
        self.result = result
        if isinstance(result, RemoteResult):
            self.items = result.items
        self.loaded.emit(result)
        # Whoever listens may have set `items`, or shown something else instead.
        self._set_result(self.result)

    def show_empty(self, state: QWidget) -> None:
        """Show `state`, most often an `EmptyState`, in place of a result."""
        self._runner.drop()
        self._set_result(None)
        self._stand_in.addWidget(state)
        self._stand_in.setCurrentWidget(state)

    def add_tab(self, title: str, widget: QWidget) -> None:
        """A tab of the page's own, which follows the sections of every result."""
        self._own_tabs[title] = widget
        self._stack.addWidget(widget)
        self._show_tabs()

    def _start(self, work: Callable[[Progress], Shown]) -> None:
        self._restart = partial(self._start, work)
        self._mark_stale(True)
        self._release()
        self._runner.start(work, self.show_result, self._explain)

    def _release(self) -> None:
        if isinstance(self.result, RemoteResult):
            self.result.release()

    def _work_out_again(self) -> None:
        if self._restart and not self._runner.busy:
            self._restart()

    def _set_result(self, result: Shown | None) -> None:
        if result is not self.result:
            self._release()
        self.result = result
        for view in self._sections.values():
            self._stack.removeWidget(view)
            view.deleteLater()
        self._sections = {}
        for section in result.sections() if result else ():
            view = SectionView(section, BlocksView(self._workspace, self._detail, self.items))
            view.lost.connect(self._work_out_again)
            self._sections[section.title] = view
            self._stack.addWidget(view)
        self._notices.show_notices(notices_of(result) if result else ())
        self._mark_stale(False)
        self._show_tabs()
        self._stand_in.setVisible(result is None)
        self._content.setVisible(result is not None)

    def _mark_stale(self, stale: bool) -> None:
        self._faded.setEnabled(stale)
        for widget in (self._stack, self._save, self._stand_in):
            widget.setEnabled(not stale)

    def _show_tabs(self) -> None:
        titles = list(self._sections | self._own_tabs)
        self._tabs.blockSignals(True)
        while self._tabs.count():
            self._tabs.removeTab(0)
        for title in titles:
            self._tabs.addTab(literal_caption(title))
        self._tabs.setCurrentIndex(
            titles.index(self._chosen_tab) if self._chosen_tab in titles else 0
        )
        self._tabs.blockSignals(False)
        self._show_tab()

    def _choose_tab(self, index: int) -> None:
        self._chosen_tab = list(self._sections | self._own_tabs)[index]
        self._show_tab()

    def _show_tab(self) -> None:
        if views := list((self._sections | self._own_tabs).values()):
            self._stack.setCurrentWidget(views[self._tabs.currentIndex()])

    def _explain(self, error: AnnotoolError) -> None:
        if isinstance(error, WorkerError):
            self.show_empty(stopped(self._restart, str(error)))
        else:
            self.show_empty(EmptyState("info", "Nothing to show yet", str(error)))
            self.failed.emit(error)

    def _offer_restart(self) -> None:
        self.show_empty(stopped(self._restart))


class ResultDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget, result: Result) -> None:
        self.report = ReportView(workspace)
        super().__init__(parent, result.title, (self.report, 1), action="Close", cancel=None)
        self.report.show_result(result)
        self.resize(parent.window().size() * 0.8)
