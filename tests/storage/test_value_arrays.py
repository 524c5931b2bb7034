import json

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from annotool.model.answers import in_use
from annotool.storage.value_arrays import ValueArray, json_entries

texts = st.text('"\\,[]{}ř\n', max_size=5)
entries = st.recursive(
    texts | st.integers(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=2),
    max_leaves=5,
)


@given(st.lists(st.tuples(entries, st.booleans()), max_size=5))
def test_the_chosen_entries_are_those_that_json_finds(pairs):
    array = json.dumps([entry for entry, _ in pairs], ensure_ascii=False).encode()
    rows = np.flatnonzero([chosen for _, chosen in pairs])
    assert json.loads(json_entries(array, rows)) == [entry for entry, chosen in pairs if chosen]


def test_a_few_values_in_use_are_decoded_without_the_others():
    decoded = []

    def decode(array):
        decoded.append(array)
        return json.loads(array)

    values = ValueArray(lambda: json.dumps(list("abcdefgh")).encode(), decode, 8)
    used, codes = in_use(values, np.array([6, -1, 2, 6]))
    assert (used, codes.tolist(), decoded) == (["c", "g"], [1, -1, 0, 1], [b'[ "c", "g"]'])
    assert in_use(values, np.arange(7))[0] == list("abcdefg")
