"""Corpus statistics."""

from annotool.reports.corpus.collocations import Collocation, Collocations, Context
from annotool.reports.corpus.labels import Keyword, LabelInformation, TellingWords
from annotool.reports.corpus.model import ModelResult
from annotool.reports.corpus.result import CorpusResult

__all__ = [
    "Collocation",
    "Collocations",
    "Context",
    "CorpusResult",
    "Keyword",
    "LabelInformation",
    "ModelResult",
    "TellingWords",
]
