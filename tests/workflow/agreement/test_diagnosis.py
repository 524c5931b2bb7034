from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

import annotool
from annotool.model.errors import Cancelled
from annotool.model.items import Items
from tests.projects import answers_of, store, task_of

#            0    1    2    3    4    5    6    7
LABELS = {
    "ann": ["a", "a", "b", "b", "c", "c", "a", "b"],
    "bob": ["a", "a", "b", "b", "c", "c", "b", "b"],
    "cyd": ["a", "b", "b", "b", "b", "c", "b", None],
}
ITEMS = Items([f"i{n}" for n in range(8)], fields={"source": ["web"] * 4 + ["mail"] * 4})
ROWS = [
    (item, name, label)
    for name, labels in LABELS.items()
    for item, label in zip(ITEMS.ids, labels, strict=True)
    if label
]


def alpha_of(rows):
    table = {}
    for item, name, label in rows:
        table.setdefault(item, dict.fromkeys(LABELS))[name] = label
    return annotool.agree([list(row.values()) for row in table.values()]).measures["alpha"].value


@pytest.fixture
def study(project):
    store(project, answers_of(task_of(labels="abc"), ROWS, ITEMS))
    return project


def by(rows, key):
    return {row[key]: row for row in rows}


def test_each_label_opens_its_disputes(study):
    rows = by(study.agree().diagnosis.labels()["by_label"], "label")
    assert {label: row["uses"] for label, row in rows.items()} == {"a": 6, "b": 12, "c": 5}
    assert rows["a"].behind("fleiss_kappa").find().tolist() == [1, 6]
    assert rows["a"].behind("uses").find().tolist() == [0, 1, 6]


def test_the_most_confused_labels_with_alpha_if_merged(study):
    first, second = study.agree().diagnosis.confusions()["confused_labels"]
    assert (first["label"], first["other"], first["count"], second["count"]) == ("a", "b", 4, 2)
    merged = [(item, name, label.replace("b", "a")) for item, name, label in ROWS]
    assert first["merged"].value == approx(alpha_of(merged))
    assert first.selection.find().tolist() == [1, 6]


def test_the_confusion_matrix_of_two_names_its_axes():
    result = annotool.agree([["x", "y"], ["x", "x"], ["x", "y"], ["y", "y"]], labels="x,y")
    matrix = result.diagnosis.confusions().matrices["confusion_matrix"]
    assert matrix.cells.tolist() == [[1, 2], [0, 1]]
    assert matrix.row_axis != matrix.column_axis
    assert (matrix.select(0, 1).find().tolist(), len(matrix.select(1, 0).find())) == ([0, 2], 0)


def test_the_odd_annotator_comes_first(study):
    cyd, *_ = study.agree().diagnosis.annotators()["by_annotator"]
    assert (cyd["annotator"], cyd["answers"], cyd["bias_label"]) == ("cyd", 7, None)
    assert cyd["others"].low < cyd["others"].value == approx(4.5 / 7)
    assert cyd["without"].value == approx(alpha_of([row for row in ROWS if row[1] != "cyd"]))
    assert cyd.selection.find().tolist() == [1, 4, 6]


def test_a_harsh_rater_has_a_negative_bias():
    result = annotool.agree([[3, 3, 1], [5, 5, 4], [2, 2, 2]], level="interval")
    rows = result.diagnosis.annotators()["by_annotator"]
    assert [row["bias"].value for row in rows] == [-1, 0.5, 0.5]


def test_against_the_projects_gold(study):
    study.gold.decide("i1", "b")
    study.gold.decide("i4", "c")
    study.gold.decide("i6", "b")
    rows = by(study.agree().diagnosis.annotators()["by_annotator"], "annotator")
    assert [rows[name]["gold"].value for name in LABELS] == approx([6 / 8, 7 / 8, 6 / 7])
    assert rows["ann"].behind("gold").find().tolist() == [1, 6]


def test_against_a_gold_file_in_another_order_and_case(study, tmp_path):
    (gold := tmp_path / "gold.csv").write_text("item,label\ni6,B\nelsewhere,a\ni0,A\n")
    rows = by(study.agree(gold=gold).diagnosis.annotators()["by_annotator"], "annotator")
    assert [rows[name]["gold"].value for name in LABELS] == [0.5, 1, 1]


def test_the_gray_zone_stands_beside_the_headline(study):
    before = study.agree()
    study.gray.mark(["i1", "i6"], "ambiguous")
    result = study.agree()
    assert before.without_gray is None
    assert result.measures == before.measures
    rest = [row for row in ROWS if row[0] not in ("i1", "i6")]
    assert result.without_gray["alpha"].value == approx(alpha_of(rest))
    assert "Without the 2 items" in result.methods
    assert "Without the gray zone" in str(result)


def test_by_an_item_field(study):
    rows = by(study.agree(by="Source").diagnosis.fields()["source"], "group")
    assert rows["mail"]["alpha"].value == approx(alpha_of([row for row in ROWS if row[0] >= "i4"]))
    assert rows["mail"].selection.find().tolist() == [4, 6]


