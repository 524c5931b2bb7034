import os
import re
import sys

import pytest

from annotool import Project
from annotool.model.errors import InputError
from tests.formats.saved import read, save


def test_a_file_on_its_own_holds_an_item_a_line(tmp_path):
    path = save(tmp_path, "One, two, three.\r\n\r\n  Four\u2028five, six \n", "a.txt")
    items = read(path).items
    assert list(items.ids) == ["1", "2"]
    assert items.texts == ["One, two, three.", "  Four\u2028five, six "]
    assert len(read(path, text_unit="file").items) == 1


def test_each_file_of_a_folder_is_an_item_with_its_text_untouched(tmp_path):
    for name in ("a.txt", "b.txt", "README.txt", ".hidden.txt"):
        save(tmp_path, f"Title\r\n\r\nOf {name}\n", name)
    items = read(tmp_path).items
    assert (items.ids, items.texts[0]) == (["a", "b"], "Title\r\n\r\nOf a.txt\n")


def sorted_by_class(folder):
    for name in ("pos/1.txt", "neg/1.txt", "neg/2.txt"):
        save(folder, name[::-1], name)
    return folder


def test_folder_names_stay_out_of_ids_and_packages(tmp_path, project):
    project.import_data(sorted_by_class(tmp_path / "texts"))
    ids = list(project.items.ids)
    assert all(re.fullmatch("[12]-[0-9a-f]{8}", id) for id in ids)
    assert sorted(project.items.fields["file"]) == ["neg/1.txt", "neg/2.txt", "pos/1.txt"]
    project.import_data(tmp_path / "texts")
    assert list(project.items.ids) == ids
    project.setup.add_task("tone", labels=["good", "bad"])
    project.team.pack("Bo", tmp_path / "Bo.annotool")
    with Project.open(tmp_path / "Bo.annotool") as package:
        assert (sorted(package.items.ids), dict(package.items.fields)) == (ids, {})


def test_a_project_with_paths_for_ids_keeps_them(tmp_path, project):
    old = ["neg/1.txt", "neg/2.txt", "pos/1.txt"]
    project.import_data(save(tmp_path, "id,text\n" + "".join(f"{id},{id[::-1]}\n" for id in old)))
    project.import_data(sorted_by_class(tmp_path / "texts"))
    assert list(project.items.ids) == old


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems allow no such names")
def test_file_names_that_are_not_utf8(tmp_path, project):
    name = os.fsdecode(b"caf\xe9")
    project.import_data(save(tmp_path, "item,label\n1,x\n", f"{name}.csv"), task="a")
    save(tmp_path, "Paris", f"brat/{name}/{name}.txt")
    save(tmp_path, "T1\tLOC 0 5\tParis", f"brat/{name}/{name}.ann")
    project.import_data(tmp_path / "brat", task="b")
    assert (project.annotators, list(project.items.ids)) == (["caf\\xe9"], ["1", "caf\\xe9"])


@pytest.mark.parametrize(
    ("name", "content", "format"),
    [
        ("talk.TextGrid", 'File type = "ooTextFile"\nObject class = "TextGrid"\n', "Praat"),
        ("talk.txt", '<?xml version="1.0"?>\n<a>b</a>\n', "XML"),
        ("talk.xml", "<a>b</a>\n", "XML"),
    ],
)
def test_markup_is_not_taken_for_lines_of_text(tmp_path, name, content, format):
    path = save(tmp_path, content, name)
    for as_ in (None, "labels"):
        with pytest.raises(InputError, match=f"{format} files are not read"):
            read(path, as_=as_)
    assert read(path, format="text").items.texts == content.splitlines()


def test_a_table_saved_as_unicode_text_is_a_table(tmp_path):
    path = save(tmp_path, "id\tA\tB\r\n1\tx\ty\r\n".encode("utf-16"), "a.txt")
    assert read(path).annotators == ["A", "B"]


def test_ascii_is_not_taken_for_an_encoding_within_it(tmp_path):
    assert read(save(tmp_path, "Code +AGEAYgBj- sent", "a.txt")).items.texts == [
        "Code +AGEAYgBj- sent"
    ]
