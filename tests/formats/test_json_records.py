import json
from pathlib import PurePath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotool.formats import source
from annotool.formats.json_records import json_records
from annotool.model.errors import InputError

CELLS = st.none() | st.integers() | st.floats(-1e9, 1e9) | st.text(max_size=150)
RECORDS = st.lists(st.dictionaries(st.text(max_size=3), CELLS | st.lists(CELLS, max_size=3)))


def records_in(text):
    file = source.Source(PurePath("a.json"), source.opener(text.encode()), lambda _: None, "utf-8")
    return list(json_records(file))


@given(RECORDS, st.booleans())
def test_records_are_the_same_in_every_layout(records, escaped):
    lines = [json.dumps(record, ensure_ascii=escaped) for record in records]
    assert records_in("\r\n".join(lines)) == list(enumerate(records, 1))
    assert records_in(",\n".join(lines)) == list(enumerate(records, 1))
    assert records_in("[\n" + ",\n".join(lines) + "\n]") == list(enumerate(records, 2))
    for indent in None, 1:
        found = records_in(json.dumps(records, indent=indent, ensure_ascii=escaped))
        assert [record for _, record in found] == records


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"a": 1}\n' * 40 + '\n{"a": oops}\n' + '{"a": 1}\n' * 40, "line 42: This is not JSON"),
        ('[{"a": 1},\n{"a": 2}', "line 2: The JSON array never ends"),
        ('[{"a": 1},\n{"a": "cut', "line 2: This is not JSON"),
        ('[{"a": 1}] {"a": 2}', "line 1: Something follows"),
    ],
)
def test_a_fault_has_its_line(text, message):
    with pytest.raises(InputError, match=message):
        records_in(text)
