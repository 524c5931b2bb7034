"""Hearing clips and seeing pictures in the window, through a package and on to a score."""

import json
import shutil

import jiwer
import numpy as np
import pytest
from PySide6.QtWidgets import QApplication, QDialog

from annotool import Project
from annotool.formats.media.content import Clip
from annotool.gui.media.picture_view import PictureView
from annotool.gui.media.playback import BACKEND_VARIABLE, Playhead
from annotool.gui.media.player import SPEEDS, Player
from annotool.workflow.demo import build_demo
from tests.gui.driving import click, go_to, settle, shown, words
from tests.gui.hands import press, write
from tests.media import RATE, tone, write_clip, write_picture

AUDIO = "audio-en-librispeech-crowd"
LINES = "image-lines-early-prints"
GROCERY = "image-classes-grocery"


@pytest.fixture
def laptop(open_window, tmp_path):
    """Opens a package of these files, for a task with these settings."""

    def open_package(project, *sources, **task):
        project.import_data(*sources)
        project.setup.add_task("work", **task)
        package = Project.open(project.team.pack("ana", tmp_path / "ana.annotool").path)
        return open_window(package)

    return open_package


def file_on_desk(window, project):
    """What the lead can look up from the name that the desk shows."""
    [item] = [item for item in project.items if item.id in words(window)]
    return item.fields["file"]


def test_the_player_works_from_the_keyboard_while_typing(laptop, project, tmp_path):
    window = laptop(project, write_clip(tmp_path / "a.opus", seconds=30), kind="text")
    [player] = shown(window, Player)
    assert player.is_playing
    write("one ")
    press("Ctrl+Space")
    assert not player.is_playing
    player.playhead.seek(20)
    press("Ctrl+, Ctrl+, Ctrl+, Ctrl+.")
    assert player.playhead.speed == 0.75
    press("Ctrl+B")
    assert player.is_playing
    assert 18 <= player.playhead.seconds < 20
    write("two")
    assert QApplication.focusWidget().toPlainText() == "one two"
    press("Ctrl+Return")
    assert not player.is_playing


def test_autoplay_can_be_turned_off_and_a_clip_ends(laptop, project, tmp_path, qtbot):
    clips = [write_clip(tmp_path / f"{hertz}.wav", hertz, 0.05) for hertz in (300, 400)]
    window = laptop(project, *clips, labels=["low", "high"])
    [player] = shown(window, Player)
    qtbot.waitUntil(lambda: player.playhead.has_ended and not player.is_playing)
    press("Ctrl+T 1")
    assert (player.is_playing, player.playhead.seconds) == (False, 0)


def test_without_a_sound_device_the_desk_says_so(laptop, project, tmp_path, monkeypatch):
    # Only browsers have this one.
    monkeypatch.setenv(BACKEND_VARIABLE, "webaudio")
    window = laptop(project, write_clip(tmp_path / "a.mp3"), labels=["low", "high"])
    press("Ctrl+Space Ctrl+B")
    assert "No sound device was found" in words(window)
    press("1")
    assert "All done" in words(window)


