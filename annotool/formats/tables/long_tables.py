"""Proposing the readings in which a row holds one person's answers to one item."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations

from annotool import kinds
from annotool.formats.tables import keys, names
from annotool.formats.tables.coding import purposes, times
from annotool.formats.tables.columns import Columns
from annotool.formats.tables.layout import Layout, Proposal, Shape, Support
from annotool.formats.tables.profiles import Profile, largest_family
from annotool.formats.tables.table import is_unnamed, varies_within
from annotool.kinds.base import Form
from annotool.model.arrays import MISSING
from annotool.model.messages import Message, Notice

_MAX_COLUMNS_TRIED = 12
# More values than a set of labels usually has.
_MIN_IDS = 100
_MAX_COLUMNS_WITHOUT_HEADER = 5


def propose_long(columns: Columns) -> Iterator[Proposal]:
    """A column names the annotator."""
    for annotator, support in _annotator_columns(columns):
        layout = replace(keys.with_items(columns, annotator), shape=Shape.LONG)
        layout = keys.with_recurring_key(columns, _with_offsets(columns, layout))
        if not layout.key:
            continue
        layout = _with_details(columns, layout)
        if support is not Support.PLAIN:
            notice = Notice(
                "annotator_column",
                "The column {column!r} was read as the annotators' names. If it tells items apart "
                "instead, give it as part of {option.item_column}.",
                column=annotator,
            )
            layout = replace(layout, notices=[*layout.notices, notice])
        if not (columns.free(layout) or columns.labels):
            yield Proposal(replace(layout, shape=Shape.COVERAGE), support)
        for proposal in _with_labels(columns, layout, expects_answers=True):
            yield proposal.at_most(support)


def propose_without_header(columns: Columns) -> Iterator[Proposal]:
    """Nothing tells the items' column from the annotators', so each way round is offered."""
    table, header = columns.table, columns.table.header
    if table.has_header or columns.annotator or columns.labels or columns.context.shared:
        return
    if not 3 <= len(header) <= _MAX_COLUMNS_WITHOUT_HEADER:
        return
    profiles = list(map(columns.profile, columns.open))
    recurring = [p.name for p in profiles if not (p.is_unique or p.is_prose or p.is_nested)]
    codes = [n for n in recurring if all(map(float.is_integer, columns.profile(n).numbers or []))]
    if len(largest_family(profiles)) == len(header):
        return
    doubt = Message("no_header", "The table has no header to say what its columns are.")
    layouts = [
        Layout(table, Shape.LONG, (item,), annotator=annotator, labels=(label,))
        for item, annotator, label in permutations(recurring, 3)
        if item in codes and annotator in codes
    ]
    fits = [(keys.fit(columns, layout, layout.ids), layout) for layout in layouts]
    # There are usually more items than annotators.
    for found, layout in sorted(fits, key=lambda pair: (pair[0].repeats, -pair[0].items)):
        if found.repeats <= 0.2 and found.overlap >= 0.5:
            yield Proposal(layout, Support.POSSIBLE, doubt)


def propose_single(columns: Columns) -> Iterator[Proposal]:
    """The whole table is one annotator's, or gold."""
    layout = replace(keys.with_items(columns), shape=Shape.SINGLE)
    if all(columns.named([name]) for name in ("label", "basis", "kind")) and not columns.labels:
        yield Proposal(_gold_export(columns, layout), Support.PLAIN)
        return
    layout = _with_offsets(columns, layout)
    if layout.shape is Shape.SPANS:
        layout = _with_details(columns, keys.with_recurring_key(columns, layout))
        if layout.key:
            yield from _with_labels(columns, layout, expects_answers=True)
        return
    found = {name: columns.named(names.DETAILS[name]) for name in ("note", "unsure", "skipped")}
    details = {name: named[0] for name, named in found.items() if named}
    layout = replace(layout, details=details | ({"task": columns.task} if columns.task else {}))
    for proposal in _with_labels(columns, layout, columns.context.expects_answers):
        own = proposal.layout
        are_questions = own.ticked or names.are_criteria(own.labels) or columns.options.shape
        if len(own.labels) > 1 and not (are_questions or columns.context.shared >= {*own.labels}):
            continue
        is_plain = own.gold or are_questions or columns.context.shared
        yield proposal if is_plain else proposal.at_most(Support.FALLBACK)


