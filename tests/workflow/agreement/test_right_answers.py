"""A team's workflow selects answers, and no figure may be moved by that."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from pytest import approx

import annotool
from annotool.model.batch import Purpose, Role
from annotool.model.errors import InputError
from annotool.storage import tables
from tests.projects import answers_of, store, task_of

LABELS = np.array(["no", "yes"])


def flips(items, annotators, seed=0):
    return np.random.default_rng(seed).integers(2, size=(items, annotators))


def answers_with(accuracy, truth, annotators, seed=0):
    right = np.random.default_rng(seed).random((len(truth), annotators)) < accuracy
    return np.where(right, truth[:, np.newaxis], 1 - truth[:, np.newaxis])


def long_table(codes, first_item=0):
    """The code -1 is a missing answer."""
    annotator, item = np.nonzero(codes.T >= 0)
    return pl.DataFrame(
        {
            "item": [f"i{first_item + n}" for n in item],
            "annotator": ["ABCDE"[n] for n in annotator],
            "label": LABELS[codes[item, annotator]],
        }
    )


def with_items(project, count, **fields):
    ids = [f"i{n}" for n in range(count)]
    project.import_data(pl.DataFrame({"id": ids, "text": ids, **fields}), as_="items")
    project.setup.add_task("label", labels=LABELS.tolist())
    return ids


def with_tie_breaks(codes):
    return np.where((codes[:, :1] == codes[:, 1:2]) & [False, False, True], -1, codes)


def values(measures):
    return {name: found.value for name, found in measures.items()}


def annotators(result):
    return {row["annotator"]: row for row in result.diagnosis.annotators()["by_annotator"]}


@pytest.mark.parametrize("way", ["desk", "import"])
def test_recorded_tie_breaks_change_nothing(project, way):
    codes = flips(10, 3)
    with_items(project, 10)
    project.team.assign(["A", "B"])
    project.import_data(long_table(codes[:, :2]))
    before = project.agree()
    project.team.ask_again(["C"])
    disputes = int((codes[:, 0] != codes[:, 1]).sum())
    if way == "import":
        project.import_data(long_table(with_tie_breaks(codes)))
    else:
        desk = project.desk("C")
        for _ in range(disputes):
            desk.answer("yes")
    result = project.agree()
    assert (result.measures, result.left_out) == (before.measures, {"tie_break": disputes})
    assert annotators(result).keys() == {"A", "B"}
    assert f"Left out: {disputes} tie-breaks." in result.methods


@pytest.mark.parametrize("source", ["file", "shuffled file", "project"])
def test_tie_breaks_that_nothing_recorded_change_nothing(source, project):
    codes = with_tie_breaks(flips(200, 3))
    table = long_table(codes)
    if source == "project":
        project.import_data(table)
    shuffled = table.sample(fraction=1, shuffle=True, seed=0)
    result = annotool.agree({"file": table, "shuffled file": shuffled, "project": project}[source])
    assert values(result.measures) == approx(values(annotool.agree(codes[:, :2]).measures))
    assert result.left_out == {"inferred_tie_break": (codes[:, 2] >= 0).sum()}


def test_third_answers_on_random_items_are_independent():
    codes = flips(200, 3)
    codes[100:, 2] = -1
    assert annotool.agree(long_table(codes)).left_out == {}


def test_an_export_keeps_the_purposes(project, tmp_path):
    rows = [(f"i{n}", name, "xy"[n % 2]) for n in range(4) for name in "AB"] + [("i0", "C", "y")]
    purpose = np.array([Purpose.INDEPENDENT] * 8 + [Purpose.TIE_BREAK])
    store(project, answers_of(task_of(labels="xy"), rows, purpose=purpose))
    project.export(tmp_path / "answers.csv")
    result = annotool.agree(tmp_path / "answers.csv")
    assert (result.measures["alpha"].value, result.left_out) == (1, {"tie_break": 1})


def test_a_column_named_purpose_can_be_an_item_field():
    table = long_table(flips(20, 2)).with_columns(purpose=np.tile(["car", "house"], 20))
    result = annotool.agree(table, by="purpose")
    assert (result.left_out, len(result.diagnosis.fields()["purpose"])) == ({}, 2)


@pytest.mark.parametrize("cause", ["audit", "control", "practice", "assisted"])
def test_answers_for_other_purposes_never_count(project, cause):
    task = task_of(labels="xy")
    store(project, answers_of(task, [(f"i{n}", a, "xy"[n % 2]) for n in range(4) for a in "AB"]))
    extra = answers_of(task, [("i0", "C", "y")])
    if cause == "assisted":
        store(project, replace(extra, assisted=np.array([True])))
    else:
        store(
            project, replace(extra, purpose=np.array([Purpose[cause.upper()]]), round=np.array([2]))
        )
    result = project.agree()
    assert (result.measures["alpha"].value, result.left_out) == (1, {cause: 1})
    assert annotators(result).keys() == {"A", "B"}


@pytest.mark.parametrize(
    ("cause", "table", "row", "change"),
    [
        ("model", tables.annotator, {"name": "C"}, {"role": Role.MODEL.value}),
        ("excluded", tables.annotator, {"name": "C"}, {"excluded": True}),
        ("retired", tables.item, {"id": 0}, {"retired": True}),
    ],
)
def test_work_that_is_set_aside_never_counts(project, cause, table, row, change):
    project.import_data(long_table(np.array([[0, 0, 1], [1, 1, -1], [0, 0, -1]])))
    with project.database.write() as tx:
        tx.execute(table.update().filter_by(**row).values(**change))
    result = project.agree()
    assert (result.measures["alpha"].value, list(result.left_out)) == (1, [cause])


def test_reconciled_answers_give_a_second_figure(project):
    truth = flips(100, 1, seed=1)[:, 0]
    project.import_data(long_table(answers_with(0.8, truth, 2)))
    before = project.agree()
    project.import_data(long_table(np.column_stack([truth, truth])))
    result = project.agree()
    assert (before.after_feedback, result.measures) == (None, before.measures)
    assert result.measures["alpha"].value < 0.5
    assert result.after_feedback["alpha"].value == 1
    assert "After feedback" in str(result)
    assert "before any feedback" in result.methods


def test_an_answer_changed_under_new_guidelines_follows_feedback(project):
    with_items(project, 2)
    project.setup.change_task("label", guidelines="Guess.", file_order=True)
    project.import_data(long_table(np.array([[1], [0]])))
    desk = project.desk("B")
    for label in ("no", "yes"):
        desk.answer(label)
    desk.go_to(1)
    desk.answer("no")
    assert project.agree().after_feedback is None
    project.setup.change_task("label", guidelines="The first is a yes.")
    desk = project.desk("B")
    desk.go_to(0)
    desk.answer("yes")
    result = project.agree()
    assert result.measures["percent_agreement"].value == 0.5
    assert result.after_feedback["percent_agreement"].value == 1


def test_no_figure_leaves_out_items_that_disagreement_made_gray(project):
    codes = flips(60, 2)
    project.import_data(long_table(codes))
    project.gold.build("majority", min_agreement=0.6)
    assert project.agree().without_gray is None
    project.gold.build("majority")
    project.gray.mark([f"i{n}" for n in np.flatnonzero(codes[:, 0] != codes[:, 1])], "hard")
    result = project.agree()
    assert result.without_gray is None
    assert "gray" not in result.methods


def test_an_annotator_meets_all_of_the_gold(project):
    truth = flips(300, 1, seed=1)[:, 0]
    codes = answers_with(0.9, truth, 2)
    project.import_data(long_table(codes))
    project.gold.build()
    for n in np.flatnonzero(codes[:, 0] != codes[:, 1]):
        project.gold.decide(f"i{n}", str(LABELS[truth[n]]))
    found = [row["gold"].value for row in annotators(project.agree()).values()]
    assert found == approx([0.9, 0.9], abs=0.03)


def test_an_annotators_own_vote_is_no_part_of_their_gold(project):
    project.import_data(long_table(flips(600, 3)))
    project.gold.build("majority")
    found = [row["gold"].value for row in annotators(project.agree()).values()]
    assert found == approx([0.5] * 3, abs=0.06)


def test_a_crowds_figures_are_pooled_or_left_out():
    generator = np.random.default_rng(0)
    codes = LABELS[answers_with(0.9, generator.integers(2, size=200), 3)].astype(object)
    crowd = np.full((200, 30), None)
    np.put_along_axis(crowd, generator.random((200, 30)).argsort()[:, :3], codes, axis=1)
    result, few = annotool.agree(crowd), values(annotool.agree(codes).measures)
    assert result.shown == ["percent_agreement", "fleiss_kappa", "gwet_ac1", "alpha", "f_measure"]
    for name in result.shown:
        assert result.measures[name].value == approx(few[name], abs=0.002)
    assert "pooled" in result.methods
    assert "and then averaged" not in result.methods


def test_a_crowds_relations_are_pooled():
    generator, end = np.random.default_rng(0), annotool.Span(4, 7, "X")
    linked = [
        (annotool.Span(0, 3, "X", relations=(annotool.Relation(name, end),)), end) for name in "pq"
    ]
    codes = answers_with(0.85, generator.integers(2, size=100), 2)
    pair, crowd = np.fromiter(linked, object)[codes], np.full((100, 30), None)
    np.put_along_axis(crowd, generator.random((100, 30)).argsort()[:, :2], pair, axis=1)
    found = values(annotool.agree(crowd, "spans", intervals=False).measures)
    assert found["relation_f_measure"] == approx((codes[:, 0] == codes[:, 1]).mean())
    assert found["relation_type_alpha"] == approx(annotool.agree(codes).measures["alpha"].value)
    assert "relation_type_kappa" not in found


def test_items_with_one_answer_move_no_figure():
    table = [["x", "x"]] * 4 + [["y", "y"]] * 4 + [["x", "y"], ["y", "x"]] + [["x", None]] * 30
    found = annotool.agree(table).measures
    assert (found["fleiss_kappa"].value, found["scott_pi"].value) == approx((0.6, 0.6))


def test_empty_items_earn_no_f_measure():
    table = np.empty((20, 2), object)
    table.fill(())
    table[0, 0] = table[1, 1] = ((0, 3, "X"),)
    rows = annotators(annotool.agree(table, "spans")).values()
    assert [row["others"].value for row in rows] == [0, 0]


def test_only_a_real_bias_is_named():
    codes = answers_with(0.85, flips(300, 1, seed=1)[:, 0], 5)
    assert {r["bias_label"] for r in annotators(annotool.agree(long_table(codes))).values()} == {
        None
    }
    codes[::3, 4] = 1
    biased = annotators(annotool.agree(long_table(codes)))["E"]
    assert (biased["bias_label"], biased["bias"].low > 0) == ("yes", True)


def test_whole_numbers_get_no_verdict_without_a_level():
    table = [[1, 2], [2, 2], [5, 4], [4, 4], [3, 3], [1, 1]]
    result = annotool.agree(table)
    for name in ("alpha", "alpha_ordinal", "alpha_interval"):
        declared = annotool.agree(table, level=name.partition("_")[2] or "nominal")
        assert result.measures[name].value == approx(declared.measures["alpha"].value)
        assert "Krippendorff's scale" in declared.reading
    assert "Krippendorff's scale" not in result.reading


def sentences_with_spans(count):
    """Two annotators' spans in sentences of 40 characters."""
    generator, table = np.random.default_rng(0), np.empty((count, 2), object)
    for row in table:
        marked = [(s, s + 12, "XY"[generator.integers(2)]) for s in (generator.integers(8), 28)]
        row[0], row[1] = (
            marked,
            marked[generator.random() < 0.3 :][: 2 - (generator.random() < 0.3)],
        )
    return table


