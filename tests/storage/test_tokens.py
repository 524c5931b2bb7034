"""Tokens and their tags in either database."""

from annotool import Project
from tests.scores import written
from tests.workflow.test_tokens import OTHER, TREEBANK


def test_tags_go_through_a_package_and_a_decision_into_the_file_they_came_from(project, tmp_path):
    project.import_data(*written(tmp_path, bo_conllu=OTHER))
    project.setup.change_task(labels=[*project.task().label_names, "AUX", "DET"], file_order=True)
    project.team.assign(["ana"], items=["s1", "s2"])
    with Project.open(project.team.pack_all(["ana"], tmp_path)[0].path) as package:
        desk = package.desk("ana")
        desk.answer("VERB PRON ADP DET NOUN PUNCT")
        desk.answer("AUX NUM NOUN")
        project.corrections.edit_item("s2", text="Son 10 000 euro")
        project.team.merge(package.location)
    project.gold.build("unanimous")
    for item in "s1", "s2":
        [dispute] = project.gold.explain(item).disputes
        project.gold.settle(item, dispute.name, annotator="ana")
    project.gold.freeze("v1")
    project.gold.export("v1", out := tmp_path / "gold.conllu")
    assert out.read_bytes() == TREEBANK.replace("euros", "euro").encode()
    assert not project.safety.check().faults
