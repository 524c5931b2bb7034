import pytest

from annotool.formats.tools.trec_columns import looks_like_qrels, parse_qrels
from annotool.model.errors import InputError

CLEAN = '07 0 doc#1 -1\n07 0 "b 2\n'


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN.replace(" ", "\t").replace("\n", "\r\n"),
        "  " + CLEAN.replace(" ", "   ").replace("\n", " \n "),
        "# judged in May\n\n" + CLEAN.replace("\n", ".0 further fields\n#\n"),
    ],
)
def test_ways_of_saving_give_the_same_grades(text):
    assert parse_qrels(text, "a").drop("line").rows() == [("07", "doc#1", -1), ("07", '"b', 2)]
    assert looks_like_qrels(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n1 0 a\n" + CLEAN, "line 2: The line is too short"),
        (CLEAN + "\n1 0 a high\n", "line 4: The grade 'high'"),
        (CLEAN + "1 0 a 0.5\n", "line 3: The grade '0.5'"),
        ("# nothing\n", "no line with a query"),
    ],
)
def test_a_bad_line_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_qrels(text, "a")
