"""Showing any result. These widgets draw blocks, and know no statistics."""

from annotool.gui.report.blocks_view import BlocksView
from annotool.gui.report.view import ReportView, ResultDialog

__all__ = ["BlocksView", "ReportView", "ResultDialog"]
