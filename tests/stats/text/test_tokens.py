import sys

from annotool.stats.text import tokens
from annotool.stats.text.tokens import coded, tokenize


def test_words_are_those_of_str_split_in_order_of_appearance(monkeypatch):
    monkeypatch.setattr(tokens, "CHARACTER_BATCH_SIZE", 10_000)
    spaces = [chr(point) for point in range(sys.maxunicode) if chr(point).isspace()]
    texts = [f"{space}a{space * 2}b\u200b\0{number}" for number, space in enumerate(spaces * 100)]
    texts += ["", " ", "last"]
    ours, plain = tokenize(texts), coded(map(str.split, texts))
    assert ours.vocabulary == plain.vocabulary
    assert ours.codes.tolist() == plain.codes.tolist()
    assert ours.offsets.tolist() == plain.offsets.tolist()


def test_half_a_character_does_not_stop_the_count():
    assert tokenize(["a \ud800 b"]).lengths.tolist() == [3]


def test_no_texts_have_no_tokens():
    assert len(tokenize([])) == 0
