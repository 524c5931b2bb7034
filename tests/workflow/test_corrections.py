"""Everyday corrections never put an answer on other content, and never count anyone twice."""

import pytest
from sqlalchemy import event

from annotool import Project, Span
from annotool.model.errors import InputError
from annotool.workflow.desk import Sheet
from tests.projects import rows_of

TEXTS = "id,text\n1,The soup was cold\n2,Lovely staff\n"
CORRECTED = TEXTS.replace("cold", "cold.")
PAIRS = "id,premise,hypothesis,source\n1,It rains.,It is wet.,news\n"
LABELS = "item,annotator,label\n1,Ana,pos\n2,Ana,neg\n1,Bo,pos\n2,Bo,pos\n"
ROWS = {("1", "Ana", "pos"), ("2", "Ana", "neg"), ("1", "Bo", "pos"), ("2", "Bo", "pos")}


@pytest.fixture
def bring(project, tmp_path):
    def imported(content, name="file.csv", **options):
        (tmp_path / name).write_text(content)
        return project.import_data(tmp_path / name, **options)

    return imported


@pytest.fixture
def study(project, bring):
    bring(TEXTS, as_="items")
    project.setup.add_task("tone", labels=["pos", "neg"], file_order=True)
    return project


def refusal(step, *arguments, **options):
    with pytest.raises(InputError) as error:
        step(*arguments, **options)
    return error.value.code


def codes(result):
    return [notice.code for notice in result.notices]


def answer_all(project, name, value):
    desk = project.desk(name)
    while desk.item:
        desk.answer(value)


def answered_package(project, tmp_path, value):
    path = project.team.pack("Bo", tmp_path / "Bo.annotool").path
    with Project.open(path) as package:
        answer_all(package, "Bo", value)
    return path


def test_a_text_is_not_replaced_under_imported_gold(bring):
    bring('{"id": "1", "text": "We met Anna", "label": [[7, 11, "PER"]]}', "g.jsonl", as_="gold")
    assert refusal(bring, "id,text\n1,We all met Anna\n", as_="items") == "item_answered"


def test_a_shown_field_is_not_replaced_under_answers_but_a_hidden_one_is(project, bring):
    bring(PAIRS, as_="items")
    project.setup.add_task("nli", labels=["yes", "no"], fields=["premise", "hypothesis"])
    answer_all(project, "Ana", "yes")
    assert codes(bring(PAIRS.replace("news", "web"), as_="items")) == ["fields_changed"]
    project.setup.change_task(fields=["premise"])
    assert refusal(bring, PAIRS.replace("wet", "dry"), as_="items") == "item_answered"


def test_a_package_does_not_merge_onto_another_shown_field(project, bring, tmp_path):
    bring(PAIRS, as_="items")
    project.setup.add_task("nli", labels=["yes", "no"], fields=["premise", "hypothesis"])
    package = answered_package(project, tmp_path, "yes")
    bring(PAIRS.replace("wet", "dry"), as_="items", join="id")
    assert codes(project.team.merge(package)) == ["other_text"]
    assert not len(project.answers())


def test_answers_to_an_old_text_are_history_and_the_package_can_be_replaced(study, bring, tmp_path):
    package = answered_package(study, tmp_path, "pos")
    bring(CORRECTED, as_="items")
    study.team.merge(package)
    [old] = study.history("1")
    assert (old.answer.value, old.outdated, old.current) == ("pos", True, False)
    study.team.pack("Bo", package, force=True)
    with Project.open(package) as again:
        assert again.desk("Bo").item.text == "The soup was cold."
        answer_all(again, "Bo", "neg")
    assert not study.team.merge(package).conflicts
    assert rows_of(study.answers()) == {("1", "Bo", "neg"), ("2", "Bo", "pos")}


@pytest.mark.parametrize("value", [7, 4])
def test_answers_on_another_scale_count_once_it_is_set_back(project, bring, tmp_path, value):
    bring(TEXTS, as_="items")
    project.setup.add_task("fluency", "rating", scale=(1, 7))
    package = answered_package(project, tmp_path, value)
    project.setup.change_task(scale=(1, 5))
    assert codes(project.team.merge(package)) == ["other_scale"]
    assert not len(project.answers())
    project.setup.change_task(scale=(1, 7))
    assert not project.team.merge(package).notices
    assert rows_of(project.answers()) == {("1", "Bo", value), ("2", "Bo", value)}
    assert len(project.history("1")) == 1
    assert refusal(project.setup.change_task, scale=(1, 9)) == "scale_in_use"


def test_a_desk_refuses_spans_of_an_old_text_and_shows_the_new_one(project, bring):
    bring("id,text\n1,Yesterday morning we met Anna in Paris\n", as_="items")
    project.setup.add_task("names", "spans", ["PER"])
    desk, spans = project.desk("Ana"), (Span(3, 9, "PER"),)
    desk.draft = Sheet({"names": spans}, note="check")
    bring("id,text\n1,We met Anna in Paris\n", as_="items")
    assert refusal(desk.answer, spans) == "item_changed"
    assert (desk.item.text, desk.draft) == ("We met Anna in Paris", Sheet(note="check"))
    desk.answer([Span(7, 11, "PER")])
    assert [entry.item_revision for entry in project.history("1")] == [1]


def test_a_desk_refuses_an_answer_on_an_old_scale(project, bring):
    bring(TEXTS, as_="items")
    project.setup.add_task("fluency", "rating", scale=(1, 7))
    desk = project.desk("Ana")
    project.setup.change_task(scale=(1, 5))
    assert refusal(desk.answer, 4) == "task_changed"


