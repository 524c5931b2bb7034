import pytest

from annotool.model.errors import InputError
from tests.formats.saved import codes, read, save
from tests.projects import rows_of


@pytest.fixture
def join(tmp_path):
    def run(ana, ben, header="id,text,label", **options):
        files = {"ana.csv": ana, "ben.csv": ben}
        paths = [
            save(tmp_path, "\n".join([header, *rows.split()]), name) for name, rows in files.items()
        ]
        return read(*paths, **options)

    return run


def by_item(reading):
    """Each item's id and text, with the labels that it was given."""
    [answers], items = reading.answers, reading.items
    labels = [""] * len(items)
    for item, value in zip(answers.item, answers.value, strict=True):
        labels[item] += answers.values[value]
    return list(zip(items.ids, items.texts, labels, strict=True))


@pytest.mark.parametrize("ben", ["7,C,z 8,A,x 9,B,y", "1,C,z 2,A,x 3,B,y"])
def test_files_whose_ids_disagree_are_joined_on_their_texts(join, ben):
    reading = join("1,A,x 2,B,y 3,C,z", ben)
    assert by_item(reading) == [("1", "A", "xx"), ("2", "B", "yy"), ("3", "C", "zz")]
    assert codes(reading) == {"joined_by_text"}


def test_a_text_that_comes_twice_is_two_items(join):
    reading = join("A,x B,y A,z", "B,y A,x A,z C,x", header="text,label")
    assert by_item(reading) == [
        ("1", "A", "xx"),
        ("2", "B", "yy"),
        ("3", "A", "zz"),
        ("4", "C", "x"),
    ]


def test_a_corrected_text_does_not_split_an_item(join):
    reading = join("1,A,x 2,B,y 3,Teh,z", "1,A,x 2,B,y 3,The,z")
    assert (by_item(reading)[2], codes(reading)) == (("3", "Teh", "zz"), {"texts_differ"})


def test_one_text_under_two_ids_is_pointed_out(join):
    files = ("1,A,x 2,B,y 3,C,z", "4,C,z 5,D,x 6,E,x")
    assert (len(join(*files).items), codes(join(*files))) == (6, {"joined_by_id"})
    assert len(join(*files, join="text").items) == 5


def test_the_same_ids_for_other_texts_are_refused(join):
    with pytest.raises(InputError, match=r"ben.csv: Its item '1' has another text"):
        join("1,A,x 2,B,y", "1,C,x 2,D,y")
    assert list(join("1,A,x 2,B,y", "1,C,x 2,D,y", join="text").items.ids) == [
        "1",
        "2",
        "1-2",
        "2-2",
    ]


def test_rows_without_ids_or_texts_must_be_as_many(join):
    with pytest.raises(InputError, match="its 2 rows cannot be matched with the 3 items"):
        join("x y x", "x y", header="label")


def test_items_with_one_text_are_matched_in_the_projects_order(tmp_path, project):
    project.import_data(save(tmp_path, "id,text\na,Thanks\nb,Thanks\n", "items.csv"))
    facts = save(tmp_path, "id,text,channel\nb,Thanks,web\n", "items.csv")
    labels = save(tmp_path, "text,label\nThanks,x\nThanks,y\n", "ana.csv")
    project.import_data(facts, labels)
    assert rows_of(project.answers()) == {("a", "ana", "x"), ("b", "ana", "y")}


def test_answers_find_an_item_by_the_text_that_it_is_given_with_them(tmp_path, project):
    project.import_data(save(tmp_path, "id,text\na,Helo\nb,Bye\n", "items.csv"))
    mended = save(tmp_path, "id,text\na,Hello\n", "items.csv")
    answers = save(tmp_path, "text,label\nBye,y\nHello,x\n", "ana.csv")
    project.import_data(mended, answers, join="id")
    assert rows_of(project.answers()) == {("a", "ana", "x"), ("b", "ana", "y")}
