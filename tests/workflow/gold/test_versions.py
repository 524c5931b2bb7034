import json
import pickle
import time

import numpy as np
import pytest

import annotool
from annotool import Project
from annotool.model.errors import AnnotoolError, InputError
from tests.desks import furnish
from tests.golds import EXAMPLES, codes, read_rows, voted
from tests.projects import task_of

VOTES = {"a": "xxx", "b": "xxy", "c": "xy", "d": "yyy", "e": []}
FORMATS = ("csv", "tsv", "xlsx", "jsonl", "json", "parquet")


def exported(project, folder, name="v1"):
    for suffix in FORMATS:
        apart = {"gray_list": folder / f"gray.{suffix}", "card": folder / f"{suffix}.md"}
        everything = {"with_gray": True, "with_votes": True, "with_text": True}
        project.gold.export(name, folder / f"gold.{suffix}", **apart, **everything)
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_version_exports_the_same_bytes_whatever_happens_later(project, tmp_path, monkeypatch):
    voted(project, VOTES).gold.build("model", gray_share=0.25)
    project.gray.mark("d", "Off topic")
    project.gold.freeze("v1", split="50,50")
    before = exported(project, tmp_path / "before")

    later = time.time() + 1e7
    monkeypatch.setattr(time, "time", lambda: later)
    voted(project, {"a": "zzz", "e": "y", "f": "x"}, texts=["Text", "came", "later"])
    project.gray.clear("d")
    project.gold.decide("b", "z")
    project.setup.rename_label(None, "x", "renamed")
    project.setup.merge_labels(None, "y", "z")
    project.setup.rename_annotator("ana", "Anna")
    project.setup.change_task(name="topic", guidelines="New")
    project.gold.build("majority")
    project.gold.freeze("v2", resplit=True)
    assert exported(Project.open(project.location), tmp_path / "after") == before
    assert exported(project, tmp_path / "v2", "v2")["gold.csv"] != before["gold.csv"]


def test_the_hash_follows_the_content_and_not_the_name_the_time_or_the_person(tmp_path):
    def hash_of(name, value):
        project = voted(Project.create(tmp_path / name), VOTES)
        if name == "second":
            project.gold.decide("c", "z")
        project.gold.decide("c", value, by=name)
        return project.gold.freeze(name).version.hash

    assert hash_of("first", "x") == hash_of("second", "x") != hash_of("third", "y")


def test_a_freeze_without_a_build_is_unanimous_and_counts_what_is_unresolved(project):
    frozen = voted(project, VOTES).gold.freeze("v1")
    assert codes(frozen) == ["default_rule", "unresolved"]
    counts = {"items": 5, "gold": 2, "gray": 2, "unresolved": 2, "pending": 0, "unanswered": 1}
    assert frozen.counts == counts == project.gold.versions().versions[0].counts
    assert [entry.item for entry in project.gray.list(version="v1").items] == ["b", "c"]
    with pytest.raises(InputError, match="never changes"):
        project.gold.freeze("v1")


def test_a_freeze_never_uses_an_outdated_build(project):
    voted(project, VOTES).gold.build("majority")
    assert "rebuilt" not in codes(project.gold.freeze("v1"))
    assert "rebuilt" in codes(voted(project, {"b": "yxy"}).gold.freeze("v2"))
    then, now = (project.gold.explain("b", version=name) for name in ("v1", "v2"))
    assert (then.values, now.values, now.basis.word) == (("x",), ("y",), "majority")
    assert [answer.value for answer in then.answers] == ["x", "x", "y"]


def test_a_diff_lists_changes_and_sees_through_a_rename(project):
    voted(project, VOTES | {"f": "x"}).gold.freeze("v1")
    project.setup.rename_label(None, "x", "ex")
    project.gold.decide("c", "y")
    project.gold.decide("d", "z")
    project.gray.mark("f")
    project.gold.freeze("v2")
    diff = project.gold.diff("v1", "v2")
    assert [tuple(entry[1:]) for entry in diff.items] == [
        ("c", "added", "(tied)", "y"),
        ("d", "changed", "y", "z"),
        ("f", "removed", "x", "(marked)"),
    ]
    assert (diff.unchanged, diff.renamed) == (1, {"x": "ex"})
    assert project.gold.diff("v2", "v1").counts == diff.counts


