"""Gamma beside pygamma-agreement, on simulated spans.

pygamma-agreement needs older libraries than the rest. Where it has an environment of its own, set
PYGAMMA_PYTHON to that environment's interpreter.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator

import numpy as np

import annotool
from benchmarks.timing import Bench, Row, at_least, timed

SAMPLES = 30
# Annotators, spans of each, and how many times as fast we should be.
JOBS = ((3, 100, 20), (5, 30, 400))

# It times itself after a first small call, which leaves out its imports and its compilation.
PEER_SCRIPT = """
import json, sys, time
from pyannote.core import Segment
from pygamma_agreement import CombinedCategoricalDissimilarity, Continuum
def continuum(answers):
    made = Continuum()
    for annotator, spans in enumerate(answers):
        for start, end, label in spans:
            made.add(str(annotator), Segment(start, end), label)
    return made
answers, samples = json.load(sys.stdin)
dissimilarity = CombinedCategoricalDissimilarity(alpha=1, beta=1)
continuum([spans[:3] for spans in answers]).compute_gamma(dissimilarity, n_samples=2)
start = time.perf_counter()
found = continuum(answers).compute_gamma(dissimilarity, n_samples=samples)
print(json.dumps([time.perf_counter() - start, float(found.observed_disorder), float(found.gamma)]))
"""


def rows(bench: Bench) -> Iterator[Row]:
    for annotators, spans, target in JOBS:
        answers = _simulated(np.random.default_rng(bench.seed), annotators, bench.sized(spans))
        yield _row(answers, target)


def _simulated(random: np.random.Generator, annotators: int, count: int) -> list[list[list]]:
    """Everyone marks the same places, with boundaries a little off and some labels wrong."""
    lengths = random.integers(5, 20, count)
    ends = (lengths + random.integers(3, 20, count)).cumsum()
    truth = random.integers(3, size=count)

    def answer() -> list[list]:
        bounds = np.array([ends - lengths, ends]) + random.integers(-2, 3, (2, count))
        label = np.where(random.random(count) < 0.8, truth, random.integers(3, size=count))
        return [[*span, "XYZ"[n]] for span, n in zip(bounds.T.tolist(), label, strict=True)]

    return [answer() for _ in range(annotators)]


def _row(answers: list[list[list]], target: int) -> Row:
    document = np.fromiter(answers, dtype=object).reshape(1, -1)
    options = {"measures": ["gamma"], "intervals": False, "gamma_samples": SAMPLES}
    our_time, result = timed(lambda: annotool.agree(document, kind="spans", **options))
    peer = subprocess.run(
        [os.environ.get("PYGAMMA_PYTHON", sys.executable), "-c", PEER_SCRIPT],
        input=json.dumps([answers, SAMPLES]),
        stdout=subprocess.PIPE,
        encoding="utf-8",
        check=True,
    )
    peer_time, disorder, value = json.loads(peer.stdout.splitlines()[-1])
    # The peer works in single precision, and draws its chance samples in another way.
    np.testing.assert_allclose(result.measures["gamma"].observed, disorder, rtol=1e-5)
    np.testing.assert_allclose(result.measures["gamma"].value, value, atol=0.1)
    job, size = f"Gamma, {SAMPLES} samples", f"{len(answers)} annotators x {len(answers[0])} spans"
    return at_least(job, size, our_time, "pygamma-agreement", peer_time, target)
