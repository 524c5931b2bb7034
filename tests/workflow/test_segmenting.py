import json
from itertools import pairwise

import pytest

from annotool import AnnotoolError, Relation, Span
from annotool.model.values import value_data
from annotool.workflow.importing.segmenting import cuts_in
from annotool.workflow.item_groups import find_groups
from tests.formats.saved import save
from tests.projects import rows_of

TEXT = "Ada left. She wrote to Bob. Nobody came.\n"
ADA, SHE = Span(0, 3, "P"), Span(10, 13, "P")


def answers(folder, name, spans, id="d"):
    row = {"item": id, "text": TEXT, "annotator": name, "label": spans, "kind": "spans"}
    return save(folder, json.dumps(row) + "\n", f"{name}.jsonl")


def refusal(project, *sources, **options):
    with pytest.raises(AnnotoolError) as error:
        project.import_data(*sources, split_into="sentences", **options)
    return error.value.code


@pytest.mark.parametrize(
    ("unit", "marked"),
    [
        ("sentences", 'See Roe v. Wade, 410 U.S. 113, No. 70. |"Why?" he asked. |Pi is 3.14.'),
        ("sentences", "\n 1. First\nof all.\r\n\r\n|2. Then… |¿Qué? "),
        ("sentences", "你好。|「是吗？」|好"),
        ("sentences", "A title\n|A line that is\nwrapped. |Yes"),
        ("paragraphs", "One. Two\nThree\n \n\n|four\n"),
        ("paragraphs", "One. Two\r\n|Three"),
        ("paragraphs", " \n"),
    ],
)
def test_where_the_cuts_fall(unit, marked):
    text = marked.replace("|", "")
    parts = [text[a:b] for a, b in pairwise([0, *cuts_in(text, unit), None])]
    assert "|".join(parts) == marked


def test_text_files_are_split_by_command_and_again_change_nothing(project, command, tmp_path):
    files = [save(tmp_path, TEXT, "a.txt"), save(tmp_path, "Yes. No.", "b.txt")]
    for _ in range(2):
        command("import", project.location, *files, "--split-into", "sentences")
        assert list(project.items.ids) == ["a#1", "a#2", "a#3", "b#1", "b#2"]
    assert "".join(project.items.texts) == TEXT + "Yes. No."
    assert find_groups(project.items).group.tolist() == [0, 0, 0, 1, 1]


def test_spans_move_along_and_a_relation_keeps_its_sentences_together(project, tmp_path):
    she = SHE._replace(relations=[Relation("is", ADA)])
    files = [
        answers(tmp_path, "ann", value_data((ADA, she))),
        answers(tmp_path, "bob", [[28, 34, "P"]]),
    ]
    result = project.import_data(*files, split_into="sentences")
    assert list(project.items.texts) == ["Ada left. She wrote to Bob. ", "Nobody came.\n"]
    assert rows_of(project.answers()) == {
        ("d#1", "ann", (ADA, she)),
        ("d#2", "ann", ()),
        ("d#1", "bob", ()),
        ("d#2", "bob", (Span(0, 6, "P"),)),
    }
    assert "cuts_not_made" in [notice.code for notice in result.notices]


def test_later_answers_keep_to_the_cuts_that_the_project_has(project, tmp_path):
    project.import_data(answers(tmp_path, "ann", [[4, 13, "P"]]), split_into="sentences")
    offsets = save(tmp_path, "item,annotator,start,end,label\nd,bob,28,34,P\n")
    project.import_data(offsets, split_into="sentences")
    assert ("d#2", "bob", (Span(0, 6, "P"),)) in rows_of(project.answers())
    assert refusal(project, answers(tmp_path, "eve", [[23, 34, "P"]])) == "span_crosses_cut"
    assert refusal(project, save(tmp_path, "Other. Words.", "d.txt")) == "document_changed"
    assert (len(project.items), project.annotators) == (2, ["ann", "bob"])


def test_what_cannot_be_split_is_refused(project, tmp_path):
    labels = save(tmp_path, "item,text,annotator,label\nd,Yes. No.,ann,good\n")
    assert refusal(project, labels) == "answers_for_documents"
    project.import_data(labels)
    assert refusal(project, labels, as_="items") == "document_is_whole"


def test_splitting_real_documents_changes_no_count(project, shared_data):
    folder = shared_data / "agreement" / "relations-en-brat-cord19"
    project.import_data(folder, split_into="sentences")
    spans = [span for row in project.answers() for span in row.value]
    assert len(project.items) > 400
    assert len(spans) == 5047 + 5069
    assert sum(len(span.relations) for span in spans) == 4673 + 4689
