"""Proposing the readings in which several columns hold like values.

The columns may be annotators, items (as in a form), or labels whose votes the cells count.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from statistics import median

import numpy as np
import polars as pl

from annotool.formats.spelling import spelling_key
from annotool.formats.tables import keys, names
from annotool.formats.tables.coding import are_close, as_numbers, numbers
from annotool.formats.tables.columns import Columns
from annotool.formats.tables.layout import Layout, Proposal, Shape, Support
from annotool.formats.tables.long_tables import named_annotator
from annotool.formats.tables.profiles import Profile, largest_family
from annotool.formats.tables.table import is_unnamed
from annotool.kinds.base import Form
from annotool.model.arrays import FloatArray
from annotool.model.messages import Message, Notice, listed

_SAMPLE_ROWS = 500
_MIN_ROWS_OF_COUNTS = 5
_MIN_ROWS_OF_SPREAD = 30
# Past this, a table with more columns than rows has one column per item.
_MAX_COLUMNS_OF_QUESTIONS = 60
_MAX_SPREAD = 0.35
_MAX_COLUMNS_OF_COUNTS = 100
# Larger totals are as often percentages or points.
_MAX_PLAIN_TOTAL = 99

Group = list[Profile]


def propose_wide(columns: Columns) -> Iterator[Proposal]:
    """One column per annotator."""
    layout = replace(keys.with_items(columns), shape=Shape.WIDE)
    if columns.labels:
        is_wide = len(columns.labels) > 1 and not names.are_criteria(columns.labels)
        if is_wide or columns.options.shape == "wide":
            yield Proposal(replace(layout, labels=columns.labels), Support.PLAIN)
        return
    candidates = columns.candidates(layout)
    plain = [p for p in candidates if names.key(p.name) not in (*names.LABEL, *names.MAYBE_LABEL)]
    # Counts and keywords beside a text are more often facts about it than answers.
    likely = [p for p in plain if not p.is_varied or columns.context.expects_answers]
    likely = _without_inputs(likely)
    if votes := _beside_their_annotators(columns, likely):
        yield Proposal(replace(_of(layout, votes), shape=Shape.VOTES), Support.PLAIN)
    elif len(likely) <= max(len(columns.table), _MAX_COLUMNS_OF_QUESTIONS) and (
        questions := _questions(likely)
    ):
        asked = {name: group for name, group in questions.items() if columns.is_asked_for(name)}
        for question, group in (asked or questions).items():
            support = Support.PLAIN if asked else Support.POSSIBLE
            yield Proposal(replace(_of(layout, group), question=question), support, _SEVERAL)
    elif len(named := _named_annotators(likely) or _averaged(columns, layout, likely)) > 1:
        yield Proposal(_of(layout, named), Support.PLAIN)
    elif columns.takes(Form.TEXT):
        if len(written := [profile for profile in plain if not profile.numbers]) > 1:
            yield Proposal(_of(layout, written), Support.PLAIN)
    elif candidates:
        yield from _alike(columns, layout, candidates, likely)
    else:
        yield from _written(columns, layout)


_SEVERAL = Message("several_questions", "The columns answer more than one question.")


def _of(layout: Layout, group: Sequence[Profile]) -> Layout:
    return replace(layout, labels=tuple(profile.name for profile in group))


def _grouped(profiles: Sequence[Profile], by: Callable[[str], str]) -> dict[str, Group]:
    """The groups of two or more columns whose names have this part in common."""
    groups: dict[str, Group] = defaultdict(list)
    for profile in profiles:
        groups[by(profile.name)].append(profile)
    return {part: group for part, group in groups.items() if len(group) > 1}


def _without_inputs(likely: Group) -> Group:
    """Without word1, word2 and models' labels, where other columns are left to be the answers."""
    rest = [p for p in likely if p.numbers or not names.is_input(names.stem(p.name))]
    rest = [profile for profile in rest if not names.is_program(profile.name)]
    return rest if len(rest) > 1 else likely


