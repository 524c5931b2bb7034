"""Which items may show a suggestion, and which answers were given with one."""

from collections.abc import Iterator

import numpy as np

from annotool.model.answers import State
from annotool.model.arrays import MISSING, IntArray
from annotool.model.batch import Purpose
from annotool.model.eligibility import VOTING_PURPOSES
from annotool.model.models import Model, ModelAnswers, is_blind
from annotool.storage import assignments, items, predictions, tasks
from annotool.storage.blinding import Blinding
from annotool.storage.database import Tx
from annotool.storage.revisions import IS_VOTE, NOT_UNDONE, STANDING, Columns, read_within
from annotool.storage.tables import revision
from annotool.storage.tasks import StoredTask


def withheld(tx: Tx, annotator_id: int) -> IntArray:
    """The items that this person gets as a check of some sort, and so never with a suggestion.

    That includes the first showing of a repeated item, which the repeat is compared with.
    """
    share = assignments.read(tx, annotator_id)
    is_vote = np.isin(share.purpose, VOTING_PURPOSES)
    return np.unique(
        share.item_id[~is_vote | ((share.round > 1) & (share.purpose != Purpose.REDO))]
    )


def handed_out(
    tx: Tx, annotator_id: int, indexes: IntArray, blinding: Blinding
) -> Iterator[tuple[StoredTask, Model, ModelAnswers]]:
    """The suggestions that this person will see on these items, and no other prediction."""
    for stored in tasks.read_all(tx):
        if (model := predictions.suggesting(tx, stored)) is None:
            continue
        assert model.blind_share is not None
        ids = (item.id for item in items.read(tx, indexes.tolist()))
        hidden = np.array([is_blind(stored.uid, id, model.blind_share) for id in ids], bool)
        hidden |= np.isin(indexes, withheld(tx, annotator_id))
        shown = predictions.read(tx, stored, model.uid).take(np.where(hidden, MISSING, indexes))
        bare = ModelAnswers("suggestions", *blinding.values(stored, shown.values, shown.value))
        yield stored, model, bare


def copy_into_package(
    tx: Tx, into: Tx, annotator_id: int, indexes: IntArray, blinding: Blinding
) -> None:
    for stored, model, bare in handed_out(tx, annotator_id, indexes, blinding):
        assert model.blind_share is not None
        predictions.put(into, stored, bare, "the project", model.uid)
        predictions.set_suggesting(into, stored, bare.name, model.blind_share)


def offered_answers(tx: Tx, stored: StoredTask) -> Columns:
    """The current votes that were given while a model suggested, the blind ones included."""
    offered = (revision.c.task_id == stored.id) & revision.c.prediction_uid.is_not(None)
    wanted = offered & STANDING & IS_VOTE & (revision.c.state == State.ANSWERED)
    return read_within(
        tx, wanted, ("item_id", "value_id", "prediction_uid", "assisted", "milliseconds")
    )


def assisted_items(tx: Tx, stored: StoredTask, until: int) -> dict[int, IntArray]:
    """For each set of predictions, the items answered with its suggestions up to a Unix time."""
    shown = (revision.c.task_id == stored.id) & (revision.c.assisted == 1) & NOT_UNDONE
    wanted = shown & revision.c.prediction_uid.is_not(None) & (revision.c.answered_at <= until)
    rows = read_within(
        tx, wanted & (revision.c.state == State.ANSWERED), ("item_id", "prediction_uid")
    )
    uids = rows["prediction_uid"]
    return {uid: np.unique(rows["item_id"][uids == uid]) for uid in np.unique(uids).tolist()}
