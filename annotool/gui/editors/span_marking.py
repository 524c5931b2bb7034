"""The spans of one text and the selection that changes them. There is no Qt here."""

import re
from itertools import chain

from annotool.gui.editors.text_layout import CHARACTERS, WORDS, Range, Units
from annotool.model.values import Span, Spans


class Marking:
    """The selection is either plain text or, when `picked` is set, that span."""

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

    @property
    def place(self) -> Range:
        return self.selection or self._last

    def select(self, selection: Range | None) -> None:
        self._last = self.place
        self.selection, self.picked, self.moves_start = selection, None, False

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
        self.picked = span

    def pick_at(self, offset: int) -> bool:
        """Pick the shortest span on a character or, asked again, the next longer one."""
        here = [span for span in self.spans if span.start <= offset < span.end]
        self._pick_following(sorted(here, key=lambda span: span.end - span.start), 0)
        return bool(here)

    def pick_here(self) -> None:
        """As `pick_at`, for the word that was selected before any span was picked."""
        if not self.picked or not self.picked.start <= self._asked_at < self.picked.end:
            self._asked_at = self.place[0]
        self.pick_at(self._asked_at)

    def pick_next(self, forward: bool) -> None:
        start = self.place[0]
        spans = list(self.spans if forward else reversed(self.spans))
        passed = sum(span.start < start if forward else span.start > start for span in spans)
        self._pick_following(spans, passed)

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
        if self.selection:
            self._replace_picked(Span(*self.selection, label))
            self.select(None)

    def remove(self) -> None:
        """Remove the picked span, or else the shortest one at the start of the selection."""
        if self.selection and not self.picked:
            self.pick_at(self.selection[0])
        self._replace_picked()
        self.select(None)

    def _resize(self, selection: Range | None) -> None:
        self.selection = selection or self.selection
        # A span that passes over its twin must not swallow it.
        if (
            selection
            and self.picked
            and (new := Span(*selection, self.picked.label)) not in self.spans
        ):
            self._replace_picked(new)
            self.picked = new

    def _moved(self, selection: Range, units: Units, forward: bool) -> Range | None:
        text, (start, end) = self.text, selection
        edge = start if self.moves_start else end
        unit = units.after(text, edge) if forward else units.before(text, edge)
        if unit is None:
            return None
        edge = unit[1] if forward else unit[0]
        # Covering it with characters drops the white space that the edge has come to rest on.
        return CHARACTERS.covering(text, *((edge, end) if self.moves_start else (start, edge)))

    def _pick_following(self, spans: list[Span], otherwise: int) -> None:
        if spans:
            number = spans.index(self.picked) + 1 if self.picked in spans else otherwise
            self.pick(spans[number % len(spans)])

    def _replace_picked(self, *new: Span) -> None:
        self.spans = tuple(sorted({span for span in self.spans if span != self.picked} | {*new}))
