"""TRANSITIONAL."""

from annotool.stats.significance import CORRECTION, TEST, draws_for, holm, paired_test

__all__ = ["CORRECTION", "TEST", "draws_for", "holm", "paired_test"]
