"""Marking and labelling stretches of a text."""

from annotool.gui.editors.spans.editor import SpansEditor

__all__ = ["SpansEditor"]
