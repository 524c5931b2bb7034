"""The scores themselves: headline figures, the leaderboard and its tests."""

from collections.abc import Iterator, Sequence

from annotool.reports.blocks import Block, Chart, Figure, Figures, Paragraph, Series, Table
from annotool.reports.scoring.caveats import slice_table
from annotool.reports.scoring.labels import contingencies
from annotool.reports.scoring.parts import SIGNIFICANCE_LEVEL, Rows
from annotool.reports.scoring.result import ScoreResult
from annotool.reports.scoring.titles import title_of
from annotool.stats.scoring.significance import CORRECTION, TEST

_MOST_SYSTEMS_AS_COLUMNS = 4
_COVERAGE = ("missing", "extra", "duplicate")


def overview(result: ScoreResult) -> list[Block]:
    first = result.systems[0]
    blocks: list[Block] = []
    caption = first.comparison.caption(result.headline)
    if any(first.measures[name].low is not None for name in first.measures):
        caption = f"With 95% intervals. {caption}".strip()
    if len(result.systems) == 1:
        figures = [Figure(title_of(name), first.measures[name]) for name in result.headline]
        blocks += [Figures(figures), *[Paragraph(caption)] * bool(caption)]
    else:
        blocks += [_side_by_side(result, "Leaderboard", result.headline, caption), *_tests(result)]
    blocks += [*_population(result), *_coverage(result), *_parts(result, ("wer", "ser"))]
    blocks += [slice_table(result, result.by)] if result.by else []
    return [*blocks, *_bars(result), Paragraph(result.signature, "Signature", quotable=True)]


def every_measure(result: ScoreResult) -> list[Block]:
    systems = result.ranked
    names = dict.fromkeys(name for system in systems for name in system.measures)
    rows: Rows = [[title_of(n), n, *(system.measures.get(n) for system in systems)] for n in names]
    caption = systems[0].comparison.caption(list(names))
    columns = ["Measure", "Name", *(system.name for system in systems)]
    others = [name for name in systems[0].parts if name not in ("wer", "ser")]
    table = Table("All measures", columns, rows, caption, whole=True)
    return [table, *contingencies(result), *_parts(result, others)]


def _side_by_side(result: ScoreResult, title: str, measures: Sequence[str], caption: str) -> Table:
    """The best system first, laid out whichever way round keeps the table narrow."""
    systems, titles = result.ranked, list(map(title_of, measures))
    cells = [[system.measures.get(name) for name in measures] for system in systems]
    caption = f"Ranked by {titles[0]}. {caption}".strip()
    if len(measures) > len(systems) and len(systems) <= _MOST_SYSTEMS_AS_COLUMNS:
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


def _tests(result: ScoreResult) -> Iterator[Table]:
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


def _bars(result: ScoreResult) -> Iterator[Chart]:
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


def _population(result: ScoreResult) -> Iterator[Table]:
    if (sample := result.analysis.sample_name()) is None:
        return
    rows: Rows = [
        [system.name, title_of(name), system.measures[name], system.for_population()[name]]
        for system in result.ranked
        for name in result.headline[: None if len(result.systems) == 1 else 2]
        if name in system.for_population()
    ]
    yield Table(
        "Estimate for the population",
        ["System", "Measure", "On these items", "In the population"],
        rows,
        f"The sample {sample!r} drew some items more readily than others, so each is weighted by "
        "1 / its chance of being drawn.",
    )


def _coverage(result: ScoreResult) -> Iterator[Table]:
    rows: Rows = [[s.name, *(s.counts[name] for name in _COVERAGE)] for s in result.ranked]
    if any(system.counts[name] for system in result.systems for name in _COVERAGE):
        yield Table("Predictions", ["System", *map(title_of, _COVERAGE)], rows)


def _parts(result: ScoreResult, measures: Sequence[str]) -> Iterator[Table]:
    parts = {system.name: system.parts for system in result.ranked}
    first = next(iter(parts.values()))
    for measure in filter(first.__contains__, measures):
        rows: Rows = [
            [title_of(n), *(own[measure][n] for own in parts.values())] for n in first[measure]
        ]
        yield Table(f"{title_of(measure)}: counts", ["Count", *parts], rows)
