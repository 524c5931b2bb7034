"""Candidates are judged blind, and a ranking means the same candidates wherever it goes."""

import json
import re

import pytest
from pytest import approx

import annotool
from annotool import Project
from annotool.model.errors import InputError
from annotool.model.preferences import letter

SYSTEMS = {"zebra-7b": "Good", "quokka": "Fair", "narwhal-xl": "Poor"}
COUNT = 24


def text_of(system, n):
    return f"{SYSTEMS[system]} reply {n}"


def write_items(path, id="q{n}", systems=tuple(SYSTEMS), text=text_of):
    records = (
        {
            "id": id.format(n=n),
            "text": f"Question {n}",
            "candidates": [text(system, n) for system in systems],
            "systems": list(systems),
            "matchup": " vs ".join(systems),
        }
        for n in range(COUNT)
    )
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.fixture
def study(project, tmp_path):
    project.import_data(write_items(tmp_path / "items.jsonl"), kind="preference")
    return project


def by_quality(item):
    """The ranking of someone who reads the candidates on their screen."""
    quality = [list(SYSTEMS.values()).index(text[:4]) for text in item.fields["candidates"]]
    return " > ".join(letter(quality.index(place)) for place in range(len(quality)))


def rank_all(project, name, choose=by_quality):
    desk, seen = project.desk(name), []
    while desk.item:
        seen.append(desk.item)
        desk.answer(choose(desk.item))
    return seen


def ranked_in_package(project, name, path):
    project.team.pack(name, path)
    with Project.open(path) as package:
        rank_all(package, name)
    return path


def rankings(project):
    return set(project.answers().to_frame()["value"])


def names_in(data):
    return re.findall("(?i)zebra|quokka|narwhal", data)


def test_each_annotator_has_an_order_of_their_own_which_is_recorded(study):
    seen = {name: rank_all(study, name) for name in ("ana", "bo")}
    assert not names_in(repr(seen))
    assert rankings(study) == {"A > B > C"}
    orders = {
        (item.id, name): ", ".join("ABC"["GFP".index(t[0])] for t in item.fields["candidates"])
        for name, items in seen.items()
        for item in items
    }
    recorded = study.answers().to_frame().select("item", "annotator", "shown").rows()
    assert {(item, name): order for item, name, order in recorded} == orders
    assert len(set(orders.values())) > 3
    assert any(orders[item, "ana"] != orders[item, "bo"] for item, _ in orders)


def test_going_back_shows_the_answer_in_the_same_letters(study):
    rank_all(study, "ana")
    desk = study.desk("ana")
    for own in desk.answers():
        assert [*own.sheet.values.values()] == [by_quality(own.item)]
    assert not desk.answers(search="quokka")


def test_a_ranking_has_to_be_whole(study):
    with pytest.raises(InputError, match="Rank all 3"):
        study.desk("ana").answer("A > B")


def test_always_taking_the_first_is_found_as_position_bias(study):
    for name in ("ana", "bo"):
        rank_all(study, name, lambda item: "A > B > C")
    result = study.agree()
    assert result.preferences.position_bias.value == 1
    assert "position_bias" in [notice.code for notice in result.notices]


@pytest.mark.parametrize("id", ["q{n}", "q{n}-zebra-7b-quokka"])
def test_no_byte_of_a_package_names_a_system(project, tmp_path, id):
    project.import_data(write_items(tmp_path / "zebra-7b.jsonl", id), kind="preference")
    task = project.task().name
    project.setup.add_task("remark", kind="text", start_from="systems")
    predictions = dict.fromkeys(project.items.ids, "A > B > C")
    project.models.add(predictions, name="quokka", task=task)
    project.models.suggest("quokka", task=task)
    project.desk("ana", [task]).answer("A > B > C")
    path = project.team.pack("ana", tmp_path / "ana.annotool").path
    assert b"Good reply" in path.read_bytes()
    assert not names_in(path.read_bytes().decode("latin-1"))
    with Project.open(path) as package:
        first = {texts[0][:4] for texts in package.items.fields["candidates"]}
        assert len(first) > 1, "the order of the list would tell the systems"
        desk = package.desk("ana", [task])
        while desk.item:
            assert desk.suggestions.get(task) in (None, by_quality(desk.item))
            desk.answer(by_quality(desk.item))


