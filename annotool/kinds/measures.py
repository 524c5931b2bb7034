"""The one table of measures: what each is called, which way is better, and what it needs.

A measure that is defined in several ways has one row per variant, under the key `name:variant`.
Users and JSON know it by the name alone. The formulas are in `stats`.
"""

import math
from dataclasses import dataclass
from enum import Flag, auto

from annotool.model.estimate import Estimate


class Needs(Flag):
    """What a measure needs besides two sets of answers."""

    NOTHING = 0
    # Values that lie on a scale.
    ORDER = auto()
    # A score or a probability for each label, from the system.
    SCORES = auto()
    # The annotators' votes behind the gold.
    VOTES = auto()


@dataclass(frozen=True)
class Measure:
    title: str
    # The variant and the source, as a methods paragraph gives them in brackets. A study fills in
    # any {fields}.
    variant: str = ""
    needs: Needs = Needs.NOTHING
    lower_is_better: bool = False
    # Its name may end in @K, for the first K ranks.
    takes_cutoff: bool = False


_GENERAL = "in the general form of Gwet 2014"
_KRIPPENDORFF = "Krippendorff 2011"
_WEIGHTED_KAPPA = "Cohen 1968; the mean over pairs"
_POOLED = "micro-averaged over items"
_BOTH_WAYS = "each annotator the reference in turn"
_ICC_MODELS = {1: "one-way", 2: "two-way, absolute agreement", 3: "two-way, consistency"}
_RETRIEVAL = {"precision": "precision", "recall": "recall", "f1": "F1"}
_DETAILS = {"relation": "Relation", "all_relation": "All-relation", "attribute": "Attribute"}
_GIVEN = {"": "", "matched_": ", given matching spans"}
_OF_CANDIDATES = "over pairs of candidates"
_LINKED = "over the ordered pairs of spans that both linked"

