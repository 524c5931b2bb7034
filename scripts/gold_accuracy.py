"""Print how accurate the `model` rule and audits are on sets with a known truth.

    python scripts/gold_accuracy.py FOLDER... [--votes 3] [--peer] [--designs] [--audit 200]

Each folder holds labels.csv (item, annotator, label) and truth.csv (item, label). The truth never
reaches the model: it is only compared with the export, or answers an audit.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from annotool import Project
from annotool.workflow.gold.audit import findings
from annotool.workflow.gold.audit.target import find_target

KEPT = 0.8
# How many random orders of each item's answers a design is tried on.
ORDERS = 3
COLUMNS = ("Majority", "Model", "Error, best 80%", "Doubt, best 80%", "Error", "Doubt")
AUDITS = 1000
TARGETS = (0.05, 0.1, 0.15, 0.2, 0.3)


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


def audits(folder: Path, size: int, trials: int = AUDITS) -> dict[str, float]:
    """How audits by the truth fare, on the items that have one.

    The truth audits the whole version once, and each trial is a random sample of that audit.
    """
    answers = pd.read_csv(folder / "labels.csv", dtype=str)
    truth = pd.read_csv(folder / "truth.csv", dtype=str).assign(annotator="truth")
    truth = truth[truth["item"].isin(answers["item"])]
    with (
        tempfile.TemporaryDirectory() as scratch,
        Project.create(Path(scratch, "crowd.annotool")) as project,
    ):
        project.import_data(answers[answers["item"].isin(truth["item"])])
        project.gold.build("model", gray_share=0)
        project.gold.freeze("v1")
        project.gold.audit("v1", len(truth), "truth")
        project.import_data(truth)
        everything, version = project.gold.audit("v1").items, project.gold.version("v1")
        true_label = truth.set_index("item")["label"].to_dict()
        wrong = np.array([entry.value != true_label[entry.id] for entry in version])
        errors, found, failed = [], [], []
        generator, size = np.random.default_rng(0), min(size, len(wrong) // 2)
        for _ in range(trials):
            sample = [everything[n] for n in generator.choice(len(wrong), size, replace=False)]
            errors.append(findings.measure(version, sample).error)
            targets = [find_target(version, sample, error) for error in TARGETS]
            found.append([target.gray_share is not None for target in targets])
            failed.append([np.delete(wrong, list(t.leaving)).mean() > t.error for t in targets])
    return {
        "Error": wrong.mean(),
        "Audited": size,
        "Coverage": np.mean([error.low <= wrong.mean() <= error.high for error in errors]),
        "Width": np.mean([error.high - error.low for error in errors]),
        "Share found": np.mean(found),
        "Target missed, at worst": np.mean(np.logical_and(found, failed), axis=0).max(),
    }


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
    parser.add_argument("--audit", type=int, metavar="N", help="audit N items by the truth")
    given = parser.parse_args()
    measure = (
        gains_by_design if given.designs else partial(figures, votes=given.votes, peer=given.peer)
    )
    if given.audit:
        measure = partial(audits, size=given.audit)
    table = pd.DataFrame({folder.name: measure(folder) for folder in given.folders}).T
    table.loc["Mean"] = table.mean()
    print(f"| Set | {' | '.join(table.columns)} |\n|---{'|---:' * len(table.columns)}|")
    for name, numbers in table.iterrows():
        print(f"| {name} | {' | '.join(f'{number:.4f}' for number in numbers)} |")


if __name__ == "__main__":
    main()
