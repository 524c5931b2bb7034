"""What the texts say of the classes: a linear model on TF-IDF, used as a prior and never as a vote.

Each item is scored by a ridge regression that saw none of its own votes, nor its group's. The
scores then shift the log odds of the classes, by the weight that best predicts the votes.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import softmax
from sklearn.linear_model import Ridge

from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.model.defaults import SEED
from annotool.stats.aggregation.beliefs import ClassBelief
from annotool.stats.sampling.similarity import tf_idf

FOLDS = 5
MAX_ITEMS_TO_FIT = 20_000
# The gain in log likelihood below which the texts are taken to say nothing. Chance gives as much
# about once in a thousand.
_MIN_EVIDENCE = 5.0
# In log odds per standard deviation of the scores.
_MAX_WEIGHT = 6.0


class TextPrior(NamedTuple):
    # Classes by items, with a mean of 0 and a standard deviation of 1.
    scores: FloatArray
    # 0 where the texts predict the votes no better than chance.
    weight: float
    # Each class's share of the answered items, as a column.
    shares: FloatArray

    def probabilities(self) -> FloatArray:
        """Classes by items, from the text alone."""
        return _shifted(self.shares, self.weight * self.scores)

    def applied_to(self, belief: ClassBelief) -> ClassBelief:
        if not self.weight:
            return belief
        shifted = _shifted(belief.probabilities, self.weight * self.scores)
        return replace(belief, probabilities=shifted)


class TextModel:
    """`group` has a code for each text. An empty text teaches nothing, and gets no opinion."""

    def __init__(self, texts: Sequence[str], group: IntArray) -> None:
        self._vectors = tf_idf(texts)[0]
        self._has_text = np.array([bool(text) for text in texts])
        random = np.random.default_rng(SEED)
        self._fold = random.permutation(int(group.max()) + 1)[group] % FOLDS
        self._order = random.permutation(len(texts))

    def prior(self, belief: ClassBelief) -> TextPrior:
        taught = self._has_text & (belief.ballots.votes > 0)
        believed = belief.probabilities[:, taught].astype(float)
        shares = believed.mean(axis=1, keepdims=True) + 1 / len(believed.T)
        shares /= shares.sum()
        scores = self._scores(belief.probabilities, taught)
        if not (spread := scores[:, taught].std()) > 1e-6:
            return TextPrior(np.zeros_like(scores), 0, shares)
        scores /= spread
        likelihood, own = believed / shares, scores[:, taught]

        def loss(weight: float) -> float:
            return -float(np.log((likelihood * _shifted(shares, weight * own)).sum(axis=0)).sum())

        best = minimize_scalar(loss, bounds=(0, _MAX_WEIGHT), options={"xatol": 0.01})
        helps = loss(0) - best.fun >= _MIN_EVIDENCE
        return TextPrior(scores, round(float(best.x), 2) if helps else 0, shares)

    def _scores(self, probabilities: FloatArray, taught: BoolArray) -> FloatArray:
        scores = np.zeros(probabilities.shape)
        for fold in range(FOLDS):
            train = self._order[(taught & (self._fold != fold))[self._order]][:MAX_ITEMS_TO_FIT]
            test = np.flatnonzero(self._has_text & (self._fold == fold))
            if len(train) > 1 and len(test):
                # Less the fold's own mean, which would tell against the items left out of it.
                target = probabilities[1:, train].T - probabilities[1:, train].mean(axis=1)
                model = Ridge(solver="sparse_cg", tol=1e-3).fit(self._vectors[train], target)
                scores[1:, test] = model.predict(self._vectors[test]).reshape(len(test), -1).T
        # The probabilities add up to 1, so the first class needs no model of its own.
        scores[0] = -scores.sum(axis=0)
        return scores


def _shifted(probabilities: FloatArray, log_odds: FloatArray) -> FloatArray:
    shifted: FloatArray = softmax(np.log(probabilities + 1e-30) + log_odds, axis=0)
    return shifted
