import numpy as np
import pytest

import annotool
from annotool import AnnotoolError

ROWS = [{"id": f"t{n}", "text": f"text {n}", "site": "ab"[n < 4]} for n in range(20)]


@pytest.fixture
def samples(project):
    annotool.sample(ROWS, 20, into=project, name="all")
    return project.samples


def test_a_sample_is_stored_with_its_design_and_chances(samples):
    drawn = samples.draw(4, "stratified", by="site", balanced=True, seed=7, name="pilot")
    stored = samples.get("pilot")
    assert (stored.design, stored.population) == (drawn.design, 20)
    np.testing.assert_array_equal(stored.items, drawn.indexes)
    np.testing.assert_allclose(stored.probabilities, [2 / 4, 2 / 4, 2 / 16, 2 / 16])
    assert stored.unequal
    assert not samples.get("all").unequal


def test_a_method_without_chances_stores_none(samples):
    assert samples.get(samples.draw(3, "normal").name).probabilities is None


def test_a_name_is_replaced_only_with_force(samples):
    with pytest.raises(AnnotoolError, match="already has a sample called 'all'"):
        samples.draw(3, name="all")
    samples.draw(3, name="all", force=True)
    assert [len(sample.items) for sample in samples.all()] == [3]


def test_removing_a_sample_leaves_its_items(project, samples):
    samples.remove("all")
    assert len(project.items) == 20
    with pytest.raises(AnnotoolError, match="no samples yet"):
        samples.get("all")
