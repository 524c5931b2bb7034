import re

import numpy as np
import pytest
from seqeval.metrics.sequence_labeling import get_entities

from annotool.formats.export.answers import write_answers, write_values
from annotool.formats.export.options import WriteOptions
from annotool.model.errors import InputError, OutputError
from annotool.model.items import Items
from tests.formats.saved import read, votes
from tests.projects import answers_of, rows_of, task_of


@pytest.fixture
def write(tmp_path):
    def run(name, *tasks, **options):
        written = write_answers(tmp_path / name, tasks, WriteOptions(**options))
        return written.path, {notice.code: notice.message for notice in written.notices}

    return run


def text_of(path):
    return path.read_bytes().decode()


def spans(text, *marks, item="d"):
    rows = [(item, annotator, own) for annotator, own in zip(["ann", "bob"], marks, strict=False)]
    return answers_of(task_of("spans"), rows, Items([item], [text]))


def grades(task, *rows, doc_ids=("d1", "d2")):
    items = Items(["a", "b"], None, {"query_id": [301, 301], "doc_id": doc_ids})
    return answers_of(task, rows, items)


DETAILED = answers_of(
    task_of(),
    [("1", "ann", "x"), ("1", "ann", "y"), ("2", "ann", None), ("2", "bob", "x")],
    Items(["1", "2"], ["one", "two"], {"Label": ["old", None]}),
    round=np.array([1, 2, 1, 1]),
    unsure=np.array([True, False, False, False]),
    note=np.array(["", "", "no idea", ""], dtype=object),
    seconds=np.array([1.5, np.nan, np.nan, np.nan]),
    answered_at=np.array([86400.0, np.nan, np.nan, np.nan]),
)


def test_a_long_table_holds_everything(write):
    path, notices = write("a.csv", DETAILED, with_text=True)
    assert text_of(path).splitlines() == [
        "item,annotator,label,task,kind,skipped,round,unsure,note,seconds,answered_at,text,field:Label",
        "1,ann,x,label,category,false,1,true,,1.5,1970-01-02T00:00:00Z,one,old",
        "1,ann,y,label,category,false,2,false,,,,one,old",
        "2,ann,,label,category,true,1,false,no idea,,,two,",
        "2,bob,x,label,category,false,1,false,,,,two,",
    ]
    assert not notices


def test_a_wide_table_counts_what_it_leaves_out(write):
    path, notices = write("a.csv", DETAILED, wide=True)
    assert text_of(path) == "item,ann,bob\n1,x,\n2,,x\n"
    assert "1 skip, 1 later-round answer, 1 unsure flag, 1 note" in notices["left_out"]


def test_a_crowd_is_too_wide(write):
    crowd = answers_of(task_of(), [(str(n), str(n), "x") for n in range(5001)])
    with pytest.raises(InputError, match="5,001 items by 5,001 annotators"):
        write("a.csv", crowd, wide=True)


def test_one_value_an_item(tmp_path):
    gold = answers_of(task_of("multilabel"), [("1", "gold", ["a", "b"]), ("2", "gold", None)])
    written = write_values(tmp_path / "a.csv", gold, {"confidence": np.array([0.75, np.nan])})
    assert text_of(written.path) == "item,label,confidence\n1,a|b,0.75\n2,,\n"


def test_an_item_without_a_value_is_counted_outside_a_table(tmp_path):
    gold = grades(task_of("relevance"), ("a", "gold", 2), ("b", "gold", None))
    written = write_values(tmp_path / "a.qrels", gold)
    assert text_of(written.path) == "301 0 d1 2\n"
    assert "1 item with no value" in written.notices[0].message


def test_conll_is_read_by_seqeval_with_the_same_tokens_for_everyone(write):
    answers = spans("Anti-Paris, New York.", [(5, 10, "LOC"), (12, 20, "LOC")], [(0, 10, "A B")])
    folder, notices = write("a", answers, format="conll-plain")
    (tokens, ann), (same, bob) = (
        zip(*map(str.split, text_of(folder / name).strip().splitlines()), strict=True)
        for name in ("ann.conll", "bob.conll")
    )
    assert tokens == same == ("Anti-", "Paris", ",", "New", "York", ".")
    assert get_entities(list(ann)) == [("LOC", 1, 1), ("LOC", 3, 4)]
    assert get_entities(list(bob)) == [("A_B", 0, 1)]
    assert list(notices) == ["renamed_labels"]


def test_conll_keeps_the_tokens_of_a_tokenised_text(write):
    path, _ = write("a.conll", spans("U.S. wins", [(0, 4, "LOC")]), format="conll")
    assert text_of(path) == "# sent_id = d\n# text = U.S. wins\nU.S.\tB-LOC\nwins\tO\n\n"


def test_every_line_of_a_default_conll_file_is_a_token(write):
    """spaCy's converter knows no comments, and takes each line's first and last word."""
    path, _ = write("a.conll", spans("U.S. wins", [(0, 4, "LOC")]))
    assert text_of(path) == "U.S.\tB-LOC\nwins\tO\n\n"


