"""The results of describing a corpus, and how they show."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, field
from typing import Any

from annotool.model.collocation import SORTS, Collocation, Collocations, Context
from annotool.model.estimate import Estimate
from annotool.model.messages import Notice
from annotool.model.selection import Selection
from annotool.model.serialising import json_keys
from annotool.reports.blocks import Block, Cell, Chart, Figure, Figures, Section, Series, Table
from annotool.reports.result import Result
from annotool.workflow.corpus.labels import KeywordGroup, LabelInformation
from annotool.workflow.corpus.texts import Corpus

_WORDS_IN_BRIEF = 8
_CAUTION = "On average, at most one listed word in twenty is there by chance."

COLLOCATIONS = "Collocations"

_OF_TOKENS = {
    "entropy": ("Entropy", "bits per token"),
    "perplexity": ("Perplexity", "of single tokens"),
    "conditional_entropy": ("Conditional entropy", "bits, given the token before"),
    "mutual_information": ("Mutual information", "bits, between neighbours"),
    "shuffled_mutual_information": ("The same, shuffled", "bits, with the words in random order"),
}
_OF_LABELS = {
    "label_entropy": ("Label entropy", "bits per label"),
    "label_perplexity": ("Label perplexity", "the effective number of labels"),
}


def collocations_table(found: Collocations) -> Table:
    rows = [
        [" ".join(pair.words), *(getattr(pair, score) for score in SORTS)] for pair in found.pairs
    ]
    columns = ["Pair", *SORTS.values()]
    return Table("Pairs of words", columns, rows, found.caption, decimals=2, whole=True)


def context_table(words: Sequence[str], contexts: Sequence[Context]) -> Table:
    rows = [[use.item, use.before, use.pair, use.after] for use in contexts]
    return Table(f"{' '.join(words)!r} in context", ["Item", "Before", "Pair", "After"], rows)


def _keyword_rows(group: KeywordGroup) -> list[list[Any]]:
    return [
        [
            Cell(word.word, word.selection),
            word.inside,
            100 * word.inside / group.items,
            100 * word.outside / group.other_items,
            word.g2,
        ]
        for word in group.words
    ]


def information_table(rows: Sequence[LabelInformation]) -> Table:
    return Table(
        "What tells the label",
        ["Given", "Entropy", "Conditional entropy", "Mutual information", "Shuffled", "n"],
        [list(astuple(row)) for row in rows],
        "In bits. Shuffled is the mutual information that chance alone gives: only what lies "
        "above it tells of the label.",
    )


def brief_table(groups: Sequence[KeywordGroup]) -> Table:
    rows: list[list[str | Cell]] = [
        [
            "(disputed)" if group.label is None else group.label,
            Cell(group.items, group.selection),
            ", ".join(word.word for word in group.words[:_WORDS_IN_BRIEF]) or "(none stands out)",
        ]
        for group in groups
    ]
    return Table("Keywords", ["Label", "Items", "Words"], rows)


def words_by_label_table(groups: Sequence[KeywordGroup]) -> Table:
    return Table(
        "Words tied to each label",
        ["Label", "Word", "Items", "% of the label's items", "% of the others", "Log-likelihood"],
        [[group.label, *row] for group in groups for row in _keyword_rows(group)],
        f"An item has a label if most of its answers do. {_CAUTION}",
        decimals=1,
    )


def disagreement_table(group: KeywordGroup) -> Table:
    return Table(
        "Words tied to disagreement",
        ["Word", "Items", "% of the disputed", "% of the others", "Log-likelihood"],
        _keyword_rows(group),
        f"The {group.items:,} items with the most disagreement, against the other "
        f"{group.other_items:,} with several answers. {_CAUTION}",
        decimals=1,
    )


@json_keys("counts", "measures", "log_base", "notices")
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
            "cross_entropy": ("Cross-entropy", "bits per token"),
        }
        figures = [
            *(
                Figure(wording[name][0], value, wording[name][1])
                for name, value in self.measures.items()
            ),
            Figure("Tokens", self.counts["tokens"], f"read as logarithms to base {self.log_base}"),
        ]
        return [Section("Perplexity", [Figures(figures)])]


@json_keys(
    "counts",
    "measures",
    "frequent_words",
    "collocations",
    "label_information",
    "words_by_label",
    "disagreement",
    "notices",
    query="pairs.query",
    contexts="uses",
)
@dataclass(frozen=True)
class CorpusResult(Result):
    source: str
    # `items`, `tokens` and `types`.
    counts: Mapping[str, int]
    measures: Mapping[str, Estimate]
    frequent_words: Mapping[str, int]
    pairs: Collocations
    label_information: Sequence[LabelInformation]
    words_by_label: Sequence[KeywordGroup]
    disagreement: KeywordGroup | None
    notices: Sequence[Notice]
    corpus: Corpus = field(repr=False, compare=False)
    # A pair whose contexts were asked for.
    in_context: tuple[str, str] | None = None

    @property
    def collocations(self) -> Sequence[Collocation]:
        return self.pairs.pairs

    @property
    def uses(self) -> Sequence[Context]:
        """Of the pair whose contexts were asked for."""
        return self.contexts(*self.in_context) if self.in_context else ()

    def contexts(self, first: str, second: str) -> Sequence[Context]:
        """The uses of any pair of words, under this result's window and patterns."""
        return self.corpus.contexts(self.pairs.query, first, second)

    @property
    def title(self) -> str:
        return f"Corpus statistics of {self.source}"

    def sections(self) -> Sequence[Section]:
        sections = []
        if self.counts["tokens"]:
            sections.append(Section("Words", self._words))
            sections.append(Section(COLLOCATIONS, [collocations_table(self.pairs)]))
        if self.in_context:
            sections.append(Section("In context", [context_table(self.in_context, self.uses)]))
        if self.measures.keys() & _OF_LABELS.keys():
            sections.append(Section("Labels", self._labels))
        if self.words_by_label:
            table = words_by_label_table(self.words_by_label)
            sections.append(Section("Words by label", [table], detailed=True))
        if self.disagreement:
            table = disagreement_table(self.disagreement)
            sections.append(Section("Disagreement", [table], detailed=True))
        return sections

    def _items_with_frequent_word(self, position: int) -> Selection:
        return self.corpus.items_with(list(self.frequent_words)[position])

    def _words(self) -> list[Block]:
        sizes = [
            Figure("Items", self.counts["items"]),
            Figure("Tokens", self.counts["tokens"]),
            Figure("Types", self.counts["types"], "distinct tokens"),
        ]
        words, counts = list(self.frequent_words), list(self.frequent_words.values())
        bars = Series("Uses", words, counts, select=self._items_with_frequent_word)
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
