"""Frozen versions: written once as named parts of bytes, and never changed.

The hash is taken over those bytes: a change to their form changes the hash of the same content.
"""

import hashlib
import json
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import asdict, astuple
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import insert, select

from annotool.kinds import kind_named
from annotool.model.answers import Answers
from annotool.model.arrays import IntArray
from annotool.model.errors import InputError, ProjectError
from annotool.model.gold import NO_PARTS, Basis, Rule, Ruling, RulingKind, Standing
from annotool.model.gold_version import GoldContent, GoldVersion, SplitPlan, VersionInfo
from annotool.model.item_values import ItemValues
from annotool.model.items import Items
from annotool.model.messages import Message, listed
from annotool.model.sample import Weighting
from annotool.model.task import Label, Scale, Task, details_from
from annotool.model.values import Value, value_data
from annotool.storage import tasks
from annotool.storage.blobs import FLOATS, INTEGERS, array_bytes, compress, decompress
from annotool.storage.bulk import to_json
from annotool.storage.database import Database, Tx
from annotool.storage.gold_builds import part_bytes, parts_from
from annotool.storage.tables import gold_part, gold_version, next_id, task
from annotool.storage.value_arrays import ValueArray
from annotool.storage.values import json_array, json_list, json_texts

# Gives a part's bytes, and raises if they do not match the hash.
ReadPart = Callable[[str], bytes]

# The parts that hold votes, and what their names start with for the independent answers.
_VOTES, _INDEPENDENT = ("annotators", "vote_values", "votes"), "independent_"
# How the gold came about. The hash leaves these out, so that equal gold has an equal hash.
PROVENANCE = ("rulings", "ruling", "stale", "design", *(_INDEPENDENT + part for part in _VOTES))


def parts_of(content: GoldContent) -> Iterator[tuple[str, bytes]]:
    """Each part's name and bytes."""
    standing, plan, texts = content.standing, content.split_plan, content.items.texts
    yield "ids", _json_bytes(list(content.items.ids))
    yield "texts", _json_bytes(None) if texts is None else json_list(texts)
    yield "fields", _json_bytes(content.items.fields)
    yield "task", _json_bytes(_task_data(content.task))
    yield "rule", _json_bytes(asdict(content.rule))
    yield "basis", array_bytes(standing.basis)
    yield "values", json_list(standing.values)
    yield "value", array_bytes(standing.value)
    alternatives = [(n, list(map(value_data, own))) for n, own in standing.alternatives.items()]
    yield "alternatives", _json_bytes(alternatives)
    yield "confidence", array_bytes(standing.confidence, FLOATS)
    yield "tied", array_bytes(standing.tied)
    yield "rulings", _json_bytes(list(map(_ruling_row, standing.rulings.values())))
    yield "ruling", array_bytes(standing.ruling)
    yield "stale", array_bytes(standing.stale)
    yield "split_plan", _json_bytes(plan and astuple(plan))
    yield "split", array_bytes(content.split)
    yield from _vote_parts(content.votes)
    # Versions of release 0.1 have none of the parts below.
    if (parts := kind_named(content.task.kind).parts) and len(standing.parts):
        yield "part_values", json_list(parts.to_values(standing.parts.parts))
        yield "part_columns", part_bytes(standing.parts)
    if content.gray:
        pairs = map("[{},{}]".format, content.gray, json_texts(content.gray.value))
        yield "gray", json_array(pairs).encode()
    if content.sampling.description:
        yield "design", _json_bytes(content.sampling.description)
    if content.sampling.weights is not None:
        yield "weights", array_bytes(content.sampling.weights, FLOATS)
    if content.independent is not None:
        yield from _vote_parts(content.independent, _INDEPENDENT)


def _vote_parts(votes: Answers, prefix: str = "") -> Iterator[tuple[str, bytes]]:
    yield f"{prefix}annotators", _json_bytes(votes.annotators)
    yield f"{prefix}vote_values", json_list(votes.values)
    yield f"{prefix}votes", array_bytes(np.stack([votes.item, votes.annotator, votes.value]))


