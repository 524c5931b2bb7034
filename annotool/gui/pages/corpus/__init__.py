"""Corpus statistics, with each pair of words in context."""

from annotool.gui.pages.corpus.page import CorpusPage

__all__ = ["CorpusPage"]
