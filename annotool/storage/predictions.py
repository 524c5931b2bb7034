"""Models' predictions. Each set is stored once as packed columns, and never changes.

A model's name points at its latest set. An answer names the set that was offered with it, so what
was on screen stays known after the model is imported again.
"""

import io
import json
import secrets
import time
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sqlalchemy import delete, insert, select, update

from annotool.kinds.shown import replaced_parts
from annotool.model.answers import State, code_values, in_use
from annotool.model.arrays import MISSING, IntArray
from annotool.model.batch import Role
from annotool.model.errors import InputError, ProjectError
from annotool.model.messages import listed
from annotool.model.models import Model, ModelAnswers
from annotool.model.typed_text import caseless
from annotool.storage import annotators, item_revisions, items, tasks, values
from annotool.storage.blobs import compress, decompress
from annotool.storage.database import Tx
from annotool.storage.revisions import FOR_VOTING, STANDING, UID_BITS, read_within
from annotool.storage.tables import model, prediction_set, revision, task
from annotool.storage.tasks import StoredTask

_SUMMARY = [prediction_set.c[name] for name in ("source", "stored_at", "predictions", "off_list")]
_MODELS = (
    select(model.c.name, task.c.name, model.c.prediction_uid, *_SUMMARY, model.c.blind_share)
    .select_from(model.join(task).join(prediction_set))
    .where(~task.c.removed)
    .order_by(task.c.id, model.c.name)
)


def read_all(tx: Tx, stored: StoredTask | None = None) -> list[Model]:
    """The models of one task, or of all."""
    query = _MODELS if stored is None else _MODELS.where(model.c.task_id == stored.id)
    return [Model(*tuple[Any, ...](row)) for row in tx.execute(query)]


def find(tx: Tx, stored: StoredTask, name: str) -> Model:
    present = {entry.name: entry for entry in read_all(tx, stored)}
    if name not in present:
        raise InputError(
            "no_such_model",
            "The task {task!r} has no model {name!r}. Its models: {known}.",
            task=stored.task.name,
            name=name,
            known=listed(present, 20) or "none",
        )
    return present[name]


def suggesting(tx: Tx, stored: StoredTask) -> Model | None:
    return next((entry for entry in read_all(tx, stored) if entry.blind_share is not None), None)


def names_by_uid(tx: Tx) -> dict[int, str]:
    """The model's name for every set that there ever was."""
    return dict(tx.execute(select(prediction_set.c.uid, prediction_set.c.name)).all())


def put(
    tx: Tx, stored: StoredTask, predicted: ModelAnswers, source: str, uid: int | None = None
) -> None:
    """Make these the model's predictions, unless they are already. Rows are the project's items."""
    packed = pack(tx, stored, predicted)
    key = {"task_id": stored.id, "name": predicted.name}
    present = select(prediction_set.c.packed).join(model).where(model.c.task_id == stored.id)
    before = tx.scalar(present.where(model.c.name == predicted.name))
    if before == packed:
        return
    uid = secrets.randbits(UID_BITS) if uid is None else uid
    row = {
        "uid": uid,
        "name": predicted.name,
        "source": source,
        "stored_at": int(time.time()),
        "predictions": int((predicted.value != MISSING).sum()),
        "off_list": len(predicted.off_list),
        "packed": packed,
    }
    tx.execute(insert(prediction_set), row)
    if before is None:
        tx.execute(insert(model), {**key, "prediction_uid": uid})
    else:
        tx.execute(update(model).filter_by(**key).values(prediction_uid=uid))


def remove(tx: Tx, stored: StoredTask, name: str) -> None:
    tx.execute(delete(model).filter_by(task_id=stored.id, name=name))


def set_suggesting(tx: Tx, stored: StoredTask, name: str | None, blind_share: float) -> None:
    """Let this model alone suggest, or with None no model."""
    own = update(model).filter_by(task_id=stored.id)
    tx.execute(own.values(blind_share=None))
    if name is not None:
        tx.execute(own.filter_by(name=name).values(blind_share=blind_share))


