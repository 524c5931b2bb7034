"""Names to publish in place of the annotators' own."""

import hashlib

from sqlalchemy import select

from annotool.storage.database import Tx
from annotool.storage.tables.project import annotator

_DIGITS = 6


def pseudonyms(tx: Tx) -> dict[str, str]:
    """Each comes from the annotator's random uid: it stays the same, and no name predicts it."""
    given: dict[str, str] = {}
    taken: set[str] = set()
    for name, uid in tx.execute(select(annotator.c.name, annotator.c.uid).order_by(annotator.c.id)):
        digest = hashlib.sha256(str(uid).encode()).hexdigest()
        candidates = (f"annotator-{digest[:length]}" for length in range(_DIGITS, len(digest)))
        given[name] = next(candidate for candidate in candidates if candidate not in taken)
        taken.add(given[name])
    return given
