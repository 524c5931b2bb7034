"""Which pairs of words to look for."""

from dataclasses import dataclass

from annotool.model.errors import InputError
from annotool.model.messages import listed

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
            raise InputError(f"Pairs cannot be sorted by {self.sort!r}, only by {listed(SORTS)}.")
        if self.top < 1 or (self.min_count is not None and self.min_count < 1):
            raise InputError("The number of pairs and their least count must be 1 or more.")
        if not 1 <= self.window <= WIDEST_WINDOW:
            raise InputError(f"The window must be from 1 to {WIDEST_WINDOW} tokens.")
