"""Written answers as a segment a line."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

from annotool.formats.writers.single import SingleWriter, items_and_values
from annotool.formats.writing import WriteOptions
from annotool.model.answers import Answers

_LINE_BREAK = re.compile(r"\r\n?|\n")


class LinesWriter(SingleWriter):
    """Each item that anyone answered has a line, the same one in every annotator's file."""

    changes: ClassVar[Mapping[str, tuple[str, str]]] = {
        "lines_joined": ("answer", "Line breaks became spaces in {}. JSON Lines keeps them."),
        "empty_lines": ("missing answer", "An empty line stands for each of {}."),
        "unanswered": (
            "item",
            "There is no line for {} without any answer, so the lines do not match a file of all "
            "the items. A table has the ids.",
        ),
    }

    def __init__(self, votes: Answers, options: WriteOptions) -> None:
        super().__init__(votes, options)
        self._answered = list(dict.fromkeys(votes.item.tolist()))
        self.changed["unanswered"] = len(self.items) - len(self._answered)

    def write(self, path: Path, own: Answers) -> None:
        texts = dict(items_and_values(own))
        self.changed["empty_lines"] += len(self._answered) - len(texts)
        with path.open("w", encoding="utf-8", newline="") as file:
            for item in self._answered:
                line, breaks = _LINE_BREAK.subn(" ", texts.get(item, ""))
                self.changed["lines_joined"] += bool(breaks)
                file.write(f"{line}\n")