def test_a_name_needs_a_task_only_where_two_tasks_share_it(project):
    voted(voted(project, VOTES), VOTES, task_of(labels="xy", name="other"))
    for name, task in ("v1", "label"), ("v1", "other"), ("v2", "other"):
        project.gold.freeze(name, task=task)
    assert project.gold.version("v2").info.task == "other"
    with pytest.raises(InputError, match="Choose one with task="):
        project.gold.version("v1")
    with pytest.raises(InputError, match="only 'v1', 'v2'"):
        project.gold.version("v3")


def test_gray_items_are_exported_only_on_request_and_never_with_a_label(project, tmp_path):
    voted(project, VOTES).gold.freeze("v1")
    project.gold.export("v1", tmp_path / "gold.csv", gray_list=tmp_path / "gray.csv")
    assert (tmp_path / "gold.csv").read_text().splitlines() == [
        "item,label,confidence,basis,answers,kind",
        "a,x,1.0,unanimous,3,category",
        "d,y,1.0,unanimous,3,category",
    ]
    listed = [
        (row["item"], row["basis"], row["proposal"]) for row in read_rows(tmp_path / "gray.csv")
    ]
    assert listed == [("b", "disputed", "x"), ("c", "tied", "")]
    project.gold.export("v1", tmp_path / "all.json", with_gray=True, with_votes=True)
    rows = json.loads((tmp_path / "all.json").read_text())
    assert [row["label"] for row in rows] == ["x", None, None, "y"]
    assert (rows[1]["status"], rows[1]["votes"]) == ("gray", {"x": 2, "y": 1})


def test_several_references_are_frozen_and_exported(project, tmp_path):
    voted(project, {"a": ["one", "uno"], "b": ["two", "two"]}, task_of("text"))
    project.gold.decide("a", "uno", "one")
    project.gold.freeze("v1")
    project.gold.export("v1", tmp_path / "gold.csv")
    rows = read_rows(tmp_path / "gold.csv")
    assert [(row["label"], row["label_2"]) for row in rows] == [("uno", "one"), ("two", "")]
    assert "left_out" in codes(project.gold.export("v1", tmp_path / "gold.txt"))


def test_the_card_holds_what_a_reader_needs_and_keeps_text_as_text(project):
    voted(project, VOTES, task_of(labels="xyz", guidelines="Read *twice*."))
    project.gray.mark("d", "<b>Off</b> | topic")
    frozen, card = project.gold.freeze("v1"), project.gold.card("v1")
    wanted = (frozen.version.hash, "1 of 5", "unanimous", "alpha", "> Read *twice*.")
    assert all(part in card for part in wanted)
    assert r"| \<b\>Off\</b\> \| topic | 1 |" in card


@pytest.mark.parametrize(
    "apart", [{"card": "taken.md"}, {"gray_list": "gray.doc"}, {"gray_list": "gold.csv"}]
)
def test_a_refused_export_writes_nothing(project, tmp_path, apart):
    voted(project, VOTES).gold.freeze("v1")
    (tmp_path / "taken.md").write_text("mine")
    with pytest.raises(AnnotoolError):
        paths = {key: tmp_path / name for key, name in apart.items()}
        project.gold.export("v1", tmp_path / "gold.csv", **paths)
    assert not (tmp_path / "gold.csv").exists()


