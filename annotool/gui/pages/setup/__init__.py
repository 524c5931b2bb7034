"""The Set-up page."""

from annotool.gui.pages.setup.page import SetupPage

__all__ = ["SetupPage"]
