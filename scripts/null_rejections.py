"""How often the paired test calls two equally good systems different. It should be about 5%.

python scripts/null_rejections.py [--trials 1000] [--items 200]
"""

import argparse

import numpy as np

import annotool
from annotool.stats.significance import paired_test

# Fewer than a real comparison makes, which blurs each p a little and leaves the level as it is.
_DRAWS = 1000


def labels(generator, items):
    gold, ease = generator.integers(4, size=items), generator.random(items) ** 0.5
    return gold, lambda: np.where(generator.random(items) < ease, gold, generator.permutation(gold))


def scores(generator, items):
    gold, shared = generator.integers(2, size=items), generator.normal(size=items)
    return gold, lambda: gold + shared + generator.normal(size=items)


def ratings(generator, items):
    gold = generator.normal(size=items)
    return gold, lambda: gold + generator.normal(size=items)


def texts(generator, items):
    gold, ease = generator.integers(50, size=(items, 10)), generator.random((items, 1)) ** 0.5

    def spelled(words):
        return [" ".join(map(str, row)) for row in words.tolist()]

    return spelled(gold), lambda: spelled(np.where(generator.random(gold.shape) < ease, gold, -1))


# Each gives a gold standard, and a way to draw one more system of the same quality.
CASES = {
    "accuracy": labels,
    "macro_f1": labels,
    "roc_auc": scores,
    "spearman": ratings,
    "wer": texts,
    "bleu": texts,
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Simulate the paired test on alike systems.")
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--items", type=int, default=200)
    arguments = parser.parse_args()
    generator = np.random.default_rng(0)
    print("| Measure | Rejected |\n|---|---|")
    for measure, case in CASES.items():
        rejected = 0
        for seed in range(arguments.trials):
            gold, system = case(generator, arguments.items)
            result = annotool.score(gold, system(), system(), measures=[measure], intervals=False)
            first, second = (scored.comparison.statistics(measure) for scored in result.systems)
            rejected += paired_test(first, second, measure, draws=_DRAWS, seed=seed)[1] < 0.05
        print(f"| `{measure}` | {rejected / arguments.trials:.1%} |", flush=True)


if __name__ == "__main__":
    main()
