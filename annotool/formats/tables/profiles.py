"""What a column's cells look like, for telling annotators' columns from the rest."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import polars as pl

from annotool.formats.cell_parsing import NO, NOT_A_NUMBER, YES, number_in
from annotool.formats.spelling import spelling_key
from annotool.formats.tables.table import is_unnamed

_SAMPLE = 1_000
_FEW_VALUES = 12
_DATE = re.compile(r"\d{4}[-/]\d\d[-/]\d\d|\d\d?[./]\d\d?[./](?:19|20)\d\d")
_COUNT = re.compile(r"[0-9]{1,9}(\.0)?")
_OFFSET = re.compile("start|begin|offset", re.IGNORECASE)
_BETWEEN_LABELS = re.compile(r"""[\n|;,\[\]"']| --- """)


class Profile:
    def __init__(self, cells: pl.Series) -> None:
        self.name = cells.name
        self._all = cells
        filled = cells.drop_nulls()
        self.share_filled = len(filled) / max(len(cells), 1)
        sample = map(
            str.strip, filled.gather(np.arange(0, len(filled), len(filled) // _SAMPLE + 1))
        )
        self._counts = Counter(c for c in sample if c and c.casefold() not in NOT_A_NUMBER)

    @property
    def is_empty(self) -> bool:
        return not self._counts

    @cached_property
    def numbers(self) -> list[float] | None:
        """None unless nearly all cells are numbers, which allows for a typing error."""
        found = {cell: number for cell in self._counts if (number := number_in(cell)) is not None}
        share = sum(self._counts[cell] for cell in found) / max(self._counts.total(), 1)
        return list(found.values()) if share >= 0.7 else None

    @property
    def is_ticks(self) -> bool:
        return all(spelling_key(cell) in (*YES, *NO) for cell in self._counts)

    @property
    def is_counts(self) -> bool:
        return bool(self._counts) and all(map(_COUNT.fullmatch, self._counts))

    @property
    def has_fractions(self) -> bool:
        return not all(map(float.is_integer, self.numbers or ()))

    @property
    def is_varied(self) -> bool:
        """It has too many different values for a set of labels."""
        if self.holds_spans:
            return False
        different = len(self._counts if self.numbers else self._labels)
        return different > max(_FEW_VALUES, self._counts.total() / 2)

    @property
    def holds_dates(self) -> bool:
        return all(map(_DATE.match, self._counts))

    @property
    def holds_addresses(self) -> bool:
        addresses = sum(cell.startswith(("http://", "https://")) for cell in self._counts)
        return addresses * 2 > len(self._counts)

    @cached_property
    def holds_lists(self) -> bool:
        return bool(self._counts) and all(cell[0] + cell[-1] == "[]" for cell in self._counts)

    @property
    def _has_a_list(self) -> bool:
        return any(cell.startswith("[") for cell in self._counts)

    @cached_property
    def holds_spans(self) -> bool:
        return self.holds_lists and all(cell[1] in "[({]" for cell in self._counts)

    @property
    def holds_records(self) -> bool:
        """Lists of objects that are no spans."""
        records = [cell for cell in self._counts if cell.startswith("[{")]
        return self.holds_lists and bool(records) and not any(map(_OFFSET.search, records))

    @property
    def holds_objects(self) -> bool:
        return all(cell[0] + cell[-1] == "{}" for cell in self._counts)

    @property
    def is_structured(self) -> bool:
        return not self.is_empty and (self.holds_lists or self.holds_objects)

    @property
    def is_nested(self) -> bool:
        """Its cells hold lists or objects, as "[1, 2]" and "ana,ben" do."""
        return self.is_structured or self.is_separated

    @property
    def is_separated(self) -> bool:
        """Its cells are like "ana,ben", which may be a list or one name."""
        if self.is_empty or self.holds_lists or self.holds_objects:
            return False
        return all(" " not in cell and re.search("[,;|]", cell) for cell in self._counts)

    @cached_property
    def _is_wordy(self) -> bool:
        cells = [cell for cell in self._counts if cell[0] not in "[{" and "|" not in cell]
        wordy = sum(
            (cell.count(" ") >= 2 and any(map(str.isalpha, cell)))
            or (len(cell) > 7 and max(cell) > "\u0e00")
            for cell in cells
        )
        return wordy * 2 > len(self._counts) and not self.holds_dates

    @property
    def is_prose(self) -> bool:
        return self._is_wordy and len(self._counts) * 5 > self._counts.total()

    @property
    def is_text(self) -> bool:
        """Prose, even if a long table repeats it for each annotator."""
        return self.is_prose or (self._is_wordy and len(self._counts) > _FEW_VALUES)

    @cached_property
    def is_unique(self) -> bool:
        return not self._all.has_nulls() and self._all.n_unique() == len(self._all)

    @property
    def recurs(self) -> bool:
        """A value has two rows or more, on average."""
        return self._all.n_unique() * 2 <= len(self._all)

    @property
    def counts_rows(self) -> bool:
        """It runs 1, 2, 3 and so on, from wherever it starts."""
        numbers = self._all.cast(pl.Int64, strict=False)
        return len(numbers) > 2 and not numbers.has_nulls() and (numbers.diff()[1:] == 1).all()

    @property
    def is_index(self) -> bool:
        """Whole numbers under no name, one for each row, as pandas and R write."""
        is_whole = is_unnamed(self.name) and not self._all.cast(pl.Int64, strict=False).has_nulls()
        return is_whole and self.is_unique

    def keeps_up_with(self, other: "Profile") -> bool:
        """Whether their numbers are within one of each other in every row."""
        own, others = (profile._all.cast(pl.Float64, strict=False) for profile in (self, other))
        gaps = (own - others).drop_nulls().abs()
        return len(gaps) > 0 and (gaps <= 1).all()

    @cached_property
    def _labels(self) -> Counter[str]:
        labels: Counter[str] = Counter()
        for cell, count in self._counts.items():
            parts = map(spelling_key, _BETWEEN_LABELS.split(cell))
            labels.update(dict.fromkeys(filter(None, parts), count))
        return labels

    def resembles(self, other: "Profile") -> bool:
        """Whether the two could be answers to one question."""
        if self.holds_spans or other.holds_spans:
            return self.holds_lists and other.holds_lists
        if self.holds_lists != other.holds_lists and not (self._has_a_list and other._has_a_list):
            return False
        if self.numbers and other.numbers:
            both = self.numbers + other.numbers
            narrower = min(max(each) - min(each) for each in (self.numbers, other.numbers))
            return max(both) - min(both) <= max(_FEW_VALUES, 4 * narrower)
        return self._mostly_within(other) or other._mostly_within(self)

    def paraphrases(self, other: "Profile") -> bool:
        """Whether the two have many words in common, row by row."""
        shared = total = 0
        for cells in zip(self._all.head(_SAMPLE), other._all.head(_SAMPLE), strict=True):
            if all(cells):
                own, others = (set(cell.casefold().split()) for cell in cells)
                shared, total = shared + 2 * len(own & others), total + len(own) + len(others)
        return shared * 3 > total

    def _mostly_within(self, other: "Profile") -> bool:
        shared = sum(self._labels[label] for label in self._labels.keys() & other._labels.keys())
        return shared * 2 >= self._labels.total() > 0


def largest_family(profiles: Sequence[Profile]) -> list[Profile]:
    """The most columns that resemble one another, directly or through others, in their order."""
    best: set[Profile] = set()
    rest = list(profiles)
    while len(rest) > len(best):
        family = [rest.pop()]
        for member in family:
            alike = {other for other in rest if member.resembles(other)}
            family += alike
            rest = [other for other in rest if other not in alike]
        best = max(best, set(family), key=len)
    return [profile for profile in profiles if profile in best]
