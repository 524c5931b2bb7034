"""Whether a table holds preferences, which of its columns are what, and what a winner cell means.

A pairwise table has one row per comparison, with the candidates side by side. A ranking table has
one row per candidate.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import polars as pl

from annotool.formats.candidates import FIRST_WINS, SECOND_WINS, TIE, ranks
from annotool.formats.cell_parsing import number_in
from annotool.formats.options import ReadOptions
from annotool.formats.spelling import spelling_key
from annotool.formats.tables import names
from annotool.formats.tables.profiles import Profile
from annotool.formats.tables.table import Table
from annotool.kinds import KINDS
from annotool.model.errors import InputError
from annotool.model.messages import Choice, Message, Notice, listed
from annotool.model.preferences import CANDIDATES, SYSTEMS, entries_in

PREFERENCE_OPTIONS = ("candidate_columns", "system_names", "winners")
PROMPTS = ("prompt", "instruction", "question", *names.TEXT, *names.MAYBE_TEXT)
OUTPUTS = (
    *names.CANDIDATE,
    *("hypothesis", "hyp", "prediction", "generation", "answer", "mt", *names.WRITTEN_ANSWER),
)

_SYSTEM = ("system", "model", "sys", "generator", "systemname", "modelname", "systemid", "modelid")
_BOTH_SYSTEMS = (SYSTEMS, "models", "cmpkey", "matchup")
_BETWEEN_SYSTEMS = (" vs. ", " vs ", "_vs_", "-vs-", "|", ",", ";", "_")
_WINNER = frozenset({"winner", "preference", "preferred", "better"})
_RANK = ("rank", "ranking", "place")
_SCORE = ("score", "reward", "rating", "probability", "logprob")
_PLACES = {"left": "a", "right": "b", "first": "a", "second": "b"}
_TIES = frozenset(
    {"tie", "tied", "tiebothbad", "bothbad", "bothgood", "draw", "equal", "same", "both", "neither"}
    | {"nopreference", "="}
)
_ONE_HOT = (("winner", "model", "a"), ("winner", "model", "b"), ("winner", "tie"))


@dataclass(frozen=True)
class PreferenceColumns:
    table: Table
    # The candidates' texts and their systems: one column for each, or one with a list of them.
    texts: tuple[str, ...] = ()
    systems: tuple[str, ...] = ()
    # Each row is one candidate, and `answers` has its rank or score.
    row_per_candidate: bool = False
    # Several are one column per annotator, unless there is an `annotator` column.
    answers: tuple[str, ...] = ()
    ids: tuple[str, ...] = ()
    text: str | None = None
    annotator: str | None = None
    task: str | None = None
    round: str | None = None
    ignored: tuple[str, ...] = ()

    @property
    def used(self) -> set[str]:
        single = (self.text, self.annotator, self.task, self.round)
        return {*self.texts, *self.systems, *self.answers, *self.ids, *filter(None, single)}


def has_candidates(table: Table) -> bool:
    """Whether the table could be read as candidates, if someone says so."""
    return bool(_side_by_side(table, names.CANDIDATE) or _side_by_side(table, _SYSTEM))


def find_columns(table: Table, options: ReadOptions) -> PreferenceColumns | None:
    """None unless plain column names or the options say that the table holds preferences."""
    is_stated = ranks(KINDS.get(options.kind or "")) or options.as_ == "outputs"
    is_stated |= not options.given().keys().isdisjoint(PREFERENCE_OPTIONS)
    if options.kind and not ranks(KINDS.get(options.kind)):
        options.refuse(PREFERENCE_OPTIONS, f"a {options.kind} task")
        return None
    is_own_export = {"item", "label", "kind"} <= {*table.header} or not len(table)
    if is_own_export or not (is_stated or _looks_compared(table, options)):
        return None
    table = _with_one_winner_column(table)
    ignored = tuple(table.columns(options.ignore_columns))
    found = _candidates(replace(table, frame=table.frame.drop(ignored)), options)
    if not (is_stated or found.texts or found.systems):
        return None
    found = _with_roles(replace(found, table=table, ignored=ignored), options)
    if is_stated:
        is_prompts = not (found.texts or found.systems or found.answers)
        return None if is_prompts else found
    if found.row_per_candidate:
        is_ranked = [names.key(name) in _RANK for name in found.answers] == [True]
        return found if is_ranked and found.annotator and (found.ids or found.text) else None
    return found if found.answers and all(map(_names_winner, found.answers)) else None


def _looks_compared(table: Table, options: ReadOptions) -> bool:
    """Whether a column names a winner or a rank, and no option asks for plain labels."""
    if options.labels or options.level or options.shape or options.raters_in_rows:
        return False
    answers = options.label_columns or table.header
    is_named = any(_names_winner(name) or names.key(name) in _RANK for name in answers)
    return is_named and table.has_header and options.as_ != "items"


def _names_winner(column: str) -> bool:
    words = set(names.words(column))
    return bool(words & _WINNER) and not words & {"reason", "confidence", "explanation", "comment"}


def _with_one_winner_column(table: Table) -> Table:
    """In place of three columns of ones and zeros, as the Chatbot Arena's data sets have."""
    by_words = {tuple(names.words(name)): name for name in table.header}
    if not all(words in by_words for words in _ONE_HOT) or "winner" in table.header:
        return table
    columns = [by_words[words] for words in _ONE_HOT]
    marks = [
        pl.when(pl.col(name).is_in(["1", "1.0", "true", "True"])).then(pl.lit(word))
        for name, word in zip(columns, ("a", "b", "tie"), strict=True)
    ]
    winner = pl.concat_str(marks, separator=" and ", ignore_nulls=True).replace("", None)
    return replace(table, frame=table.frame.with_columns(winner=winner).drop(columns))


