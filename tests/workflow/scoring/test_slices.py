import annotool
from tests.scores import written


def sliced(folder, cells):
    rows = "".join(f"i{n},x,{cell}\n" for n, cell in enumerate(cells))
    [gold] = written(folder, gold_csv=f"id,label,Channel\n{rows}")
    result = annotool.score(gold, ["x"] * len(cells), by="channel", intervals=False)
    return [(part.name, len(part.rows)) for part in result.by.slices]


def test_spellings_of_a_value_make_one_slice(tmp_path):
    assert sliced(tmp_path, ["mail", "chat", "mail", "Mail "]) == [("mail", 3), ("chat", 1)]


def test_numbers_come_in_their_order(tmp_path):
    assert sliced(tmp_path, [10, 2, "", 10]) == [("2", 1), ("10", 2), ("(empty)", 1)]
