"""The kinds of task, each plugged in once. No other package branches on a kind's name."""

from annotool.kinds.base import Form, Kind
from annotool.kinds.category import CategoryKind
from annotool.kinds.multilabel import MultilabelKind
from annotool.kinds.rating import RatingKind
from annotool.kinds.relevance import RelevanceKind
from annotool.kinds.spans import SpansKind
from annotool.kinds.text import TextKind
from annotool.model.errors import InputError
from annotool.model.messages import listed

__all__ = [
    "CATEGORY",
    "KINDS",
    "MULTILABEL",
    "RATING",
    "RELEVANCE",
    "SPANS",
    "TEXT",
    "Form",
    "Kind",
    "kind_named",
]

CATEGORY = CategoryKind()
MULTILABEL = MultilabelKind()
RATING = RatingKind()
SPANS = SpansKind()
TEXT = TextKind()
RELEVANCE = RelevanceKind()

KINDS: dict[str, Kind] = {
    kind.name: kind for kind in (CATEGORY, MULTILABEL, RATING, SPANS, TEXT, RELEVANCE)
}


def kind_named(name: str) -> Kind:
    if name not in KINDS:
        raise InputError(f"There is no kind of task called {name!r}. Choose from {listed(KINDS)}.")
    return KINDS[name]
