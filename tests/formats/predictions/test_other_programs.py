"""Gold and system files as pandas, R and the usual toolkits write them."""

import gzip

import pytest

from annotool.model.errors import InputError
from tests.formats.saved import save
from tests.scores import values, written

GOLD = "id,label\n1,a\n2,b\n3,a\n4,b\n"
RUN = "1 Q0 b 1 2.0 mine\n1 Q0 a 2 1.0 mine\n"


@pytest.mark.parametrize(
    ("gold", "system"),
    [
        (GOLD, ",pred\n0,a\n1,a\n2,a\n3,b\n"),
        (GOLD, ",0\n0,a\n1,a\n2,a\n3,b\n"),
        (GOLD, '"","x"\n"1","a"\n"2","a"\n"3","a"\n"4","b"\n'),
        (GOLD, "id,label,bert_pred\n1,a,a\n2,b,a\n3,a,a\n4,b,b\n"),
        (",label\n0,a\n1,b\n2,a\n3,b\n", ",pred\n3,b\n0,a\n1,a\n2,a\n"),
        (",label\n57,a\n3,b\n9,a\n1,b\n", ",pred\n0,a\n1,a\n2,a\n3,b\n"),
        ("text,label\nw,a\nx,b\ny,a\nz,b\n", "text,label\nz,b\nw,a\nx,a\ny,a\n"),
    ],
)
def test_three_of_four_are_right(tmp_path, gold, system):
    assert values(*written(tmp_path, gold_csv=gold, system_csv=system))["accuracy"] == 0.75


def test_a_slip_among_gold_ratings_is_named(tmp_path):
    gold, system = "id,score\n1,about 1.5\n2,3.25\n3,4.5\n", "id,score\n1,1.2\n2,3.3\n3,4.1\n"
    with pytest.raises(InputError, match=r"line 2: 'about 1.5' is not a number"):
        values(*written(tmp_path, gold_csv=gold, system_csv=system))


def test_the_gold_in_a_systems_file_is_not_scored_as_its_answers(tmp_path):
    system = "id,label,bert\n1,a,a\n2,b,a\n3,a,a\n4,b,b\n"
    files = written(tmp_path, gold_csv=GOLD, system_csv=system)
    with pytest.raises(InputError) as error:
        values(*files)
    assert error.value.code == "unclear_value_column"
    assert values(*files, **error.value.choices[0].options)["accuracy"] == 0.75


@pytest.mark.parametrize(
    ("gold", "system", "measure"),
    [
        ("a|b", "['a', 'b']", "accuracy"),
        ("['B-PER', 'O']", "['B-PER', 'O']", "f1"),
        ("[(0, 4, 'PER')]", "[(0, 4, 'PER')]", "f1"),
    ],
)
def test_lists_as_pandas_saves_them(tmp_path, gold, system, measure):
    gold, system = (f'id,label\n1,"{cell}"\n' for cell in (gold, system))
    assert values(*written(tmp_path, gold_csv=gold, system_csv=system))[measure] == 1


@pytest.mark.parametrize(
    ("name", "judgments"),
    [
        ("test.tsv", "query-id\tcorpus-id\tscore\n1\ta\t1\n"),
        ("qrels.dev.tsv", "1\t0\ta\t1\n"),
        ("qrels.gz", gzip.compress(b"1 0 a 1\n", mtime=0)),
    ],
    ids=["BEIR", "MS MARCO", "gzip"],
)
def test_judgments(tmp_path, name, judgments):
    assert values(save(tmp_path, judgments, name), save(tmp_path, RUN, "run.txt"))["map"] == 0.5
