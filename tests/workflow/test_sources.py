import subprocess
import sys

import pandas as pd
import polars as pl
import pytest

from annotool.formats.detect import read_sources
from annotool.formats.options import ReadOptions
from annotool.model.errors import InputError
from annotool.workflow.sources import load_answers
from tests.formats.saved import save
from tests.projects import rows_of

GRADES = "item,text,A,B\n1,One,1,2\n2,Two,10,2\n"


@pytest.mark.parametrize(
    "options",
    [{}, {"level": "interval"}, {"kind": "rating"}, {"labels": "10,2,1"}, {"missing": "10"}],
)
def test_a_project_reads_like_the_file_that_it_came_from(project, tmp_path, options):
    project.import_data(path := save(tmp_path, GRADES))
    plain, stored = (load_answers(source, **options).answers for source in (path, project))
    assert (stored.task.kind, rows_of(stored)) == (plain.task.kind, rows_of(plain))


def test_items_keep_a_label_column_as_a_field(tmp_path):
    items = read_sources(
        [save(tmp_path, "id,text,label\n1,One,x\n")], ReadOptions(as_="items")
    ).items
    assert items.take([0])[0].fields == {"label": "x"}


def test_one_task_must_be_chosen(tmp_path):
    path = save(tmp_path, "item,annotator,task,label\n1,a,mood,x\n1,a,topic,p\n")
    with pytest.raises(InputError, match=r"tasks 'mood', 'topic'. Choose one with task="):
        load_answers(path)
    assert load_answers(path, task="topic").answers.values == ["p"]
    with pytest.raises(InputError, match="no task 'style'"):
        load_answers(path, task="style")


def test_sources_that_hold_no_answers(project, tmp_path):
    items = save(tmp_path, "id,text\n1,One\n")
    for sources, message in (
        (items, "no answers here, only 1 item"),
        (tmp_path / "gone.csv", "no such file"),
        ([project, items], "a project on its own"),
    ):
        with pytest.raises(InputError, match=message):
            load_answers(sources)


def test_an_array_loads_no_heavy_library():
    script = (
        "import sys; from annotool.workflow.sources import load_answers; load_answers([[1, 2]]); "
        "print({'polars', 'sqlalchemy', 'chardet'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_an_ordered_type_declares_the_order_of_its_labels():
    order, columns = ["low", "mid", "high"], {"A": ["low", "high"], "B": ["mid", "high"]}
    wide = pd.DataFrame(columns).astype(pd.CategoricalDtype(order, ordered=True))
    long = wide.reset_index(names="item").melt("item", var_name="annotator", value_name="label")
    for frame in (wide, long, pl.DataFrame(columns).cast(pl.Enum(order))):
        assert list(load_answers(frame, level="ordinal").answers.task.label_names) == order
