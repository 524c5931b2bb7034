"""What a scoring run did, in words that can go into a paper."""

from collections.abc import Iterator

from annotool import __version__
from annotool.kinds import kind_named
from annotool.kinds.measures import Needs, needs, title_of
from annotool.model.messages import counted
from annotool.stats.resampling import METHOD, RESAMPLES
from annotool.stats.significance import CORRECTION, TEST
from annotool.workflow.scoring.scorecard import Scorecard


def methods_paragraph(result: Scorecard) -> str:
    parts = _gold(result), _predictions(result), _inference(result), _baseline_and_people(result)
    return " ".join(sentence for part in parts for sentence in part if sentence)


def design_in_brief(result: Scorecard) -> str:
    """What a reader of the figures has to know of the intervals, the weights and the gold."""
    gold, sentences = result.gold, []
    if _has_intervals(result):
        over = f", which resample {counted(gold.groups or 0, 'group')} by {gold.group!r}"
        sentences.append(f"With 95% intervals{over if gold.group else ''}.")
    if gold.weighted:
        sentences.append("Weighted to the population that the items were sampled from.")
    if gold.audit:
        sentences.append(gold.audit.summary)
    return " ".join(sentences)


def _has_intervals(result: Scorecard) -> bool:
    return any(e.low is not None for system in result.systems for e in system.measures.values())


def _gold(result: Scorecard) -> Iterator[str]:
    gold, several = result.gold, len(result.systems) > 1
    who = f"{len(result.systems)} systems were" if several else "The system was"
    yield (
        f"{who} scored with annotool {__version__} on {counted(gold.count, *gold.nouns)} of the "
        f"gold standard ({gold.name})."
    )
    if gold.gray:
        yield f"This leaves out {counted(gold.gray, 'gray item')} ({gold.gray_share:.1%})."
    if gold.audit:
        yield gold.audit.summary
    yield gold.sampling
    if gold.weighted:
        yield "All scores and tests use the items' sampling weights."


def _predictions(result: Scorecard) -> Iterator[str]:
    first = result.systems[0]
    yield first.comparison.caption(result.headline)
    if any(name.startswith("macro_") for name in result.headline):
        yield "Macro averages are over the labels that the gold has."
    if missing := [system for system in result.systems if system.counts["missing"]]:
        counts = ", ".join(f"{s.counts['missing']:,} for {s.name}" for s in missing)
        rule = kind_named(result.kind).scoring.missing_rule
        yield f"Predictions were missing ({counts}). {rule}."
    if first.comparison.options.strays:
        yield "Labels from outside the task count as wrong."
    scores = (own for system in result.systems for own in system.measures.items())
    if n := next((e.n for name, e in scores if needs(name, Needs.VOTES) and e.value), None):
        yield (
            "Measures against the votes compare the probabilities with the shares of the votes on "
            f"{counted(n, 'item')}, gray ones included."
        )


def _inference(result: Scorecard) -> Iterator[str]:
    gold = result.gold
    units = gold.nouns[1]
    if gold.group:
        units = f"the {gold.groups:,} groups of {units} with the same {gold.group!r}"
    if _has_intervals(result):
        yield f"The 95% intervals come from a {METHOD} over {units} ({RESAMPLES:,} resamples)."
    if tested := dict.fromkeys(title_of(test.measure) for test in result.comparisons):
        corrected = f", with {CORRECTION}'s correction" if len(result.systems) > 2 else ""
        yield (
            f"Systems were compared on {', '.join(tested)} by a two-sided {TEST} that swaps "
            f"their outputs on {'whole groups' if gold.group else units}{corrected}."
        )


def _baseline_and_people(result: Scorecard) -> Iterator[str]:
    if baseline := result.baseline:
        yield f"The baseline always gives {baseline.answer}."
    people = result.people
    if people and any(row.score.value is not None for row in people.systems):
        tested = f", and compared by a {TEST}" if any(row.p for row in people.systems) else ""
        yield (
            f"For the comparison with people, each of {people.answers:,} independent answers"
            f"{' (a random share)' if people.sampled else ''} was left out in turn. That answer "
            "and the system were both scored against the majority of the item's other answers "
            f"or, on a tie, against each of them{tested}."
        )
