"""The sections of a scoring report, each as the blocks that it shows."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from annotool.kinds import kind_named
from annotool.kinds.measures import Needs, needs, title_of
from annotool.kinds.scoring import Alignment, Breakdown, Confusion, Curves
from annotool.model.arrays import FloatArray, IntArray
from annotool.model.messages import counted
from annotool.model.selection import Selection
from annotool.reports.blocks import (
    Block,
    Cell,
    Chart,
    Content,
    Figure,
    Figures,
    Matrix,
    Paragraph,
    Series,
    Table,
)
from annotool.stats.significance import CORRECTION, SIGNIFICANCE_LEVEL, TEST
from annotool.workflow.scoring.methods import design_in_brief, methods_paragraph
from annotool.workflow.scoring.scorecard import (
    People,
    Rows,
    Scorecard,
    Slices,
    SystemScore,
)

_MAX_SYSTEMS_AS_COLUMNS = 4
_COVERAGE = ("missing", "extra", "duplicate")
_COUNTED_IN_OVERVIEW = ("wer", "ser")

_MAX_MATRIX_LABELS = 60
_MAIN_COLUMNS = (
    "support",
    "precision",
    "recall",
    "f1",
    "f_beta",
    "overlap_f1",
    "roc_auc",
    "pr_auc",
)

_MAX_POINTS = 500
_MAX_LINES = 10

_MAX_ROWS = 200
_MAX_TEXT_LENGTH = 160
_WORDS_AROUND = 4


def overview(result: Scorecard) -> list[Block]:
    first = result.systems[0]
    blocks: list[Block] = []
    caption = f"{design_in_brief(result)} {first.comparison.caption(result.headline)}".strip()
    if len(result.systems) == 1:
        figures = [Figure(title_of(name), first.measures[name]) for name in result.headline]
        blocks += [Figures(figures), *([Paragraph(caption)] if caption else [])]
    else:
        blocks += [_side_by_side(result, "Leaderboard", result.headline, caption), *_tests(result)]
    blocks += [*_baseline(result), *_coverage(result), *_counts(result, _COUNTED_IN_OVERVIEW)]
    blocks += [_slice_table(result, result.by)] if result.by else []
    blocks += _bars(result)
    if result.understood:
        blocks.append(Paragraph("\n".join(map(str, result.understood)), "Columns read"))
    return [*blocks, Paragraph(result.signature, "Signature", quotable=True)]


def every_measure(result: Scorecard) -> list[Block]:
    systems = result.ranked
    names = dict.fromkeys(name for system in systems for name in system.measures)
    rows: Rows = [[title_of(n), n, *(system.measures.get(n) for system in systems)] for n in names]
    caption = systems[0].comparison.caption(list(names))
    columns = ["Measure", "Name", *(system.name for system in systems)]
    others = [name for name in systems[0].parts if name not in _COUNTED_IN_OVERVIEW]
    table = Table("All measures", columns, rows, caption, whole=True)
    return [table, *_contingencies(result), *_counts(result, others)]


def _side_by_side(result: Scorecard, title: str, measures: Sequence[str], caption: str) -> Table:
    """The best system first, laid out whichever way round keeps the table narrow."""
    systems, titles = result.ranked, list(map(title_of, measures))
    cells = [[system.measures.get(name) for name in measures] for system in systems]
    caption = f"Ranked by {titles[0]}. {caption}".strip()
    if len(measures) > len(systems) and len(systems) <= _MAX_SYSTEMS_AS_COLUMNS:
        columns = [f"{rank}. {system.name}" for rank, system in enumerate(systems, 1)]
        rows: Rows = [
            [name, *row] for name, row in zip(titles, zip(*cells, strict=True), strict=True)
        ]
        return Table(title, ["Measure", *columns], rows, caption)
    rows = [
        [n, system.name, *row]
        for n, (system, row) in enumerate(zip(systems, cells, strict=True), 1)
    ]
    return Table(title, ["Rank", "System", *titles], rows, caption, whole=True)


def _tests(result: Scorecard) -> Iterator[Table]:
    for measure in dict.fromkeys(test.measure for test in result.comparisons):
        tests = [test for test in result.comparisons if test.measure == measure]
        rows: Rows = [
            [t.first, t.second, t.difference, t.p, t.p_corrected, _verdict(t.significant)]
            for t in tests
        ]
        yield Table(
            f"Paired tests of {title_of(measure)}",
            ["System", "Against", "Difference", "p", "Corrected p", "Significant"],
            rows,
            f"A two-sided {TEST}, corrected by {CORRECTION}'s method, at the "
            f"{SIGNIFICANCE_LEVEL:.0%} level. Go by the test: the intervals are not corrected, and "
            "are rough on very few items.",
            decimals=4,
        )


def _verdict(significant: bool) -> str:
    return "yes" if significant else "no"


def _bars(result: Scorecard) -> Iterator[Chart]:
    lead = result.headline[0]
    scores = {
        s.name: e for s in result.ranked if (e := s.measures.get(lead)) and e.value is not None
    }
    if len(scores) > 1:
        values = [estimate.value or 0.0 for estimate in scores.values()]
        low = [e.low for e in scores.values() if e.low is not None]
        high = [e.high for e in scores.values() if e.high is not None]
        ends = (low, high) if len(low) == len(values) else (None, None)
        series = Series(title_of(lead), list(scores), values, *ends)
        yield Chart(f"{title_of(lead)} by system", "bars", "System", title_of(lead), [series])


def _baseline(result: Scorecard) -> Iterator[Paragraph]:
    if baseline := result.baseline:
        name, score = next(iter(baseline.measures.items()))
        if score.value is not None:
            text = f"Always giving {baseline.answer}: {title_of(name)} {score.value:.3f}."
            yield Paragraph(text, "Baseline")


def _coverage(result: Scorecard) -> Iterator[Table]:
    rows: Rows = [[s.name, *(s.counts[name] for name in _COVERAGE)] for s in result.ranked]
    if any(system.counts[name] for system in result.systems for name in _COVERAGE):
        yield Table("Predictions", ["System", *map(title_of, _COVERAGE)], rows)


def _counts(result: Scorecard, measures: Sequence[str]) -> Iterator[Table]:
    """What each of these measures is made of, if it was scored."""
    parts = {
        system.name: system.comparison.counts([n for n in measures if n in system.measures])
        for system in result.ranked
    }
    first = next(iter(parts.values()))
    for measure in filter(first.__contains__, measures):
        rows: Rows = [
            [title_of(n), *(own[measure][n] for own in parts.values())] for n in first[measure]
        ]
        yield Table(f"{title_of(measure)}: counts", ["Count", *parts], rows)


def breakdowns(result: Scorecard) -> list[Block]:
    blocks: list[Block] = []
    for system in result.ranked:
        if breakdown := system.breakdown():
            by_label = "support" in breakdown.columns
            shown = [name for name in breakdown.columns if name in _MAIN_COLUMNS or not by_label]
            blocks.append(_breakdown_table(result, system, breakdown, "", shown))
    return blocks


def _contingencies(result: Scorecard) -> Iterator[Table]:
    """What `breakdowns` leaves out of the tables by label."""
    for system in result.ranked:
        if (breakdown := system.breakdown()) and "support" in breakdown.columns:
            # The counts tp, fp, fn and tn come first.
            rest = sorted(
                (n for n in breakdown.columns if n not in _MAIN_COLUMNS), key=lambda n: len(n) > 2
            )
            yield _breakdown_table(result, system, breakdown, "Contingency table", rest)


def confusions(result: Scorecard) -> list[Block]:
    return [_confusion(result, s, s.confusion) for s in result.ranked if s.confusion]


def _heading(result: Scorecard, system: SystemScore, title: str) -> str:
    return title if len(result.systems) == 1 else f"{system.name}: {title[0].lower()}{title[1:]}"


def _breakdown_table(
    result: Scorecard, system: SystemScore, breakdown: Breakdown, title: str, columns: list[str]
) -> Table:
    def named(position: int, name: str) -> Content | Cell:
        if breakdown.errors is None:
            return name
        description = f"Where {system.name} errs about {name}"
        return Cell(
            name, result.analysis.selection(description, partial(breakdown.errors, position))
        )

    rows: Rows = [
        [named(position, name), *(breakdown.columns[column][position] for column in columns)]
        for position, name in enumerate(breakdown.names or ())
    ]
    title = _heading(result, system, title or f"Scores by {breakdown.unit}")
    return Table(title, [breakdown.unit.capitalize(), *map(title_of, columns)], rows)


def _confusion(result: Scorecard, system: SystemScore, confusion: Confusion) -> Block:
    labels = confusion.labels
    behind = partial(_behind_confusion, result, system.name, confusion)
    in_gold = np.unique(confusion.gold)
    in_either = np.union1d(in_gold, confusion.system)
    if len(in_either) > _MAX_MATRIX_LABELS:
        rows: Rows = [
            [labels[gold], labels[said], Cell(count, behind(gold, said))]
            for gold, said, count in confusion.commonest()
        ]
        return Table(
            _heading(result, system, "Commonest mistakes"), ["Gold", "System", "Count"], rows
        )
    return Matrix(
        _heading(result, system, "Confusion matrix"),
        "Gold",
        "System",
        [labels[n] for n in in_gold],
        [labels[n] for n in in_either],
        confusion.counts()[np.ix_(in_gold, in_either)],
        partial(_behind_cell, behind, in_gold, in_either),
    )


def _behind_confusion(
    result: Scorecard, name: str, confusion: Confusion, gold: int, said: int
) -> Selection:
    description = f"Gold {confusion.labels[gold]}, {name} {confusion.labels[said]}"
    selection = result.analysis.selection(description, partial(confusion.rows, gold, said))
    assert selection is not None
    return selection


def _behind_cell(
    behind: Callable[[int, int], Selection], rows: IntArray, columns: IntArray, i: int, j: int
) -> Selection:
    return behind(rows[i], columns[j])


def charts(result: Scorecard) -> list[Block]:
    return [*_curves(result), *_reliability(result)]


def _reliability(result: Scorecard) -> Iterator[Chart]:
    lines = [
        Series(system.name, points.confidence.tolist(), points.share.tolist())
        for system in result.ranked
        if (points := system.with_votes.reliability())
    ]
    if lines:
        lines.append(Series("Calibrated", [0.0, 1.0], [0.0, 1.0]))
        axes = "Probability of the likeliest label", "Its share of the votes"
        yield Chart("Calibration", "lines", *axes, lines, "A line below the diagonal is too sure.")


def _curves(result: Scorecard) -> list[Block]:
    """One label's curves show all systems together; several labels' get charts for each system."""
    found = [(system, curves) for system in result.ranked if (curves := system.comparison.curves())]
    if found and all(len(curves) == 1 for _, curves in found):
        lines = {system.name: curves[0] for system, curves in found}
        return _curve_charts(
            lines, "ROC curve", "Precision-recall curve", f"For {found[0][1][0].label!r}."
        )
    blocks: list[Block] = []
    for system, curves in found:
        caption = "Each label against the rest."
        if len(curves) > _MAX_LINES:
            caption += f" The first {_MAX_LINES} of {len(curves):,} labels are drawn."
        lines = {curve.label: curve for curve in curves[:_MAX_LINES]}
        own = f"{system.name}: " if len(result.systems) > 1 else ""
        blocks += _curve_charts(lines, f"{own}ROC curves", f"{own}Precision-recall curves", caption)
    return blocks


def _curve_charts(
    lines: dict[str, Curves], roc_title: str, pr_title: str, caption: str
) -> list[Block]:
    roc = [_line(name, c.false_positive_rate, c.recall) for name, c in lines.items()]
    precision = [_line(name, c.recall, c.precision) for name, c in lines.items()]
    return [
        Chart(roc_title, "lines", "False positive rate", "True positive rate", roc, caption),
        Chart(pr_title, "lines", "Recall", "Precision", precision, caption),
    ]


def _line(name: str, x: FloatArray, y: FloatArray) -> Series:
    """Points at even steps along the curve, so that its steep parts keep their shape."""
    travelled = np.append(0, np.cumsum(np.abs(np.diff(x)) + np.abs(np.diff(y))))
    kept = np.unique(np.searchsorted(travelled, np.linspace(0, travelled[-1], _MAX_POINTS)))
    return Series(name, x[kept].tolist(), y[kept].tolist())


def mistakes(result: Scorecard) -> list[Block]:
    figures, tables = [], []
    for system in result.ranked:
        rows = np.argsort(-system.losses, kind="stable")[: np.count_nonzero(system.losses)]
        selection = result.analysis.selection(
            f"Where {system.name} errs", partial(np.asarray, rows)
        )
        caption = f"of {counted(result.gold.count, *result.gold.nouns)} have an error"
        figures.append(Figure(system.name, len(rows), caption, selection))
        title = _heading(result, system, "Errors")
        tables.append(_item_table(result, title, [system], rows, "The worst come first."))
    return [Figures(figures), *tables]


def differences(result: Scorecard) -> list[Block]:
    """Each system beside the next on the leaderboard."""
    summary: Rows = []
    tables: list[Block] = []
    for first, second in pairwise(result.ranked):
        gap = second.losses - first.losses
        better, worse = np.flatnonzero(gap > 0), np.flatnonzero(gap < 0)
        both = np.flatnonzero((gap == 0) & (first.losses > 0))
        cells = [
            Cell(len(rows), result.analysis.selection(description, partial(np.asarray, rows)))
            for rows, description in (
                (better, f"{first.name} does better than {second.name}"),
                (worse, f"{second.name} does better than {first.name}"),
                (both, f"{first.name} and {second.name} are equally wrong"),
            )
        ]
        summary.append([first.name, second.name, *cells])
        rows = np.argsort(-np.abs(gap), kind="stable")[: len(better) + len(worse)]
        caption = f"{counted(len(rows), *result.gold.nouns)}, the largest difference first."
        title = f"{first.name} against {second.name}"
        tables.append(_item_table(result, title, [first, second], rows, caption))
    columns = ["First", "Second", "First is better", "Second is better", "Equally wrong"]
    return [Table(f"{result.gold.nouns[1].capitalize()} won and lost", columns, summary), *tables]


def marked(alignment: Alignment) -> str:
    """One line, with each difference as {gold -> system} and long agreements cut short.

    >>> marked([("the", "the"), ("cat", "hat"), ("", "too")])
    'the {cat -> hat} {+ too}'
    """
    return " ".join(_stretch(gold, system) for gold, system in alignment)


def _stretch(gold: str, system: str) -> str:
    if gold != system:
        return (
            f"{{{gold} -> {system}}}"
            if gold and system
            else f"{{{'-' if gold else '+'} {gold or system}}}"
        )
    words = gold.split()
    if len(words) > 2 * _WORDS_AROUND + 1:
        words[_WORDS_AROUND:-_WORDS_AROUND] = ["..."]
    return " ".join(words)


def _item_table(
    result: Scorecard, title: str, systems: Sequence[SystemScore], rows: IntArray, caption: str
) -> Table:
    analysis, shown = result.analysis, rows[:_MAX_ROWS]
    items = analysis.items.take(shown.tolist())
    kind = kind_named(result.kind)
    with_text = not (kind.needs_text or kind.is_written) and any(item.text for item in items)
    side_by_side = kind.choices(analysis.task) is not None and analysis.indexes is not None
    table: Rows = []
    for row, item in zip(shown.tolist(), items, strict=True):
        alignments = [system.comparison.alignment(row, item) for system in systems]
        if side_by_side:
            cells = [alignments[0][0][0], *(alignment[0][1] for alignment in alignments)]
        else:
            cells = list(map(marked, alignments))
        selection = analysis.selection(f"Item {item.id}", partial(np.array, [row]))
        table.append(
            [
                Cell(item.id, selection),
                *cells,
                *([_shortened(item.text or "")] if with_text else []),
            ]
        )
    columns = [result.gold.nouns[0].capitalize(), *(system.name for system in systems)]
    if side_by_side:
        columns.insert(1, "Gold")
    else:
        caption += " {gold -> system} marks a change, {- x} an omission and {+ x} an addition."
        if analysis.indexes is None:
            caption += " A ranking shows as the grades of its first documents."
    if len(rows) > len(shown):
        caption += f" The first {len(shown)} are listed."
    return Table(title, [*columns, "Text"] if with_text else columns, table, caption)


def _shortened(text: str) -> str:
    line = " ".join(text[: 2 * _MAX_TEXT_LENGTH].split())
    return line if len(line) <= _MAX_TEXT_LENGTH else f"{line[: _MAX_TEXT_LENGTH - 3]}..."


def people_and_gray(result: Scorecard) -> list[Block]:
    gold, lead = result.gold, result.headline[0]
    blocks: list[Block] = [Paragraph("No item is gray.")]
    if gold.gray:
        blocks[0] = Paragraph(
            f"The scores leave out {counted(gold.gray, 'gray item')}, {gold.gray_share:.1%} of the "
            "gold and gray items. As they tend to be hard, systems look better without them."
        )
    if any(system.on_gray() for system in result.systems):
        rows: Rows = [[s.name, s.measures.get(lead), s.on_gray()] for s in result.ranked]
        caption = "On a gray item, the system is scored against each annotator's vote."
        columns = ["System", "On gold items", "On gray items"]
        if result.analysis.indexes is None:
            caption = "The gray documents are back in the rankings, at their votes' median grade."
            columns[-1] = "With gray items"
        blocks.append(Table(f"{title_of(lead)} on gray items", columns, rows, caption))
    if people := result.people:
        blocks.insert(0, _people(people, result.ranked))
    elif gold.version and result.analysis.indexes is not None:
        text = "Systems cannot be compared with people, as no item has two independent answers."
        blocks.insert(0, Paragraph(text))
    return [*blocks, *_against_votes(result)]


def slices(result: Scorecard) -> list[Block]:
    blocks: list[Block] = [_slice_table(result, one) for one in result.analysis.slices()]
    return blocks or [Paragraph("No field divides the items into a few groups.")]


def _slice_table(result: Scorecard, slices: Slices) -> Table:
    rows: Rows = []
    for part in slices.slices:
        description = f"{slices.field}: {part.name}"
        selection = result.analysis.selection(description, partial(np.asarray, part.rows))
        rows.append([part.name, Cell(part.size, selection), *part.scores])
    columns = [slices.field, result.gold.nouns[1].capitalize(), *(s.name for s in result.systems)]
    return Table(f"{title_of(slices.measure)} by {slices.field}", columns, rows)


def _people(people: People, ranked: Sequence[SystemScore]) -> Table:
    by_name = {row.name: row for row in people.systems}
    rows: Rows = [["One annotator", people.score, None, None, None]]
    for own in (by_name[system.name] for system in ranked):
        verdict = None if own.p is None else _verdict(own.significant)
        rows.append([own.name, own.score, own.difference, own.p_corrected, verdict])
    sampled = " (a random share)" if people.sampled else ""
    caption = (
        f"Each of {people.answers:,} independent answers{sampled} is "
        "left out in turn, on gold and gray items. That answer and each system are scored against "
        "the majority of the other answers, which is a noisier target than the gold."
    )
    columns = ["Who", title_of(people.measure), "Difference", "Corrected p", "Significant"]
    return Table("Systems against people", columns, rows, caption, decimals=4, whole=True)


def _against_votes(result: Scorecard) -> Iterator[Table]:
    measures = dict.fromkeys(name for system in result.ranked for name in system.measures)
    if names := [name for name in measures if needs(name, Needs.VOTES)]:
        rows: Rows = [[title_of(n), *(s.measures.get(n) for s in result.ranked)] for n in names]
        yield Table(
            "Probabilities against the votes",
            ["Measure", *(system.name for system in result.ranked)],
            rows,
            "On all items with votes, gray ones included. Lower is better.",
        )


def methods(result: Scorecard) -> list[Block]:
    return [Paragraph(methods_paragraph(result), quotable=True)]
