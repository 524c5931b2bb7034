"""The values that the lead can take for an item, each with its key."""

from dataclasses import dataclass, field

from annotool.gui.editors.keys import label_keys
from annotool.kinds import kind_named
from annotool.model.answer import Answer
from annotool.model.gold import Status
from annotool.model.task import Task
from annotool.model.values import Value
from annotool.reports.gold.explanation import Explanation

COMMAND_KEYS = "egr"

_MOST_OPTIONS = 18


@dataclass
class Option:
    value: Value
    answers: list[Answer] = field(default_factory=list)
    key: str = ""
    # "Gold", "Proposal" or "Reference", where the value is one of those.
    role: str = ""


def keys_of_labels(task: Task) -> dict[str, Value]:
    """Where a value is one label, its key is the one that it has at the desk."""
    if not kind_named(task.kind).single:
        return {}
    return {key: name for name, key in label_keys(task.labels, without=COMMAND_KEYS).items()}


def options_for(told: Explanation) -> list[Option]:
    """Equal answers share an option. The gold value or the proposal is first, then by votes."""
    options = {value: Option(value, role="Reference") for value in told.values}
    if told.values:
        options[told.values[0]].role = "Gold" if told.basis.status is Status.GOLD else "Proposal"
    for answer in told.answers:
        if answer.value is not None:
            options.setdefault(answer.value, Option(answer.value)).answers.append(answer)
    ranked = sorted(options.values(), key=lambda option: (not option.role, -len(option.answers)))
    taken = keys_of_labels(told.task)
    own_keys = {value: key for key, value in taken.items()}
    # A digit beside a rating would read as the rating.
    spare = "abcdfhijk" if kind_named(told.task.kind).single else "123456789"
    free = (key for key in spare if key not in taken)
    for option in ranked:
        option.key = own_keys.get(option.value) or next(free, "")
    return ranked[:_MOST_OPTIONS]
