"""Beside the fastest libraries, which are written in Rust.

The texts are simulated English-like ones and, where the shared data is at hand, real French ones.
"""

from collections.abc import Iterator
from pathlib import Path

import bleuscore
import evalica
import fast_rouge
import fastchrf
import numpy as np
import pandas as pd
import werx

import annotool
from benchmarks.labels import simulated_study
from benchmarks.scoring import ROUGES, sentences, values
from benchmarks.timing import Bench, Row, at_least, faster, timed

_WMT = Path(__file__).resolve().parents[3] / "shared" / "data" / "scoring" / "mt-wmt22-de-fr"
_WMT_COPIES = 3
_SEGMENTS_CHECKED = 100


def rows(bench: Bench) -> Iterator[Row]:
    yield _alpha(bench)
    corpora = {"simulated": sentences(np.random.default_rng(bench.seed), bench.sized(20_000))}
    if _WMT.is_dir():
        corpora["French"] = _translations()
    for name, (gold, system) in corpora.items():
        for job in (_chrf, _bleu, _rouge, _wer):
            yield job(gold, system, f"{len(gold):,} {name} segments")


def _translations() -> list[list[str]]:
    """The outputs of three systems at WMT22, German to French, and their references."""
    references = (_WMT / "ref.A.fr.txt").read_text(encoding="utf-8").splitlines()
    files = sorted(_WMT.glob("hyp.*.txt")) * _WMT_COPIES
    outputs = [line for file in files for line in file.read_text(encoding="utf-8").splitlines()]
    return [references * len(files), outputs]


def _alpha(bench: Bench) -> Row:
    items = bench.sized(150_000)
    study = simulated_study(items, 5, bench.seed, annotators=4, per_item=4)
    table = study.label.reshape(items, -1)
    frame = pd.DataFrame(table.T)
    return faster(
        "Krippendorff's alpha",
        f"{items:,} x {table.shape[1]}",
        lambda: annotool.agree(table, measures=["alpha"], intervals=False).measures["alpha"].value,
        "evalica",
        lambda: evalica.alpha(frame).alpha,
        4,
    )


def _chrf(gold: list[str], system: list[str], size: str) -> Row:
    """fastchrf has no score for a corpus, so the answers are compared on single segments."""
    outputs, references = ([[text] for text in side] for side in (system, gold))
    our_time, _ = timed(lambda: values(gold, system, ["chrf"]))
    peer_time, scores = timed(lambda: fastchrf.pairwise_chrf(outputs, references))
    checked = np.linspace(0, len(gold) - 1, _SEGMENTS_CHECKED, dtype=int)
    ours = [values(references[n], outputs[n], ["chrf"]) for n in checked]
    np.testing.assert_allclose(ours, [scores[n][0] for n in checked], rtol=0, atol=1e-9)
    return at_least("chrF", size, our_time, "fastchrf, per segment", peer_time, 4)


def _bleu(gold: list[str], system: list[str], size: str) -> Row:
    references = [[text] for text in gold]
    return faster(
        "BLEU",
        size,
        lambda: values(gold, system, ["bleu"]),
        "bleuscore",
        lambda: [100 * bleuscore.compute(references, system)["bleu"]],
        2,
    )


def _rouge(gold: list[str], system: list[str], size: str) -> Row:
    """rouge-rust knows only the letters a to z, so we are given the same tokens."""

    def peer() -> list[float]:
        scores = fast_rouge.score_batch_flat(gold, system)
        return [sum(getattr(scores, f"{name}_fmeasure")) / len(gold) for name in ROUGES]

    def ours() -> list[float]:
        return values(gold, system, ROUGES, tokenize="ascii")

    return faster("ROUGE-1, 2, L", size, ours, "rouge-rust", peer, 1)


def _wer(gold: list[str], system: list[str], size: str) -> Row:
    return faster(
        "WER",
        size,
        lambda: values(gold, system, ["wer"]),
        "werx, with no error counts",
        lambda: [werx.wer(gold, system)],
        1,
    )
