"""Bradley-Terry strengths of simulated systems: the fit alone, and the whole of `agree`."""

from collections.abc import Iterator, Mapping

import evalica
import numpy as np
import polars as pl

import annotool
from benchmarks.timing import Bench, Row, at_most, faster, timed

NAMES = [f"system-{n:03}" for n in range(100)]
TIE_MARGIN = 0.3


def rows(bench: Bench) -> Iterator[Row]:
    generator, count = np.random.default_rng(bench.seed), bench.sized(1_000_000)
    strength = generator.normal(size=len(NAMES))
    one = generator.integers(len(NAMES), size=count)
    other = (one + generator.integers(1, len(NAMES), size=count)) % len(NAMES)
    lead = strength[one] - strength[other] + generator.logistic(size=count)
    halves = np.digitize(lead, [-TIE_MARGIN, TIE_MARGIN]).tolist()
    first, second = ([NAMES[n] for n in side.tolist()] for side in (one, other))
    outcome = [n / 2 for n in halves]
    winners = [(evalica.Winner.Y, evalica.Winner.Draw, evalica.Winner.X)[n] for n in halves]
    cells = [("model_b", "tie", "model_a")[n] for n in halves]
    table = pl.DataFrame({"model_a": first, "model_b": second, "winner": cells})

    def in_order(found: Mapping[str, annotool.Estimate]) -> list[float | None]:
        return [found[name].value for name in NAMES]

    def peer() -> np.ndarray:
        logs = np.log(evalica.bradley_terry(first, second, winners).scores[NAMES].to_numpy())
        return logs - logs.mean()

    def fit() -> list[float | None]:
        return in_order(annotool.bradley_terry(first, second, outcome, intervals=False))

    size = f"{count:,} comparisons, {len(NAMES)} systems"
    yield faster("Bradley-Terry", size, fit, "evalica", peer, 2, tolerance=1e-3)
    seconds, result = timed(lambda: annotool.agree(table, intervals=False))
    np.testing.assert_allclose(in_order(result.strengths), fit(), atol=1e-8)
    job = "The same within `agree`, with reading and agreement"
    yield at_most(job, size, seconds, "evalica", timed(peer)[0], 0.5)
