import json

import numpy as np
import polars as pl
import pytest
from pytest import approx

import annotool
from annotool.formats.export.options import OUTPUT_FORMATS
from annotool.kinds import KINDS
from annotool.kinds.spans import columnar
from annotool.model.errors import InputError
from annotool.reports.terminal import plain_text
from tests.projects import answers_of, store, task_of
from tests.scores import GRAY, ITEMS, frozen_study, notices, written

PERFECT = {"accuracy": 1, "micro_f1": 1, "mae": 0, "f1": 1, "chrf": 100, "map": 1}
PERFECT |= {"pairwise_accuracy": 1, "token_accuracy": 1}
SUFFIXES = {"conll": "conll", "brat": "brat", "qrels": "qrels", "lines": "txt"}


def lead_of(result):
    return result.systems[0].measures[result.headline[0]].value


@pytest.mark.parametrize("kind", KINDS)
def test_an_export_in_every_format_is_the_gold_and_a_perfect_system(project, tmp_path, kind):
    frozen_study(project, kind)
    # CoNLL-U needs a task that names its column, and has tests of its own.
    formats = [format for name, format in OUTPUT_FORMATS.items() if name != "conllu"]
    for format in (format for format in formats if format.holds(KINDS[kind])):
        for with_gray in {False, format.kind is None}:
            path = tmp_path / f"gold-{with_gray}.{SUFFIXES.get(format.name, format.name)}"
            project.gold.export("v1", path, format=format.name, with_gray=with_gray)
            for gold in (project, path):
                # Two files of tags are scored as spans, unless the kind is given.
                stated = kind if gold is path and format.name.startswith("conll") else None
                result = annotool.score(gold, path, kind=stated, intervals=False, keep=False)
                assert (result.kind, lead_of(result)) == (
                    kind,
                    approx(PERFECT[result.headline[0]]),
                ), path
                count = 2 if KINDS[kind].scoring.by_query else 6
                assert result.systems[0].counts == {
                    "items": count,
                    "missing": 0,
                    "extra": 0,
                    "duplicate": 0,
                }
                assert result.gold.gray == (2 if with_gray or gold is project else 0)


@pytest.mark.parametrize("kind", KINDS)
def test_a_kept_run_scores_as_it_did_and_the_whole_report_shows(project, kind):
    answers = frozen_study(project, kind)
    shifted = dict(zip(ITEMS, [*answers.values()][1:], strict=False))
    first = project.score(answers, shifted, names=["same", "shifted"])
    again = project.score()
    assert [system.measures for system in again.systems] == [s.measures for s in first.systems]
    assert first.systems[0].counts["extra"] == 0
    assert (first.people is None) == KINDS[kind].scoring.by_query
    assert "2 gray items, 25.0%" in plain_text(again, details=True)


@pytest.mark.parametrize("kind", ["spans", "text"])
def test_every_gray_item_is_scored_against_its_votes(project, kind):
    answers = frozen_study(project, kind)
    if kind == "spans":
        answers["i7"] = [(0, 3, "a label of this item only")]
    whole = project.score(answers, intervals=False).systems[0].on_gray()
    assert whole.n == len(GRAY) and whole.value > 0


def test_a_run_without_ids_stays_with_its_items_in_a_later_version(project):
    answers = frozen_study(project, "category")
    project.score(list(answers.values())[:6], intervals=False)
    project.gray.mark(["i0"], reason="unclear")
    project.gold.decide("i6", "NA")
    project.gold.freeze("v2")
    assert lead_of(project.score(intervals=False)) == 5 / 6


@pytest.mark.parametrize("kind", ["category", "multilabel", "rating", "spans"])
def test_a_kept_run_follows_a_renamed_label(project, kind):
    first = project.score(frozen_study(project, kind), intervals=False)
    project.setup.rename_label(None, project.task().label_names[0], "new name")
    project.gold.freeze("v2")
    assert lead_of(project.score(intervals=False)) == lead_of(first)
    assert lead_of(project.score(gold_version="v1", intervals=False)) == lead_of(first)


def test_spans_read_as_columns_are_kept_once_and_follow_a_renamed_label(
    project, tmp_path, monkeypatch
):
    monkeypatch.setattr(columnar, "MIN_CHARACTERS", 0)
    answers = frozen_study(project, "spans") | {"i0": [(0, 3, "LOC"), (4, 8, "other")]}
    path = tmp_path / "mine.csv"
    pl.DataFrame({"item": ITEMS, "label": map(json.dumps, answers.values())}).write_csv(path)
    first = project.score(path, intervals=False)
    project.score(path, intervals=False)
    assert lead_of(first) == approx(10 / 13)
    assert [run.name for run in project.runs.list().runs] == ["mine"]
    assert project.score(intervals=False).systems[0].measures == first.systems[0].measures
    project.setup.rename_label(None, "PER", "new name")
    project.gold.freeze("v2")
    assert lead_of(project.score(intervals=False)) == lead_of(first)


def test_kept_probabilities_of_merged_labels_add_up(project):
    answers = frozen_study(project, "category")
    project.score({item: {"NA": 0.3, "=sum": 0.3, "very good": 0.4} for item in answers})
    project.setup.merge_labels(None, "=sum", "NA")
    project.gold.freeze("v2")
    assert lead_of(project.score(intervals=False)) == 4 / 6


