"""What is timed: each step's command line, in a folder that holds a study's files.

A step may have several lines, of which the last is timed and the others prepare it. P stands for
the project, KIND for the task's kind, ITEM for an item's id and VALUE for its gold value.
"""

from annotool.gui.project_view import STEPS as PAGES

# Each of these makes the project that the next one starts from. Every other step starts from a
# copy of the last.
FOUNDATION = {
    "import": ["import P items.csv answers.csv --kind KIND"],
    "gold build": ["gold build P --rule majority --gray-share 0"],
    "gold freeze": ["gold freeze P v1 --split 80,10,10"],
}

_PACK = "pack P --annotator w1 -o out.annotool"
_EDIT_AND_MERGE = ["import out.annotool there.csv", "merge P out.annotool"]
_MODEL = "gold build P --rule model"
_GRAY = "gray mark P ITEM --reason unclear"
_ACCEPT = ["gold build P --rule unanimous", "gold accept P --min-confidence 0"]
_SCORE = "score P first.csv second.csv"

STEPS = {
    **FOUNDATION,
    "demo": ["demo out --no-window"],
    "import again": FOUNDATION["import"],
    "task list": ["task list P"],
    "task add": ["task add P tone --labels a,b"],
    "task set": ["task set P --name renamed"],
    "task rename-label": ["task rename-label P 'třída 1' new"],
    "task merge-labels": ["task merge-labels P 'třída 1' 'třída 2'"],
    "sample file": ["sample items.csv -n 100 -o out.csv"],
    "sample stratified": ["sample P -n 100 --method stratified --by source --name s"],
    "sample representative": ["sample items.csv -n 100 --method representative -o out.csv"],
    "assign": ["assign P --annotators A,B,C --per-item 2"],
    "assign disputed": ["assign P --annotators D --disputed"],
    "pack": [_PACK],
    "merge": [_PACK, *_EDIT_AND_MERGE],
    "merge a copy": ["copy P out.annotool", *_EDIT_AND_MERGE],
    "settle": [_PACK, "import P here.csv", *_EDIT_AND_MERGE, "settle P --keep other"],
    "status": ["status P"],
    "agree file": ["agree items.csv answers.csv --kind KIND"],
    "agree": ["agree P"],
    "agree report": ["agree P --by source --report out.html"],
    "gray mark": [_GRAY],
    "gray list": [_GRAY, "gray list P"],
    "gray clear": [_GRAY, "gray clear P ITEM"],
    "gold model": [_MODEL],
    "gold preview": ["gold preview P"],
    "gold show": ["gold show P v1"],
    "gold disputes": ["gold disputes P"],
    "gold explain": ["gold explain P ITEM"],
    "gold decide": ["gold decide P ITEM VALUE"],
    "gold accept": _ACCEPT,
    "gold reopen": ["gold decide P ITEM VALUE", "gold reopen P ITEM"],
    "gold undo": [*_ACCEPT, "gold undo P"],
    "gold list": ["gold list P"],
    "gold diff": [_MODEL, "gold freeze P v2", "gold diff P v1 v2"],
    "gold export": ["gold export P v1 -o out.jsonl --with-text --with-votes --card out.md"],
    "score file": ["score gold.csv first.csv second.csv --kind KIND"],
    "score": [_SCORE],
    "runs": [f"{_SCORE} --no-intervals", "runs P"],
    "corpus": ["corpus P"],
    "export csv": ["export P -o out.csv"],
    "export jsonl": ["export P -o out.jsonl --with-text"],
    "export conll": ["export P -o out --format conll"],
    "import jsonl": ["export P -o out.jsonl", "import out.annotool items.csv out.jsonl"],
    "check": ["check P"],
    "backup": ["backup P"],
    "restore": ["backup P", "restore P --force"],
    "copy": ["copy P out.annotool"],
    **{f"page {name}": [f"page {name} P"] for name in PAGES},
    "page score": [f"{_SCORE} --no-intervals", "page score P"],
}

_LABELLED = ("category", "multilabel", "spans")
ONLY_FOR = {
    "task rename-label": _LABELLED,
    "task merge-labels": _LABELLED,
    "export conll": ("spans",),
    # It is the same whatever the study.
    "demo": ("category",),
}
