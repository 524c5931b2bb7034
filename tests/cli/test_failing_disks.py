"""Real commands under a limit on the size of files, which fails writes as a full disk does."""

import subprocess
import sys

import pytest

resource = pytest.importorskip("resource")

MOST_BYTES = 200


def limited(folder, *arguments, **options):
    return subprocess.run(
        [sys.executable, "-B", "-m", "annotool", *map(str, arguments)],
        cwd=folder,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (MOST_BYTES, MOST_BYTES)),
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "full"
    folder.mkdir()
    (folder / "labels.csv").write_text("item,ana,ben\n1,x,y\n2,y,y\n")
    return folder


@pytest.mark.parametrize("name", ["out.parquet", "out.xlsx"])
def test_an_export_leaves_the_old_file(demo, folder, name):
    (folder / name).write_text("old")
    ended = limited(folder, "export", demo.location, "-o", name, "--force")
    assert ended.stderr == f"Error: {name} could not be written: File too large.\n"
    assert (folder / name).read_text() == "old"
    assert len(list(folder.iterdir())) == 2


def test_a_new_project_is_named_as_the_user_named_it_and_leaves_nothing(folder):
    ended = limited(folder, "import", "new.annotool", "labels.csv")
    assert ended.stderr.startswith("Error: new.annotool ")
    assert [path.name for path in folder.iterdir()] == ["labels.csv"]


def test_standard_output_may_be_full_too(folder):
    (folder / "out.txt").write_bytes(bytes(MOST_BYTES))
    with (folder / "out.txt").open("a") as out:
        ended = limited(folder, "agree", "labels.csv", "--json", stdout=out)
    assert ended.returncode != 0
    assert ended.stderr.startswith("Error: ")
    assert "Traceback" not in ended.stderr


def test_a_backup_never_takes_the_place_of_a_table(demo, folder, command):
    command("restore", folder / "labels.csv", demo.location, "--force", status=1)
    assert (folder / "labels.csv").read_text().startswith("item")
