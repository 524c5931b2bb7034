"""A task's attributes and relation types: checking them, collecting them and following renames."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import filterfalse
from typing import TypeVar

from annotool.model.coded_tuples import entries_in
from annotool.model.errors import InputError
from annotool.model.messages import Message, listed
from annotool.model.task import Attribute, RelationType, Task, clean_name
from annotool.model.values import AttributeValue, Span, Spans, are_plain, joined_spans

# An attribute that has more values than this in the files is a text, such as a link id.
MAX_COLLECTED_CHOICES = 20
MAX_TEXT_LENGTH = 1_000

Entry = TypeVar("Entry", bound=Attribute | RelationType)


def check_scheme(task: Task) -> None:
    """Refuse attributes and relation types whose answers could be mistaken for each other."""
    for entries in (task.attributes, task.relations):
        _refuse_repeats([e.name for e in entries], [n for e in entries for n in e.former_names])
    for attribute in task.attributes:
        if attribute.type not in ("flag", "choice", "text"):
            raise InputError(
                "bad_attribute_type",
                "The attribute {name!r} must be a flag, a choice or a text, not {type!r}.",
                name=attribute.name,
                type=attribute.type,
            )
        if bool(attribute.choices) != (attribute.type == "choice"):
            raise InputError(
                "bad_choices",
                "The attribute {name!r} needs choices if it is a choice, and otherwise has none.",
                name=attribute.name,
            )
        _refuse_repeats(attribute.choices, [former for former, _ in attribute.former_choices])


def _refuse_repeats(names: Sequence[str], former_names: Sequence[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError("name_repeated", "{name!r} is listed more than once.", name=name)
        if name in former_names:
            raise InputError(
                "former_name_taken",
                "Earlier answers and files use {name!r} for something that has been renamed "
                "since. Choose another name.",
                name=name,
            )


def check_details(task: Task, spans: Spans) -> None:
    """Refuse attributes and relations that the task does not have."""
    if are_plain(spans):
        return
    attributes = {attribute.name: attribute for attribute in task.attributes}
    for name, value in dict.fromkeys(pair for span in spans for pair in span.attributes):
        if name not in attributes:
            raise InputError(
                "unknown_attribute",
                "{name!r} is not an attribute of the task {task!r}, which has {known}.",
                name=name,
                task=task.name,
                known=_listed(attributes),
            )
        _check_value(attributes[name], value)
    directions = {relation.name: relation.directed for relation in task.relations}
    for name, directed in _relation_types([spans]):
        if name not in directions:
            raise InputError(
                "unknown_relation",
                "{name!r} is not a relation type of the task {task!r}, which has {known}.",
                name=name,
                task=task.name,
                known=_listed(directions),
            )
        if directed != directions[name]:
            raise InputError(
                "relation_direction",
                "The relation {name!r} cannot both have a direction and have none.",
                name=name,
            )


def _listed(names: Iterable[str]) -> object:
    return listed(list(names)) or Message("none_of_them", "none")


def _check_value(attribute: Attribute, value: AttributeValue) -> None:
    if isinstance(value, bool) != (attribute.type == "flag"):
        raise InputError(
            "flag_or_value",
            "The attribute {name!r} cannot both be a flag and have values.",
            name=attribute.name,
        )
    if attribute.choices and value not in attribute.choices:
        raise InputError(
            "unknown_choice",
            "{value!r} is not a choice of the attribute {name!r}, which has {known}.",
            value=value,
            name=attribute.name,
            known=listed(attribute.choices),
        )
    if len(str(value)) > MAX_TEXT_LENGTH:
        raise InputError(
            "attribute_too_long",
            "A value of the attribute {name!r} has more than {limit:,} characters.",
            name=attribute.name,
            limit=MAX_TEXT_LENGTH,
        )


def extended(task: Task, values: Sequence[Spans], *, force: bool = False) -> Task:
    """With the attributes, choices and relation types that the values use.

    Without `force`, nothing is added to a list that a person has declared.
    """
    rich = [] if are_plain(entries_in(values)) else list(filterfalse(are_plain, values))
    attributes = {attribute.name: attribute for attribute in task.attributes}
    for name, used in sorted(attribute_values(rich).items()):
        if name in attributes or force or _is_open(task.attributes):
            attributes[name] = _with_room(attributes.get(name), name, used, force)
    relations = {relation.name: relation for relation in task.relations}
    if force or _is_open(task.relations):
        for name, directed in sorted(_relation_types(rich)):
            relations.setdefault(name, RelationType(name, directed, declared=False))
    return replace(task, attributes=(*attributes.values(),), relations=(*relations.values(),))


def attribute_values(values: Iterable[Spans]) -> dict[str, set[AttributeValue]]:
    """The values that each attribute has anywhere."""
    used: dict[str, set[AttributeValue]] = {}
    for name, value in {pair for spans in values for span in spans for pair in span.attributes}:
        used.setdefault(name, set()).add(value)
    return used


def _relation_types(values: Iterable[Spans]) -> Iterable[tuple[str, bool]]:
    return dict.fromkeys(
        (r.type, r.directed) for spans in values for span in spans for r in span.relations
    )


def _is_open(entries: Sequence[Attribute | RelationType]) -> bool:
    return not (entries and all(entry.declared for entry in entries))


def _with_room(
    known: Attribute | None, name: str, used: set[AttributeValue], force: bool
) -> Attribute:
    texts = {value for value in used if isinstance(value, str)}
    attribute = known or Attribute(name, "choice" if texts else "flag", declared=False)
    if (attribute.declared and not force) or attribute.type != "choice":
        return attribute
    choices = (*attribute.choices, *sorted(texts - set(attribute.choices)))
    if len(choices) > MAX_COLLECTED_CHOICES and not attribute.declared:
        return replace(attribute, type="text", choices=())
    return replace(attribute, choices=choices)


def renamed(task: Task, spans: Spans) -> Spans:
    """Under today's names, and with no direction for a relation whose type has none."""
    if are_plain(spans):
        return spans
    attributes = {name: a for a in task.attributes for name in (a.name, *a.former_names)}
    types = {name: r for r in task.relations for name in (r.name, *r.former_names)}

    def current(name: str, value: AttributeValue) -> tuple[str, AttributeValue]:
        if name not in attributes:
            return name, value
        choices = (new for old, new in attributes[name].former_choices if old == value)
        return attributes[name].name, next(choices, value)

    def today(span: Span) -> Span:
        pairs = tuple(current(name, value) for name, value in span.attributes)
        relations = tuple(
            relation._replace(type=known.name, directed=relation.directed and known.directed)
            if (known := types.get(relation.type))
            else relation
            for relation in span.relations
        )
        if (pairs, relations) == (span.attributes, span.relations):
            return span
        return span._replace(attributes=pairs, relations=relations)

    changed = tuple(today(span) if span.attributes or span.relations else span for span in spans)
    return spans if changed == spans else joined_spans(changed)


