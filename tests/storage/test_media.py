"""Audio and pictures in a project, from their import to their export."""

import shutil
from pathlib import Path

import polars as pl
import pytest
from sqlalchemy import update

import annotool
from annotool import Project
from annotool.model.errors import InputError, ProjectError
from annotool.model.media import Media
from annotool.storage import media, tables
from tests.media import write_clip, write_picture

FILES = ["tabby/tabby_1.jpg", "tabby/tabby_2.wav", "beagle/beagle_1.png", "beagle/beagle_2.opus"]


@pytest.fixture
def pets(tmp_path):
    for number, name in enumerate(FILES):
        write = write_clip if "_2" in name else write_picture
        write(tmp_path / "pets" / name, 50 + 50 * number)
    return tmp_path / "pets"


def table(folder, text, name="list.csv"):
    (folder / name).write_text(text)
    return folder / name


def stored(project):
    with project.database.read() as tx:
        return media.digests(tx)


def by_file(project):
    return {item.fields["file"]: item for item in project.items}


def refusal(project, *sources, **options):
    before = len(project.items), stored(project)
    with pytest.raises(InputError) as raised:
        project.import_data(*sources, **options)
    assert (len(project.items), stored(project)) == before
    return raised.value


def test_a_folder_is_stored_once_per_content_from_wherever_it_comes(project, pets):
    shutil.copy(pets / FILES[0], pets / "beagle")
    assert project.import_data(pets).items.new == 5
    assert len(stored(project)) == 4
    assert by_file(project)[FILES[2]].fields["folder"] == "beagle"
    for again in (pets, pets / FILES[1], shutil.make_archive(pets, "zip", pets)):
        assert project.import_data(again).summary.startswith("Nothing new")


@pytest.mark.parametrize("source", ["folder", "paths", "ids"])
def test_no_name_or_tag_reaches_a_package(project, pets, tmp_path, source):
    rows = {
        "paths": "path\n" + "\n".join(name.replace("/", "\\") for name in FILES),
        "ids": "id,clip\n" + "\n".join(f"{name[:5]}-{n},{name}" for n, name in enumerate(FILES)),
    }
    project.import_data(table(pets, rows[source]) if source in rows else pets)
    project.setup.add_task("animal", labels=["cat", "dog"])
    own = [by_file(project)[name] for name in FILES[1:3]]
    project.team.assign(["ana"], items=[item.id for item in own], per_item=1)
    packed = project.team.pack("ana", tmp_path / "ana.annotool")
    assert "MB" in packed.contents.caption
    for word in (b"tabby", b"beagl", b"kitten", b"pets"):
        assert word not in packed.path.read_bytes()
    with Project.open(packed.path) as package:
        assert stored(package) == {Media.of(item.fields["media"]).digest for item in own}
        assert package.safety.check().sound


def test_a_transcript_beside_a_clip_stays_out_of_a_package(project, pets, tmp_path):
    project.import_data(table(pets, f"path,sentence\n{FILES[1]},The cat says meow\n"))
    project.setup.add_task("words", kind="text")
    assert b"meow" not in project.team.pack("ana", tmp_path / "ana.annotool").path.read_bytes()


def test_missing_and_unreadable_files_are_named(project, pets):
    error = refusal(project, table(pets, f"path\n{FILES[0]}\ngone.png\n"))
    assert (error.code, "gone.png" in str(error)) == ("media_missing", True)
    assert [choice.options for choice in error.choices] == [{"media_folder": ""}]
    for name in ("a.png", "b.m4a"):
        (pets / name).write_text("not media")
    error = refusal(project, pets / "tabby", pets / "a.png", pets / "b.m4a")
    assert (Path(error.file).name, "b.m4a" in str(error)) == ("a.png", True)


def test_a_table_reaches_no_file_outside_its_folder_unasked(project, pets):
    for path in (f"../{FILES[0]}", pets / FILES[0]):
        listing = table(pets / "beagle", f"path\n{path}\n")
        assert refusal(project, listing).code == "media_outside"
    assert project.import_data(listing, media_folder=pets).items.new == 1


def test_changed_media_never_come_under_an_old_answer(project, pets):
    listing = table(pets, f"id,photo,annotator,label\n7,{FILES[0]},ana,cat\n")
    project.import_data(listing)
    project.import_data(pets / FILES[2])
    write_picture(pets / FILES[0], 1)
    assert refusal(project, listing, join="id").code == "item_answered"
    write_picture(pets / FILES[2], 2)
    again = project.import_data(pets / FILES[2])
    assert (again.items.new, [n.code for n in again.notices]) == (1, ["other_media"])


