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
LIGHT = Theme("#ffffff", "#1b2230", "#5b6577", "#e0e3e9", ("#0072B2", *_ACCENTS, "#56B4E9"))
DARK = Theme("#1e2128", "#e6e8ee", "#9ba3b3", "#2d313b", ("#56B4E9", *_ACCENTS, "#F0E442"))