def entry_named(entries: Sequence[Entry], name: str) -> Entry:
    for entry in entries:
        if entry.name == name:
            return entry
    raise InputError(
        "unknown_name",
        "There is no {name!r} here. The task has {known}.",
        name=name,
        known=_listed(entry.name for entry in entries),
    )


def with_entry(entries: Sequence[Entry], name: str, new: Entry | None) -> list[Entry]:
    """With `new` in the place of the entry called `name`, or at the end. None removes it."""
    if new and all(entry.name != name for entry in entries):
        return [*entries, new]
    old = entry_named(entries, name)
    return [kept for entry in entries if (kept := new if entry is old else entry)]


def under_new_name(entry: Entry, name: str) -> Entry:
    name = clean_name(name, "attribute or relation type")
    former = tuple(old for old in (*entry.former_names, entry.name) if old != name)
    return replace(entry, name=name, former_names=former)


def with_choice_renamed(attribute: Attribute, choice: str, name: str) -> Attribute:
    _check_value(attribute, choice)
    if not attribute.choices:
        raise InputError(
            "no_choices", "The attribute {name!r} has no choices.", name=attribute.name
        )
    name = clean_name(name, "choice")
    pairs = [(old, name if now == choice else now) for old, now in attribute.former_choices]
    return replace(
        attribute,
        choices=tuple(name if each == choice else each for each in attribute.choices),
        former_choices=tuple((old, now) for old, now in [*pairs, (choice, name)] if old != now),
    )


def declared_attribute(task: Task, given: str | Attribute) -> Attribute:
    """As a person gave it, with what the task remembers of it. A new bare name is a flag."""
    name = clean_name(given if isinstance(given, str) else given.name, "attribute")
    old = next((each for each in task.attributes if each.name == name), Attribute(name))
    if isinstance(given, str):
        return replace(old, declared=True)
    if isinstance(given.choices, str):
        raise TypeError("An attribute's choices are a list of names, not one string.")
    choices = tuple(clean_name(choice, "choice") for choice in given.choices)
    renames = given.former_choices or old.former_choices
    return replace(
        given,
        name=name,
        choices=choices,
        former_names=given.former_names or old.former_names,
        former_choices=tuple(pair for pair in renames if not choices or pair[1] in choices),
    )


def declared_relation(task: Task, given: str | RelationType) -> RelationType:
    """As `declared_attribute`. A new bare name has a direction."""
    name = clean_name(given if isinstance(given, str) else given.name, "relation type")
    old = next((each for each in task.relations if each.name == name), RelationType(name))
    if isinstance(given, str):
        return replace(old, declared=True)
    return replace(given, name=name, former_names=given.former_names or old.former_names)


def is_narrowed(old: Task, new: Task) -> bool:
    """Whether an answer that fits the attributes and relation types of `old` may not fit `new`."""
    attributes = {name: a for a in new.attributes for name in (a.name, *a.former_names)}
    types = {name: r for r in new.relations for name in (r.name, *r.former_names)}

    def is_kept(before: Attribute) -> bool:
        after = attributes.get(before.name)
        if after is None or after.type != before.type:
            return False
        return set(before.choices) <= {*after.choices, *dict(after.former_choices)}

    return not all(map(is_kept, old.attributes)) or any(
        r.name not in types or types[r.name].directed > r.directed for r in old.relations
    )


def refuse_loss(task: Task, values: Iterable[Spans]) -> None:
    """Refuse a change of the task that would leave these answers without a meaning."""
    for spans in values:
        try:
            check_details(task, renamed(task, spans))
        except InputError as error:
            raise InputError(
                "detail_in_use",
                "Answers use what this change would take away. {cause}",
                cause=error.cause,
            ) from None
