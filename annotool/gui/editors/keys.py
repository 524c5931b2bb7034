"""Which key stands for which label, on any keyboard layout."""

import sys
from collections.abc import Sequence
from string import ascii_lowercase, digits

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QWindow
from PySide6.QtWidgets import QApplication, QLineEdit, QPlainTextEdit, QTextEdit

from annotool.model.task import Label

DIGIT_ROW = "1234567890"
ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)

_MAC_KEY_CODES = (18, 19, 20, 21, 23, 22, 26, 28, 25, 29)
_FIRST_SCAN_CODE = 2 if sys.platform == "win32" else 10
_COMMAND = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.MetaModifier

_PRESSES = (QEvent.Type.KeyPress, QEvent.Type.ShortcutOverride)
_MAX_MILLISECONDS_APART = 2


def label_keys(labels: Sequence[Label], *, without: str = "") -> dict[str, str]:
    """Each label's own key, or else a free digit while those last.

    A label that is a digit gets that digit, and then no digit stands for another label.

    >>> label_keys([Label("yes", key="Y"), Label("no"), Label("maybe")])
    {'yes': 'y', 'no': '2', 'maybe': '3'}
    >>> label_keys([Label("0"), Label("1"), Label("unclear")])
    {'0': '0', '1': '1', 'unclear': 'a'}
    >>> label_keys([Label("1"), Label("2"), Label("12")])
    {}
    """
    labels = [label for label in labels if not label.retired]
    keys = {label.name: label.key.lower() for label in labels if label.key}
    names = [label.name for label in labels]
    numerals = {name: name for name in names if len(name) == 1 and name in digits}
    if numerals and "10" in names and "0" not in names:
        numerals["10"] = "0"
    others = [name for name in names if name not in numerals]
    if numerals and any(name[0] in digits for name in others):
        # Whoever types 12 must not get 1, and then 2 on the next item.
        return keys
    by_position = dict(zip(others, ascii_lowercase[:9] if numerals else DIGIT_ROW, strict=False))
    taken = {*keys.values(), *without}
    automatic = {name: key for name, key in (numerals | by_position).items() if key not in taken}
    keys = automatic | keys
    return {name: keys[name] for name in names if name in keys}


def typed_text(event: QKeyEvent) -> str:
    """The character that a key types, or nothing for a command. AltGr is Ctrl+Alt on Windows."""
    modifiers = event.modifiers()
    is_command = bool(modifiers & _COMMAND) != bool(modifiers & Qt.KeyboardModifier.AltModifier)
    return "" if is_command or not event.text().isprintable() else event.text()


def typed_digit(event: QKeyEvent) -> str:
    """The digit on a key of the top row, whatever it types: "é" in French, "ě" in Czech, is 2."""
    if event.modifiers() != Qt.KeyboardModifier.NoModifier:
        return ""
    if sys.platform == "darwin":
        return dict(zip(_MAC_KEY_CODES, DIGIT_ROW, strict=True)).get(event.nativeVirtualKey(), "")
    return dict(enumerate(DIGIT_ROW, _FIRST_SCAN_CODE)).get(event.nativeScanCode(), "")


def drop_unflagged_repeats(window: QWindow) -> None:
    """Catch the repeats of a held key that Qt fails to flag.

    X11 sends a repeat as a release and a press with one time stamp. Qt recognises the pair only if
    the press has arrived by the time it handles the release, and otherwise reports a new press.
    """
    if not window.findChild(_RepeatFilter, options=Qt.FindChildOption.FindDirectChildrenOnly):
        window.installEventFilter(_RepeatFilter(window))


class _RepeatFilter(QObject):
    _released = (0, 0)

    def eventFilter(self, window: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.isAutoRepeat() or not event.nativeScanCode():
            return False
        if event.type() not in _PRESSES:
            self._released = (event.nativeScanCode(), event.timestamp())
            return False
        # Dictation, text expanders and remote desktops type a double letter just as fast.
        focus = QApplication.focusWidget()
        if typed_text(event) and isinstance(focus, QLineEdit | QPlainTextEdit | QTextEdit):
            return False
        key, time = self._released
        if event.nativeScanCode() != key or abs(event.timestamp() - time) > _MAX_MILLISECONDS_APART:
            return False
        # Accepting it also keeps it from a shortcut.
        event.accept()
        return True
