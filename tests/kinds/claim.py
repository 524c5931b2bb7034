"""A compound kind that exists only in the tests, to show that a kind needs no code elsewhere.

An answer is a label, the stretch of text that supports it, and a flag for a hedged claim.
"""

from typing import NamedTuple

import numpy as np

from annotool.kinds import Kind
from annotool.kinds.agreement import Study
from annotool.kinds.cells import entries_of, label_name, list_cell
from annotool.kinds.scoring import NO_PREDICTION, Comparison, Scoring
from annotool.model.errors import InputError
from annotool.model.items import TEXT
from annotool.stats.agreement.alpha import alpha
from annotool.stats.agreement.percent import percent_agreement
from annotool.stats.item_statistics import mean_statistics


class Claim(NamedTuple):
    label: str
    evidence: tuple[int, int]
    hedged: bool


class ClaimKind(Kind):
    name = "claim"
    title = "Claim"
    description = "Choose a label, and mark the evidence for it."
    needed_fields = (TEXT,)

    def coerce(self, task, raw):
        match entries_of(raw, "a label, offsets and a flag"):
            case [label, [int(start), int(end)], bool(hedged)] if 0 <= start < end:
                return Claim(label_name(label), (start, end), hedged)
        raise InputError("not_a_claim", "{value!r} is not a claim.", value=raw)

    def check(self, task, raw, text=None):
        claim = super().check(task, raw)
        if text is not None and claim.evidence[1] > len(text):
            raise InputError("evidence_past_text", "The evidence runs past the end of the text.")
        return claim

    def to_cell(self, value):
        return list_cell(value)

    def labels_in(self, value):
        return [value.label]

    def relabel(self, value, names):
        label, evidence, hedged = value
        return Claim(names[label], tuple(evidence), hedged)

    def describe(self, value, text=None):
        return f"{value.label}: {text[slice(*value.evidence)] if text else value.evidence}"

    def study(self, votes, settings):
        return ClaimStudy(self, votes, settings)

    @property
    def scoring(self):
        return ClaimScoring(self)


class ClaimStudy(Study):
    def builders(self):
        return {
            "percent_agreement:exact": lambda: percent_agreement(self.ratings),
            "alpha": lambda: alpha(self.ratings),
        }

    def closeness(self, first, second):
        values = self.votes.values
        pairs = zip(first, second, strict=True)
        return np.array([_equal_parts(values[a], values[b]) for a, b in pairs], dtype=float)


class ClaimComparison(Comparison):
    measures = headline = ("accuracy",)

    def compute(self, family):
        return mean_statistics({"accuracy": self.losses() == 0})

    def losses(self):
        pairs = zip(self.gold.cells(), self.system.cells(), strict=True)
        return np.array([1 - _equal_parts(*pair) if pair[1] else 1.0 for pair in pairs])

    def alignment(self, row, item):
        predicted = self.system[row]
        return [(list_cell(self.gold[row]), list_cell(predicted) if predicted else NO_PREDICTION)]


class ClaimScoring(Scoring):
    comparison = ClaimComparison
    offered = ClaimComparison.measures
    missing_rule = "Each counts as wrong"


def _equal_parts(one, other):
    return sum(a == b for a, b in zip(one, other, strict=True)) / len(one)
