"""Token tags, from files to agreement, gold, scores and back to files."""

import json

import polars as pl
import pytest
from pytest import approx

import annotool
from annotool.model.errors import InputError
from tests.golds import codes
from tests.scores import scored, written

TREEBANK = """\
# newdoc id = d1
# sent_id = s1
# text = Vámonos al mar.
1-2|Vámonos|_|_|_|_|_|_|_|_
1|Vamos|ir|VERB|v|Mood=Imp|0|root|_|_
2|nos|yo|PRON|p|_|1|obj|_|_
3-4|al|_|_|_|_|_|_|_|_
3|a|a|ADP|s|_|5|case|_|_
4|el|el|DET|d|_|5|det|_|_
5|mar|mar|NOUN|n|_|1|obl|_|SpaceAfter=No
5.1|x|x|X|_|_|_|_|1:dep|_
6|.|.|PUNCT|f|_|1|punct|_|_

# sent_id = s2
#  odd   comment
# text = Son 10 000 euros
1|Son|ser|AUX|v|_|3|cop|_|_
2|10 000|10 000|NUM|z|_|3|nummod|_|_
3|euros|euro|NOUN|n|_|0|root|_|_

""".replace("|", "\t")
OTHER = TREEBANK.replace("el\tDET", "el\tPRON").replace("ser\tAUX", "ser\tVERB")


def refusal(action, *arguments, **options):
    with pytest.raises(InputError) as caught:
        action(*arguments, **options)
    return caught.value


@pytest.fixture
def sindhi(shared_data):
    folder = shared_data / "agreement/tokens-sd-conllu-isra"
    expected = json.loads((folder / "expected.json").read_bytes())["recomputed_here"]
    return [folder / "w1.conllu", folder / "w2.conllu"], expected


@pytest.fixture
def disputed(project, tmp_path):
    project.import_data(*written(tmp_path, ana_conllu=TREEBANK, bo_conllu=OTHER))
    project.gold.build("unanimous")
    return project


def test_the_sindhi_treebank_gives_its_figures_from_files_and_from_a_project(sindhi, project):
    files, expected = sindhi
    project.import_data(*files)
    project.import_data(*files, label_columns="deprel")
    for column, task in ("upos", "label"), ("deprel", "deprel"):
        for result in annotool.agree(files, label_columns=column), project.agree(task=task):
            found, wanted = result.measures, expected[column]
            assert (result.kind, found["alpha"].n) == ("tokens", wanted["n"])
            for name in "cohen_kappa", "alpha":
                assert found[name].value == approx(wanted[name], abs=1e-6)
            assert found["percent_agreement"].value == approx(wanted["agreeing"] / wanted["n"])
    result, wanted = project.agree(task="label", intervals=False), expected["upos"]
    assert result.measures["sentence_agreement"].value == wanted["sentences_identical"] / 200
    by_tag = {row["label"]: row["f_measure"].value for row in result.diagnosis.labels()["by_label"]}
    assert by_tag == approx(wanted["F1_by_tag"], abs=1e-6)
    confused = result.diagnosis.confusions()["confused_labels"][:5]
    assert {f"{r['label']}/{r['other']}": r["count"] for r in confused} == wanted["top_confusions"]


def test_a_real_treebank_comes_back_byte_for_byte(sindhi, project, tmp_path):
    first, second = sindhi[0]
    project.import_data(first)
    project.gold.freeze("v1")
    project.gold.export("v1", out := tmp_path / "gold.conllu")
    assert out.read_bytes() == first.read_bytes()
    project.import_data(second)
    project.export(tmp_path / "each", format="conllu")
    for path in first, second:
        assert (tmp_path / "each" / path.name).read_bytes() == path.read_bytes()
    project.gold.build("model")
    project.gold.freeze("v2")
    assert "lines_of_first_file" in codes(project.gold.export("v2", tmp_path / "v2.conllu"))


