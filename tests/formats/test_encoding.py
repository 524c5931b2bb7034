import pytest

from annotool.model.errors import InputError
from tests.formats.saved import read, save, votes

HEADER = "item,annotator,label\n"
FRENCH = ("José", "négatif", "Zoë", "très bien")
RUSSIAN = ("Иван", "положительный отзыв", "Ольга", "нейтральный")


def table(first, good, second, bad, items=20):
    return HEADER + "".join(f"{n},{first},{good}\n{n},{second},{bad}\n" for n in range(items))


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("euc_jp", ("田中", "肯定的な意見です", "佐藤", "どちらでもない")),
        ("koi8-r", RUSSIAN),
        ("cp1251", RUSSIAN),
        ("cp1252", FRENCH),
        ("utf-16-le", FRENCH),
        ("ascii", ("A", "\x1b[31merror\x1b[0m", "B", "hyphen\x02ation")),
    ],
)
def test_a_usual_encoding_needs_no_option(tmp_path, encoding, words):
    found = votes(read(save(tmp_path, table(*words).encode(encoding))))
    assert {("0", *words[:2]), ("0", *words[2:])} <= found


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("mac_roman", FRENCH),
        ("cp850", FRENCH),
        ("cp866", RUSSIAN),
        ("cp1254", ("Ayşe", "olumlu değil", "Ali", "olumlu")),
    ],
)
def test_an_encoding_in_doubt_is_read_rightly_or_offered(tmp_path, encoding, words):
    path = save(tmp_path, table(*words).encode(encoding))
    try:
        readings = [read(path)]
    except InputError as error:
        question = error
        readings = [read(path, **choice.options) for choice in question.choices]
        assert (question.code, question.line) == ("encoding_unsure", 2)
    assert any(("0", *words[:2]) in votes(reading) for reading in readings)


@pytest.mark.parametrize("items", [1, 200, 20_000])
def test_a_row_in_another_encoding_is_named(tmp_path, items):
    data = table(*FRENCH, items).encode() + "x,José,négatif\n".encode("cp1252")
    with pytest.raises(InputError) as error:
        read(save(tmp_path, data))
    assert (error.value.code, error.value.line) == ("wrong_encoding", 2 * items + 2)


def test_the_first_accent_may_come_late(tmp_path):
    text = table("A", "x", "B", "y", 20_000) + table(*FRENCH).replace(HEADER, "last")
    assert ("last0", "José", "négatif") in votes(read(save(tmp_path, text.encode("cp1252"))))
