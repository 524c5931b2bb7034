"""Real gold files and system outputs, straight from their original files."""

import json

import pytest
from pytest import approx

import annotool
from tests.scores import scored, values


def exactly(number):
    return approx(number, abs=1e-9)


@pytest.fixture
def folder(shared_data):
    def open_folder(name):
        path = shared_data / "scoring" / name
        return path, json.loads((path / "expected.json").read_text("utf-8"))

    return open_folder


@pytest.mark.parametrize("suffix", ["trn", "plain.txt"])
def test_sclite_sample(folder, suffix):
    path, expected = folder("asr-sctk-csrnab")
    system = scored(path / f"ref.{suffix}", path / f"hyp.{suffix}", measures="wer,mer,wil,cer")
    counts, jiwer, published = system.parts["wer"], expected["plain_files"], expected["published"]
    assert (counts["errors"], counts["reference_length"]) == (
        published["errors"],
        published["ref_words"],
    )
    assert counts["segments_with_errors"] == published["sentence_errors"]
    edits = [counts[name] for name in ("substitutions", "deletions", "insertions")]
    assert edits == [jiwer["sub"], jiwer["dele"], jiwer["ins"]]
    for name in ("wer", "mer", "wil"):
        assert system.measures[name].value == exactly(jiwer[name])
    if suffix != "trn":
        assert system.measures["cer"].value == exactly(jiwer["cer_spaces_counted"])


@pytest.mark.parametrize(("mode", "strict"), [("default", False), ("strict_IOB2", True)])
def test_conlleval_sample_by_type(folder, mode, strict):
    path, expected = folder("chunk-conll2000-sample")
    system = scored(path / "output.txt", strict=strict)
    for row, report in expected[f"seqeval_{mode}"].items():
        for name, theirs in (("precision",) * 2, ("recall",) * 2, ("f1", "f1-score")):
            average = system.measures.get(f"{row.removesuffix(' avg')}_{name}")
            assert ((average or system.labels[row][name]).value or 0) == exactly(report[theirs])


def test_conlleval_sample_partial_matches_and_slots(folder):
    path, expected = folder("chunk-conll2000-sample")
    system = scored(path / "output.txt", measures="all")
    found = {name: estimate.value for name, estimate in system.measures.items()}
    for ours, theirs in (("partial", "partial"), ("boundary", "exact")):
        for name in ("precision", "recall", "f1"):
            assert found[f"{ours}_{name}"] == exactly(expected["nervaluate"][theirs][name])
    slots = expected["ser_NOT_from_a_reference_tool"]
    assert found["ser"] == exactly(slots["ser_quaero"])
    for name in ("correct", "type", "boundary", "type_and_boundary"):
        assert system.parts["ser"][name] == slots[name]
    unweighted = values(path / "output.txt", slot_costs=(1, 1, 1))["ser"]
    assert unweighted == exactly(slots["ser_unweighted_same_alignment"])
    assert found["token_accuracy"] == exactly(expected["sklearn_token_level"]["accuracy"])


def test_conlleval_sample_token_by_token(folder):
    path, expected = folder("chunk-conll2000-sample")
    system, tokens = scored(path / "output.txt", kind="category"), expected["sklearn_token_level"]
    for name in ("accuracy", "weighted_f1", "cohen_kappa"):
        assert system.measures[name].value == exactly(tokens[name])
    macro = [system.measures[f"macro_{name}"].value for name in ("precision", "recall", "f1")]
    assert macro == exactly(tokens["macro_prf_zero_division_0"])
    rows = [" ".join(map(str, row)) for row in system.confusion.counts()]
    assert rows == tokens["confusion_rows_gold"]


@pytest.mark.parametrize(
    "case",
    [
        "qrels.test + results.test",
        "qrels.rel_level + results.test, -l2",
        "qrels.rel_level + results.test, -l1",
        "qrels.test + results.trunc, -c (missing topic counts 0)",
    ],
)
def test_trec_eval_sample(folder, case):
    path, expected = folder("ir-trec-301-303")
    expected, names = expected[case], {"Rprec": "r_precision", "recip_rank": "mrr"}
    for theirs in expected["all"].keys() - {"num_ret", "num_rel", "num_rel_ret", *names}:
        names[theirs] = theirs.lower().replace("_cut", "").replace("_", "@")
    files = [path / name for name in case.partition(",")[0].split(" + ")]
    system = scored(*files, measures=[*names.values()], relevance_level=expected["relevance_level"])
    for theirs, ours in names.items():
        assert system.measures[ours].value == exactly(expected["all"][theirs])
        for query, scores in expected["per_query"].items():
            assert system.queries[query][ours] == exactly(scores[theirs])
    counts = [system.parts["documents"][n] for n in ("returned", "relevant", "relevant_returned")]
    published = expected.get("published_all") or expected["all"]
    assert counts == [published[name] for name in ("num_ret", "num_rel", "num_rel_ret")]


@pytest.mark.parametrize("name", ["Online-B", "Online-W", "LT22"])
def test_wmt22(folder, name):
    path, expected = folder("mt-wmt22-de-fr")
    expected, files = (
        expected["systems"][name]["ref_A"],
        (path / "ref.A.fr.txt", path / f"hyp.{name}.fr.txt"),
    )
    system = scored(*files, measures="bleu,chrf,chrf++")
    for measure, estimate in system.measures.items():
        assert estimate.value == exactly(expected[measure]["score"])
    counts = system.parts["bleu"]
    assert [counts[f"{n}-gram_matches"] for n in range(1, 5)] == expected["bleu"]["counts"]
    assert counts["brevity_penalty"] == exactly(expected["bleu"]["bp"])
    for case, options in {
        "lowercase": {"lowercase": True},
        "tok_none": {"tokenize": "none"},
        "tok_intl": {"tokenize": "intl"},
    }.items():
        bleu = values(*files, measures="bleu", **options)["bleu"]
        assert bleu == exactly(expected[f"bleu_{case}"]["score"])


@pytest.mark.parametrize("stemming", ["no_stem", "porter_stem"])
@pytest.mark.parametrize("name", ["bart", "t5-11B"])
def test_realsumm(folder, name, stemming):
    path, expected = folder("sum-realsumm-cnndm")
    files = path / "ref.jsonl", path / f"hyp.{name}.jsonl"
    found = values(*files, measures="all", tokenize="ascii", stem=stemming == "porter_stem")
    for measure, theirs in expected["systems"][name][stemming].items():
        ours = [found[measure + part] for part in ("_precision", "_recall", "")]
        assert ours == exactly([theirs[part] for part in "prf"])


def test_the_majority_of_snow_et_al_against_the_truth(shared_data, project, tmp_path):
    path = shared_data / "agreement" / "text-en-rte-snow"
    project.import_data(path / "labels.csv")
    project.gold.build("majority")
    project.gold.freeze("v1")
    project.gold.export("v1", tmp_path / "gold.csv", with_gray=True)
    for gold in (project, tmp_path / "gold.csv"):
        result = annotool.score(gold, path / "truth.csv", intervals=False)
        assert result.systems[0].measures["accuracy"].value == exactly(685 / 735)
        assert result.systems[0].counts == {"items": 735, "missing": 0, "extra": 0, "duplicate": 0}
        assert result.gold.gray == 65