def propose_votes(columns: Columns) -> Iterator[Proposal]:
    """An item has several rows, and nothing says whose they are."""
    layout = keys.with_recurring_key(columns, replace(keys.with_items(columns), shape=Shape.VOTES))
    if columns.task:
        layout = replace(layout, details={"task": columns.task})
    if columns.options.shape == "votes":
        yield from _with_labels(columns, layout, expects_answers=True)
        return
    is_one_answer = columns.takes(Form.LABELS) or columns.options.as_ == "gold"
    if not layout.key or is_one_answer or columns.context.shared or len(columns.labels or ()) > 1:
        return
    found = keys.fit(columns, layout, layout.key)
    if found.overlap < 0.5 or sum(map(names.is_numbered_answer, columns.open)) > 1:
        return
    # A first column such as "split" recurs too, but has far too many rows for each value.
    is_named = (
        layout.text or names.is_id(layout.key[0]) or layout.key[0] in columns.named(names.ITEM)
    )
    if not is_named and found.items**2 < len(columns.sample(layout.key)):
        return
    for proposal in _with_labels(columns, layout, columns.context.expects_answers):
        for label in proposal.layout.labels:
            question = label if proposal.layout.labels[1:] else proposal.layout.question
            own = replace(proposal.layout, labels=(label,), question=question)
            # Where no item has a label twice, the rows may list one person's labels.
            rows = columns.sample(layout.key)
            recurs = rows.n_unique([*layout.key, label]) < len(rows)
            is_likely = recurs and columns.varies_within(label, layout.key)
            is_likely &= columns.context.needs_overlap and not _may_be_items(columns, own)
            yield Proposal(own, proposal.support if is_likely else Support.POSSIBLE)


def _may_be_items(columns: Columns, votes: Layout) -> bool:
    """Rows that differ in a text or an object are more often systems' outputs than votes."""
    records = (p for p in map(columns.profile, columns.free(votes)) if p.is_structured)
    return columns.profile(votes.labels[0]).is_prose or any(
        columns.varies_within(profile.name, votes.key) for profile in records
    )


def named_annotator(columns: Columns) -> str | None:
    """The column whose name says that it holds the annotators."""
    if columns.options.annotator_column is not None:
        return columns.annotator
    named = [*columns.named(names.ANNOTATOR), *filter(names.names_annotators, columns.open)]
    for column in named:
        if not (_lists_people(columns, column) or _is_one_of_several(columns, column)):
            return column
    # A table of posts may name their authors, but then it gives each post once.
    texts = columns.named(names.TEXT)
    has_answers = columns.context.expects_answers or columns.labels or columns.named(names.LABEL)
    items = columns.named(names.ITEM) or texts
    if texts and not (has_answers and not columns.profile(items[0]).is_unique):
        return None
    people = columns.named(names.MAYBE_ANNOTATOR)
    return next((name for name in people if not columns.profile(name).is_text), None)


def _lists_people(columns: Columns, column: str) -> bool:
    """Beside a list of answers, "Smith,J" is two people. Without one, it is one."""
    if not columns.profile(column).is_separated:
        return columns.profile(column).is_nested
    return any(columns.profile(name).is_separated for name in columns.open if name != column)


def _is_one_of_several(columns: Columns, column: str) -> bool:
    """As "rater" is beside "rater 2", in a wide table."""
    namesakes = [name for name in columns.open if names.words(name)[:-1] == names.words(column)]
    return any(columns.profile(column).resembles(columns.profile(name)) for name in namesakes)


