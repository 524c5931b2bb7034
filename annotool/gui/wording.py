"""How the window names the settings and steps that messages mention."""

from collections.abc import Mapping
from typing import Any

from annotool.model.messages import Vocabulary, translatable

# The field for each keyword argument that a message names.
OPTIONS = {
    "annotator_column": "“Annotator” in the Columns tab",
    "as_": "“Read as”",
    "assume_random": "“The answered items are a random sample”",
    "average": "“Average”",
    "by": "“Field”",
    "candidate_columns": "“Candidate” in the Columns tab",
    "drop_overlaps": "“Where spans overlap, keep only the longest”",
    "each_file": "“Each file is”",
    "empty_lists": "“Empty lists”",
    "encoding": "“Encoding”",
    "field": "“Field of the items”",
    "format": "“Format”",
    "gray_list": "“Write the gray list and the data card beside it”",
    "gray_share": "“Set aside the least certain”",
    "header": "“Header”",
    "item_column": "“Item id”",
    "join": "“Join files on”",
    "keep_fields": "“Fields to keep”",
    "kind": "“Kind”",
    "label_column": "“Answers” in the Columns tab",
    "label_columns": "“Answers” in the Columns tab",
    "labels": "“Labels”",
    "media_folder": "“Media folder”",
    "min_votes": "“Fewest answers”",
    "missing": "“NA cells”",
    "name": "“Name”",
    "positive": "“Positive label”",
    "prompts": "“Prompts file”",
    "resplit": "“Draw all parts afresh”",
    "sheet": "“Sheet”",
    "split": "“Train / dev / test”",
    "system_column": "“Column of outputs” under “Options”",
    "task": "“Task”",
    "text_column": "“Text” in the Columns tab",
    "threshold": "“Threshold”",
    "ticks": "“Empty cells”",
    "tolerance": "“Tolerance”",
    "vectors": "“Similarity”",
    "wide": "“One column per annotator”",
    "winners": "“Winner cells”",
    "with_media": "“Audio and pictures”",
}
# What those fields call a value, where that is not the value itself.
VALUES = {
    ("as_", "gold"): "Gold values",
    ("as_", "items"): "Items",
    ("as_", "labels"): "Answers",
    ("as_", "outputs"): "Systems' outputs",
    ("empty_lists", "answer"): "Nothing to mark",
    ("empty_lists", "unseen"): "Not seen",
    ("join", "id"): "Id",
    ("join", "text"): "Text",
    ("kind", "category"): "One label",
    ("kind", "multilabel"): "Several labels",
    ("kind", "preference"): "Preference",
    ("kind", "rating"): "Rating",
    ("kind", "relevance"): "Relevance",
    ("kind", "spans"): "Spans",
    ("kind", "text"): "Written text",
    ("kind", "tokens"): "Token tags",
    ("missing", "''"): "A label",
    ("names_as", "before"): "Before",
    ("names_as", "now"): "Now",
}
# The button or tab for each step that a message names. Each follows "with" or "use".
ACTIONS = {
    "models_declare": "“An annotator is a model” on the Models page",
    "assign": "“Assign” on the Team page",
    "gold_audit": "“Audit” on the Gold page",
    "gold_build": "the tab “Rule and gray zone”",
    "gold_explain": "the Adjudicate tab",
    "gold_decide": "the Adjudicate tab",
    "gold_disputes": "the Adjudicate tab",
    "gold_freeze": "“Freeze” on the Gold page",
    "gold_verdict": "“Audit” on the Gold page",
    "import_data": "“Import” in the File menu",
    "inbox": "“Inbox” on the Team page",
    "items_edit": "“Edit text” on the Items page",
    "log": "the History page",
    "merge": "“Merge” on the Team page",
    "redo": "“Send back”, under “Act on items”",
    "restore": translatable("“Restore a backup” in the Project menu"),
    "settle": "the conflicts on the Team page",
    "unassign": "“Take back” on the Team page",
    "task_restore": "“Archived tasks” on the Set-up page",
    "task_set": "the Set-up page",
    "sample": "the Sample page",
    "score": "the Score page",
    "undo": "“Undo” on the History page",
}


class Window(Vocabulary):
    def option(self, name: str, value: str) -> str:
        field = OPTIONS.get(name) or f"“{name.replace('_', ' ').capitalize()}”"
        if value in ("", "True"):
            return field
        return f"{field} as “{VALUES.get((name, value), value)}”"

    def typed(self, options: Mapping[str, Any]) -> str:
        fields = " and ".join(self.option(name, str(value)) for name, value in options.items())
        return f"Give {fields}." if fields else ""

    def action(self, name: str) -> str:
        return ACTIONS.get(name) or f"`annotool {name.replace('_', ' ')}`"


WINDOW = Window()
