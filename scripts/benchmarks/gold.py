"""The `model` rule beside crowd-kit, and the other steps of gold on the same large project."""

import itertools
import os
import time
from collections.abc import Iterator

import numpy as np
import pandas as pd
from crowdkit.aggregation import DawidSkene

from annotool import Project, Span
from annotool.workflow.gold.adjudication import Review
from benchmarks.labels import simulated_study
from benchmarks.timing import Bench, Row, at_most, faster, timed

DECISIONS = 200
FRAME = 0.016
LONGEST_PAUSE = 0.1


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
    yield from _steps(bench, project, size)
    yield from long_document(bench)


def _model(project: Project, answers: pd.DataFrame, truth: pd.Series, size: str) -> Row:
    """Ours includes loading the answers from the project and saving the outcome."""
    frame = answers.rename(columns={"item": "task", "annotator": "worker"})
    theirs = []

    def ours() -> int:
        return project.gold.build("model", gray_share=0).counts["gold"]

    def peer() -> int:
        theirs.append(DawidSkene(n_iter=20, tol=-np.inf).fit_predict(frame))
        return len(theirs[-1])

    row = faster("`gold build --rule model`", size, ours, "crowd-kit Dawid-Skene", peer, 3)
    project.gold.freeze("model")
    version = project.gold.version("model")
    labels = np.array(version.standing.values, int)[version.standing.value]
    accuracy = (labels == truth[list(map(int, version.items.ids))]).mean()
    assert accuracy > (theirs[-1].sort_index() == truth).mean() - 0.01
    return row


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


def long_document(bench: Bench) -> Iterator[Row]:
    os.environ.update(QT_QPA_PLATFORM="offscreen", ANNOTOOL_HOME=str(bench.folder / "home"))
    count = bench.sized(20_000)
    size = f"{count:,} spans"
    (small, _, _), (opening, pause, press) = (_adjudicate(bench, n) for n in (count // 10, count))
    yield at_most("Gold page, one document", size, opening, "a tenth of the spans", small, 12)
    yield at_most("Its longest block of the UI thread", size, pause, "limit", LONGEST_PAUSE, 1)
    yield at_most("One span, key to commit, 99th percentile", size, press, "a frame", FRAME, 1)


def _adjudicate(bench: Bench, count: int) -> tuple[float, float, float]:
    """The time until the text shows, the longest pause, and the time from a key to its commit.

    Two simulated annotators differ on every other span.
    """
    from PySide6.QtCore import Qt
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from annotool.gui.pages.gold.parts_view import PartsView
    from annotool.gui.theme import theme
    from annotool.gui.window import MainWindow

    document = bench.folder / f"document-{count}.txt"
    line = "some plain words here " * 14 + "some plain words here\n"
    document.write_text(line * (count // 15 + 1))
    spans = [Span(22 * n + 5, 22 * n + 10, "A") for n in range(count)]
    project = Project.create(bench.folder / f"spans-{count}.annotool")
    project.import_data(document, text_unit="file")
    project.setup.add_task("marks", "spans", ["A"])
    for name, answer in ("one", spans), ("other", spans[::2]):
        project.desk(project.setup.add_annotator(name)).answer(answer)
    application = QApplication.instance() or QApplication([])
    theme().apply()
    window = MainWindow()
    window.resize(1280, 720)
    window.show()
    window.show_project(project, "gold")
    ticks = [time.perf_counter()]
    while not any(view.anchor for view in window.findChildren(PartsView)):
        QTest.qWait(1)
        ticks.append(time.perf_counter())
    pauses, commits, presses = np.diff(ticks).tolist(), [], []
    window.view.page.operations.changed.connect(lambda _: commits.append(time.perf_counter()))
    window.view.page.adjudication.ruled.connect(lambda: presses.append(commits[0] - start))
    for _ in range(min(DECISIONS, count // 4)):
        commits.clear()
        start = time.perf_counter()
        QTest.keyClick(window.windowHandle(), Qt.Key.Key_1)
        application.processEvents()
        pauses.append(time.perf_counter() - start)
    assert project.gold.summary().parts.unresolved == count // 2 - len(presses)
    window.close()
    return ticks[-1] - ticks[0], max(pauses), float(np.percentile(presses, 99))