def read(tx: Tx, stored: StoredTask, uid: int, *, current: bool = True) -> ModelAnswers:
    """One set, with a row for each of the project's items and today's names of the labels.

    If `current`, a prediction is left out once the item's shown content or the task's scale has
    changed.
    """
    name, packed = tx.execute(
        select(prediction_set.c.name, prediction_set.c.packed).filter_by(uid=uid)
    ).one()
    about, columns = _unpacked(name, packed)
    row = np.full(items.count(tx), MISSING)
    if about["value_type"] != _value_type(stored):
        return ModelAnswers(name, [], row)
    index = columns["item"]
    row[index] = np.arange(len(index))
    if current:
        row[_changed_items(tx, stored, index, columns["revision"])] = MISSING
    distinct, codes = code_values(values.decode(stored, about["payloads"]))
    labels, scores = [stored.label_names[uid] for uid in about["labels"]], columns.get("scores")
    if scores is not None and len(merged := list(dict.fromkeys(labels))) < len(labels):
        join = stored.kind.scoring.merge_scores
        scores = np.column_stack([join(scores[:, np.equal(labels, label)]) for label in merged])
        labels = merged
    value = np.append(codes, MISSING)[columns["value"]]
    confidence, off_list = columns.get("confidence"), columns["off_list"]
    return ModelAnswers(
        name, distinct, value, confidence, labels, scores, off_list, about["examples"]
    ).take(row)


def adopt_answers(tx: Tx) -> None:
    """Store the answers of annotators that are models as those models' predictions.

    An annotator who has the name of a model is that model.
    """
    known = {caseless(name) for name in tx.scalars(select(model.c.name))}
    declared = annotators.models(tx)
    for number, name in annotators.names_by_id(tx).items():
        if number not in declared and caseless(name) not in known:
            continue
        annotators.set_role(tx, number, Role.MODEL)
        for stored in tasks.read_all(tx, archived=True):
            _adopt(tx, stored, number, name)


def _adopt(tx: Tx, stored: StoredTask, annotator_id: int, name: str) -> None:
    own = (revision.c.annotator_id == annotator_id) & (revision.c.task_id == stored.id)
    answered = own & STANDING & FOR_VOTING & (revision.c.state == State.ANSWERED)
    rows = read_within(tx, answered, ("item_id", "value_id"))
    if not len(rows["item_id"]):
        return
    ids, codes = np.unique(rows["value_id"], return_inverse=True)
    distinct, recoded = code_values(values.read(tx, stored, ids.tolist()))
    value = np.full(items.count(tx), MISSING)
    value[rows["item_id"]] = recoded[codes]
    source = "its answers as an annotator"
    # Predictions that were imported as such are newer than the annotator's answers.
    if all(m.source == source for m in read_all(tx, stored) if m.name == name):
        put(tx, stored, ModelAnswers(name, distinct, value), source)


def _value_type(stored: StoredTask) -> list[Any]:
    """What a stored value has to be read under."""
    scale = stored.task.scale if stored.task.declared else None
    return [stored.kind.value_type(stored.task), scale and [scale.low, scale.high]]


def _changed_items(tx: Tx, stored: StoredTask, index: IntArray, then: IntArray) -> Sequence[int]:
    revised = items.revisions_of(tx, index) != then
    now = items.read(tx, index[revised].tolist())
    contents = item_revisions.read(tx, now)
    return [
        item.index
        for item, number in zip(now, then[revised].tolist(), strict=True)
        if replaced_parts([stored.task], contents[item.index, number], item)
    ]


def pack(tx: Tx, stored: StoredTask, predicted: ModelAnswers) -> bytes:
    index = np.flatnonzero(predicted.given)
    own = predicted.take(index)
    used, value = in_use(own.values, own.value)
    own = replace(own, values=used, value=value.astype(np.int32))
    about = {
        "value_type": _value_type(stored),
        "payloads": list(values.encode(stored, own.values)),
        "labels": [stored.label_uids[label] for label in own.labels],
        "examples": dict(own.off_list_examples),
    }
    columns: dict[str, Any] = {
        "about": np.frombuffer(json.dumps(about).encode(), np.uint8),
        "item": index.astype(np.int32),
        "revision": items.revisions_of(tx, index).astype(np.int32),
        **{name: getattr(own, name) for name in ("value", "confidence", "scores", "off_list")},
    }
    content = io.BytesIO()
    np.savez(content, **{name: cells for name, cells in columns.items() if cells is not None})
    return compress(content.getvalue())


def _unpacked(name: str, packed: bytes) -> tuple[dict[str, Any], dict[str, Any]]:
    try:
        columns = dict(np.load(io.BytesIO(decompress(packed))))
        return json.loads(columns.pop("about").tobytes()), columns
    except (ProjectError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        raise ProjectError(
            "damaged_predictions",
            "The predictions of {name!r} are damaged. Import them again.",
            name=name,
        ) from None
