from annotool.model.values import Relation, Span
from tests.formats.saved import codes
from tests.formats.tools.readings import only_task, tasks_of

OPTIONS = [{"id": 0, "text": "Food"}, {"id": 1, "text": "Travel"}]
PLACE = {"start": 3, "end": 7, "label": "LOC"}


def row(number, answer="accept", **more):
    hashes = {"_input_hash": number, "_task_hash": -number}
    return {"text": f"to Rome {number}", **hashes, "answer": answer, **more}


def test_in_a_binary_task_reject_is_the_negative_label_and_ignore_a_skip(read):
    rows = [row(n, answer, label="SPAM") for n, answer in enumerate(["accept", "reject", "ignore"])]
    assert tasks_of(read({"ann.jsonl": [*rows, row(0, label="RUDE")]}).answers) == {
        "SPAM": ("category", {("0", "ann", "SPAM"), ("1", "ann", "not SPAM"), ("2", "ann", None)}),
        "RUDE": ("category", {("0", "ann", "RUDE")}),
    }


def test_numbered_options_go_by_their_wording_where_it_is_steady(read):
    rows = [row(1, options=OPTIONS, accept=[1]), row(2, "reject", options=OPTIONS, accept=[0])]
    reading = read({"ann.jsonl": rows})
    assert only_task(reading) == {("1", "ann", "Travel"), ("2", "ann", None)}
    assert "rejected_records" in codes(reading)
    rows[1]["options"] = [{"id": 0, "text": "Another candidate"}]
    assert ("1", "ann", "1") in only_task(read({"ann.jsonl": rows}))


def test_a_session_without_a_name_is_the_work_of_the_file(read):
    sessions = ["2024-05-02_14-07-49", "2024-05-04_17-34-15", "news-default", None, "news-bob"]
    rows = [row(n, label="X", _session_id=session) for n, session in enumerate(sessions)]
    rows.append(row(9, label="X", _session_id="news-bob-2", _annotator_id="news-bob"))
    reading = read({"ann.jsonl": rows})
    assert [who for _, who, _ in sorted(only_task(reading))] == ["ann"] * 4 + ["news-bob"] * 2
    assert "unnamed_sessions" in codes(reading)


def test_marked_spans_and_nothing_to_mark(read):
    highlight = {"start": 0, "end": 2, "pattern": 7}
    rows = [row(1, _view_id="ner_manual", spans=[PLACE, highlight]), row(2, _view_id="ner_manual")]
    assert only_task(read({"ann.jsonl": rows})) == {
        ("1", "ann", ((3, 7, "LOC"),)),
        ("2", "ann", ()),
    }


def test_a_suggested_span_is_a_question_of_its_own(read):
    other = {"_task_hash": -2, "spans": [{**PLACE, "label": "PER"}]}
    rows = [row(1, _view_id="ner", spans=[PLACE]), row(1, "reject", _view_id="ner") | other]
    reading = read({"ann.jsonl": rows})
    assert only_task(reading) == {("-1", "ann", "accept"), ("-2", "ann", "reject")}
    assert list(reading.items.fields["span"]) == ["Rome (LOC)", "Rome (PER)"]


def test_blocks_hold_several_tasks(read):
    both = {"_view_id": "blocks", "options": OPTIONS, "tokens": []}
    rows = [row(1, **both, accept=[0, 1], spans=[PLACE], user_input="ok"), row(2, **both)]
    assert tasks_of(read({"ann.jsonl": rows}).answers) == {
        "choice": ("multilabel", {("1", "ann", ("Food", "Travel")), ("2", "ann", ())}),
        "spans": ("spans", {("1", "ann", ((3, 7, "LOC"),)), ("2", "ann", ())}),
        "user_input": ("text", {("1", "ann", "ok")}),
    }


def test_a_review_is_gold_and_a_flag_is_unsure(read):
    reading = read({"ann.jsonl": [row(1, label="X", flagged=True), row(2, label="X", versions=[])]})
    assert reading.answers[0].unsure.tolist() == [True]
    assert [(item, value) for item, _, value in tasks_of(reading.gold)["X"][1]] == [("2", "X")]


def test_two_texts_with_one_hash_stay_apart(read):
    rows = [row(1, label="X"), row(1, label="X", text="another")]
    assert list(read({"ann.jsonl": rows}).items.ids) == ["1", "1-2"]


def test_no_choice_is_an_answer_where_several_were_allowed(read):
    rows = [row(1, options=OPTIONS, accept=[], config={"choice_style": "multiple"})]
    assert only_task(read({"ann.jsonl": rows})) == {("1", "ann", ())}


def test_relations_run_from_head_to_child_and_may_join_bare_tokens(read):
    head = {"start": 0, "end": 2, "label": None}
    relation = {"head": 0, "child": 1, "head_span": head, "child_span": PLACE, "label": "case"}
    rows = [row(1, spans=[PLACE], relations=[relation], _view_id="relations")]
    rome = Span(3, 7, "LOC")
    to = Span(0, 2, "token", relations=[Relation("case", rome)])
    assert only_task(read({"ann.jsonl": rows})) == {("1", "ann", (to, rome))}
