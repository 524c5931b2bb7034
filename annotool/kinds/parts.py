"""The facet of a kind whose values are adjudicated part by part."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any, ClassVar

import numpy as np

from annotool.model.arrays import BoolArray
from annotool.model.coded_tuples import CodedTuples, lengths
from annotool.model.columnar import taken
from annotool.model.gold import PartState, Standing, Status
from annotool.model.gold_version import GoldContent
from annotool.model.item_values import ItemValues
from annotool.model.items import Item
from annotool.model.parts import Part
from annotool.model.values import Span, Value

States = Mapping[Part, PartState]


class Parts(ABC):
    """Takes values apart and puts them together.

    A kind opts in by returning this from `Kind.parts`, and by filling `Proposals.parts` in its
    consensus. Rules, the gray zone, decisions, exports and the window then work per part. Its
    `Scoring.prepare` gets `marked` gold, and has to leave out of every side what is gray.
    """

    # What a person calls one part.
    noun: ClassVar[str]
    # Whether a dispute can be settled by keeping none of its parts.
    optional: ClassVar[bool] = True

    @abstractmethod
    def split(self, value: Any) -> list[Part]:
        """The value's parts."""

    @abstractmethod
    def from_values(self, values: Sequence[Any]) -> Sequence[Part]:
        """The parts of which these are the `Part.value`."""

    @abstractmethod
    def join(self, parts: Collection[Part], proposal: Any) -> Value:
        """The value with these parts. One that can have no holes fills them from `proposal`."""

    @abstractmethod
    def without(self, values: Sequence[Any], parts: CodedTuples) -> Sequence[Value]:
        """Each value without its row of `parts`, unless it can have no holes."""

    @abstractmethod
    def marks(self, gray: CodedTuples, values: Sequence[Any]) -> Sequence[Value]:
        """For each gold value, one that has `GRAY_LABEL` for each `gray` part that bears on it."""

    @abstractmethod
    def marked(self, values: Sequence[Any], marks: Sequence[Any]) -> Sequence[Value]:
        """Each value with its marks in place of whatever they cover."""

    @abstractmethod
    def outside(self, values: Sequence[Any], marks: Sequence[Any]) -> Sequence[Value]:
        """What is left of each value to compare, once all that its marks cover is taken out."""

    @abstractmethod
    def drawn(self, part: Part, item: Item) -> Span:
        """The characters of `text_of` the item that the part is about, and a caption for them."""

    def given_for(self, group: Sequence[Part], value: Any) -> list[Part]:
        """The parts of a value that the lead gives to settle this group of rivals."""
        return self.split(value)

    def text_of(self, item: Item) -> str:
        """The text that the parts are `drawn` on."""
        return item.text or ""

    def split_all(self, values: Sequence[Any]) -> CodedTuples:
        return CodedTuples.of(list(map(self.split, values)))

    def join_all(self, parts: CodedTuples, proposals: Iterable[Any]) -> Sequence[Value]:
        """`join` for many values. Of two parts for one place, the later one holds."""
        return list(map(self.join, parts, proposals))

    def to_values(self, parts: Sequence[Part]) -> Sequence[Value]:
        return [part.value for part in parts]

    def are_main(self, parts: Sequence[Part]) -> BoolArray:
        """The parts that require no other. A value has one of them for each of its entries."""
        return np.array([not self.requires(part) for part in parts], bool)

    def main_parts(self, values: Sequence[Any]) -> CodedTuples:
        split = self.split_all(values)
        return split.where(self.are_main(split.entries)[split.code])

    def requires(self, part: Part) -> Sequence[Part]:
        """The parts without which this one means nothing, such as the ends of a relation."""
        return ()

    def rivals(self, parts: Sequence[Part], answers: Sequence[Any]) -> list[list[Part]]:
        """Disputed parts, which are sorted, in the groups that are best decided together."""
        return [list(group) for _, group in groupby(parts, lambda part: part[:2])]

    def applies(self, part: Part, states: States) -> bool:
        """Whether all that the part requires is in the gold."""
        return all(p in states and states[p].in_gold for p in self.requires(part))

    def gray_marks(self, standing: Standing) -> ItemValues:
        """By gold item, the `marks` of its parts that are gray or unresolved."""
        rows = standing.parts
        rows = rows.where(~rows.has(Status.GOLD) & standing.has(Status.GOLD)[rows.item])
        items = np.unique(rows.item)
        marks = self.marks(rows.parts_of(items), standing.values_of(items))
        filled = np.flatnonzero(lengths(marks))
        return ItemValues(items[filled], taken(marks, filled))


def marked_standing(parts: Parts | None, content: GoldContent) -> Standing:
    """A version's standing, with its gray regions marked in the gold values."""
    standing, gray = content.standing, content.gray
    if parts is None or not gray:
        return standing
    marked = parts.marked(standing.values_of(gray.item), gray.value)
    return standing.with_values(ItemValues(gray.item, marked))
