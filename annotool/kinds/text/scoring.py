"""Scoring written answers. A gold value is a text, several texts, or a text with alternatives."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein

from annotool.kinds.scoring import (
    NO_PREDICTION,
    ROUGE_ASCII,
    Alignment,
    Comparison,
    Scoring,
    ScoringInput,
)
from annotool.model.arrays import FloatArray, whole_numbers
from annotool.model.errors import InputError
from annotool.model.items import Item
from annotool.model.task import Task
from annotool.model.typed_text import evenly_spaced
from annotool.model.values import Value
from annotool.stats.item_statistics import ItemStatistics, undefined_statistics
from annotool.stats.scoring.error_rates import EDITS, cer_statistics, wer_statistics
from annotool.stats.scoring.rouge import Rouge
from annotool.stats.scoring.translation import (
    BLEU_COUNTS,
    bleu_statistics,
    brevity_penalty,
    chrf_statistics,
)
from annotool.stats.text.edits import Alternatives, words
from annotool.stats.text.scripts import Script, characters_apart, script_of, without_gaps
from annotool.stats.text.tokens import Splitter, any_script, ascii_only

_ROUGES = ("rouge1", "rouge2", "rougeL", "rougeLsum")
_ERROR_RATES = ("wer", "cer")
_MEASURES = ("chrf", "bleu", *_ERROR_RATES, *_ROUGES)
_ROUGE_PARTS = tuple(f"{name}_{part}" for name in _ROUGES for part in ("precision", "recall"))
_SHORTEST_STEMMED = 4
_ROWS_TO_JUDGE = 500
_BLEU_TOKENS = {Script.CHINESE: "zh", Script.UNSPACED: "char"}


class TextComparison(Comparison):
    @property
    def measures(self) -> Sequence[str]:
        return _MEASURES

    @property
    def headline(self) -> Sequence[str]:
        usual = ("chrf", "bleu", "wer", "cer", "rouge1", "rouge2", "rougeL")
        lead = "cer" if self._unspaced else "wer" if self.options.speech else usual[0]
        return tuple(dict.fromkeys([lead, *usual]))

    def family(self, measure: str) -> str:
        if measure == "wil" and not self.system.answered.all():
            return measure
        return "wer" if measure in ("mer", "wil") else measure.partition("_")[0]

    def compute(self, family: str) -> ItemStatistics:
        predicted, references, missing = self._predicted, self._references, ~self.system.answered
        if family == "wil":
            return undefined_statistics([family], "some items have no prediction", len(self.gold))
        if family == "wer":
            return wer_statistics(*self._respaced(characters_apart))
        if family == "cer":
            return cer_statistics(*self._respaced(without_gaps))
        if family == "bleu":
            return bleu_statistics(predicted, references, self._bleu_tokens, missing)
        if family in _ROUGES:
            return self._rouge.statistics(family)
        return chrf_statistics(predicted, references, family, missing)

    def settings(self, measures: Sequence[str]) -> Mapping[str, object]:
        options, rouge = self.options, any(name.startswith("rouge") for name in measures)
        rouge_tokens = ROUGE_ASCII if options.tokenize == ROUGE_ASCII else "any-script"
        stemmer = ",porter" if options.stem else ""
        return {
            "refs": len(self._references),
            "case": "lc" if options.lowercase else "mixed",
            "words": "characters" if self._unspaced else None,
            "bleu": f"{self._bleu_tokens},exp" if "bleu" in measures else None,
            "rouge": rouge_tokens + stemmer if rouge else None,
        }

    def caption(self, measures: Sequence[str]) -> str:
        notes = []
        if {"bleu", "chrf"} & set(measures):
            notes.append("BLEU and chrF run to 100.")
        if self._unspaced and {"wer", *_ROUGES} & set(measures):
            notes.append("The script has no spaces, so each of its characters counts as a word.")
        return " ".join(notes)

    def counts(self, measures: Sequence[str]) -> Mapping[str, Mapping[str, float]]:
        counts: dict[str, Mapping[str, float]] = {}
        for name in _ERROR_RATES:
            if name in measures:
                edits = np.asarray(self.by_row(name).rows)
                counts[name] = {
                    **dict(zip(EDITS, whole_numbers(edits.sum(axis=0)), strict=True)),
                    "errors": int(edits[:, :3].sum()),
                    "segments_with_errors": int(edits[:, :3].any(axis=1).sum()),
                }
        if "bleu" in measures:
            totals = self.by_row("bleu").totals
            counts["bleu"] = {
                **dict(zip(BLEU_COUNTS, whole_numbers(totals), strict=True)),
                "brevity_penalty": float(brevity_penalty(totals[np.newaxis])[0]),
            }
        return counts

    def losses(self) -> FloatArray:
        edits = np.asarray(self.by_row("wer").rows)
        return np.maximum(edits[:, :3].sum(axis=1), ~self.system.answered).astype(float)

    def alignment(self, row: int, item: Item) -> Alignment:
        return self._aligned(row)

    def _aligned(self, row: int) -> Alignment:
        def split(text: str) -> list[str]:
            return words(characters_apart(text) if self._unspaced else text)

        predicted = split(self._predicted[row])
        expected = min(
            (split(reference[row]) for reference in self._references),
            key=lambda reference: Levenshtein.distance(reference, predicted),
        )
        if self.system[row] is None:
            return [(" ".join(expected), NO_PREDICTION)]
        return [
            (" ".join(expected[a_start:a_end]), " ".join(predicted[b_start:b_end]))
            for _, a_start, a_end, b_start, b_end in Levenshtein.opcodes(
                expected, predicted
            ).as_list()
        ]

    def shown(self, row: int) -> tuple[Value, Value | None]:
        nearest = " ".join(filter(None, (expected for expected, _ in self._aligned(row))))
        nearest = without_gaps(nearest) if self._unspaced else nearest
        return nearest, None if self.system[row] is None else evenly_spaced(self._predicted[row])

    @property
    def _bleu_tokens(self) -> str:
        chosen = self.options.tokenize
        if chosen is not None and chosen != ROUGE_ASCII:
            return chosen
        return _BLEU_TOKENS.get(self.options.script or Script.SPACED, "13a")

    @property
    def _unspaced(self) -> bool:
        """Whether spaces fail to mark the words. With the tokenizer "none", they do."""
        return self.options.script in _BLEU_TOKENS and self.options.tokenize != "none"

    def _respaced(self, respace: Callable[[str], str]) -> tuple[list[str], list[list[str]]]:
        """The system's texts and the references, changed only if the script has no spaces."""
        if not self._unspaced:
            return self._predicted, self._references
        sides = (self._predicted, *self._references)
        predicted, *references = (list(map(respace, texts)) for texts in sides)
        return predicted, references

    @cached_property
    def _rouge(self) -> Rouge:
        splitter: Splitter = ascii_only if self.options.tokenize == ROUGE_ASCII else any_script
        splitter = _stemming(splitter) if self.options.stem else splitter
        return Rouge(*self._respaced(characters_apart), splitter)

    @cached_property
    def _predicted(self) -> list[str]:
        return self._cased(self.system.cells(""))

    @cached_property
    def _references(self) -> list[list[str]]:
        """A list for each reference. An item with fewer repeats its first."""
        cells = self.gold.cells()
        if set(map(type, cells)) == {str}:
            return [self._cased(cells)]
        rows = list(map(_accepted, cells, self._predicted))
        return [
            self._cased([texts[n if n < len(texts) else 0] for texts in rows])
            for n in range(max(map(len, rows)))
        ]

    def _cased(self, texts: list[str]) -> list[str]:
        return list(map(str.lower, texts)) if self.options.lowercase else texts


