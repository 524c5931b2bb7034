import pytest

from annotool.model.errors import InputError
from tests.formats.saved import read

SENTENCES = [f"the cat sat on mat {word}" for word in ("one", "two", "three", "four")]


@pytest.mark.parametrize(
    ("cells", "options", "kind"),
    [
        (["1", "2", "3", "4"], {}, "category"),
        (["1", "2", "3", "4"], {"level": "ordinal"}, "rating"),
        (["1", "2", "3", "4"], {"level": "nominal"}, "category"),
        (["1", "2.5", "3", "4"], {}, "rating"),
        (["1.1", "1.10", "3", "4"], {"kind": "category"}, "category"),
        (["Yes, a lot", "No", "No", "[unclear]"], {}, "category"),
        (["a|b", "c", "c", "c"], {"labels": "a|b,c"}, "category"),
        (["a, b", "a", "b", "b"], {}, "multilabel"),
        (["1,2", "1,2,3", "1", "3"], {}, "multilabel"),
        (['[[0, 2, "X"]]', "[]", "[]", "[]"], {}, "spans"),
        (SENTENCES, {}, "text"),
        (["Neither agree nor disagree", "Agree", "Agree", "Strongly agree"], {}, "category"),
    ],
)
def test_the_kind_that_values_point_to(cells, options, kind):
    [answers] = read([cells[:2], cells[2:]], **options).answers
    assert answers.task.kind == kind
    assert len(answers.values) == len(set(cells))


def test_found_labels_are_in_natural_order_and_declared_ones_in_theirs():
    rows = [["10", "9"], ["b", "A"]]
    assert read(rows).answers[0].task.label_names == ("9", "10", "A", "b")
    task = read(rows, labels="b,A,9,10,unused").answers[0].task
    assert (task.label_names, task.declared) == (("b", "A", "9", "10", "unused"), True)


def test_words_are_never_put_in_order_by_guessing():
    with pytest.raises(
        InputError, match=r"order of the labels 'high', 'low' is not known.*labels="
    ):
        read([["low", "high"]], level="ordinal")


def test_a_slip_among_ratings_is_refused():
    with pytest.raises(InputError, match="'3x' is not a number"):
        read([["1.5", "2"], ["2.5", "3x"]])
