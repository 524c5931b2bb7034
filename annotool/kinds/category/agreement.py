"""Agreement on one label an item."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from math import inf

import numpy as np

from annotool.kinds.agreement import Clashes, Marks, Measure, Study
from annotool.model.agreement_settings import Settings
from annotool.model.answers import Answers
from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.model.errors import InputError
from annotool.model.messages import listed
from annotool.stats.agreement.alpha import alpha
from annotool.stats.agreement.brennan_prediger import brennan_prediger
from annotool.stats.agreement.cohen import cohen_kappa, light_kappa
from annotool.stats.agreement.conger import conger_kappa
from annotool.stats.agreement.distances import Given
from annotool.stats.agreement.f_measure import f_measure, label_f_measure
from annotool.stats.agreement.fleiss import fleiss_kappa
from annotool.stats.agreement.gwet import gwet_ac
from annotool.stats.agreement.pair_tables import PairTables
from annotool.stats.agreement.percent import percent_agreement
from annotool.stats.agreement.ratings import Ratings
from annotool.stats.agreement.scott import scott_pi
from annotool.stats.agreement.summed import Summed

MOST_WEIGHTED_VALUES = 1000

_NEED_ORDER = ("kappa_linear", "kappa_quadratic", "alpha_", "icc", "gwet_ac2")


def presence_measures(ratings: Ratings, present: BoolArray, team: int) -> dict[str, Measure]:
    binary = replace(ratings, value=present.astype(np.int32), values=2)
    tables = cache(lambda: PairTables.of(binary))

    def positive_agreement() -> Summed:
        return f_measure(tables(), np.array([0, 1]), np.minimum)

    kappa = (
        {"fleiss_kappa": Measure("Fleiss' kappa", lambda: fleiss_kappa(binary))}
        if team > 2
        else {"cohen_kappa": Measure("Cohen's kappa", lambda: cohen_kappa(tables()))}
    )
    return kappa | {"f_measure": Measure("F-measure", positive_agreement)}


def distance_table(distances: Mapping[tuple[str, str], float], labels: Sequence[str]) -> Given:
    """Every two labels need a distance: no default suits every unit of measurement."""
    if len(labels) > MOST_WEIGHTED_VALUES:
        raise InputError(f"Distances can be given for at most {MOST_WEIGHTED_VALUES:,} labels.")
    code = {name: n for n, name in enumerate(labels)}
    table = np.full((len(labels), len(labels)), np.nan)
    np.fill_diagonal(table, 0)
    for (one, other), distance in distances.items():
        if not 0 <= distance < inf:
            raise InputError(f"The distance from {one!r} to {other!r} cannot be {distance}.")
        # A table may well cover labels that nobody used.
        if one in code and other in code:
            known = table[code[one], code[other]]
            if known != distance and not np.isnan(known):
                raise InputError(
                    f"The distance from {one!r} to {other!r} is given as {distance:g}, "
                    f"but the other way round it is {known:g}."
                    if one != other
                    else f"The distance from {one!r} to itself must be 0, not {distance:g}."
                )
            table[code[one], code[other]] = table[code[other], code[one]] = distance
    if len(gaps := np.argwhere(np.isnan(table))):
        one, other = (labels[n] for n in gaps[0])
        raise InputError(
            f"No distance is given between {one!r} and {other!r}. "
            f"It takes one for every two of the labels {listed(labels)}."
        )
    return Given(table)


class CategoryAgreement:
    def study(self, votes: Answers, settings: Settings) -> Study:
        """Labels are read as ratings where the level or a measure calls for their order."""
        need_order = settings.distances is None and any(
            name.startswith(_NEED_ORDER) for name in settings.measures or ()
        )
        if settings.level in (None, "nominal") and not need_order:
            return CategoryStudy(votes, settings)
        from annotool.kinds.rating.agreement import RatingStudy

        return RatingStudy(votes, replace(settings, level=settings.level or "nominal"))


class CategoryStudy(Study):
    def __init__(self, votes: Answers, settings: Settings) -> None:
        if votes.task.declared or settings.distances is not None:
            votes = self._with_every_label(votes)
        super().__init__(votes, settings)
        self.labels = list(map(str, votes.values))
        self._prepare()

    @staticmethod
    def _with_every_label(votes: Answers) -> Answers:
        code = {name: n for n, name in enumerate(votes.task.label_names)}
        codes = [code.setdefault(str(value), len(code)) for value in votes.values]
        return replace(votes, values=list(code), value=np.array(codes, np.int32)[votes.value])

    def _prepare(self) -> None:
        votes, given = self.votes, self.settings.distances
        self._given = None if given is None else distance_table(given, self.labels)
        # The choice that annotators had, which stays the same in any part of the votes.
        self._choices = cache(
            lambda: (
                len(votes.values)
                if votes.task.declared
                else len(np.flatnonzero(np.bincount(votes.value)))
            )
        )

    def measures(self) -> dict[str, Measure]:
        ratings, tables, general = self.ratings, self.tables, "in the general form of Gwet 2014"
        plain = {
            "percent_agreement": Measure("Observed agreement", lambda: percent_agreement(ratings)),
            "cohen_kappa": Measure("Cohen's kappa", lambda: cohen_kappa(tables()), "Cohen 1960"),
            "light_kappa": Measure(
                "Light's kappa",
                lambda: light_kappa(tables()),
                "the mean of Cohen's kappa over pairs; Light 1971",
            ),
            "scott_pi": Measure("Scott's pi", lambda: scott_pi(tables()), "Scott 1955"),
            "fleiss_kappa": Measure(
                "Fleiss' kappa", lambda: fleiss_kappa(ratings), f"Fleiss 1971, {general}"
            ),
            "conger_kappa": Measure(
                "Conger's kappa", lambda: conger_kappa(ratings), f"Conger 1980, {general}"
            ),
            "brennan_prediger": Measure(
                "Brennan-Prediger coefficient",
                lambda: brennan_prediger(ratings, self._choices()),
                "Brennan and Prediger 1981",
            ),
            "gwet_ac1": Measure(
                "Gwet's AC1", lambda: gwet_ac(ratings, self._choices()), "Gwet 2008"
            ),
            "alpha": Measure(
                "Krippendorff's alpha", lambda: alpha(ratings), "nominal; Krippendorff 2011"
            ),
            "f_measure": Measure(
                "F-measure",
                lambda: label_f_measure(tables()),
                "the mean over pairs, then over labels",
            ),
        }
        return plain | self._measures_at_given_distances()

    def _measures_at_given_distances(self) -> dict[str, Measure]:
        if (given := self._given) is None:
            return {}
        return {
            "alpha": Measure(
                "Krippendorff's alpha, own distances",
                lambda: alpha(self.ratings, given),
                "Krippendorff 2011",
            ),
            "kappa_weighted": Measure(
                "Weighted kappa, own distances",
                lambda: light_kappa(self.tables(), given.scaled()),
                "Cohen 1968; the mean over pairs",
            ),
            "gwet_ac2": Measure(
                "Gwet's AC2, own distances",
                lambda: gwet_ac(self.ratings, len(self.labels), given.scaled()),
                "Gwet 2014",
            ),
        }

    def defaults(self) -> list[str]:
        pairwise = ["cohen_kappa", "light_kappa" if len(self.team) > 2 else "scott_pi"]
        pooled = ["fleiss_kappa", "gwet_ac1", "alpha", "f_measure"]
        weighted = [] if self._given is None else ["kappa_weighted", "gwet_ac2"]
        return ["percent_agreement", *pairwise, *pooled, *weighted]

    def pair_measures(self) -> list[str]:
        return ["cohen_kappa", "percent_agreement"]

    def label_measures(self, label: int) -> dict[str, Measure]:
        return presence_measures(self.ratings, self.ratings.value == label, len(self.team))

    def closeness(self, first: IntArray, second: IntArray) -> FloatArray:
        return (first == second).astype(float)

    def marks(self) -> Marks:
        codes = np.arange(len(self.labels))
        return Marks(codes, codes)

    def clashes(self, first: IntArray, second: IntArray) -> Clashes:
        return Clashes(np.arange(len(first)), first, second)

    def merged(self, one: int, other: int) -> Study | None:
        if self._given is not None:
            return None
        value = np.where(self.votes.value == other, one, self.votes.value)
        return self.on(replace(self.votes, value=value))
