"""What an import made of its files, and what it changed in the project."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from operator import attrgetter

from annotool.model.messages import Notice, counted, listed
from annotool.model.serialising import json_keys
from annotool.model.task import Task
from annotool.reports.blocks import Block, Content, Paragraph, Section, Table
from annotool.reports.result import Result

_MAX_TASK_LINES = 4


@dataclass(frozen=True)
class Changes:
    new: int = 0
    changed: int = 0
    unchanged: int = 0

    @property
    def total(self) -> int:
        return self.new + self.changed + self.unchanged


@json_keys("answers", "gold", name="task.name", kind="task.kind", labels="task.label_names")
@dataclass(frozen=True)
class TaskChanges:
    task: Task
    answers: Changes
    gold: Changes


@dataclass(frozen=True)
class ImportResult(Result):
    # As in "3 annotators, 445 items, wide table".
    understood: str
    # How many of the files' records were kept, duplicates, replaced by a later one, or skips.
    account: Mapping[str, int]
    # The other records, by cause.
    left_out: Mapping[str, int]
    annotators: Sequence[str]
    items: Changes
    tasks: Sequence[TaskChanges]
    notices: Sequence[Notice] = ()
    # False for a dry run.
    written: bool = True

    @property
    def title(self) -> str:
        return "Import" if self.written else "Import (dry run: nothing was written)"

    @property
    def summary(self) -> str:
        verbs = ("added", "changed") if self.written else ("would add", "would change")
        counts = (self.count_text(attrgetter(name)) for name in ("new", "changed"))
        clauses = [f"{verb} {text}" for verb, text in zip(verbs, counts, strict=True) if text]
        sentence = "; ".join(clauses) or "nothing new: the project has all of it already"
        return f"{sentence[0].upper()}{sentence[1:]}."

    def count_text(self, count: Callable[[Changes], int]) -> str:
        """Such as "20 items, 40 answers". Empty if every count is 0.

        :meta private:
        """
        totals = {
            "item": count(self.items),
            "answer": sum(count(each.answers) for each in self.tasks),
            "gold value": sum(count(each.gold) for each in self.tasks),
        }
        return ", ".join(counted(total, noun) for noun, total in totals.items() if total)

    @property
    def overview(self) -> str:
        tasks = [_task_line(each.task) for each in self.tasks]
        if len(tasks) > _MAX_TASK_LINES:
            tasks = [f"Tasks {listed(each.task.name for each in self.tasks)}."]
        return "\n".join([f"Read {self.understood}.", *tasks, self.summary])

    def sections(self) -> Sequence[Section]:
        return [Section(self.title, self._blocks)]

    def _blocks(self) -> list[Block]:
        blocks: list[Block] = [Paragraph(self.overview)]
        rows: list[list[Content]] = [["Items", *asdict(self.items).values()]]
        for each in self.tasks:
            for what, changes in (("Answers", each.answers), ("Gold values", each.gold)):
                if changes.total:
                    name = f"{what} to {each.task.name!r}" if len(self.tasks) > 1 else what
                    rows.append([name, *asdict(changes).values()])
        if self.left_out or sum(self.account.values()) > self.account["kept"]:
            blocks.append(account_table(self.account, self.left_out))
        if len(self.tasks) > 1 or any(row[2] or row[3] for row in rows):
            blocks.append(Table("In the project", ("What", "New", "Changed", "Unchanged"), rows))
        return blocks


_FATES = {
    "kept": "Kept",
    "duplicate": "Duplicates, counted once",
    "replaced": "Replaced by a later row, kept as history",
    "skipped": "Skipped by their annotator",
}


def account_table(account: Mapping[str, int], left_out: Mapping[str, int]) -> Table:
    rows: list[list[Content]] = [
        [_FATES[fate], count] for fate, count in account.items() if count or fate == "kept"
    ]
    rows += [[f"Left out: {cause}", count] for cause, count in left_out.items()]
    return Table("The files' records", ("What became of them", "Records"), rows)


def _task_line(task: Task) -> str:
    line = f"Task {task.name!r}: {task.kind}"
    if task.labels:
        return f"{line}, with the labels {listed(task.label_names)}."
    if task.scale:
        return f"{line}, from {task.scale.low:g} to {task.scale.high:g}."
    return f"{line}."
