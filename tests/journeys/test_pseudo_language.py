"""An annotator's window, in a made-up language that has no Latin letters.

The project's own words are Greek. So any Latin word on screen has missed the catalogues.
"""

import gettext
import re
import shutil
import sqlite3
from contextlib import closing
from html import unescape
from pathlib import Path
from string import ascii_letters

import pytest
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QComboBox,
    QLabel,
    QTabBar,
    QTextEdit,
    QWidget,
)

from annotool import Project
from annotool.gui import language
from annotool.gui.editors import EDITORS
from annotool.gui.errors import ErrorReporter
from annotool.gui.language import LANGUAGES, Language, tr
from annotool.model.task import Attribute, RelationType, Scale
from scripts.translations import extract, forms
from tests.desks import assign, furnish
from tests.gui.driving import click, fill, return_to, settle, trigger
from tests.gui.hands import press, write
from tests.media import write_clip, write_picture
from tests.projects import task_of

ANNA, LABELS, TEXT = "Άννα", ("άλφα", "βήτα"), "ένα δύο τρία"
FULL_WIDTH = {ord(letter): ord(letter) + 0xFEE0 for letter in ascii_letters}
PROPERTIES = ("text", "toolTip", "placeholderText", "accessibleName", "windowTitle")
# The languages, the codes of items, and a name that Qt's own catalogues translate.
NAMES = "|".join([*LANGUAGES.values(), r"\b[0-9a-f]{6,}\b", "Scroll (Left|Right)"])

DETAILS = {
    "attributes": (Attribute("βαθμός", "choice", LABELS),),
    "relations": (RelationType("από"), RelationType("προς")),
}
# A kind, its task's settings, and keys that bring up what its editor can say and then answer.
EDITING = [
    ("category", {"labels": LABELS}, "1"),
    ("category", {"labels": [f"ω{n}" for n in range(99)]}, "/ 9 8 Return"),
    ("multilabel", {"labels": LABELS}, "0"),
    ("rating", {"scale": Scale(0, 100, 5)}, "Up Return"),
    ("relevance", {"labels": "012"}, "1"),
    ("text", {}, "Alt+Return"),
    ("tokens", {"labels": LABELS}, "1 1 1 Return"),
    ("preference", {}, "A"),
    ("preference", {}, "A B C Return"),
    (
        "spans",
        {"labels": LABELS, **DETAILS},
        "@ - < 1 Esc Right 1 * Right 1 @ 1 1 + Esc > Left Return 1 < Esc Ctrl+F 7 Esc Return",
    ),
]


class Pseudo(gettext.NullTranslations):
    """Like a real catalogue, it knows only the texts that can be extracted."""

    def __init__(self):
        super().__init__()
        self._known = {form for text in extract() for form in forms(text.id)}

    def gettext(self, text):
        outside_braces = re.compile(r"[^{}]+(?![^{]*\})")
        disguised = outside_braces.sub(lambda part: part[0].translate(FULL_WIDTH), text)
        return disguised if text in self._known else text

    def ngettext(self, singular, plural, count):
        return self.gettext(plural)


def texts_of(widget):
    yield from (widget.property(name) for name in PROPERTIES)
    yield from (action.text() for action in widget.actions())
    if isinstance(widget, QTextEdit):
        yield widget.toPlainText()
    elif isinstance(widget, QTabBar):
        yield from map(widget.tabText, range(widget.count()))
    elif isinstance(widget, QComboBox):
        yield from map(widget.itemText, range(widget.count()))
    elif isinstance(widget, QAbstractItemView) and (model := widget.model()):
        for row in range(model.rowCount()):
            yield from (model.index(row, column).data() for column in range(3))


