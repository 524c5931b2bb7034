import json
import pickle

import numpy as np
import pytest
from scipy.stats import binomtest

from annotool import Project
from annotool.kinds import KINDS
from annotool.model.errors import InputError
from annotool.stats.binomial import exact_interval
from tests.desks import as_shown
from tests.golds import EXAMPLES, codes, voted
from tests.projects import task_of

CANDIDATES = ["One reply", "Another"]


def frozen(project, count=40):
    """Every gold value is x."""
    voted(project, {str(n): "xx" for n in range(count)}).gold.freeze("v1")
    return project


def answer_all(project, auditor, truth, most=None):
    desk, ids = project.desk(auditor), []
    while desk.item and len(ids) != most:
        ids.append(desk.item.id)
        desk.answer(as_shown(truth(desk.item.id), desk.item, CANDIDATES))
    return ids


def every_fifth(item):
    return "y" if int(item) % 5 == 0 else "x"


@pytest.mark.parametrize(("hits", "count"), [(0, 10), (10, 10), (7, 100), (31, 200)])
def test_the_interval_is_scipys_exact_one(hits, count):
    expected = binomtest(hits, count).proportion_ci(method="exact")
    assert exact_interval(hits, count) == pytest.approx(expected)


def test_an_audit_measures_the_error_and_changes_nothing_else(project, command, tmp_path):
    path = frozen(project).database.backend.path
    before = project.gold.version("v1").info.hash, project.agree().to_json()["measures"]
    assert "has not been audited" in project.gold.card("v1")
    command("gold", "audit", path, "v1", "-n", 20, "--annotator", "Dana")
    wrong = [every_fifth(item) for item in answer_all(project, "Dana", every_fifth)].count("y")
    low, high = exact_interval(wrong, 20)
    for name in (["v1"], []):
        shown = json.loads(command("gold", "show", path, *name, "--json").stdout)
        assert shown["audit"]["error"] == {"value": wrong / 20, "low": low, "high": high, "n": 20}
    project.gold.export("v1", tmp_path / "gold.csv", card=tmp_path / "card.md")
    assert f"{wrong / 20:.1%}" in (tmp_path / "card.md").read_text(encoding="utf-8")
    again = project.gold.freeze("v2").version.hash
    assert (again, project.agree().to_json()["measures"]) == before
    project.gold.decide("0", "y")
    assert project.gold.summary().audit is None


@pytest.mark.parametrize("kind", KINDS)
def test_any_kind_is_audited_through_a_package(project, tmp_path, kind):
    labels, a, b = EXAMPLES[kind]
    content = {"texts": ["Some text"] * 3, "fields": {"candidates": [CANDIDATES] * 3}}
    voted(project, {n: [a, a] for n in "123"}, task_of(kind, labels), **content)
    project.gold.freeze("v1")
    project.gold.audit("v1", 3, "Dana")
    path = project.team.pack("Dana", tmp_path / "dana.annotool").path
    with Project.open(path) as package:
        assert not package.gold.versions().versions
        answer_all(package, "Dana", lambda item: b if item == "2" else a)
    project.team.merge(path)
    result = pickle.loads(pickle.dumps(project.gold.audit("v1")))
    assert [entry.item for entry in result.disagreements] == ["2"]
    assert result.audit.error.value == 1 / 3


def test_answers_from_a_file_fill_the_audit_and_do_not_vote(project, tmp_path):
    drawn = [entry.item for entry in frozen(project).gold.audit("v1", 10, "Dana").items]
    file = tmp_path / "dana.csv"
    file.write_text("item,annotator,label\n" + "".join(f"{item},Dana,y\n" for item in drawn))
    for _ in range(2):
        project.import_data(file)
        assert project.gold.audit("v1").audit.error.value == 1
        assert project.gold.summary().counts["gold"] == 40


def test_an_unfinished_sample_gives_no_figure_and_skips_widen_the_interval(project):
    frozen(project).gold.audit("v1", 20, "Dana")
    answer_all(project, "Dana", lambda _: "x", most=15)
    assert "5 of 20" in project.gold.version("v1").audit.error.undefined
    desk = project.desk("Dana")
    while desk.item:
        desk.skip()
    error = project.gold.version("v1").audit.error
    assert (error.value, error.n, error.high) == (0, 15, exact_interval(5, 20)[1])
    more = project.gold.audit("v1", 20, "Eve")
    assert (more.audit.error, len({entry.item for entry in more.items})) == (error, 40)


