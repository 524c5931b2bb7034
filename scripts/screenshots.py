"""Write a picture of every page, tab and editor on the example project, light and dark.

python scripts/screenshots.py FOLDER [NAME...]

With names, only the pages or dialogs of those names are drawn. The manual's pictures are drawn by

python scripts/screenshots.py resources/screenshots manual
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

import polars as pl
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QApplication, QDialog

from annotool import Project
from annotool.files import home_folder
from annotool.formats.conllu import UNIVERSAL_TAGS
from annotool.gui.assigning import AssignDialog
from annotool.gui.pages.annotate.briefing import NewsDialog
from annotool.gui.pages.gold.audit import AuditDialog
from annotool.gui.pages.team import InboxDialog
from annotool.gui.project_view import DESK, STEPS
from annotool.gui.theme import theme
from annotool.gui.window import MainWindow
from annotool.gui.workspace import Change
from annotool.workflow.demo import build_demo
from annotool.workflow.demo.simulation import read_messages
from tests.gui.driving import click, every_tab, fill, named, open_tab, settle, shown

EXAMPLES = Path(__file__).resolve().parents[1] / "resources" / "examples"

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
    yield from (f"{name} {tab}" for tab in every_tab(window.view.page))
    for task in workspace.tasks[1:] if window.view.page.per_task else []:
        workspace.choose_task(task.name)
        yield f"{name} on {task.name}"
        if name == "setup" and task.relations:
            open_tab(window, "Attributes and relations")
            yield f"{name} attributes and relations"
            open_tab(window, "Labels")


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


def audit(window: MainWindow) -> Scene:
    """Before the draw, and after a simulated auditor has answered."""
    workspace = window.view.workspace
    workspace.go_to("gold")
    version = workspace.operations.read(lambda project: project.gold.version(task="topic"))
    gold, labels = {item.id: item.value for item in version}, version.task.label_names

    def answer(project: Project) -> None:
        project.gold.audit(version.info.name, 20, "Dana", task="topic")
        desk = project.desk("Dana", ["topic"])
        while desk.item:
            desk.answer(gold[desk.item.id] if desk.position % 8 else labels[0])

    for name in ("audit to draw", "audit answered"):
        dialog = AuditDialog(workspace, window, version.info)
        dialog.open()
        yield name
        dialog.reject()
        if name == "audit to draw":
            workspace.operations.write(answer, Change.ANSWERS)


def revising(window: MainWindow) -> Scene:
    """The lead's side of the loop, and then an annotator who opens their second package."""
    location, folder = window.view.workspace.location, Path(tempfile.mkdtemp(dir=home_folder()))
    project, messages = Project.create(folder / "Support.annotool"), read_messages()
    project.import_data(pl.DataFrame([{"id": m.id, "text": m.text} for m in messages]), as_="items")
    topics = sorted({message.topics[0] for message in messages})
    project.setup.add_task("topic", "category", topics, guidelines="Choose the first topic.")
    for message in messages[:8]:
        project.gold.decide(message.id, message.topics[0], reason="That is the main request.")
    team = project.team
    team.assign("A,B", items=[m.id for m in messages[8:20]], batch="Pilot", controls=3)
    with Project.open(team.pack_all(["A"], folder)[0].path) as package:
        desk = package.desk("A")
        desk.answer("bike", note="Does a broken dock count as the bike?", question=True)
        while desk.standing.left > 2:
            desk.answer("billing")
        team.merge(package.location)
        desk.answer("bike")
    team.redo(messages[10].id, messages[11].id, message="A refund for a ride is billing.")
    window.show_project(project, "team")
    yield "revising team"
    workspace = window.view.workspace
    assigning = AssignDialog(workspace, window, None, None)
    for name, dialog in (("assign", assigning), ("inbox", InboxDialog(workspace, window))):
        dialog.open()
        yield f"revising {name}"
        dialog.reject()
    team.reply(team.inbox().questions[0].item.id, "No, a dock is part of the station.")
    team.practise("A", 1)
    project.setup.change_task("topic", guidelines="Choose the topic of the main request.")
    project.setup.rename_label("topic", "feedback", "praise or complaint")
    window.show_project(Project.open(team.pack_all(["A"], folder)[0].path), DESK)
    yield "revising redo"
    view = window.view.page.desk_view
    news = NewsDialog(window, view.desk, view.desk.go_to_item)
    news.open()
    yield "revising news"
    news.reject()
    while not view.desk.briefing.solutions:
        view.form.set_values({"topic": "bike"})
        click(window, "Save")
    yield "revising practice"
    window.opener.open(location)


