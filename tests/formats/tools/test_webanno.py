import zipfile

import pytest

from annotool.formats.detect import read_sources
from annotool.formats.options import ReadOptions
from annotool.model.errors import InputError
from annotool.model.values import Relation, Span
from tests.formats.tools.readings import only_task, tasks_of

LAYERS = r"""#FORMAT=WebAnno TSV 3.3
#T_SP=de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|identifier|value
#T_SP=webanno.custom.Cue|
#T_RL=webanno.custom.Link|label|BT_webanno.custom.Cue


#Text=👍 New York-based
1-1	0-2	👍	_	_	*	_	_	
1-2	3-6	New	Q60[1]|*[2]	LOC[1]|A\|B\_C[2]	_	_	_	
1-3	7-17	York-based	*[2]	A\|B\_C[2]	_	_	_	
1-3.1	7-11	York	Q60[1]	LOC[1]	_	_	_	

#Text=a_b\\
#Text=c
2-1	19-23	a\_b\\	*	*	_	of	1-1	
2-2	24-25	c	_	_	_	_	_	
"""  # noqa: W291


def one_word(word="a", label="X"):
    return (
        f"#FORMAT=WebAnno TSV 3.2\n#T_SP=c.L|value\n\n\n#Text={word}\n1-1\t0-1\t{word}\t{label}\n"
    )


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_layers_stacks_joints_escapes_and_utf16(read, line_end):
    reading = read({"ann/d.tsv": LAYERS.replace("\n", line_end)})
    assert list(reading.items.texts) == ["👍 New York-based\n\na_b\\\nc"]
    entities = (
        Span(2, 10, "LOC", (), {"identifier": "Q60"}),
        (2, 16, "A|B_C"),
        (18, 22, "NamedEntity"),
    )
    assert tasks_of(reading.answers) == {
        "NamedEntity": ("spans", {("d", "ann", entities)}),
        "Cue": ("spans", {("d", "ann", ((0, 1, "Cue"),))}),
    }
    assert reading.account.left_out == {"relations that do not join two spans": 1}


def test_a_relation_stands_on_its_target_and_names_its_source(read):
    lines = [
        "#FORMAT=WebAnno TSV 3.3\n#T_SP=c.E|sure|value\n#T_RL=c.R|label|BT_c.E\n\n",
        "#Text=Ada in New York",
        "1-1\t0-3\tAda\ttrue\tPER\thome\t1-3[1_0]",
        "1-2\t4-6\tin\t_\t_\t_\t_",
        "1-3\t7-10\tNew\tfalse[1]\tLOC[1]\t*\t1-1[0_1]",
        "1-4\t11-15\tYork\tfalse[1]\tLOC[1]\t_\t_\n",
    ]
    ada, city = Span(0, 3, "PER", (), {"sure": True}), Span(7, 15, "LOC")
    spans = (
        ada._replace(relations=[Relation("R", city)]),
        city._replace(relations=[Relation("home", ada)]),
    )
    assert only_task(read({"ann/d.tsv": "\n".join(lines)})) == {("d", "ann", spans)}


def test_another_feature_can_be_the_label(read):
    reading = read({"ann/d.tsv": LAYERS}, label_columns="identifier")
    assert "Q60" in reading.answers[0].task.label_names


def test_a_file_without_the_layer_marked_nothing(read):
    bare = "#FORMAT=WebAnno TSV 3.3\n\n\n#Text=a\n1-1\t0-1\ta\t\n"
    rows = only_task(read({"annotation/ann/d.tsv": one_word(), "annotation/bob/d.tsv": bare}))
    assert rows == {("d", "ann", ((0, 1, "X"),)), ("d", "bob", ())}


def test_the_layout_of_an_inception_project(tmp_path):
    files = {
        "annotation/d.txt/ann.tsv": one_word(),
        "annotation/d.txt/INITIAL_CAS.tsv": one_word(label="_"),
        "curation/d.txt/CURATION_USER.tsv": one_word(label="Y"),
        "source/d.txt": "a",
        "exportedproject.json": '{"name": "news", "layers": []}',
    }
    with zipfile.ZipFile(tmp_path / "project.zip", "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
        with (
            archive.open("annotation/e.txt/bob.zip", "w") as member,
            zipfile.ZipFile(member, "w") as inner,
        ):
            inner.writestr("bob.tsv", one_word("b"))
    reading = read_sources([archive.filename], ReadOptions())
    assert only_task(reading) == {("d", "ann", ((0, 1, "X"),)), ("e", "bob", ((0, 1, "X"),))}
    [(item, _, value)] = tasks_of(reading.gold)["L"][1]
    assert (item, value) == ("d", ((0, 1, "Y"),))


def test_files_of_one_text_in_one_folder_are_annotators(read):
    rows = only_task(read({"ann.tsv": one_word(), "bob.tsv": one_word()}))
    assert {(item, who) for item, who, _ in rows} == {("export", "ann"), ("export", "bob")}


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("3-6", "2-5", "line 9: The token from 2 to 5 is 'New'"),
        ("\tof\t1-1", "", "line 15: The line has 3 columns"),
        ("19-23", "999999999-9", "line 15: The sentence starts at"),
    ],
)
def test_a_damaged_line_is_named(read, old, new, cause):
    with pytest.raises(InputError, match=cause):
        read({"d.tsv": LAYERS.replace(old, new)})
