"""From labels to a score: by command, in the window, and from a first label."""

import json

import pytest
from PySide6.QtWidgets import QLineEdit

from tests.desks import furnish
from tests.golds import read_rows
from tests.gui.driving import (
    cells,
    choose,
    click,
    fill,
    go_to,
    named,
    open_tab,
    return_to,
    settle,
    shown,
    trigger,
    words,
)
from tests.gui.hands import press
from tests.projects import task_of


@pytest.fixture
def rte(shared_data):
    return shared_data / "agreement" / "text-en-rte-snow"


def test_real_labels_by_command(rte, command, tmp_path):
    def printed(*arguments):
        return json.loads(command(*arguments, "--json").stdout)

    study, gold = tmp_path / "rte.annotool", tmp_path / "gold.csv"
    command("import", study, rte / "labels.csv")
    kappa = printed("agree", study, "--no-intervals")["measures"]["fleiss_kappa"]["value"]
    assert kappa == pytest.approx(0.241384, abs=1e-6)
    assert printed("gold", "build", study, "--rule", "majority")["basis"]["unanimous"] == 78
    counts = printed("gold", "freeze", study, "v1")["counts"]
    assert (counts["gold"], counts["gray"], counts["unresolved"]) == (735, 65, 65)
    command("gold", "export", study, "v1", "-o", gold)
    for source in study, gold:
        [system] = printed("score", source, rte / "truth.csv", "--no-intervals")["systems"]
        assert system["measures"]["accuracy"]["value"] == pytest.approx(685 / 735)


def test_real_labels_in_the_window(rte, project, open_window, user, tmp_path):
    window = open_window(project, "items")
    window.view.workspace.import_files([rte / "items.csv", rte / "labels.csv"])
    settle()
    click(window, "Import")
    page = go_to(window, "agreement")
    assert dict(row[:2] for row in cells(named(page, "Measures")))["Fleiss' kappa"][:5] == "0.241"
    page = go_to(window, "gold")
    assert "hypothesis" in words(page)
    open_tab(page, "Rule and gray zone")
    choose(page, "Rule", "Majority")
    click(page, "Apply")
    assert "735 gold  ·  0 gray  ·  65 to decide" in words(page)
    user.confirms()
    click(page, "Freeze…")
    assert "unresolved: 65 items" in user.read[-1]
    assert "Gold\n735\nGray\n65" in words(page)
    user.confirms()
    user.picks(tmp_path / "gold.csv")
    click(page, "Export…")
    assert len(read_rows(tmp_path / "gold.csv")) == 735
    user.picks(rte / "truth.csv")
    click(go_to(window, "score"), "Add a system…")
    assert "Accuracy\n0.932" in words(window) and "truth against v1" in words(window)


def test_two_annotators_label_and_the_lead_freezes_and_scores(project, open_window, user, tmp_path):
    furnish(project, task_of(labels=["yes", "no"], file_order=True), texts=4)
    window = open_window(project, "annotate")
    for name, keys in ("Ana", "1 1 2 2"), ("Bo", "1 2 2 1"):
        fill(window, shown(window, QLineEdit)[0].accessibleName(), name)
        click(window, "Start" if name == "Ana" else "Join as new")
        press(keys)
        trigger(named(window, name), "Stop annotating")
    go_to(window, "gold")
    user.enters("Ambiguous")
    press("G")
    return_to(window)
    press("2")
    user.confirms()
    click(window, "Freeze…")
    assert project.gold.version("v1").info.counts["gold"] == 3
    (tmp_path / "system.csv").write_text("item,label\ni0,yes\ni1,no\ni2,no\ni3,yes\n")
    user.picks(tmp_path / "system.csv")
    click(go_to(window, "score"), "Add a system…")
    assert "0.667" in words(window)
