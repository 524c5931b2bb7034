"""Gaps, attributes and relations, from their declaration to agreement, exports and scores."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import annotool
from annotool import AnnotoolError, Attribute, Project, Relation, RelationType, Span
from annotool.kinds import SPANS
from annotool.model.values import joined_spans, moved_spans
from tests.projects import rows_of

TEXT = "North and South\nAmerica lie near the sea."
SEA = Span(37, 40, "A place", attributes={"wiki id": "Q 1/é", "how sure": "not very"})
SOUTH = Span(10, 23, "A place", relations=[Relation("same as", SEA, directed=False)])
NORTH = Span(0, 23, "A place", [(5, 16)], {"negated": True}, [Relation("lies near", SEA)])
ANSWER = (NORTH, SOUTH, SEA)


@pytest.fixture
def study(project, tmp_path):
    (items := tmp_path / "items.jsonl").write_text(json.dumps({"id": "d", "text": TEXT}))
    project.import_data(items)
    project.setup.add_task(
        "places",
        "spans",
        ["A place"],
        attributes=[
            "negated",
            Attribute("how sure", "choice", ("very", "not very")),
            Attribute("wiki id", "text"),
        ],
        relations=["lies near", RelationType("same as", directed=False)],
    )
    project.desk(project.setup.add_annotator("ann")).answer(ANSWER)
    return project


def only_answer(project):
    [(_, _, value)] = rows_of(project.answers())
    return value


def test_cord19_gives_the_figures_that_were_counted_independently(project, command, shared_data):
    folder = shared_data / "agreement" / "relations-en-brat-cord19"
    expected = pytest.approx([0.552985, 0.197824, 0.572598], abs=5e-7)
    names = ["f_measure", "relation_f_measure", "matched_relation_f_measure"]
    measures = json.loads(command("agree", folder, "--json").stdout)["measures"]
    assert [measures[name]["value"] for name in names] == expected
    project.import_data(folder)
    measures = project.agree().measures
    assert [measures[name].value for name in names] == expected
    [system] = annotool.score(folder / "w1", folder / "w2").systems
    names = ["f1", "relation_f1", "matched_relation_f1"]
    assert [system.measures[name].value for name in names] == expected


@pytest.mark.parametrize("format", ["brat", "jsonl", "csv", "parquet", "xlsx"])
def test_an_export_reads_back_the_same(study, tmp_path, format):
    path = tmp_path / ("out" if format == "brat" else f"out.{format}")
    study.export(path, format=format)
    with Project.create(tmp_path / "again.annotool") as again:
        again.import_data(path)
        assert only_answer(again) == ANSWER


def test_a_frame_keeps_the_details(study):
    [cells] = study.answers().to_frame()["value"].to_list()
    spans = [{**cell, **json.loads(cell.pop("details"))} for cell in cells]
    assert SPANS.check(study.task(), spans) == ANSWER


def test_a_format_without_details_says_what_it_loses(study, tmp_path):
    desk = study.desk(study.setup.add_annotator("bob"))
    desk.answer([NORTH, SEA])
    result = study.export(tmp_path / "out.conll", annotators=["bob"])
    lost = {"attributes_left_out", "relations_left_out", "gaps_split"}
    assert lost <= {notice.code for notice in result.notices}


def test_answers_and_old_files_follow_renames(study, command, tmp_path):
    study.export(earlier := tmp_path / "earlier.jsonl")
    for words in (
        ("rename-attribute", "how sure", "--choice", "not very", "hardly"),
        ("rename-attribute", "how sure", "sure"),
        ("rename-attribute", "sure", "certain"),
        ("set-attribute", "certain", "--choices", "very,fairly,hardly"),
        ("rename-relation", "lies near", "near"),
        ("set-relation", "near", "--undirected"),
        ("set-attribute", "spare"),
        ("remove-attribute", "spare"),
        ("set-relation", "spare"),
        ("remove-relation", "spare"),
    ):
        listing = command("task", words[0], study.location, *words[1:]).stdout
    assert "attribute certain: very, fairly, hardly\n" in listing
    assert "spare" not in listing
    sea = SEA._replace(attributes={"wiki id": "Q 1/é", "certain": "hardly"})
    renamed = (NORTH._replace(relations=[Relation("near", SEA, directed=False)]), SOUTH, sea)
    assert only_answer(study) == renamed
    study.import_data(earlier)
    assert only_answer(study) == renamed


def test_a_package_brings_back_what_it_uses_and_follows_renames(study, command, tmp_path):
    setup, package = study.setup, tmp_path / "bob.annotool"
    for name in ("spare", "unused"):
        setup.set_relation(None, name)
    command("pack", study.location, "--annotator", setup.add_annotator("bob"), "-o", package)
    with Project.open(package) as laptop:
        laptop.desk("bob").answer([NORTH._replace(relations=[Relation("spare", SEA)]), SEA])
    for name in ("spare", "unused"):
        setup.remove_relation(None, name)
    setup.rename_attribute(None, "negated", "denied")
    command("merge", study.location, package)
    assert [each.name for each in study.task().relations] == ["lies near", "same as", "spare"]
    assert {row.value[0].attributes for row in study.answers()} == {(("denied", True),)}
    command("check", study.location)


@pytest.mark.parametrize(
    ("method", "arguments", "code"),
    [
        ("remove_attribute", ["negated"], "detail_in_use"),
        ("remove_relation", ["same as"], "detail_in_use"),
        ("set_relation", [RelationType("same as")], "detail_in_use"),
        ("set_attribute", [Attribute("how sure", "choice", ("very",))], "detail_in_use"),
        ("set_attribute", [Attribute("negated", "text")], "detail_in_use"),
        ("rename_attribute", ["negated", "wiki id"], "name_repeated"),
        ("rename_choice", ["how sure", "very", "not very"], "name_repeated"),
        ("rename_choice", ["wiki id", "a", "b"], "no_choices"),
        ("rename_relation", ["nothing", "x"], "unknown_name"),
    ],
)
def test_no_change_of_the_task_loses_a_detail(study, method, arguments, code):
    with pytest.raises(AnnotoolError) as refusal:
        getattr(study.setup, method)(None, *arguments)
    assert (refusal.value.code, only_answer(study)) == (code, ANSWER)


BARE = st.builds(Span, st.integers(0, 2), st.integers(3, 4), st.sampled_from("ABC"))


@given(
    st.lists(st.tuples(BARE, BARE, st.booleans()), max_size=3),
    st.fixed_dictionaries(dict.fromkeys("ABC", st.sampled_from("XYZ"))),
)
def test_the_quick_relabelling_equals_the_general_one(links, names):
    sources = (one._replace(relations=[Relation("r", other, way)]) for one, other, way in links)
    spans = joined_spans([*sources, *(other for _, other, _ in links)])
    expected = moved_spans(spans, lambda span: span._replace(label=names[span.label]))
    assert SPANS.relabel(spans, names) == expected
