"""The disputes within one item whose value has parts, and settling them one by one."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from annotool.model.answers import Answer
from annotool.model.errors import InputError
from annotool.model.gold import Basis, PartState, Ruling, Status
from annotool.model.items import Item
from annotool.model.messages import shortened
from annotool.model.parts import Part, Verdict
from annotool.model.serialising import json_keys
from annotool.model.values import Span, Value
from annotool.storage import decisions, standings
from annotool.storage.database import Tx
from annotool.storage.part_states import state_after
from annotool.storage.standings import ItemParts
from annotool.storage.tasks import StoredTask
from annotool.workflow.gold.wording import reason_for

Verdicts = dict[Part, Verdict]

_MAX_WORDS_LENGTH = 80


class Version(NamedTuple):
    """The parts of a dispute that some people gave. Nobody gave one that the lead made."""

    parts: tuple[Part, ...]
    annotators: tuple[str, ...]


class ListedVersion(NamedTuple):
    # What to give as `take`. 0 for the version that has nothing.
    number: int
    description: str
    annotators: tuple[str, ...]


@json_keys(
    "name", "text", "status", "stale", "reason", "by", "value", "confidence", "versions",
    basis="basis.word",
)  # fmt: skip
class ListedDispute(NamedTuple):
    name: str
    text: str
    basis: Basis
    stale: bool
    reason: str
    by: str | None
    # The gold or the proposal, for reading.
    value: str
    confidence: float
    versions: Sequence[ListedVersion]

    @property
    def status(self) -> Status:
        return self.basis.status

    @property
    def verdict(self) -> str:
        """Where it stands and why, in a sentence or two."""
        head = "Gray: " if self.status is Status.GRAY else ""
        sentence = f"{head}{self.reason.rstrip('.')}" + (f" ({self.by})." if self.by else ".")
        return f"{sentence} An answer has changed since." if self.stale else sentence


class Disputes:
    """One item's parts in groups of rivals, which are numbered in the order of the text.

    A part that is beyond doubt is a group of its own, so that the lead can overrule it too. After
    the first reading, each step takes time only for the groups that it touches.
    """

    def __init__(
        self,
        stored: StoredTask,
        item: Item,
        answers: Sequence[Answer],
        own: ItemParts,
        proposal: Value | None,
    ) -> None:
        assert stored.kind.parts
        self.stored, self.item, self.parts = stored, item, stored.kind.parts
        self.states, self._rulings, self._basis = own.states, own.rulings, own.basis
        self.text, self._proposal = self.parts.text_of(item), proposal
        values = {a.annotator: a.value for a in answers if a.value is not None}
        # Equal parts share one object: in a long text, copies would slow the garbage collector.
        shared = {part: part for part in self.states}
        self._given = {
            who: {shared.setdefault(part, part) for part in self.parts.split(value)}
            for who, value in values.items()
        }
        # The rule has not seen these: the other side of a merge conflict, or a later answer.
        unseen = shared.keys() - self.states.keys()
        self.states |= dict.fromkeys(unseen, PartState(Basis.TIED, kept=False, confidence=0.5))
        doubtful = {part for part in self.states if self._is_doubtful(part)}
        groups = self.parts.rivals(sorted(doubtful), list(values.values()))
        groups += [[part] for part in self.states if part not in doubtful]
        self.groups = sorted(groups, key=self._place)
        self.contested = [n for n, group in enumerate(self.groups) if group[0] in doubtful]
        self._number = {part: n for n, group in enumerate(self.groups) for part in group}
        self._dependents: defaultdict[Part, list[int]] = defaultdict(list)
        for part, number in self._number.items():
            for required in self.parts.requires(part):
                self._dependents[required].append(number)
        self._open: set[int] = set()
        self._stale: set[int] = set()
        self.gray: set[int] = set()
        self._follow(self.contested)
        self._alike: defaultdict[Hashable, list[int]] = defaultdict(list)
        for number in self.contested:
            self._alike[self._signature(number)].append(number)

    @property
    def waiting(self) -> set[int]:
        """The groups that need a decision, or a new one."""
        return self._open | self._stale

    @property
    def standing_after_decision(self) -> tuple[Basis, bool]:
        """The item's basis, and whether it is stale, given that a part was decided by hand."""
        still = self._basis if self._basis is Basis.RETIRED_LABEL else Basis.DISPUTED
        given = self._basis, 0, still if self._open else Basis.DECIDED
        [basis] = standings.item_basis(*(np.array([cell]) for cell in given))
        return Basis(basis), bool(self._stale)

    def waits(self, number: int) -> bool:
        return number in self._open or number in self._stale

    def applies(self, number: int) -> bool:
        return self.parts.applies(self.groups[number][0], self.states)

    def number_of(self, part: Part) -> int | None:
        return self._number.get(part)

    def basis(self, number: int) -> Basis:
        """That of the group's least settled part."""
        return max(self.states[part].basis for part in self.groups[number])

    def kept(self, number: int) -> tuple[Part, ...]:
        """What the gold has of the group or, until that is settled, the rule's proposal."""
        return tuple(part for part in self.groups[number] if self.states[part].kept)

    def extent(self, number: int) -> tuple[int, int]:
        """The characters that the group is about."""
        drawn = self.drawn(self.groups[number])
        return min(span.start for span in drawn), max(span.end for span in drawn)

    def drawn(self, parts: Iterable[Part]) -> list[Span]:
        return [self.parts.drawn(part, self.item) for part in parts]

    def next_waiting(self, after: int, *, forward: bool = True) -> int | None:
        """The nearest group that waits, coming round at the end."""
        waiting = self.waiting
        beyond = [n for n in waiting if (n > after if forward else n < after)]
        return (min if forward else max)(beyond or waiting, default=None)

    def versions(self, number: int) -> list[Version]:
        """The versions with most votes first, and last the one with nothing, if anybody gave it."""
        group = self.groups[number]
        required = self.parts.requires(group[0])
        people: dict[tuple[Part, ...], list[str]] = {}
        for who, given in self._given.items():
            if given.issuperset(required):
                people.setdefault(tuple(p for p in group if p in given), []).append(who)
        if self.basis(number) is not Basis.TIED and self.kept(number):
            people.setdefault(self.kept(number), [])
        found = [Version(parts, tuple(names)) for parts, names in people.items()]
        return sorted(found, key=lambda v: (not v.parts, -len(v.annotators), v.parts))

    def verdicts(self, number: int, kept: Collection[Part] | None) -> Verdicts:
        """Keep these parts in place of the group's own. None marks the group gray."""
        if kept is None:
            return dict.fromkeys(self.groups[number], Verdict.GRAY)
        if not kept and not self.parts.optional:
            raise InputError(
                "part_needed", "A {noun} cannot be left empty. Mark it gray.", noun=self.parts.noun
            )
        dropped = dict.fromkeys(self.groups[number], Verdict.DROP)
        return dropped | dict.fromkeys(kept, Verdict.KEEP)

    def identical(self, number: int) -> list[int]:
        """The other waiting groups in which the same versions of the same words compete."""
        alike = self._alike.get(self._signature(number), ())
        return [other for other in alike if other != number and self.waits(other)]

    def repeated(self, number: int, verdicts: Verdicts) -> Verdicts:
        """The verdicts on a group's own parts, for each group that is `identical` to it."""
        if not verdicts.keys() <= set(self.groups[number]):
            raise InputError(
                "edit_not_repeated", "Only a version that is there can go to identical disputes."
            )
        return {
            twin: verdicts[part]
            for other in self.identical(number)
            for part, twin in zip(self.groups[number], self.groups[other], strict=True)
        }

    def value(self, number: int | None = None, kept: Collection[Part] = ()) -> Value:
        """The settled parts as a value, with `kept` in place of one group."""
        others = (p for p, state in self.states.items() if state.in_gold)
        own = [part for part in others if self._number.get(part) != number]
        return self.parts.join([*own, *kept], self._proposal)

    def edited(self, value: Value, number: int | None, start: Collection[Part] = ()) -> Verdicts:
        """What it decides to turn `self.value(number, start)` into `value`."""
        before, after = (set(self.parts.split(v)) for v in (self.value(number, start), value))
        group = () if number is None else self.groups[number]
        verdicts = {part: Verdict(part in after) for part in (*group, *sorted(before ^ after))}
        # To mark one version of another dispute is to take it.
        for other in {self._number[p] for p in after - before if p in self._number}:
            verdicts |= {part: Verdict(part in after) for part in self.groups[other]}
        return verdicts

    def note(self, verdicts: Verdicts, ruling: Ruling) -> set[int]:
        """Take in a stored ruling, and return the groups that it changed.

        A part that is new belongs to no group until the item is read again.
        """
        self._rulings[ruling.id] = ruling
        for part, verdict in verdicts.items():
            self.states[part] = state_after(verdict, ruling, self.states.get(part))
        changed = {self._number[part] for part in verdicts if part in self._number}
        changed |= {number for part in verdicts for number in self._dependents.get(part, ())}
        self._follow(changed)
        return changed

    def names(self) -> list[str]:
        """A name for each group, such as `12-20`. Further groups in one place get `12-20.2`."""
        names, seen = [], Counter[str]()
        for number in range(len(self.groups)):
            place = "{}-{}".format(*self.extent(number))
            seen[place] += 1
            names.append(place if seen[place] == 1 else f"{place}.{seen[place]}")
        return names

    def named(self, name: str) -> int:
        names = self.names()
        if name not in names or not self.applies(names.index(name)):
            raise InputError(
                "unknown_dispute",
                "The item {item!r} has no dispute {name!r}. {action.gold_explain} lists them.",
                item=self.item.id,
                name=name,
            )
        return names.index(name)

    def listed(self) -> list[ListedDispute]:
        """The groups that anybody differed on, where their parts apply."""
        names = self.names()
        return [self.describe(n, names[n]) for n in self.contested if self.applies(n)]

    def describe(self, number: int, name: str = "") -> ListedDispute:
        states = [self.states[part] for part in self.groups[number]]
        basis, ruling = self.basis(number), self._rulings.get(max(s.ruling for s in states))
        ruling = None if number in self._open else ruling
        versions = [
            ListedVersion(n if parts else 0, self.in_words(parts), people)
            for n, (parts, people) in enumerate(self.versions(number), 1)
        ]
        return ListedDispute(
            name,
            self._words(*self.extent(number)),
            basis,
            number in self._stale,
            reason_for(basis, ruling),
            ruling.by if ruling else None,
            "" if basis in (Basis.TIED, Basis.MARKED) else self.in_words(self.kept(number)),
            min(state.confidence for state in states),
            versions,
        )

    def in_words(self, parts: Iterable[Part]) -> str:
        words = (
            f"{self._words(span.start, span.end)} ({span.label})" for span in self.drawn(parts)
        )
        return ", ".join(words) or "nothing"

    def _words(self, start: int, end: int) -> str:
        words = " ".join(self.text[start:end].split())
        if len(words) > _MAX_WORDS_LENGTH:
            # Rivals often differ only at their ends.
            half = _MAX_WORDS_LENGTH // 2
            return f"{shortened(words, half)} {words[-half:].partition(' ')[2]}"
        return words or f"{start}–{end}"

    def _is_doubtful(self, part: Part) -> bool:
        state, required = self.states[part], self.parts.requires(part)
        if not state.in_gold or state.stale:
            return True
        asked = (given for given in self._given.values() if given.issuperset(required))
        return not all(part in given for given in asked)

    def _place(self, group: Sequence[Part]) -> tuple[object, ...]:
        """A part comes after those that it requires."""
        required = self.parts.requires(group[0])
        return max(part[:2] for part in required or group[:1]), bool(required), group[0]

    def _follow(self, numbers: Iterable[int]) -> None:
        for number in numbers:
            states = [self.states[p] for p in self.groups[number]] if self.applies(number) else []
            statuses = {state.status for state in states}
            for chosen, fits in (
                (self._open, Status.OPEN in statuses),
                (self.gray, Status.GRAY in statuses),
                (self._stale, any(state.stale for state in states)),
            ):
                (chosen.add if fits else chosen.discard)(number)

    def _signature(self, number: int) -> Hashable:
        start, end = self.extent(number)
        shapes = tuple(span.shifted(-start) for span in self.drawn(self.groups[number]))
        return (self.text[start:end] if self.text else number), shapes


def add_verdicts(
    tx: Tx, stored: StoredTask, ruling: int, item: int, verdicts: Mapping[Part, Verdict]
) -> None:
    if not verdicts:
        return
    values = [part.value for part in verdicts]
    decisions.add(tx, stored, ruling, np.full(len(values), item), values, list(verdicts.values()))


def chosen_parts(
    disputes: Disputes, number: int, take: int | None, annotator: str | None, raw: object
) -> Sequence[Part]:
    """The parts of a version, given by its number or by who gave it, or those of a value."""
    stored, versions = disputes.stored, disputes.versions(number)
    if raw is not None:
        value = stored.kind.check(stored.task, raw, disputes.item.text)
        return disputes.parts.given_for(disputes.groups[number], value)
    if take == 0:
        return ()
    for n, version in enumerate(versions, 1):
        if annotator in version.annotators or (take == n and version.parts):
            return version.parts
    raise InputError(
        "unknown_version",
        "This dispute has no version {which!r}. {action.gold_explain} lists those that it has.",
        which=annotator or take,
    )
