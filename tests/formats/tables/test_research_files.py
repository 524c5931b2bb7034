"""Simulated votes, saved in the layouts that research data sets have, come back as they were."""

import csv
import json
import random
from collections import Counter
from statistics import mean, mode

import pytest

import annotool
from annotool.model.errors import InputError
from tests.formats.saved import read, save, save_records
from tests.projects import rows_of

CHANCE = random.Random(0)
SCALE = range(5)
VOTES = [
    [min(4, max(0, n % 5 + CHANCE.choice([-1, 0, 0, 1]))) for _ in range(3)] for n in range(40)
]
TEXTS = [f"This is the sentence number {n}." for n in range(len(VOTES))]
PEOPLE = [CHANCE.sample([f"W{n}X" for n in range(12)], 3) for _ in VOTES]
ITEMS = list(zip(range(len(VOTES)), TEXTS, VOTES, PEOPLE, strict=True))
ANSWERS = [
    (n, t, v, p) for n, t, votes, people in ITEMS for v, p in zip(votes, people, strict=True)
]
CHECKS = [
    [{"annotator": who, "stars": vote} for who, vote in zip(p, v, strict=True)]
    for _, _, v, p in ITEMS
]

SETTLED = {
    "answers under other names too": (
        "id,worker,stars,stars_in_words",
        [[n, p, v, "abcde"[v]] for n, _, v, p in ANSWERS],
    ),
    "answers rescaled for each worker": (
        "id,worker,stars,adjusted",
        [[n, f"w{k}", v[k], (v[k] - k) / 7] for n, _, v, _ in ITEMS for k in range(3)],
    ),
    "z-scores beside the ratings": (
        "id,rating_1,rating_2,rating_3,rating_1_z,rating_2_z,rating_3_z",
        [[n, *v, *(each + CHANCE.random() for each in v)] for n, _, v, _ in ITEMS],
    ),
    "addresses that differ": (
        "id,worker,link,stars",
        [[n, p, f"https://example.org/{(n + len(p)) % 9}", v] for n, _, v, p in ANSWERS],
    ),
    "a list of lists": (None, VOTES),
    "a list of lists of objects": (None, CHECKS),
    "later rounds with new items and one repeat": (
        "id,worker,label,round",
        [*([n, p, v, n // 10 + 1] for n, _, v, p in ANSWERS), [15, PEOPLE[15][0], 4, 5]],
    ),
    "a list beside its mean": (
        "",
        [[f"w{n}", round(mean(v), 2), 0.5, str(v)] for n, _, v, _ in ITEMS],
    ),
    "numbers with spaces": (
        "text,sim,each",
        [[t, round(mean(v), 2), " ".join(map(str, v))] for _, t, v, _ in ITEMS],
    ),
    "a list beside its majority": (
        "id,text,label,checks",
        [[n, t, mode(v), "#".join(map(str, v))] for n, t, v, _ in ITEMS],
    ),
    "no header, and a mean": (
        "",
        [[f"a{n}", f"b{n}", round(mean(v), 2), *v] for n, _, v, _ in ITEMS],
    ),
    "numbered annotators": (
        "Word,Human (mean),1,2,3",
        [[f"w{n}", round(mean(v), 2), *v] for n, _, v, _ in ITEMS],
    ),
    "pairs of words": (
        "word1,word2,ano1,ano2,ano3",
        [[f"w{n % 7}", f"w{n % 9}", *v] for n, _, v, _ in ITEMS],
    ),
    "a model beside people": (
        "id,human_1,human_2,human_3,gpt4_score",
        [[n, *v, n % 5] for n, _, v, _ in ITEMS],
    ),
    "an id for each system": (
        "id,system,score_1,score_2,score_3",
        [[n // 2, "ab"[n % 2], *v] for n, _, v, _ in ITEMS],
    ),
    "a crowd platform's columns": (
        "_unit_id,_trust,_channel,_worker_id,how_funny",
        [[n, CHANCE.random(), CHANCE.choice("ab"), p, v] for n, _, v, p in ANSWERS],
    ),
    "a mean called M": (
        "stimulus,S01,S02,S03,M",
        [[f"w{n}", *v, round(mean(v), 2)] for n, _, v, _ in ITEMS],
    ),
    "rated pairs": (
        "word1,word2,annotator,score",
        [[f"a{n // 5}", f"b{n % 5}", p, v] for n, _, v, p in ANSWERS],
    ),
    "names and labels in one cell each": (
        "id,workers,labels",
        [[n, ";".join(p), ";".join(map(str, v))] for n, _, v, p in ITEMS],
    ),
    "counts under the points of a scale": (
        "word,0,1,2,3,4",
        [[f"w{n}", *map(v.count, SCALE)] for n, _, v, _ in ITEMS],
    ),
    "an object for each annotator": (
        None,
        [
            {"id": n, **{f"rater_{k}": {"label": x} for k, x in enumerate(v)}}
            for n, _, v, _ in ITEMS
        ],
    ),
    "labels that list people": (
        None,
        [
            {
                "id": n,
                "labels": {s: [w for w, x in zip(p, v, strict=True) if x == s] for s in SCALE},
            }
            for n, _, v, p in ITEMS
        ],
    ),
    "one sentence about several scenes": (
        None,
        [
            {"sentence": TEXTS[n // 4], "label": mode(v), "scene": [[{"size": n % 39}]]}
            | {"seen": {f"r{k}": x for k, x in enumerate(v)}}
            for n, _, v, _ in ITEMS
        ],
    ),
    "facts about each annotator": (
        None,
        [{"id": n, "workers": p, "worker_age": [20, 30, 30], "tone": v} for n, _, v, p in ITEMS],
    ),
}
ASKED = {
    "verdicts within answers": (
        None,
        [
            {
                side: [{"annotator": "ana", "sure": n > 9, "checks": CHECKS[n + k]}]
                for k, side in enumerate(["pro", "con"])
            }
            for n in range(0, len(VOTES), 2)
        ],
    ),
    "a survey with a response for each list": (
        "ResponseId,participant_id,list," + ",".join(f"Q{n}" for n in range(len(VOTES))),
        [
            [f"R{k}{part}", f"p{k}", part, *(v[k] if n % 4 == part else "" for n, _, v, _ in ITEMS)]
            for k in range(3)
            for part in range(4)
        ],
    ),
    "NULL among the answers": (
        "id,worker,label",
        [*([n, p, v] for n, _, v, p in ANSWERS), [0, "late", "NULL"]],
    ),
    "preferences": (
        "id,response1,response2,rater1,rater2,rater3",
        [[n, t, t.upper(), *v] for n, t, v, _ in ITEMS],
    ),
    "a header of two rows": (
        ",Fluency,,,Tone,,",
        [["id", *["R1", "R2", "R3"] * 2], *([n, *v, 1, 2, n % 3] for n, _, v, _ in ITEMS)],
    ),
    "the same names twice": (
        "id,R1,R2,R3,R1,R2,R3",
        [[n, *v, 1, 2, n % 3] for n, _, v, _ in ITEMS],
    ),
    "two items per row": (
        "worker,text1,text2,score1,score2",
        [
            [PEOPLE[n][k], *TEXTS[n : n + 2], VOTES[n][k], VOTES[n + 1][k]]
            for n in range(0, len(VOTES), 2)
            for k in range(3)
        ],
    ),
    "votes for each question": (
        None,
        [{"text": t, "annotations": {"Fun": [1, 1, 2], "Deep": v}} for _, t, v, _ in ITEMS],
    ),
    "rated summaries of one text": (
        None,
        [
            {"id": n // 4, "summary": t, "model_id": "abcd"[n % 4]}
            | {"annotations": [{"relevance": x // 2, "fluency": x} for x in v]}
            for n, t, v, _ in ITEMS
        ],
    ),
    "votes for each system": (
        None,
        [
            {"id": n, "responses": [{"response": t, "Deep": v} for _, t, v, _ in ITEMS[n : n + 2]]}
            for n in range(0, len(VOTES), 2)
        ],
    ),
}


def saved(folder, header, rows):
    if header is None:
        return save_records(folder, rows)
    with (path := folder / "votes.csv").open("w", newline="") as file:
        csv.writer(file).writerows([header.split(","), *rows] if header else rows)
    return path


def by_item(answers):
    """How often each set of votes occurs, whatever the items and the annotators are called."""
    found = {}
    for item, _, value in rows_of(answers.votes()):
        found.setdefault(item, []).append(str(value))
    return Counter(tuple(sorted(own)) for own in found.values())


def compared(path, **options):
    [answers] = read(path, **{"as_": "labels", "needs_overlap": True, **options}).answers
    return by_item(answers)


EXPECTED = Counter(tuple(sorted(map(str, votes))) for votes in VOTES)


@pytest.mark.parametrize("layout", SETTLED)
def test_settled(tmp_path, layout):
    assert compared(saved(tmp_path, *SETTLED[layout])) == EXPECTED


@pytest.mark.parametrize("layout", ASKED)
def test_asked(tmp_path, layout):
    path = saved(tmp_path, *ASKED[layout])
    with pytest.raises(InputError) as error:
        compared(path)
    assert EXPECTED in [compared(path, **choice.options) for choice in error.value.choices]


@pytest.mark.parametrize(
    "other", [lambda n: f"s{n % 39}", lambda n: [{"size": n % 4}]], ids=["code", "records"]
)
def test_a_column_that_names_nobody_is_not_taken_for_the_annotators(tmp_path, other):
    records = [{"text": TEXTS[n // 4], "scene": other(n), "label": v[0]} for n, _, v, _ in ITEMS]
    try:
        readings = [annotool.agree(saved(tmp_path, None, records), intervals=False).understood]
    except InputError as error:
        readings = [choice.description for choice in error.choices]
    assert readings
    assert not any("annotator 'scene'" in str(reading) for reading in readings)


def test_a_path_picks_an_entry_of_a_list(tmp_path):
    records = [{"id": n, "by": list(zip(p, v, strict=True))} for n, _, v, p in ITEMS]
    path = saved(tmp_path, None, records)
    assert compared(path, annotator_column="by[].1", label_columns="by[].2") == EXPECTED


def test_counts_need_not_have_one_total(tmp_path):
    rows = [[f"{n}.png", *map((v * 3)[n % 2 :].count, SCALE)] for n, _, v, _ in ITEMS]
    result = annotool.agree(saved(tmp_path, "image,cat,dog,fox,hen,owl", rows), intervals=False)
    assert result.counts["answers"] == sum(sum(row[1:]) for row in rows)


def test_each_column_in_which_copies_differ_is_a_question(tmp_path):
    for k in range(2):
        rows = "".join(f"{t},{'ab'[n * k % 2]},{v[k]}\n" for n, t, v, _ in ITEMS)
        save(tmp_path, f"text,type,irony\n{rows}", f"{k}.csv")
    with pytest.raises(InputError) as error:
        annotool.agree(tmp_path)
    assert [c.options["task"] for c in error.value.choices[:2]] == ["type", "irony"]


def test_a_set_of_labels_from_each_annotator(tmp_path):
    rows = [[n, str([["a", "b"][:each] for each in v]), str(p)] for n, _, v, p in ITEMS]
    [answers] = read(saved(tmp_path, "id,annotations,annotators", rows)).answers
    assert (answers.task.kind, len(answers)) == ("multilabel", len(ANSWERS))
    assert set(answers.annotators) == {p for *_, p in ANSWERS}


def test_counts_that_sum_up_the_annotators_are_no_second_reading(tmp_path):
    words = [["yes" if each > 1 else "no" for each in v] for v in VOTES]
    rows = [[n, *w, w.count("yes"), w.count("no")] for n, w in enumerate(words)]
    path = saved(tmp_path, "id,label_1,label_2,label_3,n_yes,n_no", rows)
    assert read(path, needs_overlap=True).annotators == ["label_1", "label_2", "label_3"]


@pytest.mark.parametrize("keys", [("output 1", "output 2"), ("small", "large")])
def test_each_annotators_file_has_several_items_per_record(tmp_path, keys):
    for k in range(3):
        records = {
            f"d{n}": {key: {"score": VOTES[n + m][k]} for m, key in enumerate(keys)}
            for n in range(0, len(VOTES), 2)
        }
        save(tmp_path, json.dumps(records), f"{k}.json")
    assert compared(tmp_path) == EXPECTED


def test_a_comment_box_is_no_second_task(tmp_path):
    records = [
        {"text": t, "_input_hash": n, "_task_hash": n, "_annotator_id": p, "answer": "accept"}
        | {"_view_id": "blocks", "options": [], "accept": [str(v)]}
        | ({"user_input": "Hard to say."} if n < 2 else {})
        for n, t, v, p in ANSWERS
    ]
    path = save(tmp_path, "\n".join(map(json.dumps, records)), "all.jsonl")
    result = annotool.agree(path, intervals=False)
    assert result.counts["answers"] == len(ANSWERS)
    assert "remarks_passed_over" in [notice.code for notice in result.notices]
    assert annotool.agree(path, task="user_input", intervals=False).counts["answers"] == 6


def offers(path):
    with pytest.raises(InputError) as error:
        compared(path)
    return [choice.options for choice in error.value.choices]


def test_no_offer_mixes_the_questions_of_numbered_annotators(tmp_path):
    header = ",".join(f"Rater{k}_{q}" for k in (1, 2, 3) for q in ("tone.1", "tone.2"))
    rows = [[n, *(cell for each in v for cell in (each, each // 2))] for n, _, v, _ in ITEMS]
    path = saved(tmp_path, f"id,{header}", rows)
    found = offers(path)
    assert [options.get("task") for options in found] == ["tone.1", "tone.2"]
    assert compared(path, **found[0]) == EXPECTED


def test_the_first_offer_keeps_apart_votes_on_one_text_under_two_ids(tmp_path):
    rows = [[n // 2, TEXTS[n % 36], v] for n, _, v, _ in ANSWERS]
    path = saved(tmp_path, "story_id,explanation,label", rows)
    assert compared(path, **offers(path)[0]) == EXPECTED


@pytest.mark.parametrize("count", [12, 200])
def test_a_class_and_its_group_are_not_two_annotators(tmp_path, count):
    rows = [[f"{n}.jpg", n // 3, n // 6] for n in range(count)]
    with pytest.raises(InputError, match="may not be annotators"):
        annotool.agree(saved(tmp_path, "", rows))
