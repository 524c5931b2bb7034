import pytest
from scipy import stats

from annotool.stats.resampling import student_quantile


def test_students_quantile_equals_scipys():
    freedoms = [*range(1, 60), 500, 10**6]
    found = list(map(student_quantile, freedoms))
    assert found == pytest.approx(stats.t.ppf(0.975, freedoms), abs=1e-7)
