"""The example files read as the manual says, and damaged copies of them give clear errors."""

import json
import random
import shutil

import pytest

from annotool.formats.detect import read_sources
from annotool.formats.options import ReadOptions
from annotool.model.errors import Cancelled, InputError
from tests.formats.tools.readings import EXAMPLES

# The format, and the number of items and of answers to each task.
CONTENTS = {
    "label-studio.json": ("label-studio", 4, [8, 8]),
    "label-studio.csv": ("label-studio", 4, [8]),
    "doccano": ("doccano", 3, [6]),
    "prodigy.jsonl": ("prodigy", 4, [8]),
    "brat": ("brat", 1, [2]),
    "inception": ("webanno", 1, [2]),
    "mturk.csv": ("mturk", 4, [8]),
    "conll": ("conll", 4, [8]),
    "treebank.conllu": ("conll", 1, [1]),
    "qrels": ("qrels", 6, [12]),
}
PIECES = ["", "\n", "\t", " ", "#", "-", "|", "\\", '"', ",", "[1]", "*", "0", "9" * 30, "👍", "\0"]
VALUES = [None, True, -1, 0.5, 10**30, "", "x", [], [[]], [None], [[0, 1]], {}, {"a": {}}, [{}]]
ROUNDS = 25


@pytest.mark.parametrize("name", CONTENTS)
def test_an_example_is_recognised(name):
    reading = read_sources([EXAMPLES / name], ReadOptions())
    assert (len(reading.items), list(map(len, reading.answers))) == CONTENTS[name][1:]


@pytest.mark.parametrize("name", ["label-studio.json", "brat", "inception", "mturk.csv"])
def test_reading_can_be_stopped_midway(name):
    def stop(stage, done=0, total=0):
        if stage == "Reading annotations" and 0 < done < total:
            raise Cancelled

    with pytest.raises(Cancelled):
        read_sources([EXAMPLES / name], ReadOptions(), progress=stop)


def with_text_damaged(text, draw):
    start = draw.randrange(len(text))
    return text[:start] + draw.choice(PIECES) + text[start + draw.choice([0, 1, 3, 20, 2000]) :]


def with_value_damaged(value, draw):
    """One value somewhere inside is replaced by one of another type, or goes missing."""
    if not value or not isinstance(value, dict | list) or draw.random() < 0.1:
        return draw.choice(VALUES)
    key = draw.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = with_value_damaged(value[key], draw)
    if draw.random() < 0.05:
        del value[key]
    return value


def damaged(path, draw):
    text = path.read_text(encoding="utf-8")
    if path.suffix not in (".json", ".jsonl") or draw.random() < 0.2:
        return with_text_damaged(text, draw)
    records = json.loads(text) if path.suffix == ".json" else [*map(json.loads, text.splitlines())]
    return json.dumps(with_value_damaged(records, draw))


@pytest.mark.parametrize("name", CONTENTS)
def test_damage_gives_a_reading_or_an_error_that_names_the_file(tmp_path, name):
    source, copy = EXAMPLES / name, tmp_path / name
    (shutil.copytree if source.is_dir() else shutil.copy)(source, copy)
    files = sorted(path for path in tmp_path.rglob("*") if path.is_file())
    draw, errors = random.Random(name), []
    for round in range(ROUNDS):
        path = draw.choice(files)
        whole = path.read_bytes()
        path.write_bytes(damaged(path, draw).encode())
        try:
            read_sources([copy], ReadOptions(format=CONTENTS[name][0] if round % 2 else None))
        except InputError as error:
            errors.append(str(error))
        path.write_bytes(whole)
    assert errors
    assert not [message for message in errors if name not in message]
