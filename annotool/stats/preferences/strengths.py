"""How systems fare against each other: win rates and Bradley-Terry strengths."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from annotool.model.arrays import FloatArray, IntArray, none_for_nan
from annotool.model.estimate import Estimate
from annotool.model.messages import listed
from annotool.stats.agreement.by_annotator import AnnotatorMeans
from annotool.stats.agreement.coefficient import Undefined
from annotool.stats.fractions import ratio
from annotool.stats.grouping import renumber
from annotool.stats.matrices import tabulate
from annotool.stats.resampling import student_quantile

# The fit keeps a table of every system against every other.
MAX_SYSTEMS = 2000

_MAX_STEPS = 200
_TOLERANCE = 1e-10
# Further than this in one step, Newton's method can overshoot.
_MAX_STEP = 1.0


@dataclass(frozen=True)
class Contests:
    """One row per comparison of two different systems, which index `names`."""

    names: Sequence[str]
    first: IntArray
    second: IntArray
    # Of the first: 1 for a win, 0.5 for a tie and 0 for a loss.
    score: FloatArray
    # The item or group of items. Comparisons of one unit are not independent.
    unit: IntArray
    weight: FloatArray

    def without_ties(self) -> Self:
        rows = self.score != 0.5
        columns = ("first", "second", "score", "unit", "weight")
        return replace(self, **{name: getattr(self, name)[rows] for name in columns})

    @cached_property
    def counts(self) -> list[int]:
        """How many comparisons each system is in."""
        sides = np.append(self.first, self.second)
        counts: list[int] = np.bincount(sides, minlength=len(self.names)).tolist()
        return counts

    @cached_property
    def wins(self) -> FloatArray:
        """How often the row's system beat the column's. A tie is half a win for each."""
        size = len(self.names)
        if size > MAX_SYSTEMS:
            raise Undefined(f"there are more than {MAX_SYSTEMS:,} systems")
        cell = self.first.astype(np.intp) * size + self.second
        won, played = (
            np.bincount(cell, amount, size * size).reshape(size, size).astype(float)
            for amount in (self.score * self.weight, self.weight)
        )
        return won + (played - won).T


def win_rates(contests: Contests, *, intervals: bool = True) -> dict[str, Estimate]:
    """Each system's share of its comparisons that it won, with a tie as half a win.

    The interval is Wilson's, on as many trials as the spread between units amounts to.
    """
    weight = np.tile(contests.weight, 2)
    means = AnnotatorMeans.of(
        np.append(contests.first, contests.second),
        np.tile(contests.unit, 2),
        np.append(contests.score, 1 - contests.score) * weight,
        weight,
        len(contests.names),
    )
    return _by_name(contests, means.value, means.share_interval() if intervals else None)


def expected_wins(contests: Contests) -> dict[str, Estimate]:
    """Wins over wins and losses against each opponent, as a mean over the opponents.

    Source: Bojar et al. (2013), Findings of the 2013 workshop on statistical machine translation.
    """
    try:
        wins = contests.without_ties().wins
    except Undefined as reason:
        return _undefined(contests, str(reason))
    met = wins + wins.T > 0
    return _by_name(contests, ratio(ratio(wins, wins + wins.T, 0.0).sum(1), met.sum(1)), None)


def bradley_terry(contests: Contests, *, intervals: bool = True) -> dict[str, Estimate]:
    """The log-strengths s, with mean 0, under which the comparisons are likeliest.

    System i beats j with probability 1 / (1 + exp(s_j - s_i)), and a tie is half a win for each.
    There is no prior, so the strengths are undefined unless a chain of wins or ties leads from
    every system to every other. The interval is Student's, from the sandwich variance over units.
    Source: Bradley and Terry (1952), Rank analysis of incomplete block designs; Ford (1957).

    >>> three_to_one = np.zeros(4, int), np.ones(4, int), np.array([1.0, 1, 1, 0])
    >>> found = bradley_terry(Contests("ab", *three_to_one, np.arange(4), np.ones(4)))
    >>> round(float(np.exp(found["a"].value - found["b"].value)), 6)
    3.0
    """
    try:
        _require_connected(contests.wins, contests.names)
        strength, inverse_information = _fitted(contests.wins)
    except Undefined as reason:
        return _undefined(contests, str(reason))
    if not intervals:
        return _by_name(contests, strength, None)
    margin = _margins(contests, strength, inverse_information)
    return _by_name(contests, strength, (strength - margin, strength + margin))


def _require_connected(wins: FloatArray, names: Sequence[str]) -> None:
    def named(chosen: np.ndarray) -> str:
        return str(listed((names[n] for n in np.flatnonzero(chosen).tolist()), 4))

    beats = wins > 0
    if not (met := _reached(beats | beats.T)).all():
        apart = min(met, ~met, key=np.count_nonzero)
        raise Undefined(f"no comparison connects {named(apart)} with the other systems")
    for edges, verb in (beats, "loses to"), (beats.T, "beats"):
        if (alone := ~edges.any(axis=0)).any():
            raise Undefined(f"{named(alone.cumsum() * alone == 1)} never {verb} another system")
    for unbeaten in ~_reached(beats), _reached(beats.T):
        if unbeaten.any() and not unbeaten.all():
            raise Undefined(f"{named(unbeaten)} never lose to the other systems")


def _reached(edges: np.ndarray) -> np.ndarray:
    """The systems to which some chain of edges leads from the first."""
    reached = newest = np.arange(len(edges)) == 0
    while (newest := edges[newest].any(axis=0) & ~reached).any():
        reached = reached | newest
    return reached


def _fitted(wins: FloatArray) -> tuple[FloatArray, FloatArray]:
    """By Newton's method: the strengths, and the pseudo-inverse of their information matrix."""
    size, played = len(wins), wins + wins.T
    strength = np.zeros(size)
    for _ in range(_MAX_STEPS):
        chance = _logistic(strength[:, np.newaxis] - strength)
        spread = played * chance * chance.T
        # The constant makes the matrix regular, and keeps the strengths' mean at 0.
        regular = np.diag(spread.sum(axis=1)) - spread + 1 / size
        step = np.linalg.solve(regular, (wins - played * chance).sum(axis=1))
        longest = float(np.abs(step).max())
        strength += step / max(1, longest / _MAX_STEP)
        if longest < _TOLERANCE:
            return strength - strength.mean(), np.linalg.inv(regular) - 1 / size
    raise Undefined("the systems lie too far apart for the strengths to be found")


