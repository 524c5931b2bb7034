import zipfile

import pytest

from annotool.formats.detect import read_sources
from annotool.formats.options import ReadOptions
from annotool.model.errors import InputError
from annotool.model.values import Relation, Span
from tests.formats.tools.readings import EXAMPLES, only_task, tasks_of


def row(number, text="a", **lists):
    return {"id": number, "text": text, **lists}


def test_files_are_annotators_and_are_joined_on_their_text(read):
    ann = [row(1, "a", label=["x"]), row(2, "b", label=["y"])]
    bob = [row(1, "b", label=["y"]), row(2, "a", label=["x"])]
    reading = read({"ann.jsonl": ann, "bob.jsonl": bob})
    texts = dict(zip(reading.items.ids, reading.items.texts, strict=True))
    labelled = {(texts[item], who, label) for item, who, label in only_task(reading)}
    assert labelled == {(t, who, label) for t, label in ("ax", "by") for who in ("ann", "bob")}


def test_a_zip_reads_like_its_folder(tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for path in (EXAMPLES / "doccano").iterdir():
            archive.write(path, path.name)
    zipped, loose = (
        read_sources([p], ReadOptions()) for p in (archive.filename, EXAMPLES / "doccano")
    )
    assert only_task(zipped) == only_task(loose)


def test_files_of_one_name_go_by_their_folders(read):
    files = {f"{name}/admin.jsonl": [row(1, label=["x"])] for name in ("ann", "bob")}
    assert only_task(read(files)) == {("1", "ann", "x"), ("1", "bob", "x")}


def test_an_empty_list_is_asked_about_where_it_could_be_an_answer(read):
    files = {"ann.jsonl": [row(1, label=["x", "y"]), row(2, "b", label=[])]}
    with pytest.raises(InputError, match=r"line 2: .* never saw the item"):
        read(files)
    assert ("2", "ann", ()) in only_task(read(files, empty_lists="answer"))
    unseen = read(files, empty_lists="unseen")
    assert only_task(unseen) == {("1", "ann", ("x", "y"))}
    assert unseen.account.left_out == {"records without labels": 1}
    files["ann.jsonl"][0]["label"] = ["x"]
    assert only_task(read(files)) == {("1", "ann", "x")}


@pytest.mark.parametrize(
    "lists",
    [
        {"label": [[3, 8, "LOC"]]},
        {"labels": [[3, 8, "LOC"]]},
        # Labels that were uploaded with the texts keep the code points that Python gave them.
        {"label": [[2, 7, "LOC"]]},
        {"entities": [{"id": 1, "start_offset": 3, "end_offset": 8, "label": "LOC"}]},
    ],
)
def test_offsets_are_utf16_unless_that_would_cut_words(read, lists):
    reading = read({"ann.jsonl": [row(1, "👍 Paris calls", **lists)]})
    assert only_task(reading) == {("1", "ann", ((2, 7, "LOC"),))}


def test_intents_and_slots_are_two_tasks(read):
    rows = [row(1, "to Rome", cats=["go"], entities=[[3, 7, "LOC"]])]
    reading = read({"ann.jsonl": [*rows, row(2, "hi", cats=["greet"], entities=[])]})
    assert tasks_of(reading.answers) == {
        "cats": ("category", {("1", "ann", "go"), ("2", "ann", "greet")}),
        "entities": ("spans", {("1", "ann", ((3, 7, "LOC"),)), ("2", "ann", ())}),
    }


def test_relations_join_entities_by_their_ids(read):
    entities = [
        {"id": 7, "label": "PER", "start_offset": 0, "end_offset": 3},
        {"id": 8, "label": "LOC", "start_offset": 7, "end_offset": 11},
    ]
    relations = [{"id": n, "from_id": 7, "to_id": n, "type": "in"} for n in (8, 9)]
    reading = read({"ann.jsonl": [row(1, "Ada in Rome", entities=entities, relations=relations)]})
    rome = Span(7, 11, "LOC")
    ada = Span(0, 3, "PER", relations=[Relation("in", rome)])
    assert list(tasks_of(reading.answers).values()) == [("spans", {("1", "ann", (ada, rome))})]
    assert reading.account.left_out == {"relations that do not join two spans": 1}


def test_sequence_to_sequence_gives_written_answers(read):
    rows = [row(1, label=["Il fait beau.", "Le temps est beau."]), row(2, "b", label=[])]
    reading = read({"ann.jsonl": rows})
    assert list(tasks_of(reading.answers).values()) == [("text", {("1", "ann", "Il fait beau.")})]
    assert sum(reading.account.left_out.values()) == 2


def test_the_older_format_holds_all_users(read):
    entries = [{"label": 3, "user": 1}, {"label": 4, "user": 2}]
    rows = [row(1, annotations=entries, meta={"year": 2020}), row(2, "b", annotations=entries[:1])]
    reading = read({"all.jsonl": rows})
    expected = {("1", "1", "3"), ("1", "2", "4"), ("2", "1", "3")}
    assert list(tasks_of(reading.answers).values()) == [("category", expected)]
    assert list(reading.items.fields["year"]) == [2020, None]


def test_a_span_past_the_text_is_refused(read):
    with pytest.raises(InputError, match=r"ann\.jsonl, line 1: The 'X' span from 0 to 9"):
        read({"ann.jsonl": [row(1, label=[[0, 9, "X"]])]})


def test_exports_of_two_kinds_of_project_are_refused(read):
    files = {"ann.jsonl": [row(1, label=["x"])], "bob.jsonl": [row(1, label=[[0, 1, "X"]])]}
    with pytest.raises(InputError, match=r"bob\.jsonl, line 1: This answer is of the kind 'spans'"):
        read(files)


def test_annotations_under_other_usual_names_are_not_pooled(read):
    entries = [{"annotator": who, "start": 0, "end": 1, "label": "X"} for who in ("ann", "bob")]
    rows = only_task(read({"all.jsonl": [row(1, annotations=entries)]}))
    assert rows == {("1", who, ((0, 1, "X"),)) for who in ("ann", "bob")}
