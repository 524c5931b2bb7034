"""What the agreement facet of every kind must do."""

import json

import numpy as np
import pytest
from pytest import approx

from annotool.kinds import study_of
from annotool.model.agreement_settings import AgreementSettings
from annotool.model.items import Items
from annotool.reports.blocks import Cell, Chart, Matrix, Table
from tests.projects import answers_of, store, task_of

# The labels and three different values of each kind.
EXAMPLES = {
    "category": ("abc", ["a", "b", "c"]),
    "multilabel": ("abc", [["a", "b"], ["b", "c"], []]),
    "rating": (["low", "mid", "high"], ["low", "mid", "high"]),
    "relevance": ((), [0, 1, 3]),
    "spans": ("XY", [[(0, 3, "X"), (8, 13, "Y")], [(0, 7, "Y")], []]),
    "tokens": ("abc", ["a b a a c a", "b b c a c b", "c a b b c c"]),
    "preference": ((), ["A > B > C", "C > A = B", "B > C > A"]),
    "claim": ("ab", [("a", (0, 3), False), ("b", (0, 3), False), ("b", (4, 7), True)]),
    "text": ((), ["one two", "one too three", ""]),
}
MIXED = [(0, 0, 0), (1, 1, 0), (2, 2, 2), (0, 1, None), (1, 1, 1), (0, 2, 0), (1, None, None)]
ODD = {
    "no answers": [(None, None)],
    "no shared item": [(0, None), (None, 1)],
    "one item": [(0, 1)],
    "one value": [(0, 0, 0)] * 3,
    "only the empty value": [(2, 2)] * 3,
    "two of three share": [(0, 1, None), (1, 1, None), (None, None, 2)],
}


def answers(kind, table):
    labels, values = EXAMPLES[kind]
    ids = [f"i{n}" for n in range(len(table))]
    rows = [
        (item, f"annotator {who}", values[code])
        for item, codes in zip(ids, table, strict=True)
        for who, code in enumerate(codes)
        if code is not None
    ]
    items = Items(ids, ["one two three four five six"] * len(ids))
    return answers_of(task_of(kind, labels), rows, items)


def selections_in(block):
    match block:
        case Table():
            cells = [cell for row in block.rows for cell in row]
            assert all(isinstance(cell, Cell) for cell in cells)
            return [cell.selection for cell in cells]
        case Matrix():
            return [block.select(*cell) for cell in np.ndindex(block.cells.shape)]
        case Chart():
            return [series.select(n) for series in block.series for n in range(len(series.x))]
    return []


@pytest.mark.parametrize("table", [MIXED, *ODD.values()], ids=["mixed", *ODD])
def test_the_whole_report_can_be_made_and_opened(project, kind, table):
    store(project, answers(kind, table))
    result = project.agree(measures="all", details=True, gamma_samples=2)
    json.dumps(result.to_json(), allow_nan=False)
    assert all((found.value is None) == bool(found.undefined) for found in result.measures.values())
    for section in result.sections():
        for selection in (each for block in section.blocks() for each in selections_in(block)):
            assert set(selection.find().tolist()) <= set(range(len(table)))


def test_the_defaults_hold_the_headline_and_have_intervals(project, kind):
    store(project, answers(kind, MIXED))
    result = project.agree()
    assert result.counts == {"items": 7, "annotators": 3, "answers": 18, "shared_items": 6}
    found = result.measures[result.headline]
    assert found.low < found.value < found.high
    assert result.disputed.find().tolist() == [1, 3, 5]


def test_perfect_agreement_is_1_but_not_certain(project, kind):
    store(project, answers(kind, [(0, 0), (1, 1), (2, 2)] * 4))
    for name, found in project.agree().measures.items():
        assert found.value == approx({"wer": 0, "chrf": 100}.get(name, 1)), name
        assert found.high - found.low > 0.01, name


def test_closeness_is_symmetric_and_1_only_for_equal_values(kind):
    study = study_of(answers(kind, MIXED), AgreementSettings())
    first, second = np.indices((3, 3)).reshape(2, -1)
    closeness = study.closeness(first, second).reshape(3, 3)
    assert closeness == approx(closeness.T)
    assert ((closeness == 1) == np.eye(3)).all()
    assert closeness.min() >= 0


def test_a_part_measures_as_it_would_alone(kind):
    whole = study_of(answers(kind, MIXED), AgreementSettings())
    part = whole.on(whole.votes.where(whole.votes.item < 4))
    alone = study_of(answers(kind, MIXED[:4]), AgreementSettings())
    for name, measure in alone.measures().items():
        expected, _ = measure.estimate(intervals=False, seed=0)
        found, _ = part.measures()[name].estimate(intervals=False, seed=0)
        assert vars(found) == approx(vars(expected)), name
