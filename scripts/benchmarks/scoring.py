"""Scoring beside scikit-learn, seqeval, sacrebleu, rouge-score, jiwer and pytrec_eval."""

from collections.abc import Iterator

import numpy as np

import annotool
from benchmarks.timing import Bench, Row, faster

ROUGES = ["rouge1", "rouge2", "rougeL"]


def rows(bench: Bench) -> Iterator[Row]:
    generator = np.random.default_rng(bench.seed)
    for area in (_classes, _spans, _texts, _rankings):
        yield from area(bench, generator)


def _ours(gold, system, measures=None, **options):
    return annotool.score(gold, system, measures=measures, intervals=False, **options).systems[0]


def values(gold, system, measures, **options):
    found = _ours(gold, system, measures, **options).measures
    return [found[name].value for name in measures]


def _corrupted(generator, codes, share, choices):
    return np.where(generator.random(len(codes)) < share, choices, codes)


def _classes(bench, generator):
    from sklearn.metrics import classification_report, roc_auc_score

    size = bench.sized(200_000)
    gold = generator.integers(10, size=size)
    system = _corrupted(generator, gold, 0.3, generator.integers(10, size=size))

    def ours():
        scored = _ours(gold, system)
        by_label = [label["f1"].value for label in scored.labels.values()]
        return [scored.measures["macro_f1"].value, *by_label]

    def peer():
        report = classification_report(gold, system, output_dict=True)
        return [report[name]["f1-score"] for name in ("macro avg", *map(str, np.unique(gold)))]

    yield faster("Class report", f"{size:,} items", ours, "scikit-learn", peer, 9)
    truth = gold % 2
    scores = truth + generator.normal(size=size)
    yield faster(
        "ROC AUC",
        f"{size:,} items",
        lambda: values(truth, scores, ["roc_auc"]),
        "scikit-learn",
        lambda: [roc_auc_score(truth, scores)],
        2,
    )


def _spans(bench, generator):
    from seqeval.metrics import classification_report, f1_score

    size = bench.sized(400_000)
    tags = np.array(["O", *(f"{role}-{name}" for name in ("PER", "LOC", "ORG") for role in "BI")])
    gold = generator.choice(len(tags), size, p=[0.7, *[0.05] * 6])
    system = _corrupted(generator, gold, 0.1, generator.permutation(gold))
    sides = [
        [part.tolist() for part in np.array_split(tags[s], size // 20 + 1)] for s in (gold, system)
    ]
    yield faster(
        "Span F1",
        f"{size:,} tokens",
        lambda: values(*sides, ["f1"]),
        "seqeval",
        lambda: [f1_score(*sides)],
        9,
    )
    types = ("LOC", "ORG", "PER")

    def ours():
        by_type = _ours(*sides, ["f1"]).labels
        return [by_type[name]["f1"].value for name in types]

    def peer():
        report = classification_report(*sides, output_dict=True)
        return [report[name]["f1-score"] for name in types]

    yield faster("Span F1 by type", f"{size:,} tokens", ours, "seqeval", peer, 10)


def sentences(generator, count):
    """References of some 20 words from a Zipf distribution, and outputs with 1 in 4 changed."""
    letters = np.array(list("etaoinshrdlcumwfgypb"))
    words = ["".join(generator.choice(letters, generator.integers(2, 9))) for _ in range(20_000)]
    words[::25] = [f"{word}," for word in words[::25]]
    chances = 1 / np.arange(2, len(words) + 2)
    ends = np.cumsum(generator.integers(5, 36, count))
    gold = generator.choice(len(words), ends[-1], p=chances / chances.sum())
    system = _corrupted(generator, gold, 0.2, generator.permutation(gold))
    system[generator.random(len(system)) < 0.05] = -1
    return [
        [
            " ".join(words[n] for n in part.tolist() if n >= 0) + "."
            for part in np.split(side, ends[:-1])
        ]
        for side in (gold, system)
    ]


def _texts(bench, generator):
    import jiwer
    from rouge_score.rouge_scorer import RougeScorer
    from sacrebleu.metrics import BLEU, CHRF

    gold, system = sentences(generator, bench.sized(20_000))
    size = f"{len(gold):,} segments"
    for title, name, peer, target in (("BLEU", "bleu", BLEU, 13), ("chrF", "chrf", CHRF, 20)):
        yield faster(
            title,
            size,
            lambda name=name: values(gold, system, [name]),
            "sacrebleu",
            lambda peer=peer: [peer().corpus_score(system, [gold]).score],
            target,
        )

    def rouge_score():
        scores = list(map(RougeScorer(ROUGES).score, gold, system))
        return [np.mean([pair[name].fmeasure for pair in scores]) for name in ROUGES]

    yield faster(
        "ROUGE-1, 2, L", size, lambda: values(gold, system, ROUGES), "rouge-score", rouge_score, 13
    )
    edits = ["substitutions", "deletions", "insertions"]

    def our_wer():
        scored = _ours(gold, system, ["wer"])
        return [scored.measures["wer"].value, *map(scored.parts["wer"].get, edits)]

    def their_wer():
        found = jiwer.process_words(gold, system)
        return [getattr(found, name) for name in ("wer", *edits)]

    yield faster("WER with its error counts", size, our_wer, "jiwer", their_wer, 10)


def _rankings(bench, generator):
    import pytrec_eval

    queries, depth = bench.sized(1_000), 1_000
    qrels, run = bench.folder / "qrels.txt", bench.folder / "run.txt"
    with qrels.open("w") as judged, run.open("w") as returned:
        for query in range(queries):
            documents = generator.choice(8_000_000, depth + 50, replace=False)
            scores = np.sort(generator.normal(10, 2, depth))[::-1]
            judged.writelines(f"{query} 0 D{n} {n % 4}\n" for n in documents[::10])
            returned.writelines(
                f"{query} Q0 D{n} {rank} {score:.4f} mine\n"
                for rank, (n, score) in enumerate(zip(documents, scores, strict=False), 1)
            )
    names = {"map": "map", "ndcg": "ndcg", "p@10": "P_10", "mrr": "recip_rank"}

    def peer():
        with qrels.open() as judged, run.open() as returned:
            evaluator = pytrec_eval.RelevanceEvaluator(
                pytrec_eval.parse_qrel(judged), set(names.values())
            )
            by_query = evaluator.evaluate(pytrec_eval.parse_run(returned)).values()
        return [np.mean([scores[name] for scores in by_query]) for name in names.values()]

    size = f"{queries * depth:,} run lines"
    yield faster(
        "Ranking, from files",
        size,
        lambda: values(qrels, run, list(names)),
        "pytrec_eval",
        peer,
        2.5,
    )
