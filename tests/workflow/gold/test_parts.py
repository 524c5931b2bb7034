"""Gold span by span: rules, decisions, gray regions and scores."""

import json

import polars as pl
import pytest

import annotool
from annotool import AnnotoolError, Attribute, Relation, Span
from annotool.model.parts import GRAY_LABEL
from tests.golds import codes, read_rows, standing_of, voted
from tests.projects import task_of

TEXT = "Ann met Bob in New York and Bob left New York"
ANN, BOB, BOB_2 = Span(0, 3, "PER"), Span(8, 11, "PER"), Span(28, 31, "PER")
CITY, YORK = Span(15, 23, "LOC"), Span(19, 23, "LOC")
CITY_2, YORK_2 = CITY.shifted(22), YORK.shifted(22)


def study(project, *answers, **task):
    scheme = task_of("spans", ["PER", "LOC"], **task)
    return voted(project, {"a": list(answers)}, scheme, texts=[TEXT])


def waiting(project):
    return [
        d.name for d in project.gold.explain("a").disputes if d.stale or d.status.value == "open"
    ]


def gold_of(project, name="v1"):
    project.gold.freeze(name)
    [entry] = project.gold.version(name)
    return entry.value, entry.gray_regions


def test_each_dispute_is_settled_by_itself_and_undone(project):
    gold = study(project, [ANN, BOB, CITY], [ANN, YORK]).gold
    assert waiting(project) == ["8-11", "15-23"]
    gold.settle("a", "15-23", annotator="bo")
    assert waiting(project) == ["8-11"] and gold.summary().counts["unresolved"] == 1
    gold.settle("a", "8-11", take=0)
    assert standing_of(project) == {"a": ("decided", (ANN, YORK))}
    gold.undo()
    assert waiting(project) == ["8-11"]
    gold.settle("a", "8-11", value=[[8, 14, "PER"]])
    gold.settle("a", "0-3", gray=True)
    assert gold_of(project) == ((Span(8, 14, "PER"), YORK), (Span(0, 3, GRAY_LABEL),))
    gold.reopen("a")
    assert waiting(project) == ["8-11", "15-23"]


def test_the_log_undoes_a_decision_on_a_part(project):
    study(project, [ANN, BOB], [ANN]).gold.settle("a", "8-11", take=1)
    project.undo()
    assert waiting(project) == ["8-11"]


def test_identical_disputes_are_settled_together_by_command(project, command):
    study(project, [BOB, CITY, YORK_2], [YORK, CITY_2])
    command("gold", "settle", project.location, "a", "15-23", "--take", 1, "--identical")
    assert waiting(project) == ["8-11"]
    assert "8-11" in command("gold", "explain", project.location, "a").output
    assert gold_of(project) == ((CITY, CITY_2), (Span(8, 11, GRAY_LABEL),))


@pytest.mark.parametrize(
    ("dispute", "choice", "code"),
    [
        ("8-12", {"take": 1}, "unknown_dispute"),
        ("8-11", {"take": 2}, "unknown_version"),
        ("8-11", {"annotator": "cy"}, "unknown_version"),
        ("8-11", {}, "one_choice_needed"),
        ("8-11", {"take": 0, "gray": True}, "one_choice_needed"),
        ("8-11", {"value": [[8, 99, "PER"]]}, "span_past_text"),
        ("8-11", {"value": [[8, 14, "PER"]], "identical": True}, "edit_not_repeated"),
    ],
)
def test_a_mistake_decides_nothing(project, dispute, choice, code):
    with pytest.raises(AnnotoolError) as raised:
        study(project, [BOB], []).gold.settle("a", dispute, **choice)
    assert raised.value.code == code and waiting(project) == ["8-11"]


@pytest.mark.parametrize("whole", [False, True])
def test_a_later_answer_reopens_only_what_it_touches(project, whole):
    gold = study(project, [ANN, BOB, CITY], [ANN, YORK]).gold
    if whole:
        gold.decide("a", [ANN, BOB, CITY])
    else:
        gold.settle("a", "8-11", take=1)
        gold.settle("a", "15-23", annotator="ana")
    study(project, [ANN, BOB, CITY], [ANN, BOB, YORK])
    assert waiting(project) == [] and not gold.explain("a").stale
    study(project, [ANN, BOB, YORK], [ANN, BOB, YORK])
    assert waiting(project) == ["15-23"]
    assert standing_of(project) == {"a": ("decided", (ANN, BOB, CITY))}
    assert [entry.item for entry in gold.disputes().items] == ["a"]
    gold.settle("a", "15-23", take=1)
    assert not gold.disputes().items and gold_of(project) == ((ANN, BOB, YORK), None)


