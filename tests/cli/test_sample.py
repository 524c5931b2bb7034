import csv
import gzip
import io
import json
import subprocess
import sys
import tracemalloc

import openpyxl
import polars as pl
import pytest

import annotool
from annotool import Project

ROWS = [[f"{n:03}", f'café {n}, "quoted"\nand a second line'] for n in range(30)]
BOTH_WAYS = pytest.mark.parametrize("method", ["random", "reservoir"])


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([["id", "text"], *rows])
    return text.getvalue()


@pytest.fixture
def texts(tmp_path):
    path = tmp_path / "texts.csv"
    path.write_bytes(table(ROWS).encode())
    return path


@BOTH_WAYS
@pytest.mark.parametrize(
    ("encoding", "dialect"),
    [("utf-8-sig", {}), ("cp1252", {"delimiter": ";"}), ("utf-8", {"delimiter": "\t"})],
)
def test_records_go_out_byte_for_byte(command, texts, method, encoding, dialect):
    texts.write_bytes(table(ROWS, **dialect).encode(encoding))
    drawn = annotool.sample(texts, 4, method)
    shown = command("sample", texts, "-n", 4, "--method", method)
    assert [[item.id, item.text] for item in drawn.items] == [ROWS[n] for n in drawn.indexes]
    assert shown.stdout_bytes == table([ROWS[n] for n in drawn.indexes], **dialect).encode(encoding)
    assert "Drew 4 of 30 items" in shown.stderr


@BOTH_WAYS
def test_a_file_its_gzip_utf_16_and_standard_input_give_one_sample(command, texts, method):
    def drawn(source, stdin=None):
        return command("sample", source, "-n", 4, "--method", method, stdin=stdin).stdout_bytes

    data = texts.read_bytes()
    packed = texts.with_suffix(".csv.gz")
    packed.write_bytes(gzip.compress(data))
    assert drawn(texts) == drawn(packed) == drawn("-", data) == drawn("-", packed.read_bytes())
    assert drawn("-", data.decode().encode("utf-16")) == drawn(texts)


@BOTH_WAYS
@pytest.mark.parametrize(
    ("name", "content", "count", "whole"),
    [
        ("a.txt", 'Well, "one\n\ntwo, 2\r\nlast', 3, 'Well, "one\ntwo, 2\r\nlast\n'),
        (
            "a.jsonl",
            '{"text":"a" , "n":1.0}\n\n{"text":"b"}\n',
            2,
            '{"text":"a" , "n":1.0}\n{"text":"b"}\n',
        ),
        (
            "a.json",
            '[{"text": "a", "n": [1]}, {"text": "b"}]',
            2,
            '[\n{"text": "a", "n": [1]},\n{"text": "b"}\n]\n',
        ),
        ("a.csv", "My texts\nid,text\n1,a\n,\nid,text\n2,b", 2, "My texts\nid,text\n1,a\n2,b\n"),
        ("a.csv", "id,text\r1,a\r2,b\r", 2, "id,text\n1,a\n2,b\n"),
        ("a.tsv", 'id\ttext\n1\t"Go" he said\n2\t5" disk\n', 2, None),
        ("a.conll", "# sent_id = a\nEU B-ORG\nis O\n\n# sent_id = b\nNo O\n\n", 2, None),
    ],
)
def test_each_format_has_its_own_records(command, tmp_path, method, name, content, count, whole):
    (tmp_path / name).write_bytes(content.encode())
    shown = command("sample", name, "-n", count, "--method", method)
    assert shown.stdout_bytes.decode() == (whole or content)
    assert f"Drew {count} of {count} items" in shown.stderr


def test_the_output_takes_the_format_of_its_name(command, texts):
    for name in ("a.xlsx", "a.parquet", "a.csv.gz", "a.jsonl"):
        assert "Saved as" in command("sample", texts, "-n", 30, "-o", name).stdout
        assert [[item.id, item.text] for item in annotool.sample(name, 30).items] == ROWS
    sheet = openpyxl.load_workbook(io.BytesIO(command("sample", "a.xlsx", "-n", 2).stdout_bytes))
    assert sheet.active.max_row == 3


