"""Sample, assign, pack, label on three laptops, merge and measure."""

import json

import pytest

from annotool import Project
from tests.gui.driving import settle, words
from tests.gui.hands import press


def test_work_goes_out_in_packages_and_comes_back(command, open_window, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "texts.txt").write_text("".join(f"Message number {n}\n" for n in range(100)))
    command("import", "study.annotool", "texts.txt")
    command("task", "add", "study.annotool", "tone", "--labels", "calm,angry")
    command("sample", "study.annotool", "-n", 12, "--method", "random", "--name", "pilot")
    command("assign", "study.annotool", "--annotators", "A,B,C", "--sample", "pilot")
    for name, key in zip("ABC", "112", strict=True):
        command("pack", "study.annotool", "--annotator", name, "-o", f"{name}.annotool")
        laptop = open_window(Project.open(f"{name}.annotool"))
        for _ in range(8):
            press(key)
            settle()
        assert "send that file to your lead" in words(laptop)
        laptop.close()
    command("merge", "study.annotool", "C.annotool", "A.annotool", "B.annotool", "A.annotool")

    status = json.loads(command("status", "study.annotool", "--json").stdout)
    assert [(person["done"], person["left"]) for person in status["annotators"]] == [(8, 0)] * 3
    agreement = json.loads(command("agree", "study.annotool", "--json").stdout)
    assert [agreement["counts"][name] for name in ("items", "answers")] == [12, 24]
    # Each pair shares four items, and only A and B agree.
    assert agreement["measures"]["percent_agreement"]["value"] == pytest.approx(4 / 12)
