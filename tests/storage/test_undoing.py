"""The steps back that lean most on SQL, run again where `project` is also on a server."""

from tests.workflow.test_correcting import (
    spans,
    test_spans_move_where_that_is_certain_and_are_redone_where_not,
    test_started_work_is_neither_unassigned_nor_lost_with_its_batch,
)
from tests.workflow.test_history import (
    bring,
    study,
    test_a_freeze_is_undone_and_comes_back_with_its_hash,
    test_a_merge_is_undone_and_merging_again_brings_it_back,
    test_the_right_file_takes_the_ids_and_the_task_name_of_an_undone_one,
)

__all__ = [
    "bring",
    "spans",
    "study",
    "test_a_freeze_is_undone_and_comes_back_with_its_hash",
    "test_a_merge_is_undone_and_merging_again_brings_it_back",
    "test_spans_move_where_that_is_certain_and_are_redone_where_not",
    "test_started_work_is_neither_unassigned_nor_lost_with_its_batch",
    "test_the_right_file_takes_the_ids_and_the_task_name_of_an_undone_one",
]
