"""Charts and heat maps. One matplotlib figure serves the window, the report and the files."""

from annotool.reports.charts.drawing import chart_height, draw, selection_at
from annotool.reports.charts.images import chart_bytes

__all__ = ["chart_bytes", "chart_height", "draw", "selection_at"]