def _averaged(columns: Columns, layout: Layout, likely: Group) -> Group:
    """Numbered or unnamed columns of whole numbers, whose mean stands in another column."""
    whole = [p for p in likely if p.numbers and not p.has_fractions]
    group = max(_grouped(whole, names.stem).values(), key=len, default=[])
    if len(group) < 3 or names.is_item_name(group[0].name):
        return []
    top = columns.table.frame.head(_SAMPLE_ROWS)
    mean = pl.select(pl.mean_horizontal(as_numbers(top[p.name]) for p in group)).to_series()
    others = (name for name in columns.free(layout) if columns.profile(name).has_fractions)
    return group if any(are_close(numbers(top[name]), mean.to_numpy()) for name in others) else []


def _beside_their_annotators(columns: Columns, likely: Group) -> Group:
    """The answers among worker1, label1, worker2, label2, where the workers change by row."""
    groups = _grouped([columns.profile(name) for name in columns.open], names.stem)
    people = [group for stem, group in groups.items() if names.names_annotators(stem)]
    answers = [
        group
        for stem, group in groups.items()
        if not set(names.LABEL).isdisjoint(names.words(stem)) and set(group) <= set(likely)
    ]
    if len(answers) == 1 and any(
        len(group) == len(answers[0]) and not group[0].resembles(answers[0][0]) for group in people
    ):
        return answers[0]
    return []


def _questions(likely: Group) -> dict[str, Group]:
    """The columns of each question, as among ana_fluency, ben_fluency, ana_tone, ben_tone."""
    found: dict[str, Group] = {}
    for part in (
        names.without_annotator,
        names.stem,
        names.without_first_word,
        names.without_last_word,
    ):
        groups = _grouped(likely, part)
        groups = {
            question: group
            for question, group in groups.items()
            if question and len(largest_family(group)) > 1
        }
        if len(groups) > 1 and part is names.without_annotator:
            return groups
        # Each question is answered by the same people.
        people = [frozenset(names.beyond(p.name, q) for p in group) for q, group in groups.items()]
        if len(groups) > 1 and (part is names.stem or len(set(people)) < len(people)):
            found |= {q: group for q, group in groups.items() if group not in found.values()}
    # "rater 1" is not a question that fluency and tone answer.
    return {q: g for q, g in found.items() if not names.is_numbered_annotator(q)} or found


def _named_annotators(likely: Group) -> Group:
    named = [profile for profile in likely if names.is_annotator_like(profile.name)]
    group = max(_grouped(named, names.stem).values(), key=len, default=named)
    # Beside whole numbers, a column such as "M" with fractions is their mean.
    are_whole = not any(profile.has_fractions for profile in group)
    others = [
        p for p in named if any(map(p.resembles, group)) and not (are_whole and p.has_fractions)
    ]
    chosen = [p for p in named if p in group or p in others]
    return chosen if all(names.is_plainly_annotator(profile.name) for profile in group) else []


def _alike(columns: Columns, layout: Layout, every: Group, likely: Group) -> Iterator[Proposal]:
    """Columns that use the same values: the largest such group, and then the others."""
    labels = [columns.profile(name) for name in columns.named(names.LABEL)[:1]]
    support, rest = Support.LIKELY, likely
    while rest and (family := largest_family(rest)):
        rest = [profile for profile in rest if profile not in family]
        if len(family) == 1 and names.is_annotator_like(family[0].name):
            # As in "label" and "label 2".
            family = [p for p in every if p in family or (p in labels and p.resembles(*family))]
        if len(family) < 2:
            return
        # Beside a column called "label", others are annotators only if they give such labels.
        fits = all(label.is_empty or any(map(label.resembles, family)) for label in labels)
        numbered = max(_grouped(family, names.stem).values(), key=len, default=family)
        if len(numbered) < len(family):
            yield Proposal(_of(layout, numbered), support if fits else Support.POSSIBLE)
        yield Proposal(_of(layout, family), support if fits else Support.POSSIBLE)
        support = Support.POSSIBLE


