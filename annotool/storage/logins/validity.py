"""The server's twin of `Kind.check` and `Kind.check_fit`, for the payloads that a login sends.

Another program than annotool may send anything, and one value that cannot be read, or that lies
far off its scale, would spoil all of a task's figures.
"""

from typing import NamedTuple

from annotool.kinds import KINDS
from annotool.model.items import TOKENS
from annotool.model.task import Label, Task
from annotool.storage.postgres_sql import as_jsonb


class Rule(NamedTuple):
    # A regular expression for the payload, as `values.encode` writes it.
    syntax: str
    # SQL on `answer`, which is the payload as jsonb, and on the other variables of `is_valid`.
    condition: str = "true"


def _joined(entry: str) -> str:
    return f"{entry}(?:,{entry})*"


def _are_labels(path: str) -> str:
    return f"""NOT EXISTS (SELECT FROM jsonb_path_query({path}) AS used WHERE used #>> '{{}}'
        NOT IN (SELECT uid FROM label WHERE task_id = of_task.id))"""


_TEXT = r'"(?:[^"\\]|\\.)*"'
_UID = r'"\w+"'
_OFFSET = r"\d{1,9}"
_GAP = rf"\[{_OFFSET},{_OFFSET}\]"
_PLACE = rf'"start":{_OFFSET},"end":{_OFFSET},"label":{_UID}(?:,"gaps":\[{_joined(_GAP)}\])?'
_ATTRIBUTE = f"{_TEXT}:(?:true|{_TEXT})"
_RELATION = rf'\{{"type":{_TEXT},"target":\{{{_PLACE}\}}(?:,"directed":false)?\}}'
_SPAN = (
    rf"(?:\[{_OFFSET},{_OFFSET},{_UID}\]|\{{{_PLACE}"
    rf'(?:,"attributes":\{{{_joined(_ATTRIBUTE)}\}})?(?:,"relations":\[{_joined(_RELATION)}\])?\}})'
)
_SPANS_FIT = f"""(WITH spans AS (
        SELECT CASE jsonb_typeof(entry) WHEN 'object' THEN entry ELSE
            jsonb_build_object('start', entry -> 0, 'end', entry -> 1, 'label', entry -> 2) END span
        FROM jsonb_array_elements(answer) AS entry)
    SELECT {_are_labels("(SELECT jsonb_agg(span) FROM spans), '$[*].label'")}
    AND NOT EXISTS (
        SELECT FROM spans, LATERAL (SELECT (span -> 'start')
            || jsonb_path_query_array(span, '$.gaps[*][*]') || (span -> 'end') AS edges) AS listed,
            generate_series(1, jsonb_array_length(edges) - 1) AS n
        WHERE edges -> n <= edges -> (n - 1) OR (edges -> n)::int > text_length)
    AND NOT EXISTS (
        SELECT FROM spans, jsonb_each(span -> 'attributes') AS given WHERE NOT EXISTS (
            SELECT FROM jsonb_array_elements(settings -> 'attributes') AS known
            WHERE known ->> 'name' = given.key
                AND (known ->> 'type' = 'flag') = (given.value = 'true')
                AND (known -> 'choices' = '[]' OR known -> 'choices' @> given.value)))
    AND NOT EXISTS (
        SELECT FROM spans, jsonb_array_elements(span -> 'relations') AS given
        WHERE given -> 'target' NOT IN (SELECT span - 'attributes' - 'relations' FROM spans)
            OR NOT settings @> jsonb_build_object('relations', jsonb_build_array(
                jsonb_build_object('name', given -> 'type', 'directed', NOT given ? 'directed')))))
"""
_ALL_LABELS = _are_labels("answer, '$[*]'")

# By `Kind.value_type`.
RULES = {
    "label": Rule(_UID, _ALL_LABELS),
    "multilabel": Rule(rf"\[(?:{_joined(_UID)})?\]", _ALL_LABELS),
    "number": Rule(
        r"-?\d+(?:\.\d+|(?:\.\d+)?e[+-]\d+)",
        """answer::numeric BETWEEN coalesce((settings #>> '{scale,0}')::numeric, -1e308)
        AND coalesce((settings #>> '{scale,1}')::numeric, 1e308)""",
    ),
    # `relettered` has refused any letter that the item lacks.
    "preference": Rule(
        r'"[A-Z]{1,2}(?: [>=] [A-Z]{1,2})+"',
        """(SELECT count(DISTINCT letter) = count(*)
        FROM regexp_split_to_table(answer #>> '{}', ' . ') AS letter)""",
    ),
    "spans": Rule(rf"\[(?:{_joined(_SPAN)})?\]", _SPANS_FIT),
    "text": Rule(_TEXT),
    "tokens": Rule(
        rf"\[{_joined(_UID)}\]",
        f"""{_ALL_LABELS} AND jsonb_array_length(answer)
        = coalesce(jsonb_array_length(fields -> '{TOKENS}'), jsonb_array_length(answer))""",
    ),
}


def _cases() -> str:
    cases = []
    for name, kind in KINDS.items():
        for labels in ((), (Label("any"),)):
            rule = RULES[kind.value_type(Task(name, name, labels))]
            cases.append(
                f"""IF of_task.kind = '{name}' AND has_labels = {bool(labels)}
                AND payload ~ $re$^(?:{rule.syntax})$$re$ THEN RETURN {rule.condition}; END IF;"""
            )
    return "\n".join(cases)


def is_valid() -> str:
    """The function. It reads the project's tables, so only `save_answer` can run it."""
    return f"""is_valid(payload text, task_number int, item_number int) RETURNS boolean
LANGUAGE plpgsql STABLE AS $function$
DECLARE
    of_task CONSTANT task := (SELECT task FROM task WHERE id = task_number);
    has_labels CONSTANT boolean := EXISTS (
        SELECT FROM label WHERE task_id = task_number AND merged_into IS NULL AND NOT removed);
    answer CONSTANT jsonb := {as_jsonb("payload")};
    settings CONSTANT jsonb := {as_jsonb("of_task.settings")};
    fields CONSTANT jsonb := (
        SELECT {as_jsonb("i.fields")} FROM login_item i WHERE id = item_number);
    text_length CONSTANT int := (SELECT char_length(text) FROM item WHERE id = item_number);
BEGIN
    {_cases()}
    RETURN false;
END $function$"""
