"""Pairs of words, and the places where one is used."""

from collections.abc import Sequence
from dataclasses import dataclass

from annotool.model.collocation import SORTS, PairQuery
from annotool.model.phrases import counted
from annotool.reports.blocks import Table


@dataclass(frozen=True)
class Collocation:
    words: tuple[str, str]
    count: int
    t: float
    mi: float
    dice: float
    logdice: float


@dataclass(frozen=True)
class Collocations:
    # With the defaults that were used.
    query: PairQuery
    pairs: Sequence[Collocation]
    # How many pairs met the query, of which these are the top.
    found: int

    @property
    def caption(self) -> str:
        query = self.query
        within = "next to each other" if query.window == 1 else f"within {query.window} words"
        parts = [
            f"with {query.node!r} on either side" if query.node else "",
            f"tagged {' or '.join(query.patterns)}" if query.patterns else "",
            within,
            f"seen at least {counted(query.min_count or 1, 'time')}",
        ]
        which = ", ".join(filter(None, parts))
        if not self.pairs:
            return f"There are no pairs {which}."
        top = f"The top {len(self.pairs):,} of " if len(self.pairs) < self.found else ""
        return f"{top}{counted(self.found, 'pair')} {which}, by {SORTS[query.sort]}."

    def table(self) -> Table:
        rows = [
            [" ".join(pair.words), *(getattr(pair, score) for score in SORTS)]
            for pair in self.pairs
        ]
        columns = ["Pair", *SORTS.values()]
        return Table("Pairs of words", columns, rows, self.caption, decimals=2, whole=True)


@dataclass(frozen=True)
class Context:
    """One use of a pair, in the text's own spelling."""

    index: int
    item: str
    before: str
    pair: str
    after: str


def context_table(words: Sequence[str], contexts: Sequence[Context]) -> Table:
    rows = [[use.item, use.before, use.pair, use.after] for use in contexts]
    return Table(f"{' '.join(words)!r} in context", ["Item", "Before", "Pair", "After"], rows)
