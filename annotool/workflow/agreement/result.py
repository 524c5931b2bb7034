"""The result of measuring agreement, and its wording: the verdict, methods and signature."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from annotool import __version__
from annotool.model.agreement_settings import AgreementSettings
from annotool.model.defaults import TASK_NAME
from annotool.model.estimate import Estimate
from annotool.model.messages import Message, Notice, counted
from annotool.model.selection import Selection
from annotool.model.serialising import json_keys
from annotool.reports.blocks import (
    Block,
    Cell,
    Figure,
    Figures,
    Paragraph,
    Section,
    Table,
)
from annotool.reports.content import value_text
from annotool.reports.result import Result
from annotool.workflow.agreement.diagnosis import SIDES, Diagnosis
from annotool.workflow.agreement.findings import FigureTable, Findings
from annotool.workflow.agreement.preferences import Preferences
from annotool.workflow.agreement.warnings import RATIOS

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

_LEVELS_IN_DOUBT = {"alpha": "nominal", "alpha_ordinal": "ordinal", "alpha_interval": "interval"}
# For each cause of `eligibility.left_out_of_agreement`, one such answer and several.
_LEFT_OUT = {
    "retired": ("answer on a retired item", "answers on retired items"),
    "excluded": ("answer by an excluded annotator", "answers by excluded annotators"),
    "model": ("answer by a model", "answers by models"),
    "repeat": ("hidden repeat", "hidden repeats"),
    "tie_break": ("tie-break", "tie-breaks"),
    "redo": ("answer given again after feedback", "answers given again after feedback"),
    "audit": ("audit answer", "audit answers"),
    "control": ("answer on a control item", "answers on control items"),
    "practice": ("practice answer", "practice answers"),
    "assisted": ("answer given with a suggestion", "answers given with a suggestion"),
    "inferred_tie_break": (
        "extra answer that came only on a disputed item",
        "extra answers that came only on disputed items, and so count as tie-breaks",
    ),
}


@dataclass(frozen=True)
class Description:
    """A measure as a paper would name it."""

    title: str
    variant: str
    interval_method: str | None = None


class Grouping(NamedTuple):
    """The field by which items were resampled together, and how many groups were compared."""

    field: str
    groups: int


class Within(NamedTuple):
    """The headline with an interval that holds for these few documents or groups, and no others."""

    estimate: Estimate
    units: int
    # What was resampled, such as "blocks of text".
    resampled: str


@json_keys(
    *("task", "kind", "understood", "counts", "measures", "headline", "reading"),
    *("wanted_width", "items_needed", "methods", "notices", "signature", "left_out", "weighted"),
    optional=[
        "after_feedback",
        "groups",
        "within",
        "sampling",
        "gray_items",
        "without_gray",
        "intra_annotator",
        "diagnosis",
    ],
    gray_items="_gray_items_if_any",
    diagnosis="_diagnosis_asked_for",
    inline="_preference_figures",
)
@dataclass(frozen=True)
class AgreementResult(Result):
    """The result of `agree`: how well the annotators of one task agree.

    Attributes:
        task: The task's name.
        kind: The task's kind.
        understood: How the source was read, as in "3 annotators, 445 items, wide table".
        counts: The numbers of `items`, `annotators` and `answers`, and of `shared_items`, which
            have at least two answers.
        measures: An `Estimate` for each measure, by name.
        headline: The name of the main measure.
        notices: Warnings and remarks.
        offered: Every measure that the task supports, whether it was computed or not.
        items_needed: How many more items need a second answer for the headline's interval to have
            the `wanted_width`.
        unit: What the measures compare and count, such as "token", if that is not the item.
        left_out: The number of answers that were not used, by cause.
        after_feedback: The same measures, with each redone or reconciled answer in place of the
            first answer.
        sampling: How the items were drawn, if the project's samples record it.
        pooled_pairs: F-measures and error rates are pooled over pairs of annotators, not averaged.
        level_in_doubt: The labels are whole numbers, and it is not known whether they are ordered.
        gray_items: The number of gray items. They count only if they were not chosen by
            disagreement.
        without_gray: The same measures without those gray items.
        preferences: For a preference task, the systems' results and the position bias.
        intra_annotator: Each annotator's agreement with their own first round.
        diagnosis: Tables by label, annotator, pair, field and time, computed on first use.
        by: The item fields that were asked for.
        details: Whether the JSON includes the diagnosis.
    """

    task: str
    kind: str
    understood: str
    counts: Mapping[str, int]
    measures: Mapping[str, Estimate]
    headline: str
    notices: Sequence[Notice]
    settings: AgreementSettings
    offered: Mapping[str, Description]
    wanted_width: float
    items_needed: int | None
    unit: str | None
    left_out: Mapping[str, int]
    after_feedback: Mapping[str, Estimate] | None
    groups: Grouping | None
    within: Within | None
    sampling: str | None
    weighted: bool
    pooled_pairs: bool
    level_in_doubt: bool
    gray_items: int
    without_gray: Mapping[str, Estimate] | None
    preferences: Preferences | None
    intra_annotator: FigureTable | None
    diagnosis: Diagnosis
    by: Sequence[str]
    shared: Selection
    disputed: Selection
    not_gray: Selection
    details: bool = False

    @property
    def title(self) -> str:
        return "Agreement" if self.task == TASK_NAME else f"Agreement on {self.task}"

    @property
    def shown(self) -> list[str]:
        """The names of the measures that the report's table shows."""
        is_team = self.settings.measures is None and self.counts["annotators"] > 2
        return [name for name in self.measures if not (is_team and name == "cohen_kappa")]

    @property
    def strengths(self) -> Mapping[str, Estimate] | None:
        """Each system's Bradley-Terry strength, where candidates name their systems."""
        return self.preferences.strengths if self.preferences else None

    @property
    def reading(self) -> str:
        """The interpretation of the headline measure, in plain words."""
        return reading(self)

    @property
    def methods(self) -> str:
        """A methods paragraph for a paper."""
        return methods(self)

    @property
    def signature(self) -> str:
        """A short string with the settings that reproduce the figures."""
        return signature(self)

    def sections(self) -> Sequence[Section]:
        found = self.diagnosis
        no_labels = "No item has labels from two annotators."
        no_pairs = "No two annotators have answered the same item."
        no_fields = "The items have no field that sorts them into groups."
        no_times = "The answers have no times, or all are of one moment and one set of guidelines."
        systems = []
        if self.preferences:
            title = "Systems" if self.strengths else "Position bias"
            systems = [Section(title, self.preferences.blocks)]
        labels = [
            _section("Labels", found.labels, no_labels),
            _section("Confusions", found.confusions, no_labels),
        ]
        return [
            Section("Overview", partial(_overview, self)),
            *systems,
            *(labels if found.has_labels else []),
            _section("Annotators", found.annotators, no_pairs),
            _section("Pairs", found.pairs, no_pairs),
            _section("Fields", found.fields, no_fields, detailed=not self.by),
            _section("Over time", found.time, no_times),
            Section("For a paper", self._quotations, detailed=True),
        ]

    def _quotations(self) -> list[Block]:
        return [
            Paragraph(self.methods, "Methods", quotable=True),
            Paragraph(self.signature, "Signature", quotable=True),
        ]

    @property
    def _preference_figures(self) -> dict[str, object]:
        figures = vars(self.preferences) if self.preferences else {}
        return {name: part for name, part in figures.items() if part is not None}

    @property
    def _gray_items_if_any(self) -> int | None:
        return self.gray_items or None

    @property
    def _diagnosis_asked_for(self) -> dict[str, Findings] | None:
        sides = SIDES if self.details else ["fields"] if self.by else []
        return {side: getattr(self.diagnosis, side)() for side in sides} or None


