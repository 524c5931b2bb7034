"""Beside the item: the guidelines, and one's own answers."""

from PySide6.QtCore import Qt

from annotool.gui.pages.annotate.guidelines import Guidelines
from annotool.gui.pages.annotate.my_answers import MyAnswers
from annotool.gui.theme import GAP, PADDING
from annotool.gui.widgets import Card, Tabs
from annotool.workflow.desk import Desk


class SidePanel(Card):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.guidelines = Guidelines()
        self.answers = MyAnswers(desk)
        self._tabs = Tabs()
        self._tabs.add("Guidelines", self.guidelines)
        self._tabs.add("My answers", self.answers)
        self._tabs.tabBar().setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.body.addWidget(self._tabs)
        self.body.setContentsMargins(PADDING, GAP - 4, GAP + 4, GAP + 4)

    def toggle_guidelines(self) -> None:
        self.setVisible(not self.guidelines.isVisible())
        self._tabs.setCurrentIndex(0)

    def find_answers(self) -> None:
        self.show()
        self._tabs.setCurrentIndex(1)
        self.answers.search.setFocus()
        self.answers.search.selectAll()
