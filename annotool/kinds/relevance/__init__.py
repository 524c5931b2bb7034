"""How well a document answers a query: a rating that is scored as a ranking."""

from __future__ import annotations

from typing import TYPE_CHECKING

from annotool.kinds.rating import RatingKind
from annotool.model.items import DOCUMENT_ID, QUERY_ID, TEXT
from annotool.model.messages import translatable
from annotool.model.task import Scale

if TYPE_CHECKING:
    from annotool.kinds.scoring import Scoring

# An item is one query and document pair. This field holds the query's wording, and the document
# itself is the item's text.
QUERY = "query"


class RelevanceKind(RatingKind):
    name = "relevance"
    title = "Relevance"
    description = translatable(
        "Grade how well a document answers a query. A higher grade means more relevant."
    )
    # Scores take every grade from 1 up as relevant, so "not relevant" has to be 0.
    usual_scale = Scale(0.0, 3.0)
    default_fields = (QUERY, TEXT)
    needed_fields = (QUERY_ID, DOCUMENT_ID)

    @property
    def scoring(self) -> Scoring:
        from annotool.kinds.relevance.scoring import RelevanceScoring

        return RelevanceScoring(self)
