import pytest

from annotool.model.errors import InputError
from tests.scores import frozen_study


def names(project):
    return [run.name for run in project.runs.list().runs]


def test_a_run_is_kept_once_and_another_output_gets_another_name(project):
    answers = frozen_study(project, "category")
    for system in (answers, answers, answers | {"i0": "=sum"}):
        result = project.score(system, names=["mine"], intervals=False)
    assert names(project) == ["mine", "mine (2)"]
    latest = project.runs.list().runs[-1]
    assert (latest.gold_version, latest.score.value) == ("v1", 5 / 6)
    assert (result.systems[0].name, result.signature) == (latest.name, latest.signature)


def test_a_refused_or_unkept_system_leaves_no_run(project):
    answers = frozen_study(project, "category")
    project.score(answers, keep=False)
    with pytest.raises(InputError):
        project.score(answers, {"unknown": "NA"})
    assert names(project) == []


def test_runs_are_removed_by_name(project):
    answers = frozen_study(project, "category")
    project.score(answers, answers, names=["a", "b"], intervals=False)
    with pytest.raises(InputError, match="no run 'c'"):
        project.runs.remove("a", "c")
    assert project.runs.remove("a") == 1
    assert names(project) == ["b"]


def test_a_run_keeps_the_columns_that_it_was_read_from(project, tmp_path):
    rows = "".join(f"{id},{label}\n" for id, label in frozen_study(project, "category").items())
    (path := tmp_path / "mine.csv").write_text(f"id,prediction\n{rows}")
    project.score(path, intervals=False)
    path.unlink()
    assert "'prediction'" in str(project.score(intervals=False).understood[-1])