def test_a_wide_table_of_tags_is_not_taken_for_sets_of_labels(disputed, tmp_path):
    disputed.export(path := tmp_path / "wide.csv", wide=True)
    assert annotool.agree(path).measures["percent_agreement"].value == approx(7 / 9)


def test_pseudonyms_leave_out_the_comments_that_could_name_someone(project, tmp_path):
    project.import_data(*written(tmp_path, ana_conllu=f"# annotator = ana\n{TREEBANK}"))
    project.export(out := tmp_path / "out.conllu", pseudonyms=True)
    assert b"ana" not in out.read_bytes() and b"10 000\t_\tNUM" in out.read_bytes()


@pytest.mark.parametrize(
    ("content", "column"),
    [
        *((TREEBANK, column) for column in ("upos", "xpos", "feats", "deprel")),
        (TREEBANK.replace("\n", "\r\n"), "upos"),
        (f"\ufeff{TREEBANK.rstrip()}", "upos"),
        (f"\n{TREEBANK}\n# the end\n", "upos"),
    ],
    ids=["upos", "xpos", "feats", "deprel", "crlf", "bom", "extra lines"],
)
def test_conllu_comes_back_byte_for_byte(project, tmp_path, content, column):
    [path] = written(tmp_path, ana_conllu=content)
    project.import_data(path, label_columns=column)
    project.export(out := tmp_path / "out.conllu")
    assert out.read_bytes() == path.read_bytes()
    assert project.items[1].fields["tokens"] == ["Son", "10 000", "euros"]


def test_intervals_resample_sentences_and_not_tokens():
    def width(copies):
        rows = [(n, who, [tag] * copies) for n in range(60) for who, tag in enumerate(pair(n))]
        frame = pl.DataFrame(rows, ["item", "annotator", "label"], orient="row")
        found = annotool.agree(frame, kind="tokens").measures["cohen_kappa"]
        return found.high - found.low

    def pair(n):
        return "AB"[n % 2], "AB"[(n + (n % 5 == 0)) % 2]

    assert width(20) == approx(width(2), rel=0.15)


def test_disputes_are_settled_token_by_token_and_gray_tokens_count_for_nothing(disputed, tmp_path):
    [dispute] = disputed.gold.explain("s1").disputes
    assert [version.description for version in dispute.versions] == ["el (DET)", "el (PRON)"]
    assert refusal(disputed.gold.settle, "s1", dispute.name, take=0).code == "part_needed"
    disputed.gold.settle("s1", dispute.name, value="NOUN")
    disputed.gold.freeze("v1")
    disputed.gold.export("v1", gold := tmp_path / "gold.conllu")
    marked = TREEBANK.replace("el\tDET", "el\tNOUN").replace("ser\tAUX", "ser\tGRAY_REGION")
    assert gold.read_text(encoding="utf-8") == marked
    disputed.gold.export("v1", table := tmp_path / "gold.jsonl")
    for reference in disputed, gold, table:
        for system in "ana.conllu", "bo.conllu":
            result = annotool.score(reference, tmp_path / system, intervals=False, keep=False)
            assert result.systems[0].measures["token_accuracy"].value == 7 / 8
            assert "gray_tokens" in codes(result)
    disputed.gold.export("v1", folder := tmp_path / "dataset", format="huggingface")
    row = pl.read_parquet(folder / "train.parquet").row(1, named=True)
    assert (row["tokens"], row["tags"][0]) == (["Son", "10 000", "euros"], -1)


def test_a_decided_tag_holds_against_later_votes_beside_an_open_dispute(project, tmp_path):
    def answer(**tags):
        row = "{}\tword\t_\t{}" + "\t_" * 6 + "\n"
        files = {
            f"{name}_conllu": f"# sent_id = s1\n{row.format(1, first)}{row.format(2, second)}\n"
            for name, (first, second) in tags.items()
        }
        project.import_data(*written(tmp_path, **files), task="label")

    answer(ana=("ADJ", "DET"), bo=("VERB", "PRON"))
    project.gold.build("majority")
    project.gold.settle("s1", project.gold.explain("s1").disputes[0].name, value="ADJ")
    answer(cy=("NOUN", "NUM"), di=("NOUN", "AUX"), ed=("NOUN", "SYM"))
    project.gold.freeze("v1")
    assert [item.value for item in project.gold.version("v1")] == [("ADJ", "")]


