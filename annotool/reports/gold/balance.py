"""How the labels' shares differ between all judged items and the gold ones."""

from collections.abc import Sequence
from dataclasses import dataclass

from annotool.reports.blocks import Chart, Series, Table


@dataclass(frozen=True)
class LabelCount:
    """Counts of items."""

    label: str
    # With this label as their gold or proposed value.
    proposed: int
    gold: int
    # The label keeps under half the share of its items that labels keep on the whole.
    emptied: bool


def balance_table(labels: Sequence[LabelCount]) -> Table:
    rows = [
        (
            entry.label,
            entry.gold,
            entry.proposed - entry.gold,
            f"{before:.1f}% → {after:.1f}%" + (" (emptying)" if entry.emptied else ""),
        )
        for entry, before, after in zip(labels, *_percentages(labels), strict=True)
    ]
    return Table("Labels", ("Label", "Gold", "Left out", "Share: all → gold"), rows)


def balance_chart(labels: Sequence[LabelCount]) -> Chart:
    names, (before, after) = [entry.label for entry in labels], _percentages(labels)
    series = [Series("All items", names, before), Series("Gold", names, after)]
    return Chart("Label balance", "bars", "Label", "Share (%)", series)


def _percentages(labels: Sequence[LabelCount]) -> tuple[list[float], list[float]]:
    def of(counts: list[int]) -> list[float]:
        total = max(sum(counts), 1)
        return [100 * count / total for count in counts]

    return of([entry.proposed for entry in labels]), of([entry.gold for entry in labels])
