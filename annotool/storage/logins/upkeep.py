"""Keeping the logins' views in place, and working out for them what only Python can.

That is which parts of an item are shown, and which suggestions. It happens in the transaction of
the lead's change, so a login never sees one without the other.
"""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
from sqlalchemy import (
    ARRAY,
    ScalarSelect,
    Text,
    cast,
    delete,
    func,
    insert,
    inspect,
    literal,
    literal_column,
    select,
    text,
)

from annotool.kinds import KINDS
from annotool.kinds.shown import handed_out
from annotool.model.arrays import MISSING
from annotool.model.media import media_in
from annotool.model.preferences import inverse
from annotool.model.task import Task
from annotool.storage import annotators, items, predictions, suggestions, tasks
from annotool.storage.blinding import Blinding
from annotool.storage.bulk import BATCH_SIZE, in_batches, to_json
from annotool.storage.database import Tx
from annotool.storage.item_revisions import fields_json
from annotool.storage.logins import functions, views
from annotool.storage.logins.tables import (
    login,
    login_feedback,
    login_item,
    login_suggestions,
    metadata,
)
from annotool.storage.package_writing import packed_indexes
from annotool.storage.postgres_sql import (
    as_jsonb,
    desk_schema,
    home_schema,
    quoted,
    run,
    written_tables,
)
from annotool.storage.tables import annotator, feedback, item

_SHAPE_ITEMS = {"item", "task", "label"}
_SHAPE_SUGGESTIONS = {*_SHAPE_ITEMS, "annotator", "assignment", "model"}
_INSERT_ITEMS = text(
    "INSERT INTO login_item SELECT * FROM json_populate_recordset(NULL::login_item, :rows)"
)


def any_granted(tx: Tx) -> bool:
    return inspect(tx).has_table(login.name)


def set_up(tx: Tx) -> None:
    """Make whatever is missing, as after a restore, and bring it up to date."""
    _make_views(tx)
    _follow_items(tx)
    _follow_feedback(tx)
    follow_suggestions(tx)


def _make_views(tx: Tx) -> None:
    schema = desk_schema(tx)
    if tx.scalar(select(func.to_regnamespace(schema))) is None:
        home = quoted(home_schema(tx))
        ranking = [name for name, kind in KINDS.items() if kind.ranks_candidates]
        with _as_owner(tx):
            metadata.create_all(tx)
            run(
                tx,
                f"CREATE SCHEMA {schema}",
                *functions.statements(schema, home, ranking),
                *views.statements(tx.dialect, schema, ranking),
                # Only those who may use the schema get this far.
                f"GRANT SELECT ON ALL TABLES IN SCHEMA {schema} TO PUBLIC",
                f"GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA {schema} TO PUBLIC",
            )
            exists = func.to_regrole(func.quote_ident(login.c.role)).is_not(None)
            for role in tx.scalars(select(login.c.role).where(exists)).all():
                run(tx, f"GRANT USAGE ON SCHEMA {schema} TO {quoted(role)}")


def tear_down(tx: Tx) -> None:
    run(tx, f"DROP SCHEMA IF EXISTS {desk_schema(tx)} CASCADE")
    metadata.drop_all(tx)


@contextmanager
def _as_owner(tx: Tx) -> Iterator[None]:
    """Act as the owner of the project, so that it does not matter which lead makes a login."""
    query = "SELECT relowner::regrole::text FROM pg_class WHERE oid = 'project'::regclass"
    run(tx, f"SET LOCAL ROLE {tx.exec_driver_sql(query).scalar_one()}")
    yield
    run(tx, "RESET ROLE")


def follow_changes(tx: Tx) -> None:
    """Catch up with what this transaction has written so far."""
    written = written_tables(tx) & {*_SHAPE_SUGGESTIONS, "feedback"}
    if not written or not any_granted(tx):
        return
    if written & _SHAPE_ITEMS:
        set_up(tx)
        return
    if "feedback" in written:
        _follow_feedback(tx)
    if written & _SHAPE_SUGGESTIONS:
        follow_suggestions(tx)


def _follow_feedback(tx: Tx) -> None:
    new = select(feedback.c.uid).except_(select(login_feedback.c.uid))
    tx.execute(insert(login_feedback).from_select(["uid"], new))


def _follow_items(tx: Tx) -> None:
    present = [stored.task for stored in tasks.read_all(tx)]
    ranking = any(stored.kind.ranks_candidates for stored in tasks.read_all(tx, removed=True))
    grounds = hashlib.sha256(repr((*map(_without_scheme, present), ranking)).encode()).hexdigest()
    content = func.row(item.c.key, item.c.text, item.c.fields, _labels_in_fields(present))
    source = func.md5(grounds + cast(content, Text))
    gone = select(item.c.id).where(item.c.removed)
    tx.execute(delete(login_item).where(login_item.c.id.in_(gone)))
    both = item.outerjoin(login_item, login_item.c.id == item.c.id)
    stale = select(item.c.id, source).select_from(both).where(~item.c.removed)
    found = tx.execute(stale.where(login_item.c.source.is_distinct_from(source))).all()
    for batch in in_batches(found, BATCH_SIZE):
        sources = dict(batch)
        trimmed = [handed_out(present, each) for each in items.read(tx, list(sources))]
        blinding = Blinding(tx, trimmed)
        rows = [
            {
                "id": each.index,
                "source": sources[each.index],
                "has_text": each.text is not None,
                "fields": fields_json(each.fields.items()),
                "places": (places := blinding.places.get(each.index, ())) or None,
                "origins": inverse(places) or None,
                "media": [media.digest for media in media_in([each])] or None,
            }
            for each in blinding.items
        ]
        tx.execute(delete(login_item).where(login_item.c.id == func.any(list(sources))))
        tx.execute(_INSERT_ITEMS, {"rows": to_json(rows)})


def _without_scheme(task: Task) -> Task:
    """Without what is edited often, and changes what an item shows seldom or never."""
    bare = replace(task, labels=(), declared=False, scale=None, attributes=(), relations=())
    return replace(bare, guidelines="", guidelines_revision=0)


def _labels_in_fields(present: Sequence[Task]) -> ScalarSelect[str]:
    """A field that holds a label is hidden, so an item depends on those labels and no others."""
    names = [name for task in present for name in task.label_names]
    cell = (
        func.jsonb_each_text(literal_column(as_jsonb("item.fields"))).table_valued("value").c.value
    )
    known = select(func.unnest(literal(names, ARRAY(Text))))
    return select(func.aggregate_strings(cell, ",")).where(cell.in_(known)).scalar_subquery()


def follow_suggestions(tx: Tx) -> None:
    tx.execute(delete(login_suggestions))
    if not any(model.blind_share is not None for model in predictions.read_all(tx)):
        return
    granted = select(annotator.c.id).join(login, login.c.annotator_uid == annotator.c.uid)
    names = annotators.names_by_id(tx)
    for person in names.keys() & tx.scalars(granted):
        indexes = packed_indexes(tx, [names[person]])
        blinding = Blinding(tx, items.read(tx, indexes.tolist()))
        for stored, model, offered in suggestions.handed_out(tx, person, indexes, blinding):
            row = np.full(items.count(tx), MISSING)
            row[indexes] = np.arange(len(indexes))
            tx.execute(
                insert(login_suggestions).values(
                    annotator_id=person,
                    task_id=stored.id,
                    prediction_uid=model.uid,
                    blind_share=model.blind_share,
                    packed=predictions.pack(tx, stored, offered.take(row)),
                )
            )
