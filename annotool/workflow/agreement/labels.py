"""Agreement on each label, and the labels that are taken for each other."""

from functools import partial
from math import ceil

import numpy as np

from annotool.kinds.agreement import PartTable, Study
from annotool.model.answers import Answers
from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.model.progress import Progress
from annotool.model.ragged import offsets_of
from annotool.model.selection import Selection
from annotool.reports.blocks import Content, Matrix
from annotool.reports.content import number_of
from annotool.stats.agreement.coincidences import Coincidences
from annotool.stats.grouping import renumber, sums_by
from annotool.workflow.agreement import parts
from annotool.workflow.agreement.changes import Changes
from annotool.workflow.agreement.findings import FigureTable, Findings, Row

_MAX_LABELS = 200
_MAX_MATRIX_LABELS = 30
_MAX_CONFUSED_PAIRS = 10
# Every span of one answer meets every span of the other, which takes gigabytes all at once.
_MARKS_PER_BATCH = 100_000


def by_label(study: Study, progress: Progress) -> Findings:
    if not study.labels:
        return Findings()
    uses = _uses(study)
    most = min(_MAX_LABELS, parts.affordable_passes(study, cost=3), np.count_nonzero(uses))
    common = np.argsort(-uses, kind="stable")[:most].tolist()
    columns = {name: measure.title for name, measure in study.label_measures(0).items()}

    def row(label: int) -> Row:
        name = study.labels[label]
        figures: dict[str, Content] = {"label": name, "uses": int(uses[label])}
        figures |= parts.estimates_of(study, study.label_measures(label))
        on_items = partial(_on_items_with, study, label)
        used = Selection(f"Items with {name}", partial(_items_with, study, label))
        return Row(figures, parts.disputes(f"Disputes with {name}", on_items), {"uses": used})

    threads = parts.threads_for(study)
    rows = list(parts.each_part(row, sorted(common), threads, "Measuring each label", progress))
    main, order = next(iter(columns)), ""
    if study.points is None:
        rows.sort(key=lambda row: (number_of(row[main]) is None, number_of(row[main])))
        order = "Each label against all else, the weakest first."
    cut = parts.only_the(len(rows), int(np.count_nonzero(uses)), "label", "that are used most")
    columns = {"label": "Label", "uses": "Uses"} | columns
    labels = FigureTable("By label", columns, rows, f"{order} {cut}".strip(), main)
    others = {table.key: _by_part(study, table, progress) for table in study.part_tables()}
    return Findings({"by_label": labels, **others})


def _by_part(study: Study, table: PartTable, progress: Progress) -> FigureTable:
    rows, shown = [], table.parts[: min(_MAX_LABELS, parts.affordable_passes(study, cost=3))]
    for done, part in enumerate(shown):
        progress(f"Measuring {table.title.lower()}", done, len(shown))
        uses = part.uses[study.votes.value]
        figures: dict[str, Content] = {"name": part.name, "uses": int(uses.sum())}
        figures |= parts.estimates_of(study, part.measures)
        items = np.unique(study.votes.item[uses > 0])
        rows.append(Row(figures, Selection(f"Items with {part.name}", items)))
    titles = {name: measure.title for name, measure in shown[0].measures.items()}
    columns = {"name": table.heading, "uses": "Uses"} | titles
    cut = parts.only_the(len(shown), len(table.parts), "name", "that come first")
    caption = f"{table.caption} {cut}".strip()
    return FigureTable(table.title, columns, rows, caption, next(iter(titles)))


def _uses(study: Study) -> IntArray:
    marks, votes = study.marks(), study.votes
    frequency = np.bincount(votes.value, minlength=len(votes.values)).astype(np.int32)
    uses = np.zeros(len(study.labels), np.int32)
    np.add.at(uses, marks.label, frequency[marks.value])
    return uses


def _items_with(study: Study, label: int) -> IntArray:
    marks, votes = study.marks(), study.votes
    holds = np.zeros(len(votes.values), bool)
    holds[marks.value[marks.label == label]] = True
    return np.flatnonzero(np.bincount(votes.item[holds[votes.value]]))


def _on_items_with(study: Study, label: int) -> Answers:
    return study.votes.where(np.isin(study.votes.item, _items_with(study, label)))


def confusions(study: Study, measure: str, progress: Progress) -> Findings:
    if not study.labels:
        return Findings()
    progress("Comparing answers")
    clashes = _Clashes(study, progress)
    if not len(clashes.pairs):
        return Findings()
    tables = {"confused_labels": _most_confused(study, measure, clashes, progress)}
    if study.causes:
        tables = {"disputes": _causes(study, clashes)} | tables
    return Findings(tables, {"confusion_matrix": _matrix(study, clashes)})