def _written(columns: Columns, layout: Layout) -> Iterator[Proposal]:
    """Texts that are alike, or under names such as A and B, are answers or parts of an item."""
    prose = [p for p in map(columns.profile, columns.free(layout)) if p.is_prose]
    named = [profile for profile in prose if names.is_annotator_like(profile.name)]
    alike = [profile for profile in prose if profile.paraphrases(prose[-1])]
    group = max(named, largest_family(prose), alike, key=len)
    if len(group) < 2:
        return
    # Our own wide export starts so, and marks every field of an item as one.
    is_export = columns.table.header[0] == "item" and len(group) == len(columns.free(layout))
    if is_export or columns.options.as_ == "labels":
        is_whole = is_export or group == named or len(group) == len(columns.free(layout))
        yield Proposal(_of(layout, group), Support.PLAIN if is_whole else Support.POSSIBLE)
        return
    notice = Notice(
        "columns_left_out",
        "{columns} were read as part of the items. If they are answers, give {option.kind:text}.",
        columns=listed(profile.name for profile in group),
    )
    items = replace(layout, shape=Shape.ITEMS, notices=[*layout.notices, notice])
    yield Proposal(items, Support.FALLBACK)


def propose_raters_in_rows(columns: Columns) -> Iterator[Proposal]:
    """One row per annotator and one column per item, as forms and surveys are saved."""
    is_stated = bool(columns.options.raters_in_rows)
    annotator = _respondent(columns, is_stated)
    layout = Layout(columns.table, Shape.RATERS_IN_ROWS, annotator=annotator)
    if is_stated:
        free = [name for name in columns.free(layout) if not names.is_about_response(name)]
        wanted = set(columns.labels or free)
        labels = tuple(name for name in columns.table.header if name in wanted)
        if labels:
            yield Proposal(replace(layout, labels=labels), Support.PLAIN)
        return
    items = keys.with_items(columns)
    if len(columns.table) < 2 or items.text or not columns.context.expects_answers:
        return
    is_form = has_respondents(columns)
    if columns.labels:
        yield Proposal(replace(layout, labels=columns.labels), Support.POSSIBLE)
        return
    answers = [
        profile
        for profile in columns.could_be_answers(replace(layout, annotator=None))
        if profile.name != annotator
        and not names.is_about_response(profile.name)
        and not (len(names.words(profile.name)) <= 3 and names.is_metadata(profile.name))
        and (is_form or profile.name not in items.ids)
    ]
    signed = [
        n for p in answers if names.is_numbered_answer(n := p.name) or names.without_annotator(n)
    ]
    if not is_form and len(signed) * 2 > len(answers):
        return
    # Someone may send in several responses, one for each list of items.
    person = named_annotator(columns)
    people = [person, annotator] if is_form and person and person != annotator else [annotator]
    groups = _item_groups(columns, [profile for profile in answers if profile.name not in people])
    for group in groups:
        is_clear = is_form and len(groups) == 1 and not names.are_criteria([p.name for p in group])
        for name in people:
            support = Support.LIKELY if is_clear else Support.POSSIBLE
            yield Proposal(replace(_of(layout, group), annotator=name), support)


def has_respondents(columns: Columns) -> bool:
    """Whether each row is plainly another person's."""
    if columns.named(names.RESPONSE_ID) or columns.named(names.SUBMITTED) == columns.open[:1]:
        return not columns.named(names.TEXT) and not columns.named(names.ITEM[:4])
    person = named_annotator(columns) or next(iter(columns.named(names.RESPONDENT)), None)
    return person is not None and columns.profile(person).is_unique


