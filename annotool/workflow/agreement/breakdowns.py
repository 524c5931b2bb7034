"""Agreement on parts of the answers: by item field, by batch, over time and between rounds."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import pairwise
from typing import cast

import numpy as np

from annotool.kinds import study_of
from annotool.kinds.agreement import Study
from annotool.kinds.consensus import disputed_items
from annotool.model import eligibility
from annotool.model.agreement_settings import BATCH, AgreementSettings
from annotool.model.answers import Answers
from annotool.model.arrays import MISSING, IntArray
from annotool.model.estimate import Estimate
from annotool.model.items import Items
from annotool.model.progress import Progress
from annotool.model.sample import LENGTH
from annotool.model.selection import Selection
from annotool.reports.blocks import Content
from annotool.stats.grouping import distinct_pairs, renumber
from annotool.stats.item_statistics import ItemDesign
from annotool.stats.significance import holm, unpaired_difference
from annotool.workflow import item_fields
from annotool.workflow.agreement import parts
from annotool.workflow.agreement.findings import P_VALUE, FigureTable, Findings, Row

_NO_BATCH = "(not handed out)"

_MAX_GROUPS = 100
_MAX_NUMBERS_APART = 12
_QUARTILES = (0.25, 0.5, 0.75)
# For fields that nobody asked for by name.
_MAX_FIELDS = 8
_MIN_ITEMS_PER_GROUP = 5

_MAX_PERIODS = 8
_ITEMS_PER_PERIOD = 25
_DAY = 86_400

_MAX_ANNOTATORS = 50


def by_field(
    study: Study,
    measure: str,
    wanted: Sequence[str],
    dated_votes: Callable[[], Answers],
    progress: Progress,
) -> Findings:
    """The `wanted` fields, or else the first few that make groups of some size."""
    progress("Reading the items' fields")
    items, shared = study.votes.items, parts.shared(study.votes)
    if not len(shared):
        return Findings()
    names = wanted or [name for name in item_fields.field_names(items) if name != LENGTH]
    tables: dict[str, FigureTable] = {}
    for name in names:
        if name == BATCH and (handed_out := _batches(dated_votes())):
            tables[name] = _by_batch(study, measure, handed_out, progress)
            continue
        cells = item_fields.cells_of(items, name, shared)
        numbers = item_fields.numbers_if_any(cells)
        if numbers is not None and len(np.unique(numbers)) > _MAX_NUMBERS_APART:
            groups = item_fields.bands_of(numbers, np.nanquantile(numbers, _QUARTILES))
        else:
            groups = item_fields.groups_of(cells)
        count = len(groups.names)
        if wanted or (
            1 < count <= len(shared) / _MIN_ITEMS_PER_GROUP and len(tables) < _MAX_FIELDS
        ):
            # Items with a single answer go into one more group, which is left out.
            group = np.full(len(items), count)
            group[shared] = groups.group
            members = parts.rows_by_group(group[study.votes.item], count + 1)
            named = list(zip(groups.names, members[:count], strict=True))[:_MAX_GROUPS]
            if name == BATCH:
                tables[name] = _by_batch(study, measure, named, progress)
                continue
            tables[name] = FigureTable(
                f"By {name}",
                {"group": name, "items": "Items"} | parts.titles(study, [measure]),
                parts.group_rows(study, measure, named, name, progress),
                parts.only_the(len(named), count, "group", "with the most items"),
                measure,
            )
    return Findings(tables)


def _batches(votes: Answers) -> list[tuple[str, IntArray]]:
    """Each batch's rows, oldest first, after those that were never handed out."""
    if votes.batch is None:
        return []
    names = [_NO_BATCH, *(batch.name for batch in votes.batches)]
    return list(zip(names, parts.rows_by_group(votes.batch - MISSING, len(names)), strict=True))


def _by_batch(
    study: Study, measure: str, batches: Sequence[tuple[str, IntArray]], progress: Progress
) -> FigureTable:
    """Each batch's figure, and its change from the batch before."""
    rows = parts.group_rows(study, measure, batches, "the batch", progress)
    figures = [cast(Estimate, row[measure]) for row in rows]
    changes = [unpaired_difference(*pair) for pair in pairwise(figures)]
    corrected = iter(holm([p for _, p in changes if p is not None]))
    for position, (change, p) in enumerate(changes, 1):
        test: dict[str, Content] = {
            "change": change,
            P_VALUE: None if p is None else next(corrected),
        }
        rows[position] = replace(rows[position], figures={**rows[position], **test})
    columns = {"group": "Batch", "items": "Items"} | parts.titles(study, [measure])
    caption = "Each batch's own answers, as they stood before any feedback."
    if changes:
        columns |= {"change": "Change", P_VALUE: "p"}
        caption += (
            " Change is from the batch before, and p is its two-sided test, with Holm's "
            "correction. Other items or other annotators can cause a change too."
        )
    return FigureTable("By batch", columns, rows, caption, measure)


