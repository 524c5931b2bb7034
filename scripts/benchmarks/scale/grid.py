"""Running the steps on a study, each in a process of its own. Linux only."""

import os
import resource
import shlex
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from benchmarks.scale.steps import FOUNDATION, STEPS
from benchmarks.scale.studies import write_study

_PROJECT = "study.annotool"
_CHECKOUT = Path(__file__).resolve().parents[3]


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    wall_seconds: float
    megabytes: float
    # The file out.csv if the step wrote it, or else what it printed.
    output: str


class Unfinished(Exception):
    """The step failed, or ran out of time."""


class Study:
    """Its files and projects are made when first needed, and stay in `folder` for later runs.

    The steps run in this checkout or, given its environment, in an installed `release`.
    """

    def __init__(
        self,
        folder: Path,
        kind: str,
        answers: int,
        seed: int,
        write: Callable[[Path, str, int, int], None] = write_study,
        release: Path | None = None,
    ) -> None:
        shape = write.__name__.removeprefix("write_")
        self._kind, self._folder = kind, folder / f"{shape}-{kind}-{answers}-{seed}"
        self._scratch = self._folder / "scratch"
        self._python = release.absolute() / "bin" / "python" if release else sys.executable
        self._prefix = "release-" if release else ""
        # The caches of compiled modules and of fonts are shared, as they are once installed.
        self._environment = os.environ | {
            "QT_QPA_PLATFORM": "offscreen",
            "ANNOTOOL_HOME": str(self._scratch / "home"),
            "PYTHONPATH": "" if release else str(_CHECKOUT),
            "PYTHONDONTWRITEBYTECODE": "",
            "PYTHONPYCACHEPREFIX": str(folder / "compiled"),
        }
        if not (self._folder / "second.csv").exists():
            self._folder.mkdir(parents=True, exist_ok=True)
            write(self._folder, kind, answers, seed)
        *key, value = pl.read_csv(self._folder / "gold.csv", n_rows=2, infer_schema=False).row(1)
        self._words = {"P": _PROJECT, "KIND": kind, "ITEM": " ".join(key), "VALUE": value}

    def cost(self, step: str, cap: int) -> Cost:
        """`cap` is in seconds of CPU time."""
        order = list(FOUNDATION)
        before = order[: order.index(step)] if step in FOUNDATION else order
        kept = self._project_after(step) if step in FOUNDATION else None
        return self.run(STEPS[step], before[-1] if before else None, cap, kept)

    def run(
        self, lines: Sequence[str], after: str | None, cap: int, kept: Path | None = None
    ) -> Cost:
        """The cost of the last line. The project is as a step of the foundation left it."""
        if after and not self._project_after(after).exists():
            self.cost(after, cap)
        shutil.rmtree(self._scratch, ignore_errors=True)
        self._scratch.mkdir()
        for file in self._folder.glob("*.csv"):
            (self._scratch / file.name).hardlink_to(file)
        if after:
            shutil.copy(self._project_after(after), self._scratch / _PROJECT)
        costs = [self._run(line, cap) for line in lines]
        if kept:
            (self._scratch / _PROJECT).replace(kept)
        shutil.rmtree(self._scratch)
        return costs[-1]

    def _project_after(self, step: str) -> Path:
        return self._folder / f"{self._prefix}{step.split()[-1]}.annotool"

    def _run(self, line: str, cap: int) -> Cost:
        words = [self._words.get(word, word) for word in shlex.split(line)]
        cpu, wall = _cpu_of_children(), time.perf_counter()
        ended = subprocess.run(
            [self._python, Path(__file__).with_name("cell.py"), str(cap), *words],
            cwd=self._scratch,
            env=self._environment,
            capture_output=True,
            encoding="utf-8",
        )
        seconds = _cpu_of_children() - cpu, time.perf_counter() - wall
        if ended.returncode == -signal.SIGXCPU:
            raise Unfinished(f"over {cap} s")
        if ended.returncode:
            print(f"{self._kind}, {line}: {ended.stderr[-400:]}", file=sys.stderr)
            raise Unfinished("failed")
        megabytes, table = (
            int((self._scratch / "peak").read_text()) / 1000,
            self._scratch / "out.csv",
        )
        return Cost(
            *seconds, megabytes, table.read_text("utf-8") if table.exists() else ended.stdout
        )


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
