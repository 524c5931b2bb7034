"""The facet of a kind whose values are adjudicated part by part."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, ClassVar

from annotool.model.arrays import IntArray
from annotool.model.gold import PartState, Standing, Status
from annotool.model.gold_version import GoldContent
from annotool.model.items import Item
from annotool.model.parts import Part
from annotool.model.values import Span, Value

States = Mapping[Part, PartState]
_AGREED = PartState()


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
    def part(self, value: Any) -> Part:
        """The part whose `Part.value` this is."""

    @abstractmethod
    def join(self, parts: Collection[Part], proposal: Any) -> Value:
        """The value with these parts. One that can have no holes fills them from `proposal`."""

    @abstractmethod
    def marks(self, gray: Collection[Part], value: Any) -> Value:
        """A value that has `GRAY_LABEL` for each gray part that bears on the gold `value`."""

    @abstractmethod
    def marked(self, value: Any, marks: Any) -> Value:
        """The value with the marks in place of whatever they cover."""

    @abstractmethod
    def outside(self, value: Any, marks: Any) -> Value:
        """What is left of the value to compare, once all that the marks cover is taken out."""

    @abstractmethod
    def drawn(self, part: Part, item: Item) -> Span:
        """The characters of `text_of` the item that the part is about, and a caption for them."""

    def given_for(self, group: Sequence[Part], value: Any) -> list[Part]:
        """The parts of a value that the lead gives to settle this group of rivals."""
        return self.split(value)

    def text_of(self, item: Item) -> str:
        """The text that the parts are `drawn` on."""
        return item.text or ""

    def count(self, value: Any) -> int:
        """How many of the value's parts require no other."""
        return len(value)

    def requires(self, part: Part) -> Sequence[Part]:
        """The parts without which this one means nothing, such as the ends of a relation."""
        return ()

    def rivals(self, parts: Sequence[Part], answers: Sequence[Any]) -> list[list[Part]]:
        """Disputed parts, which are sorted, in the groups that are best decided together."""
        return [list(group) for _, group in groupby(parts, lambda part: part[:2])]

    def states(self, standing: Standing, item: int) -> dict[Part, PartState]:
        """Where each of the item's parts stands."""
        return self._with_agreed(standing.parts.of(item), standing.value_of(item))

    def states_of_each(self, standing: Standing, items: IntArray) -> Iterator[States]:
        """`states` for many items at once."""
        return map(self._with_agreed, standing.parts.of_each(items), standing.values_of(items))

    def _with_agreed(self, listed: States, value: Any) -> dict[Part, PartState]:
        """The listed states, and those of the value's other parts, which are beyond doubt."""
        return {**dict.fromkeys(() if value is None else self.split(value), _AGREED), **listed}

    def best_value(self, states: States, proposal: Any) -> Value:
        """The value of the parts that are kept and not gray."""
        kept = [p for p, state in states.items() if state.kept and state.status is not Status.GRAY]
        return self.join(kept, proposal)

    def applies(self, part: Part, states: States) -> bool:
        """Whether all that the part requires is in the gold."""
        return all(p in states and states[p].in_gold for p in self.requires(part))

    def gray_marks(self, standing: Standing) -> dict[int, Value]:
        """By gold item, the `marks` of its parts that are gray or unresolved."""
        gold = standing.has(Status.GOLD)
        marks = {
            item: self.marks(gray, standing.value_of(item))
            for item, gray in standing.parts.unsettled().items()
            if gold[item]
        }
        return {item: value for item, value in marks.items() if value}


def marked_standing(parts: Parts | None, content: GoldContent) -> Standing:
    """A version's standing, with its gray regions marked in the gold values."""
    standing = content.standing
    if parts is None or not content.gray:
        return standing
    return standing.with_values(
        {item: parts.marked(standing.value_of(item), own) for item, own in content.gray.items()}
    )
