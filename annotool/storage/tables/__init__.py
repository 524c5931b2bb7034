"""The schema, one module an area. It is the same on SQLite and PostgreSQL.

Writers take turns, so ids are handed out as the highest plus one and need no sequences. An `id`
means something in one file only; a `uid` survives copying between files.
"""

from annotool.storage.tables import answers, gold, project, runs, samples
from annotool.storage.tables.base import metadata

__all__ = ["answers", "gold", "metadata", "project", "runs", "samples"]
