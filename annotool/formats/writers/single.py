"""What the writers of formats that hold a single annotator's answers share."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from annotool.formats.writing import WriteOptions
from annotool.kinds import kind_named
from annotool.model.answers import Answers
from annotool.model.errors import InputError
from annotool.model.messages import Notice, counted, listed
from annotool.model.progress import Progress


class SingleWriter(ABC):
    """Made from everyone's votes, and writes each annotator's to a place of its own."""

    # For each code of a change that the format can force: what is counted, and the message.
    changes: ClassVar[Mapping[str, tuple[str, str]]] = {}

    def __init__(self, votes: Answers, options: WriteOptions) -> None:
        self.votes = votes
        self.items = votes.items
        self.options = options
        self.changed: Counter[str] = Counter()

    @abstractmethod
    def write(self, paths: Mapping[int, Path], progress: Progress) -> None:
        """`paths` has an entry for the code of each annotator who voted."""

    def by_annotator(
        self, paths: Mapping[int, Path], progress: Progress
    ) -> Iterator[tuple[Path, Answers]]:
        order = np.argsort(self.votes.annotator, kind="stable")
        ordered = self.votes.annotator[order]
        for code, path in paths.items():
            first, stop = np.searchsorted(ordered, np.array([code, code + 1], ordered.dtype))
            progress("Writing", int(first), len(order))
            yield path, self.votes.where(order[first:stop])

    def notices(self) -> list[Notice]:
        return [
            Notice(code, message.format(counted(self.changed[code], noun)))
            for code, (noun, message) in self.changes.items()
            if self.changed[code]
        ]

    def text_of(self, item: int) -> str:
        texts = self.items.texts
        text = None if texts is None else texts[item]
        if text is None:
            raise InputError(
                f"The item {self.items.ids[item]!r} has no text, which this format needs. "
                "Import the texts, or write a table."
            )
        return text

    def one_word_labels(self) -> dict[str, str]:
        """Each label with underscores for its spaces, which separate a line's fields."""
        kind = kind_named(self.votes.task.kind)
        labels = sorted(kind.labels_among(self.votes.values))
        words = {label: "_".join(label.split()) or "_" for label in labels}
        uses = Counter(words.values())
        if alike := [label for label, word in words.items() if uses[word] > 1]:
            raise InputError(
                f"This format allows no spaces in a label, and without them {listed(alike)} "
                "cannot be told apart. Rename them, or write a table."
            )
        self.changed["renamed_labels"] = sum(label != word for label, word in words.items())
        return words


RENAMED_LABELS = ("label", "Spaces became underscores in {}, as this format allows none.")


def items_and_values(own: Answers) -> Iterator[tuple[int, Any]]:
    return zip(own.item.tolist(), map(own.values.__getitem__, own.value.tolist()), strict=True)
