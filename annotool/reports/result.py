"""One result, four outputs: JSON, the terminal, HTML and the window."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

from annotool.model.estimate import Estimate
from annotool.reports.blocks import Section


class Result(ABC):
    """Subclasses are frozen dataclasses whose attributes mirror their JSON."""

    @property
    @abstractmethod
    def title(self) -> str: ...

    @abstractmethod
    def sections(self) -> Sequence[Section]: ...

    @abstractmethod
    def to_json(self) -> dict[str, Any]:
        """Plain data with unrounded numbers, never NaN."""

    def __str__(self) -> str:
        from annotool.reports.terminal import plain_text

        return plain_text(self)

    def _repr_html_(self) -> str:
        from annotool.reports.html import notebook_html

        return notebook_html(self)


def json_data(content: Any) -> Any:
    """JSON data, from containers that may hold estimates."""
    if isinstance(content, Estimate):
        return content.to_json()
    if isinstance(content, Mapping):
        return {name: json_data(part) for name, part in content.items()}
    return list(map(json_data, content)) if isinstance(content, list | tuple) else content
