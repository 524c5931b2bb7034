"""Write a picture of every page, tab and editor on the example project, light and dark.

python scripts/screenshots.py FOLDER [NAME...]

With names, only the pages or dialogs of those names are drawn.
"""

import argparse
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QApplication, QDialog, QTabBar, QWidget

from annotool.gui.steps import DESK, STEPS
from annotool.gui.theme import theme
from annotool.gui.window import MainWindow
from annotool.workflow.demo import build_demo
from tests.gui.driving import settle, shown

# A scene sets the window up for each of its pictures in turn, and yields that picture's name.
Scene = Iterator[str]


def welcome(window: MainWindow) -> Scene:
    location = window.view.workspace.location
    window.show_welcome()
    yield "welcome"
    window.opener.open(location)


def page(window: MainWindow, name: str) -> Scene:
    """Every tab on the first task, then the first tab on each other task."""
    workspace = window.view.workspace
    workspace.choose_task(workspace.tasks[0].name)
    workspace.go_to(name)
    yield from tabs(window.view.page, name)
    for task in workspace.tasks[1:] if window.view.page.per_task else []:
        workspace.choose_task(task.name)
        yield f"{name} on {task.name}"


def tabs(parent: QWidget, name: str, outer: tuple[QTabBar, ...] = ()) -> Scene:
    settle()
    bar = next((bar for bar in shown(parent, QTabBar) if bar not in outer), None)
    if bar is None:
        yield name
        return
    for index in filter(bar.isTabVisible, range(bar.count())):
        bar.setCurrentIndex(index)
        yield from tabs(parent, f"{name} {bar.tabText(index)}" if index else name, (*outer, bar))
    bar.setCurrentIndex(0)


def desk(window: MainWindow) -> Scene:
    """The choice of a name, then each task's editor on an item that has an answer."""
    workspace = window.view.workspace
    annotator = workspace.operations.read(lambda project: project.annotators[0])
    workspace.go_to(DESK)
    yield DESK
    names = [task.name for task in workspace.tasks]
    for title, kept in [*((name, [name]) for name in names), ("all tasks", names)]:
        workspace.remember("annotator", annotator)
        workspace.remember("tasks left out", {annotator: sorted(set(names) - set(kept))})
        window.view.page.invalidate()
        settle()
        view = window.view.page.desk_view
        while not (view.desk.item and all(view.desk.saved.values.values())):
            view.footer.back.click()
            settle()
        yield f"{DESK} {title}"
        workspace.set_annotator(None)


def dialogs(window: MainWindow) -> Scene:
    workspace = window.view.workspace
    workspace.choose_task(workspace.tasks[0].name)
    workspace.go_to("items")
    for name, show in (("import", workspace.import_files), ("export", workspace.export)):
        show()
        yield name
        for dialog in shown(window, QDialog):
            dialog.reject()


def save(window: MainWindow, path: Path) -> None:
    settle()
    picture = window.grab()
    with QPainter(picture) as painter:
        for dialog in shown(window, QDialog):
            painter.fillRect(window.rect(), "#60000000")
            painter.drawPixmap(window.rect().center() - dialog.rect().center(), dialog.grab())
    if not picture.save(str(path)):
        raise SystemExit(f"{path} could not be written.")
    print(path)


def photograph(demo: Path, mode: str, folder: Path, wanted: list[str]) -> None:
    theme().apply(mode)
    window = MainWindow()
    window.resize(1280, 720)
    window.show()
    window.opener.open(str(demo))
    scenes = {name: desk(window) if name == DESK else page(window, name) for name in STEPS}
    scenes |= {"dialogs": dialogs(window), "welcome": welcome(window)}
    for scene in wanted or scenes:
        for name in scenes[scene]:
            words = re.findall(r"[^\W_]+", f"{name} {mode}".lower())
            save(window, folder / f"{'-'.join(words)}.png")
    window.close()


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - {*STEPS, "dialogs", "welcome"}:
        parser.error(
            f"there is no {unknown.pop()!r}: choose from {', '.join(STEPS)}, dialogs, welcome"
        )
    arguments.folder.mkdir(parents=True, exist_ok=True)
    QApplication([])
    # Qt hands over what a page raises, and goes on.
    errors = []

    def note(kind, error, trace) -> None:
        errors.append(error)
        sys.__excepthook__(kind, error, trace)

    sys.excepthook = note
    with tempfile.TemporaryDirectory() as home:
        os.environ["ANNOTOOL_HOME"] = home
        demo = build_demo()
        for mode in ("Light", "Dark"):
            photograph(demo, mode, arguments.folder, arguments.names)
    if errors:
        raise SystemExit("A page failed, so some pictures are wrong.")


if __name__ == "__main__":
    main()