def test_answers_to_media_that_were_replaced_meanwhile_do_not_count(project, pets, tmp_path):
    listing = table(pets, f"id,photo\n7,{FILES[0]}\n")
    project.import_data(listing)
    project.setup.add_task("animal", labels=["cat", "dog"])
    path = project.team.pack("ana", tmp_path / "ana.annotool").path
    with Project.open(path) as package:
        package.desk("ana").answer("cat")
    write_picture(pets / FILES[0], 1)
    project.import_data(listing, join="id")
    project.team.merge(path)
    assert len(project.answers()) == 0


def test_copy_merge_undo_and_check_hold(project, pets, tmp_path):
    project.import_data(pets / "tabby", as_="labels")
    project.safety.copy(tmp_path / "copy.annotool")
    with Project.open(tmp_path / "copy.annotool") as copy:
        assert stored(copy) == stored(project)
        copy.import_data(pets / "beagle", as_="labels")
    project.team.merge(tmp_path / "copy.annotool")
    assert len(stored(project)) == 4
    project.undo(project.log().operations[0].id)
    assert project.safety.check().sound
    reference = project.items_by_index[0].fields["media"]
    with project.database.write() as tx:
        tx.execute(update(tables.media).values(content=b"other"))
    assert project.safety.check().faults == ["4 clips or pictures are missing or damaged."]
    with pytest.raises(ProjectError):
        project.media(reference)


def test_gold_is_scored_by_file_name_and_exported_with_its_files(project, pets, tmp_path):
    project.import_data(pets, as_="gold")
    project.gold.freeze("v1")
    names = [f"/data/{FILES[0]}", "tabby_2", "beagle_1.png", FILES[3].replace("/", "\\")]
    rows = zip(names, ["tabby", "tabby", "beagle", "tabby"], strict=True)
    system = table(tmp_path, "file,label\n" + "\n".join(map(",".join, rows)), "system.csv")
    export = project.gold.export("v1", tmp_path / "out" / "gold.csv", with_media=True)
    assert len(list(export.media.iterdir())) == 4
    for result in (project.score(system), annotool.score(export.path, system)):
        assert result.to_json()["systems"][0]["measures"]["accuracy"]["value"] == 0.75
    with Project.create(tmp_path / "other.annotool") as other:
        other.import_data(export.path, as_="gold")
        assert stored(other) == stored(project)
        assert by_file(other)[FILES[0]].id == by_file(project)[FILES[0]].id


def test_a_hugging_face_dataset_holds_its_pictures(project, pets, tmp_path):
    project.import_data(pets / FILES[0], pets / FILES[2], as_="gold")
    project.gold.freeze("v1")
    project.gold.export("v1", tmp_path / "set", format="huggingface", with_media=True)
    row = pl.read_parquet(tmp_path / "set" / "train.parquet").row(0, named=True)
    assert row["media"]["bytes"] == project.media(by_file(project)[row["file"]].fields["media"])


def test_answers_join_items_by_file_name_without_the_files(project, pets, tmp_path):
    project.import_data(pets)
    rows = "".join(f"{Path(name).name},{name[:5]},tabby\n" for name in FILES)
    answers = table(tmp_path, "photo,ana,bo\n" + rows)
    assert annotool.agree(answers).to_json()["counts"]["items"] == 4
    assert project.import_data(answers).summary == "Added 8 answers."


def test_a_screenshot_among_tables_is_no_item(project, tmp_path):
    write_picture(tmp_path / "data" / "screenshot.png")
    project.import_data(table(tmp_path / "data", "id,text\n1,Hello there\n").parent)
    assert (list(project.items.ids), project.has_media) == (["1"], False)


def test_the_one_column_beside_the_paths_holds_the_gold(project, pets):
    rows = "".join(
        f"{name}\tthis is what the pet number {n} says\n" for n, name in enumerate(FILES)
    )
    added = project.import_data(table(pets, rows, "truth.txt"), as_="gold")
    assert (project.task().kind, added.summary) == ("text", "Added 4 items, 4 gold values.")


def test_exported_answers_name_their_files_and_come_back(project, pets, tmp_path):
    project.import_data(pets, as_="labels")
    project.export(tmp_path / "answers.csv")
    assert set(pl.read_csv(tmp_path / "answers.csv")["field:file"]) == set(FILES)
    again = project.import_data(tmp_path / "answers.csv")
    assert again.summary.startswith("Nothing new")


def test_media_are_read_only_into_a_project(pets):
    with pytest.raises(InputError) as raised:
        annotool.agree(pets)
    assert raised.value.code == "media_need_project"


def test_the_hash_of_a_version_covers_its_media(pets, tmp_path):
    def frozen(name, shade):
        write_picture(pets / FILES[0], shade)
        with Project.create(tmp_path / f"{name}.annotool") as project:
            project.import_data(table(pets, f"id,photo,label\n7,{FILES[0]},cat\n"), as_="gold")
            project.gold.freeze("v1")
            return project.gold.version("v1").info.hash

    assert frozen("a", 0) == frozen("b", 0) != frozen("c", 200)
