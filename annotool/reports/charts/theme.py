"""Colours. The series' are Okabe and Ito's, which colour-blind readers can tell apart."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Theme:
    paper: str
    ink: str
    faint: str
    grid: str
    series: tuple[str, ...]

    def colour(self, number: int) -> str:
        return self.series[number % len(self.series)]


_ACCENTS = ("#E69F00", "#009E73", "#CC79A7", "#D55E00")
LIGHT = Theme("#ffffff", "#1c2330", "#5b6575", "#e3e6eb", ("#0072B2", *_ACCENTS, "#56B4E9"))
DARK = Theme("#22262e", "#e6e9ee", "#a3acba", "#3a404b", ("#56B4E9", *_ACCENTS, "#F0E442"))