def _section(
    title: str, find: Callable[..., Findings], otherwise: str, *, detailed: bool = True
) -> Section:
    return Section(title, partial(_findings_or, find, otherwise), detailed, prepare=find)


def _findings_or(find: Callable[[], Findings], otherwise: str) -> list[Block]:
    return find().blocks() or [Paragraph(otherwise)]


def _level(result: AgreementResult) -> str:
    """Any other level stands in alpha's title."""
    alpha = result.offered.get("alpha")
    is_nominal = alpha and alpha.variant.startswith("nominal") and not result.level_in_doubt
    return " The level of measurement is nominal." if is_nominal else ""


def _overview(result: AgreementResult) -> list[Block]:
    prose = " ".join(filter(None, [result.reading, _precision(result)]))
    source = (
        [Paragraph(f"Read as {result.understood}.{_level(result)}")] if result.understood else []
    )
    repeats = result.intra_annotator.blocks() if result.intra_annotator else []
    basis = " ".join(_basis(result))
    notes = [Paragraph(basis)] if basis else []
    return [
        _figures(result),
        Paragraph(prose),
        _measures(result),
        *notes,
        *repeats,
        *source,
    ]


def _figures(result: AgreementResult) -> Figures:
    counts, name = result.counts, result.headline
    scope = {"first answers": result.after_feedback, "all items": result.without_gray}
    everything = ", ".join(words for words, rival in scope.items() if rival)
    figures = [
        Figure(result.offered[name].title, result.measures[name], everything, result.disputed)
    ]
    if result.level_in_doubt:
        figures = [
            Figure(f"Alpha, if {level}", result.measures[key], everything, result.disputed)
            for key, level in _LEVELS_IN_DOUBT.items()
            if key in result.measures
        ] or figures
    if result.after_feedback:
        redone = f"{counted(result.left_out.get('redo', 0), 'answer')} given again"
        figures += [Figure("After feedback", result.after_feedback[name], redone, result.disputed)]
    if result.without_gray:
        left_out = f"{counted(result.gray_items, 'item')} left out"
        figures += [
            Figure("Without the gray zone", result.without_gray[name], left_out, result.not_gray)
        ]
    compared = (
        f"of {counts['items']:,} answered" if counts["items"] > counts["shared_items"] else ""
    )
    figures += [
        Figure("Items compared", counts["shared_items"], compared, result.shared),
        Figure("Annotators", counts["annotators"], counted(counts["answers"], "answer")),
    ]
    return Figures(figures)


