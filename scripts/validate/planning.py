"""Agreement in campaigns that ask for the answers that `annotool next` chooses."""

from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from numpy.random import Generator

import annotool
from scripts.validate.campaigns import Campaign, Figure, Trial

ITEMS, BATCHES, NAMES = 1500, 4, ("A", "B", "C")


def planned(generator: Generator, folder: Path, right: np.ndarray) -> Trial:
    """`right` has each annotator's accuracy on easy items, and on the hard third."""
    truth, hard = generator.random((ITEMS, 1)) < 0.5, generator.random(ITEMS) < 1 / 3
    labels = np.where(truth ^ (generator.random((ITEMS, 3)) > right[hard * 1]), "yes", "no")
    rows = [(item, item % 3, "independent") for item in range(ITEMS)]

    def answers() -> pl.DataFrame:
        cells = [(item, NAMES[who], labels[item, who], purpose) for item, who, purpose in rows]
        return pl.DataFrame(cells, ["item", "annotator", "label", "purpose"], orient="row")

    for _ in range(BATCHES):
        plan = annotool.plan_batch(answers(), ITEMS // 4, annotators=NAMES)
        rows += [(int(r.item), NAMES.index(r.annotator), r.purpose) for r in plan.items]
    # With two equally common labels, alpha is the mean over pairs of (2a - 1)(2b - 1).
    skill = 2 * right - 1
    alpha = (skill * np.roll(skill, 1, axis=1)).mean(axis=1) @ [2 / 3, 1 / 3]
    yield Figure("alpha", annotool.agree(answers(), measures=["alpha"]).measures["alpha"], alpha)


CAMPAIGNS = [
    Campaign("Three annotators flip coins", partial(planned, right=np.full((2, 3), 0.5)), 400),
    Campaign(
        "Unequal annotators, easy and hard items",
        partial(planned, right=np.array([[0.98, 0.92, 0.85], [0.8, 0.7, 0.55]])),
        400,
    ),
]
