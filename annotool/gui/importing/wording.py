"""Messages name the command line's options. In the wizard, they name its fields."""

import re

_COLUMNS = r"--(?:item|text|annotator|label|ignore)-columns?"
# Applied in this order.
_REWORDINGS = {
    r"\bGive (?=--)": "Set ",
    r"\b(?:give|say) (?=--)": "set ",
    "name it with the id, as in --item-column id,system": "read it as “Item id” too",
    "--item-column ''": "no column as “Item id”",
    ", as with --item-column 1 --annotator-column 2 --label-column 3": " in the Columns tab",
    r", where \* matches anything": "",
    f"with {_COLUMNS}": "in the Columns tab",
    f"(?:set )?{_COLUMNS}": "use the Columns tab",
    "--missing ''": "“NA cells” as “A label”",
    "--missing '[^']+'": "“NA cells” as “No answer”",
    "--as gold or --as items": "“Read as” to “Gold values” or “Items”",
    "--kind text": "“Kind” as “Written text”",
    "--kind rating": "“Kind” as “Rating”",
    "--kind multilabel": "“Kind” as “Several labels”",
    "--raters-in-rows": "“Annotators” as “In rows”",
    "--raters-in-columns": "“Annotators” as “In columns”",
    "--empty-lists answer": "“Empty lists” as “Nothing to mark”",
    "--empty-lists unseen": "“Empty lists” as “Not seen”",
    "--join text": "“Join files on” as “Text”",
    "--header": "“Header” as “Yes”",
}


def in_the_wizard(message: str) -> str:
    """
    >>> in_the_wizard("Choose one with --task, or give --join text.")
    'Choose one with “Task”, or set “Join files on” as “Text”.'
    """
    for pattern, wording in _REWORDINGS.items():
        message = re.sub(pattern, wording, message)
    simple = r"--(task|kind|labels|format|sheet|encoding)\b"
    return re.sub(simple, lambda option: f"“{option[1].title()}”", message)
