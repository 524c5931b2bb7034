"""What every kind promises of its values."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotool.kinds import KINDS
from annotool.model.errors import InputError
from annotool.model.preferences import ranking_of
from tests.projects import answers_of, rows_of, store, task_of

LABELS = ["x", "a|b", " [1] ", "R&D", "1", "Ünï 中"]
LABEL = st.sampled_from(LABELS)
SPAN = st.tuples(st.integers(0, 5), st.integers(6, 9), LABEL)
RAW = {
    "category": LABEL,
    "multilabel": st.lists(LABEL),
    "rating": LABEL,
    "spans": st.lists(SPAN),
    "text": st.text(),
    "relevance": LABEL,
    "tokens": st.lists(LABEL, min_size=1),
    "preference": st.lists(st.integers(0, 3), min_size=2, max_size=30).map(
        lambda ranks: ranking_of(dict(enumerate(ranks)))
    ),
    "claim": st.tuples(LABEL, st.just((0, 4)), st.booleans()),
}
EXAMPLES = {
    "category": "x",
    "multilabel": ["x", "R&D"],
    "rating": "x",
    "spans": [(0, 4, "x"), (0, 4, "R&D")],
    "text": "x\r\n\u00a0😀",
    "relevance": "x",
    "tokens": ["x", "R&D", "x"],
    "preference": "b>c = a",
    "claim": ("x", (0, 4), True),
}
# The kind's registration is the same for every example that Hypothesis draws.
with_fixture = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture
def kind(kind):
    return KINDS[kind]


def task_for(kind):
    return task_of(kind.name, LABELS if kind.uses_labels else ())


@with_fixture
@given(st.data())
def test_a_value_survives_a_cell_and_json(kind, data):
    task = task_for(kind)
    value = kind.check(task, data.draw(RAW[kind.name]), "0123456789")
    assert {kind.coerce(task, kind.to_cell(value))} == {value}
    assert kind.coerce(task, json.loads(json.dumps(value))) == value
    assert kind.describe(value, "0123456789")


@with_fixture
@given(st.data())
def test_joining_labels_gives_a_canonical_value(kind, data):
    task = task_for(kind)
    value = kind.coerce(task, data.draw(RAW[kind.name]))
    joined = kind.relabel(value, dict.fromkeys(LABELS, "x"))
    assert kind.coerce(task, joined) == joined
    assert set(kind.labels_in(joined)) == {"x" for _ in kind.labels_in(value)}


@pytest.mark.parametrize("raw", [None, {"a": 1}, float("nan"), [[1, 2]], [(3, 3, "x")]])
def test_nonsense_is_refused(kind, raw):
    with pytest.raises(InputError):
        kind.check(task_for(kind), raw)


def test_a_stored_value_follows_a_merge_of_labels(kind, project):
    answers = answers_of(task_for(kind), [("a", "A", EXAMPLES[kind.name])])
    store(project, answers)
    assert rows_of(project.answers()) == rows_of(answers)
    if kind.uses_labels:
        project.setup.merge_labels(None, "x", "R&D")
        assert list(kind.labels_in(project.answers().values[0])) == ["R&D"]


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_number_on_a_scale_survives_a_cell(number):
    rating = KINDS["rating"]
    assert rating.coerce(task_of("rating"), rating.to_cell(number)) == number


def test_a_span_must_lie_within_its_text():
    with pytest.raises(InputError, match="past the end"):
        KINDS["spans"].check(task_of("spans", "x"), [(0, 4, "x")], "a😀c")
