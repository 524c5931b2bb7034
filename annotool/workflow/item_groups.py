"""Items that belong together, such as the sentences of a document or the turns of a speaker.

They resemble one another, so intervals and tests resample whole groups. Resampling the items
would claim more evidence than there is.
"""

import re
from typing import NamedTuple

import numpy as np

from annotool.model.arrays import IntArray
from annotool.model.errors import InputError
from annotool.model.items import DOCUMENT_ID, QUERY_ID, Items
from annotool.workflow.item_fields import field_named

# Given in place of a field, it makes every item a group of its own.
NO_GROUPS = "none"

# Where items have several of these, the first wins.
_NOUNS = (
    *("document", "doc", "article", "poem", "story", "essay", "book", "chapter", "paper"),
    *("conversation", "dialogue", "dialog", "thread", "interview", "recording"),
    *("speaker", "spk", "query", "q"),
)
_GROUP_NAME = re.compile(f"({'|'.join(_NOUNS)})(id|name|title|no|number)?")


class ItemGroups(NamedTuple):
    field: str
    # A code for each of the items. An item with no value in the field is a group of its own.
    group: IntArray

    def count(self, items: IntArray) -> int:
        """How many groups these items fall into."""
        return len(np.unique(self.group[items]))


def find_groups(items: Items, field: str | None = None) -> ItemGroups | None:
    """The groups by `field`, or else by a field whose name plainly says what holds the items.

    Such a field is passed over if it has one value only, or another value for every item.

    >>> lines = Items(["1", "2", "3"], None, {"genre": "aab", "Doc ID": ["x", "x", "y"]})
    >>> find_groups(lines)
    ItemGroups(field='Doc ID', group=array([0, 0, 1]))
    """
    if field == NO_GROUPS and field not in items.fields:
        return None
    if field is not None:
        if (name := field_named(items, field)) not in items.fields:
            raise InputError(
                "not_a_group_field",
                "{name!r} is worked out from the text, so it cannot say which items belong "
                "together.",
                name=name,
            )
        return _grouped_by(items, name)
    named = {name: rank for name in items.fields if (rank := _rank(name)) is not None}
    if {QUERY_ID, DOCUMENT_ID} <= items.fields.keys():
        # Documents are retrieved and judged query by query, even where some recur.
        named[QUERY_ID] = -1
    for name in sorted(named, key=named.__getitem__):
        groups = _grouped_by(items, name)
        if 1 < groups.group.max(initial=0) + 1 < len(items):
            return groups
    return None


def _rank(name: str) -> int | None:
    match = _GROUP_NAME.fullmatch(re.sub(r"[\W_]", "", name.lower()))
    # "q" alone is as likely to be a question's text.
    return _NOUNS.index(match[1]) if match and match[0] != "q" else None


def _grouped_by(items: Items, name: str) -> ItemGroups:
    codes: dict[str | int, int] = {}
    values = ("" if cell is None else str(cell).strip() for cell in items.fields[name])
    group = [codes.setdefault(value or index, len(codes)) for index, value in enumerate(values)]
    return ItemGroups(name, np.array(group, np.int64))
