"""Replay campaigns that follow `annotool next`, on sets with a known truth.

    python scripts/replay.py FOLDER... [--seeds 20] [--teams] [--advice]

Each folder holds labels.csv (item, annotator, label) and truth.csv (item, label). A seed puts each
item's answers in an order. The baseline is the majority of the first k. A campaign starts with one
answer per item, and takes six equal batches until it has a share of the baseline's labels. The
truth never reaches annotool. Figures are points of accuracy over the baseline.
"""

import argparse
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import annotool

BATCHES = 6
# The share of the baseline's labels, and whether the plan chooses the annotator.
DESIGNS = {
    "60%": (0.6, False),
    "60%, who": (0.6, True),
    "50%": (0.5, False),
    "50%, who": (0.5, True),
}
MODEL = "Fixed k, model"


class Campaign:
    """The answers that could be had, of which those in `taken` have been asked for."""

    def __init__(self, answers: pl.DataFrame, seed: int) -> None:
        order = np.random.default_rng(seed).permutation(len(answers))
        self.answers = answers[order].with_columns(place=pl.int_range(pl.len()).over("item"))
        self.truth = dict(answers.select("item", "truth").iter_rows())
        self.seed = seed
        self.rows: dict[str, dict[str, int]] = {item: {} for item in self.truth}
        for row, (item, annotator) in enumerate(self.answers["item", "annotator"].iter_rows()):
            self.rows[item][annotator] = row
        self.start(1)

    def start(self, per_item: int) -> None:
        self.taken = (self.answers["place"] < per_item).to_numpy(writable=True)
        self.purpose = np.full(len(self.taken), "independent")
        self.left = {item: list(rows)[per_item:] for item, rows in self.rows.items()}

    @cached_property
    def annotators(self) -> list[str]:
        return self.answers["annotator"].unique().sort().to_list()

    def plan(self, size: int, **options: Any) -> Any:
        frame = self.answers["item", "annotator", "label"]
        given = frame.with_columns(purpose=self.purpose).filter(self.taken)
        return annotool.plan_batch(given, size, kind="category", seed=self.seed, **options)

    def ask(self, size: int, who: bool = False, even: bool = False) -> Any:
        """One batch. With `who` the plan chooses among those who answered the item in the set."""
        options: dict[str, Any] = {"exclude": [i for i, left in self.left.items() if not left]}
        if who:
            options |= {"annotators": self.annotators, "available": self.left}
            options |= {"max_load": None if even else size}
        plan = self.plan(size, **options)
        for request in plan.items:
            annotator = request.annotator or self.left[request.item][0]
            self.left[request.item].remove(annotator)
            row = self.rows[request.item][annotator]
            self.taken[row], self.purpose[row] = True, request.purpose
        return plan

    def labels(self) -> dict[str, str]:
        """As `gold build --rule model --gray-share 0` gives them."""
        return {request.item: request.label for request in self.plan(len(self.truth)).items}

    def accuracy(self, labels: Mapping[str, str]) -> float:
        return 100 * float(np.mean([labels[item] == true for item, true in self.truth.items()]))

    def majority(self) -> float:
        """A tie earns the chance of breaking it right."""
        counts = self.answers.filter(self.taken).group_by("item", "label", "truth").len()
        leading = counts.filter(pl.col("len") == pl.col("len").max().over("item"))
        right = leading.group_by("item").agg((pl.col("label") == pl.col("truth")).mean())
        return 100 * right["label"].mean()


def read_set(folder: Path) -> pl.DataFrame:
    answers, truth = (
        pl.read_csv(folder / f"{name}.csv", infer_schema=False) for name in ("labels", "truth")
    )
    return answers.join(truth.rename({"label": "truth"}), on="item", maintain_order="left")


def simulated_team(people: int, seed: int, items: int = 600) -> pl.DataFrame:
    """Everyone can answer everything. People differ in skill, and items in difficulty."""
    random = np.random.default_rng([people, seed])
    truth = random.choice(3, (items, 1), p=[0.5, 0.3, 0.2])
    log_odds = random.normal(1.7, 0.6, people) + random.normal(0, 1.2, (items, 1))
    errs = random.logistic(size=log_odds.shape) > log_odds
    labels = np.array(["a", "b", "c"])
    return pl.DataFrame(
        {
            "item": np.repeat(np.arange(items), people).astype(str),
            "annotator": np.tile([f"p{n}" for n in range(people)], items),
            "label": labels[(truth + errs * random.integers(1, 3, errs.shape)).ravel() % 3],
            "truth": labels[np.repeat(truth, people)],
        }
    )


