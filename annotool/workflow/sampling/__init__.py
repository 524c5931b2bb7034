"""Drawing samples from files, from data in memory and from projects."""

from typing import TYPE_CHECKING

from annotool.workflow.sampling.request import sample

if TYPE_CHECKING:
    from annotool.workflow.sampling.samples import Samples

__all__ = ["Samples", "sample"]


def __getattr__(name: str) -> object:
    """`Samples` loads the database layer, which a plain file has no use for."""
    if name != "Samples":
        raise AttributeError(name)
    from annotool.workflow.sampling.samples import Samples

    return Samples