@pytest.mark.parametrize("line_end", "\v\f\x1c\x85\u2028\u2029")
def test_a_brat_annotation_is_one_line_for_every_parser(write, line_end):
    answers = spans(f"New{line_end}York", [(0, 8, "LOC")])
    folder, _ = write("a", answers, format="brat")
    assert text_of(folder / "ann" / "d.ann").splitlines() == ["T1\tLOC 0 3;4 8\tNew York"]
    assert votes(read(folder)) == rows_of(answers)


def test_brat_gets_types_that_it_allows_and_the_labels_come_back(write):
    labels = ["Persön", "first name", "first_name", "地名", "人名", "a|b", "---"]
    answers = spans("abcdefg", [(n, n + 1, label) for n, label in enumerate(labels)])
    folder, _ = write("a", answers, format="brat")
    types = [line.split()[1] for line in text_of(folder / "ann" / "d.ann").splitlines()]
    assert all(re.fullmatch("[A-Za-z0-9_-]+", name) for name in types)
    assert set(types) <= set(text_of(folder / "ann" / "annotation.conf").splitlines())
    assert "Person | Persön" in text_of(folder / "ann" / "visual.conf")
    assert votes(read(folder)) == rows_of(answers)


def test_a_sheets_cell_counts_an_emoji_as_two_characters(write):
    path, _ = write("a.xlsx", answers_of(task_of("text"), [("1", "ann", "👍" * 16_383)]))
    assert votes(read(path)) == {("1", "ann", "👍" * 16_383)}
    with pytest.raises(OutputError) as error:
        write("b.xlsx", answers_of(task_of("text"), [("1", "ann", "👍" * 20_000)]))
    assert error.value.code == "cell_too_long"


def test_overlaps_in_conll_are_refused_or_counted(write, tmp_path):
    answers = spans("Bank of France  x", [(8, 14, "LOC"), (0, 15, "ORG"), (15, 16, "GAP")])
    with pytest.raises(InputError, match="'LOC' span from 8 to 14"):
        write("a.conll", answers)
    assert not list(tmp_path.iterdir())
    path, notices = write("a.conll", answers, drop_overlaps=True)
    assert text_of(path).endswith("Bank\tB-ORG\nof\tI-ORG\nFrance\tI-ORG\nx\tO\n\n")
    assert set(notices) == {"overlaps_dropped", "spans_trimmed", "blank_spans"}


def test_brat_splits_a_span_at_line_ends_and_stays_in_its_folder(write):
    folder, _ = write("a", spans("👍 New\r\nYork", [(2, 11, "LOC")], item="../x"), format="brat")
    assert text_of(folder / "ann" / "%2E.%2Fx.ann") == "T1\tLOC 2 5;7 11\tNew York\n"
    assert text_of(folder / "ann" / "%2E.%2Fx.txt") == "👍 New\r\nYork"


def test_a_folder_with_files_is_never_replaced(write):
    write("a", spans("x", []), format="brat")
    with pytest.raises(OutputError, match="never replaced"):
        write("a", spans("x", []), format="brat", force=True)


def test_qrels_number_the_grades(write):
    task = task_of("relevance", ["off", "near", "exact"])
    path, notices = write("a.qrels", grades(task, ("a", "ann", "exact"), ("b", "ann", "off")))
    assert text_of(path) == "301 0 d1 2\n301 0 d2 0\n"
    assert "off = 0, near = 1, exact = 2" in notices["grades_numbered"]


def test_lines_stay_aligned(write):
    rows = [("1", "ann", "a\r\nb"), ("2", "ann", "c"), ("2", "bob", "d")]
    answers = answers_of(task_of("text"), rows, Items(["1", "2", "3"]))
    folder, notices = write("a.txt", answers)
    assert (text_of(folder / "ann.txt"), text_of(folder / "bob.txt")) == ("a b\nc\n", "\nd\n")
    assert set(notices) == {"lines_joined", "empty_lines", "unanswered"}


RELEVANCE = task_of("relevance")
BOTH = [("a", "ann", 1), ("b", "ann", 1)]


@pytest.mark.parametrize(
    ("name", "tasks", "options", "cause"),
    [
        ("a.conll", [DETAILED], {}, "holds spans tasks, and 'label' is a category task"),
        ("a.csv", [DETAILED, DETAILED], {"wide": True}, "holds one task"),
        ("a.conll", [spans("x", [])], {"wide": True}, "not a table"),
        ("a.conll", [spans(None, [])], {}, "'d' has no text"),
        ("a.conll", [spans("x y", [(0, 1, "A B"), (2, 3, "A_B")])], {}, "cannot be told apart"),
        ("a.qrels", [grades(RELEVANCE, ("a", "ann", 0.5))], {}, "0.5 is not one"),
        ("a.qrels", [grades(RELEVANCE, *BOTH, doc_ids=["d 1", "d"])], {}, "'a' has 'd 1'"),
        ("a.qrels", [grades(RELEVANCE, *BOTH, doc_ids=["d", "d"])], {}, "same query and document"),
        ("a.qrels", [answers_of(RELEVANCE, BOTH)], {}, "'query_id' of each item"),
        ("a", [spans("x", [], item="é" * 200)], {"format": "brat"}, "too long to name a file"),
    ],
)
def test_what_a_format_cannot_hold_is_refused(write, tmp_path, name, tasks, options, cause):
    with pytest.raises(InputError, match=cause):
        write(name, *tasks, **options)
    assert not list(tmp_path.iterdir())