def _place_of(column: str) -> tuple[str, str]:
    """
    >>> _place_of("Response 2"), _place_of("model_a_name"), _place_of("left_output")
    (('response', '2'), ('model', 'a'), ('output', 'a'))
    """
    words = [word for word in names.words(column) if word not in ("name", "id", "text")]
    places = [w for w in words if w in _PLACES or w.isdigit() or re.fullmatch("[a-o]", w)]
    if len(places) != 1:
        return "", ""
    return "".join(word for word in words if word != places[0]), _PLACES.get(places[0], places[0])


def _side_by_side(table: Table, stems: Iterable[str]) -> tuple[str, ...]:
    """The numbered or lettered columns of the first of these stems that has several."""
    places = {name: _place_of(name) for name in table.header}
    for stem in stems:
        own = {place: name for name, (head, place) in places.items() if head == stem}
        if len(own) > 1:
            return tuple(own[place] for place in sorted(own, key=lambda place: place.zfill(3)))
    return ()


def _candidates(table: Table, options: ReadOptions) -> PreferenceColumns:
    def are_texts(columns: Sequence[str]) -> bool:
        return any(Profile(table.frame[name]).is_text for name in columns)

    texts = _side_by_side(table, names.CANDIDATE)
    others = _side_by_side(table, (*OUTPUTS, "conversation", ""))
    systems = _side_by_side(table, _SYSTEM)
    if systems and not texts and Profile(table.frame[systems[0]]).is_prose:
        texts, systems = systems, ()
    texts = texts or (others if are_texts(others) else ()) or (*table.find_all([CANDIDATES])[:1],)
    systems = systems or (*table.find_all(_BOTH_SYSTEMS)[:1],)
    if options.candidate_columns is not None:
        texts = tuple(table.columns(options.candidate_columns))
    if options.system_names is not None:
        systems = tuple(table.columns(options.system_names))
    if texts[1:] or systems[1:] or any(_holds_lists(table, name) for name in (*texts, *systems)):
        return PreferenceColumns(table, texts, systems)
    if systems := systems or (*table.find_all(_SYSTEM)[:1],):
        texts = texts or (*table.find_all(OUTPUTS)[:1],)
    return PreferenceColumns(table, texts, systems, row_per_candidate=bool(systems or texts))


def _holds_lists(table: Table, column: str) -> bool:
    top = table.frame[column].drop_nulls().head(1)
    return names.key(column) in _BOTH_SYSTEMS or any(map(entries_in, top))


