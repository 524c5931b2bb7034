"""What a corpus says about its labels."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from annotool.model.selection import Selection
from annotool.reports.blocks import Cell, Table

_WORDS_IN_BRIEF = 8
_CAUTION = "Among many words, some stand out by chance: read the items before changing a guideline."


@dataclass(frozen=True)
class LabelInformation:
    """How much one thing, such as the annotator or a field, tells of the label. In bits."""

    given: str
    entropy: float
    conditional_entropy: float
    mutual_information: float
    n: int


@dataclass(frozen=True)
class Keyword:
    word: str
    # How many items use it: in the group, and among the others.
    inside: int
    outside: int
    g2: float
    selection: Selection = field(repr=False, compare=False)


@dataclass(frozen=True)
class TellingWords:
    """The words that set the items with one label, or the disputed items, apart."""

    # None for the disputed items.
    label: str | None
    items: int
    other_items: int
    words: Sequence[Keyword]
    selection: Selection = field(repr=False, compare=False)

    def to_json(self) -> dict[str, Any]:
        return {
            "label": self.label,
            "items": self.items,
            "other_items": self.other_items,
            "words": [
                {"word": word.word, "inside": word.inside, "outside": word.outside, "g2": word.g2}
                for word in self.words
            ],
        }

    def rows(self) -> list[list[Any]]:
        return [
            [
                Cell(word.word, word.selection),
                word.inside,
                100 * word.inside / self.items,
                100 * word.outside / self.other_items,
                word.g2,
            ]
            for word in self.words
        ]


def information_table(rows: Sequence[LabelInformation]) -> Table:
    return Table(
        "What tells the label",
        ["Given", "Entropy", "Conditional entropy", "Mutual information", "n"],
        [[r.given, r.entropy, r.conditional_entropy, r.mutual_information, r.n] for r in rows],
        "In bits, from the frequencies as observed, which overstate the mutual information "
        "where each value has few labels.",
    )


def brief_table(groups: Sequence[TellingWords]) -> Table:
    rows: list[list[str | Cell]] = [
        [
            "(disputed)" if group.label is None else group.label,
            Cell(group.items, group.selection),
            ", ".join(word.word for word in group.words[:_WORDS_IN_BRIEF]) or "(none stands out)",
        ]
        for group in groups
    ]
    return Table("Telling words", ["Label", "Items", "Words"], rows)


def words_by_label_table(groups: Sequence[TellingWords]) -> Table:
    return Table(
        "Words tied to each label",
        ["Label", "Word", "Items", "% of the label's items", "% of the others", "Log-likelihood"],
        [[group.label, *row] for group in groups for row in group.rows()],
        f"An item has a label if most of its answers do. {_CAUTION}",
        decimals=1,
    )


def disagreement_table(group: TellingWords) -> Table:
    return Table(
        "Words tied to disagreement",
        ["Word", "Items", "% of the disputed", "% of the others", "Log-likelihood"],
        group.rows(),
        f"The {group.items:,} items with the most disagreement, against the other "
        f"{group.other_items:,} with several answers. {_CAUTION}",
        decimals=1,
    )
