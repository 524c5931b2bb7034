"""Using the window as a person does: finding things by name, clicking, typing and waiting."""

import time

from PySide6.QtCore import QCoreApplication, QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLabel, QMenu, QTabBar, QWidget

from annotool.gui import jobs


def settle(most_seconds=60):
    """Wait until every background job, and whatever it set off, has ended."""
    deadline, quiet_turns = time.monotonic() + most_seconds, 0
    while quiet_turns < 3:
        assert time.monotonic() < deadline, "a background job never ended"
        quiet_turns = quiet_turns + 1 if jobs.idle() else 0
        if not quiet_turns:
            time.sleep(0.002)
        QCoreApplication.processEvents()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def shown(parent, kind=QWidget):
    return [widget for widget in parent.findChildren(kind) if widget.isVisible()]


def named(parent, name, kind=QWidget):
    """The widget in sight that has this accessible name."""
    found = [widget for widget in shown(parent, kind) if widget.accessibleName() == name]
    names = sorted({widget.accessibleName() for widget in shown(parent, kind)})
    assert found, f"no {name!r} among {names}"
    return found[0]


def words(parent):
    """Every label in sight, a line each."""
    return "\n".join(label.text() for label in shown(parent, QLabel) if label.text())


def click(parent, name):
    button = named(parent, name, QAbstractButton)
    assert button.isEnabled(), f"{name!r} is disabled"
    # Near the left edge, as a check box is wider than the part of it that can be clicked.
    spot = button.rect().center()
    spot.setX(min(spot.x(), 8))
    QTest.mouseClick(button, Qt.MouseButton.LeftButton, pos=spot)
    settle()


def fill(parent, name, text):
    """Type over what a field holds."""
    field = named(parent, name)
    field.setFocus()
    field.selectAll()
    QTest.keyClick(field, Qt.Key.Key_Delete)
    for character in text:
        # QTest types only Latin-1 in some versions of PySide.
        for kind in (QEvent.Type.KeyPress, QEvent.Type.KeyRelease):
            key = QKeyEvent(kind, Qt.Key.Key_unknown, Qt.NoModifier, character)
            QCoreApplication.sendEvent(field, key)
    return field


def choose(parent, name, caption):
    """Pick an entry of a drop-down list."""
    choice = named(parent, name, QComboBox)
    index = choice.findText(caption)
    assert index >= 0, f"no {caption!r} among {[choice.itemText(n) for n in range(choice.count())]}"
    choice.setCurrentIndex(index)
    choice.activated.emit(index)
    settle()


def go_to(window, page):
    return_to(window)
    window.view.go_to(page)
    settle()
    return window.view.page


def open_tab(parent, title):
    for bar in shown(parent, QTabBar):
        for index in range(bar.count()):
            if bar.tabText(index) == title:
                bar.setCurrentIndex(index)
                return settle()
    raise AssertionError(f"no tab {title!r}")


def every_tab(parent, wait=settle, outer=()):
    """Open each tab in turn, inner ones too, and yield the titles of those that are not first."""
    wait()
    bar = next((bar for bar in shown(parent, QTabBar) if bar not in outer), None)
    if bar is None:
        yield ""
        return
    for index in filter(bar.isTabVisible, range(bar.count())):
        bar.setCurrentIndex(index)
        for inner in every_tab(parent, wait, (*outer, bar)):
            yield f"{bar.tabText(index) if index else ''} {inner}".strip()
    bar.setCurrentIndex(0)


def trigger(menu_owner, text):
    """Pick an entry from a menu bar, or from a button's menu."""
    entries = list(menu_owner.actions() or menu_owner.menu().actions())
    for entry in entries:
        # In some versions of PySide, `entry.menu()` takes the menu from its owner.
        entries += menu.actions() if (menu := QMenu.menuInAction(entry)) else []
        if entry.text() == text:
            assert entry.isEnabled(), f"{text!r} is disabled"
            entry.trigger()
            return settle()
    raise AssertionError(f"no {text!r} among {[entry.text() for entry in entries]}")


def cells(table):
    """What a table shows, row by row."""
    model = table.model()
    columns = range(model.columnCount())
    return [[model.index(row, n).data() for n in columns] for row in range(model.rowCount())]


def click_cell(table, row, column):
    middle = table.visualRect(table.model().index(row, column)).center()
    QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=middle)
    settle()


def press(widget, keys):
    """Press a key such as "Return" or "Ctrl+C"."""
    QTest.keySequence(widget, keys)
    settle()


def return_to(widget):
    """Without a window manager, nothing gives the keys back to a window after a dialog."""
    widget.window().activateWindow()
    settle()


def pick_reading(parent, words):
    """Answer a question about how files are read with the choice that has these words."""
    readings = named(parent, "Possible readings")
    entry = readings.findItems(words, Qt.MatchFlag.MatchContains)[0]
    place = readings.visualItemRect(entry).center()
    QTest.mouseClick(readings.viewport(), Qt.MouseButton.LeftButton, pos=place)
    click(parent, "Use this reading")
