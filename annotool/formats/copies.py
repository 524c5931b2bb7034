"""A table beside a reshaped copy of itself, whose annotators would count twice."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from annotool.formats.part import RawAnswers
from annotool.formats.pile import Batch
from annotool.model.errors import InputError

# With fewer changes of label than this, or fewer repeats, two teams could be alike by chance.
_LEAST_CHANGES = 50


def refuse_copies(batches: Sequence[Batch], names: Mapping[str, str]) -> None:
    """Under the same names, the copy's answers are duplicates, and count once anyway."""
    by_size: dict[tuple[int, int], list[Batch]] = {}
    for batch in batches:
        if len(batch.raw.annotators) > 1:
            by_size.setdefault((len(batch.raw.annotators), len(batch.raw.item)), []).append(batch)
    for alike in filter(lambda group: len(group) > 1, by_size.values()):
        by_pattern: dict[tuple[bytes, ...], list[Batch]] = {}
        for batch in alike:
            if pattern := _pattern(batch.raw):
                by_pattern.setdefault(pattern, []).append(batch)
        for one, other in (pair for same in by_pattern.values() for pair in combinations(same, 2)):
            people = [{names.get(n, n) for n in each.raw.annotators} for each in (one, other)]
            if one.file != other.file and not (people[0] & people[1]) and all(map(any, people)):
                raise InputError(
                    f"It holds the same answers as {one.file}, under other annotators' names, "
                    "so they would count twice. Give only one of the two files.",
                    other.file,
                )


def _pattern(raw: RawAnswers) -> tuple[bytes, ...]:
    """For each annotator, where the label changes. That outlasts new ids and new spellings."""
    order = np.argsort(raw.annotator, kind="stable")
    ends = np.flatnonzero(np.diff(raw.annotator[order])) + 1
    changes = [np.diff(own) != 0 for own in np.split(raw.value[order], ends)]
    changed = sum(int(own.sum()) for own in changes)
    # Written answers and measurements change every time, whoever gives them.
    is_telling = min(changed, len(order) - len(changes) - changed) >= _LEAST_CHANGES
    return tuple(sorted(own.tobytes() for own in changes)) if is_telling else ()