def as_documents(sentences, count):
    table = np.empty((count, 2), object)
    for row, part in zip(table, np.split(sentences, count), strict=True):
        for annotator, own in enumerate(part.T):
            row[annotator] = [
                (start + 41 * n, end + 41 * n, label)
                for n, spans in enumerate(own)
                for start, end, label in spans
            ]
    return table


def test_gamma_does_not_depend_on_how_the_text_is_cut():
    sentences = sentences_with_spans(300)
    short, long = (
        annotool.agree(table, "spans", measures="gamma", intervals=False).measures["gamma"].value
        for table in (sentences, as_documents(sentences, 3))
    )
    assert short == approx(long, abs=0.02)


def test_a_few_long_documents_get_an_interval_from_blocks_of_text():
    sentences = sentences_with_spans(600)
    short, long = (
        annotool.agree(table, "spans", measures="f_measure")
        for table in (sentences, as_documents(sentences, 3))
    )
    found, expected = long.within.estimate, short.measures["f_measure"]
    assert (found.low, found.high) == approx((expected.low, expected.high), abs=0.01)
    assert (long.items_needed, short.within) == (None, None)
    assert "blocks of text" in long.methods


def test_copies_in_one_document_are_no_new_evidence():
    codes = answers_with(0.85, flips(40, 1, seed=1)[:, 0], 2)
    document = np.tile(np.arange(40).repeat(5), 2).astype(str)
    table = long_table(codes.repeat(5, axis=0))

    def width(source, **options):
        found = annotool.agree(source, **options).measures["alpha"]
        return found.high - found.low

    named, other = table.with_columns(doc_id=document), table.with_columns(source=document)
    assert width(named) == width(other, group="source") == approx(width(codes), rel=0.1)
    assert width(other) == width(named, group="none") < 0.6 * width(named)
    assert "'doc_id' were resampled together (40 groups)" in annotool.agree(named).methods


