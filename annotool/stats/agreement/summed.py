"""TRANSITIONAL."""

from annotool.stats.agreement.coefficient import MOSTLY_THIN, Undefined
from annotool.stats.item_statistics import ItemStatistics as Summed

__all__ = ["MOSTLY_THIN", "Summed", "Undefined"]
