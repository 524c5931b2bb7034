"""Splitting a corpus's texts into tokens, each with its tag where there are tags."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from annotool.formats.corpora.tagged import TaggedText, has_inline_tags, split_inline_tags
from annotool.model.answers import Answers
from annotool.model.errors import InputError
from annotool.model.estimate import Notice
from annotool.model.items import ItemColumns, Items
from annotool.model.lazy import row_numbers
from annotool.model.progress import Progress
from annotool.stats.ragged import offsets_of
from annotool.stats.text.splitters import any_script
from annotool.stats.text.tokens import Tokens, coded, tokenize
from annotool.workflow.corpus.texts import Corpus

# Some thousands of characters, up to the end of a word.
_PIECE = re.compile(r".{1,5000}\S*", re.DOTALL)
_TEXTS_A_REPORT = 1000


def of_items(
    name: str,
    items: Items,
    progress: Progress,
    votes: Answers | None = None,
    notices: Sequence[Notice] = (),
) -> Corpus:
    if items.texts is None and not votes:
        raise InputError(
            "There are no texts and no labels here. In a table, name the column of texts with "
            "--text-column.",
            name,
        )
    texts = [text or "" for text in items.texts or [None] * len(items)]
    if has_inline_tags(texts):
        corpus = of_tagged(name, list(map(split_inline_tags, texts)), items.ids)
        notices = [*notices, Notice("inline_tags", "The texts were read as word/TAG.")]
    else:
        corpus = Corpus(name, items, _tokens_of(texts, progress))
    if not len(corpus.tokens.codes):
        if not votes:
            raise InputError("There are no words to count.", name)
        message = "The items have no texts, so only the labels are described."
        notices = [*notices, Notice("no_texts", message)]
    return replace(corpus, votes=votes, notices=notices)


def of_tagged(name: str, texts: Sequence[TaggedText], ids: Sequence[str] | None = None) -> Corpus:
    """The tokens are as for any text, so a word such as can't gives two, both with its tag."""
    pieces = tokenize(chain.from_iterable(text.words for text in texts), any_script)
    offsets = pieces.offsets[offsets_of([len(text.words) for text in texts])]
    tags = coded(text.tags for text in texts)
    return Corpus(
        name,
        ItemColumns(ids or row_numbers(len(texts)), [" ".join(text.words) for text in texts]),
        Tokens(pieces.codes, offsets, pieces.vocabulary),
        Tokens(np.repeat(tags.codes, pieces.lengths), offsets, tags.vocabulary),
    )


def _tokens_of(texts: Sequence[str], progress: Progress) -> Tokens:
    """A book is split a piece at a time, so that its words are never all in memory as strings."""
    counts = [0] * len(texts)

    def pieces() -> Iterator[str]:
        for index, text in enumerate(texts):
            if not index % _TEXTS_A_REPORT:
                progress("Counting words", index, len(texts))
            for piece in _PIECE.finditer(text):
                counts[index] += 1
                yield piece[0]

    tokens = tokenize(pieces(), any_script)
    return Tokens(tokens.codes, tokens.offsets[offsets_of(counts)], tokens.vocabulary)
