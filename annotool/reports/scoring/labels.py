"""Scores by label or by query, and which labels are taken for which."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from annotool.kinds.scoring import Breakdown, Confusion
from annotool.model.selection import Selection
from annotool.reports.blocks import Block, Cell, Content, Matrix, Table
from annotool.reports.scoring.parts import Rows, SystemScore
from annotool.reports.scoring.result import ScoreResult
from annotool.reports.scoring.titles import title_of

_MOST_IN_A_MATRIX = 60
_MAIN = ("support", "precision", "recall", "f1", "f_beta", "overlap_f1", "roc_auc", "pr_auc")


def breakdowns(result: ScoreResult) -> list[Block]:
    return [
        _table(result, system, breakdown, "", [name for name in breakdown.columns if name in _MAIN])
        if "support" in breakdown.columns
        else _table(result, system, breakdown, "", list(breakdown.columns))
        for system in result.ranked
        if (breakdown := system.breakdown())
    ]


def contingencies(result: ScoreResult) -> Iterator[Table]:
    """What `breakdowns` leaves out of the tables by label."""
    for system in result.ranked:
        if (breakdown := system.breakdown()) and "support" in breakdown.columns:
            rest = sorted(
                (n for n in breakdown.columns if n not in _MAIN), key=lambda n: len(n) > 2
            )
            yield _table(result, system, breakdown, "Contingency table", rest)


def confusions(result: ScoreResult) -> list[Block]:
    return [_confusion(result, s, s.confusion) for s in result.ranked if s.confusion]


def heading(result: ScoreResult, system: SystemScore, title: str) -> str:
    return title if len(result.systems) == 1 else f"{system.name}: {title[0].lower()}{title[1:]}"


def _table(
    result: ScoreResult, system: SystemScore, breakdown: Breakdown, title: str, columns: list[str]
) -> Table:
    def named(position: int, name: str) -> Content | Cell:
        if breakdown.errors is None:
            return name
        description = f"Where {system.name} errs about {name}"
        return Cell(
            name, result.analysis.selection(description, partial(breakdown.errors, position))
        )

    rows: Rows = [
        [named(position, name), *(breakdown.columns[column][position] for column in columns)]
        for position, name in enumerate(breakdown.names or ())
    ]
    title = heading(result, system, title or f"Scores by {breakdown.unit}")
    return Table(title, [breakdown.unit.capitalize(), *map(title_of, columns)], rows)


def _confusion(result: ScoreResult, system: SystemScore, confusion: Confusion) -> Block:
    labels = confusion.labels

    def behind(gold: int, said: int) -> Selection:
        description = f"Gold {labels[gold]}, {system.name} {labels[said]}"
        selection = result.analysis.selection(description, partial(confusion.rows, gold, said))
        assert selection is not None
        return selection

    in_gold = np.unique(confusion.gold)
    in_either = np.union1d(in_gold, confusion.system)
    if len(in_either) > _MOST_IN_A_MATRIX:
        rows: Rows = [
            [labels[gold], labels[said], Cell(count, behind(gold, said))]
            for gold, said, count in confusion.commonest()
        ]
        return Table(
            heading(result, system, "Commonest mistakes"), ["Gold", "System", "Count"], rows
        )
    return Matrix(
        heading(result, system, "Confusion matrix"),
        "Gold",
        "System",
        [labels[n] for n in in_gold],
        [labels[n] for n in in_either],
        confusion.counts()[np.ix_(in_gold, in_either)],
        lambda row, column: behind(in_gold[row], in_either[column]),
    )
