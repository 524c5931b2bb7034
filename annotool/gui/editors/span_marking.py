"""The spans of one text and the selection that changes them. There is no Qt here."""

import re
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from annotool.gui.editors.text_layout import CHARACTERS, WORDS, Range, Units
from annotool.model.values import AttributeValue, Relation, Span, Spans


class Link(NamedTuple):
    """A relation with both its ends, which are bare spans."""

    source: Span
    target: Span
    type: str
    directed: bool = True

    @property
    def relation(self) -> Relation:
        return Relation(self.type, self.target, self.directed)

    @property
    def flipped(self) -> "Link":
        return self._replace(source=self.target, target=self.source)


def links_from(spans: Iterable[Span]) -> Iterator[Link]:
    for span in spans:
        for type, target, directed in span.relations:
            yield Link(span.bare, target, type, directed)


def occurrences(text: str, words: str, flags: int = 0) -> list[Range]:
    """Where the words are, however much white space lies between them.

    >>> occurrences("New\\nYork, New York", "New York")
    [(0, 8), (10, 18)]
    """
    pattern = r"\s+".join(map(re.escape, words.split()))
    return [match.span() for match in re.finditer(pattern, text, flags)] if pattern else []


class Marking:
    """The selection is either plain text or, when `picked` is set, that span.

    An edit touches only the spans that it changes, so that a long document is as quick as a short
    one. Attributes and relations follow a span that is resized or relabelled.
    """

    # `_spans` as a tuple, or None after an edit.
    _frozen: Spans | None

    def __init__(self, text: str = "", spans: Spans = ()) -> None:
        self.text = text
        self.spans = spans
        self.selection: Range | None = None
        self.picked: Span | None = None
        # Which edge of the selection `stretch` moves.
        self.moves_start = False
        # Where stepping goes on from while nothing is selected.
        self._last: Range = (0, 0)
        self._asked_at = 0
        self._just_marked: Span | None = None

    @property
    def spans(self) -> Spans:
        if self._frozen is None:
            self._frozen = tuple(self._spans)
        return self._frozen

    @spans.setter
    def spans(self, spans: Spans) -> None:
        self._spans = list(spans)
        self._frozen = spans
        # For each bare span, the spans that hold a relation to it.
        self._sources: defaultdict[Span, set[Span]] = defaultdict(set)
        for span in spans:
            for relation in span.relations:
                self._sources[relation.target].add(span.bare)

    @property
    def place(self) -> Range:
        return self.selection or self._last

    def select(self, selection: Range | None) -> None:
        self._last = self.place
        self.selection, self.picked, self.moves_start = selection, None, False
        self._just_marked = None

    def select_near(self, offset: int, forward: bool) -> None:
        """Select the word at `offset` or, where there is none, the next one in that direction."""
        word = WORDS.after(self.text, offset) if forward else WORDS.before(self.text, offset + 1)
        self.select(word or self.selection)

    def select_starting(self, letters: str) -> None:
        """Select the next word that starts so, coming round. A single letter always moves on."""
        wanted = re.compile(re.escape(letters), re.IGNORECASE)
        start = self.place[0 if len(letters) > 1 else 1]
        for match in chain(wanted.finditer(self.text, start), wanted.finditer(self.text)):
            if (word := WORDS.at(self.text, match.start())) and word[0] == match.start():
                self.select(WORDS.covering(self.text, *match.span()))
                return

    def pick(self, span: Span) -> None:
        self.select((span.start, span.end))
        self.picked = self.find(span)

    def find(self, span: Span) -> Span | None:
        """The span at the same place with the same label, with the details that it has now."""
        position = bisect_left(self._spans, span.bare)
        return next((s for s in self._spans[position : position + 1] if s.bare == span.bare), None)

    def pick_meant(self) -> Span | None:
        """Pick the span that a command is for: the one at the selection, or just marked."""
        if self.selection and not self.picked:
            self.pick_at(self.selection[0])
        elif self._just_marked:
            self.pick(self._just_marked)
        return self.picked

    def pick_at(self, offset: int) -> bool:
        """Pick the shortest span on a character or, asked again, the next longer one."""
        here = self._covering((offset, offset + 1))
        if here:
            following = here.index(self.picked) + 1 if self.picked in here else 0
            self.pick(here[following % len(here)])
        return bool(here)

    def pick_here(self) -> None:
        """As `pick_at`, for the word that was selected before any span was picked."""
        if not self.picked or not self.picked.start <= self._asked_at < self.picked.end:
            self._asked_at = self.place[0]
        self.pick_at(self._asked_at)

    def pick_next(self, forward: bool) -> None:
        if self.picked:
            position = bisect_left(self._spans, self.picked) + (1 if forward else -1)
        else:
            position = bisect_left(self._spans, (self.place[0] + (not forward),)) - (not forward)
        if self._spans:
            self.pick(self._spans[position % len(self._spans)])

    def go_to_edge(self, *, start: bool) -> None:
        if self.picked:
            self.moves_start = start
        else:
            self.select_near(0 if start else len(self.text), start)

    def step(self, units: Units, forward: bool) -> None:
        start, end = self.place
        unit = units.after(self.text, end) if forward else units.before(self.text, start)
        self.select(unit or self.selection)

    def stretch(self, units: Units, forward: bool) -> None:
        """Move one edge of the selection by a unit."""
        if self.selection is None:
            self.step(units, forward)
            return
        moved = self._moved(self.selection, units, forward)
        if moved is None and forward == self.moves_start and not self.picked:
            # Shrunk to one unit, plain text grows on the other side.
            self.moves_start = not self.moves_start
            moved = self._moved(self.selection, units, forward)
        self._resize(moved)

    def move_edge(self, units: Units, offset: int) -> None:
        """Bring the moving edge to the unit at `offset`. The other stays exactly where it is."""
        start, end = self.place
        if self.moves_start:
            reach = units.covering(self.text, offset, end)
            self._resize(reach and (reach[0], end))
        else:
            reach = units.covering(self.text, start, offset)
            self._resize(reach and (start, reach[1]))

    def mark(self, label: str) -> None:
        """Make a span of the selection, or give the picked one this label."""
        if not self.selection:
            return
        span = Span(*self.selection, label)
        if self.picked:
            self._move(self.picked, span := self.picked.bare._replace(label=label))
        elif not self.find(span):
            self._put(span)
        self.select(None)
        self._just_marked = span

    def mark_alike(self, span: Span) -> int:
        """Give the label of `span` to the same words elsewhere, and return how often that was.

        Words that have the label already are passed over, as is "Ann" in "Anna".
        """
        taken = bytearray(len(self.text))
        for start, end, label in self._spans:
            if label == span.label:
                taken[start:end] = b"\1" * (end - start)
        needs_whole = WORDS.covering(self.text, span.start, span.end) == span[:2]
        new = [
            Span(*place, span.label)
            for place in occurrences(self.text, span.covered(self.text))
            if taken.find(1, *place) < 0
            and (not needs_whole or WORDS.covering(self.text, *place) == place)
        ]
        self._spans, self._frozen = sorted(self._spans + new), None
        return len(new)

    def remove(self) -> None:
        """Remove the picked span, or else the shortest one at the start of the selection."""
        if self.selection and not self.picked:
            self.pick_at(self.selection[0])
        if self.picked:
            self._take_out(self.picked)
        self.select(None)

    def add_selection_to(self, span: Span) -> None:
        """Make the selection a part of `span`. White space alone makes no gap."""
        whole = Span.over([*span.fragments, self.place], span.label)
        gaps = [gap for gap in whole.gaps if not self.text[slice(*gap)].isspace()]
        self.pick(self._move(span, whole._replace(gaps=gaps)))

    def leave_out_selection(self) -> bool:
        """Cut the selected words out of the shortest span that has them and others too."""
        first, last = self.place
        for span in self._covering(self.selection) if self.selection and not self.picked else ():
            sides = (((a, min(b, first)), (max(a, last), b)) for a, b in span.fragments)
            parts = (CHARACTERS.covering(self.text, *side) for side in chain.from_iterable(sides))
            if rest := [part for part in parts if part]:
                self.pick(self._move(span, Span.over(rest, span.label)))
                return True
        return False

    def set_attribute(self, name: str, value: AttributeValue) -> None:
        """Of the picked span. False or an empty text takes the attribute off."""
        if span := self.picked:
            self._put(span._replace(attributes=dict(span.attributes) | {name: value}))

    def links_of(self, span: Span) -> list[Link]:
        """Its own relations, and then those that lead to it."""
        bare = span.bare
        holders = filter(None, map(self.find, [bare, *sorted(self._sources[bare] - {bare})]))
        return [link for link in links_from(holders) if bare in link[:2]]

    def links_within(self, start: int, end: int) -> Iterator[Link]:
        """The relations of the spans that start in this stretch."""
        first, last = (bisect_left(self._spans, (edge,)) for edge in (start, end))
        return links_from(self._spans[first:last])

    def link(self, link: Link) -> Link:
        """Add a relation, and return it as it is held."""
        link = link if link.directed else min(link, link.flipped)
        if source := self.find(link.source):
            self._put(source._replace(relations=[*source.relations, link.relation]))
            self._sources[link.target].add(link.source)
        return link

    def unlink(self, link: Link) -> None:
        if source := self.find(link.source):
            self._put(source._replace(relations=set(source.relations) - {link.relation}))

    def _covering(self, stretch: Range) -> list[Span]:
        """The spans that cover all of it in one piece, shortest first."""
        first, last = stretch
        earlier = self._spans[: bisect_left(self._spans, (first + 1,))]
        around = [span for span in earlier if span.end >= last]
        here = [s for s in around if any(a <= first and last <= b for a, b in s.fragments)]
        return sorted(here, key=lambda span: span.end - span.start)

    def _put(self, span: Span) -> None:
        """Add a span, or replace its details."""
        if old := self.find(span):
            self._spans[bisect_left(self._spans, old)] = span
        else:
            insort(self._spans, span)
        self._frozen = None
        if old and old == self.picked:
            self.picked = span

    def _take_out(self, span: Span) -> list[Link]:
        """Remove a span with its relations, and return those."""
        links = self.links_of(span)
        for link in links:
            self.unlink(link)
        del self._spans[bisect_left(self._spans, span.bare)]
        self._frozen = None
        return links

    def _move(self, old: Span, new: Span) -> Span:
        """Give the bare span `new` the place of `old`. It merges with a twin that is there."""
        links = self._take_out(old)
        twin = self.find(new) or new
        self._put(twin._replace(attributes=dict(twin.attributes) | dict(old.attributes)))
        for link in links:
            source, target = (new if end == old.bare else end for end in (link.source, link.target))
            if source != target or link.source == link.target:
                self.link(link._replace(source=source, target=target))
        return new

    def _resize(self, selection: Range | None) -> None:
        self.selection = selection or self.selection
        if not (selection and self.picked):
            return
        start, end = selection
        # An edge that is drawn back into a gap lets go of the fragment beyond it.
        edges = [start, *chain.from_iterable(self.picked.gaps), end]
        inside = [(max(a, start), min(b, end)) for a, b in list(pairwise(edges))[::2]]
        new = Span.over([(a, b) for a, b in inside if a < b] or [selection], self.picked.label)
        # A span that passes over its twin must not swallow it.
        if not self.find(new):
            self.picked = self.find(self._move(self.picked, new))
        self.selection = new.start, new.end

    def _moved(self, selection: Range, units: Units, forward: bool) -> Range | None:
        text, (start, end) = self.text, selection
        edge = start if self.moves_start else end
        unit = units.after(text, edge) if forward else units.before(text, edge)
        if unit is None:
            return None
        edge = unit[1] if forward else unit[0]
        # Covering it with characters drops the white space that the edge has come to rest on.
        return CHARACTERS.covering(text, *((edge, end) if self.moves_start else (start, edge)))
