"""Corpus statistics, on a project's texts or on plain files."""

from annotool.workflow.corpus.loading import load_corpus
from annotool.workflow.corpus.statistics import corpus, describe, model_perplexity
from annotool.workflow.corpus.texts import Corpus

__all__ = ["Corpus", "corpus", "describe", "load_corpus", "model_perplexity"]