def over_time(
    study: Study, measure: str, dated_votes: Callable[[], Answers], progress: Progress
) -> Findings:
    """By batch, by period, and by the revision of the guidelines."""
    progress("Reading when each answer was given")
    votes = dated_votes()
    measured = {"items": "Items"} | parts.titles(study, [measure])
    tables = {}
    if len(by_batch := _by_batch(study, measure, _batches(votes), progress)) > 1:
        tables["by_batch"] = by_batch
    if len(periods := _periods(votes)) > 1:
        tables["by_period"] = FigureTable(
            "Over time",
            {"group": "Until (UTC)"} | measured,
            parts.group_rows(study, measure, periods, "period", progress),
            "Periods of about as many items each. An item is dated by its last answer.",
            measure,
            "lines",
        )
    if len(revisions := _revisions(votes)) > 1:
        tables["by_guidelines"] = FigureTable(
            "By revision of the guidelines",
            {"group": "Revision"} | measured,
            parts.group_rows(study, measure, revisions, "the revision", progress),
            "Only answers that were given under the same revision are compared.",
            measure,
        )
    return Findings(tables)


def _periods(votes: Answers) -> list[tuple[str, IntArray]]:
    if votes.answered_at is None:
        return []
    last = np.full(len(votes.items), np.nan)
    np.fmax.at(last, votes.item, votes.answered_at)
    dates = last[parts.shared(votes)]
    dates = dates[~np.isnan(dates)]
    if not len(dates):
        return []
    count = min(_MAX_PERIODS, max(2, len(dates) // _ITEMS_PER_PERIOD))
    ends = np.unique(np.quantile(dates, np.arange(1, count + 1) / count, method="inverted_cdf"))
    # An unknown date sorts after the last end, into a period that is left out.
    members = parts.rows_by_group(np.searchsorted(ends, last)[votes.item], len(ends) + 1)
    gap = np.diff(ends).min(initial=_DAY)
    form = "%Y-%m-%d" + ("" if gap >= _DAY else " %H:%M" if gap >= 60 else " %H:%M:%S")
    names = [datetime.fromtimestamp(end, UTC).strftime(form) for end in ends.tolist()]
    return list(zip(names, members[:-1], strict=True))


def _revisions(votes: Answers) -> list[tuple[str, IntArray]]:
    if (revision := votes.guidelines_revision) is None:
        return []
    known = np.unique(revision[revision > 0]).tolist()
    return [(str(number), np.flatnonzero(revision == number)) for number in known]


def intra_annotator(
    answers: Answers, settings: AgreementSettings, design: ItemDesign, progress: Progress
) -> FigureTable | None:
    """Each annotator against their own earlier round.

    An item and an annotator together count as one item, and the rounds count as annotators.
    """
    if answers.round is None:
        return None
    answers = eligibility.repeats(answers)
    assert answers.round is not None
    *_, unit = distinct_pairs(answers.item, answers.annotator)
    repeats = np.bincount(unit)[unit] > 1
    if not repeats.any():
        return None
    _, first_row, unit = np.unique(unit[repeats], return_index=True, return_inverse=True)
    item, annotator = answers.item[repeats][first_row], answers.annotator[repeats][first_row]
    rounds, round_code = renumber(answers.round[repeats])
    taken = answers.items.take(item.tolist())
    units = Items(list(map(str, range(len(item)))), [each.text for each in taken])
    names = [f"round {number}" for number in rounds]
    votes = Answers(
        answers.task, units, names, answers.values, unit, round_code, answers.value[repeats]
    )
    study = study_of(votes, settings).under(design.take(item))
    measures = [n for n in (study.headline, "percent_agreement") if n in study.measures()]

    def row(name: str, part: Answers) -> Row:
        figures: dict[str, Content] = {"annotator": name, "items": len(parts.shared(part))}
        changed = Selection(
            f"Changed between rounds: {name}", np.unique(item[disputed_items(part)])
        )
        repeated = Selection(f"Repeated: {name}", np.unique(item[parts.shared(part)]))
        return Row(
            figures | parts.measure_part(study, part, measures), changed, {"items": repeated}
        )

    load = np.bincount(annotator)
    team = int(np.count_nonzero(load))
    busiest = np.argsort(-load, kind="stable")[: min(team, _MAX_ANNOTATORS)]
    rows = [row("(everyone)", study.votes)] if team > 1 else []
    for done, code in enumerate(busiest.tolist()):
        progress("Comparing rounds", done, len(busiest))
        rows.append(row(answers.annotators[code], study.votes.where(annotator[unit] == code)))
    columns = {"annotator": "Annotator", "items": "Repeated"} | parts.titles(study, measures)
    caption = parts.only_the(len(busiest), team, "annotator", "who repeated the most")
    return FigureTable("Each annotator against their own earlier round", columns, rows, caption)
