import numpy as np
import pytest

from annotool.storage import snapshot
from tests.projects import answers_of, store, task_of


@pytest.mark.parametrize(
    "times",
    [[np.nan] * 5, [60] * 5, [60, 60, 60, 60, 90], [np.nan] * 4 + [60], [60] + [np.nan] * 4],
)
def test_votes_get_their_times_whether_or_not_they_share_one(project, times, monkeypatch):
    monkeypatch.setattr(snapshot, "_SCAN_SIZE", 2)
    rows = [(str(item), "A", "x") for item in range(5)]
    store(project, answers_of(task_of(labels="x", name="earlier"), rows))
    store(project, answers_of(task_of(labels="x"), rows, answered_at=np.array(times, float)))
    votes = snapshot.take_snapshot(project.database, "label").answers
    found = snapshot.with_times(project.database, votes).answered_at
    np.testing.assert_equal([np.nan] * 5 if found is None else found.tolist(), times)