def _respondent(columns: Columns, is_stated: bool) -> str | None:
    if columns.options.annotator_column is not None:
        return columns.annotator
    usual = (*names.ANNOTATOR, *names.MAYBE_ANNOTATOR, *names.RESPONDENT, *names.RESPONSE_ID)
    named = columns.named((*usual, "name", "id", "key"))
    unique = [name for name in named if columns.profile(name).is_unique]
    if unique or (named and is_stated) or len(columns.open) < 2:
        return next(iter(unique or named), None)
    first, *others = map(columns.profile, columns.open)
    is_index = is_unnamed(first.name) and columns.table.has_header
    stands_out = is_index or not any(map(first.resembles, others))
    return first.name if first.is_unique and stands_out and not first.holds_dates else None


def _item_groups(columns: Columns, answers: Group) -> list[Group]:
    """Each set of columns that could ask one question about several items."""
    captions = columns.table.captions
    groups: list[Group] = []
    while len(family := largest_family(answers)) > (2 if groups else 1):
        answers = [profile for profile in answers if profile not in family]
        for part in (
            lambda name: names.stem(captions.get(name, name)),
            lambda name: captions.get(name, name).rpartition(" - ")[2],
            lambda name: name.partition("[")[2],
            lambda name: "".join(re.findall(r"[-_.]([^\W\d_]+)$", name)),
            _later_numbers,
        ):
            parts = [g for shared, g in _grouped(family, part).items() if shared and len(g) > 2]
            # Numbers may also be parts of ids, but questions are asked about equally many items.
            is_even = max(map(len, parts), default=0) * len(parts) <= 1.25 * sum(map(len, parts))
            if is_even or part is not _later_numbers:
                groups += [group for group in parts if group not in (*groups, family)]
        # Where each person sees some of the items, what all have answered may be about them.
        usual = median(profile.share_filled for profile in family)
        sparse = [profile for profile in family if profile.share_filled < max(0.9, 2 * usual)]
        groups += [sparse] if sparse not in (*groups, family) else []
        groups.append(family)
    return sorted(groups, key=len, reverse=True)


def _later_numbers(name: str) -> str:
    return "".join(re.findall(r"\d+", name)[1:])


def propose_counts(columns: Columns) -> Iterator[Proposal]:
    """One column per label, whose cells count the votes for it."""
    layout = replace(keys.with_items(columns), shape=Shape.COUNTS)
    is_stated = columns.options.shape == "counts"
    if is_stated and columns.labels:
        yield Proposal(replace(layout, labels=columns.labels), Support.PLAIN)
        return
    free = columns.labels or [name for name in columns.free(layout) if not names.is_id(name)]
    if not is_stated and columns.context.differing.intersection(free):
        return
    if len(free) > _MAX_COLUMNS_OF_COUNTS or (layout.text and not columns.context.expects_answers):
        return
    counts = {name: _counts(columns, name) for name in free if columns.profile(name).is_counts}
    order = _could_count_votes(counts)
    runs = _runs(order, counts)
    # Beside the annotators' own columns, counts only sum them up.
    if given := [name for name in free if names.is_numbered_answer(name) and name not in counts]:
        votes = columns.table.frame.head(_SAMPLE_ROWS).select(pl.col(given).is_not_null())
        each = votes.sum_horizontal().to_numpy()
        if not is_stated and any(np.array_equal(sum(counts[n] for n in r), each) for r in runs):
            return
    for run in runs if len(columns.table) >= _MIN_ROWS_OF_COUNTS else ():
        cells = np.stack([counts[name] for name in run])
        total = cells.sum(axis=0)
        is_constant = total.min() == total.max()
        if is_constant or any((counts[name] == total).all() for name in counts.keys() - run):
            are_ranks = (np.arange(len(run)) == np.sort(cells, axis=0).T).all()
            is_plain = not (are_ranks or (is_constant and total[0] > _MAX_PLAIN_TOTAL))
            support = Support.PLAIN if is_plain or is_stated else Support.POSSIBLE
            yield Proposal(replace(layout, labels=run), support, _COUNTED)
            return
    if not runs:
        return
    # Where items have different numbers of votes, the totals still vary far less than the cells.
    run = min(runs, key=lambda run: _spread(run, counts)) if runs[0] != tuple(order) else runs[0]
    cells = np.stack([counts[name] for name in run])
    is_shared_out = len(columns.table) >= _MIN_ROWS_OF_SPREAD and _spread(run, counts) < _MAX_SPREAD
    is_plain = is_shared_out and run == tuple(order) and cells.sum(axis=0).max() <= _MAX_PLAIN_TOTAL
    support = Support.PLAIN if is_plain or is_stated else Support.POSSIBLE
    for labels in dict.fromkeys([run] if is_stated else [run, runs[0]]):
        yield Proposal(replace(layout, labels=labels), support, _COUNTED if is_shared_out else None)


