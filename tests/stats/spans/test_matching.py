from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.optimize import linear_sum_assignment

from annotool.model.values import Span
from annotool.stats.spans.columns import SpanColumns
from annotool.stats.spans.matching import exact_pairs, one_to_one, overlapping_pairs

spans = st.builds(
    lambda start, length, label: Span(start, start + length, label),
    st.integers(0, 9),
    st.integers(1, 5),
    st.sampled_from("XY"),
)
value = st.sets(spans, max_size=5).map(sorted)
rows = st.lists(st.tuples(value, value), min_size=1, max_size=4)


def columns_of(rows):
    return [SpanColumns.of(side, "XY") for side in zip(*rows, strict=True)]


def listed(pairs):
    return sorted(zip(pairs.a.tolist(), pairs.b.tolist(), strict=True))


@given(rows)
def test_pairs_are_those_that_comparing_every_two_spans_finds(rows):
    flat = [[(n, span) for n, row in enumerate(rows) for span in row[side]] for side in (0, 1)]
    alike = [
        ((i, j), a, b) for (i, (m, a)), (j, (n, b)) in product(*map(enumerate, flat)) if m == n
    ]
    assert listed(exact_pairs(*columns_of(rows))) == [pair for pair, a, b in alike if a == b]
    overlapping = [pair for pair, a, b in alike if a.start < b.end and b.start < a.end]
    assert listed(overlapping_pairs(*columns_of(rows))) == overlapping


def test_the_matching_is_the_best_also_when_it_is_solved_in_batches():
    generator = np.random.default_rng(0)

    def value():
        return sorted(
            {Span(start, start + 4, "X") for start in generator.integers(12, size=4).tolist()}
        )

    a, b = columns_of([(value(), value()) for _ in range(300)])
    pairs = overlapping_pairs(a, b)
    table = np.zeros((len(a.start), len(b.start)))
    table[pairs.a, pairs.b] = gain = generator.random(len(pairs.a))
    best = one_to_one(pairs, gain)
    assert len(pairs.a) > 1500
    assert len(set(best.a)) == len(set(best.b)) == len(best.a)
    assert table[best.a, best.b].sum() == approx(table[linear_sum_assignment(-table)].sum())
