import pytest

from annotool.formats.conll_columns import looks_like_conll, parse_conll
from annotool.model.errors import InputError

CLEAN = "EU NNP B-ORG\nacts VBZ O\n\n# # O\n5 CD O\n#tag NN B-MISC\n"
CONLLU = """\
# newdoc
# sent_id = fr-1
# text = Fin du 10 000.
1\tFin\tfin\tNOUN\t_\t_\t0\troot\t_\t_
2-3\tdu\t_\t_\t_\t_\t_\t_\t_\t_
2\tde\tde\tADP\t_\t_\t4\tcase\t_\t_
3\tle\tle\tDET\t_\t_\t4\tdet\t_\t_
4\t10 000\t10 000\tNUM\t_\t_\t1\tnmod\t_\t_
4.1\test\t_\tAUX\t_\t_\t_\t_\t_\t_

# sent_id = fr-2
# text = Oui,  #
1\tOui\toui\tINTJ\t_\t_\t0\troot\t_\tSpaceAfter=No
2\t,\t,\tPUNCT\t_\t_\t1\tpunct\t_\t_
3\t#\t#\tSYM\t_\t_\t1\tdep\t_\t_
"""


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN.replace(" ", "\t"),
        CLEAN.replace(" ", " \t  "),
        CLEAN.replace("\n", " \r\n"),
        CLEAN.replace("\n", "\r"),
        "\n\n" + CLEAN.replace("\n\n", "\n\t\n\n\n") + "\n\n",
        "-DOCSTART- -X- -X- O\n\n" + CLEAN.replace("\n\n", "\n-DOCSTART-\n"),
        "# a comment\n# made in May 2020\n" + CLEAN + "\n# the end\n",
    ],
)
def test_ways_of_saving_give_the_same_sentences(text):
    conll = parse_conll(text, "a")
    assert conll.texts == ["EU acts", "# 5 #tag"]
    assert conll.column(conll.tag_column("", dict)).to_list() == ["B-ORG", "O", "O", "O", "B-MISC"]
    assert conll.ids == ["1", "2"]
    assert looks_like_conll(text)


def test_conllu_has_words_but_no_ranges_or_empty_nodes():
    conll = parse_conll(CONLLU, "a")
    assert conll.ids == ["fr-1", "fr-2"]
    assert conll.texts == ["Fin de le 10 000", "Oui,  #"]
    assert conll.column(conll.tag_column("", dict)).to_list()[:4] == ["NOUN", "ADP", "DET", "NUM"]
    assert [part[4:].tolist() for part in conll.offsets()] == [[0, 3, 6], [3, 4, 7]]
    assert conll.lines.tolist() == [4, 6, 7, 8, 13, 14, 15]


def test_a_first_column_of_positions_is_not_the_token():
    assert parse_conll("1 New B-X\n2 York I-X\n\n1 Go O\n", "a").texts == ["New York", "Go"]


def test_tabs_allow_spaces_in_a_token():
    assert parse_conll("New York\tB-X\nis\tO\n", "a").tokens.to_list() == ["New York", "is"]


def test_a_short_line_is_named():
    with pytest.raises(
        InputError, match="a, line 5: The line has 2 columns, and the others have 3"
    ):
        parse_conll(CLEAN.replace("5 CD", "5"), "a")


@pytest.mark.parametrize("text", ["", "item\tlabel\n1\tA\n", "a b\n\nc d\n", "301 0 FT-1 1\n"])
def test_other_files_are_not_taken_for_conll(text):
    assert not looks_like_conll(text)
