"""An answer that was edited in two copies of a project."""

from dataclasses import dataclass

from annotool.model.answer import Revision
from annotool.model.items import Item


@dataclass(frozen=True)
class Conflict:
    """Both revisions are kept, and `current` counts until someone chooses."""

    item: Item
    current: Revision
    rival: Revision
    # The two in words, in that order.
    wordings: tuple[str, str]
