from annotool.model.answers import State
from annotool.storage import annotators, revisions
from tests.desks import furnish
from tests.projects import task_of


def test_only_ones_own_current_answers_and_skips_are_read_oldest_first(project):
    furnish(project, task_of(labels="xy", file_order=True), texts=4).desk("bob").answer("x")
    desk = project.desk("ann")
    desk.answer("x")
    desk.skip(note="why")
    desk.answer("x")
    desk.undo()
    desk.go_to(0)
    desk.answer("y", unsure=True)
    with project.database.read() as tx:
        ann = annotators.id_of(tx, "ann")
    full = revisions.in_full(project.database, ann)
    assert full["item_id"].tolist() == [1, 0]
    assert full["state"].tolist() == [State.SKIPPED, State.ANSWERED]
    assert (full["note"].tolist(), (full["unsure"] == 1).tolist()) == (["why", ""], [False, True])
