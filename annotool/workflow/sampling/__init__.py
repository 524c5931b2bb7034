"""Drawing samples from files, from data in memory and from projects."""

from annotool.workflow.sampling.request import sample

__all__ = ["sample"]
