"""One report of a whole campaign."""

import json
from html import escape

import pytest

from annotool import AnnotoolError
from annotool.model.errors import OutputError

LABELS = {"ann": "xxyyxxyy", "bob": "xyyyxxyx", "<b>cy": "yyxxyyxx"}


@pytest.fixture
def campaign(project, tmp_path):
    rows = [f"i{n},{who},{label}" for who, said in LABELS.items() for n, label in enumerate(said)]
    (tmp_path / "labels.csv").write_text("\n".join(["item,annotator,label", *rows]))
    project.import_data(tmp_path / "labels.csv")
    project.samples.draw(8, name="everything")
    project.corrections.exclude("<b>cy", reason="answered at random")
    project.gold.freeze("v1")
    (tmp_path / "sys.csv").write_text("item,label\n" + "".join(f"i{n},x\n" for n in range(8)))
    project.score(tmp_path / "sys.csv")
    return project


def test_every_step_has_the_figures_of_its_own_command(campaign, command, tmp_path):
    printed = command("report", campaign.location, "-o", tmp_path / "all.html", "--json")
    report = json.loads(printed.stdout)
    [task] = report["tasks"]
    assert task["agreement"]["measures"]["cohen_kappa"]["value"] == pytest.approx(0.5)
    assert (task["gold"]["counts"]["gold"], task["gold"]["counts"]["gray"]) == (6, 2)
    assert task["scores"]["systems"][0]["measures"]["accuracy"]["value"] == 0.5
    page = (tmp_path / "all.html").read_text(encoding="utf-8")
    for heading in ("Sampling", "Team", "Scheme", "Agreement", "Gold", "Scores", "History"):
        assert f"<h2>{heading}</h2>" in page
    assert page.count("<h2>Methods</h2>") == 1
    assert "<b>cy" not in page and escape("<b>cy") in page


def test_the_methods_say_what_was_done_once(campaign):
    methods = campaign.report().methods
    for fact in ("drew 8 of 8 items", "answered at random", campaign.gold.version().info.hash):
        assert methods.count(fact) == 1
    assert "cy" not in methods.replace("Accuracy", "")


def test_it_follows_the_chosen_version_and_keeps_no_run(campaign):
    campaign.gold.decide("i1", "x")
    campaign.gold.freeze("v2")
    latest, first = campaign.report().tasks[0], campaign.report(gold_version="v1").tasks[0]
    assert latest.scores.systems[0].measures["accuracy"].value == pytest.approx(4 / 7)
    assert first.scores.systems[0].measures["accuracy"].value == 0.5
    assert len(campaign.runs.list().runs) == 1
    with pytest.raises(AnnotoolError):
        campaign.report(gold_version="v3")


def test_a_campaign_that_has_not_begun_has_a_report_too(project, tmp_path):
    project.setup.add_task("tone", labels=["warm", "cold"])
    report = project.report(tmp_path / "early.html")
    assert (report.tasks[0].agreement, report.tasks[0].gold) == (None, None)
    assert "<h2>Gold</h2>" not in (tmp_path / "early.html").read_text(encoding="utf-8")
    with pytest.raises(OutputError):
        project.report(tmp_path / "early.html")
