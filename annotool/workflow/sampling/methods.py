"""Which items can be drawn, and carrying out a design on them."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import ceil, sqrt
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from annotool.formats.options import ReadOptions
from annotool.formats.spelling import spelling_key
from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.model.errors import InputError
from annotool.model.items import Items
from annotool.model.messages import Notice, counted, listed
from annotool.model.progress import Progress
from annotool.model.sample import LENGTH, PREFERENCES, Design
from annotool.stats.sampling import designs
from annotool.stats.sampling.designs import Draw, Reservoir, normal
from annotool.workflow import item_fields
from annotool.workflow.item_fields import Groups
from annotool.workflow.sampling.population import population_of

if TYPE_CHECKING:
    from annotool.formats.populations.record_file import RecordFile
    from annotool.workflow.project import Project


_MOST_PLAIN_STRATA = 20
_NAMING_TERMS = 3
_TEXTS_A_REPORT = 5_000
_BAND_EDGES = (0.2, 0.4, 0.6, 0.8)
# In standard deviations: how far the sample may be from the wanted bell curve without a notice.
_BELL_TOLERANCE = 0.25


def eligible_items(
    file: RecordFile, design: Design, project: Project | None, options: ReadOptions
) -> tuple[IntArray, list[Notice]]:
    """`project` holds the samples that the design names. Any other name is a file's."""
    left_out = np.zeros(len(file.items), dtype=bool)
    notices = []
    for name in design.exclude:
        earlier = _in_earlier_sample(file, name, project, options)
        left_out |= earlier
        message = f"Left out: {counted(int(earlier.sum()), 'item')} of {name!r}."
        notices.append(Notice("excluded", message))
    if design.distinct:
        repeats = _repeats(file, left_out)
        left_out |= repeats
        if count := int(repeats.sum()):
            notices.append(Notice("duplicates", f"Left out: {counted(count, 'duplicate')}."))
    return np.flatnonzero(~left_out), notices


def lasting_ids(file: RecordFile) -> Sequence[str]:
    """Ids that mean the same in any file. A record without one is known by its content."""
    return file.items.ids if file.has_ids else _fingerprints(file)


def _in_earlier_sample(
    file: RecordFile, name: str, project: Project | None, options: ReadOptions
) -> BoolArray:
    if project is not None and (name in project.samples.names or not Path(name).is_file()):
        members = project.items.take(project.samples.get(name).items.tolist())
        ours, theirs = lasting_ids(file), {item.id for item in members}
    elif Path(name).is_file():
        columns = ReadOptions(item_column=options.item_column, text_column=options.text_column)
        earlier = population_of(name, columns).file
        keys = lasting_ids if file.has_ids and earlier.has_ids else _fingerprints
        ours, theirs = keys(file), set(keys(earlier))
    else:
        raise InputError("There is no such file of an earlier sample.", name)
    return np.array([key in theirs for key in ours], dtype=bool)


def _repeats(file: RecordFile, left_out: BoolArray) -> BoolArray:
    """A copy of an item that is left out counts too, as its text has been seen."""
    texts = file.items.texts
    keys = _fingerprints(file) if texts is None else [spelling_key(text or "") for text in texts]
    seen = {keys[index] for index in np.flatnonzero(left_out)}
    repeats = np.zeros_like(left_out)
    for index in np.flatnonzero(~left_out).tolist():
        repeats[index] = bool(keys[index]) and keys[index] in seen
        seen.add(keys[index])
    return repeats


def _fingerprints(file: RecordFile) -> list[str]:
    items = file.items
    columns = [items.ids if file.has_ids else None, items.texts, *items.fields.values()]
    rows = zip(*(column for column in columns if column is not None), strict=True)
    # Sorted, as a few drawn rows may have their columns' roles told differently from a whole file.
    contents = (sorted(str(cell) for cell in row if cell is not None) for row in rows)
    return [hashlib.blake2b(ascii(cells).encode(), digest_size=7).hexdigest() for cells in contents]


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
            raise InputError(f"Name the field to stratify by, with --by. The fields are {names}.")
        cells = item_fields.cells_of(self.items, self.design.by, self.eligible)
        self.groups = item_fields.groups_of(cells)
        many = len(self.groups.names) > max(_MOST_PLAIN_STRATA, self._size / 2)
        if many and (numbers := item_fields.numbers_if_any(cells)) is not None:
            self.groups = item_fields.bands_of(numbers, np.nanquantile(numbers, _BAND_EDGES))
            self._note("banded_strata", f"{self.design.by!r} was cut into bands of about a fifth.")
        if (strata := len(self.groups.names)) > self._size:
            self._note(
                "more_strata_than_items",
                f"{self.design.by!r} has {strata:,} strata, so some have no item in the sample.",
            )
        balanced = bool(self.design.balanced)
        return designs.stratified(self.groups.group, self._size, self._random, balanced=balanced)

    def _normal(self) -> Draw:
        by = self.design.by or item_fields.field_named(self.items, LENGTH)
        numbers = self._numbers(by)
        known = ~np.isnan(numbers)
        if missing := int((~known).sum()):
            self._note("no_number", f"Left out: {counted(missing, 'item')} with no {by!r}.")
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
                f"Too few items lie where the curve asks for them: the sample's {by!r} has a "
                f"mean of {drawn.mean():.4g} and an sd of {drawn.std():.4g}.",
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
        terms = None
        if self.vectors is None:
            from annotool.stats.sampling.similarity import tf_idf

            self.vectors, terms = tf_idf(self._texts())
        else:
            self.vectors = self.vectors[self.eligible]
        # Only now, as scikit-learn and the splitting of texts each take over 100 MB.
        from annotool.stats.sampling.similarity import find_clusters, telling_terms

        wanted = self.design.clusters or min(self._size, ceil(sqrt(2 * self._size)))
        self.design = replace(self.design, clusters=wanted)
        cluster, distance = find_clusters(self.vectors, wanted, self._random, self.progress)
        names = [str(number + 1) for number in range(cluster.max() + 1)]
        if terms is not None:
            for number, columns in enumerate(telling_terms(self.vectors, cluster, _NAMING_TERMS)):
                names[number] += f": {', '.join(terms[column] for column in columns)}"
        self.groups = Groups(names, cluster)
        return cluster, distance

    def _texts(self) -> Iterator[str]:
        if (texts := self.items.texts) is None:
            raise InputError(
                "The items have no text to compare. Name its column with --text-column, "
                "or give --vectors."
            )
        for done, index in enumerate(self.eligible.tolist()):
            if not done % _TEXTS_A_REPORT:
                self.progress("Weighing words", done, len(self.eligible))
            yield texts[index] or ""

    def _numbers(self, name: str) -> FloatArray:
        numbers = item_fields.numbers_of(
            item_fields.cells_of(self.items, name, self.eligible), name
        )
        if np.isnan(numbers).all():
            raise InputError(f"No item has a number in the field {name!r}.")
        return numbers

    def _note(self, code: str, message: str) -> None:
        self.notices.append(Notice(code, message))