def gains(
    answers: pl.DataFrame,
    k: int,
    seed: int,
    designs: Mapping[str, tuple[float, bool]] = DESIGNS,
    even: bool = False,
) -> dict[str, float]:
    """Each design's accuracy over the majority of k. Empty where no item has k answers."""
    answers = answers.filter(pl.len().over("item") >= k)
    if answers.is_empty():
        return {}
    campaign = Campaign(answers, seed)
    campaign.start(k)
    baseline, found = campaign.majority(), {MODEL: campaign.accuracy(campaign.labels())}
    for name, (share, who) in designs.items():
        campaign.start(1)
        extra = int((share * k - 1) * len(campaign.truth) + 1e-6)
        for size in np.diff(np.arange(BATCHES + 1) * extra // BATCHES).tolist():
            campaign.ask(size, who, even)
        found[name] = campaign.accuracy(campaign.labels())
    return {name: accuracy - baseline for name, accuracy in found.items()}


def forecasts(answers: pl.DataFrame, seed: int, batches: int = 16) -> Iterator[dict[str, Any]]:
    """For each batch of a long campaign, what was foretold and what came, per 100 answers."""
    campaign = Campaign(answers, seed)
    before = campaign.labels()
    for _ in range(batches):
        plan = campaign.ask(len(campaign.truth) // 4)
        if not plan.items:
            return
        after, scale = campaign.labels(), 100 / len(plan.items)
        gained = (campaign.accuracy(after) - campaign.accuracy(before)) * len(after) / 100
        yield {
            "Advice": "Pays" if plan.forecast.pays else "Stop",
            "Forecast": scale * plan.forecast.changes,
            "Changed": scale * sum(before[item] != after[item] for item in plan.ids),
            "Net corrections": scale * gained,
        }
        before = after


def print_table(table: pl.DataFrame, signed: bool = True) -> None:
    print(f"\n| {' | '.join(table.columns)} |\n|---{'|---:' * (table.width - 1)}|")
    for row in table.iter_rows():
        form = "+.2f" if signed else ".1f"
        print(f"| {' | '.join(format(c, form if isinstance(c, float) else '') for c in row)} |")


def print_gains(rows: list[dict[str, Any]]) -> None:
    for _, own in pl.DataFrame([row for row in rows if MODEL in row]).group_by(
        "k", maintain_order=True
    ):
        means = own.group_by("Set", "k", maintain_order=True).mean()
        overall = means.drop("Set").group_by("k").mean().with_columns(Set=pl.lit("Mean"))
        print_table(pl.concat([means, overall.select(means.columns)]))


def print_forecasts(rows: list[dict[str, Any]]) -> None:
    table = pl.DataFrame(rows)
    means = pl.len().alias("Batches"), pl.col("Forecast", "Changed", "Net corrections").mean()
    for keys in (["Set", "Advice"], ["Advice"]):
        print_table(table.group_by(keys).agg(*means).sort(keys), signed=False)
    correlation = table.select(pl.corr("Forecast", "Changed")).item()
    print(f"\nForecast and changes correlate at {correlation:.2f}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--teams", action="store_true", help="simulated teams of three to five")
    parser.add_argument("--advice", action="store_true", help="check the forecast and the advice")
    given = parser.parse_args()
    sets = {folder.name: read_set(folder) for folder in given.folders}
    trials = [
        (name, answers, seed) for name, answers in sets.items() for seed in range(given.seeds)
    ]
    if given.advice:
        print_forecasts([{"Set": n, **row} for n, a, seed in trials for row in forecasts(a, seed)])
    elif trials:
        print_gains([{"Set": n, "k": k, **gains(a, k, s)} for k in (3, 5) for n, a, s in trials])
    if given.teams:
        print_gains(
            [
                {"Set": f"Team of {n}", "k": k, **gains(simulated_team(n, s), k, s, even=True)}
                for k, n in ((3, 3), (3, 4), (3, 5), (5, 5))
                for s in range(given.seeds)
            ]
        )


if __name__ == "__main__":
    main()
