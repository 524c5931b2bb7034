"""Values as columns behave as the plain lists that they stand for."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from annotool.kinds.spans.parts import SpanParts
from annotool.model.coded_tuples import CodedTuples
from annotool.model.columnar import concatenated, ranked, taken
from annotool.model.parts import GRAY_LABEL
from annotool.model.values import Span, SpanList, are_plain, joined_spans
from annotool.storage.values import json_list, json_texts

PARTS = SpanParts()
stretches = st.tuples(st.integers(0, 12), st.integers(1, 4)).map(lambda s: (s[0], sum(s)))
labels = st.sampled_from("BA")


def answers(most_fragments):
    spans = st.builds(Span.over, st.lists(stretches, min_size=1, max_size=most_fragments), labels)
    return st.lists(spans, max_size=4).map(joined_spans)


pairs = st.integers(1, 2).flatmap(lambda n: st.lists(st.tuples(answers(n), answers(n)), min_size=1))


def columns(values):
    coded = CodedTuples.of(values)
    return coded.as_sets(SpanList.of(coded.entries)) if are_plain(coded.entries) else coded


def characters(spans):
    return {n for span in spans for start, end in span.fragments for n in range(start, end)}


@given(st.lists(answers(1)), st.lists(answers(2)))
def test_joined_columns_have_the_distinct_values_of_the_lists(plain, rich):
    distinct, code = CodedTuples.of(concatenated(columns(plain), rich, columns(plain))).distinct()
    assert list(distinct) == list(dict.fromkeys([*plain, *rich]))
    assert list(taken(distinct, code)) == [*plain, *rich, *plain]


@given(st.lists(st.builds(Span.over, st.tuples(stretches), labels)), st.sampled_from([1, 2**40]))
def test_columns_of_spans_sort_as_spans_do(spans, scale):
    spans = [Span(start * scale, end * scale, label) for start, end, label in spans]
    ordered, place = ranked(SpanList.of(spans))
    assert (list(ordered), list(taken(ordered, place))) == (sorted(set(spans)), spans)


@given(pairs)
def test_parts_are_taken_out_of_their_own_value_only(pairs):
    values, others = zip(*pairs, strict=True)
    leaving = [(*value[::2], *other) for value, other in pairs]
    left = PARTS.without(columns(values), PARTS.split_all(leaving))
    assert list(left) == [tuple(s for s in own[1::2] if s not in other) for own, other in pairs]
    assert list(columns(values).union(columns(others))) == [joined_spans(a + b) for a, b in pairs]


@given(pairs)
def test_marks_cover_the_gray_characters_and_hide_the_spans_that_touch_them(pairs):
    values, gray = zip(*pairs, strict=True)
    marks = PARTS.marks(PARTS.split_all(columns(gray)), columns(values))
    outside, marked = (step(columns(values), marks) for step in (PARTS.outside, PARTS.marked))
    for n, (value, own) in enumerate(pairs):
        assert characters(marks[n]) == characters(own)
        assert np.sum([end - start for start, end, _ in marks[n]]) == len(characters(own))
        assert {span.label for span in marks[n]} <= {GRAY_LABEL}
        assert outside[n] == tuple(s for s in value if not characters([s]) & characters(own))
        assert marked[n] == tuple(sorted(outside[n] + marks[n]))


@given(st.lists(answers(1)), st.text(max_size=4))
def test_columns_are_stored_as_the_same_bytes_as_lists(values, label):
    values = [joined_spans(span._replace(label=label + span.label) for span in v) for v in values]
    assert json_list(columns(values)) == json_list(values)
    assert list(json_texts(columns(values))) == list(json_texts(values))
