"""One system's outputs, scored against a gold version."""

from dataclasses import dataclass

from annotool.model.estimate import Estimate


@dataclass(frozen=True)
class Run:
    id: int
    name: str
    task: str
    gold_version: str
    split: str | None
    # Of the outputs.
    digest: str
    # The first measure, as it stood when the run was last scored.
    measure: str
    score: Estimate
    signature: str
    # Unix time.
    scored_at: int