def test_spacy_gets_the_tokens_and_no_tag_for_a_gray_one(disputed, tmp_path):
    spacy = pytest.importorskip("spacy")
    disputed.gold.freeze("v1")
    disputed.gold.export("v1", tmp_path / "corpus", format="spacy")
    docs = spacy.tokens.DocBin().from_disk(tmp_path / "corpus/all.spacy")
    doc = list(docs.get_docs(spacy.blank("xx").vocab))[1]
    assert [(t.text, t.pos_) for t in doc] == [("Son", ""), ("10 000", "NUM"), ("euros", "NOUN")]


def test_scores_equal_those_of_scikit_learn(sindhi):
    from sklearn import metrics

    def tags(path):
        rows = (line.split("\t") for line in path.read_text(encoding="utf-8").splitlines())
        return [row[3] for row in rows if len(row) == 10]

    gold, system = map(tags, sindhi[0])
    labels = sorted({*gold, *system})
    found = scored(*sindhi[0], kind="tokens", labels=labels).measures
    macro = metrics.f1_score(gold, system, labels=sorted(set(gold)), average="macro")
    assert found["token_accuracy"].value == approx(metrics.accuracy_score(gold, system))
    assert found["macro_f1"].value == approx(macro)
    assert found["cohen_kappa"].value == approx(metrics.cohen_kappa_score(gold, system))
    assert found["sentence_accuracy"].value == 86 / 200


def test_a_gray_share_sets_tokens_aside_and_keeps_their_sentences(sindhi, project, tmp_path):
    project.import_data(*sindhi[0])
    parts = project.gold.build("model", gray_share=0.05).parts
    assert (parts.gold, parts.gray, parts.unresolved) == (4768 - 238, 238, 0)
    project.gold.freeze("v1")
    assert len(version := project.gold.version()) == 200
    assert sum(item.value.count("") for item in version) == 238
    project.gold.export("v1", table := tmp_path / "gold.jsonl")
    tokens = pl.read_ndjson(table).explode("tokens", "label", "part_confidence")
    assert tokens.filter(label="GRAY_REGION")["part_confidence"].to_list() == [0] * 238


def test_an_audit_passes_over_gray_tokens(disputed):
    disputed.gold.freeze("v1")
    disputed.gold.audit("v1", 2, "cy")
    desk = disputed.desk("cy")
    said = {"s1": "VERB PRON ADP NOUN NOUN PUNCT", "s2": "AUX NUM NUM"}
    while desk.item:
        desk.answer(said[desk.item.id])
    assert disputed.gold.version().audit.error.value == 1 / 2


def test_other_tokens_are_refused_or_named(project, tmp_path):
    split = TREEBANK.replace("2\t10 000\t10 000", "2\t10\t10\tNUM\tz\t_\t3\t_\t_\t_\n3\t000\t000")
    ana, bo, cy = written(
        tmp_path,
        ana_conllu=TREEBANK,
        bo_conllu=split.replace("3\teuros", "4\teuros"),
        cy_conllu=TREEBANK.replace("\tVamos\t", "\tVámo\t"),
    )
    error = refusal(annotool.agree, [ana, bo])
    assert (error.code, error.line) == ("tokenised_differently", 17)
    assert annotool.agree([ana, bo], **error.choices[0].options).kind == "spans"
    assert "tokens_differ" in codes(annotool.agree([ana, cy]))
    project.import_data(ana)
    assert refusal(project.import_data, bo).code == "item_answered"
    [table] = written(tmp_path, di_csv="item,label\ns2,AUX NUM\n")
    assert refusal(project.import_data, table, as_="labels").code == "tags_and_tokens_differ"


