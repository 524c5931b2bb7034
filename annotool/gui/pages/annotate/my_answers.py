"""One's own answers, to search, filter and go back to."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QListView, QWidget

from annotool.gui.editors.keys import ENTER
from annotool.gui.jobs import Runner
from annotool.gui.pages.annotate.answer_list import AnswerRows, TwoLines
from annotool.gui.widgets import Choice, SearchBox, Text, column, row, set_role
from annotool.model.phrases import counted
from annotool.workflow.desk import Desk, OwnAnswer

_FLAGS = {"All": None, "Unsure": "unsure", "Skipped": "skipped", "With a note": "noted"}
# The list catches up once labelling pauses, so that it never holds up a save.
_CATCH_UP_MS = 600


class MyAnswers(QWidget):
    chosen = Signal(int)

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._runner = Runner(self)
        self._soon = QTimer(self, singleShot=True, interval=_CATCH_UP_MS)
        self._soon.timeout.connect(self._load)
        self.search = SearchBox("Search my answers")
        self.search.searched.connect(self._load)
        self.flag = Choice("Show", _FLAGS)
        labels = {
            f"{task.name}: {name}" if len(desk.tasks) > 1 else name: (task.name, name)
            for task in desk.tasks
            for name in task.label_names
        }
        self.label = Choice("Label", {"Any label": (None, None), **labels})
        for choice in (self.flag, self.label):
            choice.setMinimumWidth(60)
            choice.chosen.connect(self._load)
        self._count = Text(role="caption")
        self.rows = AnswerRows(desk.tasks)
        self.list = QListView(uniformItemSizes=True)
        self.list.setAccessibleName("My answers")
        self.list.setModel(self.rows)
        self.list.setItemDelegate(TwoLines(self))
        self.list.clicked.connect(self._choose)
        set_role(self.list, "bare")
        filters = row((self.flag, 2), (self.label, 3))
        self.setLayout(column(self.search, filters, self._count, (self.list, 1)))
        self.label.setVisible(bool(labels))

    def invalidate(self) -> None:
        self._runner.drop()
        if self.isVisible():
            self._soon.start()

    def showEvent(self, event: QShowEvent) -> None:
        self.rows.show_answers(())
        self._load()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down and self.rows.answers and self.search.hasFocus():
            self.list.setFocus()
            self.list.setCurrentIndex(self.rows.index(0))
        elif event.key() in ENTER and self.list.hasFocus():
            self._choose(self.list.currentIndex())
        elif event.key() == Qt.Key.Key_Escape:
            event.ignore()

    def _load(self) -> None:
        search, only, (task, label) = self.search.text(), self.flag.value, self.label.value
        self._runner.start(
            lambda progress: self._desk.answers(
                search, only=only, task=task, label=label, progress=progress
            ),
            self._show,
        )

    def _show(self, answers: Sequence[OwnAnswer]) -> None:
        scrolled = self.list.verticalScrollBar().value()
        self.rows.show_answers(answers)
        self.list.verticalScrollBar().setValue(scrolled)
        nothing = "No answer matches." if self._desk.standing.done else "Your answers will be here."
        self._count.setText(counted(len(answers), "item") if answers else nothing)

    def _choose(self, index: QModelIndex) -> None:
        if index.isValid():
            self.chosen.emit(self.rows.answers[index.row()].position)
