"""The one resampler behind every interval and paired test.

A measure is split in two: statistics of each item, which are summed, and a `Finish` that turns
the sums into the value. A resample is then only another weighted sum.
"""

from annotool.stats.resampling.bootstrap import RESAMPLES, Bootstrap, Finish
from annotool.stats.resampling.intervals import METHOD, estimates
from annotool.stats.resampling.patterns import Statistics

__all__ = ["METHOD", "RESAMPLES", "Bootstrap", "Finish", "Statistics", "estimates"]
