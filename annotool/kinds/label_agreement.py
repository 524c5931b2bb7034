"""Agreement on labels, which the category, rating and multilabel kinds build on."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from math import inf

import numpy as np

from annotool.kinds.agreement import Builders, Clashes, Marks, Study
from annotool.kinds.cells import ValueOperations
from annotool.model.agreement_settings import AgreementSettings
from annotool.model.answers import Answers
from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.model.errors import InputError
from annotool.model.messages import listed
from annotool.stats.agreement.alpha import alpha, ordinal_alpha
from annotool.stats.agreement.brennan_prediger import brennan_prediger
from annotool.stats.agreement.cohen import cohen_kappa, light_kappa
from annotool.stats.agreement.conger import conger_kappa
from annotool.stats.agreement.distances import Given, Interval
from annotool.stats.agreement.f_measure import f_measure, label_f_measure, pooled_f_measure
from annotool.stats.agreement.fleiss import fleiss_kappa
from annotool.stats.agreement.gwet import gwet_ac
from annotool.stats.agreement.pair_tables import PairTables
from annotool.stats.agreement.percent import percent_agreement
from annotool.stats.agreement.ratings import Ratings
from annotool.stats.agreement.scott import scott_pi
from annotool.stats.grouping import renumber
from annotool.stats.item_statistics import ItemStatistics

MAX_WEIGHTED_VALUES = 1000
MEAN_KAPPAS = ("light_kappa", "kappa_linear", "kappa_quadratic", "kappa_weighted")

# With a leading zero or many digits, it is a code.
_WHOLE_NUMBER = re.compile(r"[+-]?(0|[1-9][0-9]{0,5})")


def presence_builders(study: Study, present: BoolArray) -> Builders:
    """The measures of whether each answer has one label."""
    binary = replace(study.ratings, value=present.astype(np.int32), values=2)
    tables = cache(lambda: PairTables.of(binary))
    kappa: Builders = (
        {"fleiss_kappa": lambda: fleiss_kappa(binary)}
        if len(study.team) > 2
        else {"cohen_kappa": lambda: cohen_kappa(tables())}
    )

    def f() -> ItemStatistics:
        if study.pools_pairs:
            return pooled_f_measure(binary, study.largest_team)
        return f_measure(tables(), np.array([0, 1]), np.minimum)

    return kappa | {"f_measure": f}


def distance_table(distances: Mapping[tuple[str, str], float], labels: Sequence[str]) -> Given:
    """The distances as a table. Every two labels need one: no default suits every unit."""
    if len(labels) > MAX_WEIGHTED_VALUES:
        raise InputError(
            "too_many_distances",
            "Distances can be given for at most {limit:,} labels.",
            limit=MAX_WEIGHTED_VALUES,
        )
    code = {name: n for n, name in enumerate(labels)}
    table = np.full((len(labels), len(labels)), np.nan)
    np.fill_diagonal(table, 0)
    for (one, other), distance in distances.items():
        if not 0 <= distance < inf:
            raise InputError(
                "bad_distance",
                "The distance from {one!r} to {other!r} cannot be {distance}.",
                one=one,
                other=other,
                distance=distance,
            )
        # A table may well cover labels that nobody used.
        if one in code and other in code:
            known = table[code[one], code[other]]
            if one == other and distance != 0:
                raise InputError(
                    "distance_to_itself",
                    "The distance from {label!r} to itself must be 0, not {distance:g}.",
                    label=one,
                    distance=distance,
                )
            if known != distance and not np.isnan(known):
                raise InputError(
                    "asymmetric_distance",
                    "The distance from {one!r} to {other!r} is given as {distance:g}, "
                    "but the other way round it is {known:g}.",
                    one=one,
                    other=other,
                    distance=distance,
                    known=float(known),
                )
            table[code[one], code[other]] = table[code[other], code[one]] = distance
    if len(gaps := np.argwhere(np.isnan(table))):
        one, other = (labels[n] for n in gaps[0])
        raise InputError(
            "missing_distance",
            "No distance is given between {one!r} and {other!r}. "
            "It takes one for every two of the labels {labels}.",
            one=one,
            other=other,
            labels=listed(labels),
        )
    return Given(table)


class LabelStudy(Study):
    """Each value is one label."""

    def __init__(self, kind: ValueOperations, votes: Answers, settings: AgreementSettings) -> None:
        if votes.task.declared or settings.distances is not None:
            votes = self._with_every_label(votes)
        super().__init__(kind, votes, settings)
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
        self._all_values = votes.value

    def _choices(self) -> int:
        """How many labels the annotators could choose from. It is the same in any part."""
        if self.votes.task.declared:
            return len(self.votes.values)
        return int(np.count_nonzero(np.bincount(self._all_values)))

    def builders(self) -> Builders:
        builders = self._nominal_builders() | self._builders_at_given_distances()
        return builders | self._builders_as_numbers()

    @property
    def level_in_doubt(self) -> bool:
        settings, labels = self.settings, self.labels
        undeclared = settings.level is None and settings.distances is None
        return undeclared and len(labels) > 2 and all(map(_WHOLE_NUMBER.fullmatch, labels))

    def _builders_as_numbers(self) -> Builders:
        if not self.level_in_doubt:
            return {}
        points, rank = np.unique(np.array(self.labels, float), return_inverse=True)

        def ranked() -> Ratings:
            return replace(self.ratings, value=rank[self.ratings.value], values=len(points))

        return {
            "alpha_ordinal": lambda: ordinal_alpha(ranked()),
            "alpha_interval": lambda: alpha(ranked(), Interval(points)),
        }

    def _nominal_builders(self) -> Builders:
        return {
            "percent_agreement": lambda: percent_agreement(self.ratings),
            "cohen_kappa": lambda: cohen_kappa(self.pair_tables),
            "light_kappa": lambda: light_kappa(self.pair_tables),
            "scott_pi": lambda: scott_pi(self.pair_tables),
            "fleiss_kappa": lambda: fleiss_kappa(self.ratings),
            "conger_kappa": lambda: conger_kappa(self.ratings),
            "brennan_prediger": lambda: brennan_prediger(self.ratings, self._choices()),
            "gwet_ac1": lambda: gwet_ac(self.ratings, self._choices()),
            "alpha": lambda: alpha(self.ratings),
            "f_measure": lambda: label_f_measure(self.for_ratios()),
        }

    def _builders_at_given_distances(self) -> Builders:
        if (given := self._given) is None:
            return {}
        return {
            "alpha:own": lambda: alpha(self.ratings, given),
            "kappa_weighted": lambda: light_kappa(self.pair_tables, given.scaled()),
            "gwet_ac2:own": lambda: gwet_ac(self.ratings, len(self.labels), given.scaled()),
        }

    def defaults(self) -> list[str]:
        pairwise = ["cohen_kappa", "light_kappa" if len(self.team) > 2 else "scott_pi"]
        pooled = ["fleiss_kappa", "gwet_ac1", "alpha", *self._builders_as_numbers(), "f_measure"]
        weighted = [] if self._given is None else ["kappa_weighted", "gwet_ac2"]
        return self._trusted(["percent_agreement", *pairwise, *pooled, *weighted])

    def _trusted(self, names: list[str]) -> list[str]:
        """Without the means of kappas, where pairs share so few items that those run low."""
        return [name for name in names if name not in MEAN_KAPPAS or not self.pools_pairs]

    def pair_measures(self) -> list[str]:
        return ["cohen_kappa", "percent_agreement"]

    def label_builders(self, label: int) -> Builders:
        return presence_builders(self, self.ratings.value == label)

    def closeness(self, first: IntArray, second: IntArray) -> FloatArray:
        return (first == second).astype(float)

    def marks(self) -> Marks:
        codes = np.arange(len(self.labels))
        return Marks(codes, codes)

    def clashes(self, first: IntArray, second: IntArray) -> Clashes:
        return Clashes(np.arange(len(first)), first, second)

    def changed_by_merging(self, one: int, other: int) -> IntArray | None:
        if self._given is not None or self.points is not None:
            return None
        return renumber(self.votes.item[self.votes.value == other])[0]

    def merged(self, one: int, other: int) -> Study | None:
        if self._given is not None:
            return None
        value = np.where(self.votes.value == other, one, self.votes.value)
        return self.on(replace(self.votes, value=value))
