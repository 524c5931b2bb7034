"""TRANSITIONAL: import from `annotool.formats.export`."""

from annotool.formats.export.answers import write_values
from annotool.formats.export.options import WriteOptions
from annotool.formats.export.table import Coded, write_table

__all__ = ["Coded", "WriteOptions", "write_table", "write_values"]
