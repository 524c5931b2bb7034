"""Scoring in one line, and small projects with a frozen gold version of each kind."""

import annotool
from annotool.model.items import Items
from tests.projects import answers_of, store, task_of


def scored(gold, system=None, **options):
    systems = [] if system is None else [system]
    return annotool.score(gold, *systems, **{"intervals": False, **options}).systems[0]


def values(gold, system=None, **options):
    return {name: found.value for name, found in scored(gold, system, **options).measures.items()}


def value(measure, gold, system=None, **options):
    return values(gold, system, measures=[measure], **options)[measure]


def notices(result):
    return {notice.code: notice.message for notice in result.notices}


def written(folder, **files):
    """`gold_csv="..."` writes gold.csv. Gives the paths in order."""
    paths = [folder / ".".join(name.rsplit("_", 1)) for name in files]
    for path, content in zip(paths, files.values(), strict=True):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return paths


# For each kind: its labels, and three answers that differ.
STUDIES = {
    "category": (["NA", "=sum", "very good"], ["NA", "=sum", "very good"]),
    "multilabel": (["x", "y z"], [["x", "y z"], [], ["y z"]]),
    "rating": (["low", "fair", "good", "high"], ["low", "high", "good"]),
    "spans": (["PER", "LOC"], [[(0, 3, "PER")], [], [(0, 3, "PER"), (12, 17, "LOC")]]),
    "text": ([], ["Ana lives here now", "She moved to Paris today", "Nobody is at home now"]),
    "tokens": (
        ["N", "V_S", "-"],
        [["N", "V_S", "-", "N", "-"], ["N"] * 5, ["V_S", "-", "N", "N", "N"]],
    ),
    "preference": ([], ["A > B > C", "C > A = B", "B > C > A"]),
    "relevance": (["no", "partly", "fully"], ["fully", "no", "partly"]),
}
ITEMS = [f"i{n}" for n in range(8)]
GRAY = ITEMS[6:]


def frozen_study(project, kind):
    """Three annotators agree on six items and split on the last two, which end up gray.

    Gives each item's first answer, which is its gold value where it has one.
    """
    labels, answers = STUDIES[kind]
    fields = {
        "query_id": ["q1", "q2"] * 4,
        "doc_id": [f"d{n}" for n in range(8)],
        "source": ["mail"] * 4 + ["chat"] * 4,
    }
    items = Items(ITEMS, [f"Ana went to Paris {n}" for n in range(8)], fields)
    rows = [
        (item, annotator, answers[(n + turn * (item in GRAY)) % 3])
        for n, item in enumerate(ITEMS)
        for turn, annotator in enumerate(["ana", "ben", "chloe"])
    ]
    store(project, answers_of(task_of(kind, labels), rows, items))
    project.gold.build("unanimous")
    project.gray.mark(GRAY, reason="unclear")
    project.gold.freeze("v1")
    return {item: answer for item, annotator, answer in rows if annotator == "ana"}
