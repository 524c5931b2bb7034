"""Rank systems' outputs by keys and by dragging in packages, adjudicate, freeze and score."""

import json

from annotool import Project
from annotool.gui.editors.candidates import RenderedText
from annotool.gui.editors.text_view import TextView
from tests.gui.driving import click, named, settle, shown, words
from tests.gui.hands import drag, press

OUTPUTS = {"zebra": "**Good** one", "quokka": "Fair one", "narwhal": "Poor one"}


def letters_of(window, *qualities):
    """The letters under which these candidates are on screen."""
    texts = {own: named(window, f"Candidate {own}", TextView).document.text for own in "ABC"}
    return [own for quality in qualities for own, text in texts.items() if quality in text]


def test_outputs_are_ranked_blind_and_the_systems_compared(
    command, open_window, open_page, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    for name, text in {"source": "Question", **OUTPUTS}.items():
        (tmp_path / f"{name}.txt").write_text("".join(f"{text} {n}\n" for n in range(3)))
    files = [f"{name}.txt" for name in ("source", *OUTPUTS)]
    command("import", "study.annotool", *files, "--as", "outputs")
    for name in "AB":
        command("pack", "study.annotool", "--annotator", name, "-o", f"{name}.annotool")

    laptop = open_window(Project.open("A.annotool"))
    assert not any(name in words(laptop) for name in OUTPUTS)
    click(laptop, "Render Markdown")
    assert "Good one" in [own.toPlainText()[:8] for own in shown(laptop, RenderedText)]
    click(laptop, "Render Markdown")
    press("A Return")
    assert "Give every candidate a place first" in words(laptop)
    press("Backspace")
    for _ in range(3):
        press("{} {} {} Return".format(*letters_of(laptop, "Good", "Fair", "Poor")))
    assert "All done: 3 items" in words(laptop)
    laptop.close()

    laptop = open_window(Project.open("B.annotool"))
    board = named(laptop, "Ranking")
    for places in (0, 1, 2), (0, 1, 2), (0, 0, 2):
        for own, place in zip(letters_of(laptop, "Good", "Fair", "Poor"), places, strict=True):
            ends = board.token_of("ABC".index(own)), board.box_of(place)
            drag(board, *(end.center().toPoint() for end in ends))
        press("Return")
    laptop.close()
    command("merge", "study.annotool", "A.annotool", "B.annotool")

    agreement = json.loads(command("agree", "study.annotool", "--json").stdout)
    rates = {name: own["value"] for name, own in agreement["win_rates"].items()}
    assert rates == {"zebra": 11.5 / 12, "quokka": 6.5 / 12, "narwhal": 0}
    assert agreement["measures"]["percent_agreement"]["value"] == 8 / 9

    page = open_page(project := Project.open("study.annotool"), "gold")
    settle()
    press("E {} {} {} Return".format(*letters_of(page, "Good", "Fair", "Poor")))
    assert "Nothing needs a decision" in words(page)
    project.gold.freeze("v1")
    (tmp_path / "judge.csv").write_text(
        "item,label\n" + "".join(f"{n},quokka > zebra > narwhal\n" for n in "123")
    )
    scores = json.loads(command("score", "study.annotool", "judge.csv", "--json").stdout)
    assert scores["systems"][0]["measures"]["pairwise_accuracy"]["value"] == 6 / 9
