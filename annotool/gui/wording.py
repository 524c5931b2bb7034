"""Messages name the command line's options and commands. Here they name what the window has.

Banners, empty states and message dialogs do this to all that they show.
"""

import re
from collections.abc import Callable

from annotool.model.messages import Vocabulary

# The field for each keyword argument that a message names.
OPTIONS = {
    "annotator_column": "“Annotator” in the Columns tab",
    "as_": "“Read as”",
    "average": "“Average”",
    "by": "“Field”",
    "empty_lists": "“Empty lists”",
    "encoding": "“Encoding”",
    "format": "“Format”",
    "gray_list": "“Write the gray list and the data card beside it”",
    "gray_share": "“Set aside the least certain”",
    "header": "“Header”",
    "item_column": "“Item id”",
    "join": "“Join files on”",
    "keep_fields": "“Fields to keep”",
    "kind": "“Kind”",
    "label_column": "“Answer” in the Columns tab",
    "labels": "“Labels”",
    "min_votes": "“Fewest answers”",
    "missing": "“NA cells”",
    "positive": "“Positive label”",
    "resplit": "“Draw all parts afresh”",
    "sheet": "“Sheet”",
    "split": "“Train / dev / test”",
    "system_column": "“Column of outputs”",
    "task": "“Task”",
    "text_column": "“Text” in the Columns tab",
    "threshold": "“Threshold”",
    "tolerance": "“Tolerance”",
    "vectors": "“Similarity”",
}
# What those fields call a value, where that is not the value itself.
VALUES = {
    ("as_", "gold"): "Gold values",
    ("as_", "items"): "Items",
    ("as_", "labels"): "Answers",
    ("empty_lists", "answer"): "Nothing to mark",
    ("empty_lists", "unseen"): "Not seen",
    ("join", "text"): "Text",
    ("kind", "multilabel"): "Several labels",
    ("kind", "rating"): "Rating",
    ("kind", "text"): "Written text",
    ("missing", "''"): "A label",
}
# The button or tab for each step that a message names. Each follows "with" or "use".
ACTIONS = {
    "gold_build": "the tab “Rule and gray zone”",
    "gold_decide": "the Adjudicate tab",
    "gold_disputes": "the Adjudicate tab",
    "gold_freeze": "“Freeze” on the Gold page",
    "import_data": "“Import” in the File menu",
    "merge": "“Merge” on the Team page",
    "restore": "“Restore a backup” in the Project menu",
    "settle": "the conflicts on the Team page",
}


class Window(Vocabulary):
    def option(self, name: str, value: str) -> str:
        field = OPTIONS.get(name) or f"“{name.replace('_', ' ').capitalize()}”"
        if value in ("", "True"):
            return field
        return f"{field} as “{VALUES.get((name, value), value)}”"

    def action(self, name: str) -> str:
        return ACTIONS.get(name) or f"`annotool {name.replace('_', ' ')}`"


WINDOW = Window()

# Applied in order.
_Rewordings = dict[str, str | Callable[[re.Match[str]], str]]

# Users' own names stand in quotes.
_COMMAND_LINE = re.compile(r"(?<!\S)--[a-z]|`annotool ")

_ON_THE_PAGES: _Rewordings = {
    # Score
    ", or the columns with --gold-column and --system-column": "",
    "Name it with --gold-column": "Call that column “gold”",
    "with --system-column": "under Options, as “Column of outputs”",
    "--positive": "“Positive label” under Options",
    "a --threshold": "a threshold, under Options",
    "with `annotool gold freeze`": "on the Gold page",
    # Exports
    "with --drop-overlaps": "with the tick box",
    "without --wide": "with a row an answer",
    ", or give --format, as brat needs": "",
    # Sample and Team
    "with --by": "under “Field”",
    "give --vectors": "choose vectors under “Similarity”",
    "--method reservoir, without --exclude and --distinct": "Reservoir, with nothing left out",
    ", which takes --sample": ": choose it under “Items”",
    ", or with `annotool settle`": "",
    "with `annotool merge`": "with Merge, on the Team page",
    # Anywhere
    "`annotool restore`": "“Restore a backup” in the Project menu",
    ", or replace it with --force| Replace it with --force.": "",
    "give --task": "choose that task",
    "--task": "“Task”",
}
_ONLY_THE_WIZARD = " Those settings are under Import, in the File menu."

_COLUMNS = r"--(?:item|text|annotator|label|ignore)-columns?"
_IN_THE_WIZARD: _Rewordings = {
    r"\b(?:Give|Say) (?=--)": "Set ",
    r"\b(?:give|say) (?=--)": "set ",
    "name it with the id, as in --item-column id,system": "read it as “Item id” too",
    "--item-column ''": "no column as “Item id”",
    ", as with --item-column 1 --annotator-column 2 --label-column 3": " in the Columns tab",
    r", where \* matches anything": "",
    f"with {_COLUMNS}": "in the Columns tab",
    f"(?:set )?{_COLUMNS}": "use the Columns tab",
    "--missing ''": "“NA cells” as “A label”",
    "--missing [^ ,.]+": "“NA cells” as “No answer”",
    "--as gold or --as items": "“Read as” to “Gold values” or “Items”",
    "--as labels": "“Read as” to “Answers”",
    "--as gold": "“Read as” to “Gold values”",
    "--kind text": "“Kind” as “Written text”",
    "--kind rating": "“Kind” as “Rating”",
    "--kind multilabel": "“Kind” as “Several labels”",
    "--raters-in-rows": "“Annotators” as “In rows”",
    "--raters-in-columns": "“Annotators” as “In columns”",
    "--empty-lists answer": "“Empty lists” as “Nothing to mark”",
    "--empty-lists unseen": "“Empty lists” as “Not seen”",
    "--join text": "“Join files on” as “Text”",
    "--header": "“Header” as “Yes”",
    r"--(task|kind|labels|format|sheet|encoding)\b": lambda option: f"“{option[1].title()}”",
}


def in_the_window(message: str) -> str:
    """
    >>> in_the_window("Name the one with --system-column.")
    'Name the one under Options, as “Column of outputs”.'
    >>> in_the_window("Rule: majority --threshold 0.75 --min-votes 3")
    'Rule: majority, threshold 0.75, min votes 3'
    >>> in_the_window("Choose one with --sheet.")
    'Choose one with “Sheet”. Those settings are under Import, in the File menu.'
    >>> in_the_window("The label '--task' is taken.")
    "The label '--task' is taken."
    """
    message = _reworded(message, _ON_THE_PAGES)
    for_the_wizard = in_the_wizard(message)
    return message if for_the_wizard == message else for_the_wizard + _ONLY_THE_WIZARD


def in_the_wizard(message: str) -> str:
    """
    >>> in_the_wizard("Choose one with --task, or give --join text.")
    'Choose one with “Task”, or set “Join files on” as “Text”.'
    """
    return _reworded(message, _IN_THE_WIZARD)


def _reworded(message: str, rewordings: _Rewordings) -> str:
    if _COMMAND_LINE.search(message):
        for pattern, wording in rewordings.items():
            message = re.sub(pattern, wording, message)
    return message
