"""Tag a treebank by keys in packages, adjudicate token by token, freeze, export and score."""

import json

import polars as pl

from annotool import Project
from tests.gui.driving import named, settle, words
from tests.gui.hands import press, write
from tests.workflow.test_tokens import TREEBANK


def test_a_treebank_is_tagged_adjudicated_and_scored(
    command, open_window, open_page, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "parsed.conllu").write_bytes(TREEBANK.encode())
    command("import", "study.annotool", "parsed.conllu", "--as", "items")
    tags = "ADP,AUX,DET,NOUN,NUM,PRON,PUNCT,VERB"
    settings = "--kind", "tokens", "--labels", tags, "--file-order"
    command("task", "add", "study.annotool", "pos", *settings)
    command("assign", "study.annotool", "--annotators", "A,B")
    for name, start, end in ("A", "vprad", "dnopu\raununo\r"), ("B", "vprad", "prnopu\rvnono\r"):
        command("pack", "study.annotool", "--annotator", name, "-o", f"{name}.annotool")
        with Project.open(f"{name}.annotool") as package:
            assert {*package.items.fields} == {"tokens"}, "the parser's tags stay at home"
        laptop = open_window(Project.open(f"{name}.annotool"))
        write(f"{start}\r")
        assert "Tokens without a tag: 3" in words(laptop)
        laptop.close()
        laptop = open_window(Project.open(f"{name}.annotool"))
        assert "Token 4 of 6" in words(laptop), "the draft has kept the first three"
        for keys in end.splitlines(keepends=True):
            write(keys)
            settle()
        assert "All done: 2 items" in words(laptop)
        laptop.close()
    command("merge", "study.annotool", "A.annotool", "B.annotool")

    page = open_page(project := Project.open("study.annotool"), "gold")
    for _ in range(2):
        if "Item s1" in words(page):
            press("E D Return")
        else:
            press("G 2")
    assert "Nothing needs a decision" in words(page)
    project.gold.freeze("v1")
    command("gold", "export", "study.annotool", "v1", "-o", "gold.conllu", "--format", "conllu")
    expected = TREEBANK.replace("ser\tAUX", "ser\tGRAY_REGION")
    assert (tmp_path / "gold.conllu").read_bytes() == expected.encode()
    (tmp_path / "system.conllu").write_bytes(TREEBANK.replace("NOUN", "X").encode())
    scores = json.loads(command("score", "study.annotool", "system.conllu", "--json").stdout)
    assert scores["systems"][0]["measures"]["token_accuracy"]["value"] == 6 / 8


def test_tokens_beside_spans_and_a_label_get_room_and_their_turn(project, open_page):
    tasks = {"names": "spans", "pos": "tokens", "tone": "category"}
    project.import_data(pl.DataFrame({"id": ["a"], "text": ["Dogs bark"]}))
    for name, kind in tasks.items():
        project.setup.add_task(name, kind, ["N", "V"])
    page = open_page(project, "annotate")
    write("ann\r0")
    grid = named(page, "Tokens")
    assert grid.visibleRegion().boundingRect().height() >= grid.sizeHint().height()
    write("12\r1")
    assert [next(iter(project.answers(name))).value for name in tasks] == [(), ("N", "V"), "N"]
