import sqlite3
from contextlib import closing

import pytest

from annotool import Project
from annotool.model.errors import InputError
from annotool.model.items import Items
from tests.projects import answers_of, store, task_of

FIELDS = {
    "history": ["MARIA SILVA marked this wrong in the pilot and we talked about it", "none"],
    "assigned_to": ["Tom Okafor", None],
    "first_name": [None, "maria"],
    "log": [{"events": ["opened\nMaría Silva"]}, None],
    "remark": [None, "这是王小明标注的句子"],
    "source": ["news", "blog"],
    "year": [2020, 2021],
}


@pytest.fixture
def study(project):
    items = Items(["1", "2"], ["good film", "bad film"], FIELDS)
    rows = [("1", "Maria Silva", "x"), ("2", "Tom Okafor", "x"), ("2", "王小明", "x")]
    store(project, answers_of(task_of(labels="x"), rows, items))
    project.setup.rename_annotator("Tom Okafor", "coder2")
    return project


def exported_fields(project, tmp_path, **options):
    path = tmp_path / "public.csv"
    result = project.export(path, pseudonyms=True, with_text=True, force=True, **options)
    header = path.read_text(encoding="utf-8-sig").splitlines()[0].split(",")
    return {*header} & {*FIELDS}, [notice.code for notice in result.notices]


def test_no_field_holds_a_present_or_former_name(study, tmp_path):
    assert exported_fields(study, tmp_path) == ({"source", "year"}, ["identifying_columns"])


def test_without_a_record_of_former_names_hidden_text_fields_stay_out(study, tmp_path):
    with closing(sqlite3.connect(study.location, isolation_level=None)) as connection:
        connection.execute("UPDATE project SET first_format = '0001'")
        connection.execute("DELETE FROM former_annotator_name")
    upgraded = Project.open(study.location)
    fields, codes = exported_fields(upgraded, tmp_path)
    assert fields == {"year"}
    assert "former_names_unknown" in codes
    assert exported_fields(upgraded, tmp_path, keep_fields=["source"])[0] == {"source", "year"}


def test_fields_to_keep_must_exist_and_apply(study, tmp_path):
    with pytest.raises(InputError) as unknown:
        exported_fields(study, tmp_path, keep_fields=["sauce"])
    with pytest.raises(InputError) as unused:
        study.export(tmp_path / "a.csv", keep_fields=["source"])
    assert (unknown.value.code, unused.value.code) == ("unknown_field", "keep_fields_unused")


def test_a_name_in_the_data_itself_is_pointed_out(project, tmp_path):
    rows = [
        ("1", "Maria", "Signed, Maria."),
        ("maria/2", "Maria", "Two."),
        ("3", "Maria", "Three."),
    ]
    store(project, answers_of(task_of("text"), rows))
    [notice] = project.export(tmp_path / "a.csv", pseudonyms=True).notices
    assert notice.code == "name_in_data"
    assert notice.message.endswith("'1', 'maria/2'.")
