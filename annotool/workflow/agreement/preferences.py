"""What preferences say besides agreement: which systems win, and whether the place matters."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from annotool.kinds.agreement import Study
from annotool.model.arrays import FloatArray, IntArray, none_for_nan
from annotool.model.estimate import Estimate
from annotool.model.messages import Notice, counted
from annotool.reports.blocks import Block, Chart, Paragraph, Series, Table
from annotool.reports.content import value_text
from annotool.stats.agreement.by_annotator import AnnotatorMeans
from annotool.stats.preferences.strengths import bradley_terry, expected_wins, win_rates

_MAX_BARS = 25
_MAX_ANNOTATORS = 200

Estimates = Mapping[str, Estimate]


@dataclass(frozen=True)
class Preferences:
    """Each part is None where the answers do not say what it needs."""

    # By system, the strongest first.
    strengths: Estimates | None = None
    strengths_without_ties: Estimates | None = None
    win_rates: Estimates | None = None
    expected_wins: Estimates | None = None
    # How many there are in "all", and how many are "ties".
    comparisons: Mapping[str, int] | None = None
    # Of the comparisons that are not ties, the share won by the candidate that was shown earlier.
    position_bias: Estimate | None = None
    position_bias_by_annotator: Estimates | None = field(default=None, repr=False)

    def notices(self) -> Iterator[Notice]:
        if reason := _reason(self.strengths):
            template = "The systems have no Bradley-Terry strengths: {reason}."
            yield Notice("strengths_undefined", template, reason=reason)
        match self.position_bias:
            case Estimate(float(share), float(low), float(high)) if not low <= 0.5 <= high:
                yield Notice(
                    "position_bias",
                    "The place on screen matters: the candidate shown earlier wins {share:.0%} of "
                    "the comparisons that are not ties, where 50% would be even.",
                    share=share,
                )

    def blocks(self) -> list[Block]:
        return [*self._systems(), *self._places()]

    def methods(self) -> list[str]:
        sentences = []
        if self.comparisons and not _reason(self.strengths):
            sentences.append(
                "Systems were compared by maximum-likelihood Bradley-Terry strengths (Bradley and "
                "Terry 1952; natural log, mean 0, a tie as half a win) on "
                f"{counted(self.comparisons['all'], 'pairwise comparison')}, with intervals from "
                "the sandwich variance clustered by item or group."
            )
        if self.position_bias:
            sentences.append(
                f"The candidate shown earlier won {value_text(self.position_bias)} of the "
                "comparisons that were not ties."
            )
        return sentences

    def _systems(self) -> Iterator[Block]:
        columns = {
            "Strength": self.strengths,
            "Win rate": self.win_rates,
            "Expected wins": self.expected_wins,
            "Strength without ties": self.strengths_without_ties,
        }
        shown = {title: own for title, own in columns.items() if own and not _reason(own)}
        if not (self.strengths and self.comparisons):
            return
        if not self.comparisons["ties"]:
            shown.pop("Strength without ties", None)
        rows = [
            [name, *(own[name] for own in shown.values()), found.n]
            for name, found in self.strengths.items()
        ]
        caption = (
            "Strengths are Bradley-Terry's, in natural logs with a mean of 0: a lead of 1 gives "
            "odds of 2.7 to 1. A tie is half a win. Expected wins leave ties out, and count every "
            "opponent the same."
        )
        yield Table("Systems", ["System", *shown, "Comparisons"], rows, caption)
        title = next(iter(shown))
        top = dict(list(shown[title].items())[:_MAX_BARS])
        y, low, high = (
            [getattr(found, end) for found in top.values()] for end in ("value", "low", "high")
        )
        ends = (None, None) if None in low else (low, high)
        series = Series(title, list(top), y, *ends)
        yield Chart(f"{title} by system", "bars", "System", title, [series])

    def _places(self) -> Iterator[Block]:
        if self.position_bias is None:
            yield Paragraph("Position bias is unknown: no answer records the order that was shown.")
            return
        each = list((self.position_bias_by_annotator or {}).items())[:_MAX_ANNOTATORS]
        rows = [[name, own, own.n] for name, own in [("Everyone", self.position_bias), *each]]
        caption = "Ties are left out. A share of 0.5 means that the place makes no difference."
        yield Table("Position bias", ["Annotator", "Earlier one wins", "Items"], rows, caption)


def preferences_of(study: Study) -> Preferences | None:
    """None unless the answers name systems, or record the order that was shown."""
    contests, wins = study.contests(), study.first_place_wins()
    if contests is None and wins is None:
        return None
    intervals, votes = study.settings.intervals, study.votes
    parts: dict[str, Any] = {}
    if contests is not None:
        strengths = bradley_terry(contests, intervals=intervals)
        rates, decided = win_rates(contests, intervals=intervals), contests.without_ties()
        order = sorted(rates, key=lambda n: (-(strengths[n].value or 0), -(rates[n].value or 0)))
        found = {
            "strengths": strengths,
            "strengths_without_ties": bradley_terry(decided, intervals=intervals),
            "win_rates": rates,
            "expected_wins": expected_wins(contests),
        }
        parts = {key: {name: own[name] for name in order} for key, own in found.items()}
        count = len(contests.score)
        parts["comparisons"] = {"all": count, "ties": count - len(decided.score)}
    if wins is not None:
        [parts["position_bias"]] = _shares(study, np.zeros(len(votes), int), 1, *wins)
        if not votes.anonymous and len(study.team) > 1:
            each = _shares(study, votes.annotator, len(votes.annotators), *wins)
            named = sorted(zip(votes.annotators, each, strict=True), key=lambda e: -(e[1].n or 0))
            parts["position_bias_by_annotator"] = {name: own for name, own in named if own.n}
    return Preferences(**parts)


def _shares(
    study: Study, owner: IntArray, owners: int, won: FloatArray, decided: FloatArray
) -> list[Estimate]:
    item = study.votes.item
    design = study.design.take(item)
    weight = design.relative_weights(len(item))
    unit = item if design.groups is None else design.groups
    means = AnnotatorMeans.of(owner, unit, won * weight, decided * weight, owners)
    ends = means.share_interval() if study.settings.intervals else np.full((2, owners), np.nan)
    items = AnnotatorMeans.of(owner, item, won, decided, owners).units.tolist()
    return [
        Estimate(*row) for row in zip(*map(none_for_nan, (means.value, *ends)), items, strict=True)
    ]


def _reason(found: Estimates | None) -> str | None:
    """Why there is no figure for any system."""
    reasons = [own.undefined for own in (found or {}).values()]
    return reasons[0] if reasons and all(reasons) else None
