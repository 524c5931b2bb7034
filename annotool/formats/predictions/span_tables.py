"""Tables with a row for each span: item, start, end, label."""

from annotool.formats.cells import Cells
from annotool.formats.predictions import columns
from annotool.formats.predictions.base import Predictions, Request
from annotool.formats.predictions.cells import ids_in
from annotool.formats.tables import Table, names
from annotool.formats.tables.coding import coded, first_rows
from annotool.formats.tables.spans import gathered_spans
from annotool.kinds import SPANS
from annotool.kinds.scoring import Outputs


def is_span_table(table: Table) -> bool:
    """Recordings have starts and ends too, and their rows have a transcript and no label."""
    labels = table.find((*columns.LABELS, *names.MAYBE_LABEL, *columns.GOLD, "entity"))
    return all((table.find(names.START), table.find(names.END), labels))


def read_span_table(table: Table, id_column: str, request: Request) -> Predictions:
    start, end = (table.find_all(edge)[0] for edge in (names.START, names.END))
    label_column = columns.value_column(table, request, [id_column, start, end])
    if label_column is None:
        raise columns.no_value_column(table, request)
    items, labels = coded(ids_in(table, id_column)), coded(table.frame[label_column], strip=True)
    spans = gathered_spans(table, start, end, labels, items.codes, len(items.values))
    return Predictions(
        table.name,
        Outputs.each(spans),
        Cells(items.values),
        kind=SPANS,
        lines=table.lines[first_rows(items.codes)],
        marks_only=True,
        notices=table.notices,
    )
