import os
import sqlite3
import stat
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from annotool import Project
from annotool.model.errors import AnnotoolError
from annotool.model.task import Scale
from annotool.storage import backups, sqlite
from annotool.workflow.safety import restore
from tests.desks import furnish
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


def tamper(project, statement):
    with closing(sqlite3.connect(project.location, isolation_level=None)) as connection:
        connection.execute(statement)


def reasons(project):
    return [backup.reason for backup in project.safety.backups().backups]


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE gold_part SET packed = substr(packed, 1, length(packed) - 1)",
        "UPDATE gold_part SET packed = (SELECT min(packed) FROM gold_part)",
        "DELETE FROM gold_part WHERE digest = (SELECT min(digest) FROM gold_part)",
        "UPDATE gold_version SET manifest = '['",
    ],
)
def test_a_damaged_frozen_version_fails_the_check_and_is_not_restored(study, command, statement):
    study.gold.freeze("v1")
    command("check", study.location)
    tamper(study, statement)
    assert "'v1' no longer matches" in command("check", study.location, status=1).stdout
    study.safety.backup()
    assert "itself damaged" in command("restore", study.location, "--force", status=1).stderr


def test_check_names_the_item_whose_span_runs_past_its_text(project):
    furnish(project, task_of("spans", ["x"]), texts=["a long text"]).desk("A").answer([(2, 9, "x")])
    assert project.safety.check().sound
    tamper(project, "UPDATE item SET text = 'short'")
    [fault] = project.safety.check().faults
    assert "'i0'" in fault
    assert "past the end" in fault


def test_a_value_off_the_scale_fails_the_check_until_it_is_corrected(project):
    furnish(project, task_of("rating", scale=Scale(1, 5)), texts=1).desk("A").answer(4)
    tamper(project, "UPDATE value SET payload = '9.0'")
    assert "off the scale" in project.safety.check().summary
    desk = project.desk("A")
    desk.back()
    desk.answer(3)
    assert project.safety.check().sound


def test_imports_push_out_no_backup_from_before_a_destructive_step(study, monkeypatch):
    monkeypatch.setattr(backups, "LATEST_KEPT", 2)
    study.safety.before("merging labels")
    for name in "BCDE":
        study.safety.before("import")
        study.setup.add_annotator(name)
    assert reasons(study) == ["before import"] * 2 + ["before merging labels", "by hand"]


def test_imports_that_change_nothing_push_out_no_backup(study, tmp_path):
    (table := tmp_path / "labels.csv").write_text("item,annotator,label\na,A,y\nb,B,y\n")
    for _ in range(4):
        study.import_data(table)
    assert reasons(study) == ["before import"] * 2 + ["by hand"]


def test_a_backup_from_the_future_is_not_the_latest(study):
    [(path, *_)] = study.safety.backups().backups
    path.rename(path.with_name("0001-2999-01-01-090000-000000-routine.annotool"))
    study.safety.routine()
    restore(study.location, force=True)
    assert answers_in(study.location) == {FIRST, SECOND}


@pytest.mark.skipif(os.name != "posix", reason="permissions are POSIX modes")
def test_backups_are_as_private_as_the_project_and_a_link_stays_a_link(study, tmp_path):
    link = Path(study.location)
    real = link.rename(tmp_path / "real.annotool")
    link.symlink_to(real)
    real.chmod(0o600)
    study.safety.before("import")
    restored = restore(link, study.safety.backups().backups[-1].path, force=True)
    assert link.is_symlink()
    assert answers_in(real) == {FIRST}
    private = [real, restored.kept, study.safety.backups().backups[1].path, study.safety.folder]
    assert [stat.S_IMODE(path.stat().st_mode) for path in private] == [0o600] * 3 + [0o700]


def test_a_locked_project_is_not_replaced(study, monkeypatch):
    monkeypatch.setattr(sqlite, "BUSY_SECONDS", 0.01)
    with closing(sqlite3.connect(study.location, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(AnnotoolError) as error:
            restore(study.location, force=True)
    assert error.value.code == "project_locked"
    assert answers_in(study.location) == {FIRST, SECOND}
