"""A table's columns, with the roles that the options state and what the rest could be."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from annotool.formats.options import ReadOptions
from annotool.formats.tables import names
from annotool.formats.tables.layout import Layout
from annotool.formats.tables.profiles import Profile, largest_family
from annotool.formats.tables.table import ROW_NUMBER, Table, is_unnamed, varies_within
from annotool.kinds import kind_named
from annotool.kinds.base import Form

_SAMPLE_ROWS = 20_000
_MIN_ROWS_COMPARED = 30
_MAX_COLUMNS_COMPARED = 40


@dataclass(frozen=True)
class Context:
    """What is known of a table from outside it."""

    # A column then needs no usual name to be taken for answers.
    expects_answers: bool = False
    # It is the only table, and agreement needs items with two answers.
    needs_overlap: bool = False
    # Another file has these columns too and is about the same items, as an annotator's copy is.
    shared: frozenset[str] = frozenset()
    # Those of the shared columns in which the files differ.
    differing: frozenset[str] = frozenset()


class Fit(NamedTuple):
    """How a key divides a table, as shares of its rows."""

    # Rows that would replace an earlier one.
    repeats: float
    # Rows of items that have more than one.
    overlap: float
    items: int


class Columns:
    """`ids`, `text`, `annotator` and `labels` are what the options state, or None."""

    def __init__(self, table: Table, options: ReadOptions, context: Context) -> None:
        self.table = table
        self.options = options
        self.context = context
        self.ids = None if options.item_column is None else table.listed(options.item_column)
        self.text = self._stated(options.text_column)
        self.annotator = self._stated(options.annotator_column)
        self.task = self._stated(options.task_column)
        wanted = options.label_columns
        self.ignored = set(table.columns(options.ignore_columns))
        self.labels = (
            None
            if wanted is None
            else tuple(n for n in table.columns(wanted) if n not in self.ignored)
        )
        taken = {self.text, self.annotator, self.task, *(self.ids or ()), *(self.labels or ())}
        # Those that may be given a role.
        self.open = [
            name
            for name in table.header
            if name not in taken
            and name not in self.ignored
            and not name.startswith(names.FIELD_PREFIX)
        ]
        self._is_open = set(self.open)
        self._profiles: dict[str, Profile] = {}
        self._samples: dict[str, pl.DataFrame] = {}
        self._fits: dict[object, Fit] = {}
        self._distinct: dict[frozenset[str], int] = {}

    def _stated(self, wanted: str | None) -> str | None:
        return self.table.column(wanted) if wanted else None

    def free(self, layout: Layout) -> list[str]:
        """The open columns that have no role in this layout."""
        used = layout.used
        return [name for name in self.open if name not in used]

    def named(self, usual: Iterable[str], layout: Layout | None = None) -> list[str]:
        """The free columns with these names, in the order of the names."""
        used = layout.used if layout else ()
        return [n for n in self.table.find_all(usual) if n in self._is_open and n not in used]

    def profile(self, column: str) -> Profile:
        if column not in self._profiles:
            self._profiles[column] = Profile(self.table.frame[column])
        return self._profiles[column]

    def takes(self, form: Form) -> bool:
        """Whether the options name a kind of task that is written in this form."""
        return self.options.kind is not None and form in kind_named(self.options.kind).forms

    def is_asked_for(self, question: str) -> bool:
        task = names.key(self.options.task or "")
        return bool(task) and task in (names.key(question), names.key(names.leaf(question)))

    def sample(self, key: Sequence[str]) -> pl.DataFrame:
        """All the rows of some items."""
        frame = self.table.frame
        if len(frame) <= _SAMPLE_ROWS or not key:
            return frame.head(_SAMPLE_ROWS)
        if key[0] not in self._samples:
            chosen = frame.filter(frame[key[0]].hash() % (len(frame) // _SAMPLE_ROWS + 1) == 0)
            self._samples[key[0]] = chosen if len(chosen) else frame.head(_SAMPLE_ROWS)
        return self._samples[key[0]]

    def fit(self, key: tuple[str, ...], by: tuple[str, ...] | None) -> Fit:
        """An item should have one row for each value of `by`, or any number if that is None."""
        if (key, by) not in self._fits:
            rows = self.sample(key).select(list({*key, *(by or ())}))
            distinct = rows if by is None else rows.unique()
            sizes = distinct.group_by(key).agg(pl.len().alias("")).to_series(-1)
            shared = float(sizes.filter(sizes > 1).sum()) / len(distinct)
            self._fits[key, by] = Fit(1 - len(distinct) / len(rows), shared, len(sizes))
        return self._fits[key, by]

    def varies_within(self, column: str, key: Sequence[str]) -> bool:
        """`varies_within` on a sample."""
        return bool(key) and varies_within(self.sample(key), column, key)

    def could_be_answers(self, layout: Layout) -> list[Profile]:
        """The free columns that their content does not rule out."""
        profiles = [
            profile
            for name in self.free(layout)
            if not (self.table.has_header and is_unnamed(name))
            and name != ROW_NUMBER
            and not name.endswith(names.KEY_STEP)
            and not (profile := self.profile(name)).is_empty
            and not (profile.holds_dates or profile.holds_objects or profile.holds_records)
            and not profile.holds_addresses
        ]
        prose = [profile for profile in profiles if profile.is_prose]
        if layout.annotator and layout.key:
            prose = [p for p in prose if self.varies_within(p.name, layout.key)]
        elif not self.takes(Form.TEXT):
            # Long labels can pass for prose, but texts do not recur from column to column.
            family = largest_family([profile for profile in prose if not profile.is_varied])
            prose = family if len(family) > 1 else []
            prose += [p for p in profiles if p.name in self.context.differing and not p.is_varied]
        profiles = [profile for profile in profiles if not profile.is_prose or profile in prose]
        return self._without_derived(profiles, layout.annotator)

    def _without_derived(self, profiles: list[Profile], annotator: str | None) -> list[Profile]:
        """Without another column's answers under other names, or rescaled as z-scores are."""
        rows = self.sample(())
        if len(profiles) > _MAX_COLUMNS_COMPARED or len(rows) < _MIN_ROWS_COMPARED:
            return profiles

        def count(*key: str | None) -> int:
            wanted = frozenset(filter(None, key))
            if wanted not in self._distinct:
                self._distinct[wanted] = rows.n_unique(list(wanted))
            return self._distinct[wanted]

        def follows(own: Profile, other: Profile) -> bool:
            if names.is_rescaled(own.name, other.name):
                return True
            is_rescaled = own.has_fractions and other.numbers and not other.has_fractions
            # Two annotators may agree throughout.
            is_renamed = count(own.name) == count(other.name) and not own.resembles(other)
            by = (other.name, annotator if is_rescaled else None)
            if not (is_rescaled or is_renamed) or own.share_filled != other.share_filled:
                return False
            return 1 < count(*by) == count(own.name, *by) <= len(rows) * own.share_filled / 3

        kept: list[Profile] = []
        for own in sorted(profiles, key=lambda p: (p.has_fractions, names.is_metadata(p.name))):
            if not any(follows(own, other) for other in kept):
                kept.append(own)
        return [profile for profile in profiles if profile in kept]

    def candidates(self, layout: Layout) -> list[Profile]:
        """The free columns that neither their name nor their content rules out as answers."""
        return [p for p in self.could_be_answers(layout) if not names.is_metadata(p.name)]
