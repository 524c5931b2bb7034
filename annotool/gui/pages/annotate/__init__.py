"""The Annotate page: the desk at which one person labels."""

from annotool.gui.pages.annotate.page import AnnotatePage

__all__ = ["AnnotatePage"]
