"""Every kind goes through files, gold and scoring with no code of its own there."""

import polars as pl
import pytest
from pytest import approx

import annotool
from annotool import Project
from annotool.kinds import KINDS
from annotool.model.items import Items
from annotool.reports.terminal import plain_text
from tests import scores
from tests.media import pixels, write_picture
from tests.projects import answers_of, rows_of, store, task_of

TABLES = ["csv", "tsv", "xlsx", "jsonl", "json", "parquet"]
CLAIMS = [("for", (0, 3), False), ("against", (4, 8), True), ("for", (12, 17), True)]
STUDIES = scores.STUDIES | {"claim": (["for", "against"], CLAIMS)}
PERFECT = {"mae": 0, "chrf": 100}
IDS = [f"i{n}" for n in range(8)]


@pytest.fixture
def study(project, kind):
    """Three annotators agree on six items, and give three different answers to the last two."""
    labels, values = STUDIES[kind]
    fields = {"query_id": ["q1", "q2"] * 4, "doc_id": IDS}
    items = Items(IDS, [f"Ana went to Paris {n}" for n in range(8)], fields)
    rows = [
        (item, annotator, values[(n + (turn if n >= 6 else 0)) % 3])
        for n, item in enumerate(IDS)
        for turn, annotator in enumerate(["ana", "ben", "chloe"])
    ]
    store(project, answers_of(task_of(kind, labels), rows, items))
    return project


@pytest.fixture
def frozen(study, kind):
    study.gold.build("unanimous")
    study.gold.decide("i6", STUDIES[kind][1][0])
    study.gray.mark(["i7"], reason="unclear")
    study.gold.freeze("v1")
    return study


def is_perfect(result):
    lead = result.headline[0]
    return result.systems[0].measures[lead].value == approx(PERFECT.get(lead, 1))


@pytest.mark.parametrize("format", TABLES)
def test_answers_come_back_from_every_table(study, kind, format, tmp_path):
    path = tmp_path / f"answers.{format}"
    study.export(path)
    with Project.create(tmp_path / "other.annotool") as other:
        other.import_data(path, labels=STUDIES[kind][0] or None)
        assert other.task().kind == kind
        assert rows_of(other.answers()) == rows_of(study.answers())


def test_a_frozen_version_holds_the_agreed_and_the_decided_values(frozen, kind):
    expected = [KINDS[kind].coerce(frozen.task(), STUDIES[kind][1][n % 3]) for n in range(7)]
    standing = frozen.gold.version("v1").standing
    assert [standing.values[code] for code in standing.value[:7]] == expected
    assert frozen.gold.card("v1")


@pytest.mark.parametrize("format", TABLES)
def test_the_exported_gold_is_a_perfect_system(frozen, kind, format, tmp_path):
    path = tmp_path / f"gold.{format}"
    frozen.gold.export("v1", path)
    for gold in frozen, path:
        result = annotool.score(gold, path, intervals=False, keep=False)
        assert result.kind == kind
        assert is_perfect(result)


def test_a_kept_run_follows_a_renamed_label(frozen, kind, tmp_path):
    frozen.gold.export("v1", path := tmp_path / "system.csv")
    frozen.score(path, intervals=False)
    if labels := STUDIES[kind][0]:
        frozen.setup.rename_label(None, labels[0], "renamed")
        frozen.gold.build("unanimous")
        frozen.gold.freeze("v2")
    result = frozen.score(intervals=False)
    assert is_perfect(result)
    assert result.signature in plain_text(result, details=True)


def test_a_picture_goes_through_a_package_to_the_exported_gold(project, kind, tmp_path):
    labels, values = STUDIES[kind]
    original = write_picture(tmp_path / "tabby.png").read_bytes()
    row = {"id": "1", "text": "Ana went to Paris 0", "query_id": "q", "doc_id": "d"}
    row["candidates"] = ["One reply", "Another", "A third"]
    project.import_data(pl.DataFrame([{**row, "photo": "tabby.png"}]), media_folder=tmp_path)
    project.setup.add_task("work", kind=kind, labels=labels)
    path = project.team.pack("ana", tmp_path / "ana.annotool").path
    assert b"tabby" not in path.read_bytes()
    with Project.open(path) as package:
        desk = package.desk("ana")
        assert (pixels(package.media(desk.item.fields["media"])) == pixels(original)).all()
        desk.answer({"work": values[0]})
    project.team.merge(path)
    project.gold.build("majority", min_votes=1)
    project.gold.freeze("v1")
    project.gold.export("v1", tmp_path / "gold.csv", with_media=True)
    exported = tmp_path / pl.read_csv(tmp_path / "gold.csv")["media"][0]
    assert (pixels(exported.read_bytes()) == pixels(original)).all()
