"""Retiring and editing items, excluding, unassigning, archiving, and retiring labels."""

import pytest

from annotool import Project, Relation, Span, corpus, sample
from annotool.kinds import kind_named
from annotool.model.items import Item
from tests.projects import rows_of
from tests.workflow.test_history import (
    answer,
    bring,
    codes,
    figures,
    package_with,
    refused,
    study,
)

__all__ = ["bring", "study"]

TEXT = "We met Anna in Pariss"
ANNA, PARIS = Span(7, 11, "PER"), Span(15, 21, "LOC")


@pytest.fixture
def spans(project, bring):
    bring(f"id,text\n1,{TEXT}\n", as_="items")
    project.setup.add_task("names", "spans", ["PER", "LOC"])
    answer(project, "Ana", "1", [ANNA])
    answer(project, "Bo", "1", [ANNA, PARIS])
    return project


def desk_ids(project, name):
    desk, ids = project.desk(name), set()
    while desk.item:
        ids.add(desk.item.id)
        desk.skip()
    return ids


def test_a_retired_item_counts_nowhere_and_frozen_gold_keeps_it(study, tmp_path):
    study.gold.decide("3", "pos")
    frozen, before = study.gold.freeze("v1").version, figures(study)
    study.corrections.retire_items(["1", "3"])
    assert study.agree(intervals=False).to_json()["counts"]["items"] == 2
    counts = study.gold.freeze("v2").counts
    assert (counts["items"], counts["gold"], study.team.status().items) == (2, 2, 2)
    assert {item.id for item in sample(study, 4, keep=False).items} == {"2", "4"}
    assert corpus(study).to_json()["counts"]["tokens"] == 4
    study.export(tmp_path / "all.csv", wide=True, with_text=True)
    assert "Lovely" not in (tmp_path / "all.csv").read_text()
    assert study.gold.version("v1").info == frozen
    assert codes(study.corrections.restore_items(["1", "2", "3"])) == ["unchanged_items"]
    assert figures(study) == before
    study.corrections.retire_items("1")
    assert desk_ids(study, "Cy") == {"2", "3", "4"}


def test_labels_and_decisions_outlive_a_correction_unless_the_meaning_changes(study):
    study.gold.decide("3", "pos")
    before = figures(study)
    assert codes(study.corrections.edit_item("3", text="It was fine.")) == ["answers_kept"]
    assert figures(study) == before
    result = study.corrections.edit_item("3", text="It was not fine.", redo=True)
    assert codes(result) == ["answers_withdrawn", "decision_withdrawn"]
    assert not [row for row in rows_of(study.answers()) if row[0] == "3"]
    assert study.desk("Ana").item.text == "It was not fine."
    study.undo()
    assert (study.item("3").text, figures(study)) == ("It was fine.", before)


def test_spans_move_where_that_is_certain_and_are_redone_where_not(spans):
    spans.gold.decide("1", [ANNA])
    before = rows_of(spans.answers())
    spans.corrections.edit_item("1", text="We all met Anna in Paris")
    moved = (Span(11, 15, "PER"),)
    assert rows_of(spans.answers()) == {("1", "Ana", moved)}
    spans.gold.freeze("v1")
    assert spans.gold.version("v1").standing.references(0) == (moved,)
    assert (spans.desk("Ana").item, spans.desk("Bo").item.id) == (None, "1")
    assert refused(spans.gold.undo).code == "ruling_of_edit"
    undo = spans.undo(spans.log().operations[-2].id)
    assert (spans.item("1").text, rows_of(spans.answers())) == (TEXT, before)
    spans.undo(undo.id)
    answer(spans, "Bo", "1", moved)
    assert "1 answer by Bo" in str(refused(spans.undo, undo.undone.id))
    assert not spans.safety.check().faults


def test_gaps_attributes_and_relations_move_with_their_spans(spans):
    def marked(shift):
        target = Span(7 + shift, 11 + shift, "PER")
        gap, link = (2 + shift, 12 + shift), Relation("of", target)
        return Span(shift, 14 + shift, "LOC", [gap], {"sure": True}, [link]), target

    kind = kind_named("spans")
    assert kind.carry_over(marked(0), Item(0, "a", TEXT), Item(0, "a", f"Oh! {TEXT}")) == marked(4)


def test_answers_in_a_package_that_is_out_follow_a_correction(spans, tmp_path):
    sure = package_with(spans, tmp_path, "Cy", {"1": [ANNA]}, "cy.annotool")
    unsure = package_with(spans, tmp_path, "Di", {"1": [PARIS]}, "di.annotool")
    spans.corrections.edit_item("1", text="We all met Anna in Paris")
    assert codes(spans.team.merge(sure, unsure)) == ["other_text"]
    assert rows_of(spans.answers()) == {("1", n, (Span(11, 15, "PER"),)) for n in ("Ana", "Cy")}
    assert not spans.team.merge(sure, unsure).has_news
    assert not spans.safety.check().faults


