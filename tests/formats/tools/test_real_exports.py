"""The counts are those that each folder's SOURCE.md states."""

import re
from collections import Counter

import pytest

from tests.projects import rows_of


@pytest.fixture(params=["folder", "files"])
def imported(request, project, shared_data):
    """Import a data set as its folder, or as the files in it."""

    def run(name, **options):
        folder = shared_data / "agreement" / name
        notes = ("SOURCE.md", "expected.json")
        files = sorted(p for p in folder.rglob("*") if p.is_file() and p.name not in notes)
        return project.import_data(*([folder] if request.param == "folder" else files), **options)

    return run


def sizes(project, task=None):
    """Items with an answer, annotators, and answers with skips."""
    rows = rows_of(project.answers(task))
    return len({row[0] for row in rows}), len({row[1] for row in rows}), len(rows)


def spans_by_annotator(answers):
    return Counter(who for _, who, spans in rows_of(answers) for _ in spans)


def test_doccano_multilabel(imported, project):
    result = imported("export-doccano-fr-multilabel", empty_lists="answer")
    votes = Counter(item for item, _, _ in rows_of(project.answers()))
    assert sizes(project)[:2] == (599, 5)
    assert Counter(votes.values())[5] == 398
    assert len(project.task().labels) == 36
    assert sum(result.account[fate] for fate in ("kept", "duplicate", "replaced")) == 2199


def test_doccano_multilabel_without_its_empty_lists(imported):
    result = imported("export-doccano-fr-multilabel", empty_lists="unseen")
    assert result.left_out == {"records without labels": 98 + 23}


def test_doccano_legacy(imported, project):
    imported("export-doccano-spans-legacy")
    assert sizes(project) == (16 + 15, 3, 93)
    assert spans_by_annotator(project.answers()) == {"1": 194 + 257, "2": 187 + 228, "3": 187 + 246}


def test_label_studio_choices(imported, project):
    imported("export-labelstudio-choices")
    assert (project.task().kind, sizes(project)) == ("category", (6, 1, 6))


def test_label_studio_csv(imported, project):
    imported("export-labelstudio-csv")
    assert sizes(project) == (20, 3, 60)
    assert ("img_201.jpg", "w2", "Trucks") in rows_of(project.answers())


def test_label_studio_leoka(imported, project):
    result = imported("export-labelstudio-leoka")
    # One annotator has two annotations of one task, and the earlier is history.
    assert sizes(project, "label") == sizes(project, "Category") == (30, 3, 88 - 1)
    history = (
        revision for item in project.items.ids for revision in project.history(item, "label")
    )
    assert sum(len(revision.answer.value) for revision in history) == 711
    assert result.left_out["drafts"] > 0


def test_prodigy_explosion(imported, project):
    imported("export-prodigy-explosion")
    found = {task.name: (task.kind, sizes(project, task.name)) for task in project.tasks}
    assert found == {
        "DOCUMENTATION": ("category", (100, 1, 100)),
        "spans": ("spans", (40, 1, 40)),
        "choice": ("category", (30, 1, 30)),
    }


def test_prodigy_multi(imported, project):
    result = imported("export-prodigy-multi")
    assert (project.task("choice").kind, sizes(project, "choice")) == ("multilabel", (10, 4, 40))
    # Among the highlights are some spans that the annotators marked and labelled.
    assert result.left_out == {"highlights of patterns": 1067}
    assert project.task("spans").label_names == ("Application area", "Dosage")
    assert project.annotators == ["w1", "w2", "w3", "w4"]


def test_webanno(imported, project):
    imported("export-webanno-curiam")
    assert sizes(project) == (3, 2, 6)
    assert len(project.task().labels) == 9
    labelled = Counter()
    for item, who, spans in rows_of(project.answers()):
        tokens = re.finditer(r"\S+", project.item(item).text)
        covered = {point for start, end, _ in spans for point in range(start, end)}
        labelled[who] += sum(token.start() in covered for token in tokens)
    assert labelled == {"w1": 4616, "w2": 4275}


def test_brat(imported, project):
    imported("spans-es-brat-bratiaa")
    assert sizes(project) == (7, 4, 28)
    assert spans_by_annotator(project.answers()).total() == 1567
    assert len(project.task().labels) == 4
