"""Dialogs that share one look: a title, a body, and buttons that name what they do."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QFileDialog, QLineEdit, QWidget

from annotool.gui.language import tr, translated
from annotool.gui.settings import recall, remember
from annotool.gui.theme import GAP, MARGIN, PADDING, theme
from annotool.gui.widgets.buttons import Button
from annotool.gui.widgets.layout import STRETCH, Part, column, row
from annotool.gui.widgets.notices import Banner
from annotool.gui.widgets.text import Text
from annotool.model.defaults import PROJECT_SUFFIX
from annotool.model.errors import AnnotoolError
from annotool.model.messages import translatable

FileTypes = Mapping[str, str]

PROJECT_FILES = {translatable("annotool projects"): f"*{PROJECT_SUFFIX}"}

# What one system or another refuses in a file's name.
_UNFIT = re.compile(r'[\\/:*?"<>|\0-\x1f]+')


class Dialog(QDialog):
    """`on_accept` does the work. If it raises an `AnnotoolError`, the dialog stays open and shows
    the cause, so that nothing typed is lost."""

    def __init__(
        self,
        parent: QWidget | None,
        title: str,
        *parts: Part,
        action: str = translatable("OK"),
        cancel: str | None = translatable("Cancel"),
        danger: bool = False,
        on_accept: Callable[[], object] | None = None,
        width: int = 460,
    ) -> None:
        super().__init__(parent)
        self._on_accept, self._danger = on_accept, danger
        self.setWindowTitle(title)
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self.body = column(*parts, gap=GAP + 4)
        self.problem = Banner()
        self.action_button = Button(tr(action), self.accept, role="danger" if danger else "primary")
        self._cancelling = [Button(tr(cancel), self.reject)] if cancel else []
        for button in self._cancelling:
            # Or Enter on Cancel would go ahead.
            button.setAutoDefault(True)
        self.buttons = row(STRETCH, *self._cancelling, self.action_button)
        heading = Text(title, "heading", wrap=True)
        layout = column(
            heading, (self.body, 1), self.problem, self.buttons, gap=PADDING, margin=MARGIN
        )
        layout.addStrut(theme().scaled(width) - 2 * MARGIN)
        self.setLayout(layout)
        self.action_button.setDefault(not danger)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self.focusWidget() is None:
            self.focusNextChild()
            # Cancel comes first of the buttons, and would take Enter with the focus.
            if self.focusWidget() in self._cancelling and not self._danger:
                (self.action_button if self.action_button.isEnabled() else self).setFocus()

    def event(self, event: QEvent) -> bool:
        # Qt does not grow a window for text that wraps, and would squeeze the fields instead.
        if event.type() == QEvent.Type.LayoutRequest and (layout := self.layout()):
            needed = layout.minimumHeightForWidth(self.width())
            if self.isVisible() and needed > self.height():
                self.resize(self.width(), needed)
        return super().event(event)

    def fit_height(self) -> None:
        """Shrink or grow to the parts that are now visible."""
        if self.isVisible() and (layout := self.layout()):
            layout.activate()
            self.resize(self.width(), layout.totalHeightForWidth(self.width()))

    def accept(self) -> None:
        try:
            if self._on_accept:
                self._on_accept()
        except AnnotoolError as error:
            self.problem.say(translated(error), "danger")
        else:
            super().accept()

    def ask(self) -> bool:
        """Wait for the user, and say whether they went ahead. The dialog is then done with."""
        try:
            return bool(self.exec())
        finally:
            self.deleteLater()


class Message(Dialog):
    """Something to read, with nothing to decide."""

    def __init__(self, parent: QWidget | None, title: str, text: str, *parts: Part) -> None:
        words = Text(text, wrap=True, selectable=True)
        super().__init__(parent, title, words, *parts, cancel=None)


def tell(parent: QWidget | None, title: str, text: str) -> None:
    Message(parent, title, text).ask()


def confirm(parent: QWidget, title: str, text: str, action: str, *, danger: bool = False) -> bool:
    words = Text(text, wrap=True)
    return Dialog(parent, title, words, action=action, danger=danger).ask()


def ask_text(
    parent: QWidget,
    title: str,
    caption: str,
    text: str = "",
    *,
    action: str = "OK",
    on_accept: Callable[[str], object] | None = None,
) -> str | None:
    """A line of text that is not blank, or None if the user cancels."""
    field = QLineEdit(text)
    field.setAccessibleName(caption)
    field.selectAll()
    dialog = Dialog(
        parent,
        title,
        Text(caption, "muted", wrap=True),
        field,
        action=action,
        on_accept=lambda: on_accept and on_accept(field.text().strip()),
    )
    field.textChanged.connect(lambda typed: dialog.action_button.setEnabled(bool(typed.strip())))
    dialog.action_button.setEnabled(bool(text.strip()))
    field.setFocus()
    return field.text().strip() if dialog.ask() else None


def start_in(folder: Path) -> None:
    """Where the next file dialog opens."""
    remember("folder", str(folder.absolute()))


def choose_file(parent: QWidget, title: str, types: FileTypes | None = None) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, _folder(), _filters(types, or_any=True))
    return _chosen(name)


def choose_files(parent: QWidget, title: str, types: FileTypes | None = None) -> list[Path]:
    names, _ = QFileDialog.getOpenFileNames(parent, title, _folder(), _filters(types, or_any=True))
    return [path for name in names if (path := _chosen(name))]


def choose_folder(parent: QWidget, title: str) -> Path | None:
    return _chosen(QFileDialog.getExistingDirectory(parent, title, _folder()))


def choose_save_file(
    parent: QWidget, title: str, name: str, types: FileTypes | None = None
) -> Path | None:
    """A path that is free, or that the user agreed to replace: write it with `force`."""
    start = str(Path(_folder(), _UNFIT.sub("-", name)))
    typed, chosen = QFileDialog.getSaveFileName(parent, title, start, _filters(types, or_any=False))
    path = _chosen(typed)
    if path is None or not types or any(map(path.match, " ".join(types.values()).split())):
        return path
    # The dialog asked about the name as it was typed, not about this one.
    pattern = (chosen or _filters(types, or_any=False)).partition("(*")[2].split(")")[0].split()[0]
    path = path.with_name(path.name + pattern)
    text = tr("{path} already exists.", path=path)
    if path.exists() and not confirm(
        parent, tr("Replace the file?"), text, tr("Replace"), danger=True
    ):
        return None
    return path


def _filters(types: FileTypes | None, *, or_any: bool) -> str:
    offered = {**(types or {}), **({translatable("All files"): "*"} if or_any else {})}
    return ";;".join(f"{tr(caption)} ({patterns})" for caption, patterns in offered.items())


def _folder() -> str:
    return str(recall("folder", Path.home()))


def _chosen(name: str) -> Path | None:
    if not name:
        return None
    start_in(Path(name).parent)
    return Path(name)
