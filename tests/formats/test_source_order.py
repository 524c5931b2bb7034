"""Folders and archives give the same files, in the same order, on every system."""

import zipfile

from annotool.formats.options import ReadOptions
from annotool.formats.source import sources_at


def test_capitals_sort_first_in_a_folder(tmp_path):
    for name in ("a.txt", "B.txt", "c.txt"):
        (tmp_path / name).write_text(name)
    assert [source.stem for source in sources_at(tmp_path, ReadOptions())] == ["B", "a", "c"]


def test_members_that_differ_only_in_case_stay_apart(project, tmp_path):
    with zipfile.ZipFile(tmp_path / "texts.zip", "w") as archive:
        archive.writestr("doc.txt", "small")
        archive.writestr("Doc.txt", "capital")
    project.import_data(tmp_path / "texts.zip")
    assert [item.text for item in project.items] == ["capital", "small"]
