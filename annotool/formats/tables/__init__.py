"""Tables of every format and shape."""

from annotool.formats.tables.loading import read_table
from annotool.formats.tables.table import Table

__all__ = ["Table", "read_table"]
