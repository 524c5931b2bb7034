import random

import pytest

from annotool.model.errors import InputError
from tests.formats.saved import read, save


def tables(folder, names, seeds):
    """A wide table of ana's and ben's labels, and a long one in other spellings."""
    wide, long = (
        [draw.choices("xyz", k=2) for _ in range(200)] for draw in map(random.Random, seeds)
    )
    rows = (f"{n},{a},{b}\n" for n, (a, b) in enumerate(wide))
    save(folder, "item,ana,ben\n" + "".join(rows), "original.csv")
    rows = (
        f"{n},{name},{label.upper()}\n"
        for n, labels in enumerate(long)
        for name, label in zip(names, labels, strict=True)
    )
    save(folder, "item,annotator,label\n" + "".join(rows), "derived.csv")
    return folder


def test_a_copy_under_other_names_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"original.csv: It holds the same answers as .*derived"):
        read(tables(tmp_path, ["w1", "w2"], [1, 1]))


def test_a_copy_under_the_same_names_counts_once(tmp_path):
    assert read(tables(tmp_path, ["ana", "ben"], [1, 1])).account.kept == 400


def test_another_team_counts_too(tmp_path):
    assert read(tables(tmp_path, ["w1", "w2"], [1, 2])).account.kept == 800


def test_copies_without_a_header_are_annotators_even_with_added_remarks(tmp_path):
    for name, shift, remarks in ("ana", 0, ["why?", ""]), ("ben", 1, []), ("cy", 2, []):
        rows = [
            [str(n % 7), f"This is sentence number {n % 15}.", str((n + shift) % 3)]
            for n in range(30)
        ]
        rows[4] += remarks
        save(tmp_path, "".join(",".join(row) + "\n" for row in rows), f"{name}.csv")
    assert read(tmp_path).annotators == ["ana", "ben", "cy"]


def test_settings_beside_the_data_are_no_items(tmp_path):
    save(tmp_path, "item,A,B\n1,x,y\n2,y,y\n")
    save(tmp_path, '{"runs": [{"seed": 1}], "best": {"alpha": 0.5}}', "results.json")
    assert len(read(tmp_path).items) == 2


def test_beside_a_long_table_a_file_without_a_header_is_said_to_give_no_answers(tmp_path):
    save(tmp_path, "item,annotator,label\n1,ana,x\n1,ben,y\n")
    save(tmp_path, "1,This is one text.,4\n2,This is another text.,5\n", "cy.csv")
    reading = read(tmp_path)
    assert reading.annotators == ["ana", "ben"]
    assert "read_as_items" in [notice.code for notice in reading.notices]
