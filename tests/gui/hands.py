"""Keys and mouse gestures, sent as the window system sends them."""

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.gui.driving import settle

LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier


def press(keys):
    """Press each of "2 Shift+Right Return" in turn, wherever the focus is."""
    for name in keys.split():
        chord = QKeySequence(name)[0]
        QTest.keyClick(_focused_window(), chord.key(), chord.keyboardModifiers())
        settle()


def _focused_window():
    """No window manager gives the focus back after a slow step's progress dialog."""
    if QApplication.focusWindow() is None:
        [window] = [each for each in QApplication.topLevelWindows() if each.isVisible()]
        window.requestActivate()
        assert QTest.qWaitForWindowActive(window)
    return QApplication.focusWindow()


def write(text, *, scan_code=0, held=False):
    """Type any characters; `held` makes them the repeats of a key that is held down."""
    for character in text:
        key = Qt.Key.Key_Return if character == "\r" else ord(character.upper())
        event = QKeyEvent(QEvent.Type.KeyPress, key, PLAIN, scan_code, 0, 0, character, held)
        QApplication.sendEvent(QApplication.focusWidget(), event)
        settle()


def spot(canvas, offset, share=0.5):
    """The point that share of the way across a character."""
    document = canvas.document
    number = document.number_of(offset)
    [box] = document.paragraph(number).boxes(offset, offset + 1)
    point = QPointF(box.left() + share * box.width(), box.center().y() + document.top_of(number))
    return (point - canvas.in_document(QPointF())).toPoint()


def drag(widget, start, end, modifier=PLAIN):
    QTest.mousePress(widget, LEFT, modifier, start)
    for point in ((start + end) / 2, end):
        move = QMouseEvent(
            QEvent.Type.MouseMove, point, widget.mapToGlobal(point), Qt.NoButton, LEFT, modifier
        )
        QApplication.sendEvent(widget, move)
    QTest.mouseRelease(widget, LEFT, modifier, end)
    settle()


def sweep(canvas, start, end, modifier=PLAIN):
    """Drag over the characters from `start` up to `end` of a text that runs left to right."""
    drag(canvas.viewport(), spot(canvas, start, 0.1), spot(canvas, end - 1, 0.9), modifier)