def _with_roles(found: PreferenceColumns, options: ReadOptions) -> PreferenceColumns:
    table = found.table
    stated = tuple(table.columns(options.label_columns or ()))

    def free(columns: Iterable[str]) -> list[str]:
        return [name for name in columns if name not in {*found.used, *found.ignored, *stated}]

    def role(given: str | None, usual: Iterable[str]) -> str | None:
        if given is not None:
            return table.column(given) if given else None
        return next(iter(free(table.find_all(usual))), None)

    people = (*names.ANNOTATOR, *names.MAYBE_ANNOTATOR)
    found = replace(found, annotator=role(options.annotator_column, people))
    found = replace(found, task=role(options.task_column, ("criterion", "aspect", "dimension")))
    if options.item_column is None:
        ids = ("srcid", "sourceid", "segid", "promptid", "queryid")
        usual = [name for name in names.ITEM if name not in ("task", "taskname", "subject", "doc")]
        found = replace(found, ids=(*free(table.find_all((*usual, *ids)))[:1],))
    else:
        found = replace(found, ids=tuple(table.listed(options.item_column)))
    found = replace(found, text=role(options.text_column, PROMPTS))
    if options.as_ in ("items", "outputs") or options.label_columns is not None:
        answers = list(stated)
    elif found.row_per_candidate:
        answers = free(table.find_all((*_RANK, *_SCORE)))[:1]
    else:
        rest = free(table.header)
        answers = list(filter(_names_winner, rest))
        if not found.annotator:
            answers = answers or [name for name in rest if names.is_annotator_like(name)]
        answers = answers or free(table.find_all((*names.LABEL, "vote", "verdict", *_RANK)))[:1]
        _refuse_rivals(table, answers)
    return replace(found, answers=tuple(answers), round=role(None, names.DETAILS["round"]))


def _refuse_rivals(table: Table, answers: Sequence[str]) -> None:
    """`winner` and `gpt4_winner` may be two annotators, or two questions, or gold and system."""
    if len(answers) < 2 or all(map(names.is_plainly_annotator, answers)):
        return
    raise InputError(
        "several_winner_columns",
        "Which of {columns} holds the answers? Give {option.label_columns}.",
        columns=listed(answers),
        file=table.name,
        choices=[
            Choice(Message("columns", "{names}:", names=listed(own)), {"label_columns": own})
            for own in (*((name,) for name in answers), tuple(answers))
        ],
    )


def is_lower_better(table: Table, column: str) -> bool:
    """Whether a ranking table's numbers are ranks, and not scores."""
    words = set(names.words(column))
    if words.isdisjoint(_RANK) == words.isdisjoint(_SCORE):
        cause = Message(
            "rank_or_score",
            "Call the column {column!r} 'rank' if the lowest number is the best, or 'score' if "
            "the highest is.",
            column=column,
        )
        raise table.error(cause)
    return words.isdisjoint(_SCORE)


def lists_in(table: Table, columns: Sequence[str]) -> list[tuple[str, ...]]:
    """Each row's candidates or systems. An empty cell is an empty text."""
    if len(columns) != 1:
        return table.frame.select(columns).fill_null("").rows() if columns else [()] * len(table)
    cells = table.cells(columns[0])
    distinct = set(filter(None, cells))
    lists = {cell: tuple(entries_in(cell)) for cell in distinct}
    if not all(lists.values()):
        fitting = (s for s in _BETWEEN_SYSTEMS if all(cell.count(s) == 1 for cell in distinct))
        if (separator := next(fitting, None)) is None:
            cause = Message(
                "not_two_systems",
                "The column {column!r} holds neither lists, nor two names with one separator "
                "between them. Leave it out with {option.ignore_columns}.",
                column=columns[0],
            )
            raise table.error(cause)
        lists = {cell: tuple(map(str.strip, cell.split(separator))) for cell in distinct}
    return [lists[cell] if cell else () for cell in cells]