def test_ids_that_name_a_system_are_not_packed(project, tmp_path):
    """Items that came before their task kept their ids."""
    project.import_data(write_items(tmp_path / "items.jsonl", "quokka/{n}"), as_="items")
    project.setup.add_task("best", kind="preference")
    desk = project.desk("ana")
    assert not names_in(desk.name_of(desk.item))
    with pytest.raises(InputError, match="quokka/0"):
        project.team.pack("ana", tmp_path / "ana.annotool")
    assert not (tmp_path / "ana.annotool").exists()


def test_a_shown_field_that_names_a_system_is_not_packed(study, tmp_path):
    study.setup.change_task(fields=["text", "matchup"])
    with pytest.raises(InputError, match="matchup"):
        study.team.pack("ana", tmp_path / "ana.annotool")


def test_rankings_and_orders_come_back_from_a_package(study, tmp_path):
    at_home = study.desk("ana").item
    path = ranked_in_package(study, "ana", tmp_path / "ana.annotool")
    for _ in range(2):
        study.team.merge(path)
        assert (len(study.answers()), rankings(study)) == (COUNT, {"A > B > C"})
    shown = dict(study.answers().to_frame().select("item", "shown").rows())[at_home.id]
    assert ["GFP"["ABC".index(own)] for own in shown.split(", ")] == [
        text[0] for text in at_home.fields["candidates"]
    ]
    with Project.open(study.team.pack("ana", tmp_path / "again.annotool").path) as package:
        for own in package.desk("ana").answers():
            assert [*own.sheet.values.values()] == [by_quality(own.item)]


def test_a_ranking_of_candidates_that_changed_meanwhile_never_counts_for_others(study, tmp_path):
    path = ranked_in_package(study, "ana", tmp_path / "ana.annotool")
    wrong = write_items(tmp_path / "wrong.jsonl", text=lambda *own: text_of(*own) + "!")
    study.import_data(wrong, kind="preference", join="id")
    study.team.merge(path)
    assert not len(study.answers())
    study.import_data(tmp_path / "items.jsonl", kind="preference", join="id")
    assert rankings(study) <= {"A > B > C"}
    study.team.merge(path)
    assert (len(study.answers()), rankings(study)) == (COUNT, {"A > B > C"})


def test_the_same_candidates_in_another_order_keep_their_rankings(study, tmp_path):
    rank_all(study, "ana")
    turned = write_items(tmp_path / "turned.jsonl", systems=list(SYSTEMS)[::-1])
    study.import_data(turned, kind="preference")
    assert (len(study.answers()), rankings(study)) == (COUNT, {"A > B > C"})
    assert {own[0] for own in study.items.fields["systems"]} == {"zebra-7b"}


def test_an_export_gives_the_same_figures(study, tmp_path):
    rank_all(study, "ana")
    rank_all(study, "bo", lambda item: "A = B > C")
    study.export(path := tmp_path / "answers.csv")
    assert annotool.agree(path).preferences == study.agree().preferences


def test_a_judge_is_scored_by_systems_whichever_side_they_are_on(project, tmp_path):
    header = "id,model_a,model_b,winner\n"
    (gold := tmp_path / "gold.csv").write_text(f"{header}1,x,y,model_a\n2,x,y,tie\n3,x,y,model_b\n")
    (judge := tmp_path / "judge.csv").write_text(
        f"{header}1,y,x,model_b\n2,y,x,tie\n3,y,x,model_b\n"
    )
    found = annotool.score(gold, judge, intervals=False).systems[0].measures
    assert found["pairwise_accuracy"].value == approx(2 / 3)
    assert found["decided_accuracy"].value == 1 / 2