def test_sentences_without_ids_that_are_split_differently_are_not_compared(tmp_path):
    both = "It PRP\nis VBZ\n\nGo VB\non RP\n\n"
    files = written(tmp_path, a_conll=f"{both}can MD\nnot RB\n", b_conll=f"{both}cannot MD\n")
    result = annotool.agree(files)
    assert result.measures["alpha"].n == 4
    assert "tokenised_differently" in codes(result)


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a_conll", "U.S. NNP\nwins VBZ\n\nGo VB\n", {}),
        ("a_jsonl", '{"tokens": ["U.S.", "wins"], "pos_tags": ["NNP", "VBZ"]}\n', {}),
        ("a_jsonl", '{"words": ["U.S.", "wins"], "tags": [1, 0]}\n', {"labels": "VBZ,NNP"}),
        ("a_csv", "id,tokens,tags\n1,U.S. wins,NNP VBZ\n", {"kind": "tokens"}),
    ],
)
def test_a_file_keeps_its_own_tokens(project, tmp_path, name, content, options):
    project.import_data(*written(tmp_path, **{name: content}), **options)
    assert project.items[0].fields["tokens"] == ["U.S.", "wins"]
    assert next(iter(project.answers())).value == ("NNP", "VBZ")
    project.export(out := tmp_path / "out.conll")
    assert out.read_text().startswith("U.S.\tNNP\nwins\tVBZ\n\n")
    assert refusal(project.export, tmp_path / "out.conllu").code == "column_unknown"
    project.setup.change_task(column="xpos")
    project.export(out := tmp_path / "out.conllu")
    assert "1\tU.S.\t_\t_\tNNP\t_" in out.read_text()


def test_plain_texts_get_their_tokens_once_and_follow_a_correction(project, tmp_path):
    first, later = written(tmp_path, a_csv="id,text\na,Dgos bark.\n", b_csv="id,text\nb,Go on!\n")
    project.import_data(first)
    project.setup.add_task("pos", "tokens", ["N", "V", "P"])
    project.import_data(later)
    assert [item.fields["tokens"] for item in project.items] == [
        ["Dgos", "bark", "."],
        ["Go", "on", "!"],
    ]
    desk = project.desk(project.setup.add_annotator("ana"))
    assert refusal(desk.answer, ["N", "V"]).code == "tags_and_tokens_differ"
    assert refusal(desk.answer, ["N", None, "P"]).code == "token_untagged"
    desk.answer("N V P")
    desk.answer("N V P")
    project.corrections.edit_item("a", text="Dogs bark.")
    project.corrections.edit_item("b", text="Go right on!")
    assert project.items[0].fields["tokens"] == ["Dogs", "bark", "."]
    assert [row.item for row in project.answers()] == ["a"]
    assert not project.safety.check().faults


def test_a_project_with_one_span_per_word_goes_on_and_can_move_to_tokens(project, tmp_path):
    ana, bo = written(tmp_path, ana_conllu=TREEBANK, bo_conllu=OTHER)
    project.import_data(ana, kind="spans")
    project.import_data(bo)
    assert (project.task().kind, len(project.answers())) == ("spans", 4)
    project.import_data(ana, bo, kind="tokens", task="upos")
    assert len(project.items) == 2
    assert project.agree(task="upos").measures["percent_agreement"].value == approx(7 / 9)


def test_a_models_tags_have_to_fit_the_tokens(disputed, tmp_path):
    [path] = written(tmp_path, tagger_csv="item,label\ns1,VERB PRON\ns2,AUX NUM NOUN\n")
    disputed.import_data(path, as_="predictions")
    predicted = disputed.models.predictions("tagger")
    assert [predicted.values[code] for code in predicted.value if code >= 0] == [
        ("AUX", "NUM", "NOUN")
    ]
