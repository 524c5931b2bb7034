"""What an answer can hold. Values are hashable, and equal exactly when they mean the same."""

from typing import NamedTuple


class Span(NamedTuple):
    """Code points `start` up to, not including, `end` of the item's untouched text."""

    start: int
    end: int
    label: str


LabelSet = tuple[str, ...]
Spans = tuple[Span, ...]

# A label's name or a text; a number on a scale; sorted label names; sorted spans.
Value = str | float | LabelSet | Spans
