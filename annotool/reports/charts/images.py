"""A chart as the bytes of a file: the same bytes each time."""

import io
from typing import Any

import matplotlib

from annotool.reports.blocks import Chart, Matrix
from annotool.reports.charts.drawing import draw

_DOTS_PER_INCH = 200
_WITHOUT_DATES: dict[str, dict[str, Any]] = {
    "png": {"Software": None},
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
    "pdf": {"CreationDate": None},
}


def chart_bytes(block: Chart | Matrix, format: str) -> bytes:
    """`format` is "png", "svg" or "pdf"."""
    file = io.BytesIO()
    # The salt fixes the ids in an SVG. Publishers refuse the Type 3 fonts of a default PDF.
    with matplotlib.rc_context({"svg.hashsalt": "annotool", "pdf.fonttype": 42}):
        figure = draw(block)
        figure.savefig(file, format=format, dpi=_DOTS_PER_INCH, metadata=_WITHOUT_DATES[format])
    return file.getvalue()
