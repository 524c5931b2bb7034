"""The items that a system gets wrong, and those on which two systems differ."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from annotool.kinds import kind_named
from annotool.kinds.scoring.details import Alignment
from annotool.model.arrays import IntArray
from annotool.model.phrases import counted
from annotool.reports.blocks import Block, Cell, Figure, Figures, Table
from annotool.reports.scoring.labels import heading
from annotool.reports.scoring.parts import Rows, SystemScore
from annotool.reports.scoring.result import ScoreResult

_MOST_ROWS = 200
_LONGEST_TEXT = 160
_WORDS_AROUND = 4


def mistakes(result: ScoreResult) -> list[Block]:
    figures, tables = [], []
    for system in result.ranked:
        rows = np.argsort(-system.losses, kind="stable")[: np.count_nonzero(system.losses)]
        selection = result.analysis.selection(
            f"Where {system.name} errs", partial(np.asarray, rows)
        )
        caption = f"of {counted(result.gold.count, *result.gold.nouns)} have an error"
        figures.append(Figure(system.name, len(rows), caption, selection))
        title = heading(result, system, "Errors")
        tables.append(_listing(result, title, [system], rows, "The worst come first."))
    return [Figures(figures), *tables]


def differences(result: ScoreResult) -> list[Block]:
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
        tables.append(_listing(result, title, [first, second], rows, caption))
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


def _listing(
    result: ScoreResult, title: str, systems: Sequence[SystemScore], rows: IntArray, caption: str
) -> Table:
    analysis, shown = result.analysis, rows[:_MOST_ROWS]
    items = analysis.items.take(shown.tolist())
    kind = kind_named(result.kind)
    with_text = not kind.anchored and kind.uses_labels and any(item.text for item in items)
    table: Rows = []
    for row, item in zip(shown.tolist(), items, strict=True):
        alignments = [system.comparison.alignment(row, item.text) for system in systems]
        if kind.single and analysis.indexes is not None:
            cells = [alignments[0][0][0], *(alignment[0][1] for alignment in alignments)]
        else:
            cells = list(map(marked, alignments))
        selection = analysis.selection(f"Item {item.id}", partial(np.array, [row]))
        table.append([Cell(item.id, selection), *cells, *[_shortened(item.text or "")] * with_text])
    columns = [result.gold.nouns[0].capitalize(), *(system.name for system in systems)]
    if kind.single and analysis.indexes is not None:
        columns.insert(1, "Gold")
    else:
        caption += " {gold -> system} marks a change, {- x} an omission and {+ x} an addition."
        caption += " A ranking shows as the grades of its first documents." * (
            analysis.indexes is None
        )
    if len(rows) > len(shown):
        caption += f" The first {len(shown)} are listed."
    return Table(title, columns + ["Text"] * with_text, table, caption)


def _shortened(text: str) -> str:
    line = " ".join(text[: 2 * _LONGEST_TEXT].split())
    return line if len(line) <= _LONGEST_TEXT else f"{line[: _LONGEST_TEXT - 3]}..."