def winner_words(
    found: PreferenceColumns, systems: Sequence[tuple[str, ...]], options: ReadOptions
) -> tuple[dict[str, str], list[Notice]]:
    """The verdict that each cell stands for. Systems' names and rankings stand for themselves."""
    table = found.table
    cells = pl.concat([table.frame[name].alias("") for name in found.answers]).drop_nulls().unique()
    marks = set(map(spelling_key, options.missing or ()))
    words = {cell: "" for cell in cells if not cell.strip() or spelling_key(cell) in marks}
    rest = sorted(set(cells) - words.keys())
    if options.winners:
        return words | _stated_words(rest, options.winners), []
    words |= {cell: TIE for cell in rest if names.key(cell) in _TIES}
    rest = [cell for cell in rest if cell not in words]
    if options.winners == () or not rest:
        return words, []
    places = [_place_of(name)[1] for name in (found.texts[1:] and found.texts) or found.systems]
    sides = {cell: _side_named(cell, found, places) for cell in rest}
    known = {name for own in set(systems) for name in own}
    if all(cell.strip() in known for cell in rest):
        if any(sides.values()) and len(known) == 2 and len(set(systems)) > 1:
            raise _which_side(table, [_SAME_NAMES, _as_sides(rest)], rest)
        return words, []
    numbers = {number_in(cell): cell for cell in rest}
    if None in numbers:
        return words | {cell: side for cell, side in sides.items() if side}, []
    is_numbered = places[:2] == ["1", "2"]
    if numbers.keys() <= {1, 2} and places[:1] != ["0"] and (is_numbered or len(numbers) == 2):
        return words | {cell: (FIRST_WINS, SECOND_WINS)[n == 2] for n, cell in numbers.items()}, []
    if numbers.keys() == {0, 1, 2} and is_numbered:
        notice = Notice(
            "zero_is_tie",
            "1 and 2 were read as the winner's number, and 0 as a tie. If they mean something "
            "else, give {option.winners}.",
        )
        return words | {numbers[1]: FIRST_WINS, numbers[2]: SECOND_WINS, numbers[0]: TIE}, [notice]
    codes = [numbers[n] for n in sorted(numbers, key=lambda n: n or 0)]
    orders: dict[int, list[tuple[int, ...]]]
    orders = {2: [(0, 1), (1, 0)], 3: [(0, 1, 2), (1, 2, 0), (0, 2, 1), (2, 0, 1)]}
    choices = [_as_sides([codes[n] for n in order]) for order in orders.get(len(codes), [])]
    raise _which_side(table, choices, codes)


_SAME_NAMES = Choice(Message("winner_names", "The cells name the systems:"), {"winners": ()})


def _side_named(cell: str, found: PreferenceColumns, places: Sequence[str]) -> str | None:
    """As "b", "right", "model_b" and "Response 2" name the second. Bare numbers are in doubt."""
    for columns in (found.texts, found.systems):
        if len(columns) == 2 and names.key(cell) in (keys := list(map(names.key, columns))):
            return (FIRST_WINS, SECOND_WINS)[keys.index(names.key(cell))]
    stem, place = _place_of(re.sub(r"(?i)\b(is better|better|wins)\b", "", cell))
    if stem not in ("", *_SYSTEM, *OUTPUTS) or set(cell) & set("<>="):
        return None
    numbers = ("0", "1") if places[:1] == ["0"] else ("1", "2")
    sides = dict(zip(("a", "b", *numbers), (FIRST_WINS, SECOND_WINS) * 2, strict=True))
    return sides.get(place)


def _stated_words(cells: Sequence[str], winners: Sequence[str]) -> dict[str, str]:
    if len(set(map(spelling_key, winners))) < max(len(winners), 2):
        raise InputError(
            "bad_winners",
            "{option.winners} takes different cells for: the first wins, the second wins, and "
            "then any ties.",
        )
    verdicts = (FIRST_WINS, SECOND_WINS, *[TIE] * len(winners))
    meaning = dict(zip(map(spelling_key, winners), verdicts, strict=False))
    return {cell: meaning[key] for cell in cells if (key := spelling_key(cell)) in meaning}


def _as_sides(cells: Sequence[str]) -> Choice:
    template = "{first!r} means that the first wins, and {second!r} the second"
    parts = dict(zip(("first", "second", "tie"), (*cells, "", ""), strict=False))
    if len(cells) > 2:
        summary = Message("winner_codes", template + "; {tie!r} is a tie:", **parts)
    else:
        summary = Message("winner_codes", template + ":", **parts)
    return Choice(summary, {"winners": tuple(cells)})


def _which_side(table: Table, choices: Sequence[Choice], cells: Sequence[str]) -> InputError:
    return InputError(
        "unclear_winners",
        "The table does not say what {cells} mean. Give {option.winners}: the first wins, the "
        "second wins, and then any ties.",
        cells=listed(cells),
        file=table.name,
        choices=choices,
    )
