"""`annotool.corpus`: all the statistics of a corpus."""

import math
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from typing import Any, TypeVar, Unpack

import numpy as np

from annotool.formats.options import ReadOptions, TaskKeywords
from annotool.formats.source import source_at
from annotool.model.collocation import PairQuery
from annotool.model.errors import InputError
from annotool.model.estimate import Estimate
from annotool.model.messages import Notice, counted, listed
from annotool.model.progress import Progress, silent
from annotool.model.typed_text import as_names
from annotool.stats.corpus.information import (
    cross_entropy,
    dependence_of_neighbours,
    entropy,
    perplexity,
    shuffled_information_of_neighbours,
)
from annotool.stats.text.ngrams import ngram_totals
from annotool.stats.text.tokens import any_script
from annotool.workflow.corpus.labels import LabelInformation, keyword_groups
from annotool.workflow.corpus.loading import load_corpus
from annotool.workflow.corpus.result import CorpusResult, ModelResult
from annotool.workflow.corpus.texts import Corpus

_FREQUENT_WORDS = 15
_Result = TypeVar("_Result", CorpusResult, ModelResult)

LOG_BASES = {"e": math.e, "2": 2.0, "10": 10.0}


def corpus(
    *sources: Any,
    sort: str = PairQuery.sort,
    top: int = PairQuery.top,
    min_count: int | None = None,
    window: int = PairQuery.window,
    node: str | None = None,
    pattern: str | Sequence[str] = (),
    tag_column: int | None = None,
    context: str | None = None,
    measures: str | Sequence[str] | None = None,
    logprobs: bool = False,
    log_base: str | int = "e",
    progress: Progress = silent,
    **reading: Unpack[TaskKeywords],
) -> CorpusResult | ModelResult:
    """Compute entropy, collocations and keywords for a project, files or a list of texts.

    Args:
        *sources: A project, paths, frames or lists of texts.
        sort: What ranks the pairs of words: "count", "t", "mi", "dice" or "logdice".
        top: How many pairs to list.
        min_count: How often a pair must occur. By default 5, or 2 in a small corpus.
        window: The second word is at most this many tokens after the first.
        node: List only the pairs that have this word.
        pattern: List only the pairs with these tags, as in "ADJ NOUN" or "JJ* NN*".
        tag_column: The column of tags in a CoNLL file, counted from 1.
        context: Two words whose uses to list.
        measures: The measures to give, by name. By default, all.
        logprobs: The sources hold a language model's token log-probabilities, not texts.
        log_base: The base of those logarithms: "e", 2 or 10.
        progress: Called now and then with the stage, the work done and the total.
        **reading: How to read files, such as `text_column`.

    >>> result = corpus(["New York", "in New York"])
    >>> result.collocations[0].words, round(result.measures["entropy"].value, 3)
    (('new', 'york'), 1.522)
    """
    if not sources:
        raise InputError("no_source", "Give a project, a file or some texts.")
    if logprobs:
        return _only(measures, model_perplexity(*sources, log_base=log_base, **reading))
    patterns = (pattern,) if isinstance(pattern, str) else tuple(pattern)
    query = PairQuery(sort, top, min_count, window, node, patterns)
    words = any_script(" ".join(context.split())) if context else None
    if words is not None and len(words) != 2:
        raise InputError(
            "not_a_pair",
            "A context is shown for a pair of words, and {context!r} is not one.",
            context=context,
        )
    texts = load_corpus(
        *sources, tag_column=tag_column, needs_tags=bool(patterns), progress=progress, **reading
    )
    result = _only(measures, describe(texts, query, progress))
    return replace(result, in_context=(words[0], words[1])) if words else result


def describe(texts: Corpus, query: PairQuery, progress: Progress = silent) -> CorpusResult:
    tokens, frequencies = texts.tokens, texts.frequencies
    progress("Comparing labels")
    of_labels, information = _of_labels(texts)
    by_label, dispute = keyword_groups(texts.labelling, tokens) if texts.labelling else ([], None)
    progress("Counting pairs")
    frequent = np.argsort(-frequencies, kind="stable")[:_FREQUENT_WORDS].tolist()
    return CorpusResult(
        source=texts.name,
        counts={"items": len(tokens), "tokens": len(tokens.codes), "types": len(frequencies)},
        measures=_of_tokens(texts) | of_labels,
        frequent_words={tokens.vocabulary[code]: int(frequencies[code]) for code in frequent},
        pairs=texts.collocations(query),
        label_information=information,
        words_by_label=by_label,
        disagreement=dispute,
        notices=texts.notices,
        corpus=texts,
    )