def test_a_table_of_ranks_is_kept_as_a_ranking(project, tmp_path):
    frozen_study(project, "relevance")
    [run] = written(tmp_path, run_csv="qid,docid,rank\nq1,d4,2\nq1,d0,1\nq1,d2,3\nq2,d3,1\n")
    assert lead_of(project.score(run)) == lead_of(project.score()) == approx((5 / 6 + 1 / 2) / 2)


def test_the_latest_version_is_the_default_and_is_named(project):
    answers = frozen_study(project, "category")
    project.gold.decide("i0", "=sum")
    project.gold.freeze("v2")
    latest, older = project.score(answers), project.score(answers, gold_version="v1")
    assert (lead_of(latest), lead_of(older)) == (5 / 6, 1)
    assert "'v2'" in notices(latest)["latest_gold_version"]
    assert not older.notices
    assert f"gold:{project.gold.version('v1').info.hash[:12]}" in older.signature


def test_one_split_is_scored_and_the_others_predictions_are_not_extra(project):
    answers = frozen_study(project, "category")
    project.gold.freeze("v2", split=(0.5, 0.0, 0.5))
    counts = project.score(answers, split="test").systems[0].counts
    assert counts["items"] == len(project.gold.version("v2").gold_items("test")) < 6
    assert counts["extra"] == 0


def test_gray_items_are_scored_against_their_votes(project):
    answers = frozen_study(project, "category")
    assert project.score(answers).systems[0].on_gray().value == approx(1 / 3)
    only_gold = {item: label for item, label in answers.items() if item not in GRAY}
    assert "no predictions" in project.score(only_gold).systems[0].on_gray().undefined


def test_a_gray_document_leaves_the_ranking(project):
    frozen_study(project, "relevance")
    run = {"q1": {"d6": 9, "d0": 8, "d2": 7}, "q2": {"d7": 9, "d3": 8, "d5": 7}}
    result = project.score(run)
    assert lead_of(result) == 1
    # At their median grade, both gray documents are partly relevant, and were ranked too high.
    assert project.score(run, measures="ndcg").systems[0].on_gray().value < 1


@pytest.fixture
def voted(project):
    votes = {"a": "xxxx", "b": "xxxy", "c": "yyyx", "d": "xxyy"}
    rows = [
        (item, f"w{n}", label) for item, labels in votes.items() for n, label in enumerate(labels)
    ]
    store(project, answers_of(task_of(labels="xy"), rows))
    project.gold.build("majority")
    project.gold.freeze("v1")
    return project


def test_people_and_systems_meet_the_same_targets(voted):
    people = voted.score(dict.fromkeys("abcd", "x")).people
    # On the tied item, the other three always outvote whoever is left out.
    assert (people.score.value, people.score.n) == (approx(10 / 16), 4)
    [system] = people.systems
    assert system.score.value == approx((4 + 4 + 0 + 2) / 16)
    assert system.difference.value == approx(0) and not system.significant


def test_a_system_without_the_gray_items_is_not_compared_with_people(voted):
    [system] = voted.score({"a": "x", "b": "x", "c": "y"}).people.systems
    assert system.difference.value is None and "gray" in system.score.undefined


def test_where_the_others_tie_an_answer_meets_each_of_their_votes(project):
    rows = [("a", annotator, label) for annotator, label in zip("uvw", "xxy", strict=True)]
    store(project, answers_of(task_of(labels="xy"), rows))
    project.gold.build("majority")
    project.gold.freeze("v1")
    assert project.score(["x"]).people.score.value == approx((0.5 + 0.5 + 0) / 3)


def test_a_control_item_counts_for_people_with_some_of_its_answers(project):
    rows = [("control", f"w{n}", "x") for n in range(300)]
    rows += [("a", f"w{n}", label) for n, label in enumerate("xxy")]
    store(project, answers_of(task_of(labels="xy"), rows))
    project.gold.build("majority")
    project.gold.freeze("v1")
    people = project.score(["x", "x"]).people
    assert (people.sampled, people.answers) == (True, 103)
    assert people.score.value == approx((1 + 1 / 3) / 2)


def test_a_kept_score_remembers_its_label(voted):
    voted.score({"a": 0.1, "b": 0.2, "c": 0.9}, positive="y")
    assert lead_of(voted.score()) == 1


def test_probabilities_meet_the_votes_of_gray_items_too(voted):
    said = {item: {"x": 0.75, "y": 0.25} for item in "abcd"}
    found = voted.score(said).systems[0].measures["vote_cross_entropy"]
    assert (found.value, found.n) == (approx(-(10 * np.log2(0.75) + 6 * np.log2(0.25)) / 16), 4)
    del said["d"]
    assert "gray" in voted.score(said).systems[0].measures["vote_cross_entropy"].undefined


def test_scores_by_agreement_and_by_field(voted):
    by = voted.score(dict.fromkeys("abc", "x"), by="agreement").by
    found = {part.name: part.scores[0].value for part in by.slices}
    assert found == {"all agree": 1, "two thirds or more agree": 0.5}
    with pytest.raises(InputError, match="no field 'genre', only 'agreement'"):
        voted.score({"a": "x"}, by="genre")


def test_a_project_needs_a_frozen_version(project):
    store(project, answers_of(task_of(labels="x"), [("a", "ana", "x")]))
    with pytest.raises(InputError, match="no gold version yet"):
        project.score(["x"])


def test_a_wrong_tag_is_listed_after_its_word(project):
    answers = frozen_study(project, "tokens") | {"i1": ["N", "V_S", "N", "N", "-"]}
    report = plain_text(project.score(answers, intervals=False), details=True)
    assert "Ana went {N -> V_S} to Paris 1 {N -> -}" in report
