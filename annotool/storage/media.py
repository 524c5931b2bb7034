"""The bytes of a project's audio and pictures, stored once per content.

Rows are only ever added, so that an earlier revision, a frozen version and an undone import all
keep their media. They are read and written one at a time, as each may be large.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator

from sqlalchemy import func, insert, select

from annotool.model.errors import ProjectError
from annotool.model.items import Item
from annotool.model.media import Media, media_in
from annotool.model.messages import counted
from annotool.model.progress import Progress
from annotool.storage.database import Database, Tx
from annotool.storage.tables import item, item_revision, media


def digests(tx: Tx) -> frozenset[str]:
    return frozenset(tx.scalars(select(media.c.digest)))


def any_stored(tx: Tx) -> bool:
    return tx.scalar(select(media.c.digest).limit(1)) is not None


def add(tx: Tx, wanted: Media, content: bytes) -> None:
    """Store the content, unless the project has it."""
    if tx.scalar(select(media.c.digest).filter_by(digest=wanted.digest)) is None:
        tx.execute(insert(media), {"digest": wanted.digest, "content": content})


def read(tx: Tx, wanted: Media) -> bytes:
    """The very bytes that the reference names, or an error."""
    content = _whole(tx, wanted.digest)
    if content is None:
        raise ProjectError(
            "media_damaged",
            "The project's copy of {title} is missing or damaged. {action.restore} brings back a "
            "backup.",
            title=wanted.title,
        )
    return content


def load(database: Database, wanted: Media) -> bytes:
    """`read`, in a transaction of its own."""
    with database.read() as tx:
        return read(tx, wanted)


def copy(tx: Tx, wanted: Iterable[Media], into: Tx) -> None:
    for each in sorted(wanted, key=lambda each: each.digest):
        add(into, each, read(tx, each))


def total_size(tx: Tx, wanted: Iterable[Media]) -> int:
    sizes = dict(tx.execute(select(media.c.digest, func.length(media.c.content))).all())
    return sum(sizes.get(each.digest, 0) for each in wanted)


def faults_of(database: Database, progress: Progress) -> list[str]:
    """A line if any media that an item has, or once had, is missing or no longer fits its hash."""
    with database.read() as tx:
        wanted = list(media_in(_referring(tx)))
    damaged = 0
    for done, each in enumerate(wanted):
        progress("Checking audio and pictures", done, len(wanted))
        with database.read() as tx:
            damaged += _whole(tx, each.digest) is None
    what = counted(damaged, "clip or picture is", "clips or pictures are")
    return [f"{what} missing or damaged."] if damaged else []


def _referring(tx: Tx) -> Iterator[Item]:
    for table in (item, item_revision):
        for fields in tx.scalars(select(table.c.fields).where(table.c.fields.contains('"media:'))):
            yield Item(0, "", None, json.loads(fields))


def _whole(tx: Tx, digest: str) -> bytes | None:
    content = tx.scalar(select(media.c.content).filter_by(digest=digest))
    is_whole = isinstance(content, bytes) and hashlib.sha256(content).hexdigest() == digest
    return content if is_whole else None