def _only(asked: str | Sequence[str] | None, result: _Result) -> _Result:
    names = as_names(asked or ())
    if names in ([], ["all"]):
        return result
    if unknown := [name for name in names if name not in result.measures]:
        raise InputError(
            "unknown_measure",
            "There is no measure {unknown} here. Choose from {offered}.",
            unknown=listed(unknown),
            offered=listed(result.measures),
        )
    return replace(result, measures={name: result.measures[name] for name in names})


def _of_tokens(texts: Corpus) -> dict[str, Estimate]:
    total, pairs = len(texts.tokens.codes), int(ngram_totals(texts.tokens, 2)[:, 1].sum())
    single = entropy(texts.frequencies)
    following = dependence_of_neighbours(texts.tokens, texts.repeated_neighbours.counts)
    shuffled = shuffled_information_of_neighbours(texts.tokens) if pairs else math.nan
    no_words, no_pairs = "There are no words.", "No item has two words."
    return {
        name: Estimate(value, n=n) if n else Estimate(None, n=0, undefined=reason)
        for name, value, n, reason in (
            ("entropy", single, total, no_words),
            ("perplexity", perplexity(single), total, no_words),
            ("conditional_entropy", following.conditional_entropy, pairs, no_pairs),
            ("mutual_information", following.mutual_information, pairs, no_pairs),
            ("shuffled_mutual_information", shuffled, pairs, no_pairs),
        )
    }


def _of_labels(texts: Corpus) -> tuple[dict[str, Estimate], list[LabelInformation]]:
    """Without votes, a tagged text's tags are its labels."""
    labels = texts.labelling.labels if texts.labelling else texts.tags
    if labels is None or not (uses := len(labels.codes)):
        return {}, []
    if texts.labelling:
        information = texts.labelling.information(texts.items)
    else:
        information = [LabelInformation.of("the word", texts.tokens.codes, labels.codes)]
    bits = entropy(labels.frequencies())
    values = {"label_entropy": bits, "label_perplexity": perplexity(bits)}
    return {name: Estimate(value, n=uses) for name, value in values.items()}, information


def model_perplexity(
    *sources: Any, log_base: str | int = "e", **reading: Unpack[TaskKeywords]
) -> ModelResult:
    """From files of token log-probabilities, or from the numbers themselves. All are pooled.

    >>> model_perplexity([-1, -3], log_base=2).measures["perplexity"].value
    4.0
    """
    from annotool.formats.log_probabilities import (
        log_probabilities_of,
        read_log_probabilities,
    )

    if str(log_base) not in LOG_BASES:
        raise InputError(
            "bad_log_base", "The logarithms' base is one of {bases}.", bases=listed(LOG_BASES)
        )
    options, parts, names = ReadOptions.of(**reading), [], []
    for source in sources:
        if isinstance(source, str | PathLike):
            file = source_at(source, options)
            parts.append(read_log_probabilities(file, options))
            names.append(file.name)
        else:
            parts.append(log_probabilities_of(((None, number) for number in source), None))
    given = np.concatenate(parts)
    numbers = given[~np.isnan(given)]
    unscored = len(given) - len(numbers)
    left_out = Notice(
        "tokens_without_value",
        "Left out: {tokens} with no log-probability.",
        tokens=counted(unscored, "token"),
    )
    notices = [left_out] if unscored else []
    bits = cross_entropy(numbers, LOG_BASES[str(log_base)])
    reason = "The model gave a token a probability of 0, or next to 0."
    measures = {
        name: Estimate(value, n=len(numbers))
        if math.isfinite(value)
        else Estimate(None, n=len(numbers), undefined=reason)
        for name, value in {"cross_entropy": bits, "perplexity": perplexity(bits)}.items()
    }
    return ModelResult(
        ", ".join(names) or "the data", {"tokens": len(numbers)}, measures, str(log_base), notices
    )
