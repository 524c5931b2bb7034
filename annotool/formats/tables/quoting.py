"""Quotation marks in CSV, which people also type into cells without doubling them."""

import re
from collections.abc import Iterator

import polars as pl

from annotool.model.errors import InputError

QUOTED = '"[^"]*(?:""[^"]*)*"'

_PIECE_CHARACTERS = 2_000_000


def is_well_quoted(text: str, separator: str) -> bool:
    """polars would drop stray quotes from a text without a word."""
    mark = f"\\x{ord(separator):02x}"
    cell = f'(?:{QUOTED}|[^"{mark}\\n]*)'
    rows = f"\\A(?:{cell}(?:{mark}|\\r?\\n))*{cell}\\z"
    return all(pl.Series([piece]).str.contains(rows).item() for piece in _pieces(text))


def _pieces(text: str) -> Iterator[str]:
    """Cut between rows, to save memory: at a line end after an even number of quotes."""
    start = end = quotes = 0
    while end < len(text):
        # Within a quoted cell, no line end counts before the next quote.
        reach = text.find('"', end) if quotes % 2 else end + _PIECE_CHARACTERS
        before, end = end, (text.find("\n", reach) + 1 if reach >= 0 else 0) or len(text)
        quotes += text.count('"', before, end)
        if quotes % 2 == 0 or end == len(text):
            yield text[start:end]
            start = end


def requoted(text: str, separator: str, file: str) -> str:
    """Quote the cells in which someone typed a quotation mark."""
    mark = re.escape(separator)
    proper = f" *({QUOTED})[ \\r]*(?={mark}|\\n|\\Z)"
    stray = f'[^"{mark}\\r\\n]*+"[^{mark}\\r\\n]*'

    def repaired(cell: re.Match[str]) -> str:
        if cell[1]:
            return cell[1]
        if cell[0].startswith('"') and cell[0].count('"') % 2:
            line = text.count("\n", 0, cell.start()) + 1
            raise InputError("A quotation mark opens a cell, and none closes it.", file, line)
        return '"' + cell[0].replace('"', '""') + '"'

    return re.sub(f"(?<![^{mark}\\n])(?:{proper}|{stray})", repaired, text)
