"""A table of distances between labels: one pair per row, or a square with labels on both sides."""

from collections.abc import Iterator, Sequence
from os import PathLike

from annotool.formats.options import ReadOptions
from annotool.formats.spelling import spelling_key
from annotool.model.messages import Message

_Row = Sequence[str | None]


def read_distances(path: str | PathLike[str]) -> dict[tuple[str, str], float]:
    from annotool.formats.tables import read_table

    table = read_table(path, ReadOptions(header=False))
    rows = table.frame.rows()
    if len(table.header) < 3:
        raise table.error(
            Message(
                "not_distances",
                "Distances take three columns (two labels and a distance), or a square table.",
            )
        )
    distances: dict[tuple[str, str], float] = {}
    for row, one, other, cell in _square(rows) if _is_square(rows) else _pairs(rows):
        distance = _number(cell)
        if not one or not other:
            raise table.error(
                Message("distance_without_labels", "A distance needs two labels."), row
            )
        if distance is None:
            raise table.error(
                Message(
                    "distance_not_a_number",
                    "The distance from {one!r} to {other!r} is not a number.",
                    one=one,
                    other=other,
                ),
                row,
            )
        if distances.setdefault((one, other), distance) != distance:
            raise table.error(
                Message(
                    "two_distances",
                    "There is a second distance from {one!r} to {other!r}.",
                    one=one,
                    other=other,
                ),
                row,
            )
    return distances


def _is_square(rows: Sequence[_Row]) -> bool:
    across = {spelling_key(cell or "") for cell in rows[0][1:]}
    return across == {spelling_key(row[0] or "") for row in rows[1:]}


def _square(rows: Sequence[_Row]) -> Iterator[tuple[int, str | None, str | None, str | None]]:
    """Half of the square may be left empty."""
    for number, (one, *cells) in enumerate(rows[1:], start=1):
        yield from (
            (number, one, other, c) for other, c in zip(rows[0][1:], cells, strict=True) if c
        )


def _pairs(rows: Sequence[_Row]) -> Iterator[tuple[int, str | None, str | None, str | None]]:
    titles = [spelling_key(cell or "") for cell in rows[0]]
    column = titles.index("distance") if "distance" in titles else 2
    for number, row in enumerate(rows):
        (one, other, *_), cell = [*row[:column], *row[column + 1 :]], row[column]
        is_header = number == 0 and _number(cell) is None
        if not is_header:
            yield number, one, other, cell


def _number(cell: str | None) -> float | None:
    try:
        return float((cell or "").replace(",", "."))
    except ValueError:
        return None
