"""The catalogues match the source, and the check of that can fail."""

import pytest
from babel.messages import Catalog

from scripts.translations import CODES, compiled, extract, faults, path_of, read

ADVICE = "Run scripts/translations.py, and fill in what it lists."
ITEMS = ("{count:,} item", "{count:,} items")


@pytest.fixture(scope="module")
def texts():
    return extract()


@pytest.mark.parametrize("code", CODES)
def test_every_text_has_a_translation_that_fits(code, texts):
    assert not faults(read(code), texts), ADVICE


@pytest.mark.parametrize("code", CODES)
def test_the_compiled_catalogue_is_up_to_date(code):
    assert path_of(code).with_suffix(".mo").read_bytes() == compiled(read(code)), ADVICE


def test_texts_are_found_in_the_window_and_in_an_annotators_errors(texts):
    assert "Send my answers" in texts
    assert "Write your question in the note." in texts
    assert texts[ITEMS[0]].id == ITEMS


@pytest.mark.parametrize(
    ("text", "entry", "translation", "expected"),
    [
        ("Only {name!r}", "Only {name!r}", "Jen „{name}“", []),
        ("Skip", "Skip", "", ["missing"]),
        ("Skip", "Pass", "Přeskočit", ["missing", "stale"]),
        ("Only {name}", "Only {name}", "Jen {jméno}", ["wrong placeholders"]),
        ("Only {name}", "Only {name}", "Jen {name", ["wrong placeholders"]),
        (ITEMS, ITEMS, ("{count:,} a", "{count:,} b", "{count:,} c"), []),
        (ITEMS, ITEMS, ("{count:,} a", "{count:,} b", "{count} c"), ["wrong placeholders"]),
        (ITEMS, ITEMS, ("{count:,} a", "{count:,} b"), ["wrong plural forms"]),
        (ITEMS, ITEMS, ("{count:,} a", "", "{count:,} c"), ["wrong plural forms"]),
        (ITEMS, ITEMS[0], "{count:,} a", ["missing", "stale"]),
    ],
)
def test_faults(text, entry, translation, expected):
    source, czech = Catalog(), Catalog("cs")
    source.add(text)
    czech.add(entry, translation)
    assert [line.partition(":")[0] for line in faults(czech, source)] == expected