def test_an_excluded_annotators_items_go_to_others(study, bring):
    bring("id,text\n5,Fine\n6,Bad\n", as_="items")
    study.team.assign(["Ana", "Bo"])
    before = figures(study)
    study.corrections.exclude("bo", reason="too fast", reassign_to=["Ana", "Cy"])
    assert study.corrections.excluded() == {"Bo": "too fast"}
    assert study.agree(intervals=False).to_json()["counts"]["answers"] == 4
    study.undo()
    assert figures(study) == before
    study.corrections.exclude("Bo", reassign_to=["Ana", "Cy"])
    assert desk_ids(study, "Cy") == set("123456")
    study.corrections.include("Bo")
    assert refused(study.corrections.include, "Bo").code == "not_excluded"


def test_started_work_is_neither_unassigned_nor_lost_with_its_batch(study):
    study.team.assign(["Cy", "Di"], per_item=2, items=["1"])
    study.team.assign(["Ana", "Bo", "Cy", "Di"], per_item=4, batch="second")
    answer(study, "Cy", "2", "pos")
    assert study.corrections.unassign(annotator="Cy", preview=True).count == 3
    assert study.corrections.unassign(batch="second", annotator="Di").count == 4
    assert "1 answered assignment" in str(study.undo(3).notices[0])
    assert ("2", "Cy", "pos") in rows_of(study.answers())
    assert [batch.name for batch in study.team.batches()] == ["second"]


def test_an_archived_task_can_be_named_but_is_on_no_desk(study, bring):
    study.setup.add_task("topic", labels=["food", "staff"])
    study.setup.archive_task("label")
    assert [task.name for task in study.desk("Ana").tasks] == ["topic"]
    assert len(study.answers("label")) == 8
    assert refused(study.setup.add_task, "label").code == "task_archived"
    study.setup.restore_task("label")
    assert len(study.tasks) == 2


def test_a_withdrawn_trial_answer_locks_nothing(project, bring):
    bring("id,text\n1,Cold soup\n", as_="items")
    project.setup.add_task("tone", labels=["pos", "neg"])

    def try_out(value):
        desk = project.desk("Lead")
        desk.answer(value)
        desk.undo()

    try_out("neg")
    project.setup.remove_label(None, "neg")
    project.setup.change_task(kind="rating", labels=[], scale=(1, 7))
    try_out(7)
    project.setup.change_task(scale=(1, 5))
    project.setup.change_task(kind="spans", labels=["PER"], scale=None)
    try_out([Span(0, 4, "PER")])
    bring("id,text\n1,Hi\n", as_="items", join="id")
    assert project.history("1") and not project.safety.check().faults
    project.setup.remove_annotator("Lead")
    project.setup.remove_task("tone")
    assert (project.tasks, project.annotators) == ([], [])


def test_a_retired_label_stays_in_agreement_and_out_of_gold(study):
    study.gold.decide("3", "neg")
    agreement = figures(study)[0]
    result = study.setup.retire_label(None, "neg")
    assert [use[:2] for use in result.answers if use.item == "3"] == [("3", "Bo")]
    assert codes(result) == ["label_in_answers", "label_in_decisions"]
    assert figures(study)[0] == agreement
    assert study.gold.accept(min_confidence=0).items == 0
    assert study.gold.freeze("v1").basis == {"unanimous": 1, "retired_label": 3}
    assert refused(answer, study, "Cy", "1", "neg").code == "label_retired"
    assert refused(study.gold.decide, "2", "neg").code == "label_retired"
    assert refused(study.setup.retire_label, None, "pos").code == "last_label"


def test_a_split_may_carry_on_the_old_name(study, tmp_path):
    before = figures(study)
    assert study.setup.split_label(None, "neg", ["neg", "angry"]).sent_back == 5
    assert study.task().retired_labels == {"neg (before the split)"}
    study.undo()
    assert figures(study) == before
    study.setup.split_label(None, "neg", ["neg", "angry"])
    for name in ("Ana", "Bo"):
        path = study.team.pack(name, tmp_path / f"{name}.annotool").path
        with Project.open(path) as package:
            desk = package.desk(name)
            while desk.item:
                desk.answer("angry")
        study.team.merge(path)
    assert study.gold.summary().basis == {"unanimous": 3, "tied": 1}