_COUNTED = Message("may_be_counts", "The columns add up as counts of votes do.")


def _counts(columns: Columns, name: str) -> FloatArray:
    return np.nan_to_num(numbers(columns.table.frame[name].head(_SAMPLE_ROWS)))


def _could_count_votes(counts: dict[str, FloatArray]) -> list[str]:
    """Without totals and verdicts. Where most are named as counts, only those."""
    largest = np.max([*counts.values()], axis=0) if counts else None
    found = [
        name
        for name, cells in counts.items()
        if not (
            cells.min() == cells.max() > 0 or (names.is_total(name) and (cells == largest).all())
        )
        and names.key(name) not in (*names.LABEL, *names.GOLD)
        and names.words(name)[:1] not in (["is"], ["has"])
    ]
    counting = [name for name in found if {"votes", "vote", "n", "count"} & {*names.words(name)}]
    return counting if len(counting) > max(1, len(found) / 2) else found


def _spread(run: Sequence[str], counts: dict[str, FloatArray]) -> float:
    """The totals' variance over the columns'. Unrelated columns give 1, and annotators more."""
    cells = np.stack([counts[name] for name in run])
    return float(cells.sum(axis=0).var() / cells.var(axis=1).sum())


def _runs(order: list[str], counts: dict[str, FloatArray]) -> list[tuple[str, ...]]:
    """Neighbouring columns that share votes out: where one is high, the others are low."""
    runs = []
    for start in range(len(order)):
        for end in range(start + 2, len(order) + 1):
            cells = np.stack([counts[name] for name in order[start:end]])
            share_out = cells.sum(axis=0).var() < cells.var(axis=1).sum()
            if share_out and cells.min() == 0 and cells.max() > 1:
                runs.append(tuple(order[start:end]))
    return sorted(runs, key=len, reverse=True)


def propose_contingency(columns: Columns) -> Iterator[Proposal]:
    """Two annotators' labels down the side and along the top, with counts of items between."""
    first, *rest = columns.table.header
    layout = Layout(columns.table, Shape.CONTINGENCY, columns.ids or (first,))
    labels = columns.labels or tuple(n for n in columns.free(layout) if not names.is_total(n))
    if columns.options.shape == "contingency":
        yield Proposal(replace(layout, labels=labels), Support.PLAIN)
    elif 1 < len(labels) <= len(columns.table) <= len(rest) + 1 and not columns.named(names.ITEM):
        side = [cell or "" for cell in columns.table.cells(first) if not names.is_total(cell or "")]
        is_square = set(map(spelling_key, side)) == set(map(spelling_key, labels))
        if all(columns.profile(name).is_counts for name in labels) and len(side) == len(labels):
            if is_square:
                yield Proposal(replace(layout, labels=labels), Support.PLAIN)
            elif all(
                set(names.words(a)) & set(names.words(b)) for a, b in zip(side, labels, strict=True)
            ):
                doubt = Message("may_be_contingency", "The rows are named like the columns.")
                yield Proposal(replace(layout, labels=labels), Support.POSSIBLE, doubt)