def test_redo_does_not_bring_an_answer_onto_a_new_text(study, bring):
    desk = study.desk("Ana")
    desk.answer("pos")
    desk.undo()
    bring(CORRECTED, as_="items")
    assert refusal(desk.redo) == "item_changed"
    assert not desk.can_redo


def test_a_skipped_item_comes_back_once_it_is_corrected(study, bring):
    study.desk("Ana").skip()
    bring(CORRECTED, as_="items")
    assert study.desk("Ana").item.id == "1"


def test_an_open_desk_saves_for_its_annotator_after_names_are_swapped(study):
    desk = study.desk("Ana")
    study.setup.rename_annotator("Ana", "Anna")
    study.setup.rename_annotator(study.setup.add_annotator("Bo"), "Ana")
    desk.answer("pos")
    assert rows_of(study.answers()) == {("1", "Anna", "pos")}


def test_renumbered_rows_are_refused_or_joined_by_text(project, bring):
    def sheet(numbers):
        rows = (f"{n},Thing {k},{'xy'[k % 2]},{'xy'[k % 2]}\n" for n, k in enumerate(numbers, 1))
        return "id,text,A,B\n" + "".join(rows)

    bring(sheet(range(1, 11)))
    before, shorter = rows_of(project.answers()), sheet([1, 2, 3, 4, 5, 6, 8, 9, 10])
    assert refusal(bring, shorter) == "other_text"
    bring(shorter, join="text")
    assert rows_of(project.answers()) == before


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Would buy again", "id_collision"),
        ("Lovely staff", "item_renumbered"),
    ],
)
def test_an_id_does_not_pass_to_another_text_unasked(study, bring, text, code):
    assert refusal(bring, f"id,text\n1,{text}\n", as_="items") == code
    bring(f"id,text\n1,{text}\n", as_="items", join="id")
    assert study.item("1").text == text


def test_the_right_file_again_undoes_a_wrong_one(project, bring):
    for content in (LABELS, LABELS.replace("1,Ana,pos", "1,Ana,neg"), LABELS):
        bring(content)
    assert rows_of(project.answers()) == ROWS


def test_former_names_of_annotators_and_tasks_still_import(project, bring):
    bring(LABELS, task="tone")
    project.setup.rename_annotator("Ana", "Anna")
    project.setup.change_task(name="sentiment")
    assert bring(LABELS, task="tone").summary.startswith("Nothing new")
    assert (project.annotators, len(project.tasks)) == (["Anna", "Bo"], 1)
    assert refusal(project.desk, "Ana") == "annotator_renamed"


def test_a_name_given_at_an_import_holds_for_the_same_file_again(project, bring):
    bring(LABELS, annotator_names={"Ana": "Anna"})
    assert "earlier_names" in codes(bring(LABELS))
    assert project.annotators == ["Anna", "Bo"]


@pytest.mark.parametrize(("names_as", "label"), [("now", "pos"), ("before", "neg")])
def test_swapped_labels_stay_swapped_and_a_new_file_is_asked_about(project, bring, names_as, label):
    bring(LABELS)
    for old, new in (("pos", "spare"), ("neg", "pos"), ("spare", "neg")):
        project.setup.rename_label(None, old, new)
    swapped, more = rows_of(project.answers()), "item,annotator,label\n3,Ana,pos\n3,Bo,neg\n"
    bring(LABELS)
    assert rows_of(project.answers()) == swapped
    assert refusal(bring, more) == "ambiguous_names"
    bring(more, names_as=names_as)
    assert ("3", "Ana", label) in rows_of(project.answers())


def test_one_person_in_two_copies_stays_one_whatever_is_renamed(study, tmp_path):
    study.safety.copy(tmp_path / "copy.annotool")
    answer_all(study, "Ana", "pos")
    with Project.open(tmp_path / "copy.annotool") as copy:
        copy.desk("ana").answer("pos")
        study.team.merge(copy.location)
        answer_all(copy, copy.setup.rename_annotator("ana", "Annie"), "pos")
        study.team.merge(copy.location)
    assert (study.annotators, len(study.answers())) == (["Ana"], 2)


def test_a_brat_export_reads_back_without_a_second_label(project, bring, tmp_path):
    row = '{"item": "1", "text": "Anna is here", "annotator": "A", "label": [[0, 4, "first name"]]}'
    bring(row, "spans.jsonl")
    (tmp_path / "brat").mkdir()
    project.export(tmp_path / "brat" / "A", format="brat")
    assert project.import_data(tmp_path / "brat").summary.startswith("Nothing new")


def test_the_queries_of_a_merge_grow_linearly_with_the_tasks(tmp_path):
    def queries(count):
        project = Project.create(tmp_path / f"{count}.annotool")
        (tmp_path / "items.csv").write_text(TEXTS)
        project.import_data(tmp_path / "items.csv", as_="items")
        names = [project.setup.add_task(f"t{n}", labels="x,y").name for n in range(count)]
        path = project.team.pack("B", tmp_path / f"B{count}.annotool").path
        Project.open(path).desk("B").answer(dict.fromkeys(names, "x"))
        made = []
        event.listen(project.database.backend.engine, "after_execute", lambda *_: made.append(1))
        project.team.merge(path)
        return len(made)

    assert queries(24) < 4 * queries(6)


def test_answers_can_be_iterated_and_framed(project, bring):
    bring(LABELS)
    answers = project.answers()
    assert {(row.item, row.annotator, row.value) for row in answers} == ROWS
    assert set(answers.to_frame().select("item", "annotator", "value").rows()) == ROWS
