"""Labels in a tool's table, which a worker may have typed or a lead may have edited."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from annotool.formats.raw_answers import Part
from annotool.formats.spelling import spelling_key


def with_slips_of_spelling(parts: Sequence[Part]) -> list[Part]:
    """A task that has one label in two spellings is read as a typed table is, which joins them."""
    cells: defaultdict[str | None, set[str]] = defaultdict(set)
    for raw in (raw for part in parts for raw in part.answers if raw.kind is None):
        cells[raw.task].update(raw.values)
    typed = {task for task, own in cells.items() if len(set(map(spelling_key, own))) < len(own)}
    return [
        replace(part, answers=[replace(a, verbatim=a.task not in typed) for a in part.answers])
        for part in parts
    ]