def _margins(contests: Contests, strength: FloatArray, inverse: FloatArray) -> FloatArray:
    """Half the width of each interval. NaN for a system that is in only one unit."""
    size, (distinct, unit) = len(strength), renumber(contests.unit)
    chance = _logistic(strength[contests.first] - strength[contests.second])
    residual = contests.weight * (contests.score - chance)
    places = np.tile(unit, 2), np.append(contests.first, contests.second)
    by_unit = tabulate(*places, np.append(residual, -residual), (len(distinct), size))
    units = np.asarray((tabulate(*places, 1, by_unit.shape) > 0).sum(axis=0))
    sandwich = ((inverse @ (by_unit.T @ by_unit)) * inverse).sum(axis=1)
    # One unit's worth of the model's own variance keeps a few equal outcomes from looking certain.
    variance = ratio(sandwich * units + np.diag(inverse), units - 1)
    quantile = np.array([student_quantile(max(count - 1, 1)) for count in units.tolist()])
    margin: FloatArray = quantile * np.sqrt(variance)
    return margin


def _logistic(difference: FloatArray) -> FloatArray:
    return (1 + np.tanh(difference / 2)) / 2


def _by_name(
    contests: Contests, values: FloatArray, ends: tuple[FloatArray, FloatArray] | None
) -> dict[str, Estimate]:
    lows, highs = ends or np.full((2, len(values)), np.nan)
    rows = zip(*map(none_for_nan, (values, lows, highs)), contests.counts, strict=True)
    return {
        name: Estimate(value, low, high, n, undefined="it has only ties" if value is None else None)
        for name, (value, low, high, n) in zip(contests.names, rows, strict=True)
    }


def _undefined(contests: Contests, reason: str) -> dict[str, Estimate]:
    pairs = zip(contests.names, contests.counts, strict=True)
    return {name: Estimate(None, n=count, undefined=reason) for name, count in pairs}
