"""Print how accurate and how well calibrated the `model` rule is on sets with a known truth.

    python scripts/gold_accuracy.py FOLDER... [--votes 3] [--peer] [--designs]

Each folder holds labels.csv (item, annotator, label) and truth.csv (item, label). The truth never
enters a project: it is only compared with the export.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from annotool import Project

KEPT = 0.8
# How many random orders of each item's answers a design is tried on.
ORDERS = 3
COLUMNS = ("Majority", "Model", "Error, best 80%", "Expected, best 80%", "Error", "Expected")


def figures(folder: Path, votes: int | None = None, peer: bool = False) -> dict[str, float]:
    answers = pd.read_csv(folder / "labels.csv", dtype=str)
    if votes:
        answers = answers.sample(frac=1, random_state=0).groupby("item").head(votes)
    truth = pd.read_csv(folder / "truth.csv", dtype=str, index_col="item")["label"]
    truth = truth[truth.index.isin(answers["item"])]
    gold = _model_labels(answers).loc[truth.index]
    wrong, doubt = gold["label"] != truth, 1 - gold["confidence"]
    best = doubt.sort_values(kind="stable").index[: round(KEPT * len(truth))]
    numbers = [_majority(answers, truth), 1 - wrong.mean(), wrong[best].mean(), doubt[best].mean()]
    found = dict(zip(COLUMNS, [*numbers, wrong.mean(), doubt.mean()], strict=True))
    return {"Dawid-Skene": _dawid_skene(answers, truth), **found} if peer else found


def gains_by_design(folder: Path) -> dict[str, float]:
    """The model's accuracy less that of the first answers alone, where those chose the others."""
    answers = pd.read_csv(folder / "labels.csv", dtype=str)
    truth = pd.read_csv(folder / "truth.csv", dtype=str, index_col="item")["label"]
    truth = truth[truth.index.isin(answers["item"])]
    common, rarer = answers["label"].value_counts().index[:2]
    gains = []
    for seed in range(ORDERS):
        shuffled = answers.sample(frac=1, random_state=seed)
        by_item = shuffled.groupby("item")["label"]
        place, first = by_item.cumcount(), by_item.transform("first")
        differs = shuffled["label"] != first
        disputed = (differs & (place == 1)).groupby(shuffled["item"]).transform("any")
        dissent = differs.groupby(shuffled["item"]).transform("mean")
        wanted = {
            "Second after the commonest label": np.where(first == common, 2, 1),
            "Second after the next label": np.where(first == rarer, 2, 1),
            "Third on disagreement": np.where(disputed, 3, 2),
            "Four on doubtful items": np.where(dissent > dissent.quantile(0.7), 4, 1),
        }
        alone = (by_item.first().loc[truth.index] == truth).mean()
        gains.append(
            {
                name: (_model_labels(shuffled[place < count])["label"][truth.index] == truth).mean()
                - alone
                for name, count in wanted.items()
            }
        )
    return dict(pd.DataFrame(gains).mean())


def _model_labels(answers: pd.DataFrame) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as folder:
        with Project.create(Path(folder, "crowd.annotool")) as project:
            project.import_data(answers)
            project.gold.build("model", gray_share=0)
            project.gold.freeze("v1")
            path = project.gold.export("v1", Path(folder, "gold.csv")).path
        return pd.read_csv(path, dtype={"item": str, "label": str}).set_index("item")


def _majority(answers: pd.DataFrame, truth: pd.Series) -> float:
    """A tie earns the chance of breaking it right."""
    counts = answers.groupby(["item", "label"]).size().unstack(fill_value=0).loc[truth.index]
    leading = counts.eq(counts.max(axis=1), axis=0).to_numpy()
    right = leading & (counts.columns.to_numpy() == truth.to_numpy()[:, None])
    return float(np.mean(right.sum(axis=1) / leading.sum(axis=1)))


def _dawid_skene(answers: pd.DataFrame, truth: pd.Series) -> float:
    from crowdkit.aggregation import DawidSkene

    frame = answers.rename(columns={"item": "task", "annotator": "worker"})
    return float((DawidSkene().fit_predict(frame).loc[truth.index] == truth).mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--votes", type=int, help="keep this many random answers per item")
    parser.add_argument("--peer", action="store_true", help="add crowd-kit's Dawid-Skene")
    parser.add_argument("--designs", action="store_true", help="choose answers by the first one")
    given = parser.parse_args()
    measure = (
        gains_by_design if given.designs else partial(figures, votes=given.votes, peer=given.peer)
    )
    table = pd.DataFrame({folder.name: measure(folder) for folder in given.folders}).T
    table.loc["Mean"] = table.mean()
    print(f"| Set | {' | '.join(table.columns)} |\n|---{'|---:' * len(table.columns)}|")
    for name, numbers in table.iterrows():
        print(f"| {name} | {' | '.join(f'{number:.4f}' for number in numbers)} |")


if __name__ == "__main__":
    main()
