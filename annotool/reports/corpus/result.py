"""The statistics of some texts and their labels."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from annotool.model.estimate import Estimate, Notice
from annotool.model.selection import Selection
from annotool.reports.blocks import Block, Chart, Figure, Figures, Section, Series
from annotool.reports.corpus import labels
from annotool.reports.corpus.collocations import Collocation, Collocations, Context, context_table
from annotool.reports.corpus.labels import LabelInformation, TellingWords
from annotool.reports.result import Result, json_data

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
            table = labels.words_by_label_table
            sections.append(Section("Words by label", lambda: [table(by_label)], detailed=True))
        if disputed := self.disagreement:
            blocks = [labels.disagreement_table(disputed)]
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
            *([labels.brief_table(groups)] if groups else []),
            *([labels.information_table(self.label_information)] if self.label_information else []),
        ]

    def _figures(self, wording: Mapping[str, tuple[str, str]]) -> list[Figure]:
        shown = {name: words for name, words in wording.items() if name in self.measures}
        return [Figure(title, self.measures[name], unit) for name, (title, unit) in shown.items()]
