"""Fields that a screen reader can name."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import (
    QComboBox,
    QFormLayout,
    QLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QStyledItemDelegate,
    QTextEdit,
    QWidget,
)

from annotool.gui.theme import GAP, PADDING, icon, theme
from annotool.gui.widgets.text import Text

_TYPING_PAUSE_MS = 200
_WIDEST_CHOICE = 28


class Choice(QComboBox):
    """A drop-down list of names, or of values by caption. Only the user sets off `chosen`."""

    chosen = Signal(object)

    def __init__(self, name: str, options: Iterable[str] | Mapping[str, Any] = ()) -> None:
        super().__init__()
        self._values: list[Any] = []
        self.setAccessibleName(name)
        self.setItemDelegate(QStyledItemDelegate(self))
        self.setMaxVisibleItems(16)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.set_options(options)
        self.activated.connect(lambda: self.chosen.emit(self.value))

    def set_options(self, options: Iterable[str] | Mapping[str, Any]) -> None:
        """The present value stays chosen, if it is still on offer."""
        values = options if isinstance(options, Mapping) else {name: name for name in options}
        before = self.value
        self.clear()
        self._values = list(values.values())
        self.addItems(list(values))
        self.value = before
        too_wide = max(map(len, values), default=0) > _WIDEST_CHOICE
        policy = QComboBox.SizeAdjustPolicy
        self.setMinimumContentsLength(_WIDEST_CHOICE * 2 // 3 if too_wide else 0)
        self.setSizeAdjustPolicy(
            policy.AdjustToMinimumContentsLengthWithIcon if too_wide else policy.AdjustToContents
        )

    @property
    def value(self) -> Any:
        return self._values[self.currentIndex()] if self.currentIndex() >= 0 else None

    @value.setter
    def value(self, value: Any) -> None:
        if value in self._values:
            self.setCurrentIndex(self._values.index(value))

    def wheelEvent(self, event: QWheelEvent) -> None:
        # Scrolling a page past this list must not change it.
        event.ignore()


class CheckList(QListWidget):
    """Names, each with a check box. Only the user sets off `itemChanged`."""

    def __init__(self, name: str, height: int = 104) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFixedHeight(theme().scaled(height))
        # Otherwise its rows are measured without the style sheet's padding.
        self.ensurePolished()

    def show_names(self, names: Iterable[str], ticked: Collection[str] = ()) -> None:
        place, ticked = self.currentRow(), set(ticked)
        with QSignalBlocker(self):
            self.clear()
            for name in names:
                state = Qt.CheckState.Checked if name in ticked else Qt.CheckState.Unchecked
                QListWidgetItem(name, self).setCheckState(state)
            self.setCurrentRow(place)

    @property
    def ticked(self) -> list[str]:
        entries = map(self.item, range(self.count()))
        return [entry.text() for entry in entries if entry.checkState() == Qt.CheckState.Checked]


class SearchBox(QLineEdit):
    """`searched` fires once typing pauses, or at Enter."""

    searched = Signal(str)

    def __init__(self, placeholder: str = "Search") -> None:
        super().__init__()
        self.setPlaceholderText(placeholder)
        self.setAccessibleName(placeholder)
        self.setClearButtonEnabled(True)
        self.addAction(icon("magnifying-glass"), QLineEdit.ActionPosition.LeadingPosition)
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._search)
        self.returnPressed.connect(self._search)
        self.textChanged.connect(lambda: self._pause.start())

    def _search(self) -> None:
        self._pause.stop()
        self.searched.emit(self.text())


def exact_text(field: QPlainTextEdit | QTextEdit, like: str = "") -> str:
    """What the field holds, with the line ends of `like`.

    `toPlainText` would turn no-break spaces into plain ones, and Qt keeps no CR LF.
    """
    return field.document().toRawText().replace("\u2029", "\r\n" if "\r\n" in like else "\n")


def form(fields: Mapping[str, QWidget | QLayout]) -> QFormLayout:
    """Fields beside their captions, which also become their accessible names."""
    layout = QFormLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setHorizontalSpacing(PADDING)
    layout.setVerticalSpacing(GAP + 2)
    layout.setLabelAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for caption, field in fields.items():
        if isinstance(field, QWidget) and not field.accessibleName():
            field.setAccessibleName(caption)
        layout.addRow(Text(caption, "muted"), field)
    return layout
