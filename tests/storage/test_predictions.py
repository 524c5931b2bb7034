"""Predictions and suggestions, on a file and on PostgreSQL."""

import pytest
from sqlalchemy import update

from annotool import Project
from annotool.storage.integrity import faults_of
from annotool.storage.tables import prediction_set
from tests.desks import furnish
from tests.projects import task_of


def test_suggestions_go_out_in_a_package_and_come_back_on_record(project, tmp_path):
    furnish(project, task_of("category", ["x", "y"], "topic"), texts=12)
    project.models.add(["y"] * 12, name="m")
    project.models.suggest("m", blind_share=0.05)
    project.team.pack("ana", tmp_path / "ana.annotool")
    with Project.open(tmp_path / "ana.annotool") as package:
        desk = package.desk("ana")
        while desk.item:
            desk.answer(desk.suggestions or "x")
    project.models.remove("m")
    project.team.merge(tmp_path / "ana.annotool")

    effect = project.models.effect()
    assert (effect.models, effect.agreement.assisted.value) == (["m"], pytest.approx(1))


def test_check_finds_damaged_predictions(project):
    furnish(project, task_of("category", ["x", "y"], "topic"), texts=2)
    project.models.add(["x", "y"], name="m")
    assert not faults_of(project.database)
    with project.database.write() as tx:
        tx.execute(update(prediction_set).values(packed=b"torn"))
    assert len(faults_of(project.database)) == 1
