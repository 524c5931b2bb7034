"""Timing one job beside its peer."""

import gc
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MOST_MEGABYTES = 1200
_MOST_RUNS = 5
_SECONDS_OF_RUNS = 3.0


@dataclass(frozen=True)
class Row:
    job: str
    size: str
    ours: str
    peer: str
    ratio: str
    target: str
    # None where the row has no target of its own.
    met: bool | None


@dataclass(frozen=True)
class Bench:
    """`folder` is scratch space. `scale` multiplies the sizes, for a quick or a larger run."""

    folder: Path
    scale: float = 1.0
    seed: int = 1

    def sized(self, count: int) -> int:
        return max(2, round(count * self.scale))


def timed(job: Callable[[], Any]) -> tuple[float, Any]:
    """The best time of a few runs, and the job's result."""
    times: list[float] = []
    while len(times) < _MOST_RUNS and (len(times) < 2 or sum(times) < _SECONDS_OF_RUNS):
        gc.collect()
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
        if times[0] > 5 * _SECONDS_OF_RUNS:
            break
    return min(times), result


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def faster(
    job: str,
    size: str,
    ours: Callable[[], Any],
    peer_name: str,
    peer: Callable[[], Any],
    target: float,
    tolerance: float = 1e-9,
) -> Row:
    """We should be `target` times as fast. Both jobs return the same number, or list of them."""
    import numpy as np

    (our_time, our_result), (peer_time, peer_result) = timed(ours), timed(peer)
    np.testing.assert_allclose(our_result, peer_result, rtol=0, atol=tolerance, err_msg=job)
    return at_least(job, size, our_time, peer_name, peer_time, target)


def at_least(job: str, size: str, ours: float, peer_name: str, peer: float, target: float) -> Row:
    """The peer should take at least `target` times our seconds."""
    ratio = peer / ours
    baseline = f"{peer_name}, {duration(peer)}"
    return Row(
        job,
        size,
        duration(ours),
        baseline,
        f"{ratio:.1f}x faster" if ratio >= 1 else f"{ratio:.2f}x as fast",
        f"{target:g}x",
        ratio >= target,
    )


def at_most(job: str, size: str, ours: float, base_name: str, base: float, limit: float) -> Row:
    """We should take at most `limit` times the baseline's seconds."""
    ratio = ours / base
    baseline = f"{base_name}, {duration(base)}"
    return Row(
        job,
        size,
        duration(ours),
        baseline,
        f"{ratio:.2f}x as long",
        f"at most {limit:g}x",
        ratio <= limit,
    )


def python(*arguments: object) -> str:
    """Run a new Python process to its end, and return what it printed."""
    words = [sys.executable, *map(str, arguments)]
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def peak_megabytes(program: str, *arguments: object) -> float:
    """The process's own high-water mark: ru_maxrss would start from that of its parent."""
    status = python("-c", f"{program}\nprint(open('/proc/self/status').read())", *arguments)
    return int(status.split("VmHWM:")[1].split()[0]) / 1000


def command(*arguments: object) -> str:
    return python("-m", "annotool", *arguments)