def tokens(window: MainWindow) -> Scene:
    """A sentence half tagged, and a dispute between two simulated annotators."""
    location, folder = window.view.workspace.location, Path(tempfile.mkdtemp(dir=home_folder()))
    project, text = Project.create(folder / "Tags.annotool"), "The bike that I took had no brakes."
    tags = ["DET", "NOUN", "PRON", "PRON", "VERB", "VERB", "DET", "NOUN", "PUNCT"]
    project.import_data(pl.DataFrame({"id": ["s1"], "text": [text]}), as_="items")
    project.setup.add_task("pos", "tokens", sorted(UNIVERSAL_TAGS))
    for name, third in ("A", "PRON"), ("B", "SCONJ"):
        project.desk(project.setup.add_annotator(name)).answer([*tags[:2], third, *tags[3:]])
    window.show_project(project, "gold")
    yield "tokens gold"
    window.view.workspace.go_to(DESK)
    settle()
    fill(window, "Your name", "You")
    click(window, "Join as new")
    view = window.view.page.desk_view
    view.form.show_item(view.desk.item, {"pos": (*tags[:5], *[""] * 4)})
    yield "tokens annotate"
    window.opener.open(location)


def manual(window: MainWindow) -> Scene:
    yield from example_at_work(window)
    yield from first_project(window)


def example_at_work(window: MainWindow) -> Scene:
    workspace = window.view.workspace
    workspace.go_to("agreement")
    yield "agreement"
    workspace.choose_task("entities")
    workspace.go_to("gold")
    settle()
    named(window.view.page, "Items").select_row(5)
    yield "gold"
    others = [task.name for task in workspace.tasks if task.name != "entities"]
    workspace.remember("tasks left out", {"You": others})
    workspace.go_to(DESK)
    settle()
    fill(window, "Your name", "You")
    click(window, "Join as new")
    view = window.view.page.desk_view
    entities = {message.id: message.entities for message in read_messages()}
    while True:
        spans = entities.get(view.desk.item.id, ())
        view.form.set_values({"entities": spans})
        is_rich = {"BIKE", "STATION", "TIME"} <= {span.label for span in spans}
        if view.desk.position > 10 and is_rich and view.desk.item.text.isascii():
            break
        # A person's pace, in place of this script's.
        view.desk.clock.count(6.5)
        view.desk.clock.count(6.5)
        click(window, "Save")
    yield "annotate"


def first_project(window: MainWindow) -> Scene:
    """The tutorial's steps."""
    project = Project.create(home_folder() / "Support messages.annotool")
    window.show_project(project)
    workspace = window.view.workspace
    workspace.import_files([EXAMPLES / "items.csv"])
    yield "import"
    shown(window, QDialog)[0].reject()
    project.import_data(EXAMPLES / "items.csv")
    project.setup.add_task("topic", "category", ["billing", "delivery", "account"])
    project.import_data(EXAMPLES / "labels.csv")
    project.gray.mark("m06", reason="Both labels fit")
    project.gold.decide("m04", "billing")
    project.gold.decide("m10", "account")
    project.gold.freeze("v1")
    project.score(EXAMPLES / "predictions.csv")
    workspace.reload()
    workspace.go_to("setup")
    yield "setup"
    workspace.go_to("score")
    yield "score"


def save(window: MainWindow, path: Path) -> None:
    settle()
    picture = window.grab()
    with QPainter(picture) as painter:
        for dialog in shown(window, QDialog):
            painter.fillRect(window.rect(), "#60000000")
            painter.drawPixmap(window.rect().center() - dialog.rect().center(), dialog.grab())
    if not picture.save(str(path), quality=0):
        raise SystemExit(f"{path} could not be written.")
    print(path)


def photograph(demo: Path, mode: str, folder: Path, wanted: list[str]) -> None:
    theme().apply(mode)
    window = MainWindow()
    window.resize(1280, 720)
    window.show()
    window.activateWindow()
    window.opener.open(str(demo))
    scenes = {name: desk(window) if name == DESK else page(window, name) for name in STEPS}
    scenes |= {
        "dialogs": dialogs(window),
        "audit": audit(window),
        "revising": revising(window),
        "tokens": tokens(window),
        "welcome": welcome(window),
    }
    for scene in wanted or scenes:
        for name in manual(window) if scene == "manual" else scenes[scene]:
            words = re.findall(r"[^\W_]+", name if scene == "manual" else f"{name} {mode}".lower())
            save(window, folder / f"{'-'.join(words)}.png")
    window.close()


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*")
    arguments = parser.parse_args()
    for_manual = arguments.names == ["manual"]
    if not for_manual and (
        unknown := set(arguments.names)
        - {*STEPS, "dialogs", "audit", "revising", "tokens", "welcome"}
    ):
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
    with tempfile.TemporaryDirectory() as settings:
        os.environ["ANNOTOOL_HOME"] = settings
        demo = build_demo()
        for mode in ("Light",) if for_manual else ("Light", "Dark"):
            photograph(demo, mode, arguments.folder, arguments.names)
    if errors:
        raise SystemExit("A page failed, so some pictures are wrong.")


if __name__ == "__main__":
    main()