def test_a_few_groups_that_are_alike_give_no_narrower_interval():
    codes = np.tile(answers_with(0.85, flips(60, 1, seed=1)[:, 0], 2), (3, 1))
    table = long_table(codes).with_columns(doc_id=np.tile(np.arange(3).repeat(60), 2).astype(str))
    grouped, single = (annotool.agree(table, group=g).measures["alpha"] for g in (None, "none"))
    assert (grouped.low, grouped.high) == approx((single.low, single.high), abs=0.02)


def test_the_group_of_the_splits_is_the_declared_one(project):
    with_items(project, 40, source=[f"s{n // 4}" for n in range(40)], corpus=["one"] * 40)
    project.import_data(long_table(flips(40, 1).repeat(2, axis=1)))
    assert project.agree().groups is None
    project.gold.freeze("v1", split="80,10,10", group="source")
    assert project.agree().groups == ("source", 10)
    assert "were resampled together (10 groups)" in project.gold.version().card
    with pytest.raises(InputError) as error:
        project.agree(group="corpus")
    assert error.value.code == "one_group"


def test_a_balanced_sample_is_weighted_back_to_its_population(project):
    with_items(project, 1000, source=["chat"] * 100 + ["news"] * 900)
    project.samples.draw(100, "stratified", by="source", balanced=True)
    [sample] = project.samples.all()
    codes = np.full((1000, 2), -1)
    codes[sample.items] = np.arange(100)[:, np.newaxis] % 2
    codes[:100, 1] = np.where(codes[:100, 0] < 0, -1, 1 - codes[:100, 0])
    project.import_data(long_table(codes))
    result = project.agree()
    assert result.measures["percent_agreement"].value == approx(0.9)
    assert project.agree(weighted=False).measures["percent_agreement"].value == 0.5
    assert "weighted by 1 / its chance" in result.methods


