"""Weights and groups reach every measure of every kind, and studies survive a pickle."""

import pickle

import numpy as np
import pytest
from pytest import approx

from annotool.kinds import study_of
from annotool.model.agreement_settings import AgreementSettings
from annotool.stats.item_statistics import ItemDesign
from annotool.stats.significance import paired_test
from tests.kinds.test_agreement_contract import MIXED, answers
from tests.kinds.test_scoring_contract import SIZE, sides
from tests.scores import scored, values

COPIES = 6


def agreement(kind, table, design=None, intervals=False):
    study = study_of(answers(kind, table), AgreementSettings(gamma_samples=8))
    measures = (study.under(design) if design else study).measures()
    found = {name: m.estimate(intervals=intervals, seed=0)[0] for name, m in measures.items()}
    return {name: estimate for name, estimate in found.items() if estimate.value is not None}


def repeated(side, times):
    pairs = zip(side.items(), times, strict=True)
    return {f"{item}-{copy}": value for (item, value), count in pairs for copy in range(count)}


def test_in_agreement_a_weight_is_a_repeated_item(kind):
    table, weights = MIXED * 20, np.tile([1, 4, 1, 3, 1, 2, 1], 20)
    weighted = agreement(kind, table, ItemDesign(weights=weights.astype(float)))
    copied = agreement(kind, [table[n] for n in np.arange(len(table)).repeat(weights)])
    plain = agreement(kind, table)
    assert weighted.keys() == copied.keys()
    for name, found in weighted.items():
        # Corrections for small samples, and gamma's random shifts, differ a little.
        assert found.value == approx(copied[name].value, abs=0.02), name
        assert abs(found.value - copied[name].value) < abs(found.value - plain[name].value), name
        assert found.n == plain[name].n


def test_in_agreement_copies_in_one_group_are_no_new_evidence(kind):
    table = [row for row in MIXED * 4 for _ in range(COPIES)]
    groups = ItemDesign(groups=np.arange(len(table)) // COPIES)
    grouped, apart = (agreement(kind, table, design, True) for design in (groups, None))
    for name, found in grouped.items():
        assert found.value == approx(apart[name].value), name
        assert found.high - found.low > 1.7 * (apart[name].high - apart[name].low), name


def test_in_scoring_a_weight_is_a_repeated_item(kind):
    gold, system = sides(kind)
    weights = np.arange(SIZE) % 4 + 1
    copied = values(repeated(gold, weights), repeated(system, weights), kind=kind, measures="all")
    comparison = scored(gold, system, kind=kind, measures="all").comparison
    weighted = comparison.under(ItemDesign(weights=weights / 7)).estimates(list(copied), False, 0)
    assert {name: found.value for name, found in weighted.items()} == approx(copied)


def test_weights_reach_the_areas_under_curves():
    from sklearn.metrics import average_precision_score, roc_auc_score

    generator = np.random.default_rng(0)
    gold, weights = generator.integers(2, size=200), generator.uniform(0.01, 5, 200)
    scores = ((gold + 2 * generator.random(200)) / 3).round(1)
    comparison = scored(gold, scores).comparison.under(ItemDesign(weights=weights))
    found = comparison.estimates(["roc_auc", "pr_auc"], False, 0)
    assert found["roc_auc"].value == approx(roc_auc_score(gold, scores, sample_weight=weights))
    assert found["pr_auc"].value == approx(
        average_precision_score(gold, scores, sample_weight=weights)
    )


@pytest.mark.parametrize("grouped", [False, True])
def test_a_paired_test_swaps_whole_groups(kind, grouped):
    """One system is better on three items. That is chance, however often they are copied."""
    gold, system = sides(kind)
    wrong = np.flatnonzero(scored(gold, system, kind=kind).losses)[:3]
    better = system | {item: gold[item] for item in np.array(list(gold))[wrong]}
    times = [COPIES] * SIZE
    design = ItemDesign(groups=np.arange(SIZE).repeat(COPIES) if grouped else None)
    first, second = (
        scored(repeated(gold, times), repeated(side, times), kind=kind).comparison.under(design)
        for side in (better, system)
    )
    measure = first.headline[0]
    lead, p = paired_test(first.statistics(measure), second.statistics(measure), measure)
    assert lead.n == SIZE * COPIES
    assert p > 0.2 if grouped else p < 0.05


def test_a_study_that_was_measured_survives_a_pickle(kind):
    study = study_of(answers(kind, MIXED), AgreementSettings(gamma_samples=2))
    study.progress = lambda *report: None

    def measured(study):
        return [m.estimate(intervals=False, seed=0) for m in study.measures().values()]

    assert measured(study) == measured(pickle.loads(pickle.dumps(study)))


def test_a_comparison_that_was_measured_survives_a_pickle(kind):
    system = scored(*sides(kind), kind=kind)
    names = list(system.measures)
    breakdown = system.comparison.breakdown(names, False, 0)
    comparison, copied = pickle.loads(pickle.dumps((system.comparison, breakdown)))
    assert comparison.estimates(names, False, 0) == system.measures
    assert breakdown is None or copied.columns == breakdown.columns