def _task_data(task: Task) -> dict[str, Any]:
    """Without the parts that release 0.1 lacked, where they are unused, so that its hashes hold."""

    def used(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        newer = ("column", "attributes", "relations", "retired")
        return {key: part for key, part in pairs if part or key not in newer}

    return asdict(task, dict_factory=used)


def _ruling_row(ruling: Ruling) -> tuple[object, ...]:
    return ruling.id, ruling.by, ruling.at, ruling.reason, ruling.kind is RulingKind.IMPORTED


def _rulings(rows: list[list[Any]], in_bulk: IntArray) -> dict[int, Ruling]:
    """The inverse of `_ruling_row`. Only the items' basis tells which were made `in_bulk`."""
    rulings, bulk_ids = {}, set(in_bulk.tolist())
    for key, by, at, reason, imported in rows:
        kind = RulingKind.IN_BULK if key in bulk_ids else RulingKind.BY_HAND
        rulings[key] = Ruling(key, by, at, reason, RulingKind.IMPORTED if imported else kind)
    return rulings


def _json_bytes(data: object) -> bytes:
    return to_json(data).encode()


def content_from(read: ReadPart, parts: Collection[str]) -> GoldContent:
    """The inverse of `parts_of`."""

    def data(name: str) -> Any:
        return json.loads(read(name))

    def integers(name: str) -> IntArray:
        return np.frombuffer(read(name), INTEGERS)

    def typed(raw: Any) -> Value:
        return kind.relabel(raw, same_names)

    def values(content: bytes) -> Sequence[Value]:
        return kind.from_json([content.decode()], same_names)

    task = _task(data("task"))
    kind, same_names = kind_named(task.kind), _SameNames()
    basis, ruling = integers("basis"), integers("ruling")
    standing = Standing(
        basis,
        values(read("values")),
        integers("value"),
        np.frombuffer(read("confidence"), FLOATS),
        integers("tied").astype(bool),
        ruling,
        integers("stale").astype(bool),
        _rulings(data("rulings"), ruling[basis == Basis.ACCEPTED]),
        {item: tuple(map(typed, raws)) for item, raws in data("alternatives")},
        parts_from(kind, partial(values, read("part_values")), read("part_columns"))
        if "part_values" in parts
        else NO_PARTS,
    )
    ids, texts, fields = (partial(data, name) for name in ("ids", "texts", "fields"))
    items = Items(ids, texts, fields, length=len(standing))

    def votes(prefix: str = "") -> Answers:
        item, annotator, value = integers(f"{prefix}votes").reshape(3, -1)
        # An export or a score seldom needs every annotator's spans or texts.
        given = ValueArray(partial(read, f"{prefix}vote_values"), values, value.max(initial=-1) + 1)
        return Answers(task, items, data(f"{prefix}annotators"), given, item, annotator, value)

    independent = votes(_INDEPENDENT) if f"{_INDEPENDENT}votes" in parts else None
    sampling = Weighting(
        np.frombuffer(read("weights"), FLOATS) if "weights" in parts else None,
        data("design") if "design" in parts else "",
    )
    rule, split = Rule(**data("rule")), integers("split")
    marked, marks = zip(*data("gray"), strict=True) if "gray" in parts else ((), ())
    gray = ItemValues(np.array(marked, np.int64), kind.relabel_all(marks, same_names))
    return GoldContent(
        task,
        rule,
        items,
        standing,
        votes(),
        _split_plan(read),
        split,
        sampling=sampling,
        independent=independent,
        gray=gray,
    )


def _split_plan(read: ReadPart) -> SplitPlan | None:
    plan = json.loads(read("split_plan"))
    return SplitPlan(tuple(plan[0]), *plan[1:]) if plan else None


class _SameNames(dict[str, str]):
    def __missing__(self, name: str) -> str:
        return self.setdefault(name, name)


def _task(raw: dict[str, Any]) -> Task:
    nested: dict[str, Any] = {
        "labels": tuple(Label(**label) for label in raw["labels"]),
        "scale": raw["scale"] and Scale(**raw["scale"]),
        "fields": tuple(raw["fields"]),
    }
    return Task(**raw | nested | details_from(raw))


class Sealed(NamedTuple):
    """Content made ready to store, which takes long enough to do outside a transaction."""

    manifest: str
    packed: dict[str, bytes]

    @property
    def hash(self) -> str:
        return _hash(self.manifest)


def seal(content: GoldContent) -> Sealed:
    digests, packed = {}, {}
    for name, part in parts_of(content):
        digests[name] = hashlib.sha256(part).hexdigest()
        packed[digests[name]] = compress(part)
    return Sealed(json.dumps(digests, sort_keys=True), packed)


def free_id(tx: Tx) -> int:
    return next_id(tx, gold_version)


def add(tx: Tx, task_id: int, info: VersionInfo, sealed: Sealed, markdown: str) -> None:
    held = select(gold_part.c.digest).where(gold_part.c.digest.in_(sealed.packed))
    for digest in sorted(sealed.packed.keys() - set(tx.scalars(held))):
        tx.execute(insert(gold_part), {"digest": digest, "packed": sealed.packed[digest]})
    row = {name: getattr(info, name) for name in ("id", "name", "frozen_at", "frozen_by")}
    row |= {"task_id": task_id, "manifest": sealed.manifest, "card": markdown}
    summary = json.dumps({"rule": info.rule, "counts": info.counts, "split": info.split})
    tx.execute(insert(gold_version), {**row, "summary": summary})


def infos(tx: Tx, task_name: str | None = None) -> list[VersionInfo]:
    """The versions of one task or of all, oldest first."""
    shown = [column for column in gold_version.c if column.name != "card"]
    query = select(*shown, task.c.name.label("task")).join(task).order_by(gold_version.c.id)
    if task_name is not None:
        query = query.where(task.c.id == tasks.read(tx, task_name).id)
    return [
        VersionInfo(
            row.id,
            row.name,
            row.task,
            _hash(row.manifest),
            row.frozen_at,
            row.frozen_by,
            **json.loads(row.summary),
        )
        for row in tx.execute(query)
    ]


def find(tx: Tx, name: str | None = None, task_name: str | None = None) -> VersionInfo:
    """The named version or the latest. The task is needed only where several would fit."""
    present = infos(tx, task_name)
    owner = (
        Message("project", "The project")
        if task_name is None
        else Message("task", "The task {name!r}", name=task_name)
    )
    if not present:
        raise InputError(
            "no_gold_version",
            "{owner} has no gold version yet. Make one with {action.gold_freeze}.",
            owner=owner,
        )
    fitting = [info for info in present if name in (None, info.name)]
    if not fitting:
        raise InputError(
            "unknown_gold_version",
            "{owner} has no gold version {name!r}, only {known}.",
            owner=owner,
            name=name,
            known=listed(dict.fromkeys(info.name for info in present)),
        )
    if len(owners := dict.fromkeys(info.task for info in fitting)) > 1:
        raise InputError(
            "ambiguous_gold_version",
            "The tasks {tasks} each have a gold version that fits. Choose one with {option.task}.",
            tasks=listed(owners),
        )
    return fitting[-1]


def load(database: Database, name: str | None = None, task_name: str | None = None) -> GoldVersion:
    """The version that `find` gives. Each part is checked against the hash as it is read."""
    with database.read() as tx:
        info = find(tx, name, task_name)
        row = tx.execute(select(gold_version).filter_by(id=info.id)).one()
    digests = json.loads(row.manifest)
    content = content_from(_reader(database, info, digests), digests)
    return GoldVersion(**vars(content), info=info, card=row.card)


def split_plan(database: Database, info: VersionInfo) -> SplitPlan | None:
    """Far quicker than loading the version."""
    with database.read() as tx:
        manifest = tx.execute(select(gold_version.c.manifest).filter_by(id=info.id)).scalar_one()
    return _split_plan(_reader(database, info, json.loads(manifest)))


def _reader(database: Database, info: VersionInfo, digests: dict[str, str]) -> ReadPart:
    def read(part: str) -> bytes:
        with database.read() as tx:
            packed = tx.scalar(select(gold_part.c.packed).filter_by(digest=digests[part]))
        content = b"" if packed is None else decompress(packed)
        if hashlib.sha256(content).hexdigest() != digests[part]:
            raise ProjectError(
                "gold_version_altered",
                "The gold version {name!r} no longer matches its hash. "
                "{action.restore} brings back a backup.",
                name=info.name,
            )
        return content

    return read


def _hash(manifest: str) -> str:
    covered = sorted(part for part in json.loads(manifest).items() if part[0] not in PROVENANCE)
    return hashlib.sha256(to_json(covered).encode()).hexdigest()
