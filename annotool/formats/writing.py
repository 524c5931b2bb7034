"""TRANSITIONAL: import from `annotool.formats.export`."""

from annotool.formats.export.options import output_format

__all__ = ["output_format"]