def _annotator_columns(columns: Columns) -> list[tuple[str, Support]]:
    """The named one, or else any with a few values of which each item has each once."""
    if annotator := named_annotator(columns):
        return [(annotator, Support.PLAIN)]
    options = columns.options
    labels = [*(columns.labels or ()), *columns.named((*names.LABEL, *names.MAYBE_LABEL))]
    if options.annotator_column is not None or options.as_ == "gold" or columns.named(names.START):
        return []
    if not (labels or columns.context.expects_answers) or columns.context.shared:
        return []
    if sum(map(names.is_numbered_answer, columns.open)) > 1:
        return []
    layout = keys.with_recurring_key(columns, replace(keys.with_items(columns), shape=Shape.VOTES))
    if not layout.key or keys.fit(columns, layout, layout.key).overlap < 0.5:
        return []
    found = []
    for name in columns.free(layout)[:_MAX_COLUMNS_TRIED]:
        profile = columns.profile(name)
        if name in labels or is_unnamed(name) or names.is_annotator_like(name):
            continue
        if profile.share_filled < 1 or profile.is_text or profile.holds_dates:
            continue
        # A person answers several items, and has a plain name.
        if not profile.recurs or profile.is_structured:
            continue
        own = keys.fit(columns, replace(layout, shape=Shape.LONG, annotator=name), layout.key)
        if own.repeats <= 0.02 and not any(profile.resembles(columns.profile(n)) for n in labels):
            is_other = names.is_metadata(name) or names.is_part_of_item(name) or profile.numbers
            found.append((name, Support.POSSIBLE if is_other else Support.LIKELY))
    return found


def _with_offsets(columns: Columns, layout: Layout) -> Layout:
    """As a span table, if it has a start, an end and a label."""
    starts, ends = columns.named(names.START), columns.named(names.END)
    has_label = columns.labels or columns.named((*names.LABEL, *names.MAYBE_LABEL))
    takes_spans = columns.options.kind is None or columns.takes(Form.OFFSETS)
    if not (starts and ends and has_label and takes_spans):
        return layout
    # Stretches of a recording also start and end, but in seconds.
    start = columns.profile(starts[0])
    if not (start.is_empty or all(map(float.is_integer, start.numbers or [math.nan]))):
        return layout
    details = {"start": starts[0], "end": ends[0]}
    if covered := columns.named(names.COVERED_TEXT, layout):
        details["covered"] = covered[0]
    return replace(layout, shape=Shape.SPANS, kind=kinds.SPANS, details=details)


def _with_details(columns: Columns, layout: Layout) -> Layout:
    details = dict(layout.details)
    for column in columns.named(["kind"], layout):
        stated = set(columns.table.frame[column].unique())
        if columns.named(["task"]) and stated <= kinds.KINDS.keys():
            details["kind"] = column
    if columns.task:
        details["task"] = columns.task
    for detail, usual in {"task": ("task", "taskname"), **names.DETAILS}.items():
        for column in columns.named(usual, layout)[:1]:
            own = replace(layout, details=details)
            # An item may well have a field of this name, such as the purpose of a loan.
            if detail == "purpose" and (purposes(columns.table.frame[column]) == MISSING).any():
                continue
            if own.verbatim or _holds_detail(columns, own, detail, column):
                details.setdefault(detail, column)
    if "round" in details and details.keys().isdisjoint(["kind", "purpose"]):
        notice = Notice(
            "rounds",
            "Each annotator's first answer to an item counts as a vote, whatever its round. "
            "Later ones show how far people repeat themselves.",
        )
        layout = replace(layout, notices=[*layout.notices, notice])
    return replace(layout, details=details)


def _holds_detail(columns: Columns, layout: Layout, detail: str, column: str) -> bool:
    if detail == "task":
        return columns.options.task_column is None and columns.varies_within(column, layout.key)
    if detail == "round":
        # Where nobody answered an item twice, rounds are mere batches, and all of them count.
        key = [*layout.key, *filter(None, [layout.annotator, layout.details.get("task")])]
        return varies_within(columns.table.frame, column, key)
    if detail == "answered_at":
        return bool((times(columns.table.frame[column].drop_nulls().head(1)) > 0).all())
    # Only annotool's own exports say in which order candidates were shown.
    return detail != "shown" and (detail != "assisted" or "purpose" in layout.details)


