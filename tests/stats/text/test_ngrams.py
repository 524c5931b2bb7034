from collections import Counter
from functools import reduce
from itertools import chain, product
from operator import or_

from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from annotool.stats.text.edits import Alternatives
from annotool.stats.text.ngrams import count_pairs, ngram_matches
from annotool.stats.text.tokens import any_script, tokenize

text = st.text("abc", max_size=8).map(" ".join)


def ngrams(text, n):
    words = text.split()
    return Counter(tuple(words[i : i + n]) for i in range(len(words) - n + 1))


@given(st.lists(st.tuples(text, text, text), min_size=1, max_size=5))
def test_matches_are_clipped_by_the_best_reference(rows):
    system, *references = tokenize(chain(*zip(*rows, strict=True))).divided(3)
    expected = [
        [
            (ngrams(said, n) & reduce(or_, (ngrams(one, n) for one in wanted))).total()
            for n in (1, 2, 3)
        ]
        for said, *wanted in rows
    ]
    assert ngram_matches(system, references, 3).tolist() == expected


def test_long_ngrams_of_a_large_vocabulary_take_several_sorts():
    wanted = [" ".join(f"w{(row * 7 + n * n) % 5000}" for n in range(40)) for row in range(300)]
    said = [one.replace("1", "2") + " " + one[:50] for one in wanted]
    system, reference = tokenize([*said, *wanted]).divided(2)
    expected = [
        [(ngrams(a, n) & ngrams(b, n)).total() for n in range(1, 9)]
        for a, b in zip(said, wanted, strict=True)
    ]
    assert ngram_matches(system, [reference], 8).tolist() == expected


@given(st.lists(text, min_size=1, max_size=5))
def test_pairs_never_cross_texts(texts):
    tokens = tokenize(texts)
    found = {
        (tokens.vocabulary[a], tokens.vocabulary[b]): n
        for a, b, n in zip(*count_pairs(tokens), strict=True)
    }
    assert found == sum((ngrams(one, 2) for one in texts), Counter())


def test_pairs_within_a_window_are_the_same_when_counted_in_parts(monkeypatch):
    monkeypatch.setattr("annotool.stats.text.ngrams.PAIRS_PER_PART", 6)
    texts = ["a b c a b d", "", "e", "b a b a", "d c"]
    tokens = tokenize(texts)
    near = Counter(
        pair
        for one in map(str.split, texts)
        for gap in (1, 2, 3)
        for pair in zip(one, one[gap:], strict=False)
    )
    found = count_pairs(tokens, 3, lambda part: part.counts > 1)
    words = tokens.vocabulary
    assert {(words[a], words[b]): n for a, b, n in zip(*found, strict=True)} == {
        pair: n for pair, n in near.items() if n > 1
    }


def test_words_of_any_script():
    tokens = tokenize(["", "!?", "नमस्ते, दुनिया", "コーヒー2杯 snake_case ❤️"], any_script)
    assert [tokens.words(n) for n in range(4)] == [
        [],
        [],
        ["नमस्ते", "दुनिया"],
        [*"コーヒー2杯", "snake", "case"],
    ]


@given(st.lists(st.lists(text, min_size=1, max_size=3).map(tuple), min_size=1, max_size=4), text)
def test_the_nearest_wording_is_as_near_as_any(stretches, said):
    wordings = [" ".join(choice).split() for choice in product(*stretches)]
    nearest = Alternatives(tuple(stretches)).nearest(said).split()
    assert nearest in wordings
    assert Levenshtein.distance(nearest, said.split()) == min(
        Levenshtein.distance(w, said.split()) for w in wordings
    )


def test_texts_of_very_unequal_length_match_the_same_in_many_batches(monkeypatch):
    monkeypatch.setattr("annotool.stats.text.ngrams.BATCH_SIZE", 40)
    wanted = [" ".join("abc"[n * row % 3] for n in range(row**2 % 31)) for row in range(40)]
    said = wanted[7:] + wanted[:7]
    system, reference = tokenize([*said, *wanted]).divided(2)
    expected = [
        [(ngrams(a, n) & ngrams(b, n)).total() for n in (1, 2, 3)]
        for a, b in zip(said, wanted, strict=True)
    ]
    assert ngram_matches(system, [reference], 3).tolist() == expected
