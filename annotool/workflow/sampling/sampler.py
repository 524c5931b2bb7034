"""From a source and a design to a sample, with nothing stored."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from annotool.formats.options import ReadOptions
from annotool.formats.populations.recognition import STREAMED, format_of, stream_records
from annotool.formats.populations.stream import Stream, open_stream
from annotool.model.errors import InputError
from annotool.model.messages import Notice, counted
from annotool.model.progress import Progress, silent
from annotool.model.sample import Design
from annotool.stats.sampling.designs import Reservoir, equally_likely
from annotool.workflow.sampling.population import Population, is_one_file, of_bytes, population_of
from annotool.workflow.sampling.records import Records
from annotool.workflow.sampling.result import SampleResult, compare

if TYPE_CHECKING:
    from annotool.workflow.project import Project


from annotool.workflow.sampling.methods import Drawing, eligible_items

_RECORDS_A_BATCH = 10_000


class Streamed(NamedTuple):
    records: Records
    seen: int


def from_stream(
    stream: Stream, format: str, design: Design, options: ReadOptions, progress: Progress
) -> Streamed:
    source = stream_records(stream, format, options)
    indexes, kept, seen = _pass_over(source.batches, design, progress)
    data = b"".join([source.preamble, *kept])
    drawn = of_bytes(stream, data, format, source.options)
    return Streamed(Records(drawn, range(len(kept)), indexes, streamed=True, data=data), seen)


def from_iterator(
    records: Iterator[Any], design: Design, options: ReadOptions, progress: Progress
) -> Streamed:
    batches = iter(lambda: list(islice(records, _RECORDS_A_BATCH)), [])
    indexes, kept, seen = _pass_over(batches, design, progress)
    drawn = population_of(kept, options)
    return Streamed(Records(drawn, range(len(kept)), indexes, streamed=True), seen)


def _pass_over(
    batches: Iterable[Sequence[Any]], design: Design, progress: Progress
) -> tuple[list[int], list[Any], int]:
    reservoir = Reservoir[Any](design.size, design.seed)
    for batch in batches:
        reservoir.offer(batch)
        progress("Reading records", reservoir.seen)
    kept = reservoir.kept()
    return [index for index, _ in kept], [record for _, record in kept], reservoir.seen


@dataclass(frozen=True)
class Sampler:
    design: Design
    options: ReadOptions
    # The user's own: an array, or the name of a field or a file.
    vectors: Any = None
    # The project whose samples the design may leave out.
    project: Project | None = None
    progress: Progress = silent

    def from_source(self, source: Any) -> SampleResult:
        design, options = self.design, self.options
        streams = design.method == "reservoir" and not (design.exclude or design.distinct)
        self.progress("Reading")
        if streams and isinstance(source, Iterator):
            return self._of_stream(from_iterator(source, design, options, self.progress))
        if not is_one_file(source):
            return self.from_population(population_of(source, options))
        with open_stream(source, options.encoding) as stream:
            format = format_of(stream, options)
            if streams and format in STREAMED:
                streamed = from_stream(stream, format, design, options, self.progress)
                return self._of_stream(streamed)
            return self.from_population(of_bytes(stream, stream.whole(), format, options))

    def from_population(self, population: Population) -> SampleResult:
        file = population.file
        _refuse_empty(len(file.items), population)
        eligible, notices = eligible_items(file, self.design, self.project, self.options)
        if not len(eligible):
            raise InputError("Every item is left out, so none can be drawn.", population.name)
        drawing = Drawing(file.items, eligible, self.design, self.progress)
        if self.vectors is not None:
            from annotool.formats.populations.vectors import read_vectors

            drawing.vectors = read_vectors(self.vectors, file.items)
        positions, probabilities = drawing.run()
        drawn, size = drawing.eligible[positions], len(drawing.eligible)
        indexes = drawn if population.rows is None else population.rows[drawn]
        return SampleResult(
            population.name,
            drawing.design,
            size,
            indexes,
            probabilities,
            [*file.notices, *notices, *drawing.notices, *self._if_short(size)],
            Records(population, drawn.tolist(), indexes.tolist()),
            cache(partial(compare, drawing, positions)),
        )

    def _of_stream(self, streamed: Streamed) -> SampleResult:
        records, seen = streamed
        _refuse_empty(seen, records.population)
        indexes, probabilities = equally_likely(records.indexes, seen)
        name, notices = records.population.name, self._if_short(seen)
        return SampleResult(name, self.design, seen, indexes, probabilities, notices, records)

    def _if_short(self, available: int) -> list[Notice]:
        message = (
            f"You asked for {self.design.size:,}, but only {counted(available, 'item')} "
            "could be drawn, so the sample holds them all."
        )
        return [Notice("whole_population", message)] if available < self.design.size else []


def _refuse_empty(count: int, population: Population) -> None:
    if not count:
        raise InputError("There are no items to draw from.", population.name)
