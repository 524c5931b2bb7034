"""What a simulated campaign reports, and how its trials are judged."""

import tempfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from math import sqrt
from pathlib import Path
from typing import NamedTuple

import numpy as np

from annotool.model.estimate import Estimate

MAX_BIAS = 0.02
MIN_COVERAGE, MAX_COVERAGE = 0.93, 0.97
MAX_FALSE_ALARMS = 0.06


class Figure(NamedTuple):
    """A figure that the product showed in one trial, and its true value."""

    name: str
    found: Estimate
    truth: float
    # An exact interval may hold the truth more often than it claims.
    exact: bool = False
    # What the bias is divided by: 100 for BLEU and chrF.
    scale: float = 1


class Alarm(NamedTuple):
    """Whether the product claimed, in one trial, a difference that is not there."""

    name: str
    raised: bool


Trial = Iterable[Figure | Alarm]


@dataclass(frozen=True)
class Row:
    """One figure over all trials. Each statistic is None where it does not apply."""

    name: str
    trials: int
    bias: float | None = None
    bias_error: float = 0
    coverage: float | None = None
    exact: bool = False
    false_alarms: float | None = None

    def misses(self, errors: float = 0) -> list[str]:
        """The targets that it misses by more than so many standard errors of the simulation."""
        slack = errors * sqrt(0.05 * 0.95 / self.trials)
        highest = 1 if self.exact else MAX_COVERAGE
        met = {
            "bias": self.bias is None or abs(self.bias) < MAX_BIAS + errors * self.bias_error,
            "coverage": self.coverage is None
            or MIN_COVERAGE - slack <= self.coverage <= highest + slack,
            "false alarms": (self.false_alarms or 0) <= MAX_FALSE_ALARMS + slack,
        }
        return [target for target, is_met in met.items() if not is_met]


@dataclass(frozen=True)
class Campaign:
    """`simulate` runs one trial, with its own generator and an empty folder for projects."""

    name: str
    simulate: Callable[[np.random.Generator, Path], Trial]
    trials: int = 1000
    # Its misses are a limit that the page explains, and do not fail a run.
    known_limit: bool = False

    def run(self, trials: int | None = None, seed: int = 0) -> list[Row]:
        outcomes = defaultdict(list)
        for trial in range(trials or self.trials):
            generator = np.random.default_rng([seed, zlib.crc32(self.name.encode()), trial])
            with tempfile.TemporaryDirectory() as folder:
                for outcome in self.simulate(generator, Path(folder)):
                    outcomes[type(outcome), outcome.name].append(outcome)
        return [
            _figure_row(name, own) if form is Figure else _alarm_row(name, own)
            for (form, name), own in outcomes.items()
        ]


def _figure_row(name: str, figures: Sequence[Figure]) -> Row:
    """An undefined figure claims nothing, so its trial is left out."""
    defined = [figure for figure in figures if figure.found.value is not None]
    if not defined:
        raise ValueError(f"{name} was undefined in every trial")
    errors = np.array([(f.found.value - f.truth) / f.scale for f in defined])
    held = [f.found.low <= f.truth <= f.found.high for f in defined if f.found.low is not None]
    return Row(
        name,
        len(defined),
        bias=float(errors.mean()),
        bias_error=float(errors.std() / sqrt(len(errors))),
        coverage=float(np.mean(held)) if held else None,
        exact=figures[0].exact,
    )


def _alarm_row(name: str, alarms: Sequence[Alarm]) -> Row:
    return Row(name, len(alarms), false_alarms=float(np.mean([a.raised for a in alarms])))
