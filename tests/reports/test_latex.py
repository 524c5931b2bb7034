import re

from annotool.reports.blocks import Table
from annotool.reports.tables import latex
from tests.reports.showcase import TABLE


def test_text_stays_text():
    text = latex(TABLE)
    assert r"\$x\textasciicircum{}\$ [bold] & $-$0.750 [$-$0.900, $-$0.500] & 4 \\" in text
    assert r"\_a\textbar{}b\textbackslash{} & 0.500 & 7 \\" in text
    assert r"{}[a] 5\% b-\/-c !\textasciigrave{} \\" in latex(
        Table("", ["x"], [["[a] 5%\n\nb--c !`"]])
    )


def test_each_character_that_pdflatex_may_lack_has_a_stand_in():
    text = latex(Table("Of 好", ["é"], [["Да"], ["а"]]))
    assert r"\standin{Д}\standin{а}\standin{好}" in text
    assert r"\caption[{Of ?}]{Of 好.}" in text
    assert "standin" not in latex(Table("Of", ["é"], [["a"]]))


def test_a_large_table_comes_in_parts_that_hold_every_cell_once():
    cells = [[f"c{row}x{column}" for column in range(20)] for row in range(50)]
    rows = [[f"r{number}", *row] for number, row in enumerate(cells)]
    text = latex(Table("Large", ["name", *map(str, range(20))], rows))
    assert sorted(re.findall(r"c\d+x\d+", text)) == sorted(cell for row in cells for cell in row)
    assert (text.count("\nname & "), text.count("\nr49 & ")) == (4, 2)
    assert "Large. Part 4 of 4." in text


def test_long_texts_are_wrapped_and_fill_a_page_sooner():
    text = latex(Table("", ["item", "text"], [["a", "word " * 100]] * 4))
    assert text.count(r"\begin{tabular}{lp{22em}}") == 2
