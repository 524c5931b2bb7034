"""Notices that explain the figures at which people stumble."""

from collections.abc import Iterator, Mapping

from annotool.kinds.agreement import Study
from annotool.model.estimate import Estimate
from annotool.model.messages import Notice, counted
from annotool.stats.agreement.pair_tables import FEW_SHARED_ITEMS
from annotool.stats.agreement.summed import MOSTLY_THIN

_FEW_ITEMS = 30
_BY_LABEL_SHARES = ("cohen_kappa", "scott_pi", "fleiss_kappa", "conger_kappa", "light_kappa")
_NOTABLE_SHARE = 0.1
_BEYOND_INTERVALS = ", by more than their intervals allow for"
_MEANS_OVER_PAIRS = (
    "light_kappa",
    "kappa_linear",
    "kappa_quadratic",
    "f_measure",
    "overlap_f_measure",
    "token_f_measure",
    "wer",
    "chrf",
)


def surprises(study: Study, found: Mapping[str, Estimate], headline: str) -> Iterator[Notice]:
    yield from _skew(found)
    value, n = found[headline].value, found[headline].n
    if value is not None and value < -1e-9:
        yield Notice(
            "negative",
            "A negative value means less agreement than chance would give. Near 0 that is noise; "
            "well below it, look for annotators who read the labels or the scale the other way.",
        )
    if n and n < _FEW_ITEMS:
        yield Notice(
            "few_items",
            f"The figures rest on only {counted(n, 'item')} with two or more answers, so they "
            "are rough, and so are their intervals.",
        )
    yield from _thin_pairs(study, found)


def _skew(found: Mapping[str, Estimate]) -> Iterator[Notice]:
    for name in _BY_LABEL_SHARES:
        match found.get(name):
            case Estimate(value=float(value), observed=float(observed), expected=float(expected)):
                if observed >= 0.75 and expected >= 0.65 and value < 0.6:
                    yield Notice(
                        "skewed_labels",
                        f"Annotators agree {observed:.0%} of the time, yet kappa is only "
                        f"{value:z.2f}. The labels are skewed: one is so common that chance alone "
                        f"gives {expected:.0%}, so kappa and alpha rest on the few items with a "
                        "rare label. Gwet's AC1 is less affected; report it beside them.",
                    )
                return


def _thin_pairs(study: Study, found: Mapping[str, Estimate]) -> Iterator[Notice]:
    means = [name for name in _MEANS_OVER_PAIRS if name in found and found[name].value is not None]
    if means and (share := study.tables().thin_share) >= _NOTABLE_SHARE:
        measures = study.measures()
        some, beyond = ("Most", _BEYOND_INTERVALS) if share > MOSTLY_THIN else ("Some", "")
        yield Notice(
            "thin_pairs",
            f"{some} pairs of annotators share fewer than {FEW_SHARED_ITEMS} items. Means over "
            f"such pairs are unsteady, and kappas and F-measures among them run low{beyond}: "
            f"{', '.join(measures[name].title for name in means)}.",
        )
