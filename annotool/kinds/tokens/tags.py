"""The values of the kind, and the votes on each token."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from annotool.model.answers import Answers
from annotool.model.arrays import IntArray
from annotool.model.errors import InputError
from annotool.model.items import Items
from annotool.model.ragged import offsets_of, owners, ranges

# One tag per token.
Tags = tuple[str, ...]
# Stands for a token that has no tag yet, as in a draft.
UNTAGGED = ""


class TagAt(NamedTuple):
    """The value of one part: a tag for the token at one position."""

    position: int
    tag: str


class CodedTags(NamedTuple):
    """Values end to end: value `i` is `codes[offsets[i]:offsets[i + 1]]`."""

    labels: Sequence[str]
    codes: IntArray
    offsets: IntArray

    @classmethod
    def of(cls, values: Sequence[Any], labels: Sequence[str]) -> "CodedTags":
        code = {name: n for n, name in enumerate(labels)}
        codes = np.fromiter((code[tag] for value in values for tag in value), np.int32)
        return cls(labels, codes, offsets_of(list(map(len, values))))

    @property
    def lengths(self) -> IntArray:
        return np.diff(self.offsets)

    def heads(self, values: IntArray, lengths: IntArray) -> IntArray:
        """The first so many tags of each of these values, end to end."""
        return self.codes[ranges(self.offsets[values], lengths)]


class TokenVotes(NamedTuple):
    """Votes in which each token is an item, and each value a tag."""

    votes: Answers
    # Sentence `i` has the tokens from `offsets[i]` up to `offsets[i + 1]`. None without votes.
    offsets: IntArray

    @classmethod
    def of(cls, votes: Answers, tags: CodedTags) -> "TokenVotes":
        lengths = tags.lengths[votes.value]
        offsets = offsets_of(sentence_lengths(votes, lengths))
        by_token = Answers(
            replace(votes.task, kind="category"),
            Items.numbered(int(offsets[-1])),
            votes.annotators,
            tags.labels,
            ranges(offsets[votes.item], lengths).astype(np.int32),
            votes.annotator.repeat(lengths),
            tags.heads(votes.value, lengths),
            anonymous=votes.anonymous,
        )
        return cls(by_token, offsets)

    @property
    def sentence(self) -> IntArray:
        """Each token's item."""
        return owners(self.offsets)


def sentence_lengths(votes: Answers, lengths: IntArray) -> IntArray:
    """Each item's number of tokens, given each vote's number of tags. They have to be the same."""
    found = np.zeros(len(votes.items), np.int64)
    found[votes.item] = lengths
    if len(odd := np.flatnonzero(found[votes.item] != lengths)):
        item = votes.item[odd[0]]
        raise InputError(
            "tag_counts_differ",
            "The item {item!r} has one answer with {one:,} tags and another with {other:,}, so "
            "they cannot be compared token by token.",
            item=votes.items.ids[item],
            one=int(lengths[odd[0]]),
            other=int(found[item]),
        )
    return found
