"""The Score page."""

from annotool.gui.pages.score.page import ScorePage

__all__ = ["ScorePage"]
