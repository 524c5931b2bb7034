"""Ratings are averaged, and agree as far as they lie within a tolerance of that average."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from annotool.kinds.consensus import Consensus, Proposals, ballots_of
from annotool.kinds.rating.points import label_points, points_of
from annotool.model.answers import Answers
from annotool.model.arrays import MISSING, BoolArray, FloatArray
from annotool.model.gold import MEAN, MODEL, UNANIMOUS, Rule
from annotool.model.progress import Progress, silent
from annotool.model.task import Task
from annotool.model.values import Value
from annotool.stats.aggregation.beliefs import ClassBelief, NumberBelief
from annotool.stats.aggregation.numbers import item_means, middle_two, weighted_means

# Up to a scale of 0 to 10, each point is used often enough to be modelled as a class.
_MAX_CLASSES = 11
_DECIMALS = 9


class RatingConsensus(Consensus):
    def fitted(self, votes: Answers, rule: Rule) -> Rule:
        """The tolerance is a quarter of the scale, which is one point of five."""
        exact = rule.name == UNANIMOUS or (rule.name == MODEL and _as_classes(votes, rule))
        if exact or rule.tolerance is not None or not len(votes):
            return rule
        task = votes.task
        if task.labels:
            ends = np.array(list(label_points(task).values()))
        elif task.scale and task.declared:
            ends = np.array([task.scale.low, task.scale.high])
        else:
            ends = _ratings(votes)
        return replace(rule, tolerance=round(float(np.ptp(ends)) / 4, _DECIMALS))

    def depends_on(self, task: Task) -> tuple[object, ...]:
        return task.label_names, task.scale, task.declared

    def agree(self, task: Task, rule: Rule, gold: Value, answer: Value) -> bool:
        points = points_of(task, [gold, answer])
        return bool(_near(points[0], points[1], rule.tolerance or 0))

    def vote(self, votes: Answers, rule: Rule) -> Proposals:
        ballots, rating = ballots_of(votes), _ratings(votes)
        low, high = middle_two(ballots, rating)
        if rule.average == MEAN:
            average = item_means(ballots, rating).round(_DECIMALS)
            # Rounding must not touch a rating that everyone gave.
            average, tied = _nearest_label(votes.task, np.where(_near(average, low), low, average))
        else:
            # Between two points of a stepped scale lies no answer that anyone could have given.
            tied = (low < high) & _stepped(votes.task, rating)
            average = np.where(tied | (low == high), low, ((low + high) / 2).round(_DECIMALS))
        close = _near(rating, average[votes.item], self.fitted(votes, rule).tolerance or 0)
        return _proposals(votes.task, average, item_means(ballots, close.astype(float)), tied)

    def weigh(
        self, votes: Answers, rule: Rule, known: Mapping[int, Value], progress: Progress = silent
    ) -> Proposals:
        from scipy.special import erf

        if _as_classes(votes, rule):
            weighed = super().weigh(votes, rule, known, progress)
            order = np.argsort(points_of(votes.task, weighed.classes))
            ordered = [
                replace(b, order=order) for b in weighed.beliefs if isinstance(b, ClassBelief)
            ]
            return replace(weighed, beliefs=ordered)
        truth = np.full(len(votes.items), np.nan)
        truth[list(known)] = points_of(votes.task, list(known.values()))
        ballots, rating = ballots_of(votes), _ratings(votes)
        estimate, error = weighted_means(ballots, rating, truth, progress)
        tolerance = self.fitted(votes, rule).tolerance or 0
        within = erf(tolerance / (error * np.sqrt(2)))
        # Digits far below the error would only pretend to precision.
        decimals = max(0, 2 - int(np.floor(np.log10(np.nanmedian(error)))))
        average, tied = _nearest_label(votes.task, estimate.round(decimals))
        belief = NumberBelief(ballots, rating, estimate, error, tolerance)
        return replace(_proposals(votes.task, average, within, tied), beliefs=[belief])


def _ratings(votes: Answers) -> FloatArray:
    return points_of(votes.task, votes.values)[votes.value]


def _as_classes(votes: Answers, rule: Rule) -> bool:
    few = len(np.flatnonzero(np.bincount(votes.value))) <= _MAX_CLASSES
    return few and rule.average != MEAN and not rule.tolerance


def _stepped(task: Task, rating: FloatArray) -> bool:
    """Whether the scale has a few separate points, unlike a slider from 0 to 100."""
    if task.labels:
        return True
    if task.scale and task.declared:
        return task.scale.high - task.scale.low < task.scale.step * _MAX_CLASSES
    whole = len(rating) > 0 and (rating == rating.round()).all()
    return bool(whole and np.ptp(rating) < _MAX_CLASSES)


def _near(one: FloatArray, other: FloatArray, tolerance: float = 0) -> BoolArray:
    return np.abs(one - other) <= tolerance + 10**-_DECIMALS


def _nearest_label(task: Task, average: FloatArray) -> tuple[FloatArray, BoolArray]:
    """Where there are labels, the nearest one's point, and whether another is as near."""
    if not task.labels:
        return average, np.zeros(len(average), bool)
    points = np.unique(list(label_points(task).values()))
    halfway = np.append((points[:-1] + points[1:]) / 2, np.inf)
    nearest = np.searchsorted(halfway, np.nan_to_num(average) - 10**-_DECIMALS)
    return np.where(np.isnan(average), np.nan, points[nearest]), _near(average, halfway[nearest])


def _proposals(
    task: Task, average: FloatArray, confidence: FloatArray, tied: BoolArray
) -> Proposals:
    answered = ~np.isnan(average)
    value = np.full(len(average), MISSING)
    points, value[answered] = np.unique(average[answered] + 0.0, return_inverse=True)
    names = {point: name for name, point in label_points(task).items()}
    return Proposals([names.get(p, p) for p in points.tolist()], value, confidence, tied)
