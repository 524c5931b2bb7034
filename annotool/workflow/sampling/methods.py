"""Carrying out a design on the items that can be drawn."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from math import ceil, sqrt
from typing import Any

import numpy as np

from annotool.model.arrays import FloatArray, IntArray
from annotool.model.errors import InputError
from annotool.model.items import Items
from annotool.model.messages import Notice, counted, listed
from annotool.model.progress import Progress
from annotool.model.sample import LENGTH, PREFERENCES, Design
from annotool.stats.sampling import designs
from annotool.stats.sampling.designs import Draw, Reservoir, normal
from annotool.workflow import item_fields
from annotool.workflow.item_fields import Groups

_MAX_PLAIN_STRATA = 20
_NAMING_TERMS = 3
_TEXTS_PER_REPORT = 5_000
_BAND_EDGES = (0.2, 0.4, 0.6, 0.8)
# In standard deviations: how far the sample may be from the wanted bell curve without a notice.
_BELL_TOLERANCE = 0.25


@dataclass
class Drawing:
    """`run` fills in the design's defaults, and keeps what it worked out on the way."""

    items: Items
    # Indexes of the items that can be drawn. Every other array is about these.
    eligible: IntArray
    design: Design
    progress: Progress
    # The user's own until `run`, and then those that were used.
    vectors: Any = None
    groups: Groups | None = None
    notices: list[Notice] = field(default_factory=list)

    def run(self) -> Draw:
        self._random = np.random.default_rng(self.design.seed)
        if self.design.by is not None:
            self.design = replace(
                self.design, by=item_fields.field_named(self.items, self.design.by)
            )
        return {
            "random": self._simple_random,
            "systematic": self._systematic,
            "stratified": self._stratified,
            "representative": self._representative,
            "centroid": self._centroid,
            "reservoir": self._reservoir,
            "normal": self._normal,
        }[self.design.method]()

    @property
    def _size(self) -> int:
        return min(self.design.size, len(self.eligible))

    def _simple_random(self) -> Draw:
        return designs.simple_random(len(self.eligible), self._size, self._random)

    def _reservoir(self) -> Draw:
        reservoir = Reservoir[int](self.design.size, self.design.seed)
        reservoir.offer(range(len(self.eligible)))
        return designs.equally_likely([place for place, _ in reservoir.kept()], reservoir.seen)

    def _systematic(self) -> Draw:
        order = np.arange(len(self.eligible))
        if self.design.by is not None:
            order = np.argsort(self._numbers(self.design.by), kind="stable")
        return designs.systematic(order, self._size, self._random)

    def _stratified(self) -> Draw:
        if self.design.by is None:
            names = listed(item_fields.field_names(self.items), 20)
            raise InputError(
                "no_strata",
                "Name the field to stratify by, with {option.by}. The fields are {names}.",
                names=names,
            )
        cells = item_fields.cells_of(self.items, self.design.by, self.eligible)
        self.groups = item_fields.groups_of(cells)
        many = len(self.groups.names) > max(_MAX_PLAIN_STRATA, self._size / 2)
        if many and (numbers := item_fields.numbers_if_any(cells)) is not None:
            self.groups = item_fields.bands_of(numbers, np.nanquantile(numbers, _BAND_EDGES))
            self._note(
                "banded_strata", "{by!r} was cut into bands of about a fifth.", by=self.design.by
            )
        if (strata := len(self.groups.names)) > self._size:
            self._note(
                "more_strata_than_items",
                "{by!r} has {strata:,} strata, so some have no item in the sample.",
                by=self.design.by,
                strata=strata,
            )
        balanced = bool(self.design.balanced)
        return designs.stratified(self.groups.group, self._size, self._random, balanced=balanced)

    def _normal(self) -> Draw:
        by = self.design.by or item_fields.field_named(self.items, LENGTH)
        numbers = self._numbers(by)
        known = ~np.isnan(numbers)
        if missing := int((~known).sum()):
            self._note(
                "no_number",
                "Left out: {items} with no {by!r}.",
                items=counted(missing, "item"),
                by=by,
            )
        self.eligible, numbers = self.eligible[known], numbers[known]
        mean = float(numbers.mean() if self.design.mean is None else self.design.mean)
        sd = float(numbers.std() if self.design.sd is None else self.design.sd)
        self.design = replace(self.design, by=by, mean=mean, sd=sd)
        draw = normal(numbers, self._size, self._random, mean, sd)
        drawn = numbers[draw.positions]
        allowed = sd * (_BELL_TOLERANCE + 3 / sqrt(self._size))
        if max(abs(drawn.mean() - mean), abs(drawn.std() - sd)) > allowed:
            self._note(
                "bell_not_reached",
                "Too few items lie where the curve asks for them: the sample's {by!r} has a "
                "mean of {mean:.4g} and an sd of {sd:.4g}.",
                by=by,
                mean=float(drawn.mean()),
                sd=float(drawn.std()),
            )
        return draw

    def _representative(self) -> Draw:
        cluster, _ = self._cluster()
        from annotool.stats.sampling.similarity import representative

        return representative(self.vectors, cluster, self._size, self._random, self.progress)

    def _centroid(self) -> Draw:
        self.design = replace(self.design, prefer=self.design.prefer or PREFERENCES[0])
        unusual = self.design.prefer != PREFERENCES[0]
        return designs.by_distance(*self._cluster(), self._size, self._random, unusual=unusual)

    def _cluster(self) -> tuple[IntArray, FloatArray]:
        from annotool.stats.sampling.similarity import cluster_terms, find_clusters, tf_idf

        terms = None
        if self.vectors is None:
            self.vectors, terms = tf_idf(self._texts())
        else:
            self.vectors = self.vectors[self.eligible]
        wanted = self.design.clusters or min(self._size, ceil(sqrt(2 * self._size)))
        self.design = replace(self.design, clusters=wanted)
        cluster, distance = find_clusters(self.vectors, wanted, self._random, self.progress)
        names = [str(number + 1) for number in range(cluster.max() + 1)]
        if terms is not None:
            for number, columns in enumerate(cluster_terms(self.vectors, cluster, _NAMING_TERMS)):
                names[number] += f": {', '.join(terms[column] for column in columns)}"
        self.groups = Groups(names, cluster)
        return cluster, distance

    def _texts(self) -> Iterator[str]:
        if (texts := self.items.texts) is None:
            raise InputError(
                "no_texts",
                "The items have no text to compare. Name its column with {option.text_column}, "
                "or give {option.vectors}.",
            )
        for done, index in enumerate(self.eligible.tolist()):
            if not done % _TEXTS_PER_REPORT:
                self.progress("Weighing words", done, len(self.eligible))
            yield texts[index] or ""

    def _numbers(self, name: str) -> FloatArray:
        numbers = item_fields.numbers_of(
            item_fields.cells_of(self.items, name, self.eligible), name
        )
        if np.isnan(numbers).all():
            raise InputError("no_numbers", "No item has a number in the field {name!r}.", name=name)
        return numbers

    def _note(self, code: str, template: str, /, **parameters: Any) -> None:
        self.notices.append(Notice(code, template, **parameters))
