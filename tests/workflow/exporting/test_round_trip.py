"""Export then import gives the same answers, for each kind and each format that can hold it."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from annotool import Project
from annotool.formats.detect import read_sources
from annotool.formats.export.answers import write_answers
from annotool.formats.export.options import WriteOptions
from annotool.formats.options import ReadOptions
from annotool.kinds import KINDS
from annotool.model.items import Items
from tests.projects import answers_of, rows_of, store, task_of

TABLES = ["csv", "tsv", "xlsx", "jsonl", "json", "parquet"]
WORDS = [
    *("=1+1", "'=1+1", "@home", "-1", "+", "NA", "null", "007", "7", "7.0", "1e3", "TRUE"),
    *("1234567890123456789", "yes", "Yes", "é", "e\u0301", "👍🏽", "a|b", "[1]", "a,b;c", '"', "#"),
    *("../up", "50%25", "_x000D_", "<r>b</r>", "O", "B-X", "-DOCSTART-", "你好"),
]
SPACED = [" padded ", "two\nlines", "cr\r\nlf", "\ttab", "no\u00a0break", "para\u2028graph"]
words, awkward = st.sampled_from(WORDS), st.sampled_from(WORDS + SPACED)
texts = st.lists(awkward, min_size=1, max_size=4).map(" ".join)
numbers = st.sampled_from([0, -1, 3, 0.1, 1 / 3, 1e-7, 2.5e20])
# Shrinking a failure would write and read thousands of files.
few = settings(max_examples=4, phases=[Phase.generate])


def any_spans(text):
    cuts = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted)
    return st.lists(st.tuples(cuts, awkward).map(lambda pair: (*pair[0], pair[1])), max_size=3)


@st.composite
def separate_spans(draw, text):
    """What CoNLL and brat can hold: no overlaps, no space at an edge or in a label."""
    cuts = sorted(draw(st.sets(st.integers(0, len(text)), max_size=5)))
    pairs = [(a, b) for a, b in pairwise(cuts) if text[a:b] == text[a:b].strip()]
    return [(a, b, draw(words)) for a, b in pairs]


VALUES = {
    "category": lambda text: awkward,
    "multilabel": lambda text: st.lists(awkward, max_size=3),
    "rating": lambda text: numbers,
    "spans": any_spans,
    "text": lambda text: texts | st.just(""),
    "relevance": lambda text: st.integers(-1, 3),
    "tokens": lambda text: st.lists(words, min_size=len(text.split()), max_size=len(text.split())),
    "preference": lambda text: st.sampled_from(["A > B", "B > A", "A = B"]),
}


@st.composite
def studies(draw, kind, values, ids=awkward, names=words, skips=True, complete=False):
    keys = draw(st.lists(ids, min_size=1, max_size=4, unique=True))
    people = draw(st.lists(names, min_size=2, max_size=3, unique=True))
    fields = {"query_id": ["q"] * len(keys), "doc_id": keys, "label": keys}
    items = Items(keys, [draw(texts) for _ in keys], fields)
    rows = [
        (key, person, draw(values(text) | st.none() if skips and row else values(text)))
        for row, (key, text) in enumerate(zip(keys, items.texts, strict=True))
        for person in people
        if complete or not row or draw(st.booleans())
    ]
    return answers_of(task_of(kind), rows, items)


def read_back(answers, format, reading=None, **options):
    with TemporaryDirectory() as folder:
        path = Path(folder, f"out.{format}")
        write_answers(path, [answers], WriteOptions(format=format, **options))
        [back] = read_sources([path], ReadOptions.of(**reading or {})).answers
    return back


def texts_of(answers):
    return {answers.items.ids[item]: answers.items.texts[item] for item in answers.item}


def test_every_kind_is_covered():
    assert VALUES.keys() == KINDS.keys()


@pytest.mark.parametrize("format", TABLES)
@pytest.mark.parametrize("kind", VALUES)
@few
@given(data=st.data())
def test_a_long_table(kind, format, data):
    answers = data.draw(studies(kind, VALUES[kind]))
    back = read_back(answers, format, with_text=True)
    assert (back.task.kind, rows_of(back)) == (kind, rows_of(answers))
    assert texts_of(back) == texts_of(answers)
    assert list(back.items.fields["label"]) == list(back.items.ids)


@pytest.mark.parametrize("format", ["csv", "parquet"])
@pytest.mark.parametrize("kind", VALUES)
@few
@given(data=st.data())
def test_a_wide_table(kind, format, data):
    """Nothing in it states the kind or marks a column, so the reader is told."""
    values = VALUES[kind] if kind != "text" else lambda text: texts
    # A whole column of ids like 7.0 is read as pandas' way of writing 7.
    ids = words.filter("7.0".__ne__)
    answers = data.draw(studies(kind, values, ids, st.sampled_from(["=ann", "bob", "Zoë"]), False))
    labels = sorted({label for value in answers.values for label in KINDS[kind].labels_in(value)})
    reading = {"kind": kind, "labels": labels or None, "missing": ()}
    reading["label_columns"] = answers.annotators
    back = read_back(answers, format, reading, wide=True, with_text=True)
    assert rows_of(back) == rows_of(answers)


@pytest.mark.parametrize("format", ["conll", "brat"])
@settings(few, max_examples=10)
@given(answers=studies("spans", separate_spans, skips=False))
def test_spans_outside_a_table(format, answers):
    back = read_back(answers, format)
    assert rows_of(back) == rows_of(answers)
    assert texts_of(back) == texts_of(answers)


@few
@given(answers=studies("relevance", VALUES["relevance"], ids=words, skips=False))
def test_qrels(answers):
    back = read_back(answers, "qrels")
    graded = {(item.removeprefix("q "), who, float(grade)) for item, who, grade in rows_of(back)}
    assert (back.task.kind, graded) == ("relevance", rows_of(answers))


@few
@given(answers=studies("text", lambda text: words, skips=False, complete=True))
def test_a_segment_a_line(answers):
    numbered = Items([str(n + 1) for n in range(len(answers.items))])
    back = read_back(answers, "lines", {"format": "lines"})
    assert rows_of(back) == rows_of(replace(answers, items=numbered))


@pytest.mark.parametrize("format", ["csv", "xlsx", "jsonl", "parquet"])
def test_a_project_with_several_tasks_and_every_detail(project, tmp_path, format):
    items = Items(["007", "7"], ["=👍 Paris", "NA"], {"note": ["of the item", None]})
    details = {
        "round": np.array([1, 2, 1]),
        "unsure": np.array([True, False, False]),
        "note": np.array(["", "-maybe\nnot", ""], dtype=object),
        "seconds": np.array([1.5, np.nan, 0.25]),
        "answered_at": np.array([1.7e9, 1.8e9, np.nan]),
    }
    for task, first, second in [
        (task_of("category", ["NA", "na"], "topic"), "NA", "na"),
        (task_of("spans", ["LOC"], "names"), [(3, 8, "LOC")], []),
        (task_of("rating", name="stars"), 1, 2.5),
    ]:
        rows = [("007", "ann", first), ("007", "ann", second), ("7", "bob", None)]
        store(project, answers_of(task, rows, items, **details))
    first = project.export(tmp_path / f"a.{format}", with_text=True).path
    with Project.create(tmp_path / "copy.annotool") as copy:
        copy.import_data(first)
        assert (
            copy.export(tmp_path / f"b.{format}", with_text=True).path.read_bytes()
            == first.read_bytes()
        )
    revisions = project.history("007", "topic")
    project.import_data(first)
    assert project.history("007", "topic") == revisions
