"""What measures and counts are called, and which way is better."""

import math
import re

from annotool.model.estimate import Estimate

_ACRONYMS = "mcc mae rmse wer cer mer wil bleu map mrr roc pr auc tp fp fn tn p r f"
_WORDS = {
    **{word: word.upper() for word in _ACRONYMS.split()},
    **{f"rouge{variant}": f"ROUGE-{variant}" for variant in ("1", "2", "L", "Lsum")},
    "f1": "F1",
    "chrf": "chrF",
    "chrf++": "chrF++",
    "ndcg": "nDCG",
    "ser": "slot error rate",
    "cohen": "Cohen's",
    "pearson": "Pearson's r",
    "spearman": "Spearman's rho",
}
_TITLES = {
    "kappa_linear": "Linear kappa",
    "kappa_quadratic": "Quadratic kappa",
    "r_precision": "R-precision",
    "cross_entropy": "Cross-entropy (bits)",
    "vote_cross_entropy": "Cross-entropy with votes (bits)",
    "vote_perplexity": "Perplexity with votes",
    "type": "Wrong type",
    "boundary": "Wrong boundaries",
    "type_and_boundary": "Both wrong",
}
_LOWER_IS_BETTER = re.compile(
    r"error_rate|noise|silence|hamming_loss|mae|rmse|[wcms]er|wil|(vote_)?(cross_entropy|perplexity)"
)


def title_of(name: str) -> str:
    """
    >>> title_of("macro_f1"), title_of("ndcg@10"), title_of("rougeL_recall")
    ('Macro F1', 'nDCG@10', 'ROUGE-L recall')
    """
    stem, at, cutoff = name.partition("@")
    title = _TITLES.get(stem) or " ".join(_WORDS.get(word, word) for word in stem.split("_"))
    return (
        (title.capitalize()[:1] + title[1:] if title.split()[0].islower() else title) + at + cutoff
    )


def merit(measure: str, estimate: Estimate | None) -> float:
    """Higher for the better score, and lowest for none."""
    if estimate is None or estimate.value is None:
        return -math.inf
    return -estimate.value if _LOWER_IS_BETTER.fullmatch(measure) else estimate.value