def _gold_export(columns: Columns, layout: Layout) -> Layout:
    """annotool's own, in which a text's further references are label_2, label_3 and so on."""
    gold = columns.options.as_ != "labels"
    labels = tuple(name for name in columns.open if names.words(name)[:1] == ["label"])
    details = {"kind": columns.named(["kind"])[0]}
    details |= {f"gold {name}": name for name in columns.named(names.ABOUT_GOLD, layout)}
    details |= {f"gold {name}": name for name in labels[1:] if not gold}
    return replace(layout, gold=gold, labels=labels if gold else labels[:1], details=details)


def _with_labels(columns: Columns, layout: Layout, expects_answers: bool) -> Iterator[Proposal]:
    """The layout with each choice of the columns that hold the answers."""
    if ticked := _ticked(columns, layout):
        yield Proposal(replace(layout, labels=ticked, ticked=True), Support.PLAIN)
    elif columns.labels:
        yield Proposal(replace(layout, labels=columns.labels), Support.PLAIN)
    elif columns.options.as_ == "gold" and (gold := columns.named(names.GOLD, layout)):
        yield Proposal(replace(layout, labels=(gold[0],), gold=True), Support.PLAIN)
    elif layout.verbatim and (labels := columns.named(["label"], layout)):
        yield Proposal(replace(layout, labels=(labels[0],)), Support.PLAIN)
    elif asked := [name for name in columns.free(layout) if columns.is_asked_for(name)]:
        yield Proposal(_answering(columns, layout, asked[0]), Support.PLAIN)
    elif criteria := _criteria(columns, layout, expects_answers):
        yield Proposal(replace(layout, labels=criteria), Support.PLAIN)
    else:
        found = _label_columns(columns, layout, expects_answers)
        rivals = sum(support > Support.POSSIBLE for support in found.values()) != 1
        for name, support in found.items():
            question = name if rivals and not is_unnamed(name) else None
            yield Proposal(replace(_answering(columns, layout, name), question=question), support)
        ticks = tuple(name for name in found if columns.profile(name).is_ticks)
        if rivals and len(ticks) > 1 and layout.shape is not Shape.VOTES:
            yield Proposal(replace(layout, labels=ticks, ticked=True), Support.POSSIBLE)


def _answering(columns: Columns, layout: Layout, column: str) -> Layout:
    is_written = names.key(column) in names.WRITTEN_ANSWER and not columns.options.labels
    return replace(layout, labels=(column,), kind=kinds.TEXT if is_written else layout.kind)


def _label_columns(columns: Columns, layout: Layout, expects_answers: bool) -> dict[str, Support]:
    """Each column that could hold the answers, the likeliest first."""
    named = columns.named(names.LABEL, layout)
    if not expects_answers or (named and len(columns.free(layout)) == 1):
        return dict.fromkeys(named[:1], Support.PLAIN)
    maybe = columns.named((*names.MAYBE_LABEL, *names.WRITTEN_ANSWER), layout)
    profiles = [p for p in columns.could_be_answers(layout) if not _is_an_id(columns, layout, p)]
    profiles.sort(
        key=lambda p: (
            _is_code(p) or names.is_metadata(p.name),
            p.share_filled < 0.5,
            not names.holds_answers(p.name),
        )
    )
    every = list(dict.fromkeys([*named, *maybe, *(profile.name for profile in profiles)]))
    plain = [p.name for p in profiles if not names.is_metadata(p.name) and not _is_code(p)]
    if layout.annotator and len(free := columns.free(layout)) == 1 and not every:
        plain = every = [name for name in free if not names.is_metadata(name)]
    personal = _personal(columns, layout, every)
    found = dict.fromkeys(personal, Support.POSSIBLE)
    if not columns.table.has_header and not layout.annotator:
        # People add their answers to the right of what they were given, and comments after.
        filled = [name for name in plain if columns.profile(name).share_filled > 0.5]
        return dict.fromkeys(filled[-1:], Support.LIKELY) | _without(found, filled[-1:])
    for group, support in ((named, Support.PLAIN), (maybe, Support.PLAIN), (plain, Support.LIKELY)):
        if chosen := [name for name in group if name in personal]:
            # Of several usual names the earliest wins, unless each is shown to be someone's own.
            chosen = chosen if group is plain or len(personal) < len(every) else chosen[:1]
            chosen = [n for n in chosen if not columns.profile(n).is_prose] or chosen
            if group is maybe and columns.context.shared:
                # Each column in which annotators' copies differ is a question of its own.
                chosen += [
                    n
                    for n in plain
                    if n in personal
                    and n not in chosen
                    and n in columns.context.differing
                    and not columns.profile(n).is_prose
                ]
            if named and group is not named:
                # The column called "label" is the same for everyone, so it may be gold.
                return dict.fromkeys([*chosen, named[0]], Support.LIKELY)
            parts = list(filter(names.is_part_of_item, found))
            return dict.fromkeys(chosen, support) | _without(found, [*chosen, *parts])
    return dict.fromkeys((named or maybe)[:1], Support.PLAIN) or (
        found or dict.fromkeys(plain, Support.LIKELY)
    )


