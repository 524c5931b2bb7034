"""Seeded random inputs give the peer libraries' numbers."""

import jiwer
import numpy as np
import pytest
import sacrebleu
from pytest import approx
from rouge_score.rouge_scorer import RougeScorer
from scipy import stats
from seqeval import metrics as seqeval
from seqeval.scheme import IOB2, IOBES
from sklearn import metrics as sklearn

from tests.scores import scored, value, values

PIECES = [
    "a",
    "b",
    "cat",
    "Dog",
    "é",
    "3",
    "4.5",
    "1,0",
    "-",
    "7-",
    ".",
    ",",
    "..",
    "&amp;",
    "(",
    "'s",
    "€",
    "«",
    "猫",
    "<skipped>",
]


@pytest.fixture(params=range(2))
def generator(request):
    return np.random.default_rng(request.param)


def exactly(number):
    return approx(number, abs=1e-9)


def noisy(generator, gold, share=0.4):
    return np.where(generator.random(gold.shape) < share, generator.permutation(gold), gold)


def texts(generator, pieces=PIECES, joints=("", " ", " ", "  "), shortest=0):
    def text():
        size = generator.integers(shortest, 14)
        return "".join(
            map(
                str.__add__,
                generator.choice(pieces, size).tolist(),
                generator.choice(joints, size).tolist(),
            )
        )

    return [text() for _ in range(60)]


def check_averages(found, gold, system, labels=None):
    for average in ("macro", "micro", "weighted"):
        options = {"average": average, "zero_division": 0}
        options["labels"] = labels if average == "macro" else None
        theirs = sklearn.precision_recall_fscore_support(gold, system, beta=2, **options)
        assert [found[f"{average}_{n}"] for n in ("precision", "recall", "f_beta")] == exactly(
            theirs[:3]
        )
        assert found[f"{average}_f1"] == exactly(sklearn.f1_score(gold, system, **options))
    assert found["accuracy"] == exactly(sklearn.accuracy_score(gold, system))


@pytest.mark.parametrize("labels", [2, 30, 1500])
@pytest.mark.filterwarnings("ignore:The number of unique classes")
def test_classes(generator, labels):
    gold = generator.integers(labels, size=max(60, 2 * labels))
    system = np.where(
        generator.random(len(gold)) < 0.4, generator.integers(labels + 1, size=len(gold)), gold
    )
    found = values(gold, system, beta=2, kind="category", labels=list(range(labels + 1)))
    check_averages(found, gold, system, np.unique(gold))
    assert found["mcc"] == exactly(sklearn.matthews_corrcoef(gold, system))
    assert found["cohen_kappa"] == exactly(sklearn.cohen_kappa_score(gold, system))


def test_several_labels(generator):
    gold, scores = generator.random((80, 6)) < 0.3, generator.random((80, 6)).clip(0.01, 0.99)
    found = values(gold, scores, beta=2)
    check_averages(found, gold, scores >= 0.5)
    assert found["hamming_loss"] == exactly(sklearn.hamming_loss(gold, scores >= 0.5))
    assert found["mcc"] == exactly(sklearn.matthews_corrcoef(gold.ravel(), scores.ravel() >= 0.5))
    assert found["roc_auc"] == exactly(sklearn.roc_auc_score(gold, scores))
    assert found["pr_auc"] == exactly(sklearn.average_precision_score(gold, scores))
    assert found["cross_entropy"] == exactly(
        sklearn.log_loss(gold.ravel(), scores.ravel()) / np.log(2)
    )


@pytest.mark.parametrize("decimals", [1, 9])
def test_one_score_an_item(generator, decimals):
    gold = generator.integers(2, size=400)
    scores = (0.05 + 0.2 * gold + 0.7 * generator.random(400)).round(decimals).clip(0.05, 0.95)
    found = values(gold, scores)
    assert found["roc_auc"] == exactly(sklearn.roc_auc_score(gold, scores))
    assert found["pr_auc"] == exactly(sklearn.average_precision_score(gold, scores))
    assert found["cross_entropy"] == exactly(sklearn.log_loss(gold, scores) / np.log(2))
    assert found["f1"] == exactly(sklearn.f1_score(gold, scores >= 0.5))
    [curve] = scored(gold, scores).comparison.curves()
    false, true, _ = sklearn.roc_curve(gold, scores, drop_intermediate=False)
    assert (curve.false_positive_rate, curve.recall) == (exactly(false), exactly(true))


def test_a_probability_for_each_label(generator):
    gold, scores = generator.integers(4, size=100), generator.dirichlet(np.ones(4), 100)
    found = values(gold, scores)
    assert found["roc_auc"] == exactly(sklearn.roc_auc_score(gold, scores, multi_class="ovr"))
    assert found["perplexity"] == exactly(np.exp(sklearn.log_loss(gold, scores)))
    assert found["accuracy"] == exactly(np.mean(scores.argmax(axis=1) == gold))


