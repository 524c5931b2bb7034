"""The functions that run on the server, as a login cannot be trusted to run them.

Each has a twin in Python, which it names. Tests hold the two together.
"""

import zlib
from collections.abc import Iterator, Sequence

from annotool.model.answers import State
from annotool.model.batch import Purpose
from annotool.model.eligibility import FIRST_PURPOSES
from annotool.model.preferences import letter
from annotool.storage.logins.validity import is_valid
from annotool.storage.logins.views import ME, before_audit, is_own, ranks_candidates
from annotool.storage.postgres_sql import NOT_ASKED, WRITE_LOCK
from annotool.storage.tables import UNDONE

_ALL_ONES = 0xFFFFFFFF
_CRC_TABLE = [zlib.crc32(bytes([byte]), _ALL_ONES) ^ _ALL_ONES for byte in range(256)]
# From A to ZZ.
_LETTERS = f"CAST('{{{','.join(map(letter, range(26 * 27)))}}}' AS text[])"
_RANDOM_UID = "('x' || md5(gen_random_uuid()::text))::bit(64)::bigint & 9223372036854775807"

# `zlib.crc32`, which PostgreSQL has only from version 18.
_CHECKSUM = f"""checksum(payload text) RETURNS bigint LANGUAGE plpgsql IMMUTABLE STRICT AS $$
DECLARE
    remainders CONSTANT bigint[] := ARRAY{_CRC_TABLE};
    bytes CONSTANT bytea := convert_to(payload, 'UTF8');
    crc bigint := {_ALL_ONES};
BEGIN
    FOR n IN 0 .. length(bytes) - 1 LOOP
        crc := (crc >> 8) # remainders[((crc # get_byte(bytes, n)) & 255) + 1];
    END LOOP;
    RETURN crc # {_ALL_ONES};
END $$"""

# `preferences.relettered`, on a payload. It gives NULL for a letter that has no place.
_RELETTERED = f"""relettered(payload text, places int[]) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN places IS NULL THEN payload WHEN bool_and(known)
        THEN to_json(string_agg(letters, ' > ' ORDER BY rank))::text END
    FROM (
        SELECT rank, bool_and(place IS NOT NULL) AS known,
            string_agg(({_LETTERS})[place + 1], ' = ' ORDER BY place) AS letters
        FROM unnest(string_to_array(btrim(payload, '"'), ' > ')) WITH ORDINALITY AS t (tier, rank),
            unnest(string_to_array(tier, ' = ')) AS name,
            LATERAL (SELECT places[array_position({_LETTERS}, name)] AS place) AS moved
        GROUP BY rank
    ) AS tiers
$$"""

# `preferences.moved_order`.
_MOVED_ORDER = """moved_order(code bigint, places int[]) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN places IS NULL THEN code WHEN bool_and(coalesce(place < 15, false))
        THEN sum((place + 1)::bigint << shift)::bigint END
    FROM generate_series(0, 56, 4) AS shift,
        LATERAL (SELECT places[(code >> shift) & 15] AS place) AS moved
    WHERE code >> shift > 0
$$"""


