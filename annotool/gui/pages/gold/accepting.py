"""Taking many proposals at once."""

from PySide6.QtWidgets import QLineEdit, QSpinBox, QWidget

from annotool.gui.widgets import Dialog, Text, form
from annotool.model.arrays import IntArray
from annotool.model.phrases import counted
from annotool.workflow.gold.review import Review


class AcceptDialog(Dialog):
    def __init__(self, parent: QWidget, review: Review, listed: IntArray) -> None:
        self._review, self._listed = review, listed
        self._least = QSpinBox(suffix="%", maximum=100, value=60)
        self._reason = QLineEdit(placeholderText="Optional")
        self._outcome = Text(role="strong", wrap=True)
        about = (
            "Takes the rule's proposal as your decision, for the items in the list. "
            "Ties and items that are decided already stay as they are."
        )
        fields = form({"Least confidence": self._least, "Reason": self._reason})
        parts = Text(about, wrap=True), fields, self._outcome
        super().__init__(parent, "Accept many proposals", *parts, action="Accept")
        self._least.valueChanged.connect(self._count)
        self._count()

    @property
    def reason(self) -> str:
        return self._reason.text().strip()

    def _count(self) -> None:
        self.chosen = self._review.acceptable(self._listed, self._least.value() / 100)
        self._outcome.setText(f"{len(self.chosen):,} of {counted(len(self._listed), 'item')}")
        self.action_button.setEnabled(len(self.chosen) > 0)
