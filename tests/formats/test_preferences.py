"""Pairwise tables, ranking tables and systems' output files."""

import pytest

import annotool
from annotool.model.errors import InputError

PAIRS = "id,prompt,response_a,response_b,judge,winner\n"


def imported(project, tmp_path, files, **options):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    project.import_data(*(tmp_path / name for name in files), **options)
    return project


def rankings(project):
    return project.answers().to_frame()["value"].to_list()


@pytest.mark.parametrize(
    "cells",
    [
        ("a", "b", "tie"),
        ("Left", "RIGHT", "equal"),
        ("response_a", "Response B", "tie (bothbad)"),
        ("A > B", "b>a", "A=B"),
    ],
)
def test_usual_words_for_the_winner(project, tmp_path, cells):
    rows = "".join(f"{n},Why?,So.,No.,ana,{cell}\n" for n, cell in enumerate(cells))
    assert rankings(imported(project, tmp_path, {"t.csv": PAIRS + rows})) == [
        *("A > B", "B > A", "A = B")
    ]


def test_zero_and_one_are_asked_about(project, tmp_path):
    files = {"t.csv": f"{PAIRS}1,Why?,So.,No.,ana,0\n2,How?,So.,No.,ana,1\n"}
    with pytest.raises(InputError) as asked:
        imported(project, tmp_path, files)
    assert [choice.options["winners"] for choice in asked.value.choices] == [("0", "1"), ("1", "0")]
    assert rankings(imported(project, tmp_path, files, winners="1,0")) == ["B > A", "A > B"]


def test_an_unknown_winner_is_named_with_its_line(project, tmp_path):
    with pytest.raises(InputError, match=r"t\.csv, line 3.*'bb'"):
        imported(project, tmp_path, {"t.csv": f"{PAIRS}1,Q,x,y,ana,a\n2,Q,x,y,ana,bb\n"})
    assert not len(project.items)


def test_one_comparison_with_its_sides_swapped_is_one_item(project, tmp_path):
    table = "id,model_a,model_b,judge,winner\n1,x,y,ana,model_a\n1,y,x,bo,model_b\n1,x,z,bo,z\n"
    answers = imported(project, tmp_path, {"t.csv": table}).answers().to_frame()
    assert answers["item"].n_unique() == 2
    assert sorted(answers.select("annotator", "value", "shown").rows()) == [
        *(("ana", "A > B", "A, B"), ("bo", "A > B", "B, A"), ("bo", "B > A", "A, B"))
    ]


@pytest.mark.parametrize(("column", "ranking"), [("rank", "C > A = B"), ("score", "A = B > C")])
def test_a_ranking_table(project, tmp_path, column, ranking):
    table = f"item,annotator,system,{column}\n1,ana,z,1\n1,ana,y,2\n1,ana,x,2\n"
    imported(project, tmp_path, {"t.csv": table}, kind="preference")
    assert (rankings(project), project.items.fields["systems"][0]) == ([ranking], ["x", "y", "z"])


def test_systems_that_are_spelled_almost_alike_are_pointed_out(tmp_path):
    (path := tmp_path / "t.csv").write_text("model_a,model_b,winner\nbig,small,a\nBig,small,b\n")
    assert "alike_systems" in [notice.code for notice in annotool.agree(path).notices]


def test_a_system_with_two_ranks_is_refused(project, tmp_path):
    table = "item,annotator,system,rank\n1,ana,x,1\n1,ana,y,2\n1,ana,x,3\n"
    with pytest.raises(InputError, match=r"line 4.*'x' came before"):
        imported(project, tmp_path, {"t.csv": table})


def test_output_files_of_lines_become_candidates(project, tmp_path):
    files = {"source.txt": "un\ndeux\n", "base.txt": "\ntwo\n", "tuned.txt": "one\ntoo\n"}
    items = imported(project, tmp_path, files, as_="outputs").items
    assert list(items.texts) == ["un", "deux"]
    assert list(items.fields["candidates"]) == [["", "one"], ["two", "too"]]
    assert list(items.fields["systems"]) == [["base", "tuned"]] * 2
    assert project.task().kind == "preference"


def test_output_tables_are_joined_by_id(project, tmp_path):
    header = "id,prompt,output\n"
    files = {"x.csv": f"{header}1,P,x1\n2,Q,x2\n", "y.csv": f"{header}2,Q,y2\n1,P,y1\n"}
    items = imported(project, tmp_path, files, as_="outputs").items
    assert list(items.fields["candidates"]) == [["x1", "y1"], ["x2", "y2"]]


@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({"source.txt": "a\nb\n", "x.txt": "a\n", "y.txt": "a\nb\n"}, "unequal_rows"),
        ({"w.txt": "a\n", "x.txt": "b\n", "y.txt": "c\n"}, "unclear_prompts"),
        ({"source.txt": "a\n", "x.txt": "b\n"}, "one_system"),
    ],
)
def test_output_files_that_do_not_fit_are_refused(project, tmp_path, files, code):
    with pytest.raises(InputError) as refused:
        imported(project, tmp_path, files, as_="outputs")
    assert refused.value.code == code