def _without(found: dict[str, Support], chosen: list[str]) -> dict[str, Support]:
    return {name: support for name, support in found.items() if name not in chosen}


def _is_code(profile: Profile) -> bool:
    """As an assignment's id or an address is: a word of its own in nearly every row."""
    if profile.is_varied and profile.counts_rows:
        return True
    return profile.is_varied and not (profile.numbers or profile.is_prose or profile.holds_lists)


def _is_an_id(columns: Columns, layout: Layout, profile: Profile) -> bool:
    """It numbers the rows, or has many values of which nearly every item has just one."""
    if len(columns.table) < _MIN_IDS or not layout.key or layout.shape is Shape.SINGLE:
        return False
    rows = columns.sample(layout.key)
    if rows[profile.name].n_unique() < _MIN_IDS or profile.has_fractions or profile.is_prose:
        return False
    own, finer = (keys.fit(columns, layout, [*layout.key, *n]) for n in ([], [profile.name]))
    is_the_items = own.overlap >= 0.5 and finer.items <= own.items * 1.02
    return is_the_items or (profile.is_unique and bool(profile.numbers))


def _personal(columns: Columns, layout: Layout, candidates: list[str]) -> list[str]:
    """Those that are facts neither about the item nor about the annotator, if rows can show it."""
    if columns.context.shared and layout.shape is not Shape.VOTES:
        same = columns.context.shared - columns.context.differing
        candidates = [name for name in candidates if name not in same] or candidates
    if not layout.key or layout.shape is Shape.SINGLE:
        return candidates
    varying = [name for name in candidates if columns.varies_within(name, layout.key)]
    if layout.annotator:
        own = [name for name in varying if columns.varies_within(name, [layout.annotator])]
        varying = own or varying
    return varying or candidates


def _ticked(columns: Columns, layout: Layout) -> tuple[str, ...]:
    """For several labels per item, a table may have a column of ones and zeros for each."""
    if not columns.takes(Form.LABELS):
        return ()
    found = columns.labels or tuple(n for n in columns.free(layout) if columns.profile(n).is_ticks)
    are_people = not layout.annotator and all(map(names.is_annotator_like, found))
    are_ticks = len(found) > 1 and all(columns.profile(name).is_ticks for name in found)
    return found if are_ticks and not are_people else ()


def _criteria(columns: Columns, layout: Layout, expects_answers: bool) -> tuple[str, ...]:
    """Columns that are rated alike, under names such as "fluency", are one task each."""
    if sum(map(names.is_criterion, columns.free(layout))) < 2 or columns.options.as_ == "gold":
        return ()
    likely = [p for p in columns.candidates(layout) if expects_answers or not p.is_varied]
    personal = _personal(columns, layout, [profile.name for profile in likely])
    family = largest_family([profile for profile in likely if profile.name in personal])
    found = tuple(profile.name for profile in family)
    has_no_label = all(map(names.is_criterion, columns.named(names.LABEL, layout)))
    return found if names.are_criteria(found) and has_no_label else ()
