"""Saving a result as an HTML report, as tables and as charts. A file's suffix sets its format."""

from __future__ import annotations

import glob
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from annotool.files import refuse_existing, write_whole
from annotool.model.errors import InputError
from annotool.model.progress import Progress, silent

if TYPE_CHECKING:
    from annotool.reports.blocks import Chart, Matrix, Table
    from annotool.reports.result import Result

REPORT_FORMATS = ("html", "htm")
TABLE_FORMATS = ("md", "tex", "csv")
CHART_FORMATS = ("png", "svg", "pdf")
MAX_NAME_LENGTH = 50


def save_report(result: Result, path: str | Path, *, force: bool = False) -> list[Path]:
    """One HTML file that needs no other, and no network."""
    from annotool.reports.html import report_html

    _format_of(Path(path), REPORT_FORMATS)
    write_whole(Path(path), report_html(result), force=force)
    return [Path(path)]


def save_tables(result: Result, path: str | Path, *, force: bool = False) -> list[Path]:
    """Markdown and LaTeX go in one file. `a.csv` gives one file per table: `a.by-label.csv`."""
    from annotool.reports.blocks import Matrix, Table
    from annotool.reports.tables import table_text

    path = Path(path)
    format = _format_of(path, TABLE_FORMATS)
    tables = [
        b for part in result.sections() for b in part.blocks() if isinstance(b, Table | Matrix)
    ]
    if format == "csv" or not tables:
        return _save_each(tables, path, force)
    write_whole(path, "\n".join(table_text(table, format) for table in tables), force=force)
    return [path]


def save_charts(result: Result, path: str | Path, *, force: bool = False) -> list[Path]:
    """`a.png` gives one file per chart or heat map, as in `a.by-label.png`."""
    from annotool.reports.blocks import Chart, Matrix

    _format_of(Path(path), CHART_FORMATS)
    charts = [
        b for part in result.sections() for b in part.blocks() if isinstance(b, Chart | Matrix)
    ]
    return _save_each(charts, Path(path), force)


def formats_for(block: Table | Matrix | Chart) -> tuple[str, ...]:
    from annotool.reports.blocks import Chart, Table

    if isinstance(block, Table):
        return TABLE_FORMATS
    return CHART_FORMATS if isinstance(block, Chart) else TABLE_FORMATS + CHART_FORMATS


def save_block(block: Table | Matrix | Chart, path: str | Path, *, force: bool = False) -> None:
    from annotool.reports.blocks import Chart, Table
    from annotool.reports.tables import table_text

    format = _format_of(Path(path), formats_for(block))
    if format in CHART_FORMATS and not isinstance(block, Table):
        from annotool.reports.charts import chart_bytes

        write_whole(Path(path), chart_bytes(block, format), force=force)
    elif not isinstance(block, Chart):
        write_whole(Path(path), table_text(block, format), force=force)


@dataclass(frozen=True)
class Destinations:
    """Where a result is to be saved, named before the work that gives it."""

    report: Path | None = None
    tables: Path | None = None
    charts: Path | None = None

    def check(self, *, force: bool) -> None:
        formats = (REPORT_FORMATS, TABLE_FORMATS, CHART_FORMATS)
        for path, allowed in zip((self.report, self.tables, self.charts), formats, strict=True):
            if path is not None:
                _format_of(path, allowed)
                for taken in [path, *path.parent.glob(f"{glob.escape(path.stem)}.*{path.suffix}")]:
                    refuse_existing(taken, force=force)

    def save(self, result: Result, *, force: bool, progress: Progress = silent) -> list[str]:
        """Returns a line for each file, and for each request that there was nothing for."""
        lines = []
        for noun, path, save in (
            ("report", self.report, save_report),
            ("tables", self.tables, save_tables),
            ("charts", self.charts, save_charts),
        ):
            if path is not None:
                progress(f"Saving the {noun}")
                saved = [f"Saved {file}" for file in save(result, path, force=force)]
                lines += saved or [f"This result has no {noun} to save."]
        return lines


def _format_of(path: Path, allowed: Sequence[str]) -> str:
    format = path.suffix.lower().removeprefix(".")
    if format not in allowed:
        endings = " or ".join(f".{name}" for name in allowed)
        raise InputError(
            "wrong_suffix", "the name must end in {endings}.", endings=endings, file=path
        )
    return format


def _save_each(blocks: Sequence[Table | Matrix | Chart], path: Path, force: bool) -> list[Path]:
    paths = [path] if len(blocks) == 1 else _paths_by_title([b.title for b in blocks], path)
    for target in paths:
        refuse_existing(target, force=force)
    for block, target in zip(blocks, paths, strict=True):
        save_block(block, target, force=force)
    return paths


def _paths_by_title(titles: Sequence[str], path: Path) -> list[Path]:
    uses: Counter[str] = Counter()
    paths = []
    for title in titles:
        name = "-".join(re.findall(r"[^\W_]+", title.lower()))[:MAX_NAME_LENGTH] or "untitled"
        uses[name] += 1
        repeat = f".{uses[name]}" if uses[name] > 1 else ""
        paths.append(path.with_name(f"{path.stem}.{name}{repeat}{path.suffix}"))
    return paths
