"""How well a language model predicted a text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from annotool.model.estimate import Estimate, Notice
from annotool.reports.blocks import Figure, Figures, Section
from annotool.reports.result import Result, json_data


@dataclass(frozen=True)
class ModelResult(Result):
    source: str
    counts: Mapping[str, int]
    # `cross_entropy` and `perplexity`.
    measures: Mapping[str, Estimate]
    log_base: str
    notices: Sequence[Notice]

    @property
    def title(self) -> str:
        return f"Language model scores in {self.source}"

    def sections(self) -> Sequence[Section]:
        wording = {
            "perplexity": ("Perplexity", "2 to the power of the cross-entropy"),
            "cross_entropy": ("Cross-entropy", "bits a token"),
        }
        figures = [
            *(
                Figure(wording[name][0], value, wording[name][1])
                for name, value in self.measures.items()
            ),
            Figure("Tokens", self.counts["tokens"], f"read as logarithms to base {self.log_base}"),
        ]
        return [Section("Perplexity", lambda: [Figures(figures)])]

    def to_json(self) -> dict[str, Any]:
        return {
            "counts": dict(self.counts),
            "measures": json_data(self.measures),
            "log_base": self.log_base,
            "notices": [notice.to_json() for notice in self.notices],
        }
