"""Drawing a version's audit, adjudicating its disagreements, and meeting a target error."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDoubleSpinBox, QLineEdit, QPlainTextEdit, QSpinBox, QWidget

from annotool.gui.editors import ItemView
from annotool.gui.jobs import Runner
from annotool.gui.theme import theme
from annotool.gui.widgets import (
    STRETCH,
    Banner,
    Button,
    Dialog,
    Text,
    column,
    holding,
    row,
)
from annotool.gui.widgets.table import DataTable
from annotool.gui.workspace import Change, Workspace
from annotool.model.errors import AnnotoolError
from annotool.model.gold_version import VersionInfo
from annotool.model.typed_text import comma_separated
from annotool.workflow.briefs import on_gold
from annotool.workflow.gold import Gold
from annotool.workflow.gold.audit.findings import AuditedItem
from annotool.workflow.gold.audit.review import AuditResult

_USUAL_SIZE = 200
_INTRODUCTION = (
    "An auditor answers a random sample without seeing the gold, at the desk or in a package. "
    "Choose somebody careful who has not voted. With 200 items, the interval of the error is "
    "about 8 points wide."
)


class AuditDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget, info: VersionInfo) -> None:
        super().__init__(parent, f"Audit of {info.name}", action="Close", cancel=None, width=720)
        self._operations, self._info = workspace.operations, info
        self._runner = Runner(self)
        self._disagreements: list[AuditedItem] = []
        self._summary = Text(wrap=True)
        self._warning = Banner()

        self._size = QSpinBox(minimum=1, maximum=info.counts["gold"], value=_USUAL_SIZE)
        self._size.setAccessibleName("Items to draw")
        self._auditor = QLineEdit(placeholderText="A name, or several with commas")
        self._auditor.setAccessibleName("Auditor")
        self._auditor.returnPressed.connect(self._draw)
        draw = Button("Draw and assign", self._draw)
        drawing = row(Text("Draw"), self._size, Text("items for"), (self._auditor, 1), draw)
        self._drawing = holding(drawing)

        self._table = DataTable("Disagreements")
        self._table.keep_in_sight(5)
        self._table.row_chosen.connect(self._show_item)
        self._item = QPlainTextEdit(readOnly=True)
        self._item.setAccessibleName("Item")
        self._item.setFixedHeight(theme().scaled(110))
        self._media = ItemView([], workspace.media)
        verdicts = {"Gold is right": "right", "Gold is wrong": "wrong", "No verdict": "open"}
        buttons = [Button(text, partial(self._judge, gold)) for text, gold in verdicts.items()]
        heading = Text("Disagreements", "strong")
        self._judging = holding(
            column(heading, (self._table, 1), self._media, self._item, row(*buttons, STRETCH))
        )

        self._target = QDoubleSpinBox(minimum=0.1, maximum=50, decimals=1, value=5, suffix="%")
        self._target.setAccessibleName("Target error")
        self._target.setKeyboardTracking(False)
        self._target.valueChanged.connect(self._load)
        self._outcome = Text(role="muted", wrap=True)
        self._apply = Button("Mark them gray", self._apply_target)
        target = row(Text("Target error", "strong"), self._target, STRETCH, self._apply)
        self._targeting = holding(column(target, self._outcome))

        self.body.addWidget(self._summary)
        self.body.addWidget(self._drawing)
        self.body.addWidget(self._warning)
        self.body.addWidget(self._judging, 1)
        self.body.addWidget(self._targeting)
        self._judging.hide()
        self._targeting.hide()
        self._load()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Enter confirms a field, and must not close the dialog as well.
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)

    def _work(self, **options: Any) -> Callable[..., AuditResult]:
        info, target = self._info, round(self._target.value() / 100, 4)
        return partial(
            on_gold, Gold.audit, name=info.name, task=info.task, target_error=target, **options
        )

    def _load(self) -> None:
        self._apply.setEnabled(False)
        self._operations.read_in_worker(self._runner, self._work(), self._show, self._show_problem)

    def _draw(self) -> None:
        if not (names := comma_separated(self._auditor.text())):
            self.problem.say("Type the auditor's name.", "danger")
            return
        work = self._work(n=self._size.value(), annotator=names)
        self._operations.write_in_worker(
            "Drawing the sample", work, Change.TEAM, self._show, self._show_problem
        )

    def _apply_target(self) -> None:
        self._operations.write_in_worker(
            "Marking items gray",
            self._work(apply=True),
            Change.GOLD,
            self._show,
            self._show_problem,
        )

    def _judge(self, gold: str) -> None:
        place, info = self._table.current_row or 0, self._info
        item = self._disagreements[place].item

        def move_on(_: object) -> None:
            self._table.select_row(min(place + (gold != "open"), len(self._disagreements) - 1))
            self._load()

        self._operations.write_later(
            "Saving the verdict",
            lambda project, _: project.gold.verdict(info.name, item, gold, task=info.task),
            Change.NOTHING,
            move_on,
            self._show_problem,
        )

    def _show(self, result: AuditResult) -> None:
        assert result.target
        self.problem.say("")
        self._summary.setText(result.audit.summary)
        undrawn = self._info.counts["gold"] - result.audit.drawn
        self._size.setMaximum(max(undrawn, 1))
        self._drawing.setVisible(undrawn > 0)
        if result.batch:
            self._auditor.clear()
            own = [notice.message for notice in result.notices if notice.code == "auditor_voted"]
            assigned = f"Assigned as “{result.batch}”, for the desk or a package."
            self._warning.say(" ".join([assigned, *own]), "warning" if own else "info")
        place, table = self._table.current_row or 0, result.table()
        self._disagreements = result.disagreements
        self._judging.setVisible(bool(table.rows))
        self._table.show_rows(table.columns, table.rows)
        if table.rows:
            self._table.select_row(min(place, len(table.rows) - 1))
            self._show_item()
        self._targeting.setVisible(result.audit.error.value is not None)
        self._outcome.setText(result.target.summary)
        self._apply.setEnabled(bool(result.target.leaving) and not result.target.applied)

    def _show_item(self) -> None:
        entry = self._disagreements[self._table.current_row or 0]
        lines = [f"Gold: {entry.gold}", f"Audit: {entry.answer}", "", entry.shown]
        self._item.setPlainText("\n".join(lines))
        self._media.show_media(entry.media)

    def _show_problem(self, error: AnnotoolError) -> None:
        if error.code == "no_audit":
            self._summary.setText(_INTRODUCTION)
        else:
            self.problem.say(str(error), "danger")