@pytest.mark.parametrize("kind", EXAMPLES)
def test_a_version_gives_its_gold_items_one_by_one_and_as_a_frame(project, kind):
    labels, a, b = EXAMPLES[kind]
    votes = {"1": [a, a], "2": [a, b], "3": [b, b]}
    voted(project, votes, task_of(kind, labels), texts=["One text", "Two texts", "Three texts"])
    project.gray.mark("2")
    project.gold.freeze("v1", split=(1, 0))
    version = project.gold.version()
    found = [(entry.id, entry.text, entry.value, entry.split) for entry in version]
    assert found == [("1", "One text", a, "train"), ("3", "Three texts", b, "train")]
    frame = version.to_frame()
    assert frame.columns == ["item", "text", "label", "confidence", "basis", "split"]
    assert frame["item"].to_list() == ["1", "3"] and len(version) == 2
    if kind == "spans":
        assert frame["label"].to_list()[0] == [{"start": 0, "end": 2, "label": "x"}]


def test_results_survive_pickling(project):
    gold = voted(project, {"a": "xx", "b": "xy"}).gold
    results = [gold.build(), gold.preview(), gold.disputes(), gold.freeze("v1")]
    results += [gold.decide("b", "y"), gold.explain("b"), gold.freeze("v2")]
    for result in [*results, gold.versions(), gold.diff("v1", "v2")]:
        copy = pickle.loads(pickle.dumps(result))
        assert (copy.to_json(), str(copy)) == (result.to_json(), str(result))


def test_two_waves_are_frozen_as_weights_that_give_the_populations_accuracy(project, tmp_path):
    """The system is right on 98% of the common items and 45% of the rare: 0.927 on the whole."""
    rare = np.arange(4000) < 400
    right = np.where(rare, np.arange(4000) % 20 < 9, np.arange(4000) % 50 > 0)
    strata = np.where(rare, "rare", "common").tolist()
    furnish(project, texts=4000, stratum=strata)
    balanced = {"method": "stratified", "by": "stratum", "balanced": True}
    first = annotool.sample(project, 600, name="first", **balanced)
    second = annotool.sample(project, 600, name="second", exclude=["first"])
    voted(project, dict.fromkeys([*first.ids, *second.ids], "xx")).gold.freeze("v1")
    path = project.gold.export("v1", tmp_path / "gold.csv").path
    exported = path.read_bytes()
    rows = read_rows(path)
    scores = [right[int(row["item"][1:])] for row in rows]
    weights = [float(row["weight"]) for row in rows]
    assert np.average(scores, weights=weights) == pytest.approx(0.927, abs=0.01)
    assert np.mean(scores) < 0.87
    assert "sampled in 2 waves" in project.gold.card("v1")
    annotool.sample(project, 600, name="third", **balanced)
    assert project.gold.export("v1", path, force=True).path.read_bytes() == exported


def test_soft_gold_has_the_shares_of_gray_items_too(project, tmp_path):
    voted(project, {"a": "xxxx", "b": "xyyz"}).gold.freeze("v1")
    rows = read_rows(project.gold.export("v1", tmp_path / "soft.csv", with_gray=True).path)
    shares = [[float(row[f"share_{label}"]) for label in "xyz"] for row in rows]
    assert shares == [[1, 0, 0], [0.25, 0.5, 0.25]]


def test_the_card_counts_spans_and_quotes_the_agreement_report(project):
    marks = [(0, 2, "x"), (3, 5, "x")]
    votes = {"a": [marks, marks], "b": [marks, []], "c": [[], []]}
    voted(project, votes, task_of("spans", "x"), texts=["Some text"] * 3).gold.freeze("v1")
    card = project.gold.card("v1")
    assert "The gold has 2 spans." in card
    assert project.agree().methods in card.replace("\\", "")


def test_warnings_come_before_a_freeze(project, command):
    path = voted(project, {"a": "xx", "b": "xy"}).database.backend.path
    assert "undecided" in command("gold", "freeze", path, "v1", "--dry-run").stderr
    assert not project.gold.versions().versions
    output = command("gold", "freeze", path, "v1").output
    assert output.count("undecided") == 1 and output.index("undecided") < output.index("SHA-256")