def test_decisions_on_parts_move_with_a_corrected_text(project):
    gold = study(project, [ANN, BOB, CITY], [ANN, YORK]).gold
    gold.settle("a", "15-23", annotator="bo")
    gold.settle("a", "8-11", gray=True)
    project.corrections.edit_item("a", text=TEXT.replace("met", "meets"))
    assert waiting(project) == []
    assert gold_of(project) == ((ANN, YORK.shifted(2)), (Span(10, 13, GRAY_LABEL),))


def test_a_retired_label_reopens_only_its_own_spans(project):
    gold = study(project, [ANN, BOB, CITY], [ANN, CITY]).gold
    gold.settle("a", "8-11", take=1)
    project.setup.retire_label("label", "LOC")
    assert waiting(project) == ["15-23"]
    with pytest.raises(AnnotoolError) as raised:
        gold.settle("a", "15-23", take=1)
    assert raised.value.code == "label_retired"
    gold.settle("a", "15-23", take=0)
    assert gold_of(project) == ((ANN, BOB), None)


def test_a_whole_decision_covers_earlier_ones_on_parts(project):
    gold = study(project, [ANN, BOB], [ANN]).gold
    gold.settle("a", "8-11", gray=True)
    gold.decide("a", [BOB])
    assert gold_of(project) == ((BOB,), None)


def test_accepting_takes_only_the_sure_disputes_and_keeps_decisions(project):
    everything = [ANN, BOB, CITY, BOB_2]
    gold = study(project, everything, everything, [ANN, BOB, BOB_2], []).gold
    gold.settle("a", "0-3", take=0)
    gold.accept(min_confidence=0.7)
    assert waiting(project) == ["15-23"]
    assert gold_of(project)[0] == (BOB, BOB_2)


def test_a_rule_sets_spans_aside_and_keeps_their_document(project):
    gold = study(project, [ANN, BOB, CITY], [ANN, BOB, CITY], [ANN, YORK, BOB, BOB_2]).gold
    summary = gold.build("majority", min_agreement=0.9)
    assert (summary.counts["gold"], summary.parts.gold, summary.parts.gray) == (1, 2, 1)
    regions = Span(15, 23, GRAY_LABEL), Span(28, 31, GRAY_LABEL)
    assert gold_of(project) == ((ANN, BOB), regions)
    assert gold.build("majority", gray_share=0.33).parts.gray == 1
    step = gold.preview("majority").steps[33]
    assert (step.gold, step.gray) == (2, 1)


KNOWS = ANN._replace(relations=[Relation("knows", BOB)])
DETAILS = {"relations": (annotool.RelationType("knows"),), "attributes": (Attribute("id", "text"),)}


@pytest.mark.parametrize("rule", ["majority", "model"])
def test_details_are_voted_on_by_those_who_marked_their_spans(project, rule):
    named = BOB._replace(attributes={"id": "Q1"})
    gold = study(project, [KNOWS, named], [KNOWS, named], [ANN, BOB], [ANN], [BOB], **DETAILS).gold
    gold.build(rule)
    first, second = gold_of(project)[0]
    assert first == KNOWS and second.bare == BOB


def test_the_frame_of_a_version_keeps_relations(project):
    gold = study(project, [KNOWS, BOB], [KNOWS, BOB], **DETAILS).gold
    gold.freeze("v1")
    [[ann, _]] = gold.version("v1").to_frame()["label"].to_list()
    assert json.loads(ann["details"]) == {"relations": [{"type": "knows", "target": BOB._asdict()}]}


def test_a_relation_never_outlives_its_spans(project):
    gold = study(project, [KNOWS, BOB], [KNOWS, BOB], [ANN], **DETAILS).gold
    gold.settle("a", "8-11", take=1)
    assert gold_of(project, "kept") == ((KNOWS, BOB), None)
    gold.settle("a", "8-11", take=0)
    assert gold_of(project, "dropped") == ((ANN,), None)
    gold.settle("a", "8-11", gray=True)
    assert gold_of(project, "gray") == ((ANN,), (Span(8, 11, GRAY_LABEL),))


def test_a_gray_relation_is_not_scored_and_its_spans_are(project, tmp_path):
    back = BOB._replace(relations=[Relation("knows", CITY)])
    study(project, [KNOWS, back, CITY], [ANN, back, CITY], **DETAILS).gold.freeze("v1")
    project.gold.export("v1", tmp_path / "gold.jsonl")
    for gold in project, tmp_path / "gold.jsonl":
        for first in ANN, KNOWS:
            [system] = annotool.score(gold, {"a": [first, back, CITY]}, intervals=False).systems
            assert system.measures["relation_f1"].value == system.measures["f1"].value == 1
        [system] = annotool.score(gold, {"a": [back, CITY]}, intervals=False).systems
        assert system.measures["recall"].value == pytest.approx(2 / 3)


