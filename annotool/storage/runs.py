"""Reading and writing a project's runs."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import delete, insert, select

from annotool.model.estimate import Estimate
from annotool.model.gold_version import Run
from annotool.model.serialising import json_data
from annotool.storage import tasks
from annotool.storage.database import Tx
from annotool.storage.tables import gold_version, next_id, run, task


class Summary(NamedTuple):
    measure: str
    score: Estimate
    signature: str
    scored_at: int


def add(
    tx: Tx,
    version_id: int,
    split: str | None,
    name: str,
    digest: str,
    output: bytes,
    summary: Summary,
) -> None:
    """Scoring the same output against the same gold again renews its run."""
    identity = {"gold_version_id": version_id, "split": split, "name": name, "digest": digest}
    tx.execute(delete(run).filter_by(**identity))
    spelled = json.dumps(summary._asdict() | {"score": json_data(summary.score)})
    tx.execute(
        insert(run), {"id": next_id(tx, run), **identity, "summary": spelled, "output": output}
    )


def read_all(tx: Tx, task_name: str | None = None) -> list[Run]:
    own = run.c.id, run.c.name, task.c.name, gold_version.c.name, run.c.split, run.c.digest
    query = select(*own, run.c.summary).select_from(run.join(gold_version).join(task))
    if task_name is not None:
        query = query.where(task.c.id == tasks.read(tx, task_name).id)
    found = []
    for *columns, spelled in tx.execute(query.order_by(run.c.id)):
        summary = json.loads(spelled)
        found.append(Run(*columns, **summary | {"score": Estimate(**summary["score"])}))
    return found


def output_of(tx: Tx, run_id: int) -> bytes:
    return tx.execute(select(run.c.output).filter_by(id=run_id)).scalar_one()


def remove(tx: Tx, run_ids: Sequence[int]) -> None:
    tx.execute(delete(run).where(run.c.id.in_(run_ids)))
