"""The items' texts as a prior for the `model` rule."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from annotool.kinds import kind_named
from annotool.kinds.consensus import Proposals
from annotool.model.answers import Answers
from annotool.model.items import TEXT
from annotool.model.messages import Notice
from annotool.model.progress import Progress
from annotool.stats.aggregation.beliefs import ClassBelief
from annotool.workflow.item_groups import find_groups

if TYPE_CHECKING:
    from annotool.stats.aggregation.text_prior import TextPrior

MIN_TEXTS = 50
TEXT_USED = Notice(
    "text_prior",
    "The texts help to predict the answers, so a linear model of them served as a prior. It is "
    "learnt out of fold, and is never a vote.",
)


def with_text(votes: Answers, proposals: Proposals, progress: Progress) -> Proposals:
    """The proposals after the texts have had their say, or unchanged where they have none."""
    priors = text_priors(votes, proposals, progress)
    if not any(prior.weight for prior in priors):
        return proposals
    beliefs = list(map(lambda p, belief: p.applied_to(belief), priors, class_beliefs(proposals)))
    revised = kind_named(votes.task.kind).consensus.decide(proposals.classes, beliefs)
    return replace(revised, used_text=True)


def text_priors(votes: Answers, proposals: Proposals, progress: Progress) -> list[TextPrior]:
    """One for each of the `class_beliefs`, or none where too few answered items have a text."""
    beliefs = class_beliefs(proposals)
    texts = texts_of(votes) if beliefs else []
    if not texts or sum(bool(texts[item]) for item in np.unique(votes.item).tolist()) < MIN_TEXTS:
        return []
    progress("Reading the texts")
    # scikit-learn takes a while to load.
    from annotool.stats.aggregation.text_prior import TextModel

    groups = find_groups(votes.items)
    model, priors = TextModel(texts, groups.group if groups else np.arange(len(texts))), []
    for done, belief in enumerate(beliefs):
        progress("Learning from the texts", done, len(beliefs))
        priors.append(model.prior(belief))
    return priors


def class_beliefs(proposals: Proposals) -> list[ClassBelief]:
    """Those that the texts can have a say in."""
    beliefs = [belief for belief in proposals.beliefs if isinstance(belief, ClassBelief)]
    return beliefs if all(len(belief.probabilities) > 1 for belief in beliefs) else []


def texts_of(votes: Answers) -> list[str]:
    """What the annotators read of each item. A field that they never saw may hold the answer."""
    items, names = votes.items, votes.task.fields or (TEXT,)
    found = [items.texts if name == TEXT else items.fields.get(name) for name in names]
    rows = zip(*(column for column in found if column is not None), strict=True)
    return [" ".join(cell for cell in row if isinstance(cell, str)).strip() for row in rows]
