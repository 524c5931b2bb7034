"""Results as plain text. Our own marks are ASCII, which any console can show."""

import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from annotool.model.messages import Notice
from annotool.reports.blocks import Block, Figures, Matrix, Paragraph, Report, Table
from annotool.reports.content import content_text, notices_of, undefined_reason
from annotool.reports.excerpts import as_table, corner, excerpt

_MAX_ROWS = 40
_MAX_MATRIX_COLUMNS = 12
_MAX_CELL_LENGTH = 160
_NARROWEST_TEXT = 14
_GAP = "  "

# Control characters but for the line feed, marks that reorder a line, and lone surrogates.
_HARMFUL = re.compile("[\0-\t\v-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    r"""The text with whatever a terminal would act on spelled out.

    >>> print(printable("red\x1b[31m"))
    red\x1b[31m
    """
    return _HARMFUL.sub(lambda found: ascii(found[0])[1:-1], text)


def notice_text(notice: Notice) -> str:
    return f"Note: {printable(notice.message)}"


def plain_text(result: Report, *, details: bool = False) -> str:
    parts = [TextLayout(details).text(result), *map(notice_text, notices_of(result))]
    return "\n\n".join(parts)


@dataclass(frozen=True)
class TextLayout:
    """Without a `width` nothing is wrapped, which suits pipes and files."""

    details: bool = False
    width: int | None = None
    emphasise: Callable[[str], str] = str
    # What to do to see the rest.
    more: str = "Ask for the details to see"

    def text(self, result: Report) -> str:
        """All but the result's own notices."""
        sections = result.sections()
        shown = [section for section in sections if self.details or not section.detailed]
        notices = notices_of(result)
        parts = []
        for number, section in enumerate(shown):
            blocks = [b for b in section.blocks() if not (isinstance(b, Notice) and b in notices)]
            texts = [text for block in blocks if (text := "\n".join(self._lines(block)))]
            if texts and number:
                parts.append(self._heading(f"== {section.title} =="))
            parts += texts
            # A result that is one sentence needs no title.
            if len(sections) == len(blocks) == 1 and isinstance(blocks[0], Paragraph):
                return "".join(texts)
        if len(shown) < len(sections):
            rest = ", ".join(section.title for section in sections if section.detailed)
            parts.append(self._prose(f"{self.more}: {rest}."))
        return "\n\n".join([self._heading(result.title), *parts])

    def _lines(self, block: Block) -> Iterator[str]:
        match block:
            case Paragraph():
                if block.title:
                    yield self._heading(block.title)
                yield printable(block.text) if block.quotable else self._prose(block.text)
            case Notice():
                yield self._prose(notice_text(block))
            case Figures():
                yield from self._figures(block)
            case Table():
                yield from self._table(block)
            case Matrix():
                most = (len(block.rows), len(block.columns))
                part, cut = corner(block, *(most if self.details else [_MAX_MATRIX_COLUMNS] * 2))
                yield from self._table(as_table(part), cut)

    def _figures(self, block: Figures) -> Iterator[str]:
        rows = [
            [
                _one_line(figure.title),
                _one_line(content_text(figure.content, block.decimals)),
                _one_line(undefined_reason(figure.content) or figure.caption),
            ]
            for figure in block.figures
        ]
        if rows:
            yield from self._grid(rows, self._widths(rows, [True, True, False]), [False] * 3)

    def _table(self, table: Table, cut: str = "") -> Iterator[str]:
        part = excerpt(table, None if self.details or table.whole else _MAX_ROWS)
        if table.title:
            yield self._heading(table.title)
        if not part.rows:
            yield "(none)"
        else:
            header = [_one_line(name) for name in table.columns]
            rows = [[self._cell(content_text(c, table.decimals)) for c in row] for row in part.rows]
            widths = self._widths([header, *rows], part.numeric)
            rule = ["-" * width for width in widths]
            yield from self._grid([header, rule, *rows], widths, part.numeric)
        if cut := cut or part.cut:
            yield self._prose(f"{cut} {self.more} them all.")
        yield from map(self._prose, filter(None, [*part.reasons, table.caption]))

    def _widths(self, rows: Sequence[Sequence[str]], fixed: Sequence[bool]) -> list[int]:
        """Each column's own width, less what the widest text must give up to fit."""
        widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
        texts = [n for n in range(len(widths)) if not fixed[n]]
        if self.width is not None and texts:
            for _ in range(sum(widths) + len(_GAP) * (len(widths) - 1) - self.width):
                widest = max(texts, key=widths.__getitem__)
                if widths[widest] <= _NARROWEST_TEXT:
                    break
                widths[widest] -= 1
        return widths

    def _grid(
        self, rows: Sequence[Sequence[str]], widths: Sequence[int], right: Sequence[bool]
    ) -> Iterator[str]:
        for row in rows:
            for line in zip_longest(*map(_folded, row, widths), fillvalue=""):
                yield _GAP.join(map(_padded, line, widths, right)).rstrip()

    def _cell(self, text: str) -> str:
        too_long = len(text) > _MAX_CELL_LENGTH and not self.details
        return _one_line(f"{text[: _MAX_CELL_LENGTH - 3]}..." if too_long else text)

    def _heading(self, text: str) -> str:
        return self.emphasise(_one_line(text))

    def _prose(self, text: str) -> str:
        lines = printable(text).split("\n")
        if self.width is not None:
            lines = [part for line in lines for part in _folded(line, self.width)]
        return "\n".join(lines)


def _one_line(text: str) -> str:
    return printable(re.sub(r"\r\n|[\n\t]", " ", text))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _padded(text: str, width: int, right: bool) -> str:
    padding = " " * (width - _width(text))
    return padding + text if right else text + padding


def _folded(text: str, width: int) -> list[str]:
    if _width(text) <= width:
        return [text]
    characters = max(1, width * len(text) // _width(text))
    return textwrap.wrap(text, characters, break_on_hyphens=False)
