"""TRANSITIONAL."""

from annotool.kinds.measures import merit, title_of

__all__ = ["merit", "title_of"]
