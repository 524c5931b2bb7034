import numpy as np
import pytest
from sqlalchemy import update

from annotool import Span
from annotool.model.errors import ProjectError
from annotool.model.gold import Status
from annotool.storage import gold_builds, tasks
from annotool.storage.blobs import compress
from annotool.storage.decisions import add_gold
from annotool.storage.tables import gold_part
from tests.golds import standing_of, voted
from tests.projects import task_of


def imported(project, values):
    with project.database.write() as tx:
        return add_gold(tx, tasks.read(tx), np.arange(len(values)), values, "gold.csv")


def test_importing_the_same_gold_again_changes_nothing(project):
    voted(project, {"a": "xy", "b": "xy"})
    assert imported(project, "xy") == (2, 0, 0, 0)
    assert imported(project, "xy") == (0, 0, 2, 0)
    assert imported(project, "xz") == (0, 1, 1, 0)
    assert standing_of(project) == {"a": ("imported", "x"), "b": ("imported", "z")}


def test_a_persons_decision_outranks_any_import(project):
    voted(project, {"a": "xy", "b": "xy"})
    project.gold.decide("a", "z")
    project.gray.mark("b")
    assert imported(project, "xy").overruled == 2
    assert standing_of(project) == {"a": ("decided", "z"), "b": ("marked",)}
    project.gray.clear("b")
    assert standing_of(project)["b"] == ("imported", "y")


def test_decisions_on_spans_are_stored_with_their_gray_regions(project):
    ann, bob = Span(0, 3, "PER"), Span(8, 11, "PER")
    task, texts = task_of("spans", ["PER"]), ["Ann met Bob"]
    gold = voted(project, {"a": [[ann, bob], []]}, task, texts=texts).gold
    gold.build("majority")
    gold.settle("a", "0-3", take=1)
    gold.settle("a", "8-11", gray=True)
    voted(project, {"a": [[bob], []]}, task, texts=texts)
    assert [dispute.stale for dispute in gold.explain("a").disputes] == [True, False]
    gold.freeze("v1")
    [entry] = gold.version()
    assert (entry.value, entry.gray_regions) == ((ann,), (Span(8, 11, "GRAY_REGION"),))


def test_imported_gold_never_goes_stale(project):
    imported(voted(project, {"a": "x"}), "x")
    assert not voted(project, {"a": "yy"}).gold.explain("a").stale


def test_the_current_standing_covers_items_that_came_after_the_build(project):
    voted(project, {"a": "xx", "b": "xx"}).gold.build()
    voted(project, {"c": "y"}).gray.mark(["b", "c"])
    with project.database.read() as tx:
        standing = gold_builds.current_standing(tx, tasks.read(tx))
    assert standing.has(Status.GOLD).tolist() == [True, False, False]
    assert standing.has(Status.GRAY).tolist() == [False, True, True]


@pytest.mark.parametrize("packed", [b"not packed", compress(b"[]")])
def test_a_version_that_was_tampered_with_is_refused(project, packed):
    voted(project, {"a": "xx"}).gold.freeze("v1")
    with project.database.write() as tx:
        tx.execute(update(gold_part).values(packed=packed))
    with pytest.raises(ProjectError, match="restore"):
        project.gold.version("v1")