_AGREEMENT = {
    "percent_agreement": Measure("Observed agreement"),
    "percent_agreement:exact": Measure("Exact agreement"),
    "sentence_agreement": Measure("Identical sentences", "over whole items"),
    "cohen_kappa": Measure("Cohen's kappa", "Cohen 1960"),
    "light_kappa": Measure("Light's kappa", "the mean of Cohen's kappa over pairs; Light 1971"),
    "scott_pi": Measure("Scott's pi", "Scott 1955"),
    "fleiss_kappa": Measure("Fleiss' kappa", f"Fleiss 1971, {_GENERAL}"),
    "conger_kappa": Measure("Conger's kappa", f"Conger 1980, {_GENERAL}"),
    "brennan_prediger": Measure("Brennan-Prediger coefficient", "Brennan and Prediger 1981"),
    "gwet_ac1": Measure("Gwet's AC1", "Gwet 2008"),
    "gwet_ac2": Measure("Gwet's AC2", "quadratic weights; Gwet 2014", Needs.ORDER),
    "gwet_ac2:own": Measure("Gwet's AC2, own distances", "Gwet 2014"),
    "kappa_linear:pairs": Measure("Linear weighted kappa", _WEIGHTED_KAPPA, Needs.ORDER),
    "kappa_quadratic:pairs": Measure("Quadratic weighted kappa", _WEIGHTED_KAPPA, Needs.ORDER),
    "kappa_weighted": Measure("Weighted kappa, own distances", _WEIGHTED_KAPPA),
    "alpha": Measure("Krippendorff's alpha", f"nominal; {_KRIPPENDORFF}"),
    **{
        key: Measure(f"Krippendorff's alpha, {level}", _KRIPPENDORFF, Needs.ORDER)
        for level in ("nominal", "ordinal", "interval", "ratio")
        for key in (f"alpha:{level}", f"alpha_{level}")
    },
    "alpha:own": Measure("Krippendorff's alpha, own distances", _KRIPPENDORFF),
    "alpha:masi": Measure(
        "Krippendorff's alpha, MASI", f"{_KRIPPENDORFF}, with the distance of Passonneau 2006"
    ),
    "alpha_jaccard": Measure("Krippendorff's alpha, Jaccard", _KRIPPENDORFF),
    "alpha:edits": Measure(
        "Krippendorff's alpha, edit distance",
        f"{_KRIPPENDORFF}, with character edits over the longer text's length",
    ),
    **{
        f"icc{model}{suffix}": Measure(
            f"ICC({model},{suffix or 1})",
            f"{design}, {rating} rating; Shrout and Fleiss 1979",
            Needs.ORDER,
        )
        for suffix, rating in (("", "single"), ("k", "mean"))
        for model, design in _ICC_MODELS.items()
    },
    "f_measure": Measure("F-measure", "the mean over labels"),
    "f_measure:sets": Measure("F-measure", "over all labels"),
    "f_measure:spans": Measure("Exact F-measure", _POOLED),
    "overlap_f_measure": Measure(
        "Overlap F-measure", f"one-to-one matches of the same label, {_POOLED}"
    ),
    "token_f_measure": Measure("Token F-measure", _POOLED),
    **{
        f"{prefix}{subject}_f_measure": Measure(f"{title} F-measure{given}", _POOLED)
        for subject, title in _DETAILS.items()
        for prefix, given in _GIVEN.items()
    },
    "unlabelled_relation_f_measure": Measure(
        "Relation F-measure, ends by offsets", f"the labels of the ends are ignored, {_POOLED}"
    ),
    "relation_type_agreement": Measure("Agreement on relation types", _LINKED),
    "relation_type_kappa": Measure(
        "Kappa on relation types", f"Cohen 1960, the mean over pairs; {_LINKED}"
    ),
    "relation_type_alpha": Measure("Alpha on relation types", f"{_KRIPPENDORFF}; {_LINKED}"),
    "attribute_agreement": Measure("Agreement"),
    "attribute_kappa": Measure("Kappa"),
    "attribute_alpha": Measure("Alpha"),
    "gamma": Measure(
        "Gamma",
        "Mathet et al. 2015; alpha = {alpha:g}, beta = {beta:g}, exact alignment, "
        "{samples} circular shifts, with short items joined",
    ),
    "percent_agreement:pairs": Measure("Observed agreement", _OF_CANDIDATES),
    "alpha:pairs": Measure("Krippendorff's alpha", f"{_OF_CANDIDATES}, nominal; {_KRIPPENDORFF}"),
    "alpha_both_orders": Measure(
        "Krippendorff's alpha, both orders", "each pair of candidates counted in both orders"
    ),
    "alpha_ordinal:pairs": Measure(
        "Krippendorff's alpha, ordinal", f"{_OF_CANDIDATES}, with a tie between the two wins"
    ),
    "kendall_tau": Measure("Kendall's tau", "tau-b; the mean over every two rankings of an item"),
    "kendall_w": Measure("Kendall's W", "corrected for ties; the mean over items"),
    "wer:pairs": Measure("Word error rate", _BOTH_WAYS, lower_is_better=True),
    "chrf:pairs": Measure("chrF", f"Popović 2015; {_BOTH_WAYS}"),
}

_LABELS = {
    "accuracy": Measure("Accuracy"),
    "error_rate": Measure("Error rate", lower_is_better=True),
    "hamming_loss": Measure("Hamming loss", lower_is_better=True),
    "precision": Measure("Precision"),
    "recall": Measure("Recall", takes_cutoff=True),
    "f1": Measure("F1"),
    "f_beta": Measure("F beta"),
    **{
        f"{average}_{name}": Measure(f"{average.capitalize()} {title}")
        for average in ("macro", "micro", "weighted")
        for name, title in (_RETRIEVAL | {"f_beta": "F beta"}).items()
    },
    "noise": Measure("Noise", lower_is_better=True),
    "silence": Measure("Silence", lower_is_better=True),
    "sensitivity": Measure("Sensitivity"),
    "specificity": Measure("Specificity"),
    "mcc": Measure("MCC"),
    "roc_auc": Measure("ROC AUC", needs=Needs.SCORES),
    "pr_auc": Measure("PR AUC", needs=Needs.SCORES),
    "cross_entropy": Measure("Cross-entropy (bits)", needs=Needs.SCORES, lower_is_better=True),
    "perplexity": Measure("Perplexity", needs=Needs.SCORES, lower_is_better=True),
    "vote_cross_entropy": Measure(
        "Cross-entropy with votes (bits)", needs=Needs.SCORES | Needs.VOTES, lower_is_better=True
    ),
    "vote_perplexity": Measure(
        "Perplexity with votes", needs=Needs.SCORES | Needs.VOTES, lower_is_better=True
    ),
    "vote_jensen_shannon": Measure(
        "Jensen-Shannon divergence from votes (bits)",
        needs=Needs.SCORES | Needs.VOTES,
        lower_is_better=True,
    ),
    "vote_calibration_error": Measure(
        "Calibration error with votes", needs=Needs.SCORES | Needs.VOTES, lower_is_better=True
    ),
}

