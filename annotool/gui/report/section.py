"""One tab of a result, worked out in the background when it is first shown."""

from collections.abc import Callable, Sequence

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from annotool.gui.jobs import Runner
from annotool.gui.report.blocks_view import BlocksView
from annotool.gui.widgets import Button, EmptyState, ProgressStrip, column
from annotool.model.progress import Progress
from annotool.reports.blocks import Block, Paragraph, Section


class SectionView(QWidget):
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
        section, show = self._section, self._view.show_blocks

        def work(progress: Progress) -> Sequence[Block]:
            if section.prepare:
                section.prepare(progress)
            return section.blocks()

        show([])
        self._runner.start(work, show, lambda error: show([Paragraph(str(error))]))


def stopped(start_again: Callable[[], object] | None) -> EmptyState:
    return EmptyState("pause-circle", "Stopped", "", Button("Start again", start_again))
