"""Each value is stored once, and comes back under its id however the ids are spread."""

import zlib

import numpy as np
import pytest
from sqlalchemy import inspect

from annotool.storage import tasks, values
from tests.projects import task_of

TEXTS = [f'text {number}, "ř"\n' for number in range(2_500)]


@pytest.fixture
def stored(project):
    with project.database.write() as tx:
        return tasks.add(tx, task_of("text"))


@pytest.mark.parametrize("ids", [[], [7], [0, 1, 2, 5, 6], [3, 2_400], range(0, 2_500, 2)])
def test_values_come_back_whatever_the_gaps(project, stored, ids):
    with project.database.write() as tx:
        assert values.ids_for(tx, stored, TEXTS).tolist() == list(range(len(TEXTS)))
    wanted = [TEXTS[number] for number in ids]
    assert values.read_many(project.database, stored, np.array(ids, int)) == wanted
    with project.database.read() as tx:
        assert values.read(tx, stored, [*ids[::-1], *ids]) == [*wanted[::-1], *wanted]


def test_values_with_one_checksum_stay_apart(project, stored):
    one, other = "plumless", "buckeroo"
    assert zlib.crc32(f'"{one}"'.encode()) == zlib.crc32(f'"{other}"'.encode())
    with project.database.write() as tx:
        assert values.ids_for(tx, stored, [one, other, one]).tolist() == [0, 1, 0]
        assert values.ids_for(tx, stored, ["new", other, "new"]).tolist() == [2, 1, 2]


def test_the_index_is_there_after_many_new_values_and_after_a_failure(project, stored, monkeypatch):
    monkeypatch.setattr(values, "BATCH_SIZE", 10)
    with project.database.read() as tx:
        before = inspect(tx).get_indexes("value")
    with monkeypatch.context() as patch:
        patch.setattr(values, "insert_columns", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError), project.database.write() as tx:
            values.ids_for(tx, stored, TEXTS)
    with project.database.write() as tx:
        values.ids_for(tx, stored, TEXTS)
    with project.database.read() as tx:
        after = inspect(tx).get_indexes("value")
    assert [index["name"] for index in after] == [index["name"] for index in before] != []