class Watcher:
    """Gathers what widgets hold, hidden ones too, and what they paint."""

    def __init__(self):
        self.texts = set()

    def look(self, window):
        window.grab()
        for widget in (window, *window.findChildren(QWidget)):
            self.texts.update(texts_of(widget))

    def press(self, keys):
        for key in keys.split():
            press(key)
            self.look(QApplication.activeWindow())

    def hearing(self, method):
        def overheard(target, *arguments):
            self.texts.update(each for each in arguments if isinstance(each, str))
            return method(target, *arguments)

        return overheard

    def saw(self, words):
        return any(words in text for text in self.texts if text)

    def untranslated(self):
        # Markup, paths, tracebacks and names.
        exempt = rf"<[^>]*>|\S*[/\\]\S*|(?s:annotool \S+, Python.*)|\.?annotool|{NAMES}"
        texts = (unescape(re.sub(exempt, "", text)) for text in self.texts if text)
        return sorted(text for text in texts if re.search("[A-Za-z]{2}", text))


@pytest.fixture(scope="module")
def pseudo():
    return Language(Pseudo())


@pytest.fixture
def watcher(pseudo, user, monkeypatch):
    monkeypatch.setattr(language, "_language", pseudo)
    watching, face = Watcher(), user.face
    monkeypatch.setattr(user, "face", lambda dialog: (watching.look(dialog), face(dialog))[1])
    # A label may change between two looks, as in a progress dialog.
    monkeypatch.setattr(QLabel, "setText", watching.hearing(QLabel.setText))
    monkeypatch.setattr(QPainter, "drawText", watching.hearing(QPainter.drawText))
    return watching


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "μελέτη.annotool") as empty:
        yield empty


@pytest.fixture
def open_package(project, open_window, watcher, tmp_path):
    def open_package(name="πακέτο"):
        project.team.pack(ANNA, tmp_path / f"{name}.annotool")
        window = open_window(Project.open(tmp_path / f"{name}.annotool"))
        watcher.look(window)
        return window

    return open_package


def show_keys(window, user):
    user.confirms()
    press("Ctrl+/")
    return_to(window)


def test_the_watcher_notices_a_text_that_missed_the_catalogues(open_window, watcher):
    window = open_window()
    QLabel(tr("Not among the texts"), window).setToolTip(tr("Only {name}", name="two items"))
    watcher.look(window)
    assert len(watcher.untranslated()) == 2


def test_each_kind_is_walked():
    assert {kind for kind, _, _ in EDITING} == set(EDITORS)


@pytest.mark.parametrize(("kind", "settings", "keys"), EDITING)
def test_each_editor(project, open_package, user, watcher, kind, settings, keys):
    candidates = [["ναι", "όχι", "ίσως"][: 3 if "C" in keys else 2]]
    fields = {"candidates": candidates} if kind == "preference" else {}
    furnish(project, task_of(kind, name="θέμα", **settings), texts=[TEXT], **fields)
    assign(project, ANNA, [0])
    window = open_package()
    show_keys(window, user)
    watcher.press(f"Ctrl+Return {keys} Ctrl+F")
    assert window.view.page.desk_view.desk.standing.done == 1
    assert not watcher.untranslated()


@pytest.mark.parametrize(("write_file", "name"), [(write_clip, "1.wav"), (write_picture, "1.png")])
def test_media(project, open_package, user, watcher, tmp_path, write_file, name):
    project.import_data(write_file(tmp_path / "ήχος" / name).parent)
    project.setup.add_task("θέμα", labels=LABELS)
    assign(project, ANNA, [0])
    window = open_package()
    show_keys(window, user)
    watcher.press("Space 1 Ctrl+F")
    # That is the name of the items' field.
    assert watcher.untranslated() == ["media"]


