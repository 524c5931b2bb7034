"""The desk on a large project: from a key to the next item, and from launch to the first."""

import os
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from annotool import Project, Relation, Span
from annotool.formats.conllu import UNIVERSAL_TAGS
from annotool.gui import settings
from annotool.model.answers import Answers
from annotool.model.items import Items
from annotool.reports.result import Result
from annotool.storage import tasks
from annotool.storage.answer_import import add_answers
from annotool.storage.items import add_items
from benchmarks.labels import simulated_study
from benchmarks.timing import Bench, Row, at_most, python, timed

ANSWERS_PER_ITEM = 5
LABELS = ["billing", "delivery", "account", "praise", "other"]
MESSAGE = "my card was charged twice für die Straße and nobody answers the phone"
PRESSES = 400
MILLISECONDS_BETWEEN_PRESSES = 40
FRAME = 0.016

BARE_WINDOW = """
import os
from PySide6.QtWidgets import QApplication, QLabel
class Window(QLabel):
    def paintEvent(self, event):
        super().paintEvent(event)
        os._exit(0)
application = QApplication([])
window = Window("Hello")
window.resize(1280, 720)
window.show()
application.exec()
"""

# It hooks in late, so that the modules load in the order that they do for a user.
LAUNCH = """
import os
from annotool.cli.main import main
from annotool.gui import app
check = app.why_no_window
def exit_at_first_item():
    from annotool.gui.editors.text_view import TextView
    paint = TextView.paintEvent
    TextView.paintEvent = lambda view, event: (paint(view, event), os._exit(0))
    return check()
app.why_no_window = exit_at_first_item
main()
"""


def rows(bench: Bench) -> Iterator[Row]:
    os.environ.update(QT_QPA_PLATFORM="offscreen", ANNOTOOL_HOME=str(bench.folder / "home"))
    items = bench.sized(200_000)
    size = f"{items * ANSWERS_PER_ITEM:,} answers"
    small, large = (_project(bench, name, n) for name, n in (("small", 1000), ("large", items)))
    base = _slowest_press(small, "new")
    for job, busy in (("Key press to next item", False), ("The same while statistics run", True)):
        ours = _slowest_press(large, f"new {busy}", with_statistics=busy)
        yield at_most(f"{job}, 99th percentile", size, ours, "a frame", FRAME, 1)
        yield at_most(f"{job}, growth", size, ours, "1,000 items", base, 1.5)
    spans = bench.sized(20_000)
    for job, ours in _slowest_span_edits(bench, spans).items():
        yield at_most(f"{job}, 99th percentile", f"{spans:,} spans", ours, "a frame", FRAME, 1)
    for tokens in 30, 300:
        ours, job = _slowest_tag(bench, tokens), "Tag a token, 99th percentile"
        yield at_most(job, f"{tokens} tokens", ours, "a frame", FRAME, 1)
    yield launch(bench)


def launch(bench: Bench) -> Row:
    os.environ.update(QT_QPA_PLATFORM="offscreen", ANNOTOOL_HOME=str(bench.folder / "home"))
    items = bench.sized(200_000)
    large, size = _project(bench, "launch", items), f"{items * ANSWERS_PER_ITEM:,} answers"
    # As when installed, the modules are compiled already.
    os.environ.update(
        PYTHONDONTWRITEBYTECODE="", PYTHONPYCACHEPREFIX=str(bench.folder / "compiled")
    )
    settings.remember(f"project {large}", {"page": "annotate", "annotator": "rater 0"})
    ours, _ = timed(lambda: python("-c", LAUNCH, "open", large))
    bare, _ = timed(lambda: python("-c", BARE_WINDOW))
    return at_most("Launch to first item", size, ours, "a bare PySide6 window", bare, 6)


def _project(bench: Bench, name: str, count: int) -> Path:
    """Five of six simulated annotators have answered each item, so each has work left."""
    random, path = np.random.default_rng(bench.seed), bench.folder / f"{name}.annotool"
    words = np.array(MESSAGE.split())
    texts = [" ".join(row) for row in random.choice(words, (count, 25)).tolist()]
    team = ANSWERS_PER_ITEM + 1
    study = simulated_study(
        count, len(LABELS), bench.seed, annotators=team, per_item=ANSWERS_PER_ITEM
    )
    with Project.create(path) as project:
        project.setup.add_task("topic", "category", LABELS)
        answers = Answers(
            project.task(),
            Items([f"m{n}" for n in range(count)], texts),
            [f"rater {n}" for n in range(team)],
            LABELS,
            study.item,
            study.annotator,
            study.label,
        )
        with project.database.write() as tx:
            add_answers(tx, tasks.read(tx), answers, add_items(tx, answers.items).indexes, name)
    return path