@pytest.mark.parametrize("speed", SPEEDS)
def test_speed_changes_the_length_and_keeps_the_pitch(speed):
    samples = (tone(220, 2) * 32767).astype(np.int16)[:, None]
    playhead = Playhead(Clip(samples, RATE), speed)
    played = np.concatenate([playhead.read(701) for _ in range(110)])[:, 0]
    assert np.flatnonzero(played)[-1] / RATE == pytest.approx(2 / speed, abs=0.05)
    power = np.abs(np.fft.rfft(played[: RATE // 2])) ** 2
    assert power[110] / power.sum() > 0.95


def test_a_picture_is_upright_fits_and_zooms(laptop, project, tmp_path):
    photo = write_picture(tmp_path / "a.jpg", size=(3000, 2000), orientation=6)
    window = laptop(project, photo, labels=["cat", "dog"])
    [area] = [view.area for view in shown(window, PictureView)]
    assert area.picture.size.toTuple() == (2000, 3000)
    assert area.scale * 3000 == pytest.approx(area.height())

    def is_red(across, down):
        x, y = area.width() // 2 + across, area.height() // 2 + down
        return area.grab().toImage().pixelColor(x, y).red() > 200

    assert (is_red(20, -20), is_red(-20, -20), is_red(20, 20)) == (True, False, False)
    press("Ctrl+L Ctrl+L Alt+Shift+Up")
    assert (area.zoom, is_red(20, 20), window.height()) == (2.25, True, 720)


def test_the_lead_sees_and_hears_the_example(open_window, tmp_path):
    window = open_window(Project.open(build_demo(tmp_path, media=True)), "gold")
    assert shown(window, Player) or shown(window, PictureView)
    assert not any(player.is_playing for player in shown(window, Player))


@pytest.mark.parametrize("name", [AUDIO, LINES])
def test_real_media_are_transcribed_and_scored(
    open_window, user, project, shared_data, command, tmp_path, name
):
    folder = shared_data / "media" / name
    if name == AUDIO:
        lines = (folder / "gt.txt").read_text().splitlines()
        truth = dict(line.removeprefix("clips/").split("\t") for line in lines)
        folder /= "clips"
    else:
        expected = json.loads((folder / "expected.json").read_bytes())["recomputed_here"]
        truth = {file: about["text"].strip() for file, about in expected.items()}
    project.setup.add_task("words", kind="text")
    lead = open_window(project, "items")
    lead.view.workspace.import_files([folder])
    [importing] = shown(lead, QDialog)
    settle()
    click(importing, "Import")
    project.team.assign(["ana"], per_item=1)

    def check_the_sample(dialog):
        assert shown(dialog, view) and "Left out: 'file', 'folder'" in words(dialog)
        dialog.action_button.click()

    view, packages = Player if name == AUDIO else PictureView, tmp_path / "packages"
    packages.mkdir()
    user.does(check_the_sample)
    user.picks(packages)
    click(go_to(lead, "team"), "Pack…")
    [package] = packages.iterdir()
    window = open_window(Project.open(package))
    for _ in truth:
        assert shown(window, view)
        QApplication.focusWidget().insertPlainText(truth[file_on_desk(window, project)])
        press("Ctrl+Return")
    window.close()
    user.picks(package)
    user.does(lambda dialog: (settle(), click(dialog, "Merge")))
    click(lead, "Merge…")
    project.gold.build(rule="majority", min_votes=1)
    user.confirms()
    # Freezing asks once more, as each item has only one answer.
    user.confirms()
    click(go_to(lead, "gold"), "Freeze…")
    outputs = {file: text.replace("e", "a") for file, text in truth.items()}
    rows = "".join(json.dumps({"id": f, "prediction": t}) + "\n" for f, t in outputs.items())
    (tmp_path / "system.jsonl").write_text(rows)
    user.picks(tmp_path / "system.jsonl")
    click(go_to(lead, "score"), "Add a system…")
    score = command("score", project.location, tmp_path / "system.jsonl", "--json")
    measures = json.loads(score.stdout)["systems"][0]["measures"]
    for measure in ("wer", "cer"):
        wanted = getattr(jiwer, measure)(list(truth.values()), list(outputs.values()))
        assert measures[measure]["value"] == pytest.approx(wanted)
    assert f"{measures['wer']['value']:.3f}" in words(lead)


def test_real_photographs_are_classified(laptop, project, shared_data, tmp_path):
    folder = shutil.copytree(shared_data / "media" / GROCERY / "val", tmp_path / "val")
    labels = ["Golden-Delicious", "Granny-Smith", "Lemon", "Lime"]
    window = laptop(project, folder, labels=labels)
    for _ in range(12):
        press(str(labels.index(file_on_desk(window, project).split("/")[-2]) + 1))
    settle()
    window.close()
    assert b"_00" not in (tmp_path / "ana.annotool").read_bytes()
    project.team.merge(tmp_path / "ana.annotool")
    project.import_data(folder, as_="labels", task="work")
    assert project.agree().to_json()["measures"]["percent_agreement"]["value"] == 1
