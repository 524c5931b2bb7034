"""Agreement on simulated labels: single measures, the whole command, the page, and a crowd."""

import json
import os
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import annotool
from benchmarks import gamma
from benchmarks.labels import Study, simulated_study
from benchmarks.timing import (
    MOST_MEGABYTES,
    Bench,
    Row,
    at_most,
    command,
    faster,
    peak_megabytes,
    python,
    timed,
)

LABELS = ["billing", "delivery", "account", "praise", "other"]
SHARES = [0.4, 0.25, 0.2, 0.1, 0.05]

PEER_SCRIPT = """
import sys
import krippendorff
import pandas as pd
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa
answers = pd.read_csv(sys.argv[1])
answers["code"] = answers["label"].astype("category").cat.codes
table = answers.pivot(index="item", columns="annotator", values="code").to_numpy()
print(fleiss_kappa(aggregate_raters(table)[0]))
print(krippendorff.alpha(table.T, level_of_measurement="nominal"))
"""

AGREE = "import sys, annotool; annotool.agree(sys.argv[1])"


def rows(bench: Bench) -> Iterator[Row]:
    items = bench.sized(200_000)
    study = _simulated(bench, items)
    yield from _single_measures(study.label.reshape(items, -1))
    yield from gamma.rows(bench)
    # As when installed, the modules are compiled already.
    os.environ.update(
        PYTHONDONTWRITEBYTECODE="", PYTHONPYCACHEPREFIX=str(bench.folder / "compiled")
    )
    table = study.table(LABELS)[np.lexsort((study.annotator, study.item))]
    table.write_csv(path := bench.folder / "labels.csv")
    size = f"{len(table):,} answers"
    yield faster(
        "`annotool agree labels.csv`, with intervals",
        size,
        lambda: _fleiss_and_alpha(path),
        "pandas, statsmodels and krippendorff, no intervals",
        lambda: list(map(float, python("-c", PEER_SCRIPT, path).split())),
        2,
    )
    by_command, _ = timed(lambda: command("agree", path))
    page = _seconds_to_fill_page(bench, path)
    yield at_most("Agreement page filled", size, page, "`annotool agree`", by_command, 1.5)
    table.head(len(table) // 10).write_csv(tenth := bench.folder / "tenth.csv")
    small, large = (timed(lambda file=file: annotool.agree(file))[0] for file in (tenth, path))
    yield at_most("Agreement, growth", size, large, "a tenth of the data", small, 12)
    if Path("/proc/self/status").exists():
        yield _memory("Agreement, peak memory", size, path)
        yield _memory("Agreement in a crowd, peak memory", *_crowd(bench))


def _simulated(bench: Bench, items: int, **team: int) -> Study:
    return simulated_study(items, len(LABELS), bench.seed, shares=SHARES, skill=(0.7, 0.7), **team)


def _single_measures(table: np.ndarray) -> Iterator[Row]:
    import krippendorff
    from sklearn.metrics import cohen_kappa_score
    from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

    def ours(answers: np.ndarray, name: str) -> float:
        return annotool.agree(answers, measures=[name], intervals=False).measures[name].value

    pairs, size = table[:, :2].copy(), f"{len(table):,} x {table.shape[1]}"
    columns = table.T.copy()
    yield faster(
        "Cohen's kappa",
        f"{len(table):,} pairs",
        lambda: ours(pairs, "cohen_kappa"),
        "scikit-learn",
        lambda: cohen_kappa_score(columns[0], columns[1]),
        4,
    )
    yield faster(
        "Fleiss' kappa",
        size,
        lambda: ours(table, "fleiss_kappa"),
        "statsmodels",
        lambda: fleiss_kappa(aggregate_raters(table)[0]),
        18,
    )
    yield faster(
        "Krippendorff's alpha",
        size,
        lambda: ours(table, "alpha"),
        "krippendorff",
        lambda: krippendorff.alpha(columns, level_of_measurement="nominal"),
        7,
    )


def _fleiss_and_alpha(path: Path) -> list[float]:
    found = json.loads(command("agree", path, "--json"))["measures"]
    return [found["fleiss_kappa"]["value"], found["alpha"]["value"]]


def _seconds_to_fill_page(bench: Bench, labels: Path) -> float:
    """From choosing the page in an open window until its table of measures is on show."""
    os.environ.update(QT_QPA_PLATFORM="offscreen", ANNOTOOL_HOME=str(bench.folder / "home"))
    from PySide6.QtWidgets import QApplication

    from annotool.gui import jobs
    from annotool.gui.theme import theme
    from annotool.gui.widgets.table import DataTable
    from annotool.gui.window import MainWindow

    application = QApplication.instance() or QApplication([])
    theme().apply()
    command("import", path := bench.folder / "labels.annotool", labels)
    times = []
    for _ in range(3):
        window = MainWindow()
        window.show()
        window.show_project(annotool.Project.open(path), "setup")
        application.processEvents()
        start = time.perf_counter()
        window.view.go_to("agreement")
        while not (jobs.idle() and window.view.page.findChildren(DataTable)):
            time.sleep(0.005)
            application.processEvents()
        times.append(time.perf_counter() - start)
        window.close()
    return min(times)


def _crowd(bench: Bench) -> tuple[str, Path]:
    """A table of these items by these annotators would take 1.7 GB at a byte a cell."""
    table = _simulated(bench, bench.sized(333_334), annotators=5000, per_item=3).table(LABELS)
    table.write_csv(path := bench.folder / "crowd.csv")
    return f"{len(table):,} answers, 5,000 annotators", path


def _memory(job: str, size: str, path: Path) -> Row:
    megabytes = peak_megabytes(AGREE, path)
    target = f"under {MOST_MEGABYTES} MB"
    return Row(job, size, f"{megabytes:.0f} MB", "", "", target, megabytes < MOST_MEGABYTES)
