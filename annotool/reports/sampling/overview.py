"""The samples that a project keeps."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from annotool.model.arrays import FloatArray
from annotool.model.sample import Design, Sample
from annotool.model.selection import Selection
from annotool.reports.blocks import Cell, Section, Table
from annotool.reports.result import Result


@dataclass(frozen=True)
class SampleList(Result):
    samples: Sequence[Sample]

    @property
    def title(self) -> str:
        return "Samples"

    def table(self) -> Table:
        columns = ["Name", "Items", "Population", "Source", "Design", "Chance of an item"]
        return Table("", columns, [_row(sample) for sample in self.samples], whole=True)

    def sections(self) -> Sequence[Section]:
        return [Section("Samples", lambda: [self.table()])]

    def to_json(self) -> dict[str, Any]:
        return {
            "samples": [
                {
                    "name": sample.name,
                    "source": sample.source,
                    "population": sample.population,
                    "size": len(sample.items),
                    "design": sample.design.to_json(),
                }
                for sample in self.samples
            ]
        }


def design_text(design: Design) -> str:
    """
    >>> design_text(Design(10, "stratified", by="topic", balanced=True))
    'stratified, by topic, balanced, seed 0'
    """
    settings = design.to_json()
    del settings["size"], settings["method"]
    settings["exclude"] = " ".join(design.exclude)
    words = [
        name if value is True else f"{name} {f'{value:.6g}' if isinstance(value, float) else value}"
        for name, value in sorted(settings.items(), key=lambda entry: entry[0] == "seed")
        if value is not False and value != ""
    ]
    return ", ".join([design.method, *words])


def chances_text(probabilities: FloatArray | None) -> str:
    if probabilities is None:
        return "not known"
    return " to ".join(dict.fromkeys(f"{p:.3g}" for p in (min(probabilities), max(probabilities))))


def _row(sample: Sample) -> list[str | int | Cell]:
    members = Selection(f"The sample {sample.name}", lambda: sample.items)
    return [
        sample.name,
        Cell(len(sample.items), members),
        sample.population,
        sample.source,
        design_text(sample.design),
        chances_text(sample.probabilities),
    ]
