"""Tables as Markdown, LaTeX and CSV, with every row and with the user's text kept as text."""

import csv
import io
import re
from collections.abc import Iterator, Sequence

from annotool.model import spreadsheet
from annotool.model.estimate import Estimate
from annotool.model.typed_text import evenly_spaced
from annotool.reports.blocks import Cell, Content, Matrix, Table
from annotool.reports.content import (
    content_of,
    content_text,
    interval_text,
    number_of,
    value_text,
)
from annotool.reports.excerpts import as_table, excerpt

_NEEDS = r"% Needs \usepackage{booktabs,graphicx} and, with pdfLaTeX, \usepackage[T1]{fontenc}"
_ESCAPES = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\textquotedbl{}",
    }
)
# Two of these in a row would be set as one dash or quotation mark.
_LIGATURE = re.compile(r"([-,'])(?=\1)")
# pdfLaTeX stops at a character for which it has no command called u8:CHARACTER.
_STAND_IN = r"""% pdfLaTeX prints ? for a character it lacks. XeLaTeX and LuaLaTeX use your font.
\def\standin#1{\ifdefined\Umathchar\else\ifcsname u8:\detokenize{#1}\endcsname\else
  \PackageWarning{annotool}{Printing ? for \detokenize{#1}}%
  \expandafter\def\csname u8:\detokenize{#1}\endcsname{?}\fi\fi}"""
_LINES_PER_PAGE = 36
_COLUMNS_PER_PAGE = 15
# A column of longer texts is wrapped, in about the room of this many characters.
_CHARACTERS_PER_LINE = 45
_WRAPPED = "p{22em}"

_Row = Sequence[str]


def latex(table: Table) -> str:
    """One too large for a page comes in parts, each with the header and the first column."""
    whole = excerpt(table)
    header, *rows = (
        [_cell(cell, table.decimals) for cell in row] for row in (table.columns, *whole.rows)
    )
    alignments = [
        _WRAPPED if max(map(_lines, column)) > 1 else "r" if numeric else "l"
        for numeric, *column in zip(whole.numeric, header, *rows, strict=True)
    ]
    step, others = _COLUMNS_PER_PAGE, range(1, len(header))
    column_sets = [[0, *others[at : at + step]] for at in range(0, len(others) or 1, step)]
    parts = [
        [[row[n] for n in columns] for row in (alignments, header, *page)]
        for page in _pages(rows)
        for columns in column_sets
    ]
    caption = " ".join([table.title and f"{table.title}.", table.caption, *whole.reasons])
    if len(parts) == 1:
        return f"{_NEEDS}\n{_float(parts[0], table.title, caption)}"
    floats = (
        _float(part, table.title, f"{caption} Part {number} of {len(parts)}.")
        for number, part in enumerate(parts, 1)
    )
    # LaTeX holds only some dozens of tables that wait for a page.
    return f"{_NEEDS}\n" + "\\clearpage\n".join(floats)


def _pages(rows: Sequence[_Row]) -> Iterator[list[_Row]]:
    page: list[_Row] = []
    filled = 0
    for row in rows:
        lines = max(map(_lines, row))
        if page and filled + lines > _LINES_PER_PAGE:
            yield page
            page, filled = [], 0
        page.append(row)
        filled += lines
    yield page


def _lines(cell: str) -> int:
    return 1 + len(re.sub(r"\\[a-z]+\{\}|[\\$]", "", cell)) // _CHARACTERS_PER_LINE


def _float(part: Sequence[_Row], title: str, caption: str) -> str:
    alignments, header, *rows = part
    # The list of tables is set where the stand-ins are not defined.
    listed = _escaped(title).encode("ascii", "replace").decode()
    lines = [
        r"\centering",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{''.join(alignments)}}}",
        r"\toprule",
        _row(header),
        r"\midrule",
        *map(_row, rows),
        r"\bottomrule",
        r"\end{tabular}}",
        rf"\caption[{{{listed}}}]{{{_escaped(caption)}}}",
    ]
    if rare := sorted(set(re.findall(r"[^\0-\xff]", "".join(lines)))):
        lines[:0] = [_STAND_IN, "".join(rf"\standin{{{character}}}" for character in rare)]
    return "\n".join([r"\begin{table}", *lines, r"\end{table}", ""])


def _row(cells: _Row) -> str:
    # The line before would take a leading bracket or star for its own option.
    guard = "{}" if cells[0].startswith(("[", "*")) else ""
    return f"{guard}{' & '.join(cells)} \\\\"


def _cell(cell: Content | Cell, decimals: int) -> str:
    text = _escaped(content_text(cell, decimals))
    return text if number_of(cell) is None else text.replace("-", "$-$")


def _escaped(text: str) -> str:
    plain = evenly_spaced(re.sub(r"[\0-\x1f\x7f-\x9f]", " ", text))
    return _LIGATURE.sub(r"\1\\/", plain.translate(_ESCAPES))


def table_text(block: Table | Matrix, format: str) -> str:
    """`format` is "md", "tex" or "csv"."""
    table = as_table(block) if isinstance(block, Matrix) else block
    return {"md": _markdown, "tex": latex, "csv": _csv}[format](table)


def _markdown(table: Table) -> str:
    part = excerpt(table)
    rows = [
        [_in_markdown(name) for name in table.columns],
        ["---:" if numeric else ":---" for numeric in part.numeric],
        *([_markdown_cell(cell, table.decimals) for cell in row] for row in part.rows),
    ]
    grid = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    title = table.title and f"### {_in_markdown(table.title)}"
    notes = map(_in_markdown, [*part.reasons, table.caption])
    return "\n\n".join(filter(None, [title, grid, *notes])) + "\n"


def _markdown_cell(cell: Content | Cell, decimals: int) -> str:
    text = content_text(cell, decimals)
    return _in_markdown(text) if isinstance(content_of(cell), str) else text


def _in_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$#]", r"\\\g<0>", _one_line(text))


def _one_line(text: str) -> str:
    return re.sub(r"[\s\0-\x1f\x7f]+", " ", text).strip()


def _csv(table: Table) -> str:
    """Numbers are unrounded, and an interval takes two columns of its own."""
    rows = excerpt(table).rows
    ranged = [any(interval_text(row[n]) for row in rows) for n in range(len(table.columns))]
    header = [
        spreadsheet.escape(name + ending)
        for name, has_interval in zip(table.columns, ranged, strict=True)
        for ending in (("", " low", " high") if has_interval else ("",))
    ]
    text = io.StringIO()
    csv.writer(text).writerows([header, *(_csv_cells(row, ranged) for row in rows)])
    return text.getvalue()


def _csv_cells(row: Sequence[Content | Cell], ranged: Sequence[bool]) -> Iterator[object]:
    for content, has_interval in zip(map(content_of, row), ranged, strict=True):
        number = number_of(content)
        yield spreadsheet.escape(value_text(content)) if number is None else number
        if has_interval:
            yield from (content.low, content.high) if isinstance(content, Estimate) else ("", "")
