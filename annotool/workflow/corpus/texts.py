"""Texts as tokens, and the pairs of words in them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property, partial
from itertools import islice

import numpy as np

from annotool.formats.tagged_text import TaggedText, has_inline_tags, split_inline_tags
from annotool.model.arrays import MISSING, BoolArray, IntArray
from annotool.model.collocation import Collocation, Collocations, Context, PairQuery
from annotool.model.errors import InputError
from annotool.model.items import Items
from annotool.model.messages import Notice, listed
from annotool.model.progress import Progress
from annotool.model.selection import Selection
from annotool.stats.corpus import collocations
from annotool.stats.text.ngrams import Pairs, count_pairs
from annotool.stats.text.tokens import WORD, Tokens, any_script, coded, tokenize
from annotool.workflow.corpus.labels import Labelling

_TEXTS_PER_REPORT = 1000

_MAX_CONTEXTS = 500
_CONTEXT_CHARACTERS = 50
# What is left of a word at the edge of a context.
_CUT_START, _CUT_END = re.compile(r"^\S{0,15}\s"), re.compile(r"\s\S{0,15}$")
# A pair must be seen five times to count, but in fewer tokens than this, twice.
_SMALL_CORPUS = 20_000


@dataclass(frozen=True)
class Corpus:
    name: str
    items: Items
    # One text per item.
    tokens: Tokens
    # A tag for each of those tokens.
    tags: Tokens | None = None
    labelling: Labelling | None = None
    notices: Sequence[Notice] = ()

    @cached_property
    def frequencies(self) -> IntArray:
        return self.tokens.frequencies()

    @cached_property
    def repeated_neighbours(self) -> Pairs:
        return count_pairs(self.tokens, 1, lambda part: part.counts > 1)

    def collocations(self, query: PairQuery) -> Collocations:
        least = query.min_count or (2 if len(self.tokens.codes) < _SMALL_CORPUS else 5)
        pairs = self._candidates(query, least)
        if query.node:
            pairs = collocations.around(pairs, self._code(query.node))
        pairs = pairs.where(pairs.counts >= least)
        span = collocations.span_of(self.tokens, query.window) * (2 if query.node else 1)
        scores = collocations.association(pairs, self.frequencies, span)
        words = self.tokens.vocabulary
        top = [
            Collocation(
                (words[pairs.first[n]], words[pairs.second[n]]),
                int(pairs.counts[n]),
                *(float(scores[name][n]) for name in ("t", "mi", "dice", "logdice")),
            )
            for n in collocations.best(pairs, scores[query.sort], words, query.top)
        ]
        return Collocations(replace(query, min_count=least), top, len(pairs.counts))

    def contexts(self, query: PairQuery, first: str, second: str) -> list[Context]:
        """The first few hundred uses that `query` counts."""
        codes = self._code(first), self._code(second)
        orders = {codes, codes[::-1]} if query.node else {codes}
        places = np.concatenate(
            [collocations.places_of(self.tokens, *order, query.window) for order in orders]
        )
        if self.tags is not None and query.patterns:
            places = places[self._allowed_tags(query)[*self.tags.codes[places.T]]]
        places = np.unique(places, axis=0)[:_MAX_CONTEXTS]
        owners = np.searchsorted(self.tokens.offsets, places[:, 0], side="right") - 1
        return [
            context
            for index in np.unique(owners).tolist()
            for context in self._quoted(index, places[owners == index] - self.tokens.offsets[index])
        ]

    def items_with(self, word: str) -> Selection:
        return Selection(f"Items with {word!r}", partial(self.tokens.texts_with, self._code(word)))

    def _candidates(self, query: PairQuery, least: int) -> Pairs:
        if query.patterns:
            if self.tags is None:
                raise InputError(
                    "pattern_needs_tags",
                    "A pattern needs tagged texts: CoNLL columns, or words as word/TAG.",
                )
            allowed = self._allowed_tags(query)
            return collocations.tagged_pairs(self.tokens, self.tags.codes, allowed, query.window)
        if query.node:
            node = self._code(query.node)
            return count_pairs(
                self.tokens, query.window, lambda part: (part.first == node) | (part.second == node)
            )
        if query.window == 1 and least > 1:
            return self.repeated_neighbours
        return count_pairs(self.tokens, query.window, lambda part: part.counts >= least)

    def _quoted(self, index: int, places: IntArray) -> list[Context]:
        text = (self.items.texts or ())[index] or ""
        spans = [found.span() for found in islice(WORD.finditer(text), int(places.max()) + 1)]
        contexts = []
        # Composing accents can, very rarely, change how many tokens a text has.
        for first, last in np.minimum(places, len(spans) - 1).tolist():
            start, end = spans[first][0], spans[last][1]
            before = text[max(0, start - _CONTEXT_CHARACTERS) : start]
            after = text[end : end + _CONTEXT_CHARACTERS]
            if start > _CONTEXT_CHARACTERS:
                before = _CUT_START.sub("", before)
            if end + _CONTEXT_CHARACTERS < len(text):
                after = _CUT_END.sub("", after)
            parts = (before, text[start:end], after)
            contexts.append(
                Context(index, self.items.ids[index], *(" ".join(p.split()) for p in parts))
            )
        return contexts

    def _code(self, word: str) -> int:
        """MISSING for a word that the texts lack."""
        tokens = any_script(word)
        if len(tokens) != 1:
            raise InputError(
                "not_one_token",
                "{word!r} is not one token, but {tokens}.",
                word=word,
                tokens=listed(tokens) or "none",
            )
        vocabulary = self.tokens.vocabulary
        return vocabulary.index(tokens[0]) if tokens[0] in vocabulary else MISSING

    def _allowed_tags(self, query: PairQuery) -> BoolArray:
        tags = self.tags.vocabulary if self.tags else ()
        allowed = np.zeros((len(tags), len(tags)), dtype=bool)
        for pattern in query.patterns:
            parts = pattern.replace("+", " ").upper().split()
            if len(parts) != 2:
                raise InputError(
                    "bad_pattern",
                    "A pattern is two tags, as in 'ADJ NOUN', and not {pattern!r}.",
                    pattern=pattern,
                )
            fits = np.array([[fnmatchcase(tag.upper(), part) for tag in tags] for part in parts])
            if not fits.any(axis=1).all():
                raise InputError(
                    "unknown_tags",
                    "No tags fit {pattern!r}. They are {tags}.",
                    pattern=pattern,
                    tags=listed(sorted(tags), 60),
                )
            allowed |= np.outer(*fits)
        return allowed


def of_items(
    name: str,
    items: Items,
    progress: Progress,
    labelling: Labelling | None = None,
    notices: Sequence[Notice] = (),
) -> Corpus:
    if items.texts is None and labelling is None:
        raise InputError(
            "nothing_to_describe",
            "There are no texts and no labels here. In a table, name the column of texts with "
            "{option.text_column}.",
            file=name,
        )
    texts = items.texts or [None] * len(items)
    if has_inline_tags(filter(None, texts)):
        corpus = of_tagged(name, [split_inline_tags(text or "") for text in texts], items.ids)
        notices = [*notices, Notice("inline_tags", "The texts were read as word/TAG.")]
    else:
        corpus = Corpus(name, items, tokenize(_reported(texts, progress), any_script))
    if not len(corpus.tokens.codes):
        if labelling is None:
            raise InputError("no_words", "There are no words to count.", file=name)
        notice = Notice("no_texts", "The items have no texts, so only the labels are described.")
        notices = [*notices, notice]
    return replace(corpus, labelling=labelling, notices=notices)


def of_tagged(name: str, texts: Sequence[TaggedText], ids: Sequence[str] | None = None) -> Corpus:
    """The tokens are as for any text, so a word such as can't gives two, both with its tag."""
    words = coded(text.words for text in texts)
    pieces = tokenize(words.vocabulary, any_script).take(words.codes)
    offsets = pieces.offsets[words.offsets]
    tags = coded(text.tags for text in texts)
    joined = [" ".join(text.words) for text in texts]
    return Corpus(
        name,
        Items(ids, joined) if ids else Items.numbered(len(texts), joined),
        Tokens(pieces.codes, offsets, pieces.vocabulary),
        Tokens(np.repeat(tags.codes, pieces.lengths), offsets, tags.vocabulary),
    )


def _reported(texts: Sequence[str | None], progress: Progress) -> Iterator[str]:
    for index, text in enumerate(texts):
        if not index % _TEXTS_PER_REPORT:
            progress("Counting words", index, len(texts))
        yield text or ""
