"""The user's own distances between labels."""

from collections.abc import Mapping, Sequence
from math import inf

import numpy as np

from annotool.model.errors import InputError
from annotool.model.phrases import listed
from annotool.stats.agreement.distances import Given

MOST_WEIGHTED_VALUES = 1000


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