def _measures(result: AgreementResult) -> Table:
    names, rows = result.shown, []
    for name in names:
        found = result.measures[name]
        row = [
            Cell(result.offered[name].title, result.disputed),
            Cell(found, result.disputed),
            Cell(found.observed, result.disputed),
            Cell(found.expected, result.disputed),
            Cell(found.n, result.shared),
        ]
        if result.after_feedback:
            row.append(Cell(result.after_feedback.get(name), result.disputed))
        if result.without_gray:
            row.append(Cell(result.without_gray[name], result.not_gray))
        rows.append(row)
    value = "Value [95% interval]" if result.settings.intervals else "Value"
    columns = ["Measure", value, "Observed", "Expected", "n" if result.unit else "Items"]
    columns += ["After feedback"] if result.after_feedback else []
    columns += ["Without the gray zone"] if result.without_gray else []
    caption = " ".join(filter(None, [_by_unit(result), _parts_caption(names)]))
    return Table("Measures", columns, rows, caption)


def _by_unit(result: AgreementResult) -> str:
    if not result.unit:
        return ""
    return (
        f"Agreement is per {result.unit}, and n counts {result.unit}s unless a measure is over "
        f"whole items. Intervals keep each item's {result.unit}s together."
    )


def reading(result: AgreementResult) -> str:
    name = result.headline
    found, title = result.measures[name], result.offered[name].title
    if found.value is None:
        return f"{title} is undefined: {found.undefined}."
    if result.level_in_doubt:
        return str(
            Message(
                "level_in_doubt",
                "The labels are whole numbers, which may be codes or points on a scale. There is "
                "no verdict until you say which, with {option.level}.",
            )
        )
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


