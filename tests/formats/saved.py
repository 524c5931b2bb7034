"""Files written on the spot, and what the readers make of them."""

import json

from annotool.formats.detect import read_sources
from annotool.formats.options import ReadOptions
from tests.projects import rows_of


def save(folder, content, name="labels.csv"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def save_records(folder, rows, name="all.jsonl"):
    return save(folder, "".join(json.dumps(row) + "\n" for row in rows), name)


def read(*sources, **options):
    return read_sources(sources, ReadOptions.of(**options))


def votes(reading):
    [answers] = reading.answers
    return rows_of(answers.votes())


def codes(reading):
    return {notice.code for notice in reading.notices}
