from collections import Counter

import pytest

from annotool import Project
from annotool.model.errors import InputError


def work(project, name, most=1000, value="x"):
    """Label at the desk, and return the ids that it showed."""
    desk, shown = project.desk(name), []
    while desk.item and len(shown) < most:
        shown.append(desk.item.id)
        desk.answer(value, seconds=2)
    return shown


def added(result):
    return {share.name: share.added for share in result.annotators}


def test_each_item_reaches_that_many_desks(study):
    assert added(study.team.assign("A,B,C")) == {"A": 40, "B": 40, "C": 40}
    assert study.team.assign("A,B,C").added == 0
    seen = Counter(item for name in "ABC" for item in work(study, name))
    assert Counter(seen.values()) == {2: 60}


def test_an_overlap_doubles_that_share_alone(study):
    study.team.assign("A,B,C", overlap=0.25)
    assert study.team.assign("A,B,C", overlap=0.25, seed=5).added == 0
    seen = Counter(item for name in "ABC" for item in work(study, name))
    assert Counter(seen.values()) == {2: 15, 1: 45}


def test_the_seed_settles_who_gets_what(study, tmp_path):
    shares = []
    for n, seed in enumerate((1, 1, 2)):
        copy = Project.open(study.safety.copy(tmp_path / f"{n}.annotool").target)
        copy.team.assign("A,B,C", per_item=1, seed=seed)
        shares.append(set(work(copy, "A")))
    assert shares[0] == shares[1] != shares[2]


def test_more_annotators_an_item_than_there_are_is_refused(study):
    with pytest.raises(InputError, match="With 2 annotators"):
        study.team.assign("A,B", per_item=3)
    assert study.annotators == []


def test_what_someone_left_undone_goes_to_those_who_lack_it(study):
    study.team.assign("A,B,C")
    done = work(study, "C", most=10)
    assert study.team.reassign("C", "A,B").added == 30
    assert work(study, "C") == []
    seen = Counter(done + work(study, "A") + work(study, "B"))
    assert Counter(seen.values()) == {2: 60}


def test_an_item_that_nobody_else_can_take_stays_where_it_is(study):
    study.team.assign("A,B")
    assert [notice.code for notice in study.team.reassign("B", "A").notices] == ["nobody_left"]
    assert len(work(study, "B")) == 60


def test_only_open_disputes_get_another_opinion_and_only_one(study):
    study.team.assign("A,B")
    work(study, "A")
    disputed = work(study, "B", most=5, value="y")
    work(study, "B")
    study.gray.mark(disputed[:1], "unclear")
    assert study.team.ask_again("A,B,C,D").added == 4
    assert study.team.ask_again("A,B,C,D").added == 0
    assert sorted(work(study, "C") + work(study, "D")) == sorted(disputed[1:])


def test_repeats_come_up_twice_and_vote_once(study):
    study.team.assign("A")
    assert study.team.repeat("A", 0.1).added == 6
    assert study.team.repeat("A", 0.1).added == 0
    assert Counter(Counter(work(study, "A")).values()) == {1: 54, 2: 6}
    assert len(study.answers().votes()) == 60


def test_status_counts_each_persons_work(study):
    study.team.assign("A,B", per_item=1)
    work(study, "A", most=4)
    desk = study.desk("A")
    desk.answer("y", unsure=True, seconds=600)
    desk.skip()
    report = study.team.status().to_json()
    assert report["counts"] == {"items": 60, "annotators": 2, "answers": 5}
    names = ("done", "left", "skipped", "unsure", "seconds_an_item")
    assert [[person[name] for name in names] for person in report["annotators"]] == [
        [6, 24, 1, 1, 2],
        [0, 30, 0, 0, None],
    ]


def test_a_name_in_another_letter_case_is_the_same_person(study, tmp_path):
    answered = work(study, "ana", most=10)
    result = study.team.assign(["Ana", "ben", "BEN"])
    assert added(result) == {"ana": 60 - len(answered), "ben": 60}
    assert study.team.pack("ANA", tmp_path / "ana.annotool").annotator == "ana"
    assert list(study.annotators) == ["ana", "ben"]


def test_assigning_all_items_beside_a_sample_says_so(study):
    study.samples.draw(5, name="pilot")
    assert "all_items" not in {n.code for n in study.team.assign(["A"], sample="pilot").notices}
    assert "'pilot'" in {n.code: n.message for n in study.team.assign(["A"]).notices}["all_items"]


def test_one_string_of_names_is_not_read_letter_by_letter(study):
    assert added(study.team.assign("ana, ben")) == {"ana": 60, "ben": 60}


def test_someone_who_has_the_items_for_another_task_can_take_them_over(study):
    [first] = study.tasks
    study.setup.add_task("tone", labels="good,bad")
    study.team.assign("A", task="tone")
    study.team.assign("B", task=first.name)
    assert added(study.team.reassign("A", "B")) == {"B": 60}
    assert [task.name for task in study.desk("B").asked] == [first.name, "tone"]


def test_the_work_on_an_archived_task_is_not_handed_over(study):
    study.setup.add_task("tone", labels="good,bad")
    study.team.assign("A,B", task="tone")
    study.setup.archive_task("tone")
    assert study.team.reassign("A", "B").added == 0
    study.setup.restore_task("tone")
    assert [person.left for person in study.team.status().annotators] == [60, 60]