_RATINGS = {
    "mae": Measure("MAE", needs=Needs.ORDER, lower_is_better=True),
    "rmse": Measure("RMSE", needs=Needs.ORDER, lower_is_better=True),
    "pearson": Measure("Pearson's r", needs=Needs.ORDER),
    "spearman": Measure("Spearman's rho", needs=Needs.ORDER),
    "kappa_linear": Measure("Linear kappa", needs=Needs.ORDER),
    "kappa_quadratic": Measure("Quadratic kappa", needs=Needs.ORDER),
}

_SPANS = {
    **{
        f"{match}_{name}": Measure(f"{match.capitalize()} {title}")
        for match in ("partial", "overlap", "boundary")
        for name, title in _RETRIEVAL.items()
    },
    **{
        f"{prefix}{subject}_{name}": Measure(f"{title} {measure}{given}")
        for subject, title in _DETAILS.items()
        for prefix, given in _GIVEN.items()
        for name, measure in _RETRIEVAL.items()
    },
    "ser": Measure("Slot error rate", lower_is_better=True),
    "token_accuracy": Measure("Token accuracy"),
    "sentence_accuracy": Measure("Sentence accuracy"),
}

_TEXTS = {
    "bleu": Measure("BLEU"),
    "chrf": Measure("chrF"),
    "chrf++": Measure("chrF++"),
    **{name: Measure(name.upper(), lower_is_better=True) for name in ("wer", "cer", "mer", "wil")},
    **{
        f"rouge{variant}{suffix}": Measure(f"ROUGE-{variant}{suffix.replace('_', ' ')}")
        for variant in ("1", "2", "L", "Lsum")
        for suffix in ("", "_precision", "_recall")
    },
}

_RANKINGS = {
    "map": Measure("MAP", takes_cutoff=True),
    "ndcg": Measure("nDCG", takes_cutoff=True),
    "mrr": Measure("MRR", takes_cutoff=True),
    "p": Measure("P", takes_cutoff=True),
    "r_precision": Measure("R-precision"),
    "bpref": Measure("Bpref"),
    "pairwise_accuracy": Measure("Pairwise accuracy"),
    "decided_accuracy": Measure("Accuracy without the gold's ties"),
}

MEASURES = _AGREEMENT | _LABELS | _RATINGS | _SPANS | _TEXTS | _RANKINGS

# The counts that stand beside measures in tables, where the name does not make a good title.
_COUNT_TITLES = {
    **{name: name.upper() for name in ("tp", "fp", "fn", "tn")},
    "type": "Wrong type",
    "boundary": "Wrong boundaries",
    "type_and_boundary": "Both wrong",
}


def needs(name: str, need: Needs) -> bool:
    """Whether there is such a measure, and it has that need."""
    return name in MEASURES and need in MEASURES[name].needs


def title_of(name: str) -> str:
    """The title of a measure or a count.

    >>> title_of("macro_f1"), title_of("ndcg@10"), title_of("reference_length")
    ('Macro F1', 'nDCG@10', 'Reference length')
    """
    stem, at, cutoff = name.partition("@")
    if stem in MEASURES:
        return MEASURES[stem].title + at + cutoff
    return _COUNT_TITLES.get(name) or name.replace("_", " ").capitalize()


def merit(name: str, estimate: Estimate | None) -> float:
    """A number to rank by: higher for the better score, and lowest for none."""
    if estimate is None or estimate.value is None:
        return -math.inf
    return -estimate.value if MEASURES[name.partition("@")[0]].lower_is_better else estimate.value