def _save_answer(schema: str, home: str, ranking_kinds: Sequence[str]) -> str:
    """`revisions.append`. The login says what the answer is; the server says whose, and why."""
    turn = "annotator_id = new.annotator_id AND item_id = new.item_id AND round = new.round"
    return f"""save_answer(given json) RETURNS integer LANGUAGE plpgsql
SECURITY DEFINER SET search_path = pg_catalog, {home}, pg_temp AS $$
DECLARE
    new revision := json_populate_record(NULL::revision, given);
    parent revision;
    encoded text := given ->> 'payload';
    after_feedback CONSTANT boolean := given ->> 'after_feedback';
    task_uid text;
    to_project int[];
BEGIN
    PERFORM pg_advisory_xact_lock({WRITE_LOCK});
    new.annotator_id := {ME};
    SELECT uid INTO task_uid FROM task WHERE id = new.task_id AND NOT removed;
    SELECT i.revision, handed.origins INTO new.item_revision, to_project
    FROM item i JOIN login_item handed USING (id) WHERE i.id = new.item_id AND {is_own("i")};
    IF NOT FOUND OR task_uid IS NULL OR {before_audit("new.item_id", "new.round")} OR (
        EXISTS (SELECT FROM assignment WHERE {turn})
        OR EXISTS (SELECT FROM revision WHERE {turn} AND outdated IS DISTINCT FROM {UNDONE})
    ) IS NOT TRUE THEN
        RAISE 'This answer is not asked of this login.' USING ERRCODE = '{NOT_ASKED}';
    END IF;

    IF {ranks_candidates("new.task_id", ranking_kinds)} THEN
        encoded := {schema}.relettered(encoded, to_project);
        new.shown := {schema}.moved_order(new.shown, to_project);
    ELSE
        new.shown := NULL;
    END IF;
    -- An order has each of the item's candidates once.
    IF (SELECT count(DISTINCT digit) FROM regexp_split_to_table(to_hex(new.shown), '') AS digit)
        IS DISTINCT FROM cardinality(to_project) OR new.shown >> 4 * cardinality(to_project) > 0
    THEN
        new.shown := NULL;
    END IF;
    IF new.state NOT IN {tuple(map(int, State))}
        OR (new.state = {State.ANSWERED:d}) = (encoded IS NULL)
        OR encoded IS NOT NULL AND {schema}.is_valid(encoded, new.task_id, new.item_id) IS NOT TRUE
        OR 1 <> ANY (ARRAY[new.unsure, new.question, new.assisted]) OR new.milliseconds < 0
        OR new.guidelines_revision > (
            SELECT coalesce(max(revision), 0) FROM guidelines WHERE task_id = new.task_id)
        OR new.prediction_uid NOT IN (SELECT uid FROM prediction_set)
            AND new.prediction_uid IS NOT NULL
    THEN
        RAISE 'This is not a valid answer.' USING ERRCODE = 'invalid_parameter_value';
    END IF;

    new.value_id := NULL;
    IF new.state = {State.ANSWERED:d} THEN
        DECLARE
            crc CONSTANT bigint := {schema}.checksum(encoded);
        BEGIN
            SELECT id INTO new.value_id FROM value
            WHERE checksum = crc AND task_id = new.task_id AND payload = encoded;
            IF NOT FOUND THEN
                SELECT coalesce(max(id) + 1, 0) INTO new.value_id FROM value;
                INSERT INTO value (id, task_id, checksum, payload)
                VALUES (new.value_id, new.task_id, crc, encoded);
            END IF;
        END;
        UPDATE label SET removed = false WHERE removed AND merged_into IS NULL AND uid IN (
            SELECT coalesce(merged_into, uid) FROM label
            WHERE task_id = new.task_id AND strpos(encoded, uid) > 0);
    END IF;

    SELECT * INTO parent FROM revision
    WHERE {turn} AND task_id = new.task_id AND replaced_by IS NULL;
    IF parent.state <> {State.WITHDRAWN:d} THEN
        new.batch_uid := parent.batch_uid;
        new.purpose := parent.purpose;
        IF parent.round = 1 AND coalesce(parent.purpose, 0) IN {tuple(map(int, FIRST_PURPOSES))}
            AND new.value_id <> parent.value_id AND parent.import_batch_id IS NULL
            AND new.guidelines_revision > coalesce(parent.guidelines_revision, 0)
        THEN
            new.purpose := {Purpose.REDO:d};
        END IF;
    ELSE
        SELECT batch.uid, nullif(assignment.purpose, 0) INTO new.batch_uid, new.purpose
        FROM assignment JOIN batch ON batch.uid = assignment.batch_uid WHERE {turn}
        ORDER BY batch.tasks = '[]' OR batch.tasks::jsonb ? task_uid DESC, batch.position LIMIT 1;
    END IF;
    IF parent.assisted = 1 THEN
        new.assisted := 1;
        new.prediction_uid := parent.prediction_uid;
    END IF;
    IF after_feedback AND new.round = 1 THEN
        new.purpose := {Purpose.REDO:d};
    ELSIF after_feedback AND new.purpose IS DISTINCT FROM {Purpose.REDO:d} THEN
        new.assisted := 1;
    END IF;

    INSERT INTO revision (
        id, uid, parent_uid, depth, answered_at, item_id, item_revision, task_id, annotator_id,
        round, state, value_id, unsure, note, question, shown, milliseconds, guidelines_revision,
        purpose, batch_uid, assisted, prediction_uid
    ) VALUES (
        (SELECT coalesce(max(id) + 1, 0) FROM revision), {_RANDOM_UID}, parent.uid,
        coalesce(parent.depth + 1, 0), floor(extract(epoch FROM now())), new.item_id,
        new.item_revision, new.task_id, new.annotator_id, new.round, new.state, new.value_id,
        new.unsure, new.note, new.question, new.shown, new.milliseconds, new.guidelines_revision,
        new.purpose, new.batch_uid, new.assisted, new.prediction_uid
    ) RETURNING id INTO new.id;
    UPDATE revision SET replaced_by = new.id WHERE id = parent.id;
    INSERT INTO write_log (id, uid) SELECT max(id) + 1, {_RANDOM_UID} FROM write_log;
    RETURN new.id;
END $$"""


def statements(schema: str, home: str, ranking_kinds: Sequence[str]) -> Iterator[str]:
    """The functions of `schema`. `home` is the schema of the project's tables."""
    for function in (
        _CHECKSUM,
        _RELETTERED,
        _MOVED_ORDER,
        is_valid(),
        _save_answer(schema, home, ranking_kinds),
    ):
        yield f"CREATE FUNCTION {schema}.{function}"
