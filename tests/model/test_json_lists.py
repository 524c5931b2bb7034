from hypothesis import given
from hypothesis import strategies as st

from annotool.model.json_lists import JsonList
from annotool.storage.bulk import json_pieces

texts = st.text('\\",[]{}\nč😀 ', max_size=6)
entries = st.recursive(texts | st.integers(-9, 99), lambda inner: st.lists(inner, max_size=3))


@given(st.lists(entries, max_size=6), st.integers(1, 20))
def test_entries_come_back_wherever_the_pieces_end(data, piece):
    content = b"".join(json_pieces(data))
    found = JsonList(lambda: (content[n : n + piece] for n in range(0, len(content), piece)))
    assert list(found) == data
    assert (found[1:4], found[::-1]) == (data[1:4], data[::-1])
