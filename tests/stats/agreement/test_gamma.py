from functools import cache
from itertools import combinations, product

import numpy as np
import pytest
from pytest import approx
from scipy.sparse import csc_array

from annotool.model.progress import silent
from annotool.stats.agreement.coefficient import Undefined
from annotool.stats.agreement.gamma import Continua, Dissimilarity, best_costs, best_packing, gamma
from annotool.stats.spans.columns import SpanColumns


def continua(documents):
    answers = [answer for document in documents for answer in document]
    return Continua(SpanColumns.of(answers, "XY"), np.array([len(each) for each in documents]))


def random_document(generator, annotators, most_spans, length=25):
    def span():
        start = int(generator.integers(length))
        return start, start + int(generator.integers(1, 9)), "XY"[generator.integers(2)]

    sizes = generator.integers(most_spans + 1, size=annotators)
    return tuple(tuple(sorted({span() for _ in range(size)})) for size in sizes)


def brute_force_cost(document, alpha, beta):
    def between(one, other):
        if one is None or other is None:
            return 1
        moved = abs(one[0] - other[0]) + abs(one[1] - other[1])
        lengths = one[1] - one[0] + other[1] - other[0]
        return alpha * (moved / lengths) ** 2 + beta * (one[2] != other[2])

    @cache
    def best(left):
        first = next((n for n, spans in enumerate(left) if spans), None)
        if first is None:
            return 0
        choices = [spans[:1] if n == first else (*spans, None) for n, spans in enumerate(left)]
        costs = []
        for group in product(*choices):
            rest = (
                tuple(s for s in spans if s != used)
                for spans, used in zip(left, group, strict=True)
            )
            pairs = [between(*pair) for pair in combinations(group, 2)]
            costs.append(sum(pairs) / len(pairs) + best(tuple(rest)))
        return min(costs)

    return best(document)


@pytest.mark.parametrize(("alpha", "beta"), [(1, 1), (3, 1), (0.2, 2)])
def test_the_best_alignment_is_that_of_brute_force(alpha, beta):
    generator = np.random.default_rng(int(10 * alpha))
    shapes = [(2, 5), (3, 4), (4, 3), (5, 2)] * 12
    documents = [random_document(generator, *shape) for shape in shapes]
    found = best_costs(continua(documents), Dissimilarity(alpha, beta), silent, "")
    assert found == approx([brute_force_cost(each, alpha, beta) for each in documents])


def test_whole_groups_are_chosen_where_halves_would_save_more():
    # Three groups in a ring, and a poor fourth that fits beside the second only.
    holds = csc_array(np.array([[1, 0, 1, 1], [1, 1, 0, 0], [0, 1, 1, 0]], dtype=float))
    assert best_packing(holds, np.array([2, 1.9, 2, 0.2])).tolist() == [1, 3]


def test_unrelated_annotators_have_a_gamma_near_0():
    generator = np.random.default_rng(3)
    documents = [random_document(generator, 2, 12, length=100) for _ in range(150)]
    found = gamma(continua(documents), np.full(150, 100), Dissimilarity(), samples=5).estimate()
    assert found.low < 0 < found.high < 0.1


def test_too_many_annotators_on_one_item_are_refused():
    answer = tuple((start, start + 9, "X") for start in range(0, 150, 10))
    with pytest.raises(Undefined, match="12 annotators"):
        gamma(continua([[answer] * 12]), np.array([150]), Dissimilarity(), samples=2)
