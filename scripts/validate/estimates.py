"""Label shares and means from a model's predictions and a random human sample."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import annotool
from annotool.workflow.models.estimating import EstimateResult
from scripts.validate.campaigns import Alarm, Campaign, Figure

ITEMS = 1500
LABELS = np.array(["common", "middling", "rare"])
SHARES = np.array([0.78, 0.2, 0.02])


def _estimated(people: np.ndarray, model: np.ndarray, **options: str) -> EstimateResult:
    answers = pl.DataFrame({"item": np.arange(len(people)), "annotator": "ana", "label": people})
    predictions = pl.DataFrame({"item": np.arange(len(model)), "label": model})
    return annotool.estimate(answers, predictions, **options)


def shares(
    generator: np.random.Generator, folder: Path, sampled: int, accuracy: float
) -> Iterator[Figure | Alarm]:
    """Where the model errs, it gives any label, and so far too many rare ones."""
    truth = generator.choice(3, ITEMS, p=SHARES)
    said = np.where(generator.random(ITEMS) < accuracy, truth, generator.choice(3, ITEMS))
    result = _estimated(LABELS[truth[:sampled]], LABELS[said], labels=",".join(LABELS))
    for label, share in zip(LABELS[1:], SHARES[1:], strict=True):
        yield Figure(f"A share of {share:.0%}", result.shares[label], share, exact=True)
    doubted = any(notice.code == "sample_not_random" for notice in result.notices)
    yield Alarm("The random sample is doubted", doubted)


def means(generator: np.random.Generator, folder: Path, sampled: int) -> Iterator[Figure]:
    """Stars from 1 to 5, mostly high, and a model that is half a star too kind."""
    chances = np.array([0.05, 0.1, 0.15, 0.3, 0.4])
    truth = generator.choice(5, ITEMS, p=chances) + 1
    said = (truth + generator.normal(0.5, 0.7, ITEMS)).round().clip(1, 5)
    mean = _estimated(truth[:sampled], said, kind="rating").measures["mean"]
    yield Figure("Mean", mean, float(chances @ np.arange(1, 6)), exact=True, scale=4)


CAMPAIGNS = [
    Campaign("50 sampled, a fair model", partial(shares, sampled=50, accuracy=0.8), 300),
    Campaign("300 sampled, a fair model", partial(shares, sampled=300, accuracy=0.8), 300),
    Campaign("300 sampled, an excellent model", partial(shares, sampled=300, accuracy=0.98), 300),
    Campaign("300 sampled, a useless model", partial(shares, sampled=300, accuracy=0), 300),
    Campaign("40 sampled ratings", partial(means, sampled=40), 300),
    Campaign("200 sampled ratings", partial(means, sampled=200), 300),
]
