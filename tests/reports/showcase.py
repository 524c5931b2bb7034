"""A result with every type of block, and with text that a careless renderer would act on."""

from dataclasses import dataclass

import numpy as np

from annotool.model.estimate import Estimate
from annotool.model.messages import Notice
from annotool.reports.blocks import (
    Cell,
    Chart,
    Figure,
    Figures,
    Matrix,
    Paragraph,
    Section,
    Series,
    Table,
)
from annotool.reports.result import Result

AWKWARD = ["<s>R&D</s>", "$x^$ [bold]", "肯定的な", "=1+1", "_a|b\\"]
NOTICE = Notice("duplicates", "3 rows were given <twice>.")
TABLE = Table(
    "By label",
    ["Label", "Kappa", "Items"],
    [
        [AWKWARD[0], Estimate(0.24138, 0.22, 0.2617), Cell(12000)],
        [AWKWARD[1], Estimate(-0.75, -0.9, -0.5), 4],
        [AWKWARD[2], Estimate(None, undefined="only one label was used."), 3],
        [AWKWARD[3], Estimate(1.0), None],
        [AWKWARD[4], 0.5, np.int64(7)],
    ],
    "Kappa of each label against the rest.",
)
MATRIX = Matrix("Confusion", "gold", "system", AWKWARD, AWKWARD, np.arange(25).reshape(5, 5))
BARS = Chart(
    "Shares",
    "bars",
    "Label $",
    "Share of 標本",
    [
        Series("_first $a^$", AWKWARD, [0.5, -0.2, np.nan, 0.1, 0.3], [0.4] * 5, [0.6] * 5),
        Series("第二", AWKWARD[1:], [0.2, 0.3, 0.4, 0.5]),
    ],
)
LINES = Chart(
    "Curve",
    "lines",
    "Recall",
    "Precision",
    [
        Series(name, [0, 0.5, 1], [1, y, 0.2], [0.9, 0.4, 0.1], [1, 0.9, 0.3])
        for name, y in (("a", 0.8), ("b", 0.5))
    ],
    marker=0.4,
)
HEADLINE = Figures(
    [
        Figure("Alpha", Estimate(0.24148, 0.22, 0.26), "fair"),
        Figure("Kappa", Estimate(None, undefined="no item has two answers.")),
        Figure("Items", 800),
    ]
)


@dataclass(frozen=True)
class Showcase(Result):
    blocks: tuple = (HEADLINE, Paragraph("A <b>reading</b>."), TABLE, MATRIX, BARS)
    notices: tuple = (NOTICE,)

    @property
    def title(self):
        return "Agreement on <labels>.csv"

    def sections(self):
        methods = Paragraph("We computed alpha.", "For a paper", quotable=True)
        return [
            Section("Summary", lambda: self.blocks),
            Section("Methods", lambda: [methods, LINES], detailed=True),
        ]

    def to_json(self):
        return {"label": AWKWARD[2], "alpha": 0.241479}
