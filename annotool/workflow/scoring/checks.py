"""What a reader should know of a system's outputs before trusting its scores."""

from collections.abc import Sequence

import numpy as np

from annotool.kinds import Kind
from annotool.kinds.scoring import Outputs
from annotool.model.errors import InputError
from annotool.model.estimate import Notice
from annotool.model.phrases import counted, listed
from annotool.workflow.scoring.joining import Joined
from annotool.workflow.scoring.standard import Standard
from annotool.workflow.scoring.values import labels_used

_EXAMPLES = 3


def coverage(
    name: str, standard: Standard, system: Joined, kind: Kind
) -> tuple[dict[str, int], list[Notice]]:
    """How many predictions are missing, extra and duplicate, and a notice of each sort."""
    scoring, notices = kind.scoring, list(system.notices)
    nouns = ("query", "queries") if scoring.by_query else ("item", "items")
    missing = np.flatnonzero(~standard.scored_part(system.outputs).answered)
    if len(missing):
        ids = [item.id for item in standard.scored_items.take(missing[:_EXAMPLES].tolist())]
        message = (
            f"{name} has no prediction for {counted(len(missing), *nouns)} of "
            f"{len(standard.scored):,}, such as {listed(ids)}. {scoring.missing_rule}."
        )
        notices.append(Notice("missing_predictions", message))
    if system.extra:
        message = (
            f"{name} has {counted(len(system.extra), 'prediction')} that the gold has no "
            f"{nouns[0]} for, such as {listed(system.extra[:_EXAMPLES])}. They are left out."
        )
        notices.append(Notice("extra_predictions", message))
    if system.duplicate:
        message = (
            f"{name} has {counted(len(system.duplicate), 'duplicate prediction')}, such as for "
            f"{listed(system.duplicate[:_EXAMPLES])}. An item's last one counts."
        )
        notices.append(Notice("duplicate_predictions", message))
    counts = {
        "missing": len(missing),
        "extra": len(system.extra),
        "duplicate": len(system.duplicate),
    }
    return counts, notices


def label_notices(
    name: str, system: Outputs, known: Sequence[str], kind: Kind, *, typed: bool
) -> list[Notice]:
    """A label that the gold never has is wrong. A file with no other is coded differently."""
    used, gold = labels_used(system, kind), set(known)
    if kind.ordered or not gold or not (strays := [label for label in used if label not in gold]):
        return []
    if typed and kind.single and len(strays) == len(used) > 1 < len(gold):
        raise InputError(
            f"None of the labels of {name}, {listed(strays, 5)}, is among the gold's, "
            f"{listed(known, 5)}. Give both the same names, or name the column with "
            "--system-column."
        )
    message = f"{name} gives labels that the gold never has, which are wrong: {listed(strays, 5)}."
    return [Notice("unknown_labels", message)]
