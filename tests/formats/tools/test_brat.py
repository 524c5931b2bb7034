import pytest

from annotool.model.errors import InputError
from tests.formats.saved import codes
from tests.formats.tools.readings import only_task


def pair(text, *lines, at="ann/d"):
    return {f"{at}.txt": text, f"{at}.ann": "".join(f"{line}\n" for line in lines)}


def test_fragments_are_never_stretched_over_their_gap(read):
    lines = ["T1\tLOC 0 5;16 23\tNorth America", "T2\tLOC 10 15;16 23\tSouth America"]
    reading = read(pair("North and South\nAmerica", *lines))
    assert only_task(reading) == {("d", "ann", ((0, 5, "LOC"), (10, 23, "LOC"), (16, 23, "LOC")))}
    assert "discontinuous_spans" in codes(reading)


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


def test_what_is_no_span_is_counted(read):
    lines = ["R1\tOf Arg1:T1 Arg2:T1", "*\tSame T1 T1", "A1\tNeg T1", "E1\tGo:T1", "#1\tNote T1\tx"]
    reading = read(pair("a", "T1\tX 0 1\ta", *lines, ""))
    assert reading.account.left_out == {
        "relations": 2,
        "attributes": 1,
        "events": 1,
        "notes on spans": 1,
    }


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
