import pytest

from annotool.model.errors import InputError
from annotool.model.values import Relation, Span
from tests.formats.saved import codes
from tests.formats.tools.readings import only_task


def pair(text, *lines, at="ann/d"):
    return {f"{at}.txt": text, f"{at}.ann": "".join(f"{line}\n" for line in lines)}


def test_fragments_are_never_stretched_over_their_gap(read):
    lines = ["T1\tLOC 0 5;16 23\tNorth America", "T2\tLOC 10 15;16 23\tSouth America"]
    reading = read(pair("North and South\nAmerica", *lines))
    spans = (Span(0, 23, "LOC", gaps=[(5, 16)]), Span(10, 23, "LOC"))
    assert only_task(reading) == {("d", "ann", spans)}


@pytest.mark.parametrize(
    ("text", "offsets"),
    [
        ("a\r\nb\r\nParis", "6 11"),
        ("a\r\nb\r\nParis", "4 9"),
        ("👍👍 in Paris", "8 13"),
        ("\ufeffI, a Paris", "6 11"),
        ("\ufeffI, a Paris", "5 10"),
    ],
)
def test_the_text_is_kept_as_it_is_and_offsets_are_made_to_fit(read, text, offsets):
    reading = read(pair(text, f"T1\tLOC {offsets}\tParis\r"))
    assert list(reading.items.texts) == [text]
    assert only_task(reading) == {("d", "ann", ((6, 11, "LOC"),))}


def test_relations_attributes_and_normalisations_are_answers(read):
    lines = ["R1\tOf Arg1:T2 Arg2:T1\t", "*\tSame T2 T1", "A1\tNeg T1", "M2\tLevel T2 High"]
    lines += ["N1\tReference T2 Wiki:Q5\thuman", "T1\tX 0 1\ta", "T2\tY 2 3\tb"]
    x, y = Span(0, 1, "X"), Span(2, 3, "Y")
    spans = (
        x._replace(attributes={"Neg": True}, relations=[Relation("Same", y, directed=False)]),
        y._replace(attributes={"Level": "High", "Wiki": "Q5"}, relations=[Relation("Of", x)]),
    )
    assert only_task(read(pair("a b", *lines))) == {("d", "ann", spans)}


def test_what_is_no_answer_is_counted(read):
    lines = ["R1\tOf Arg1:E1 Arg2:T1", "A1\tNeg E1", "E1\tGo:T1", "#1\tNote T1\tx"]
    reading = read(pair("a", "T1\tX 0 1\ta", *lines, ""))
    assert reading.account.left_out == {
        "relations that do not join two spans": 1,
        "attributes that are not of a span": 1,
        "events": 1,
        "notes on spans": 1,
    }


def test_a_summary_beside_the_export_is_passed_over(read):
    summary = '{"spans": {"ann": 1, "bob": 2}, "relations": {"ann": 0, "bob": 3}}'
    reading = read(pair("a", "T1\tX 0 1\ta") | {"counts.json": summary})
    assert reading.annotators == ["ann"]
    assert "files_passed_over" in codes(reading)


def test_an_empty_file_is_nothing_to_mark_unless_told_otherwise(read):
    files = pair("a", "T1\tX 0 1\ta", at="ann/news/d") | pair("a", at="bob/news/d")
    assert ("news/d", "bob", ()) in only_task(read(files))
    assert "empty_files" in codes(read(files))
    assert len(only_task(read(files, empty_lists="unseen"))) == 1


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (pair("a b", "T1\tX 0 1\ta", "T2\tX 0 1\tb"), r"d\.ann, line 2: .* should cover 'b'"),
        (pair("a b", "T1\tX one two\ta"), r"d\.ann, line 1: .* is not a brat annotation"),
        ({"ann/d.ann": "T1\tX 0 1\ta"}, r"d\.txt, is not beside it"),
        (pair("a", "T1\tX 0 1\ta") | pair("ab", "T1\tX 0 1\ta", at="bob/d"), "text"),
    ],
)
def test_files_that_do_not_fit_are_refused(read, files, cause):
    with pytest.raises(InputError, match=cause):
        read(files)
