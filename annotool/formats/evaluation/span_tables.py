"""Tables with a row for each span: item, start, end, label."""

import numpy as np

from annotool.formats.evaluation import columns
from annotool.formats.evaluation.cells import numbers_in
from annotool.formats.evaluation.listing import Listing, Request
from annotool.formats.tables import Table, names
from annotool.kinds import SPANS
from annotool.kinds.scoring import Outputs
from annotool.model.values import Span


def is_span_table(table: Table) -> bool:
    """Recordings have starts and ends too, and their rows have a transcript and no label."""
    labels = table.find((*columns.LABELS, *names.MAYBE_LABEL, *columns.GOLD, "entity"))
    return all((table.find(names.START), table.find(names.END), labels))


def read_span_table(table: Table, id_column: str, request: Request) -> Listing:
    edges = [*table.find_all(names.START)[:1], *table.find_all(names.END)[:1]]
    label_column = columns.value_column(table, request, [id_column, *edges])
    if label_column is None:
        raise columns.no_value_column(table, request)
    starts, ends = (numbers_in(table, name).tolist() for name in edges)
    spans: dict[str, list[Span]] = {}
    first_rows = []
    rows = zip(table.cells(id_column), starts, ends, table.cells(label_column), strict=True)
    for row, (item, start, end, label) in enumerate(rows):
        if item is None:
            raise table.error(f"The row has no {id_column!r}.", row)
        if item not in spans:
            spans[item] = []
            first_rows.append(row)
        if label is None and np.isnan(start) and np.isnan(end):
            continue
        if not (label and 0 <= start < end and start.is_integer() and end.is_integer()):
            raise table.error("A span needs a label, and a whole start below its end.", row)
        spans[item].append(Span(int(start), int(end), label))
    return Listing(
        table.name,
        Outputs.each(list(spans.values())),
        list(spans),
        kind=SPANS,
        lines=table.lines[first_rows],
        marks_only=True,
        notices=table.notices,
    )
