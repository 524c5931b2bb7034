import sqlite3
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from annotool import Project
from annotool.model.errors import AnnotoolError
from annotool.storage import backups, sqlite
from annotool.workflow.safety import restore
from tests.projects import answers_of, rows_of, store, task_of

FIRST, SECOND = ("a", "A", "x"), ("b", "A", "y")


@pytest.fixture
def study(project):
    """One answer is backed up, and another is not."""
    store(project, answers_of(task_of(labels="xy"), [FIRST]))
    project.safety.backup()
    store(project, answers_of(task_of(labels="xy"), [SECOND]))
    return project


def answers_in(path):
    return rows_of(Project.open(path).answers())


def test_restoring_needs_force_and_keeps_what_it_replaces(study):
    with pytest.raises(AnnotoolError, match="force=True"):
        restore(study.location)
    for kept in ({FIRST, SECOND}, {FIRST}):
        assert answers_in(restore(study.location, force=True).kept) == kept
        assert answers_in(study.location) == {FIRST}


def test_a_damaged_or_deleted_project_is_restored(study):
    path = Path(study.location)
    path.write_bytes(remains := path.read_bytes()[:5000])
    assert restore(path, force=True).kept.read_bytes() == remains
    path.unlink()
    restore(path)
    assert answers_in(path) == {FIRST}


def test_a_backup_ends_sound_however_fast_people_save(study, monkeypatch):
    monkeypatch.setattr(sqlite, "COPY_STEP_PAGES", 1)

    def save_at_each_step(start):
        for step in count(start):
            study.setup.add_annotator(f"p{step}")
            yield step + 20

    monkeypatch.setattr(sqlite, "count", save_at_each_step)
    copy = Project.open(study.safety.backup().target)
    assert (copy.annotators, copy.safety.check().faults) == (study.annotators, [])
    assert len(copy.annotators) > 5


def test_rotation_keeps_the_latest_one_a_day_and_all_made_by_hand(tmp_path):
    names = [
        f"2026-03-{day:02}-{hour:02}0000-000000-routine"
        for day in range(1, 21)
        for hour in range(9, 21)
    ]
    spared = ["2025-01-01-090000-000000-by-hand", "my own copy"]
    for name in names + spared:
        (tmp_path / f"{name}.annotool").touch()
    backups.rotate(tmp_path)
    last_of_days = names[11::12][-backups.DAYS_KEPT :]
    assert {path.stem for path in tmp_path.iterdir()} == {*spared, *names[-10:], *last_of_days}


def test_a_routine_backup_waits_for_an_hour_and_a_change(study):
    def count_after_routine():
        study.safety.routine()
        return len(study.safety.backups().backups)

    assert count_after_routine() == 1
    study.safety.backups().backups[0].path.unlink()
    path = Path(study.safety.backup().target)
    path.rename(path.with_name("2020-01-01-090000-000000-routine.annotool"))
    assert count_after_routine() == 1
    study.setup.add_annotator("B")
    assert count_after_routine() == 2


@pytest.mark.parametrize(
    ("statement", "fault"),
    [
        ("DELETE FROM value", "point at rows that are gone"),
        ("UPDATE revision SET replaced_by = 1", "no current revision"),
        ("UPDATE revision SET state = 1", "at odds"),
        ("UPDATE value SET payload = '\"nothing\"'", "cannot be read"),
        ("DROP TABLE assignment", "is missing"),
    ],
)
def test_check_finds_damage(study, command, statement, fault):
    assert "is sound" in command("check", study.location).stdout
    with closing(sqlite3.connect(study.location, isolation_level=None)) as connection:
        connection.execute(statement)
    assert fault in command("check", study.location, status=1).stdout
