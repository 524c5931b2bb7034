"""The names that annotators gave up by a rename."""

from sqlalchemy import select

from annotool.storage.database import Tx
from annotool.storage.tables import former_annotator_name


def former_names(tx: Tx) -> list[str]:
    return list(tx.scalars(select(former_annotator_name.c.name)))
