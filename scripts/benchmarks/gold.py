"""The `model` rule beside crowd-kit, and the other steps of gold on the same large project."""

import itertools
import time
from collections.abc import Iterator

import numpy as np
import pandas as pd
from crowdkit.aggregation import DawidSkene

from annotool import Project, plan_batch
from annotool.workflow.gold.adjudication import Review
from benchmarks.labels import simulated_study
from benchmarks.timing import Bench, Row, at_most, faster, timed

BATCH = 1000
DECISIONS = 200
FRAME = 0.016


def rows(bench: Bench) -> Iterator[Row]:
    for labels, annotators in (5, 50), (5, 5000), (20, 500):
        study = simulated_study(
            bench.sized(200_000), labels, bench.seed, annotators=annotators, skill=(0.3, 0.9)
        )
        answers, truth = pd.DataFrame(study.codes()), pd.Series(study.truth)
        project = Project.create(bench.folder / f"gold-{labels}-{annotators}.annotool")
        project.import_data(answers)
        size = f"{len(answers):,} answers, {labels} labels, {annotators:,} annotators"
        yield _model(project, answers, truth, size)
        yield _next_batch(project, size)
    yield from _steps(bench, project, size)


def _model(project: Project, answers: pd.DataFrame, truth: pd.Series, size: str) -> Row:
    """Ours includes loading the answers from the project and saving the outcome."""
    frame = answers.rename(columns={"item": "task", "annotator": "worker"})
    theirs = []

    def ours() -> int:
        return project.gold.build("model", gray_share=0).counts["gold"]

    def peer() -> int:
        theirs.append(DawidSkene(n_iter=20, tol=-np.inf).fit_predict(frame))
        return len(theirs[-1])

    row = faster("`gold build --rule model`", size, ours, "crowd-kit Dawid-Skene", peer, 4)
    project.gold.freeze("model")
    version = project.gold.version("model")
    labels = np.array(version.standing.values, int)[version.standing.value]
    accuracy = (labels == truth[list(map(int, version.items.ids))]).mean()
    assert accuracy > (theirs[-1].sort_index() == truth).mean() - 0.01
    return row


def _next_batch(project: Project, size: str) -> Row:
    """Every annotator may be asked."""
    building, _ = timed(lambda: project.gold.build("model", gray_share=0))
    planning, plan = timed(lambda: plan_batch(project, BATCH, annotators=project.annotators))
    assert len(plan.items) == min(BATCH, len(project.answers().items))
    return at_most(f"`next -n {BATCH}`", size, planning, "`gold build --rule model`", building, 1.5)


def _steps(bench: Bench, project: Project, size: str) -> Iterator[Row]:
    gold, names = project.gold, (f"v{n}" for n in itertools.count())
    loading, _ = timed(project.answers)
    jobs = (
        ("`gold build --rule majority`", lambda: gold.build("majority"), 2),
        ("`gold freeze` with splits", lambda: gold.freeze(next(names), split="80,10,10"), 6),
        ("`gold export`", lambda: gold.export("v0", bench.folder / "gold.csv", force=True), 2),
    )
    for name, job, limit in jobs:
        yield at_most(name, size, timed(job)[0], "loading the answers", loading, limit)
    review, times = Review(project.database, None), []
    for index in range(DECISIONS):
        start = time.perf_counter()
        review.decide(project.database, review.case(project.database, index), ["0"])
        times.append(time.perf_counter() - start)
    yield at_most("One decision, median", size, float(np.median(times)), "a frame", FRAME, 1)