class TextScoring(Scoring):
    comparison = TextComparison
    offered = (*_MEASURES, "chrf++", "mer", "wil", *_ROUGE_PARTS)
    settings = ("tokenize", "lowercase", "stem")
    several_references = True
    blank = ""
    missing_rule = "Each counts as a text with every word wrong"

    def coerce(self, task: Task, raw: Any) -> Any:
        if isinstance(raw, (str, Alternatives)):
            return raw
        if isinstance(raw, list | tuple) and raw and all(isinstance(text, str) for text in raw):
            return tuple(raw)
        return super().coerce(task, raw)

    def prepare(self, inputs: ScoringInput) -> ScoringInput:
        for name, system in zip(inputs.names, inputs.systems, strict=True):
            if set(map(type, system.values)) - {str}:
                raise InputError(
                    "several_predictions",
                    "{name} has several texts for one item, and may have only one.",
                    name=name,
                )
        gold = inputs.gold
        rows = np.unique(np.linspace(0, len(gold) - 1, _ROWS_TO_JUDGE, dtype=int)).tolist()
        script = inputs.options.script or script_of([_accepted(gold[n] or "", "")[0] for n in rows])
        return replace(inputs, options=replace(inputs.options, script=script))


def _accepted(value: str | tuple[str, ...] | Alternatives, predicted: str) -> tuple[str, ...]:
    if isinstance(value, Alternatives):
        return (value.nearest(predicted),)
    return (value,) if isinstance(value, str) else value


def _stemming(splitter: Splitter) -> Splitter:
    try:
        from nltk.stem.porter import PorterStemmer
    except ImportError:
        raise InputError("stemmer_missing", "Stemming needs nltk: `pip install nltk`.") from None
    stem = cache(PorterStemmer().stem)
    return lambda text: [stem(t) if len(t) >= _SHORTEST_STEMMED else t for t in splitter(text)]
