import numpy as np
from rich.cells import cell_len

from annotool.reports.blocks import Matrix, Paragraph, Table
from annotool.reports.terminal import TextLayout, plain_text, printable
from tests.reports.showcase import AWKWARD, NOTICE, TABLE, Showcase


def text_of(*blocks, **options):
    return TextLayout(**options).text(Showcase(blocks))


def test_numbers_read_with_their_intervals_and_reasons():
    text = str(Showcase())
    assert "0.241 [0.220, 0.262]  12,000" in text
    assert "no item has two answers." in text
    assert "Undefined for 肯定的な: only one label was used." in text
    assert "Rows: gold. Columns: system." in text


def test_markup_stays_text():
    assert all(label in plain_text(Showcase()) for label in AWKWARD)


def test_control_characters_are_spelled_out():
    assert printable("a\x1b[2J\r\x9b\u202e\ud800\nb") == "a\\x1b[2J\\r\\x9b\\u202e\\ud800\nb"
    text = text_of(Table("\x1b", ["\x07"], [["two\nlines\x1b"]], "\x1b"), Paragraph("\x1b"))
    assert "\x1b" not in text
    assert "two lines\\x1b" in text


def test_wide_characters_keep_the_columns_straight():
    lines = text_of(TABLE).split("\n")
    assert len({cell_len(line) for line in lines if line.endswith(("12,000", " 3", "Items"))}) == 1


def test_a_detailed_section_is_named_and_waits_to_be_asked_for():
    assert "Methods" in plain_text(Showcase())
    assert "We computed alpha." not in plain_text(Showcase())
    assert "We computed alpha." in plain_text(Showcase(), details=True)


def test_a_result_of_one_sentence_has_no_title():
    class Saved(Showcase):
        def sections(self):
            return super().sections()[:1]

    assert str(Saved((Paragraph("Saved."),), notices=())) == "Saved."


def test_a_notice_shows_once():
    assert plain_text(Showcase((NOTICE,))).count(NOTICE.message) == 1


def test_a_long_table_is_cut_without_reading_the_rest():
    class Rows:
        def __len__(self):
            return 10**6

        def __getitem__(self, row):
            assert row < 40
            return [row]

    assert "The first 40 of 1,000,000 rows." in text_of(Table("Long", ["n"], Rows()))


def test_every_row_shows_on_request():
    rows = [[f"row {n}"] for n in range(50)]
    assert "row 49" in text_of(Table("", ["n"], rows), details=True)
    assert "row 49" in text_of(Table("", ["n"], rows, whole=True))


def test_a_large_matrix_is_cut_with_a_note():
    names = [str(n) for n in range(300)]
    text = text_of(Matrix("Pairs", "a", "b", names, names, np.full((300, 300), np.nan)))
    assert "The first 12 of 300 rows and 12 of 300 columns." in text
    assert "nan" not in text


def test_text_wraps_to_a_terminal_and_not_in_a_pipe():
    words = "word " * 25
    blocks = Table("", ["Text", "Number"], [[words, 0.5]]), Paragraph(words)
    narrow = text_of(*blocks, width=50)
    assert max(map(len, narrow.split("\n"))) <= 50
    assert narrow.count("word") == 50
    assert text_of(*blocks).count(words) == 2
