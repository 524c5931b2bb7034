"""The results of a batch on Amazon Mechanical Turk: a row an assignment."""

from annotool.formats.part import Format
from annotool.formats.tools.headers import has_columns
from annotool.formats.tools.mturk.batch import REQUIRED_COLUMNS, read_batches

MTURK = Format("mturk", lambda source: has_columns(source, REQUIRED_COLUMNS), read_batches)
