"""The people who answer."""

import hashlib
from collections.abc import Sequence

import numpy as np
from sqlalchemy import bindparam, delete, exists, insert, select, update

from annotool.model.answers import State
from annotool.model.arrays import IntArray
from annotool.model.batch import Role
from annotool.model.errors import InputError
from annotool.model.messages import translatable
from annotool.model.typed_text import caseless
from annotool.storage.bulk import insert_columns
from annotool.storage.database import Tx
from annotool.storage.tables import (
    annotator,
    assignment,
    feedback,
    former_annotator_name,
    model,
    new_uid,
    next_id,
    revision,
)

_PRESENT = ~annotator.c.removed
_ID_BY_NAME = select(annotator.c.id).where(annotator.c.name == bindparam("name"), _PRESENT)

_DIGITS = 6


def names_by_id(tx: Tx) -> dict[int, str]:
    names = select(annotator.c.id, annotator.c.name).where(_PRESENT)
    return dict(tx.execute(names.order_by(annotator.c.id)).all())


def ids_by_name(tx: Tx) -> dict[str, int]:
    return {name: number for number, name in names_by_id(tx).items()}


def people(tx: Tx) -> dict[int, str]:
    """`names_by_id` without the models."""
    of_models = models(tx)
    return {number: name for number, name in names_by_id(tx).items() if number not in of_models}


def models(tx: Tx) -> list[int]:
    """The ids of the annotators that are models."""
    return list(tx.scalars(select(annotator.c.id).filter_by(role=Role.MODEL.value, removed=False)))


def excluded(tx: Tx) -> dict[int, str]:
    """The reason for each excluded annotator, by id."""
    reasons = select(annotator.c.id, annotator.c.exclusion_reason)
    return dict(tx.execute(reasons.where(annotator.c.excluded, _PRESENT)).all())


def set_aside(tx: Tx) -> list[int]:
    """The ids of those whose answers are no votes: the excluded annotators, and the models."""
    return [*excluded(tx), *models(tx)]


def set_role(tx: Tx, annotator_id: int, role: Role) -> None:
    tx.execute(update(annotator).filter_by(id=annotator_id).values(role=role.value))


def set_excluded(tx: Tx, annotator_id: int, excluded: bool, reason: str = "") -> None:
    flags = {"excluded": excluded, "exclusion_reason": reason}
    tx.execute(update(annotator).filter_by(id=annotator_id).values(flags))


def former_names(tx: Tx) -> dict[str, str]:
    """Today's name for each name that someone had before, unless someone has it now."""
    old_name = former_annotator_name.c.name
    former = select(old_name, annotator.c.name).join_from(former_annotator_name, annotator)
    taken = select(annotator.c.name).where(_PRESENT)
    rows = tx.execute(former.where(_PRESENT, old_name.not_in(taken)))
    return dict(rows.all())


def uids_by_name(tx: Tx) -> dict[str, str]:
    return dict(tx.execute(select(annotator.c.name, annotator.c.uid).where(_PRESENT)).all())


def as_known(tx: Tx, typed: Sequence[str], *, reuse_former: bool = False) -> list[str]:
    """The people meant by these names, each once: "anna" is the project's "Anna", not another.

    Someone's former name is refused unless `reuse_former`: it may mean them, or a newcomer.
    """
    names = list(names_by_id(tx).values())
    exact, spellings = set(names), {caseless(name): name for name in reversed(names)}
    renamed = {} if reuse_former else {caseless(old): new for old, new in former_names(tx).items()}
    of_models = select(annotator.c.name).filter_by(role=Role.MODEL.value, removed=False)
    barred = set(map(caseless, tx.scalars(of_models.union(select(model.c.name)))))
    for name in typed:
        if caseless(name) in barred:
            raise InputError(
                "annotator_is_model", translatable("{name!r} is a model, and no person."), name=name
            )
        if caseless(name) in renamed and caseless(name) not in spellings:
            raise InputError(
                "annotator_renamed",
                translatable(
                    "{name!r} is now called {new_name!r}. Use that name. If this is another "
                    "person, first add them as an annotator."
                ),
                name=name,
                new_name=renamed[caseless(name)],
            )
    meant = (n if n in exact else spellings.setdefault(caseless(n), n) for n in typed)
    return list(dict.fromkeys(meant))


