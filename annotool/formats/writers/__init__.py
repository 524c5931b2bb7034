"""Everything that annotool exports. A file appears whole or not at all."""

from annotool.formats.writers.answers import write_answers, write_values
from annotool.formats.writers.columns import Coded
from annotool.formats.writers.table import write_table
from annotool.formats.writing import WriteOptions

__all__ = ["Coded", "WriteOptions", "write_answers", "write_table", "write_values"]
