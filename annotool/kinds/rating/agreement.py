"""Agreement on ratings, where a near miss counts for more than a far one."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from annotool.kinds.agreement import SAMPLED_CHANCE, Builders, Study
from annotool.kinds.cells import ValueOperations, number_text
from annotool.kinds.label_agreement import MAX_WEIGHTED_VALUES, LabelStudy
from annotool.kinds.rating.points import label_points, points_of
from annotool.model.agreement_settings import LEVELS, AgreementSettings
from annotool.model.answers import Answers
from annotool.model.arrays import FloatArray, IntArray
from annotool.model.estimate import Estimate
from annotool.model.messages import Notice
from annotool.stats.agreement.alpha import alpha, ordinal_alpha
from annotool.stats.agreement.coefficient import Undefined
from annotool.stats.agreement.cohen import light_kappa
from annotool.stats.agreement.distances import Given, Interval, Ratio
from annotool.stats.agreement.gwet import gwet_ac
from annotool.stats.agreement.icc import icc
from annotool.stats.item_statistics import ItemStatistics

# A scale with more points than this is treated as continuous.
_MAX_STEPS = 21
_ICC_MODELS = (1, 2, 3)


class RatingStudy(LabelStudy):
    """Its votes are recoded, so that the codes are the scale's points in order."""

    closeness_title = "Closeness"
    points: FloatArray

    def __init__(self, kind: ValueOperations, votes: Answers, settings: AgreementSettings) -> None:
        given = points_of(votes.task, votes.values)
        uses = np.bincount(votes.value, minlength=len(given))
        self.points = np.union1d(given[uses > 0], _declared_points(votes))
        named = {point: name for name, point in label_points(votes.task).items()}
        value = np.searchsorted(self.points, given).astype(np.int32)[votes.value]
        Study.__init__(
            self, kind, replace(votes, values=self.points.tolist(), value=value), settings
        )
        self._stepped = len(self.points) <= _MAX_STEPS or bool(votes.task.declared and named)
        if self._stepped or settings.distances is not None:
            self.labels = [named.get(point) or number_text(point) for point in self.points.tolist()]
        self._level = settings.level or ("ordinal" if self._stepped else "interval")
        frequency = np.bincount(value, minlength=len(self.points))
        self._ratio = Ratio(self.points, frequency, settings.seed)
        self._prepare()

    @property
    def level_in_doubt(self) -> bool:
        return False

    def builders(self) -> Builders:
        ordered: Builders = {
            f"alpha:{self._level}": partial(self._alpha, self._level),
            "kappa_linear:pairs": lambda: light_kappa(self.pair_tables, self._weights(1)),
            "kappa_quadratic:pairs": lambda: light_kappa(self.pair_tables, self._weights(2)),
            "gwet_ac2": lambda: gwet_ac(self.ratings, len(self.points), self._weights(2)),
            **{f"alpha_{level}": partial(self._alpha, level) for level in LEVELS},
            **{
                f"icc{model}{suffix}": partial(icc, self.ratings, self.points, model, bool(suffix))
                for suffix in ("", "k")
                for model in _ICC_MODELS
            },
        }
        return self._nominal_builders() | ordered | self._builders_at_given_distances()

    def _alpha(self, level: str) -> ItemStatistics:
        if level == "ordinal":
            return ordinal_alpha(self.ratings)
        if level == "interval":
            return alpha(self.ratings, Interval(self.points))
        if level == "nominal":
            return alpha(self.ratings)
        if self.points.min(initial=0) < 0:
            raise Undefined("a ratio scale has no negative values")
        return alpha(self.ratings, self._ratio)

    def _weights(self, power: int) -> Given:
        if len(self.points) > MAX_WEIGHTED_VALUES:
            raise Undefined(f"it is for scales of at most {MAX_WEIGHTED_VALUES:,} points")
        return Given(np.abs(np.subtract.outer(self.points, self.points)) ** power).scaled()

    def defaults(self) -> list[str]:
        if self._level == "nominal" or self._given is not None:
            return super().defaults()
        complete = len(self.votes) == len(self.team) * self.ratings.counts.repeats.sum()
        models = _ICC_MODELS if complete else (1,)
        correlations = [f"icc{model}{average}" for average in ("", "k") for model in models]
        if not self._stepped:
            return ["alpha", *correlations]
        kappas = ["cohen_kappa", "kappa_linear", "kappa_quadratic"]
        return self._trusted(["percent_agreement", *kappas, "gwet_ac2", "alpha", *correlations])

    def pair_measures(self) -> list[str]:
        stepped = ["kappa_quadratic", "kappa_linear", *super().pair_measures()]
        return stepped if self._stepped else ["alpha", "icc2"]

    def closeness(self, first: IntArray, second: IntArray) -> FloatArray:
        """1 minus the gap, as a share of the scale's length."""
        length = np.ptp(self.points) if len(self.points) > 1 else 1
        return 1 - np.abs(self.points[first] - self.points[second]) / length

    def merged(self, one: int, other: int) -> Study | None:
        """Neighbouring ranks can be one. Points at set distances cannot."""
        neighbours = self._level == "ordinal" and abs(one - other) == 1
        return super().merged(one, other) if neighbours or self._level == "nominal" else None

    def remarks(self, found: Mapping[str, Estimate]) -> Iterable[Notice]:
        ratio = "alpha_ratio" in found or ("alpha" in found and self._level == "ratio")
        return [SAMPLED_CHANCE] if ratio and self._ratio.sampled else []


def _declared_points(votes: Answers) -> FloatArray:
    """Those that a person set, which keep their place even if nobody chose them."""
    task, scale = votes.task, votes.task.scale
    if task.declared and task.labels:
        return np.array(list(label_points(task).values()))
    if not task.declared or scale is None:
        return np.empty(0)
    steps = (scale.high - scale.low) / scale.step if scale.step else np.inf
    if steps > MAX_WEIGHTED_VALUES:
        return np.array([scale.low, scale.high], dtype=float)
    # Rounded, so that three steps of 0.1 are the 0.3 that an annotator gave.
    return np.round(scale.low + scale.step * np.arange(int(steps + 1e-9) + 1.0), 10)
