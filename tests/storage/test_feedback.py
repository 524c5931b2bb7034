from annotool import Project
from tests.desks import furnish, labelled_ids
from tests.projects import task_of


def test_controls_questions_and_replies_travel_between_project_and_package(project, tmp_path):
    furnish(project, task_of(labels="xy", file_order=True), texts=2).gold.decide("i1", "y")
    project.team.assign("A", controls=1)
    with Project.open(project.team.pack("A", tmp_path / "1.annotool").path) as package:
        package.desk("A").answer("x", note="Why?", question=True)
        assert labelled_ids(package.desk("A"), "y") == ["i1"]
        project.team.merge(package.location)
    assert project.team.status().annotators[0].controls[:2] == (1, 1)
    project.team.reply("i0", "Because.")
    with Project.open(project.safety.copy(tmp_path / "copy.annotool").target) as copy:
        assert copy.safety.check().sound
        with Project.open(copy.team.pack("A", tmp_path / "2.annotool").path) as package:
            assert [reply.text for reply in package.desk("A").news.replies] == ["Because."]
