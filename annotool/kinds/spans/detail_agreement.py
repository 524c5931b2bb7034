"""The measures of agreement on attributes and relations, which `SpansStudy` offers."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from annotool.kinds.agreement import Builders, Part, PartTable, Study
from annotool.model.arrays import IntArray
from annotool.stats.agreement.alpha import alpha
from annotool.stats.agreement.cohen import light_kappa
from annotool.stats.agreement.pair_tables import PairTables
from annotool.stats.agreement.percent import percent_agreement
from annotool.stats.agreement.ratings import Ratings
from annotool.stats.agreement.span_details import (
    Units,
    attribute_units,
    relation_type_units,
    statement_f_measure,
)
from annotool.stats.item_statistics import ItemStatistics
from annotool.stats.spans.details import Details, Statements

# Offered, but given only when they are asked for.
ON_REQUEST = ("unlabelled_relation_f_measure", "relation_type_agreement", "relation_type_alpha")

_OF_UNITS: dict[str, Callable[[Ratings], ItemStatistics]] = {
    "agreement": percent_agreement,
    "kappa": lambda ratings: light_kappa(PairTables.of(ratings)),
    "alpha": alpha,
}
_MATCHED = "“Given matching spans” counts only what is said about spans that both marked."


@dataclass(frozen=True)
class DetailMeasures:
    """Which measures there are depends on all the values, and so is the same for any part."""

    study: Study
    details: Details

    def builders(self) -> Builders:
        details = self.details
        builders: Builders = {}
        if details.relations.names:
            builders |= self._f_measures("relation", details.relations)
            builders["unlabelled_relation_f_measure"] = partial(
                self._f_measure, details.unlabelled_relations, matched=False
            )
            for name, coefficient in _OF_UNITS.items():
                builders[f"relation_type_{name}"] = partial(self._on_types, coefficient)
        if len(details.all_relations.code) > len(details.relations.code):
            builders |= self._f_measures("all_relation", details.all_relations)
        if details.attributes.names:
            builders |= self._f_measures("attribute", details.attributes)
        return builders

    def measured_items(self, key: str) -> IntArray | None:
        """For a measure that has rows for only some of the answered items, those items."""
        return np.unique(self._type_units.item) if key.startswith("relation_type_") else None

    def tables(self) -> Iterator[PartTable]:
        relations, attributes = self.details.all_relations, self.details.attributes
        if relations.names:
            parts = [self._relation_part(name) for name in relations.names]
            yield PartTable("by_relation", "By relation type", "Relation", parts, _MATCHED)
        if attributes.names:
            parts = [self._attribute_part(name) for name in attributes.names]
            caption = (
                "Agreement, kappa and alpha are over the spans that both marked, where having no "
                "value is a value too."
            )
            yield PartTable("by_attribute", "By attribute", "Attribute", parts, caption)

    def _relation_part(self, name: str) -> Part:
        own = self.details.all_relations.named(name)
        measures = self.study.coefficients(self._f_measures("relation", own))
        return Part(name, own.counts, measures)

    def _attribute_part(self, name: str) -> Part:
        own, study = self.details.attributes.named(name), self.study
        units = attribute_units(study.ratings, self.details, name)
        builders: Builders = {
            f"attribute_{key}": partial(units.measured, _OF_UNITS[key])
            for key in ("kappa", "alpha", "agreement")
            if key != "kappa" or not study.pools_pairs
        }
        measures = study.coefficients(builders, np.unique(units.item))
        exact: Builders = {"attribute_f_measure": partial(self._f_measure, own, matched=False)}
        return Part(name, own.counts, measures | study.coefficients(exact))

    def _f_measures(self, subject: str, statements: Statements) -> Builders:
        return {
            f"{subject}_f_measure": partial(self._f_measure, statements, matched=False),
            f"matched_{subject}_f_measure": partial(self._f_measure, statements, matched=True),
        }

    def _f_measure(self, statements: Statements, *, matched: bool) -> ItemStatistics:
        tables = self.study.for_ratios()
        return statement_f_measure(tables, self.details, statements, matched=matched)

    def _on_types(self, coefficient: Callable[[Ratings], ItemStatistics]) -> ItemStatistics:
        return self._type_units.measured(coefficient)

    @cached_property
    def _type_units(self) -> Units:
        return relation_type_units(self.study.ratings, self.details)
