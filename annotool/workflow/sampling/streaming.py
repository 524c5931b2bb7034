"""Reservoir sampling in one pass, in memory proportional to the sample."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from annotool.formats.options import ReadOptions
from annotool.formats.populations.recognition import stream_records
from annotool.formats.populations.stream import Stream
from annotool.model.progress import Progress
from annotool.model.sample import Design
from annotool.stats.sampling.reservoir import Reservoir
from annotool.workflow.sampling.population import of_bytes, population_of
from annotool.workflow.sampling.records import Records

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