def id_of(tx: Tx, name: str) -> int:
    found = tx.scalar(_ID_BY_NAME, {"name": name})
    if found is None:
        raise InputError(
            "unknown_annotator", "The project has no annotator called {name!r}.", name=name
        )
    return found


def uid_of(tx: Tx, annotator_id: int) -> str:
    uid: str = tx.execute(
        select(annotator.c.uid).where(annotator.c.id == annotator_id)
    ).scalar_one()
    return uid


def expected_ids(tx: Tx, names: Sequence[str]) -> IntArray:
    """What `ids_for` would return. It writes nothing."""
    ids: dict[str, int] = dict(tx.execute(select(annotator.c.name, annotator.c.id)).all())
    new = (name for name in dict.fromkeys(names) if name not in ids)
    ids |= {name: number for number, name in enumerate(new, next_id(tx, annotator))}
    return np.array([ids[name] for name in names], dtype=np.int64)


def ids_for(tx: Tx, names: Sequence[str]) -> IntArray:
    """The id of each name, adding those that are new. Someone who was removed comes back."""
    removed = tx.scalars(select(annotator.c.name).where(annotator.c.removed))
    for name in set(removed).intersection(names):
        afresh = {"removed": False, "excluded": False, "role": Role.PERSON.value}
        tx.execute(update(annotator).filter_by(name=name).values(afresh))
    ids, first = expected_ids(tx, names), next_id(tx, annotator)
    new = {n: name for n, name in zip(ids.tolist(), names, strict=True) if n >= first}
    uids = [new_uid() for _ in new]
    insert_columns(tx, annotator, {"id": [*new], "uid": uids, "name": [*new.values()]})
    return ids


def rename(tx: Tx, annotator_id: int, name: str) -> None:
    """The old name is remembered, so that files which use it still import."""
    old = names_by_id(tx)[annotator_id]
    holder = update(annotator).filter_by(name=name, removed=True)
    tx.execute(holder.values(name=annotator.c.name + "-" + annotator.c.uid))
    tx.execute(delete(former_annotator_name).filter_by(name=old))
    tx.execute(insert(former_annotator_name).values(name=old, annotator_id=annotator_id))
    tx.execute(update(annotator).where(annotator.c.id == annotator_id).values(name=name))


def has_answers(tx: Tx, annotator_id: int) -> bool:
    """Whether they have an answer or a skip that was not withdrawn."""
    stands = revision.c.replaced_by.is_(None) & (revision.c.state != State.WITHDRAWN)
    return bool(tx.scalar(select(exists().where(revision.c.annotator_id == annotator_id, stands))))


def remove(tx: Tx, annotator_id: int) -> None:
    for table in (assignment, feedback, former_annotator_name):
        tx.execute(delete(table).filter_by(annotator_id=annotator_id))
    tx.execute(update(annotator).filter_by(id=annotator_id).values(removed=True))


def pseudonyms(tx: Tx) -> dict[str, str]:
    """Each comes from the annotator's random uid: it stays the same, and no name predicts it."""
    given: dict[str, str] = {}
    taken: set[str] = set()
    people = select(annotator.c.name, annotator.c.uid).where(_PRESENT).order_by(annotator.c.id)
    for name, uid in tx.execute(people):
        digest = hashlib.sha256(str(uid).encode()).hexdigest()
        candidates = (f"annotator-{digest[:length]}" for length in range(_DIGITS, len(digest)))
        given[name] = next(candidate for candidate in candidates if candidate not in taken)
        taken.add(given[name])
    return given
