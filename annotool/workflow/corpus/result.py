"""Corpus statistics."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from annotool.model.collocation import SORTS, PairQuery
from annotool.model.estimate import Estimate
from annotool.model.messages import Notice, counted
from annotool.model.selection import Selection
from annotool.reports.blocks import Block, Cell, Chart, Figure, Figures, Section, Series, Table
from annotool.reports.result import Result, json_data

_WORDS_IN_BRIEF = 8
_CAUTION = "Among many words, some stand out by chance: read the items before changing a guideline."

COLLOCATIONS = "Collocations"

_OF_TOKENS = {
    "entropy": ("Entropy", "bits a token"),
    "perplexity": ("Perplexity", "of single tokens"),
    "conditional_entropy": ("Conditional entropy", "bits, given the token before"),
    "mutual_information": ("Mutual information", "bits, between neighbours"),
}
_OF_LABELS = {
    "label_entropy": ("Label entropy", "bits a label"),
    "label_perplexity": ("Label perplexity", "the effective number of labels"),
}


@dataclass(frozen=True)
class Collocation:
    words: tuple[str, str]
    count: int
    t: float
    mi: float
    dice: float
    logdice: float


@dataclass(frozen=True)
class Collocations:
    # With the defaults that were used.
    query: PairQuery
    pairs: Sequence[Collocation]
    # How many pairs met the query, of which these are the top.
    found: int

    @property
    def caption(self) -> str:
        query = self.query
        within = "next to each other" if query.window == 1 else f"within {query.window} words"
        parts = [
            f"with {query.node!r} on either side" if query.node else "",
            f"tagged {' or '.join(query.patterns)}" if query.patterns else "",
            within,
            f"seen at least {counted(query.min_count or 1, 'time')}",
        ]
        which = ", ".join(filter(None, parts))
        if not self.pairs:
            return f"There are no pairs {which}."
        top = f"The top {len(self.pairs):,} of " if len(self.pairs) < self.found else ""
        return f"{top}{counted(self.found, 'pair')} {which}, by {SORTS[query.sort]}."

    def table(self) -> Table:
        rows = [
            [" ".join(pair.words), *(getattr(pair, score) for score in SORTS)]
            for pair in self.pairs
        ]
        columns = ["Pair", *SORTS.values()]
        return Table("Pairs of words", columns, rows, self.caption, decimals=2, whole=True)


@dataclass(frozen=True)
class Context:
    """One use of a pair, in the text's own spelling."""

    index: int
    item: str
    before: str
    pair: str
    after: str


def context_table(words: Sequence[str], contexts: Sequence[Context]) -> Table:
    rows = [[use.item, use.before, use.pair, use.after] for use in contexts]
    return Table(f"{' '.join(words)!r} in context", ["Item", "Before", "Pair", "After"], rows)


@dataclass(frozen=True)
class LabelInformation:
    """How much one thing, such as the annotator or a field, tells of the label. In bits."""

    given: str
    entropy: float
    conditional_entropy: float
    mutual_information: float
    n: int


@dataclass(frozen=True)
class Keyword:
    word: str
    # How many items use it: in the group, and among the others.
    inside: int
    outside: int
    g2: float
    selection: Selection = field(repr=False, compare=False)


@dataclass(frozen=True)
class TellingWords:
    """The words that set the items with one label, or the disputed items, apart."""

    # None for the disputed items.
    label: str | None
    items: int
    other_items: int
    words: Sequence[Keyword]
    selection: Selection = field(repr=False, compare=False)

    def to_json(self) -> dict[str, Any]:
        return {
            "label": self.label,
            "items": self.items,
            "other_items": self.other_items,
            "words": [
                {"word": word.word, "inside": word.inside, "outside": word.outside, "g2": word.g2}
                for word in self.words
            ],
        }

    def rows(self) -> list[list[Any]]:
        return [
            [
                Cell(word.word, word.selection),
                word.inside,
                100 * word.inside / self.items,
                100 * word.outside / self.other_items,
                word.g2,
            ]
            for word in self.words
        ]


def information_table(rows: Sequence[LabelInformation]) -> Table:
    return Table(
        "What tells the label",
        ["Given", "Entropy", "Conditional entropy", "Mutual information", "n"],
        [[r.given, r.entropy, r.conditional_entropy, r.mutual_information, r.n] for r in rows],
        "In bits, from the frequencies as observed, which overstate the mutual information "
        "where each value has few labels.",
    )


def brief_table(groups: Sequence[TellingWords]) -> Table:
    rows: list[list[str | Cell]] = [
        [
            "(disputed)" if group.label is None else group.label,
            Cell(group.items, group.selection),
            ", ".join(word.word for word in group.words[:_WORDS_IN_BRIEF]) or "(none stands out)",
        ]
        for group in groups
    ]
    return Table("Telling words", ["Label", "Items", "Words"], rows)


def words_by_label_table(groups: Sequence[TellingWords]) -> Table:
    return Table(
        "Words tied to each label",
        ["Label", "Word", "Items", "% of the label's items", "% of the others", "Log-likelihood"],
        [[group.label, *row] for group in groups for row in group.rows()],
        f"An item has a label if most of its answers do. {_CAUTION}",
        decimals=1,
    )