def test_parquet_keeps_its_types(command):
    frame = pl.DataFrame({"n": [1, 2, 3], "tags": [["a"], [], ["b"]]})
    frame.write_parquet("in.parquet")
    command("sample", "in.parquet", "-n", 3, "-o", "out.parquet")
    assert pl.read_parquet("out.parquet").equals(frame)


def test_no_file_is_replaced_unasked_and_the_source_never(command, texts):
    command("sample", texts, "-n", 2, "-o", "a.csv")
    assert "--force" in command("sample", texts, "-n", 3, "-o", "a.csv", status=1).stderr
    command("sample", texts, "-n", 3, "-o", "a.csv", "--force")
    assert (
        "its source" in command("sample", texts, "-n", 3, "-o", texts, "--force", status=1).stderr
    )
    assert "--into" in command("sample", texts, "-n", 3, "-o", "p.annotool", status=1).stderr


def test_streams_without_ids_add_to_a_project_without_touching_each_other(command):
    words = ("sample", "-", "-n", 3, "--method", "reservoir", "--into", "p.annotool")
    for lines in ("a\nb\nb\n", "c\nd\ne\n", "c\nd\ne\n"):
        command(*words, stdin=lines)
    with Project.open("p.annotool") as project:
        assert project.items.texts == ["a", "b", "b", "c", "d", "e"]
        assert project.samples.names == ["sample-1", "sample-2"]


def test_a_projects_samples_are_kept_left_out_listed_and_removed(command, texts):
    def drawn(*words):
        return json.loads(command("sample", "p.annotool", "--json", *words).stdout)

    command("sample", texts, "-n", 30, "--into", "p.annotool", "--name", "all")
    pilot = drawn("-n", 20, "--name", "pilot")["items"]
    rest = drawn("-n", 10, "--name", "rest", "--exclude", "pilot")["items"]
    assert sorted(item["id"] for item in pilot + rest) == [row[0] for row in ROWS]
    assert drawn("-n", 5, "--preview")["name"] is None
    assert [entry["name"] for entry in drawn("--remove", "all")["samples"]] == ["pilot", "rest"]
    assert "random, exclude pilot, seed 0" in command("sample", "p.annotool", "--list").stdout
    assert command("sample", "p.annotool", "-n", 1).stdout.startswith("item,text\n")


def test_the_report_compares_the_sample_with_its_population(command, texts, tmp_path):
    command("sample", texts, "-n", 5, "--report", "r.html")
    assert "Shares by length" in (tmp_path / "r.html").read_text(encoding="utf-8")


@BOTH_WAYS
@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"\n\n", "no items to draw from"),
        ("a.csv", b"id,text\n", "no items to draw from"),
        ("a.csv", b'id,text\n1,a\n2,"b\n3,c\n', "line 3: A quotation mark opens"),
        ("a.txt.gz", gzip.compress(b"a\nb\n", mtime=0)[:-6], "not a whole gzip file"),
    ],
)
def test_a_bad_file_gets_a_message(command, tmp_path, method, name, content, message):
    (tmp_path / name).write_bytes(content)
    assert message in command("sample", name, "-n", 1, "--method", method, status=1).stderr


def test_a_reservoir_holds_no_more_of_a_long_file_than_of_a_short_one(tmp_path):
    peaks = []
    for lines in (100_000, 1_000_000):
        (tmp_path / "a.txt").write_bytes(b"a line of some length\n" * lines)
        tracemalloc.start()
        assert annotool.sample("a.txt", 100, "reservoir").population == lines
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


def test_a_closed_pipe_ends_the_command_quietly(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"a line\n" * 10)
    words = [
        sys.executable,
        "-m",
        "annotool",
        "sample",
        "a.txt",
        "-n",
        "5",
        "--method",
        "reservoir",
    ]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
