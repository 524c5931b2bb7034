import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotool import AnnotoolError
from annotool.formats import splitting
from annotool.formats.splitting import Dialect, split_records

CSV = Dialect(b",", quoted=True)


def records_of(data, step, dialect=CSV):
    blocks = [data[start : start + step] for start in range(0, len(data), step)]
    return [record for batch in split_records(blocks, dialect, "a.csv") for record in batch]


def parsed(data):
    rows = csv.reader(io.StringIO(data.decode(), newline=""))
    return [row for row in rows if "".join(row).strip('",\n')]


@settings(max_examples=300)
@given(st.text('a",\n', max_size=24), st.integers(1, 9))
def test_records_are_those_of_pythons_csv_reader_wherever_the_blocks_end(text, step):
    # The last quotation mark closes any cell that is open, and is mere text otherwise.
    data = f'{text}x"\n'.encode()
    assert [parsed(record) for record in records_of(data, step)] == [[row] for row in parsed(data)]


def test_a_repeated_header_is_no_record():
    dialect = Dialect(b",", True, b"id,t\n")
    assert records_of(b"1,a\nid,t\nid,u\n", 99, dialect) == [b"1,a\n", b"id,u\n"]


def test_an_open_quotation_mark_is_refused_with_its_line():
    with pytest.raises(AnnotoolError, match=r"a\.csv, line 3: A quotation mark opens"):
        records_of(b'1,"a\nb"\n2,"c\n3,d\n', 4)


def test_an_endless_record_is_refused_before_it_fills_the_memory(monkeypatch):
    monkeypatch.setattr(splitting, "_MAX_RECORD_BYTES", 10)
    with pytest.raises(AnnotoolError, match="line 2: This record has more than 10 bytes"):
        records_of(b"a\n" + b"b" * 100, 4)
