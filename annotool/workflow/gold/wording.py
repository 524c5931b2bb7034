"""Why an item stands where it does, in words."""

from annotool.model.gold import MAJORITY, MODEL, UNANIMOUS, Basis, Ruling

RULE_PHRASES = {
    UNANIMOUS: "A value is gold when all answers agree",
    MAJORITY: "A value is gold when enough of the answers agree, and none ties with it",
    MODEL: "Each annotator is weighed by their estimated reliability, and the likeliest value wins",
}

REASONS = {
    Basis.UNANSWERED: "Nobody has answered",
    Basis.RETIRED: "Retired",
    Basis.UNANIMOUS: "All answers agree",
    Basis.MAJORITY: "Most answers agree",
    Basis.AVERAGE: "The average of ratings that lie close enough",
    Basis.MODEL: "The likeliest value, weighing each annotator",
    Basis.SINGLE: "Only one answer",
    Basis.DECIDED: "Decided by hand",
    Basis.IMPORTED: "Imported as gold",
    Basis.ACCEPTED: "The rule's proposal, accepted in bulk",
    Basis.PARTLY: "Settled but for some disputes, which are gray regions",
    Basis.MARKED: "Marked gray by hand",
    Basis.UNSURE: "Annotators were unsure",
    Basis.LOW_AGREEMENT: "Low agreement",
    Basis.HIGH_ENTROPY: "High vote entropy",
    Basis.LOW_CONFIDENCE: "Low confidence",
    Basis.DISPUTED: "Unresolved: the answers differ",
    Basis.TIED: "Unresolved: a tie",
    Basis.TOO_FEW: "Unresolved: too few answers",
    Basis.SKIPPED: "Unresolved: skipped by all",
    Basis.CONFLICT: "Unresolved: an answer was edited in two copies",
    Basis.RETIRED_LABEL: "Unresolved: the value has a retired label",
    Basis.PENDING: "Waiting for assigned answers",
}


def reason_for(basis: Basis, ruling: Ruling | None) -> str:
    return (ruling.reason if ruling else "") or REASONS[basis]


def percent(share: float | None) -> str:
    if share is None:
        return "unknown"
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"