def test_over_time_and_by_guidelines(tmp_path):
    lines = ["item,annotator,label,answered_at"]
    for n in range(20):
        early = n < 10
        when = f"2024-03-0{1 if early else 9}T12:00:00Z"
        lines += [f"{n},A,{'xy'[n % 2]},{when}", f"{n},B,{'xy'[(n + early) % 2]},{when}"]
    (path := tmp_path / "labels.csv").write_text("\n".join(lines))
    periods = annotool.agree(path).diagnosis.time()["by_period"]
    assert [(row["group"], row["alpha"].value) for row in periods] == [
        ("2024-03-01", approx(-0.9)),
        ("2024-03-09", 1),
    ]


def test_spans_without_annotators_cannot_be_compared(tmp_path):
    rows = [f'{item},"[[0, {end}, ""a""]]"' for item in range(3) for end in (2, 3)]
    (path := tmp_path / "spans.csv").write_text("\n".join(["item,label", *rows]))
    with pytest.raises(annotool.InputError, match="do not say who gave them"):
        annotool.agree(path, "spans", shape="votes")


def test_sections_and_columns_with_nothing_to_show_are_left_out():
    texts = annotool.agree([["thank you", "thanks"], ["soon", "soon"]], "text")
    assert not {"Labels", "Confusions"} & {section.title for section in texts.sections()}
    labels = annotool.agree([["x", "x"], ["x", "y"], ["y", "y"]])
    assert "Bias" not in labels.tables()["By annotator"].columns


def test_by_revision_of_the_guidelines(project):
    store(project, answers_of(task_of(labels="xy"), [], Items(list("1234"), list("abcd"))))
    for guidelines, answers in [("Guess.", ["xy", "yx"]), ("Think.", ["xy", "xy"])]:
        project.setup.change_task("label", guidelines=guidelines, file_order=True)
        for name, labels in zip("AB", answers, strict=True):
            desk = project.desk(name)
            for label in labels:
                desk.answer(label)
    rows = project.agree().diagnosis.time()["by_guidelines"]
    assert [row["alpha"].value for row in rows] == approx([-0.5, 1])


def test_a_second_round_is_no_vote_but_gives_intra_annotator_agreement(study):
    before = study.agree()
    again = [("i0", "ann", "a"), ("i2", "ann", "b"), ("i4", "ann", "b"), ("i0", "bob", "a")]
    store(study, replace(answers_of(task_of(labels="abc"), again, ITEMS), round=np.full(4, 2)))
    result = study.agree()
    assert (before.intra_annotator, result.measures) == (None, before.measures)
    rows = by(result.intra_annotator.rows, "annotator")
    assert [row["percent_agreement"].value for row in rows.values()] == approx([3 / 4, 2 / 3, 1])
    assert rows["ann"].selection.find().tolist() == [4]


def test_boundary_disputes_are_told_from_label_disputes(project):
    rows = [
        ("same", "A", [(0, 3, "X")]),
        ("same", "B", [(0, 3, "X")]),
        ("label", "A", [(0, 3, "X")]),
        ("label", "B", [(0, 3, "Y")]),
        ("boundary", "A", [(0, 3, "X"), (8, 13, "Y")]),
        ("boundary", "B", [(0, 7, "X")]),
    ]
    items = Items(["same", "label", "boundary"], ["one two three"] * 3)
    store(project, answers_of(task_of("spans", "XY"), rows, items))
    result = project.agree()
    found = [result.measures[f"{name}f_measure"].value for name in ("", "overlap_", "token_")]
    assert found == approx([2 / 7, 4 / 7, 4 / 8])
    outcomes = result.diagnosis.confusions()["disputes"]
    assert [row.selection.find().tolist() for row in outcomes] == [[0], [1], [2], [], [2]]


def test_items_needed_for_a_narrower_interval():
    table = np.tile([[0, 0], [1, 1], [0, 1], [0, 0], [1, 1]], (20, 1))
    needed = annotool.agree(table, width=0.1).items_needed
    alpha = annotool.agree(np.resize(table, (100 + needed, 2))).measures["alpha"]
    assert alpha.high - alpha.low == approx(0.1, rel=0.1)
    assert annotool.agree(table, width=0.5).items_needed == 0


def test_a_cancelled_diagnosis_can_start_again(study):
    def cancel(stage, done=0, total=0):
        raise Cancelled

    pairs = study.agree().diagnosis.pairs
    with pytest.raises(Cancelled):
        pairs(cancel)
    assert len(pairs()["by_pair"]) == 3


def test_a_crowds_mean_kappa_comes_only_by_name_with_a_jackknife_and_a_notice():
    generator = np.random.default_rng(0)
    table = np.full((150, 40), np.nan)
    for row in table:
        row[generator.choice(40, 3, replace=False)] = generator.random(3) < generator.random()
    assert "light_kappa" not in annotool.agree(table).measures
    result = annotool.agree(table, measures="alpha,light_kappa")
    assert "thin_pairs" in [notice.code for notice in result.notices]
    assert "For Light's kappa, they come from a delete-a-group jackknife" in result.methods
    assert len(result.diagnosis.pairs().matrices["pair_matrix"].rows) == 20