class _Clashes:
    """Each way in which two labels stand against each other, and in how many `pairs` of answers."""

    def __init__(self, study: Study, progress: Progress) -> None:
        self.names = [*study.labels, *filter(None, [study.nothing])]
        self.ordered = len(study.team) == 2
        coincidences = Coincidences(study.ratings)
        meetings = coincidences.ordered_pairs() if self.ordered else coincidences.pairs()
        shape = len(self.names), len(self.names), max(1, len(study.causes))
        marks_per_value = len(study.marks().label) / max(1, study.ratings.values)
        size = ceil(_MARKS_PER_BATCH / max(1, marks_per_value))

        def compare(start: int) -> tuple[IntArray, IntArray, IntArray, FloatArray]:
            item, first, second, times = (column[start : start + size] for column in meetings)
            meeting, one, other, cause = study.clashes(first, second)
            ways, way = renumber(np.asarray(np.ravel_multi_index((one, other, cause), shape)))
            return item[meeting], way, ways, sums_by(way, times[meeting].astype(float))

        starts, threads = range(0, len(meetings.item) or 1, size), parts.threads_for(study)
        found = parts.each_part(compare, starts, threads, "Comparing answers", progress)
        items, way, ways, pairs = zip(*found, strict=True)
        codes, place = renumber(np.concatenate(ways))
        places = np.split(place.astype(np.int32), offsets_of(list(map(len, ways)))[1:-1])
        # For each clash: its item, and its position in the columns below.
        self._item = np.concatenate(items)
        self._way = np.concatenate(list(map(np.take, places, way)))
        self.first, self.second, self.cause = np.unravel_index(codes, shape)
        self.pairs = np.bincount(place, np.concatenate(pairs)).astype(int)

    def between(self, one: int, other: int, *, either_way: bool) -> Selection:
        names = self.names[one], self.names[other]
        description = f"Both gave {names[0]}" if one == other else " against ".join(names)
        return Selection(description, partial(self._items_between, one, other, either_way))

    def behind_cell(self, shown: IntArray, row: int, column: int) -> Selection:
        return self.between(shown[row], shown[column], either_way=not self.ordered)

    def items_with_cause(self, cause: int) -> IntArray:
        return self._items(self.cause == cause)

    def _items_between(self, one: int, other: int, either_way: bool) -> IntArray:
        reverse = (self.first == other) & (self.second == one)
        return self._items((self.first == one) & (self.second == other) | (reverse & either_way))

    def _items(self, ways: BoolArray) -> IntArray:
        return np.unique(self._item[ways[self._way]])


def _matrix(study: Study, clashes: _Clashes) -> Matrix:
    size = len(clashes.names)
    uses = sum(np.bincount(side, clashes.pairs, size) for side in (clashes.first, clashes.second))
    used = int(np.count_nonzero(uses))
    shown = np.sort(np.argsort(-uses, kind="stable")[: min(used, _MAX_MATRIX_LABELS)])
    place = np.full(size, len(shown))
    place[shown] = np.arange(len(shown))
    cells = np.zeros((len(shown) + 1,) * 2, int)
    np.add.at(cells, (place[clashes.first], place[clashes.second]), clashes.pairs)
    cells = cells[:-1, :-1]
    if clashes.ordered:
        axes, caption = [study.votes.annotators[code] for code in study.team], ""
    else:
        cells = cells + cells.T
        axes, caption = (
            ["One annotator", "Another"],
            "Every two answers to an item, in both orders.",
        )
    cut = parts.only_the(len(shown), used, "label", "that are used most")
    names = [clashes.names[code] for code in shown]
    return Matrix(
        "Confusion matrix",
        axes[0],
        axes[1],
        names,
        names,
        cells,
        partial(clashes.behind_cell, shown),
        f"{caption} {cut}".strip(),
    )


def _most_confused(
    study: Study, measure: str, clashes: _Clashes, progress: Progress
) -> FigureTable:
    lower, upper = (
        np.minimum(clashes.first, clashes.second),
        np.maximum(clashes.first, clashes.second),
    )
    confused = (lower != upper) & (upper < len(study.labels))
    codes, place = renumber((lower.astype(np.int64) * len(study.labels) + upper)[confused])
    counts = np.bincount(place, clashes.pairs[confused]).astype(int)
    rows, changes, uses = [], Changes(study, measure), _uses(study)
    for done, index in enumerate(np.argsort(-counts, kind="stable")[:_MAX_CONFUSED_PAIRS]):
        progress("Merging labels", done, _MAX_CONFUSED_PAIRS)
        one, other = divmod(int(codes[index]), len(study.labels))
        figures: dict[str, Content] = {
            "label": study.labels[one],
            "other": study.labels[other],
            "count": int(counts[index]),
            "share": float(counts[index] / counts.sum()),
        }
        merged = changes.merging(one, other, uses)
        # Merging the only two labels leaves nothing to measure.
        if merged is not None and merged.value is not None:
            figures["merged"] = merged
        rows.append(Row(figures, clashes.between(one, other, either_way=True)))
    columns = {"label": "Label", "other": "Taken for", "count": "Times", "share": "Share"}
    caption = ""
    if any("merged" in row.figures for row in rows):
        now = parts.value_of(study, measure)
        columns["merged"] = "If merged"
        caption = f"If merged: {study.measures()[measure].title} with the two labels as one."
        caption += "" if now.value is None else f" It is now {now.value:z.3f}."
    return FigureTable("Most confused labels", columns, rows, caption)


def _causes(study: Study, clashes: _Clashes) -> FigureTable:
    counts = np.bincount(clashes.cause, clashes.pairs, len(study.causes)).astype(int)
    rows = [
        Row(
            {
                "cause": name,
                "count": int(counts[code]),
                "share": float(counts[code] / counts.sum()),
            },
            Selection(name, partial(clashes.items_with_cause, code)),
        )
        for code, name in enumerate(study.causes)
    ]
    columns = {"cause": "Outcome", "count": "Times", "share": "Share"}
    caption = (
        "Each span against its best overlapping counterpart in every other answer to its item."
    )
    return FigureTable("By outcome", columns, rows, caption, "share")
