import os
import subprocess
import sys

import pytest
from PySide6.QtWidgets import QDialogButtonBox, QLabel

from annotool.gui import settings
from annotool.gui.key_names import with_keys
from annotool.gui.language import set_language, tr, tr_plural, translated
from annotool.gui.pages.annotate.bars import standing_text
from annotool.model.errors import InputError
from annotool.workflow.desk import Standing
from tests.desks import furnish
from tests.gui.driving import shown, trigger, words
from tests.gui.hands import press, write
from tests.projects import task_of


@pytest.fixture
def speak(qapp):
    yield set_language
    set_language("en")


@pytest.mark.parametrize(
    ("code", "count", "expected"),
    [
        ("en", 0, "0 items"),
        ("fr", 0, "0 élément"),
        ("fr", 1, "1 élément"),
        ("fr", 2, "2 éléments"),
        ("cs", 0, "0 položek"),
        ("cs", 1, "1 položka"),
        ("cs", 4, "4 položky"),
        ("cs", 5, "5 položek"),
        ("cs", 22, "22 položek"),
    ],
)
def test_plurals(speak, code, count, expected):
    speak(code)
    assert tr_plural("{count:,} item", "{count:,} items", count) == expected


def test_numbers_take_the_languages_separators_and_users_text_stays(speak):
    speak("cs")
    text = standing_text(Standing(done=40, skipped=0, total=12_000, seconds_an_item=4.2))
    assert text.startswith("Hotovo 40 z 12\N{NO-BREAK SPACE}000  ·  4,2 s na položku")
    assert tr("Only {name}", name="1,200.5 {Skip}") == "Jen 1,200.5 {Skip}"


def test_qts_own_buttons(speak):
    def caption(code):
        speak(code)
        box = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        return box.buttons()[0].text().replace("&", "")

    assert [*map(caption, ("fr", "cs", "en"))] == ["Annuler", "Zrušit", "Cancel"]


@pytest.mark.skipif(sys.platform != "linux", reason="only there do variables name the language")
def test_the_systems_language_is_the_default():
    program = (
        "from PySide6.QtCore import QCoreApplication; app = QCoreApplication();"
        "from annotool.gui.language import set_language, tr; set_language(); print(tr('Skip'))"
    )
    variables = os.environ | {"LC_ALL": "fr_CA.UTF-8", "LANGUAGE": ""}
    assert subprocess.check_output([sys.executable, "-c", program], env=variables) == b"Passer\n"


def test_another_language_can_be_chosen(open_window, user):
    trigger(open_window().menuBar(), "Čeština")
    assert settings.recall("language") == "cs"
    assert "model-written" in user.read[0]


def test_only_the_window_translates(speak, demo, command, tmp_path):
    def outputs():
        with pytest.raises(InputError) as caught:
            demo.desk("Ann").undo()
        results = (demo.safety.check(), demo.safety.backups())
        plain = [caught.value.to_json(), *(result.to_json() for result in results)]
        return translated(caught.value), plain, command("check", demo.location).output

    demo.safety.backup()
    english, *rest = outputs()
    speak("fr")
    french, *same = outputs()
    assert (english, french) == ("There is nothing to undo.", "Il n’y a rien à annuler.")
    assert same == rest


def test_a_mac_has_its_own_key_names(project, open_page, user, monkeypatch):
    page = open_page(furnish(project, task_of("spans", "AB"), texts=1), "annotate")
    monkeypatch.setattr("annotool.gui.key_names.sys", type("sys", (), {"platform": "darwin"}))
    write("Ann\r")
    user.confirms()
    press("Ctrl+/")
    tips = [widget.toolTip() for widget in shown(page) if not isinstance(widget, QLabel)]
    seen = "\n".join([*user.read, words(page), *tips])
    assert all(keys in seen for keys in ("Cmd+Shift+M", "Option+← →", "Undo (Cmd+Z)"))
    assert "Ctrl" not in seen
    assert "Alt" not in seen


@pytest.mark.skipif(sys.platform == "darwin", reason="a Mac has other keys")
def test_french_keys(speak):
    speak("fr")
    assert with_keys("Valider", "Ctrl+Shift+Enter") == "Valider (Ctrl+Maj+Entrée)"
