"""What a sample looks like beside its population, and the list of a project's samples."""

from annotool.reports.sampling.comparison import Closeness, Comparison, Distribution
from annotool.reports.sampling.overview import SampleList
from annotool.reports.sampling.result import SampleResult

__all__ = ["Closeness", "Comparison", "Distribution", "SampleList", "SampleResult"]