def disagreement_table(group: TellingWords) -> Table:
    return Table(
        "Words tied to disagreement",
        ["Word", "Items", "% of the disputed", "% of the others", "Log-likelihood"],
        group.rows(),
        f"The {group.items:,} items with the most disagreement, against the other "
        f"{group.other_items:,} with several answers. {_CAUTION}",
        decimals=1,
    )


@dataclass(frozen=True)
class ModelResult(Result):
    source: str
    counts: Mapping[str, int]
    # `cross_entropy` and `perplexity`.
    measures: Mapping[str, Estimate]
    log_base: str
    notices: Sequence[Notice]

    @property
    def title(self) -> str:
        return f"Language model scores in {self.source}"

    def sections(self) -> Sequence[Section]:
        wording = {
            "perplexity": ("Perplexity", "2 to the power of the cross-entropy"),
            "cross_entropy": ("Cross-entropy", "bits a token"),
        }
        figures = [
            *(
                Figure(wording[name][0], value, wording[name][1])
                for name, value in self.measures.items()
            ),
            Figure("Tokens", self.counts["tokens"], f"read as logarithms to base {self.log_base}"),
        ]
        return [Section("Perplexity", lambda: [Figures(figures)])]

    def to_json(self) -> dict[str, Any]:
        return {
            "counts": dict(self.counts),
            "measures": json_data(self.measures),
            "log_base": self.log_base,
            "notices": [notice.to_json() for notice in self.notices],
        }


@dataclass(frozen=True)
class CorpusResult(Result):
    source: str
    # `items`, `tokens` and `types`.
    counts: Mapping[str, int]
    measures: Mapping[str, Estimate]
    frequent_words: Mapping[str, int]
    pairs: Collocations
    label_information: Sequence[LabelInformation]
    words_by_label: Sequence[TellingWords]
    disagreement: TellingWords | None
    notices: Sequence[Notice]
    # The uses of any pair of words, under this result's window and patterns.
    contexts: Callable[[str, str], Sequence[Context]] = field(repr=False)
    items_with: Callable[[str], Selection] = field(repr=False)
    # A pair whose contexts were asked for.
    in_context: tuple[str, str] | None = None

    @property
    def collocations(self) -> Sequence[Collocation]:
        return self.pairs.pairs

    @property
    def title(self) -> str:
        return f"Corpus statistics of {self.source}"

    def sections(self) -> Sequence[Section]:
        sections = []
        if self.counts["tokens"]:
            sections.append(Section("Words", self._words))
            sections.append(Section(COLLOCATIONS, lambda: [self.pairs.table()]))
        if words := self.in_context:
            sections.append(
                Section("In context", lambda: [context_table(words, self.contexts(*words))])
            )
        if self.measures.keys() & _OF_LABELS.keys():
            sections.append(Section("Labels", self._labels))
        if by_label := self.words_by_label:
            table = words_by_label_table
            sections.append(Section("Words by label", lambda: [table(by_label)], detailed=True))
        if disputed := self.disagreement:
            blocks = [disagreement_table(disputed)]
            sections.append(Section("Disagreement", lambda: blocks, detailed=True))
        return sections

    def to_json(self) -> dict[str, Any]:
        uses = self.contexts(*self.in_context) if self.in_context else ()
        return {
            "counts": dict(self.counts),
            "measures": json_data(self.measures),
            "frequent_words": dict(self.frequent_words),
            "query": asdict(self.pairs.query),
            "collocations": [asdict(p) | {"words": list(p.words)} for p in self.collocations],
            "contexts": list(map(asdict, uses)),
            "label_information": list(map(asdict, self.label_information)),
            "words_by_label": [group.to_json() for group in self.words_by_label],
            "disagreement": self.disagreement and self.disagreement.to_json(),
            "notices": [notice.to_json() for notice in self.notices],
        }

    def _words(self) -> list[Block]:
        sizes = [
            Figure("Items", self.counts["items"]),
            Figure("Tokens", self.counts["tokens"]),
            Figure("Types", self.counts["types"], "distinct tokens"),
        ]
        words, counts = list(self.frequent_words), list(self.frequent_words.values())
        bars = Series("Uses", words, counts, select=lambda n: self.items_with(words[n]))
        return [
            Figures([*sizes, *self._figures(_OF_TOKENS)]),
            Chart("Most frequent words", "bars", "Word", "Uses", [bars]),
        ]

    def _labels(self) -> list[Block]:
        groups = [*self.words_by_label, *filter(None, [self.disagreement])]
        return [
            Figures(self._figures(_OF_LABELS)),
            *([brief_table(groups)] if groups else []),
            *([information_table(self.label_information)] if self.label_information else []),
        ]

    def _figures(self, wording: Mapping[str, tuple[str, str]]) -> list[Figure]:
        shown = {name: words for name, words in wording.items() if name in self.measures}
        return [Figure(title, self.measures[name], unit) for name, (title, unit) in shown.items()]
