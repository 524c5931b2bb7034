import pytest

from annotool.model.items import Items
from tests.projects import answers_of, store, task_of


@pytest.fixture
def study(project):
    """Sixty unanswered items, with a field that annotators must never see."""
    ids = [f"i{n}" for n in range(60)]
    items = Items(ids, [f"Text of {i}." for i in ids], {"truth": ["hidden-truth"] * 60})
    store(project, answers_of(task_of(labels="xyz"), [], items))
    return project
