"""Drawing samples, with a preview beside the population."""

from annotool.gui.pages.sample.page import SamplePage

__all__ = ["SamplePage"]
