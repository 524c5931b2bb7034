"""Notices that explain figures which are easy to misread."""

from collections.abc import Iterator, Mapping

from annotool.kinds.agreement import Study
from annotool.kinds.label_agreement import MEAN_KAPPAS
from annotool.model.estimate import Estimate
from annotool.model.messages import Notice, counted
from annotool.stats.agreement.pair_tables import MIN_ITEMS_FOR_MEAN
from annotool.workflow.agreement.parts import shared

_FEW_ITEMS = 30
_BY_LABEL_SHARES = ("cohen_kappa", "scott_pi", "fleiss_kappa", "conger_kappa", "light_kappa")
# The endings of the measures that are a mean over pairs of annotators or, in a crowd, pooled.
RATIOS = ("f_measure", "wer", "chrf")


def warnings_for(study: Study, found: Mapping[str, Estimate], headline: str) -> Iterator[Notice]:
    yield from _skew(found)
    value, n = found[headline].value, found[headline].n
    n = len(shared(study.votes)) if study.unit else n
    if value is not None and value < -1e-9:
        yield Notice(
            "negative",
            "A negative value means less agreement than chance would give. Near 0 that is noise; "
            "well below it, look for annotators who read the labels or the scale the other way.",
        )
    if n and n < _FEW_ITEMS:
        yield Notice(
            "few_items",
            "The figures rest on only {items} with two or more answers, so they "
            "are rough, and so are their intervals.",
            items=counted(n, "item"),
        )
    yield from _thin_pairs(study, found)


def _skew(found: Mapping[str, Estimate]) -> Iterator[Notice]:
    for name in _BY_LABEL_SHARES:
        match found.get(name):
            case Estimate(value=float(value), observed=float(observed), expected=float(expected)):
                if observed >= 0.75 and expected >= 0.65 and value < 0.6:
                    yield Notice(
                        "skewed_labels",
                        "Annotators agree {observed:.0%} of the time, yet kappa is only "
                        "{value:z.2f}. The labels are skewed: one is so common that chance alone "
                        "gives {expected:.0%}, so kappa and alpha rest on the few items with a "
                        "rare label. Gwet's AC1 is less affected; report it beside them.",
                        observed=observed,
                        expected=expected,
                        value=value,
                    )
                return


def _thin_pairs(study: Study, found: Mapping[str, Estimate]) -> Iterator[Notice]:
    """Only where they were asked for by name are such means given at all."""
    means = [name for name in MEAN_KAPPAS if name in found and found[name].value is not None]
    if means and study.pools_pairs:
        measures = study.measures()
        yield Notice(
            "thin_pairs",
            "Some pairs of annotators share fewer than {few} items. A mean of such pairs' kappas "
            "runs low, by more than its interval allows for: {measures}. Report alpha instead.",
            few=MIN_ITEMS_FOR_MEAN,
            measures=", ".join(measures[name].title for name in means),
        )
