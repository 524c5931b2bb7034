"""From a source and a design to a sample, with nothing stored."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from annotool.formats.options import ReadOptions
from annotool.formats.record_file import RecordFile, read_records
from annotool.formats.stream import STREAMED, Stream, open_stream, stream_records
from annotool.formats.vectors import read_vectors
from annotool.model.deferred import Deferred
from annotool.model.errors import InputError
from annotool.model.messages import Notice, counted
from annotool.model.progress import Progress, silent
from annotool.model.sample import Design
from annotool.stats.sampling.designs import Reservoir, equally_likely
from annotool.workflow.sampling.eligibility import eligible_items
from annotool.workflow.sampling.methods import Drawing
from annotool.workflow.sampling.population import (
    Population,
    checked_format,
    is_one_file,
    of_stream,
    population_of,
    records_in,
)
from annotool.workflow.sampling.records import Records
from annotool.workflow.sampling.result import SampleResult, compare

if TYPE_CHECKING:
    from annotool.storage.database import Database

BATCH_SIZE = 10_000


@dataclass(frozen=True)
class Sampler:
    design: Design
    options: ReadOptions
    # The user's own: an array, or the name of a field or a file.
    vectors: Any = None
    # Of the project whose samples the design may leave out.
    database: Database | None = None
    progress: Progress = silent

    def from_source(self, source: Any) -> SampleResult:
        """Draw from anything but a project, in one pass where the design allows it."""
        design, options = self.design, self.options
        streams = design.method == "reservoir" and not (design.exclude or design.distinct)
        self.progress("Reading")
        if streams and isinstance(source, Iterator):
            return self._from_iterator(source)
        if not is_one_file(source):
            return self.from_population(population_of(source, options))
        with open_stream(source, options.encoding) as stream:
            format = checked_format(stream, options)
            if streams and format in STREAMED:
                return self._from_stream(stream, format)
            return self.from_population(of_stream(stream, format, options))

    def from_population(self, population: Population) -> SampleResult:
        name, file = population.name, population.file
        _refuse_empty(len(file.items), name)
        eligible, notices = eligible_items(file, self.design, self.database, self.options)
        eligible = eligible[~np.isin(eligible, population.retired)]
        if not len(eligible):
            raise InputError(
                "all_left_out", "Every item is left out, so none can be drawn.", file=name
            )
        drawing = Drawing(file.items, eligible, self.design, self.progress)
        if self.vectors is not None:
            drawing.vectors = read_vectors(self.vectors, file.items)
        positions, probabilities = drawing.run()
        drawn, size = drawing.eligible[positions], len(drawing.eligible)
        indexes = drawn if file.rows is None else file.rows[drawn]
        records = Records(
            name,
            population.format,
            indexes.tolist(),
            Deferred(partial(file.take, drawn.tolist())),
            Deferred(partial(file.write, drawn.tolist())) if file.write else None,
        )
        return SampleResult(
            name,
            drawing.design,
            size,
            indexes,
            probabilities,
            [*file.notices, *notices, *drawing.notices, *self._if_short(size)],
            records,
            Deferred(partial(compare, drawing, positions)),
        )

    def _from_stream(self, stream: Stream, format: str) -> SampleResult:
        source = stream_records(stream, format, self.options)
        indexes, kept, seen = self._pass_over(source.batches)
        data = b"".join([source.preamble, *kept])

        def read() -> RecordFile:
            file = read_records(stream.source(data), format, source.options, whole=False)
            return file.take(range(len(file.items)))

        records = Records(stream.name, format, indexes, Deferred(read), Deferred(lambda: data))
        return self._of_reservoir(records, seen)

    def _from_iterator(self, source: Iterator[Any]) -> SampleResult:
        indexes, kept, seen = self._pass_over(iter(lambda: list(islice(source, BATCH_SIZE)), []))
        file = records_in(kept, self.options, whole=False)
        return self._of_reservoir(Records("the data", "csv", indexes, Deferred(lambda: file)), seen)

    def _pass_over(self, batches: Iterable[Sequence[Any]]) -> tuple[list[int], list[Any], int]:
        """The positions of the records that a reservoir keeps, those records, and the total."""
        reservoir = Reservoir[Any](self.design.size, self.design.seed)
        for batch in batches:
            reservoir.offer(batch)
            self.progress("Reading records", reservoir.seen)
        kept = reservoir.kept()
        return [index for index, _ in kept], [record for _, record in kept], reservoir.seen

    def _of_reservoir(self, records: Records, seen: int) -> SampleResult:
        _refuse_empty(seen, records.source)
        indexes, probabilities = equally_likely(records.indexes, seen)
        name, notices = records.source, self._if_short(seen)
        return SampleResult(name, self.design, seen, indexes, probabilities, notices, records)

    def _if_short(self, available: int) -> list[Notice]:
        notice = Notice(
            "whole_population",
            "You asked for {size:,}, but only {items} could be drawn, "
            "so the sample holds them all.",
            size=self.design.size,
            items=counted(available, "item"),
        )
        return [notice] if available < self.design.size else []


def _refuse_empty(count: int, name: str) -> None:
    if not count:
        raise InputError("no_items", "There are no items to draw from.", file=name)
