"""Which pairs of words to look for, and the pairs that were found."""

from collections.abc import Sequence
from dataclasses import dataclass

from annotool.model.errors import InputError
from annotool.model.messages import counted, listed

SORTS = {"count": "Count", "t": "t-score", "mi": "MI", "dice": "Dice", "logdice": "logDice"}
WIDEST_WINDOW = 20


@dataclass(frozen=True)
class PairQuery:
    sort: str = "logdice"
    top: int = 20
    # By default it follows the size of the corpus.
    min_count: int | None = None
    # The second word is at most this many tokens after the first.
    window: int = 1
    # Only pairs with this word, on either side of the other.
    node: str | None = None
    # Two tags each, as in "ADJ NOUN" or "JJ* NN*".
    patterns: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.sort not in SORTS:
            raise InputError(
                "bad_sort",
                "Pairs cannot be sorted by {sort!r}, only by {sorts}.",
                sort=self.sort,
                sorts=listed(SORTS),
            )
        if self.top < 1 or (self.min_count is not None and self.min_count < 1):
            raise InputError(
                "bad_count", "The number of pairs and their minimum count must be 1 or more."
            )
        if not 1 <= self.window <= WIDEST_WINDOW:
            raise InputError(
                "bad_window", "The window must be from 1 to {limit} tokens.", limit=WIDEST_WINDOW
            )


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


@dataclass(frozen=True)
class Context:
    """One use of a pair, in the text's own spelling."""

    index: int
    item: str
    before: str
    pair: str
    after: str