def test_verdicts_settle_disagreements(project, command):
    frozen(project, 10).gold.audit("v1", 10, "Dana")
    answer_all(project, "Dana", every_fifth)
    command("gold", "verdict", project.database.backend.path, "v1", "0", "--gold", "right")
    project.gold.verdict("v1", "5", "wrong")
    audit = project.gold.version("v1").audit
    assert (audit.error.value, audit.disagreements, audit.unadjudicated) == (0.1, 2, 0)
    project.gold.verdict("v1", "0", "open")
    assert project.gold.version("v1").audit.error.value == 0.2
    with pytest.raises(InputError) as refused:
        project.gold.verdict("v1", "1", "wrong")
    assert refused.value.code == "not_a_disagreement"


def test_a_voter_cannot_confirm_their_own_vote(project):
    assert codes(frozen(project, 10).gold.audit("v1", 10, "ana")) == ["auditor_voted"]
    desk = project.desk("ana")
    assert desk.standing.total == 10 and not desk.saved.values
    answer_all(project, "ana", lambda _: "x")
    error = project.gold.version("v1").audit.error
    assert (error.value, error.high) == (None, 1)


def test_items_go_to_auditors_who_did_not_vote_on_them(project):
    votes = {str(n): ["x", None] if n % 2 else [None, "x"] for n in range(10)}
    voted(project, votes).gold.freeze("v1")
    drawn = project.gold.audit("v1", 10, ["ana", "bo"])
    assert not drawn.notices and all(entry.independent for entry in drawn.items)


@pytest.mark.parametrize(
    "take_back", [Project.undo, lambda project: project.corrections.unassign(batch="Audit 1")]
)
def test_an_audit_that_is_taken_back_leaves_no_trace(project, take_back):
    frozen(project, 5).gold.audit("v1", 5, "Dana")
    take_back(project)
    assert project.gold.version("v1").audit is None
    assert project.gold.audit("v1", 5, "Eve").audit.auditors == ("Eve",)


def test_items_that_changed_since_the_freeze_are_unchecked(project):
    votes, texts = dict.fromkeys("abcd", "xx"), ["A", "B", "C", "D"]
    voted(project, votes, texts=texts).gold.freeze("v1")
    project.gold.audit("v1", 4, "Dana")
    project.corrections.retire_items(["a"])
    project.corrections.edit_item("b", text="Another text")
    answer_all(project, "Dana", lambda item: "y" if item == "b" else "x")
    audit = project.gold.version("v1").audit
    assert (audit.error.value, audit.error.n, audit.unchecked) == (0, 2, 2)


def test_the_error_stands_beside_a_score(project):
    frozen(project, 10).gold.audit("v1", 10, "Dana")
    answer_all(project, "Dana", every_fifth)
    scored = project.score({str(n): "x" for n in range(10)})
    assert scored.to_json()["audit"]["error"]["value"] == 0.2
    assert project.gold.version("v1").audit.summary in " ".join(str(scored).split())


def test_a_renamed_label_is_no_disagreement(project):
    frozen(project, 5).gold.audit("v1", 5, "Dana")
    project.setup.rename_label(None, "x", "ex")
    answer_all(project, "Dana", lambda _: "ex")
    assert project.gold.summary().audit.error.value == 0


def test_a_target_error_finds_the_gray_share_that_drops_the_errors(project, tmp_path):
    votes = {str(n): "xxy" if n < 60 else "xxx" for n in range(200)}
    voted(project, votes).gold.build("majority")
    project.gold.freeze("v1")
    project.gold.audit("v1", 200, "Dana")
    rows = [f"{n},Dana,{'y' if n < 60 else 'x'}\n" for n in range(200)]
    (tmp_path / "dana.csv").write_text("item,annotator,label\n" + "".join(rows))
    project.import_data(tmp_path / "dana.csv")
    assert project.gold.audit("v1", target_error=0.01).target.gray_share is None
    assert project.gold.audit("v1", target_error=0.4).target.gray_share == 0
    target = project.gold.audit("v1", target_error=0.05, apply=True).target
    # 2 errors in 142 items pass, and 4 in 144 do not.
    assert (target.gray_share, target.gold) == (0.29, 142)
    assert target.bound == pytest.approx(binomtest(2, 142, alternative="less").proportion_ci()[1])
    assert project.gold.freeze("v2").counts["gold"] == 142
    assert np.isin(np.arange(60, 200), project.gold.version("v2").gold_items()).all()
    project.gold.undo()
    assert project.gold.summary().counts["gold"] == 200


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({}, "no_audit"),
        ({"n": 5}, "audit_incomplete"),
        ({"annotator": "Dana"}, "audit_incomplete"),
        ({"n": 6, "annotator": "Dana"}, "bad_audit_size"),
        ({"n": 5, "annotator": "Dana", "target_error": 5}, "bad_target_error"),
        ({"apply": True}, "nothing_to_apply"),
    ],
)
def test_a_wrong_call_assigns_nothing(project, options, code):
    with pytest.raises(InputError) as refused:
        frozen(project, 5).gold.audit("v1", **options)
    assert refused.value.code == code
    assert not project.team.batches()