def test_a_gray_flag_is_not_scored_against_an_export(project, tmp_path):
    ann, bob = (span._replace(attributes={"unsure": True}) for span in (ANN, BOB))
    study(project, [ann, bob], [ann, BOB], attributes=(Attribute("unsure"),)).gold.freeze("v1")
    project.gold.export("v1", tmp_path / "gold", format="brat")
    for second in BOB, bob:
        [system] = annotool.score(tmp_path / "gold", {"a": [ann, second]}, intervals=False).systems
        assert system.measures["attribute_f1"].value == system.measures["f1"].value == 1


@pytest.mark.parametrize("name", [None, "g.csv", "g.jsonl", "g.parquet", "g.conll", "brat"])
def test_a_system_gains_and_loses_nothing_in_a_gray_region(project, tmp_path, name):
    study(project, [ANN, BOB, CITY], [ANN, BOB, YORK]).gold.freeze("v1")
    gold = project
    if name:
        gold = tmp_path / name
        exported = project.gold.export("v1", gold, format="brat" if name == "brat" else None)
        assert ("gray_regions" in codes(exported)) == (name in ("g.conll", "brat"))
    for there in [], [CITY], [YORK], [Span(12, 18, "PER")]:
        result = annotool.score(gold, {"a": [ANN, BOB_2, *there]}, intervals=False)
        [system] = result.systems
        assert [system.measures[m].value for m in ("precision", "recall")] == [0.5, 0.5]
        assert "gray_regions" in codes(result)
        assert GRAY_LABEL not in json.dumps(result.to_json())


def test_tags_are_left_out_of_a_gray_region_too(project, tmp_path):
    study(project, [ANN, BOB, CITY], [ANN, BOB, YORK]).gold.freeze("v1")
    gold, system = tmp_path / "gold.conll", tmp_path / "system.conll"
    project.gold.export("v1", gold)
    system.write_text(gold.read_text().replace(GRAY_LABEL, "PER"))
    assert annotool.score(gold, system, intervals=False).systems[0].measures["f1"].value == 1


def test_a_training_set_has_missing_tags_in_a_gray_region(project, tmp_path):
    study(project, [ANN, BOB], [ANN]).gold.freeze("v1")
    project.gold.export("v1", tmp_path / "set", format="huggingface")
    assert pl.read_parquet(tmp_path / "set/train.parquet")["ner_tags"][0][:3].to_list() == [
        1,
        0,
        -1,
    ]
    assert GRAY_LABEL not in (tmp_path / "set/README.md").read_text()


def test_gray_regions_are_frozen_and_hashed(project, tmp_path):
    gold = study(project, [ANN, BOB], [ANN]).gold
    assert "unresolved_regions" in codes(gold.freeze("v1"))
    gold.settle("a", "8-11", take=0)
    gold.freeze("v2")
    assert gold.diff("v1", "v2").counts["changed"] == 1
    gold.export("v1", tmp_path / "gold.csv")
    [row] = read_rows(tmp_path / "gold.csv")
    assert json.loads(row["gray_regions"]) == [[8, 11, GRAY_LABEL]]
    assert json.loads(row["label"]) == [[0, 3, "PER"]]


def test_the_crowd_keeps_every_document_and_the_gray_zone_raises_precision(project, shared_data):
    folder = shared_data / "agreement" / "spans-en-conll-crowd"
    project.import_data(*(folder / f"{name}.csv" for name in ("items", "spans", "coverage")))
    answered = set(pl.read_csv(folder / "coverage.csv")["item"])
    rows = pl.read_csv(folder / "truth_spans.csv").rows()
    truth = {(item, Span(*span)) for item, *span in rows if item in answered}

    def found(name, **settings):
        assert project.gold.build("model", **settings).counts["gold"] == len(answered)
        project.gold.freeze(name)
        return {(entry.id, span) for entry in project.gold.version(name) for span in entry.value}

    plain, sure = found("plain"), found("sure", gray_share=0.3)
    assert 2 * len(plain & truth) / (len(plain) + len(truth)) >= 0.60
    assert len(sure) == pytest.approx(0.7 * len(plain), abs=1)
    assert len(sure & truth) / len(sure) >= 0.78
