"""The real tables import with the counts that their sources give."""

import numpy as np
import pytest

import annotool
from annotool.model.errors import InputError
from tests.projects import rows_of

RATERS_IN_ROWS = {"raters_in_rows": True, "label_columns": "*-V", "ignore_columns": "trial*"}
# Files and options; then items, annotators, answers, labels and gold values.
SOURCES = [
    ("crowd-bluebird", {}, (108, 39, 4212, 2, 108)),
    ("crowd-cf", {}, (300, 461, 1720, 5, 300)),
    ("crowd-dog", {}, (807, 109, 8070, 4, 807)),
    ("crowd-product", {}, (8315, 176, 24945, 2, 8315)),
    ("crowd-rte", {}, (800, 164, 8000, 2, 800)),
    ("crowd-trec", {}, (19033, 762, 88385, 2, 2275)),
    ("crowd-web", {}, (2665, 177, 15567, 5, 2653)),
    ("crowd-zencrowd", {}, (2040, 78, 20372 - 247, 2, 2040)),
    ("table-artstein-poesio2008/example1.csv", {}, (100, 2, 200, 2, 0)),
    ("table-artstein-poesio2008/example2.csv", {}, (100, 2, 200, 3, 0)),
    ("table-feinstein-cicchetti1990/balanced.csv", {}, (100, 2, 200, 2, 0)),
    ("table-feinstein-cicchetti1990/skewed.csv", {}, (100, 2, 200, 2, 0)),
    ("table-fleiss1971", {}, (30, 6, 180, 5, 0)),
    ("table-gwet-raw4raters", {}, (12, 4, 41, 5, 0)),
    ("table-krippendorff2011", {}, (12, 4, 41, 5, 0)),
    ("table-shrout-fleiss1979", {}, (6, 4, 24, 10, 0)),
    ("text-cs-ptakopet/grade_cs_*.csv", {}, (445, 3, 1335, 5, 0)),
    ("text-cs-ptakopet/[il]*.csv", {}, (445, 3, 1335, 5, 0)),
    ("text-de-poemo-multilabel/*.tsv", {}, (2452, 2, 4904, 8, 0)),
    ("text-de-poemo-multilabel/*.csv", {}, (2452, 2, 4904, 8, 0)),
    ("text-en-emobank-ratings/reader.tsv", RATERS_IN_ROWS, (40, 81, 3240, 9, 0)),
    ("text-en-emobank-ratings/*.csv", {}, (40, 81, 3240, 9, 0)),
    ("text-en-rte-snow/*.tsv", {}, (800, 164, 8000, 2, 0)),
    ("text-en-rte-snow/*.csv", {}, (800, 164, 8000, 2, 800)),
]


@pytest.fixture
def files(shared_data):
    return lambda pattern: sorted((shared_data / "agreement").glob(pattern))


@pytest.mark.parametrize(("pattern", "options", "counts"), SOURCES, ids=[row[0] for row in SOURCES])
def test_counts(files, project, pattern, options, counts):
    result = project.import_data(*files(pattern), **options)
    votes = project.answers().votes()
    items, labels = len(np.unique(votes.item)), len(votes.task.labels)
    assert (items, len(project.annotators), len(votes), labels, result.tasks[0].gold.new) == counts


def test_span_tables(files, project):
    result = project.import_data(*files("spans-en-conll-crowd"))
    rows = rows_of(project.answers())
    assert (len(project.items), len(project.annotators), len(rows)) == (199, 43, 981 - 569)
    assert sum(len(spans) for _, _, spans in rows) == 6256
    assert result.tasks[0].gold.new == 199


@pytest.mark.parametrize(
    ("pattern", "options", "alpha"),
    [
        ("text-cs-ptakopet/grade_cs_*.csv", {"level": "ordinal"}, 0.5785),
        ("text-cs-ptakopet/grade_cs_*.csv", {"level": "interval"}, 0.6317),
        ("text-en-emobank-ratings/reader.tsv", {"level": "interval", **RATERS_IN_ROWS}, 0.1037),
        ("text-en-rte-snow/rte.standardized.tsv", {}, 0.2415),
    ],
)
def test_the_authors_own_files_give_the_known_alpha(files, pattern, options, alpha):
    result = annotool.agree(files(pattern), measures=["alpha"], intervals=False, **options)
    assert result.measures["alpha"].value == pytest.approx(alpha, abs=5e-5)


def test_raters_in_rows_are_not_taken_for_items(files):
    with pytest.raises(InputError) as error:
        annotool.agree(files("text-en-emobank-ratings/reader.tsv"))
    turned = [c.options for c in error.value.choices if c.options.get("raters_in_rows")]
    assert any(all(name.endswith("-V") for name in own["label_columns"]) for own in turned)