def test_ratings(generator):
    gold = generator.choice([1, 2, 3, 5], 90)
    system = noisy(generator, gold)
    found = values(gold, system, kind="rating")
    for weights in ("linear", "quadratic"):
        kappa = sklearn.cohen_kappa_score(gold, system, labels=range(1, 6), weights=weights)
        assert found[f"kappa_{weights}"] == exactly(kappa)
    assert found["spearman"] == exactly(stats.spearmanr(gold, system).statistic)


def test_measurements(generator):
    gold = generator.normal(1e6, 1, 300)
    system = gold + generator.normal(size=300)
    found = values(gold, system)
    assert found["mae"] == exactly(sklearn.mean_absolute_error(gold, system))
    assert found["rmse"] == exactly(sklearn.root_mean_squared_error(gold, system))
    assert found["pearson"] == exactly(stats.pearsonr(gold, system).statistic)
    assert found["spearman"] == exactly(stats.spearmanr(gold, system).statistic)


@pytest.mark.parametrize(("roles", "scheme"), [("BI", IOB2), ("BIES", IOBES)])
@pytest.mark.parametrize("strict", [False, True])
def test_tags(generator, roles, scheme, strict):
    tags = generator.choice(["O", *(f"{role}-{name}" for role in roles for name in "XY")], (50, 8))
    sides = tags.tolist(), noisy(generator, tags, 0.2).tolist()
    found, mode = (
        values(*sides, strict=strict),
        {"mode": "strict", "scheme": scheme} if strict else {},
    )
    for average in ("micro", "macro", "weighted"):
        assert found[f"{average}_f1"] == exactly(seqeval.f1_score(*sides, average=average, **mode))
    assert found["precision"] == exactly(seqeval.precision_score(*sides, **mode))
    assert found["token_accuracy"] == exactly(seqeval.accuracy_score(*sides))


@pytest.mark.parametrize("tokenize", ["13a", "intl", "char", "none"])
@pytest.mark.parametrize("references", [1, 3])
def test_bleu(generator, tokenize, references):
    system, *gold = (
        texts(generator, joints=("", "", " ", " ", "\n")) for _ in range(references + 1)
    )
    system = [" " * (n % 2) + text for n, text in enumerate(system)]
    theirs = sacrebleu.corpus_bleu(system, gold, tokenize=tokenize, force=True).score
    assert value("bleu", gold[0], system, references=gold[1:], tokenize=tokenize) == exactly(theirs)


@pytest.mark.parametrize(("name", "word_order"), [("chrf", 0), ("chrf++", 2)])
@pytest.mark.parametrize("references", [1, 2])
def test_chrf(generator, name, word_order, references):
    system, *gold = (texts(generator, shortest=1) for _ in range(references + 1))
    theirs = sacrebleu.corpus_chrf(system, gold, word_order=word_order).score
    assert value(name, gold[0], system, references=gold[1:]) == exactly(theirs)


@pytest.mark.parametrize("references", [1, 2])
def test_rouge(generator, references):
    names = ["rouge1", "rouge2", "rougeL", "rougeLsum"]
    system, *gold = (
        texts(generator, PIECES[:6], (" ", " ", " ", "\n")) for _ in range(references + 1)
    )
    theirs = list(map(RougeScorer(names).score_multi, zip(*gold, strict=True), system))
    found = values(gold[0], system, references=gold[1:], measures=names, tokenize="ascii")
    assert found == {name: exactly(np.mean([s[name].fmeasure for s in theirs])) for name in names}


def test_error_rates(generator):
    gold, system = ([t.strip() for t in texts(generator, joints=(" ",), shortest=1)] for _ in "gs")
    found = scored(gold, system, measures="wer,cer")
    for name, theirs in (
        ("wer", jiwer.process_words(gold, system)),
        ("cer", jiwer.process_characters(gold, system)),
    ):
        assert found.measures[name].value == exactly(getattr(theirs, name))
        for edit in ("substitutions", "deletions", "insertions"):
            assert found.parts[name][edit] == getattr(theirs, edit)


@pytest.mark.parametrize("level", [1, 2])
def test_rankings(generator, level):
    pytrec_eval = pytest.importorskip("pytrec_eval")

    def lists(size, low, high):
        return {
            f"q{query}": {
                f"d{n}": int(generator.integers(low, high))
                for n in generator.choice(30, generator.integers(1, size))
            }
            for query in range(40)
        }

    qrels, run = lists(12, 0, 4), lists(25, 0, 6)
    names = {"map": "map", "ndcg": "ndcg", "ndcg@5": "ndcg_cut_5", "p@5": "P_5", "bpref": "bpref"}
    names |= {"mrr": "recip_rank", "recall@10": "recall_10", "r_precision": "Rprec"}
    theirs = pytrec_eval.RelevanceEvaluator(qrels, set(names.values()), level).evaluate(run)
    ours = scored(qrels, run, measures=list(names), relevance_level=level).queries
    for query, scores in theirs.items():
        assert [ours[query][name] for name in names] == exactly([scores[n] for n in names.values()])
