import numpy as np
import pytest

from annotool.model.arrays import MISSING
from annotool.workflow.desk.queue import own_order


def turns(count, repeated=()):
    item = np.array([*range(count), *repeated], dtype=np.int64)
    return item, np.array([1] * count + [2] * len(repeated)), np.full(len(item), MISSING)


def test_added_items_leave_the_order_of_the_others_alone():
    few, many = (own_order("ann", *turns(n), file_order=False) for n in (50, 80))
    assert few.tolist() == many[many < 50].tolist()


@pytest.mark.parametrize("session_length", [1000, 7, 1])
def test_repeats_come_well_after_and_spread_out_however_often_one_resumes(session_length):
    item, round, done_at = turns(200, range(0, 200, 10))
    for start in range(0, len(item), session_length):
        session = own_order("ann", item, round, done_at, file_order=False)[start:][:session_length]
        done_at[session] = start + np.arange(len(session))
    first, second = done_at[:200:10], done_at[200:]
    assert sorted(done_at) == list(range(220))
    assert (second - first).min() >= 50
    assert (second < 200).sum() >= 8


def test_in_file_order_repeats_with_no_room_go_last_and_oldest_first():
    item, round, done_at = turns(10, [9, 8])
    order = own_order("ann", item, round, done_at, file_order=True)
    assert item[order].tolist() == [*range(10), 8, 9]