def _precision(result: AgreementResult) -> str:
    if within := result.within:
        return _within_in_words(result, within)
    if not result.items_needed:
        return ""
    return (
        f"To narrow the interval to a width of {result.wanted_width:g}, about "
        f"{counted(result.items_needed, 'more item')} must be labelled by two or more annotators."
    )


def _within_in_words(result: AgreementResult, within: Within) -> str:
    units = counted(within.units, "group" if result.groups else "document")
    found = within.estimate
    return (
        f"For the {units} at hand alone, and not for new ones, resampling {within.resampled} gives "
        f"a 95% interval of {value_text(found.low)} to {value_text(found.high)}."
    )


def _basis(result: AgreementResult) -> list[str]:
    """Sentences on which answers the figures rest on, and on how the items were treated."""
    sentences = []
    if result.left_out:
        causes = [counted(count, *_LEFT_OUT[cause]) for cause, count in result.left_out.items()]
        sentences.append(f"Only independent answers were used. Left out: {'; '.join(causes)}.")
    if result.sampling:
        sentences.append(result.sampling)
    if result.groups and result.settings.intervals:
        field, count = result.groups
        sentences.append(
            f"Items with the same {field!r} were resampled together ({count:,} groups)."
        )
    return sentences


def _parts_caption(names: Sequence[str]) -> str:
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
        "two answers. Missing answers were not imputed.",
        *_basis(result),
        *filter(None, [_by_unit(result)]),
    ]
    defined = [name for name, found in result.measures.items() if found.value is not None]
    defined.sort(key=lambda name: name != result.headline)
    for name in defined:
        variant = f" ({offered[name].variant})" if offered[name].variant else ""
        sentences.append(f"{offered[name].title}{variant} was {_quoted(result.measures[name])}.")
    sentences += _choices(result, defined)
    if result.after_feedback and result.after_feedback[result.headline].value is not None:
        sentences.append(
            "These figures are for the first answers, before any feedback. With the answers that "
            f"were given again after feedback, {offered[result.headline].title} was "
            f"{_quoted(result.after_feedback[result.headline])}."
        )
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
    for position, (method, titles) in enumerate(by_method.items()):
        over = "groups" if result.groups else "items"
        which = f"For {'; '.join(titles)}, they" if position else f"Intervals are over {over}, and"
        sentences.append(f"{which} come from {method}.")
    if result.within:
        sentences.append(_within_in_words(result, result.within))
    sentences += result.preferences.methods() if result.preferences else []
    sentences.append(f"Computed with annotool {__version__}, seed {result.settings.seed}.")
    return " ".join(sentences)


def _choices(result: AgreementResult, defined: Sequence[str]) -> list[str]:
    sentences, counts = [], result.counts
    if result.level_in_doubt:
        sentences.append("No level of measurement was declared.")
    ratios = [result.offered[name].title for name in defined if name.endswith(RATIOS)]
    if ratios and counts["annotators"] > 2:
        way = (
            "pooled over all pairs of annotators, as some pairs shared few items"
            if result.pooled_pairs
            else "computed for each pair of annotators and then averaged"
        )
        sentences.append(f"These were {way}: {'; '.join(ratios)}.")
    if counts["items"] > counts["shared_items"]:
        sentences.append(
            "Items with one answer counted in the chance terms that allow for them (Gwet 2014)."
            if result.settings.count_singles
            else "Items with one answer were not used."
        )
    return sentences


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
    if settings.count_singles:
        parts["singles"] = "counted"
    if result.groups:
        parts["group"] = result.groups.field
    if result.weighted:
        parts["weights"] = "design"
    parts |= {"intervals": "95" if settings.intervals else "no", "seed": str(settings.seed)}
    return "|".join(["agree", *(f"{k}:{v}" for k, v in parts.items()), f"annotool:{__version__}"])
