"""Values as the cells of a data frame."""

import json
from collections.abc import Sequence
from typing import Any

from annotool.model.values import Span, are_plain, span_object


def frame_cells(values: Sequence[Any]) -> list[Any]:
    """A tuple becomes a list, and a span a struct. If any span has details, each has that field.

    >>> frame_cells([(Span(0, 2, "X"),), (Span(0, 5, "X", [(1, 3)]),)])[1]
    [{'start': 0, 'end': 5, 'label': 'X', 'details': '{"gaps": [[1, 3]]}'}]
    """
    is_plain = all(are_plain(value) for value in values if isinstance(value, tuple))

    def cell(value: Any) -> Any:
        if isinstance(value, Span):
            return value._asdict() if is_plain else value._asdict() | {"details": _details(value)}
        return list(map(cell, value)) if isinstance(value, tuple) else value

    return list(map(cell, values))


def _details(span: Span) -> str:
    details = {name: part for name, part in span_object(span).items() if name not in span._fields}
    return json.dumps(details, ensure_ascii=False)
