"""One result, four outputs: JSON, the terminal, HTML and the window."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from annotool.model.serialising import json_data
from annotool.reports.blocks import Matrix, Section, Table
from annotool.reports.excerpts import as_table
from annotool.reports.terminal import plain_text


class Result(ABC):
    """The base class of results. `print(result)` gives the report that a terminal shows.

    Subclasses are frozen dataclasses of plain data: they pickle, and they stay usable after their
    project is closed. Their JSON holds their fields, or the keys declared with `json_keys`.
    """

    @property
    @abstractmethod
    def title(self) -> str:
        """The title of the report."""

    @abstractmethod
    def sections(self) -> Sequence[Section]:
        """The sections of the report, which hold its text, tables and charts."""

    def tables(self) -> dict[str, Table]:
        """Every table of the full report, by title. Iterate over one, or call its `to_frame()`."""
        return {
            block.title or section.title or self.title: (
                as_table(block) if isinstance(block, Matrix) else block
            )
            for section in self.sections()
            for block in section.blocks()
            if isinstance(block, Table | Matrix)
        }

    def to_json(self) -> dict[str, Any]:
        """Plain data with unrounded numbers, never NaN."""
        data: dict[str, Any] = json_data(self)
        return data

    def __str__(self) -> str:
        return plain_text(self)

    def _repr_html_(self) -> str:
        # Jinja2 takes a while to load.
        from annotool.reports.html import notebook_html

        return notebook_html(self)
