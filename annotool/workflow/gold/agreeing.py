"""The agreement figures of a data card."""

from annotool.model.answers import Answers
from annotool.model.estimate import Estimate
from annotool.model.progress import Progress


def agreement_figures(votes: Answers, progress: Progress) -> dict[str, Estimate]:
    return {}
