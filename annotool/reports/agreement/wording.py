"""An agreement result in words."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

from annotool import __version__
from annotool.model.estimate import Estimate
from annotool.model.phrases import counted
from annotool.reports.content import value_text

if TYPE_CHECKING:
    from annotool.reports.agreement.result import AgreementResult

# A scale's name, and its bands from the top down with the lowest value of each.
Scale = tuple[str, Sequence[tuple[float, str]]]

_KRIPPENDORFF: Scale = (
    "Krippendorff's scale (0.667 for tentative conclusions, 0.8 to rely on)",
    [(0.8, "reliable"), (0.667, "fit for tentative conclusions"), (-1e99, "too low to rely on")],
)
_LANDIS_KOCH: Scale = (
    "the scale of Landis and Koch",
    [
        *[(0.805, "almost perfect"), (0.605, "substantial"), (0.405, "moderate")],
        *[(0.205, "fair"), (0, "slight"), (-1e99, "poor")],
    ],
)
_KOO_LI: Scale = (
    "the scale of Koo and Li",
    [(0.9, "excellent"), (0.75, "good"), (0.5, "moderate"), (-1e99, "poor")],
)


def reading(result: AgreementResult) -> str:
    name = result.headline
    found, title = result.measures[name], result.offered[name].title
    if found.value is None:
        return f"{title} is undefined: {found.undefined}."
    if name.startswith(("alpha", "gamma")):
        scale, bands = _KRIPPENDORFF
    elif name.startswith("icc"):
        scale, bands = _KOO_LI
    elif found.expected is not None:
        scale, bands = _LANDIS_KOCH
    else:
        return (
            f"{title} is {value_text(found)}. It is not corrected for chance and has no agreed "
            "scale: compare it with that of similar tasks."
        )

    def band(value: float | None) -> str | None:
        return None if value is None else next(word for least, word in bands if value >= least)

    text = f"On {scale}, {value_text(found)} is {band(found.value)}."
    if band(found.low) != band(found.high):
        text += f" Its interval runs from “{band(found.low)}” to “{band(found.high)}”."
    return text


def precision(result: AgreementResult) -> str:
    if not result.items_needed:
        return ""
    return (
        f"To narrow the interval to a width of {result.wanted_width:g}, about "
        f"{counted(result.items_needed, 'more item')} must be labelled by two or more annotators."
    )


def parts_caption(names: Sequence[str]) -> str:
    notes = []
    if any(name.startswith("alpha") for name in names):
        notes.append("For alpha, observed and expected are disagreement.")
    if "gamma" in names:
        notes.append("For gamma, observed and expected are disorder.")
    return " ".join(notes)


def methods(result: AgreementResult) -> str:
    counts, offered = result.counts, result.offered
    sentences = [
        f"{counted(counts['annotators'], 'annotator')} gave {counted(counts['answers'], 'answer')} "
        f"on {counted(counts['items'], 'item')}, of which {counts['shared_items']:,} had at least "
        "two answers. Missing answers were not imputed."
    ]
    defined = [name for name, found in result.measures.items() if found.value is not None]
    defined.sort(key=lambda name: name != result.headline)
    for name in defined:
        variant = f" ({offered[name].variant})" if offered[name].variant else ""
        sentences.append(f"{offered[name].title}{variant} was {_quoted(result.measures[name])}.")
    if result.without_gray and result.without_gray[result.headline].value is not None:
        sentences.append(
            f"These figures cover all items. Without the {counted(result.gray_items, 'item')} set "
            f"aside as the gray zone, {offered[result.headline].title} was "
            f"{_quoted(result.without_gray[result.headline])}."
        )
    by_method: dict[str, list[str]] = {}
    for name in defined:
        if method := offered[name].interval_method:
            by_method.setdefault(method, []).append(offered[name].title)
    ways = [
        f"{method} for {', '.join(titles)}" if position else method
        for position, (method, titles) in enumerate(by_method.items())
    ]
    if ways:
        sentences.append(f"Intervals are from {'; and from '.join(ways)}.")
    sentences.append(f"Computed with annotool {__version__}, seed {result.settings.seed}.")
    return " ".join(sentences)


def _quoted(found: Estimate) -> str:
    interval = f"95% CI {value_text(found.low)} to {value_text(found.high)}; "
    return f"{value_text(found)} ({'' if found.low is None else interval}n = {found.n:,})"


def signature(result: AgreementResult) -> str:
    """Every choice that the numbers depend on, besides the answers themselves."""
    settings = result.settings
    parts = {"kind": result.kind, "level": settings.level or "default"}
    if settings.distances is not None:
        listing = repr(sorted(settings.distances.items())).encode()
        parts["level"] = f"distances-{hashlib.sha256(listing).hexdigest()[:8]}"
    if "gamma" in result.measures:
        samples = settings.gamma_samples or "default"
        parts["gamma"] = f"{settings.gamma_alpha:g},{settings.gamma_beta:g},{samples}"
    parts |= {"intervals": "95" if settings.intervals else "no", "seed": str(settings.seed)}
    return "|".join(["agree", *(f"{k}:{v}" for k, v in parts.items()), f"annotool:{__version__}"])
