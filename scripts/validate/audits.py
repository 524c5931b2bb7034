"""Audits of gold that a crowd with a shared blind spot has made."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from annotool import Project
from scripts.validate.campaigns import Alarm, Campaign, Figure

ITEMS, AUDITED, TARGET = 600, 200, 0.1


def audited(generator: np.random.Generator, folder: Path, skips: bool) -> Iterator[Figure | Alarm]:
    """Five annotators are right 90% of the time, but only 40% on a fifth of the items."""
    truth = generator.random(ITEMS) < 0.5
    hard = generator.random(ITEMS) < 0.2
    errs = generator.random((ITEMS, 5)) < np.where(hard, 0.6, 0.1)[:, None]
    labels = np.array(["no", "yes"])
    votes = {
        "item": np.repeat(np.arange(ITEMS), 5),
        "annotator": np.tile(list("abcde"), ITEMS),
        "label": labels[(truth[:, None] ^ errs).ravel().astype(int)],
    }
    true_label = labels[truth.astype(int)]
    with Project.create(folder / "audited.annotool") as project:
        project.import_data(pl.DataFrame(votes))
        project.gold.build("majority")
        project.gold.freeze("v1")
        wrong = {int(i.id): i.value != true_label[int(i.id)] for i in project.gold.version("v1")}
        drawn = np.array([int(e.item) for e in project.gold.audit("v1", AUDITED, "truth").items])
        answered = drawn[~(skips & hard[drawn] & (generator.random(AUDITED) < 0.1))]
        answers = {"item": answered, "annotator": "truth", "label": true_label[answered]}
        project.import_data(pl.DataFrame(answers))
        desk = project.desk("truth")
        while desk.item:
            desk.skip()
        result = project.gold.audit("v1", target_error=TARGET)
    error = float(np.mean(list(wrong.values())))
    yield Figure("Error of the gold", result.audit.error, error, exact=True)
    leaving = set(result.target.leaving)
    left = np.mean([is_wrong for item, is_wrong in wrong.items() if item not in leaving])
    missed = result.target.gray_share is not None and left > TARGET
    yield Alarm("A target error is claimed and not met", bool(missed))


CAMPAIGNS = [
    Campaign("A crowd with shared mistakes", partial(audited, skips=False), 200),
    Campaign("The auditor skips some hard items", partial(audited, skips=True), 200),
]
