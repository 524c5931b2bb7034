"""Simulate a classifier, and count how often the 95% intervals of macro averages hold the truth.

    python scripts/macro_coverage.py [--trials 500]

The truth is the average over all labels in the population, those that a sample lacks included.
"""

import argparse
from dataclasses import dataclass

import numpy as np

import annotool

MEASURES = ("macro_f1", "macro_precision", "macro_recall")


@dataclass(frozen=True)
class Design:
    """The system knows an item's label with some probability, and otherwise guesses evenly.

    That probability falls from `skill` for the commonest label to `rare_skill` for the rarest.
    A label's share goes by its rank to the power of -`skew`.
    """

    labels: int
    items: int
    skew: float
    skill: float
    rare_skill: float

    @property
    def chances(self) -> np.ndarray:
        """Of each gold label, in rows, together with each of the system's."""
        shares = np.arange(1.0, self.labels + 1) ** -self.skew
        known = np.linspace(self.skill, self.rare_skill, self.labels)
        answers = np.diag(known) + (1 - known)[:, np.newaxis] / self.labels
        return answers * (shares / shares.sum())[:, np.newaxis]

    @property
    def truth(self) -> list[float]:
        right, found, wanted = self.chances.diagonal(), self.chances.sum(0), self.chances.sum(1)
        return [np.mean(right / total) for total in ((found + wanted) / 2, found, wanted)]

    def sample(self, generator: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        cells = generator.choice(self.labels**2, self.items, p=self.chances.ravel())
        return np.divmod(cells, self.labels)


DESIGNS = (
    Design(4, 300, 1, 0.75, 0.75),
    Design(12, 600, 1, 0.85, 0.6),
    Design(25, 120, 1, 0.75, 0.75),
    Design(25, 60, 1, 0.93, 0.93),
    Design(40, 70, 0, 0.6, 0.6),
    Design(60, 150, 1.2, 0.9, 0.35),
)


def main() -> None:
    parser = argparse.ArgumentParser(description="Simulate the intervals of macro averages.")
    parser.add_argument("--trials", type=int, default=500)
    trials, generator = parser.parse_args().trials, np.random.default_rng(0)
    titles = " | ".join(f"`{name}`" for name in MEASURES)
    print(f"| Labels | Items | Labels with under 3 items | {titles} | Width for F1 |")
    print("|---" * 7 + "|")
    for design in DESIGNS:
        held, rare, width = np.zeros(len(MEASURES)), 0, 0
        labels = list(map(str, range(design.labels)))
        for seed in range(trials):
            gold, system = design.sample(generator)
            result = annotool.score(
                gold, system, kind="category", labels=labels, measures=MEASURES, seed=seed
            )
            found = list(result.systems[0].measures.values())
            held += [e.low <= true <= e.high for e, true in zip(found, design.truth, strict=True)]
            rare += np.mean(np.bincount(gold, minlength=design.labels) < 3)
            width += found[0].high - found[0].low
        shares = " | ".join(f"{share:.0%}" for share in (rare / trials, *held / trials))
        print(f"| {design.labels} | {design.items} | {shares} | {width / trials:.2f} |", flush=True)


if __name__ == "__main__":
    main()
