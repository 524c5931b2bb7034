"""What a login sees of each table. `package_writing.py` has the same rules for a package.

Whatever has no rule is closed: a table shows no row, and a column is NULL.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import Dialect, Table

from annotool.model.batch import Purpose
from annotool.storage.feedback import FeedbackKind
from annotool.storage.tables import UNDONE, metadata

# The annotator who is logged in, or NULL. SET ROLE does not change `session_user`.
ME = """(SELECT who.id FROM annotator who JOIN login ON login.annotator_uid = who.uid
    WHERE login.role = session_user AND NOT who.removed)"""


def is_own(item: str) -> str:
    """Whether the row of `item` with this alias is assigned to them, or has their answer.

    Unlike a desk, a login has no items while nothing is assigned. Otherwise taking back the last
    assignment would open the whole project to it.
    """
    theirs = f"item_id = {item}.id AND annotator_id = {ME}"
    return f"""(NOT {item}.retired AND NOT {item}.removed
        AND EXISTS (SELECT FROM assignment WHERE {theirs})
        OR EXISTS (SELECT FROM revision WHERE {theirs} AND outdated IS DISTINCT FROM {UNDONE}))"""


def before_audit(item_id: str, round: str) -> str:
    """An audit is blind, also to what the auditor once answered."""
    return f"""EXISTS (SELECT FROM assignment audit WHERE audit.annotator_id = {ME}
        AND audit.item_id = {item_id} AND audit.round > {round}
        AND audit.purpose = {Purpose.AUDIT:d})"""


def ranks_candidates(task_id: str, kinds: Sequence[str]) -> str:
    names = ", ".join(f"'{kind}'" for kind in kinds)
    return f"{task_id} IN (SELECT id FROM task WHERE kind IN ({names}))"


class Rule(NamedTuple):
    # The rows, as the part of a query that follows FROM. They go by the alias `t`.
    rows: str
    # The names of the columns that show as they are.
    kept: str
    # SQL for each of the others.
    changed: Mapping[str, str] = {}


CLOSED = (
    *("ruling", "decision", "gold_build", "gold_part", "gold_version", "audit_item", "run"),
    *("former_annotator_name", "former_task_name", "item_revision", "import_batch", "operation"),
    *("sample", "sample_item"),
)

_HIDDEN = "NULL"
_SIGNED_IN = f"WHERE {ME} IS NOT NULL"
_ON_OWN_ITEM = f"EXISTS (SELECT FROM item i WHERE i.id = t.item_id AND {is_own('i')})"
_OWN_TURN = f"t.annotator_id = {ME} AND NOT {before_audit('t.item_id', 't.round')}"
_OWN_REVISIONS = f"revision t WHERE {_OWN_TURN} AND t.outdated IS NULL"
_OWN_SUGGESTIONS = f"login_suggestions t WHERE t.annotator_id = {ME}"
# As in `feedback.for_annotator`.
_OWN_FEEDBACK = f"""feedback t JOIN login_feedback numbered USING (uid) WHERE {_ON_OWN_ITEM} AND (
    t.annotator_id = {ME} OR t.kind = '{FeedbackKind.EXAMPLE}'
    OR t.kind = '{FeedbackKind.SOLUTION}' AND t.item_id IN (
        SELECT item_id FROM assignment
        WHERE annotator_id = {ME} AND purpose = {Purpose.PRACTICE:d}))"""
# A control or a tie-break passes for an ordinary item, and an audit for a repeat.
_PURPOSE = f"""CASE WHEN t.round = 1 THEN {Purpose.INDEPENDENT:d}
    WHEN t.purpose IN ({Purpose.REDO:d}, {Purpose.PRACTICE:d}) THEN t.purpose
    ELSE {Purpose.REPEAT:d} END"""
# Equal values share an id in the project, which would tell that an answer equals the gold.
# Here a value has the id of its revision, or a negative one if it is feedback.
_FEEDBACK_VALUE = "-1 - numbered.number"
_PLACES = "(SELECT places FROM login_item WHERE id = t.item_id)"


def _if_own(cell: str, otherwise: str = _HIDDEN) -> str:
    return f"CASE WHEN handed.id IS NULL THEN {otherwise} ELSE {cell} END"


def rules(schema: str, ranking_kinds: Sequence[str]) -> dict[str, Rule]:
    """By table. `schema` holds the functions, and `ranking_kinds` have letters in their values."""
    ranked = ranks_candidates("t.task_id", ranking_kinds)
    stored = "(SELECT payload FROM value WHERE id = t.value_id)"
    payload = f"CASE WHEN {ranked} THEN {schema}.relettered({stored}, {_PLACES}) ELSE {stored} END"
    # Guarded, so that not even the plan of a query looks at another's value.
    own_payload = f"CASE WHEN t.annotator_id = {ME} THEN {payload} END"
    return {
        "format_version": Rule("format_version t", "version_num"),
        "write_log": Rule("write_log t", "id uid"),
        "project": Rule(
            f"project t {_SIGNED_IN}",
            "uid name first_format packed_end",
            {"package_for": f"(SELECT name FROM annotator WHERE id = {ME})"},
        ),
        "task": Rule(f"task t {_SIGNED_IN}", "id uid name kind settings archived removed"),
        "label": Rule(
            f"label t {_SIGNED_IN}",
            "uid task_id position name description key colour merged_into removed retired",
        ),
        "guidelines": Rule(f"guidelines t {_SIGNED_IN}", "task_id revision markdown written_at"),
        "annotator": Rule(
            f"annotator t WHERE t.id = {ME}",
            "id uid name role removed",
            {"excluded": "false", "exclusion_reason": "''"},
        ),
        # An id is a position, so another's item stays as an empty row that is marked as removed.
        "item": Rule(
            f"""item t LEFT JOIN login_item handed ON handed.id = t.id AND {is_own("t")}
            {_SIGNED_IN}""",
            "id",
            {
                "key": _if_own("t.key", "''"),
                "text": "CASE WHEN handed.has_text THEN t.text END",
                "fields": _if_own("handed.fields"),
                "revision": _if_own("t.revision", "0"),
                "retired": _if_own("t.retired OR t.removed", "false"),
                "removed": _if_own("false", "true"),
            },
        ),
        "media": Rule(
            f"""media t WHERE EXISTS (SELECT FROM login_item handed JOIN item i USING (id)
            WHERE handed.media @> ARRAY[t.digest] AND {is_own("i")})""",
            "digest content",
        ),
        "assignment": Rule(
            f"assignment t WHERE {_OWN_TURN} AND {_ON_OWN_ITEM}",
            "annotator_id item_id round batch_uid",
            {"purpose": _PURPOSE},
        ),
        "batch": Rule(
            f"batch t WHERE t.uid IN (SELECT batch_uid FROM assignment WHERE annotator_id = {ME})",
            "uid position tasks message",
            {"name": "t.uid", "purpose": "0", "sample": _HIDDEN, "created_at": _HIDDEN},
        ),
        "revision": Rule(
            _OWN_REVISIONS,
            """id uid parent_uid settles_uid depth item_id task_id annotator_id round state unsure
            note milliseconds answered_at guidelines_revision replaced_by item_revision outdated
            batch_uid assisted question prediction_uid""",
            {
                "value_id": "CASE WHEN t.value_id IS NOT NULL THEN t.id END",
                "purpose": _PURPOSE,
                "shown": f"CASE WHEN t.shown > 0 THEN {schema}.moved_order(t.shown, {_PLACES}) END",
                "import_batch_id": "CASE WHEN t.import_batch_id IS NOT NULL THEN 0 END",
            },
        ),
        "value": Rule(
            f"""(SELECT t.id, t.task_id, {own_payload} AS payload
                FROM {_OWN_REVISIONS} AND t.value_id IS NOT NULL
                UNION ALL SELECT {_FEEDBACK_VALUE}, t.task_id, {payload}
                FROM {_OWN_FEEDBACK} AND t.value_id IS NOT NULL) t""",
            "id task_id payload",
            {"checksum": _HIDDEN},
        ),
        "feedback": Rule(
            _OWN_FEEDBACK,
            "uid kind item_id annotator_id task_id question text written_at",
            {"value_id": f"CASE WHEN t.value_id IS NOT NULL THEN {_FEEDBACK_VALUE} END"},
        ),
        "model": Rule(
            _OWN_SUGGESTIONS, "task_id prediction_uid blind_share", {"name": "'suggestions'"}
        ),
        "prediction_set": Rule(
            _OWN_SUGGESTIONS,
            "packed",
            {
                "uid": "t.prediction_uid",
                "name": "'suggestions'",
                "source": "'the project'",
                **dict.fromkeys(("stored_at", "predictions", "off_list"), "0"),
            },
        ),
    }


def statements(dialect: Dialect, schema: str, ranking_kinds: Sequence[str]) -> Iterator[str]:
    """One view in `schema` for each of the project's tables."""
    stated = rules(schema, ranking_kinds)
    for table in metadata.sorted_tables:
        rule = stated.get(table.name, Rule("(SELECT) t WHERE false", ""))
        # Without the barrier, a login's own conditions could be run on rows that it must not see.
        # The log is open as a whole, and every key press needs its last entry at once.
        barrier = "" if table.name == "write_log" else "WITH (security_barrier)"
        columns = _columns(dialect, table, rule)
        yield f"CREATE VIEW {schema}.{table.name} {barrier} AS SELECT {columns} FROM {rule.rows}"


def _columns(dialect: Dialect, table: Table, rule: Rule) -> str:
    cells = {**{name: f't."{name}"' for name in rule.kept.split()}, **rule.changed}
    return ", ".join(
        f"CAST({cells.get(column.name, _HIDDEN)} AS {column.type.compile(dialect)}) "
        f'AS "{column.name}"'
        for column in table.c
    )
