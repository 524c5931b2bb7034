"""How a block's content reads as text. Every renderer words its numbers here."""

import math
from collections.abc import Sequence
from datetime import UTC, datetime
from numbers import Integral

import numpy as np

from annotool.model.estimate import Estimate
from annotool.model.messages import Notice
from annotool.model.selection import Selection
from annotool.reports.blocks import Cell, Content, Report

UNDEFINED = "undefined"

_TO_THE_MINUTE = "%Y-%m-%d %H:%M"


def content_of(cell: Content | Cell) -> Content:
    return cell.content if isinstance(cell, Cell) else cell


def selection_of(cell: Content | Cell) -> Selection | None:
    return cell.selection if isinstance(cell, Cell) else None


def number_of(cell: Content | Cell) -> float | None:
    """The number to sort by, where there is one."""
    content = content_of(cell)
    if isinstance(content, Estimate):
        return content.value
    return None if content is None or isinstance(content, str) or math.isnan(content) else content


def value_text(cell: Content | Cell, decimals: int = 3) -> str:
    """The content without its interval.

    >>> [value_text(content) for content in (12000, 0.24138, -1e-9, Estimate(None), None)]
    ['12,000', '0.241', '0.000', 'undefined', '']
    """
    content = content_of(cell)
    if isinstance(content, str):
        return content
    if isinstance(content, bool | np.bool_):
        return "yes" if content else "no"
    number = number_of(content)
    if number is None:
        return UNDEFINED if isinstance(content, Estimate) else ""
    return f"{number:,}" if isinstance(number, Integral) else f"{number:z,.{decimals}f}"


def interval_text(cell: Content | Cell, decimals: int = 3) -> str:
    content = content_of(cell)
    if not isinstance(content, Estimate) or content.low is None or content.high is None:
        return ""
    return f"[{value_text(content.low, decimals)}, {value_text(content.high, decimals)}]"


def content_text(cell: Content | Cell, decimals: int = 3) -> str:
    """
    >>> content_text(Estimate(0.2414, 0.22, 0.2617))
    '0.241 [0.220, 0.262]'
    """
    value, interval = value_text(cell, decimals), interval_text(cell, decimals)
    return f"{value} {interval}" if interval else value


def matrix_text(number: float) -> str:
    """A heat map's cell, where room is short."""
    return value_text(number, decimals=2)


def undefined_reason(cell: Content | Cell) -> str:
    content = content_of(cell)
    return content.undefined or "" if isinstance(content, Estimate) else ""


def numeric_columns(rows: Sequence[Sequence[Content | Cell]]) -> list[bool]:
    """Which columns hold numbers, and so line up on the right."""
    return [
        any(not isinstance(content_of(cell), str | None) for cell in column)
        for column in zip(*rows, strict=True)
    ]


def notices_of(result: Report) -> Sequence[Notice]:
    return getattr(result, "notices", ())


def local_time(unix_time: float) -> str:
    return datetime.fromtimestamp(unix_time, UTC).astimezone().strftime(_TO_THE_MINUTE)


def utc_time(unix_time: float) -> str:
    """For what has to read the same on every machine.

    >>> utc_time(0)
    '1970-01-01 00:00 UTC'
    """
    return datetime.fromtimestamp(unix_time, UTC).strftime(f"{_TO_THE_MINUTE} UTC")


def iso_time(unix_time: float) -> str:
    return datetime.fromtimestamp(unix_time, UTC).isoformat()
