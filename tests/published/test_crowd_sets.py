"""The `model` rule on real crowd labels whose truth is known."""

import json

import pandas as pd
import pytest

from annotool.kinds import SPANS
from annotool.model.gold import Rule
from annotool.model.values import Span
from scripts.gold_accuracy import audits, figures
from tests.projects import answers_of, task_of


def test_one_setting_serves_all_eight_sets(shared_data):
    folders = sorted((shared_data / "agreement").glob("crowd-*"))
    table = pd.DataFrame([figures(folder) for folder in folders])
    recorded = [json.loads((folder / "expected.json").read_text()) for folder in folders]
    majority = [entry["recomputed_here"]["MV_fractional_ties"] for entry in recorded]
    assert len(table) == 8
    assert table["Majority"].tolist() == pytest.approx(majority, abs=1e-4)
    assert table["Model"].mean() >= 0.850
    assert (table["Model"] - table["Majority"]).min() >= -0.01
    assert table["Error, best 80%"].mean() <= 0.105


def test_audits_cover_the_error_where_the_model_is_too_sure(shared_data):
    found = audits(shared_data / "agreement" / "crowd-dog", 200, trials=200)
    assert found["Coverage"] >= 0.94 and found["Target missed, at worst"] <= 0.05
    assert found["Share found"] > 0.2


def test_it_finds_more_true_spans_than_a_majority(shared_data):
    folder = shared_data / "agreement" / "spans-en-conll-crowd"
    marked = {tuple(row): [] for row in pd.read_csv(folder / "coverage.csv").to_numpy()}
    for item, annotator, *span in pd.read_csv(folder / "spans.csv").to_numpy().tolist():
        marked[item, annotator].append(span)
    votes = answers_of(task_of("spans"), [(*key, spans) for key, spans in marked.items()])
    rows = pd.read_csv(folder / "truth_spans.csv").to_numpy().tolist()
    truth = {(item, Span(*span)) for item, *span in rows if item in votes.items.ids}

    def f1(proposals):
        chosen = zip(votes.items.ids, proposals.value, strict=True)
        found = {(item, span) for item, code in chosen for span in proposals.values[code]}
        return 2 * len(found & truth) / (len(found) + len(truth))

    weighed = f1(SPANS.consensus.weigh(votes, Rule("model"), {}))
    counted = f1(SPANS.consensus.vote(votes, Rule("majority")))
    assert weighed > counted + 0.03, (weighed, counted)
