"""The Gold page on one long document: opening it, and settling its spans by key."""

import os
import time
from collections.abc import Iterator

import numpy as np

from annotool import Project, Span
from benchmarks.timing import Bench, Row, at_most

DECISIONS = 200
FRAME = 0.016
LONGEST_PAUSE = 0.1


def rows(bench: Bench) -> Iterator[Row]:
    os.environ.update(QT_QPA_PLATFORM="offscreen", ANNOTOOL_HOME=str(bench.folder / "home"))
    count = bench.sized(20_000)
    size = f"{count:,} spans"
    (small, _, _), (opening, pause, press) = (_adjudicate(bench, n) for n in (count // 10, count))
    yield at_most("Gold page, one document", size, opening, "a tenth of the spans", small, 12)
    yield at_most("Its longest block of the UI thread", size, pause, "limit", LONGEST_PAUSE, 1)
    yield at_most("One span, key to commit, 99th percentile", size, press, "a frame", FRAME, 1)


def _project(bench: Bench, count: int) -> Project:
    """One document, in which two simulated annotators differ on every other span."""
    document = bench.folder / f"document-{count}.txt"
    line = "some plain words here " * 14 + "some plain words here\n"
    document.write_text(line * (count // 15 + 1))
    spans = [Span(22 * n + 5, 22 * n + 10, "A") for n in range(count)]
    project = Project.create(bench.folder / f"spans-{count}.annotool")
    project.import_data(document, text_unit="file")
    project.setup.add_task("marks", "spans", ["A"])
    for name, answer in ("one", spans), ("other", spans[::2]):
        project.desk(project.setup.add_annotator(name)).answer(answer)
    return project


def _adjudicate(bench: Bench, count: int) -> tuple[float, float, float]:
    """The time until the text shows, the longest pause, and the time from a key to its commit."""
    from PySide6.QtCore import Qt
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from annotool.gui.pages.gold.parts_view import PartsView
    from annotool.gui.theme import theme
    from annotool.gui.window import MainWindow

    project = _project(bench, count)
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
