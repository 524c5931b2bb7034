"""TRANSITIONAL: import from `annotool.formats.export`."""

from annotool.formats.export.table import Column

__all__ = ["Column"]
