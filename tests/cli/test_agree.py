import json

import pytest
from pytest import approx


@pytest.fixture
def labels(tmp_path):
    rows = [
        "1,low,mid,web",
        "2,mid,mid,web",
        "3,high,high,web",
        "4,low,low,mail",
        "5,high,mid,mail",
    ]
    (path := tmp_path / "labels.csv").write_text("\n".join(["item,ann,bob,source", *rows]))
    return path


@pytest.fixture
def agree(command):
    return lambda *arguments: json.loads(command("agree", *arguments, "--json").stdout)


def test_the_default_output_is_a_summary_that_names_its_scale(command, labels):
    text = command("agree", labels).stdout
    assert "Cohen's kappa" in text
    assert "Krippendorff's scale" in text
    assert "wide table" in text
    assert "By annotator" not in text
    assert "By annotator" in command("agree", labels, "--details").stdout


def test_json(agree, labels):
    found = agree(labels)
    assert found["counts"] == {"items": 5, "annotators": 2, "answers": 10, "shared_items": 5}
    assert set(found["measures"]["cohen_kappa"]) == {
        "value",
        "low",
        "high",
        "n",
        "observed",
        "expected",
    }
    assert "diagnosis" not in found
    assert found == agree(labels)
    assert "low" not in agree(labels, "--no-intervals")["measures"]["alpha"]
    assert agree(labels, "--details")["diagnosis"]["pairs"]["by_pair"][0]["items"] == 5


def test_cohens_kappa_for_three_says_why_it_is_undefined(agree, tmp_path):
    (path := tmp_path / "three.csv").write_text("item,A,B,C\n1,x,x,x\n2,y,y,x\n3,y,y,y\n")
    found = agree(path)["measures"]
    assert found["cohen_kappa"]["value"] is None
    assert "two annotators" in found["cohen_kappa"]["undefined"]
    assert found["light_kappa"]["value"] == approx(0.6)


def test_a_level_reads_the_labels_in_order(agree, labels):
    found = agree(labels, "--level", "ordinal", "--labels", "low,mid,high")
    assert found["measures"]["alpha"]["value"] == approx(0.7)
    assert "level:ordinal" in found["signature"]


def test_by_field(agree, labels):
    groups = agree(labels, "--by", "source")["diagnosis"]["fields"]["source"]
    assert [(group["group"], group["items"]) for group in groups] == [("web", 3), ("mail", 2)]


@pytest.mark.parametrize(
    "table",
    [
        "label,other,distance\nlow,mid,0.5\nmid,high,0.5\nhigh,low,1\n",
        "Distance,from,to\n0.5,low,mid\n0.5,mid,high\n1,high,low\n",
        "Low;Mid;0,5\n\nMid;High;0,5\nLow;High;1\n",
        ",low,mid,high\nlow,0,1,2\nmid,1,0,1\nhigh,2,1,0\n",
        "distance\tlow\tmid\thigh\nlow\t0\t1\t2\nmid\t\t0\t1\nhigh\t\t\t0\n",
    ],
)
def test_own_distances(agree, labels, tmp_path, table):
    (path := tmp_path / "distances.csv").write_text(table)
    found = agree(labels, "--distances", path)["measures"]
    assert found["kappa_weighted"]["value"] == approx(0.5455, abs=1e-4)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("low,mid,1\nmid,high,1\n", "No distance is given between"),
        ("low,mid,1\nmid,high,far\n", "line 2"),
        ("low,mid,1\nmid,low,2\n", "the other way round"),
        ("low,mid,-1\n", "cannot be -1"),
        ("low,1\nmid,2\n", "three columns"),
    ],
)
def test_bad_distances(command, labels, tmp_path, table, cause):
    (path := tmp_path / "distances.csv").write_text(table)
    assert cause in command("agree", labels, "--distances", path, status=1).stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--measures", "gamma"], "no measure 'gamma'"),
        (["--by", "genre"], "no field 'genre'"),
        (["--level", "ordinal"], "--labels"),
    ],
)
def test_bad_options(command, labels, options, cause):
    assert cause in command("agree", labels, *options, status=1).stderr


def test_a_report_holds_charts_and_the_methods_paragraph(command, labels, tmp_path):
    command("agree", labels, "--report", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "svg" in page
    assert "Bayesian bootstrap" in page
