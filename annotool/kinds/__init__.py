"""The kinds of task, each plugged in once. No other package branches on a kind's name."""

from typing import TYPE_CHECKING

from annotool.kinds.base import Form, Kind
from annotool.kinds.category import CategoryKind
from annotool.kinds.multilabel import MultilabelKind
from annotool.kinds.preference import PreferenceKind
from annotool.kinds.rating import RatingKind
from annotool.kinds.relevance import RelevanceKind
from annotool.kinds.spans import SpansKind
from annotool.kinds.text import TextKind
from annotool.kinds.tokens import TokensKind
from annotool.model.agreement_settings import AgreementSettings
from annotool.model.answers import Answers
from annotool.model.errors import InputError
from annotool.model.messages import listed

if TYPE_CHECKING:
    from annotool.kinds.agreement import Study

__all__ = [
    "CATEGORY",
    "KINDS",
    "MULTILABEL",
    "PREFERENCE",
    "RATING",
    "RELEVANCE",
    "SPANS",
    "TEXT",
    "TOKENS",
    "Form",
    "Kind",
    "kind_named",
    "study_of",
]

CATEGORY = CategoryKind()
MULTILABEL = MultilabelKind()
RATING = RatingKind()
SPANS = SpansKind()
TEXT = TextKind()
RELEVANCE = RelevanceKind()
TOKENS = TokensKind()
PREFERENCE = PreferenceKind()

KINDS: dict[str, Kind] = {
    kind.name: kind
    for kind in (CATEGORY, MULTILABEL, RATING, SPANS, TEXT, RELEVANCE, TOKENS, PREFERENCE)
}


def kind_named(name: str) -> Kind:
    if name not in KINDS:
        raise InputError(
            "unknown_kind",
            "There is no kind of task called {name!r}. Choose from {kinds}.",
            name=name,
            kinds=listed(KINDS),
        )
    return KINDS[name]


def study_of(answers: Answers, settings: AgreementSettings) -> "Study":
    """The study of answers that `eligibility` chose, row for row. It may recode their values."""
    kind = kind_named(answers.task.kind)
    if not kind.levels:
        settings.refuse_distances(kind.name)
    return kind.study(answers.votes(), settings)
