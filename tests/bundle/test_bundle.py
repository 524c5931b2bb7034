"""The built app works with no Python in reach. Set ANNOTOOL_TEST_BUNDLE to its folder."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest

from annotool import Project

BUNDLE = os.environ.get("ANNOTOOL_TEST_BUNDLE")
SCREEN_TOOLS = ("Xvfb", "xdotool", "import", "tesseract")
pytestmark = pytest.mark.skipif(not BUNDLE, reason="ANNOTOOL_TEST_BUNDLE names no built app")


@pytest.fixture
def bare(tmp_path):
    """The environment of someone without Python."""
    kept = ("ANNOTOOL_HOME", "SYSTEMROOT", "TEMP", "TMP", "USERPROFILE", "LOCALAPPDATA")
    tools = tmp_path / "tools"
    tools.mkdir()
    for tool in filter(
        None, map(shutil.which, ("update-mime-database", "update-desktop-database"))
    ):
        (tools / Path(tool).name).symlink_to(tool)
    inherited = {name: os.environ[name] for name in kept if name in os.environ}
    return inherited | {"PATH": str(tools), "HOME": str(tmp_path), "LANG": "C.UTF-8"}


@pytest.fixture
def bundled(bare, tmp_path):
    def run(*arguments):
        words = [Path(BUNDLE, "annotool").resolve(), *arguments]
        done = subprocess.run(words, env=bare, cwd=tmp_path, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


class Screen:
    def __init__(self, display, folder):
        self.env = os.environ | {"DISPLAY": display, "OMP_THREAD_LIMIT": "1"}
        self.picture = folder / "screen.png"

    def run(self, *words):
        return subprocess.run(
            words, env=self.env, check=True, capture_output=True, text=True
        ).stdout

    def press(self, key):
        # There is no window manager to give it the focus.
        self.run(
            "xdotool", "search", "--onlyvisible", "--name", "annotool", "windowfocus", "--sync"
        )
        self.run("xdotool", "sleep", "1", "key", key)

    def wait_for(self, pattern):
        for _ in range(15):
            self.run("import", "-window", "root", "-resize", "200%", self.picture)
            if found := re.search(pattern, text := self.run("tesseract", self.picture, "-")):
                return found[0]
            time.sleep(2)
        pytest.fail(f"{pattern!r} never showed. The screen says: {text}")


@pytest.fixture
def screen(tmp_path):
    if sys.platform != "linux" or not all(map(shutil.which, SCREEN_TOOLS)):
        pytest.skip(f"the window is read with {', '.join(SCREEN_TOOLS)}")
    words = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1400x900x24"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        yield Screen(f":{server.stdout.readline().strip()}", tmp_path)
        server.terminate()


@pytest.fixture
def double_click(bare, screen):
    started = []

    def start(file):
        words = [Path(BUNDLE, "annotool-app").resolve(), file]
        started.append(subprocess.Popen(words, env=bare | {"DISPLAY": screen.env["DISPLAY"]}))

    yield start
    for app in started:
        app.terminate()
        app.wait()


def test_agreement_and_its_report(bundled, command, demo, tmp_path):
    words = ("agree", demo.location, "--task", "topic", "--json")
    figures = json.loads(bundled(*words, "--report", "report.html"))["measures"]
    expected = json.loads(command(*words).stdout)["measures"]
    assert figures["alpha"]["value"] == pytest.approx(expected["alpha"]["value"])
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert f"{figures['alpha']['value']:.3f}" in report
    assert "svg" in report


def test_spreadsheets_other_encodings_and_clustering(bundled, demo, tmp_path):
    bundled("export", demo.location, "--task", "topic", "-o", "answers.xlsx")
    assert json.loads(bundled("agree", "answers.xlsx", "--json"))["counts"]["answers"] > 100
    rows = "".join(f"{n};Příliš žluťoučký kůň úpěl ďábelské ódy číslo {n}\n" for n in range(30))
    (tmp_path / "texts.csv").write_text(f"id;text\n{rows}", encoding="cp1250")
    bundled("import", "czech.annotool", "texts.csv")
    with Project.open(tmp_path / "czech.annotool") as project:
        assert project.item("7").text.startswith("Příliš žluťoučký")
    drawn = bundled("sample", demo.location, "-n", "5", "--method", "representative", "--json")
    assert "representative" in drawn


def test_a_project_of_the_first_format_opens(bundled, tmp_path):
    with zipfile.ZipFile(Path(__file__).parents[1] / "storage/format_0001/files.zip") as archive:
        archive.extractall(tmp_path / "old")
    project = min((tmp_path / "old").rglob("*.annotool"))
    assert json.loads(bundled("status", project, "--json"))


def test_a_double_clicked_package_takes_answers(project, screen, double_click, tmp_path):
    (tmp_path / "texts.csv").write_text("id,text\na,Lovely weather\nb,Endless traffic\n")
    project.import_data(tmp_path / "texts.csv")
    project.setup.add_task("mood", "category", labels=["good", "bad"])
    project.team.assign(["Dana"], per_item=1)
    package = tmp_path / "Dana.annotool"
    project.team.pack("Dana", package)
    double_click(package)
    first = screen.wait_for("Lovely weather|Endless traffic")
    screen.press("1")
    screen.wait_for("Endless traffic" if first == "Lovely weather" else "Lovely weather")
    with Project.open(package) as answered:
        assert [answer.value for answer in answered.answers()] == ["good"]
    share = tmp_path / ".local/share"
    assert "annotool-app" in (share / "applications/annotool.desktop").read_text()
    assert "*.annotool" in (share / "mime/globs2").read_text()


def test_the_window_follows_the_systems_language(demo, bare, screen, double_click):
    bare["LANG"] = "fr_FR.UTF-8"
    double_click(demo.location)
    screen.wait_for("Historique")
    assert any(Path(BUNDLE).rglob("qtbase_cs.qm"))


def test_the_worker_process_fills_the_agreement_page(demo, screen, double_click):
    double_click(demo.location)
    screen.wait_for("Agreement")
    screen.press("ctrl+7")
    screen.wait_for(f"{demo.agree(task='topic').measures['alpha'].value:.3f}")
