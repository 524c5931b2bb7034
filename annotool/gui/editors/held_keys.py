"""Catching the repeats of a held key that Qt fails to flag.

X11 sends a repeat as a release and a press with one time stamp. Qt recognises the pair only if the
press has arrived by the time it handles the release, and otherwise reports a new key press.
"""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QWindow

_PRESSES = (QEvent.Type.KeyPress, QEvent.Type.ShortcutOverride)
_MOST_MILLISECONDS_APART = 2


def drop_unflagged_repeats(window: QWindow) -> None:
    if not window.findChild(_Guard, options=Qt.FindChildOption.FindDirectChildrenOnly):
        window.installEventFilter(_Guard(window))


class _Guard(QObject):
    _released = (0, 0)

    def eventFilter(self, window: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.isAutoRepeat() or not event.nativeScanCode():
            return False
        if event.type() not in _PRESSES:
            self._released = (event.nativeScanCode(), event.timestamp())
            return False
        key, time = self._released
        if (
            event.nativeScanCode() != key
            or abs(event.timestamp() - time) > _MOST_MILLISECONDS_APART
        ):
            return False
        # Accepting it also keeps it from a shortcut.
        event.accept()
        return True