def _slowest_press(path: Path, annotator: str, *, with_statistics: bool = False) -> float:
    """The 99th percentile, from the key to the answer on disk and the next item painted."""
    from PySide6.QtCore import QEventLoop, QTimer
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from annotool.gui import jobs
    from annotool.gui.report import ReportView
    from annotool.gui.theme import theme
    from annotool.gui.window import MainWindow

    def idle(milliseconds: int) -> None:
        loop = QEventLoop()
        QTimer.singleShot(milliseconds, loop.quit)
        loop.exec()

    application = QApplication.instance() or QApplication([])
    theme().apply()
    project = Project.open(path)
    project.setup.add_annotator(annotator)
    settings.remember(f"project {path}", {"annotator": annotator})
    window = MainWindow()
    window.resize(1280, 720)
    window.show()
    window.show_project(project, "annotate")
    while window.view.page.desk_view is None:
        idle(20)
    times, saves, results = [], [], []
    # As the Agreement page does when the user leaves it for the desk, with every tab's figures.
    report = ReportView(window.view.workspace)
    report.loaded.connect(results.append)
    window.view.workspace.operations.changed.connect(saves.append)
    for press in range(PRESSES):
        if with_statistics and jobs.idle():
            report.compute(partial(Project.agree, details=True), brief=Result.to_json)
        idle(MILLISECONDS_BETWEEN_PRESSES)
        start = time.perf_counter()
        QTest.keyClick(window.windowHandle(), str(press % len(LABELS) + 1))
        while len(saves) <= press:
            idle(1)
        application.processEvents()
        times.append(time.perf_counter() - start)
    while not jobs.idle():
        idle(20)
    assert bool(results) == with_statistics
    window.close()
    assert project.desk(annotator).standing.done == min(PRESSES, len(project.items))
    return float(np.percentile(times, 99))


def _slowest_tag(bench: Bench, count: int) -> float:
    """The 99th percentile, from the last key of a typed prefix to the painted tag."""
    from PySide6.QtCore import Qt
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from annotool.gui.theme import theme
    from annotool.gui.window import MainWindow

    application = QApplication.instance() or QApplication([])
    theme().apply()
    project = Project.create(path := bench.folder / f"tokens-{count}.annotool")
    (sentence := bench.folder / "sentence.txt").write_text(" ".join(["word"] * count))
    project.import_data(sentence, text_unit="file")
    project.setup.add_task("pos", "tokens", sorted(UNIVERSAL_TAGS))
    settings.remember(f"project {path}", {"annotator": project.setup.add_annotator("rater")})
    window = MainWindow()
    window.resize(1280, 720)
    window.show()
    window.show_project(project, "annotate")
    while window.view.page.desk_view is None:
        QTest.qWait(20)
    times = []
    for press in range(PRESSES):
        if press % count == 0:
            QTest.keyClick(window.windowHandle(), Qt.Key.Key_Home)
        for key in ("no", "v", "1")[press % 3]:
            start = time.perf_counter()
            QTest.keyClick(window.windowHandle(), key)
            application.processEvents()
        times.append(time.perf_counter() - start)
    assert set(window.view.page.desk_view.form.values()["pos"]) == {"NOUN", "VERB", "ADJ"}
    window.close()
    return float(np.percentile(times, 99))


def _slowest_span_edits(bench: Bench, count: int) -> dict[str, float]:
    """The 99th percentile, from the key to the painted text, in one long document."""
    from PySide6.QtGui import QKeySequence
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from annotool.gui.theme import theme
    from annotool.gui.window import MainWindow

    path, document = bench.folder / "spans.annotool", bench.folder / "document.txt"
    document.write_text(
        ("some plain words here " * 14 + "some plain words here\n") * (count // 15 + 1)
    )
    spans = [Span(22 * n + 5, 22 * n + 10, "A") for n in range(count)]
    for n in range(0, count - 1, 2):
        spans[n] = spans[n]._replace(relations=[Relation("of", spans[n + 1])])
    application = QApplication.instance() or QApplication([])
    theme().apply()
    project = Project.create(path)
    project.import_data(document, text_unit="file")
    project.setup.add_task("marks", "spans", ["A"], relations=["of"])
    project.desk(project.setup.add_annotator("rater")).answer(spans)
    settings.remember(f"project {path}", {"annotator": "rater"})
    window = MainWindow()
    window.resize(1280, 720)
    window.show()
    window.show_project(project, "annotate")
    while window.view.page.desk_view is None:
        QTest.qWait(20)
    view = window.view.page.desk_view
    view.footer.back.click()

    def press(*keys: str) -> float:
        """The time that the last key takes."""
        for key in keys:
            chord, start = QKeySequence(key)[0], time.perf_counter()
            QTest.keyClick(window.windowHandle(), chord.key(), chord.keyboardModifiers())
            application.processEvents()
        return time.perf_counter() - start

    rounds = min(PRESSES, count // 2)
    times = []
    for _ in range(rounds):
        times.append((press("Right", "Right", "1"), press("Ctrl+Down", ">", "Ctrl+Down", "Return")))
    edited = view.form.values()["marks"]
    assert len(edited) > count and sum(len(span.relations) for span in edited) > count // 2
    window.close()
    slowest = np.percentile(times, 99, axis=0).tolist()
    return dict(zip(("Mark a span", "Make a relation"), slowest, strict=True))
