"""ROC and precision-recall curves."""

import numpy as np

from annotool.kinds.scoring import Curves
from annotool.model.arrays import FloatArray
from annotool.reports.blocks import Block, Chart, Series
from annotool.reports.scoring.result import ScoreResult

_MOST_POINTS = 500
_MOST_LINES = 10


def charts(result: ScoreResult) -> list[Block]:
    """One label's curves show all systems together; several labels' get charts for each system."""
    found = [(system, curves) for system in result.ranked if (curves := system.comparison.curves())]
    if found and all(len(curves) == 1 for _, curves in found):
        lines = {system.name: curves[0] for system, curves in found}
        return _pair(lines, "ROC curve", "Precision-recall curve", f"For {found[0][1][0].label!r}.")
    blocks: list[Block] = []
    for system, curves in found:
        caption = "Each label against the rest."
        if len(curves) > _MOST_LINES:
            caption += f" The first {_MOST_LINES} of {len(curves):,} labels are drawn."
        lines = {curve.label: curve for curve in curves[:_MOST_LINES]}
        own = f"{system.name}: " * (len(result.systems) > 1)
        blocks += _pair(lines, f"{own}ROC curves", f"{own}Precision-recall curves", caption)
    return blocks


def _pair(lines: dict[str, Curves], roc_title: str, pr_title: str, caption: str) -> list[Block]:
    roc = [_line(name, c.false_positive_rate, c.recall) for name, c in lines.items()]
    precision = [_line(name, c.recall, c.precision) for name, c in lines.items()]
    return [
        Chart(roc_title, "lines", "False positive rate", "True positive rate", roc, caption),
        Chart(pr_title, "lines", "Recall", "Precision", precision, caption),
    ]


def _line(name: str, x: FloatArray, y: FloatArray) -> Series:
    """Points at even steps along the curve, so that its steep parts keep their shape."""
    travelled = np.append(0, np.cumsum(np.abs(np.diff(x)) + np.abs(np.diff(y))))
    kept = np.unique(np.searchsorted(travelled, np.linspace(0, travelled[-1], _MOST_POINTS)))
    return Series(name, x[kept].tolist(), y[kept].tolist())