def test_each_batch_as_it_stood_with_a_test_of_the_change(project):
    ids, truth = with_items(project, 200), flips(100, 1, seed=1)[:, 0]
    rounds = [answers_with(accuracy, truth, 2) for accuracy in (0.7, 0.95)]
    for n, name in enumerate(["Pilot", "New guidelines"]):
        project.team.assign(["A", "B"], items=ids[100 * n : 100 * (n + 1)], batch=name)
        project.import_data(long_table(rounds[n], first_item=100 * n))
    project.import_data(long_table(np.column_stack([truth, truth])))
    pilot, later = project.agree(by="batch").diagnosis.fields()["batch"]
    alphas = [annotool.agree(codes).measures["alpha"].value for codes in rounds]
    assert (pilot["group"], later["group"]) == ("Pilot", "New guidelines")
    assert [pilot["alpha"].value, later["alpha"].value] == approx(alphas)
    assert 0 < later["change"].low < later["change"].value == approx(alphas[1] - alphas[0])
    assert later["p"] < 0.001
    assert "< 0.001" in str(project.agree(by="batch"))


def test_a_file_without_batches_cannot_be_compared_by_batch():
    with pytest.raises(InputError) as error:
        annotool.agree(long_table(flips(10, 2)), by="batch")
    assert error.value.code == "no_batches"


def test_judgments_are_grouped_by_query_where_documents_recur_too():
    rows = [
        {"query_id": f"q{q}", "doc_id": f"d{d}", "annotator": who, "label": (q * d + shift) % 3 > 0}
        for q in range(4)
        for d in range(6)
        for who, shift in (("A", 0), ("B", d == 0))
    ]
    frame = pl.DataFrame(rows).cast({"label": int})
    assert annotool.agree(frame).groups == ("query_id", 4)


def test_no_interval_of_a_kappa_reaches_below_minus_one():
    frame = pl.DataFrame(
        {
            "item": [*"aabbccdd"],
            "annotator": [*"AB" * 4],
            "label": [*"xxyyxyyx"],
            "doc": [*"pppprrrr"],
        }
    )
    assert annotool.agree(frame).measures["cohen_kappa"].low == -1
