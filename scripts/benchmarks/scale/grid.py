"""Running the steps on a study, each in a process of its own. Linux only."""

import os
import resource
import shlex
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from benchmarks.scale.steps import FOUNDATION, STEPS
from benchmarks.scale.studies import write_study

_PROJECT = "study.annotool"


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    wall_seconds: float
    megabytes: float


class Unfinished(Exception):
    """The step failed, or ran out of time."""


class Study:
    """Its files and projects are made when first needed, and stay in `folder` for later runs."""

    def __init__(self, folder: Path, kind: str, answers: int, seed: int) -> None:
        self._kind, self._folder = kind, folder / f"{kind}-{answers}-{seed}"
        self._scratch = self._folder / "scratch"
        # The caches of compiled modules and of fonts are shared, as they are once installed.
        self._environment = os.environ | {
            "QT_QPA_PLATFORM": "offscreen",
            "ANNOTOOL_HOME": str(self._scratch / "home"),
            "PYTHONDONTWRITEBYTECODE": "",
            "PYTHONPYCACHEPREFIX": str(folder / "compiled"),
        }
        if not (self._folder / "second.csv").exists():
            self._folder.mkdir(parents=True, exist_ok=True)
            write_study(self._folder, kind, answers, seed)
        *key, value = pl.read_csv(self._folder / "gold.csv", n_rows=2, infer_schema=False).row(1)
        self._words = {"P": _PROJECT, "KIND": kind, "ITEM": " ".join(key), "VALUE": value}

    def cost(self, step: str, cap: int) -> Cost:
        """`cap` is in seconds of CPU time."""
        order = list(FOUNDATION)
        before = order[: order.index(step)] if step in FOUNDATION else order
        if before and not self._project_after(before[-1]).exists():
            self.cost(before[-1], cap)
        shutil.rmtree(self._scratch, ignore_errors=True)
        self._scratch.mkdir()
        for file in self._folder.glob("*.csv"):
            (self._scratch / file.name).hardlink_to(file)
        if before:
            shutil.copy(self._project_after(before[-1]), self._scratch / _PROJECT)
        costs = [self._run(line, cap) for line in STEPS[step]]
        if step in FOUNDATION:
            (self._scratch / _PROJECT).replace(self._project_after(step))
        shutil.rmtree(self._scratch)
        return costs[-1]

    def _project_after(self, step: str) -> Path:
        return self._folder / f"{step.split()[-1]}.annotool"

    def _run(self, line: str, cap: int) -> Cost:
        words = [self._words.get(word, word) for word in shlex.split(line)]
        cpu, wall = _cpu_of_children(), time.perf_counter()
        ended = subprocess.run(
            [sys.executable, Path(__file__).with_name("cell.py"), str(cap), *words],
            cwd=self._scratch,
            env=self._environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )
        if ended.returncode == -signal.SIGXCPU:
            raise Unfinished(f"over {cap} s")
        if ended.returncode:
            print(f"{self._kind}, {line}: {ended.stderr[-400:]}", file=sys.stderr)
            raise Unfinished("failed")
        megabytes = int((self._scratch / "peak").read_text()) / 1000
        return Cost(_cpu_of_children() - cpu, time.perf_counter() - wall, megabytes)


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
