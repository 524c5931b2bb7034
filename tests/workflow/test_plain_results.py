"""Every result pickles, and stays usable after its project is closed."""

import pickle
import pkgutil
from importlib import import_module

import numpy as np
import pytest

import annotool
from annotool import workflow
from annotool.kinds import KINDS
from annotool.reports.blocks import Cell, Chart, Figures, Matrix, Table
from annotool.reports.result import Result
from annotool.reports.terminal import plain_text
from annotool.workflow.team.granting import Login, Logins
from tests.desks import assign
from tests.scores import frozen_study


def selections_in(block):
    match block:
        case Figures():
            return [figure.selection for figure in block.figures]
        case Table():
            return [cell.selection for row in block.rows for cell in row if isinstance(cell, Cell)]
        case Matrix() if block.select:
            return [block.select(*cell) for cell in np.ndindex(block.cells.shape)]
        case Chart():
            return [s.select(n) for s in block.series if s.select for n in range(len(s.x))]
    return []


def everything_in(result, sections):
    blocks = [block for section in sections for block in section.blocks()]
    found = [each.find().tolist() for block in blocks for each in selections_in(block) if each]
    frames = [table.to_frame().height for table in result.tables().values()]
    return result.to_json(), plain_text(result, details=True), found, frames


def copied(value):
    return pickle.loads(pickle.dumps(value))


def assert_plain(results, project):
    """Each is first looked at after the project has closed, and its copy after the file is gone."""
    project.close()
    copies = [(copied(result), copied(result.sections())) for result in results]
    expected = [everything_in(result, result.sections()) for result in results]
    project.close()
    project.database.backend.path.unlink()
    assert [everything_in(*copy) for copy in copies] == expected


@pytest.mark.parametrize("kind", KINDS)
def test_agreement_and_scores_of_every_kind(project, kind):
    answers = frozen_study(project, kind)
    scores = project.score(answers, answers, names=["a", "b"], intervals=False)
    assert_plain([project.agree(intervals=False, details=True), scores], project)


def test_results_of_plain_files(tmp_path):
    (labels := tmp_path / "labels.csv").write_text("id,text,a,b\n1,a b,x,x\n2,a b,x,y\n3,c,y,y\n")
    (tags := tmp_path / "tags.conll").write_text("a B-X\nb I-X\n\nc O\n")
    results = [
        annotool.agree(labels, intervals=False),
        annotool.score(tags, tags, intervals=False),
        annotool.corpus(labels, context="a b"),
        annotool.sample(labels, 2),
    ]
    for result in results:
        copy = copied(result)
        assert everything_in(copy, copy.sections()) == everything_in(result, result.sections())


def _effect_of_suggestions(project):
    project.models.suggest("model", blind_share=0.05)
    project.setup.add_annotator("fay")
    assign(project, "fay", range(6))
    desk = project.desk("fay")
    while desk.item:
        desk.answer("NA")
    return project.models.effect()


def test_every_type_of_result(project, tmp_path):
    answers = frozen_study(project, "category")
    (tmp_path / "more.csv").write_text("id,text\nnew,A new text\n")
    rows = "".join(f"{n},about {label} {n},ana,{label}\n" for n, label in enumerate("xy" * 30))
    (tmp_path / "texts.csv").write_text(f"id,text,annotator,label\n{rows}")
    gold, team, safety = project.gold, project.team, project.safety
    package = tmp_path / "eva.annotool"
    results = [
        project.import_data(tmp_path / "more.csv"),
        project.export(tmp_path / "answers.csv"),
        project.agree(intervals=False),
        project.score(answers, intervals=False),
        project.runs.list(),
        annotool.corpus(project),
        annotool.corpus([-1.0, -3.0], logprobs=True),
        annotool.sample(project, 7, name="pilot"),
        project.samples.overview(),
        gold.decide("i6", "NA"),
        gold.freeze("v2"),
        gold.versions(),
        gold.diff("v1", "v2"),
        gold.explain("i6"),
        gold.export("v1", tmp_path / "gold.csv"),
        project.gray.list(),
        gold.preview(),
        team.assign(["eva"]),
        team.preview_package("eva"),
        team.pack("eva", package),
        team.merge(package),
        team.status(),
        safety.backup(),
        safety.backups(),
        safety.check(),
        project.models.add(answers, name="model"),
        annotool.judge([[*"xxy"], [*"yyy"]] * 20, ["x", "y"] * 20),
        project.estimate("model"),
        annotool.plan_batch(project, 2),
        annotool.learn(tmp_path / "texts.csv"),
        Logins([Login("eva", "eva_1", "postgresql://eva_1@server/study")]),
        _effect_of_suggestions(project),
        project.report(),
        gold.audit("v2", 2, "eva"),
        team.inbox(),
        project.setup.retire_label(None, "NA"),
        project.corrections.retire_items("i6"),
        project.undo(),
        project.log(),
    ]
    for module in pkgutil.walk_packages(workflow.__path__, "annotool.workflow."):
        import_module(module.name)
    ours = {each for each in Result.__subclasses__() if each.__module__.startswith("annotool.")}
    assert ours - {type(result) for result in results} == set()
    assert_plain(results, project)