def test_the_start_screen_and_the_menus(open_window, user, watcher, tmp_path):
    window = open_window()
    menus = window.menuBar()
    for entry in ("How annotool works", "Open the error log", "About annotool"):
        user.confirms()
        trigger(menus, tr(entry))
    trigger(menus, LANGUAGES["fr"])

    def mistype(dialog):
        for address in ("β", "postgresql://β:1:1/"):
            fill(dialog, tr("Address"), address)
            click(dialog, tr("Connect"))
        dialog.reject()

    user.does(mistype)
    click(window, tr("Connect to a server"))
    (tmp_path / "λάθος.annotool").write_text(TEXT, "utf-8")
    for name in ("λάθος", "χαμένο"):
        user.picks(tmp_path / f"{name}.annotool")
        click(window, tr("Open a project"))
    ErrorReporter()(KeyError, KeyError(1), None)
    settle()
    watcher.look(window)
    assert len(user.read) == 8
    assert not watcher.untranslated()


def test_a_campaign_in_packages(project, open_package, user, watcher, tmp_path):
    tasks = [task_of("category", LABELS, name, file_order=True) for name in ("θέμα", "ύφος")]
    assign(furnish(project, *tasks, texts=[f"{TEXT} {n}" for n in range(6)]), ANNA, range(5))
    window = open_package()
    watcher.press("Ctrl+Shift+M Return 1 1 Ctrl+M")
    write("γιατί\r")
    watcher.press("Ctrl+Return Ctrl+K Ctrl+U 1 2 Ctrl+Z Ctrl+Y 1 Alt+Right Alt+Right Ctrl+F")
    user.picks(sent := tmp_path / "απαντήσεις.annotool")
    click(window, tr("Send my answers"))
    for entry in ("Back up now", "Check for damage"):
        trigger(window.menuBar(), tr(entry))
    user.cancels()
    trigger(window.menuBar(), tr("Restore a backup…"))
    return_to(window)
    watcher.press("Esc Ctrl+R 1 1 1 1")
    window.close()

    project.team.merge(sent)
    project.team.reply("i0", "διότι")
    project.team.redo("i2", message="ξανά", task="θέμα")
    project.gold.decide("i5", "άλφα", task="θέμα", reason="διότι")
    project.team.practise([ANNA], items=["i5"], task="θέμα")
    project.setup.rename_label("θέμα", "βήτα", "γάμμα")
    project.setup.change_task("θέμα", guidelines=f"{TEXT} ![](α)")
    window = open_package("δεύτερο")
    user.confirms()
    click(window, tr("See what is new"))
    click(window, tr("Bring them in"))
    return_to(window)
    watcher.press("2 2 Return")
    assert watcher.saw(tr("Compare your answer with the right one."))
    assert not watcher.untranslated()


def test_saves_that_fail(project, open_package, user, watcher, tmp_path, monkeypatch):
    monkeypatch.setattr("annotool.storage.sqlite.BUSY_SECONDS", 0.01)
    assign(furnish(project, task_of("category", LABELS, "θέμα"), texts=[TEXT] * 3), ANNA, range(3))
    window = open_package()
    package = Path(window.view.workspace.location)
    older = shutil.copy(package, tmp_path / "older")
    with closing(sqlite3.connect(package, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        watcher.press("1")
    click(window, tr("Try again"))
    shutil.copy(older, package)
    press("1")
    assert tr("The project's file was replaced") in user.read[0]
    assert not watcher.untranslated()


def test_a_login(lead, log_in, open_window, watcher):
    assign(furnish(lead, task_of("category", LABELS, "θέμα"), texts=[TEXT] * 2), ANNA, range(2))
    watcher.look(open_window(log_in(ANNA)[0]))
    press("1")
    lead.corrections.unassign(annotator=ANNA)
    watcher.press("1")
    assert watcher.saw(tr("Not saved. {cause}", cause="")[:-1])
    assert all(lead.name in text for text in watcher.untranslated())


def test_a_shared_project(project, open_window, user, watcher):
    furnish(project, task_of("category", LABELS, "θέμα"), texts=[TEXT] * 2)
    window = open_window(project, "annotate")
    watcher.look(window)
    write(f"{ANNA}\r")
    user.cancels()
    click(window, tr("Gold"))
    watcher.look(window)
    assert not watcher.untranslated()
