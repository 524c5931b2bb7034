"""Marking and labelling stretches of a text, with their gaps, attributes and relations."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QWidget

from annotool.gui.editors.base import Editor, KeyHelp
from annotool.gui.editors.choices import Choices
from annotool.gui.editors.keys import ENTER, typed_text
from annotool.gui.editors.span_canvas import Canvas, Keyboard, canvas_keys
from annotool.gui.editors.span_marking import Link, Marking
from annotool.gui.editors.span_panels import AttributeForm, RelationList, SearchBar, tool
from annotool.gui.key_names import with_keys
from annotool.gui.language import tr
from annotool.gui.theme import colours_of, theme
from annotool.gui.widgets import STRETCH, ElidedText, column, row, scrolling
from annotool.kinds.spans import span_words
from annotool.model.items import Item
from annotool.model.messages import shortened, translatable
from annotool.model.task import Label, Task
from annotool.model.values import AttributeValue, Span, Spans, Value

_MAX_CHIPS = 24
_MAX_LINKS_IN_VIEW = 60
_MAX_QUOTE_LENGTH = 30
_PANEL_WIDTH = 220

_NO_SPAN = translatable("Pick a span first, with a click or with Space.")
_NO_ANSWER = translatable("Mark a span, or press {key} if there is nothing to mark.")
_PEN = translatable("Each drag or double click marks {label}. Esc stops that.")
_MARKED_ALIKE = translatable("Further places where “{span}” is now {label}: {count:,}.")
_ASK_WORDS = translatable("Select the words to add to “{span}”, then press Enter. Esc stops.")
_ASK_ATTRIBUTE = translatable("Choose an attribute for “{span}”. Esc stops.")
_ASK_VALUE = translatable("Choose the value of {attribute} for “{span}”. Esc stops.")
_ASK_SOURCE = translatable(
    "Pick the span that the relation starts from: click it, or press Enter on it."
)
_ASK_TARGET = translatable(
    "From “{source}” to which span? Click it, or press Enter on it. Esc stops."
)
_ASK_TYPE = translatable(
    "Choose the type of the relation from “{source}” to “{target}”. Esc stops."
)


@dataclass
class _Linking:
    """A relation that is being made. Its type may be chosen at any point."""

    source: Span | None = None
    target: Span | None = None
    type: str | None = None


@dataclass
class _Joining:
    """The next selection becomes a part of `span`."""

    span: Span


@dataclass
class _Describing:
    """The chips offer the attributes or, once one is chosen, its choices."""

    span: Span
    attribute: str | None = None


class SpansEditor(Editor):
    """Select, then choose a label; or choose it first, and it marks each drag that follows.

    A command of several steps, such as a relation, is the `_step` until it ends or Esc stops it.
    """

    shows_text = True

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._value: Spans | None = None
        # The label chosen with nothing selected. It stays from item to item.
        self._pen: str | None = None
        self._step: _Linking | _Joining | _Describing | None = None
        # What the last command has to say, in place of the usual hint.
        self._remark = ""
        # The field that made the last edit, if that was an attribute's.
        self._typing_in: QWidget | None = None
        self.canvas = Canvas(colours_of(task), has_arcs=bool(task.relations))
        self.canvas.setAccessibleName(tr("Text to mark for {task}", task=task.name))
        self.canvas.swept.connect(self._use_pen)
        self.canvas.acted.connect(self._follow_mouse)
        self._keyboard = Keyboard(self.canvas)
        self.search = SearchBar(self.canvas)
        self.search.moved.connect(partial(self._apply_edit, focus=False, reveal=True))
        self.search.closed.connect(self._apply_edit)
        self.choices = Choices(task, nothing=tr("Nothing to mark"), most_shown=_MAX_CHIPS)
        self.choices.chosen.connect(self._choose)
        self.choices.nothing_chosen.connect(self._mark_nothing)
        self._types = self._menu(
            (Label(each.name, each.description) for each in task.relations), self._choose_type
        )
        self._attributes = self._menu(
            (Label(each.name, each.description) for each in task.attributes), self._choose_attribute
        )
        self._values = {
            each.name: self._menu(map(Label, each.choices), self._choose_value, tr("No value"))
            for each in task.attributes
            if each.choices
        }
        self._menus = [self.choices, self._types, self._attributes, *self._values.values()]
        self.attributes, self.relations = AttributeForm(task.attributes), RelationList()
        self.hint = ElidedText(role="caption")
        self._commands: dict[str, Callable[[], None]] = {
            "+": self._join,
            "-": self._leave_out,
            "*": self._mark_alike,
            **({">": self._link, "<": self._list_relations} if task.relations else {}),
            **({"@": self._describe} if task.attributes else {}),
        }
        self._connect_panel()
        self._lay_out()

    def show_item(self, item: Item, value: Any = None) -> None:
        self.choices.stop_filtering()
        self.search.put_away()
        self.canvas.show_marking(Marking(item.text or "", value or ()))
        self.set_value(value)

    def set_value(self, value: Any) -> None:
        if self._marking.spans != (value or ()):
            self._marking.spans = value or ()
        self._value, self._step, self._remark, self._typing_in = value, None, "", None
        self._marking.select(None)
        if any(field.hasFocus() for field in self.attributes.fields.values()):
            self.setFocus()
        self._show()

    def value(self) -> Value | None:
        return self._value

    def point_at(self, span: Span) -> None:
        there = [own for own in self._marking.spans if own[:2] == span[:2]]
        if there:
            self._marking.pick(next((own for own in there if own.label == span.label), there[0]))
            self._apply_edit(reveal=True)

    def advice(self) -> str:
        return tr(_NO_ANSWER, key=self.choices.nothing.key)

    def keys(self) -> KeyHelp:
        commands = {
            ">": tr("Make a relation: pick two spans by Enter or click, then its type"),
            "<": tr("List the relations: Enter follows, ← reverses, Delete removes"),
            "@": tr("Set an attribute of the span"),
            "+": tr("Add other words to the span, with a gap between"),
            "-": tr("Leave the selected words out of their span"),
            "*": tr("Give the same words this label everywhere in the text"),
        }
        return [
            *self.choices.keys(tr("Label the selection; with none, keep the label for each drag")),
            *canvas_keys(),
            *((key, effect) for key, effect in commands.items() if key in self._commands),
            ("Ctrl+F", tr("Find in the text; again to find in my answers")),
            ("Esc", tr("Let go of the command, the selection, then the kept label")),
        ]

    def event(self, event: QEvent) -> bool:
        # The desk has a shortcut on the same keys, which a second press reaches.
        if (
            event.type() == QEvent.Type.ShortcutOverride
            and isinstance(event, QKeyEvent)
            and event.matches(QKeySequence.StandardKey.Find)
            and not self.search.field.hasFocus()
        ):
            event.accept()
            return True
        return super().event(event)

    def use_key(self, event: QKeyEvent) -> bool:
        marking, menu, key = self._marking, self._present_menu(), event.key()
        self._remark = ""
        if event.matches(QKeySequence.StandardKey.Find):
            self.search.begin()
        elif command := self._commands.get(typed_text(event)):
            if not event.isAutoRepeat():
                self._run(command)
        elif self._step and key in ENTER:
            if not event.isAutoRepeat():
                self._run(self._go_on)
        elif key == Qt.Key.Key_Escape and (self._step or marking.selection or self._pen):
            self._run(self._let_go)
        elif menu and menu.use_key(event, filters=not self._is_picking()):
            return True
        elif self._keyboard.use(event):
            self._apply_edit(reveal=True)
        else:
            return False
        return True

    @property
    def _marking(self) -> Marking:
        return self.canvas.marking

    def _menu(
        self, labels: Iterable[Label], chosen: Callable[[str], None], nothing: str = ""
    ) -> Choices:
        """Chips that take the place of the labels during a command."""
        plain = tuple(replace(label, colour=theme().colours.accent) for label in labels)
        menu = Choices(replace(self.task, labels=plain), nothing, _MAX_CHIPS)
        menu.filter.setPlaceholderText(tr("Type to find one"))
        menu.chosen.connect(lambda name: self._run(partial(chosen, name)))
        menu.nothing_chosen.connect(lambda: self._run(partial(chosen, "")))
        return menu

    def _connect_panel(self) -> None:
        self.attributes.edited.connect(self._edit_attribute)
        self.attributes.left.connect(self._apply_edit)
        relations = self.relations
        relations.chosen.connect(self._show)
        relations.left.connect(self._apply_edit)
        relations.followed.connect(self._follow)
        relations.removed.connect(self._unlink)
        relations.reversed.connect(partial(self._unlink, reverse=True))
        self.canvas.verticalScrollBar().valueChanged.connect(lambda: self._show_relations())

    def _lay_out(self) -> None:
        task = self.task
        commands = (
            (">", "flow-arrow", tr("Make a relation")),
            ("+", "plus", tr("Add other words to the span")),
            ("-", "scissors", tr("Leave the selected words out of their span")),
            ("*", "asterisk", tr("Give the same words this label everywhere")),
        )
        tools = [
            tool(icon, with_keys(tip, key), partial(self._run, self._commands[key]))
            for key, icon, tip in commands
            if key in self._commands
        ]
        tools.append(
            tool("magnifying-glass", with_keys(tr("Find in the text"), "Ctrl+F"), self.search.begin)
        )
        rest = column() if task.relations else column(STRETCH)
        inside = column(self.attributes, (self.relations, 1), rest)
        panel = scrolling(inside)
        panel.setFixedWidth(theme().scaled(_PANEL_WIDTH))
        panel.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        if task.attributes or task.relations:
            # A short text is as tall as the panel beside it, and so starts at the top.
            self.canvas.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        below = row((self.hint, 1), *tools, gap=0)
        self.setLayout(
            column(self.search, (row((self.canvas, 1), panel), 1), *self._menus, below, gap=4)
        )
        self.search.hide()
        self.attributes.setVisible(bool(task.attributes))
        self.relations.setVisible(bool(task.relations))
        panel.setVisible(bool(task.attributes or task.relations))

    def _run(self, command: Callable[[], None]) -> None:
        self._remark = ""
        if not self.canvas.hasFocus():
            self.setFocus()
        command()
        self._apply_edit(focus=False)

    def _choose(self, label: str) -> None:
        self._remark = ""
        if self._marking.selection:
            self._marking.mark(label)
        else:
            self._pen = None if label == self._pen else label
        self._apply_edit()

    def _use_pen(self) -> None:
        if self._pen and not self._step:
            self._marking.mark(self._pen)

    def _mark_nothing(self) -> None:
        self.setFocus()
        self.set_value(())
        self.changed.emit()
        self.finished.emit()

    def _let_go(self) -> None:
        if self._step:
            self._step = None
        else:
            self._pen = self._pen if self._marking.selection else None
            self._marking.select(None)

    def _follow_mouse(self) -> None:
        self._remark = ""
        if self._marking.selection and not isinstance(self._step, _Describing):
            self._go_on()
        self._apply_edit()

    def _go_on(self) -> None:
        """Take the selection as the next step of the command."""
        step, marking = self._step, self._marking
        if isinstance(step, _Linking):
            self._take_end(step)
        elif isinstance(step, _Joining) and marking.selection:
            if marking.picked != step.span:
                marking.add_selection_to(step.span)
                self._step = None
        elif isinstance(step, _Describing):
            self._step = None

    def _target_span(self) -> Span | None:
        span = self._marking.pick_meant()
        self._remark = "" if span else tr(_NO_SPAN)
        return span

    def _join(self) -> None:
        if isinstance(self._step, _Joining):
            self._go_on()
        elif span := self._target_span():
            self._step = _Joining(span)

    def _leave_out(self) -> None:
        self._step = None
        if not self._marking.leave_out_selection():
            self._remark = tr("Select some of the words of a span first.")

    def _mark_alike(self) -> None:
        self._step = None
        if not (span := self._target_span()):
            return
        if span.gaps:
            self._remark = tr("A span with gaps cannot be looked for elsewhere.")
        else:
            words, count = self._quoted(span), self._marking.mark_alike(span)
            self._remark = tr(_MARKED_ALIKE, span=words, label=span.label, count=count)

    def _link(self) -> None:
        if isinstance(self._step, _Linking):
            self._take_end(self._step)
            return
        # A span that was just marked may as well be the target, so it is not taken unasked.
        source = self._marking.pick_meant() if self._marking.selection else None
        first, *others = self.task.relations
        self._step = _Linking(source and source.bare, type=None if others else first.name)

    def _take_end(self, step: _Linking) -> None:
        span = self._marking.pick_meant() if self._marking.selection else None
        if span is None:
            self._remark = tr("There is no span here. A relation joins two spans.")
        elif step.source is None:
            step.source = span.bare
        elif span.bare != step.source:
            step.target = span.bare
        if step.source and step.target and step.type:
            [directed] = (each.directed for each in self.task.relations if each.name == step.type)
            self._marking.link(Link(step.source, step.target, step.type, directed))
            self._step = None

    def _choose_type(self, name: str) -> None:
        if isinstance(step := self._step, _Linking):
            step.type = name
            if step.target:
                self._marking.pick(step.target)
            if self._marking.selection:
                self._take_end(step)

    def _list_relations(self) -> None:
        self._step = None
        self._marking.pick_meant()
        self._show_relations()
        if self.relations.links:
            self.relations.rows.setFocus()
            self.relations.choose(self.relations.links[0])
        else:
            self._remark = tr("There are no relations here.")

    def _follow(self, link: Link) -> None:
        """Pick the relation's other end or, if neither is picked, its source."""
        picked = self._marking.picked
        self._marking.pick(link.target if picked and picked.bare == link.source else link.source)
        self._apply_edit(reveal=True)

    def _unlink(self, link: Link, *, reverse: bool = False) -> None:
        relations = self.relations
        position = relations.rows.currentRow()
        self._marking.unlink(link)
        if reverse:
            link = self._marking.link(link.flipped)
        self._show_relations()
        # The focus stays in the list, so that a second Delete does not remove the span.
        nearest = (
            relations.links[min(position, len(relations.links) - 1)] if relations.links else None
        )
        relations.choose(link if reverse else nearest)
        self._apply_edit(focus=False)

    def _describe(self) -> None:
        span = self._target_span()
        self._step = _Describing(span.bare) if span else None

    def _choose_attribute(self, name: str) -> None:
        span, field = self._marking.picked, self.attributes.fields[name]
        assert span
        self._step = _Describing(span.bare, name) if name in self._values else None
        if isinstance(field, QLineEdit):
            field.setFocus()
            field.selectAll()
        elif name not in self._values:
            self._marking.set_attribute(name, name not in dict(span.attributes))

    def _choose_value(self, value: str) -> None:
        if isinstance(self._step, _Describing) and self._step.attribute:
            self._marking.set_attribute(self._step.attribute, value)
        self._step = None

    def _edit_attribute(self, name: str, value: AttributeValue) -> None:
        field = self.attributes.fields[name]
        is_text = isinstance(field, QLineEdit)
        self._step = None
        self._marking.set_attribute(name, value)
        # Letters that follow the first are undone together with it.
        self.typed = is_text and self._typing_in is field
        self._apply_edit(focus=not is_text)
        self.typed, self._typing_in = False, field

    def _apply_edit(self, *, focus: bool = True, reveal: bool = False) -> None:
        """Take over what an action did to the marking."""
        marking, step = self._marking, self._step
        self._typing_in = None
        if focus and not self.canvas.hasFocus():
            self.setFocus()
        if isinstance(step, _Describing) and step.span != (marking.picked and marking.picked.bare):
            self._step = None
        edited = marking.spans != (self._value or ())
        if edited:
            self._value = marking.spans or None
        self._show()
        if reveal and marking.selection:
            start, end = marking.selection
            self.canvas.reveal(start if marking.moves_start else end - 1)
        if edited:
            self.changed.emit()

    def _is_picking(self) -> bool:
        """Whether a relation still lacks an end, so that letters jump to words."""
        return isinstance(self._step, _Linking) and not self._step.target

    def _present_menu(self) -> Choices | None:
        step = self._step
        if isinstance(step, _Linking):
            return self._types
        if isinstance(step, _Describing):
            return self._values[step.attribute] if step.attribute else self._attributes
        return None if step else self.choices

    def _show(self) -> None:
        marking, step = self._marking, self._step
        self.canvas.edits = step is None
        self.canvas.redraw()
        current = marking.picked.label if marking.picked else self._pen
        self.choices.set_checked([current] if current else [], nothing=self._value == ())
        # One stray key must not wipe out a page of spans.
        self.choices.nothing.setEnabled(not marking.spans)
        self.choices.setEnabled(step is None)
        values = dict(marking.picked.attributes) if marking.picked else {}
        if isinstance(step, _Linking):
            self._types.set_checked([step.type] if step.type else [])
        elif isinstance(step, _Describing) and step.attribute:
            self._values[step.attribute].set_checked([str(values.get(step.attribute, ""))])
        elif isinstance(step, _Describing):
            self._attributes.set_checked(values)
        shown = self._present_menu() or self.choices
        for menu in sorted(self._menus, key=lambda menu: menu is shown):
            menu.setVisible(menu is shown)
        self.attributes.show_span(marking.picked)
        self._show_relations()
        self.hint.setText(self._remark or self._next_step())

    def _show_relations(self) -> None:
        if not self.task.relations:
            return
        marking, step = self._marking, self._step
        if marking.picked:
            title, links = tr("Its relations"), marking.links_of(marking.picked)
        else:
            in_view = marking.links_within(*self.canvas.in_view())
            title, links = tr("Relations in view"), list(islice(in_view, _MAX_LINKS_IN_VIEW))
        self.relations.show_links(title, links, marking.text)
        if isinstance(step, _Linking) and step.source and step.target:
            self.canvas.show_links([Link(step.source, step.target, "?")])
        elif chosen := self.relations.current:
            self.canvas.show_links([chosen])
        else:
            self.canvas.show_links(links if marking.picked else ())

    def _quoted(self, span: Span) -> str:
        return shortened(span_words(span, self._marking.text), _MAX_QUOTE_LENGTH)

    def _next_step(self) -> str:
        if self._step:
            return self._next_step_of(self._step)
        if not self._marking.text:
            return tr("This item has no text to mark.")
        if self._marking.picked:
            return tr("Another label changes it. Drag a handle to resize it. Delete removes it.")
        if self._marking.selection:
            return tr("Now choose its label. Shift and an arrow key stretch the selection.")
        if self._pen:
            return tr(_PEN, label=self._pen)
        return tr("Select words by dragging, by arrow keys or by typing. Then choose a label.")

    def _next_step_of(self, step: _Linking | _Joining | _Describing) -> str:
        if isinstance(step, _Joining):
            return tr(_ASK_WORDS, span=self._quoted(step.span))
        if isinstance(step, _Describing):
            template = _ASK_VALUE if step.attribute else _ASK_ATTRIBUTE
            return tr(template, attribute=step.attribute, span=self._quoted(step.span))
        if step.source is None:
            return tr(_ASK_SOURCE)
        if step.target is None:
            return tr(_ASK_TARGET, source=self._quoted(step.source))
        return tr(_ASK_TYPE, source=self._quoted(step.source), target=self._quoted(step.target))
