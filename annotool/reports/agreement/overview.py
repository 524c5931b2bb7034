"""The first page of an agreement report."""

from __future__ import annotations

from typing import TYPE_CHECKING

from annotool.model.phrases import counted
from annotool.reports.agreement import wording
from annotool.reports.blocks import Block, Cell, Figure, Figures, Paragraph, Table

if TYPE_CHECKING:
    from annotool.reports.agreement.result import AgreementResult


def blocks(result: AgreementResult) -> list[Block]:
    prose = " ".join(filter(None, [result.reading, wording.precision(result)]))
    source = [Paragraph(f"Read as {result.understood}.")] if result.understood else []
    repeats = result.intra_annotator.blocks() if result.intra_annotator else []
    return [_figures(result), Paragraph(prose), _measures(result), *repeats, *source]


def _figures(result: AgreementResult) -> Figures:
    counts, name = result.counts, result.headline
    everything = "all items" if result.without_gray else ""
    figures = [
        Figure(result.offered[name].title, result.measures[name], everything, result.disputed)
    ]
    if result.without_gray:
        left_out = f"{counted(result.gray_items, 'item')} left out"
        figures += [
            Figure("Without the gray zone", result.without_gray[name], left_out, result.not_gray)
        ]
    compared = (
        f"of {counts['items']:,} answered" if counts["items"] > counts["shared_items"] else ""
    )
    figures += [
        Figure("Items compared", counts["shared_items"], compared, result.shared),
        Figure("Annotators", counts["annotators"], counted(counts["answers"], "answer")),
    ]
    return Figures(figures)


def _measures(result: AgreementResult) -> Table:
    names, rows = result.shown, []
    for name in names:
        found = result.measures[name]
        row = [
            Cell(result.offered[name].title, result.disputed),
            Cell(found, result.disputed),
            Cell(found.observed, result.disputed),
            Cell(found.expected, result.disputed),
            Cell(found.n, result.shared),
        ]
        if result.without_gray:
            row.append(Cell(result.without_gray[name], result.not_gray))
        rows.append(row)
    value = "Value [95% interval]" if result.settings.intervals else "Value"
    columns = ["Measure", value, "Observed", "Expected", "Items"]
    columns += ["Without the gray zone"] if result.without_gray else []
    return Table("Measures", columns, rows, wording.parts_caption(names))
