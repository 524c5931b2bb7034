"""Each token is voted on, weighed and decided by itself, as an item with one label is."""

from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise, zip_longest
from typing import Any, cast

import numpy as np

from annotool.kinds.consensus import Consensus, Proposals
from annotool.kinds.parts import Parts
from annotool.kinds.tokens.tags import UNTAGGED, CodedTags, TagAt, Tags, TokenVotes
from annotool.kinds.tokens.words import spaced_places, tokens_of
from annotool.model.answers import Answers, code_values
from annotool.model.coded_tuples import CodedTuples
from annotool.model.columnar import numbered, taken
from annotool.model.errors import InputError
from annotool.model.gold import Rule
from annotool.model.items import Item
from annotool.model.parts import GRAY_LABEL, Part, PartVotes
from annotool.model.progress import Progress, silent
from annotool.model.ragged import ranges
from annotool.model.values import Span
from annotool.stats.grouping import distinct_pairs


def _part(position: int, tag: str) -> Part:
    return Part(position, position + 1, cast(Any, TagAt(position, tag)))


def _tag_of(part: Part) -> str:
    return cast(TagAt, part.value).tag


class TokenParts(Parts):
    """A gray token keeps its proposed tag in the value, until a version is frozen."""

    noun = "token"
    optional = False

    def split(self, value: Tags) -> list[Part]:
        return [_part(position, tag) for position, tag in enumerate(value) if tag]

    def split_all(self, values: Sequence[Tags]) -> CodedTuples:
        tags = CodedTuples.of(values)
        position, tag, code = distinct_pairs(ranges(0 * tags.sizes, tags.sizes), tags.code)
        parts = list(map(_part, position.tolist(), taken(tags.entries, tag)))
        is_tagged = np.array([name != UNTAGGED for name in tags.entries], bool)
        return CodedTuples(parts, code, tags.offsets).where(is_tagged[tags.code])

    def from_values(self, values: Sequence[TagAt]) -> list[Part]:
        distinct, code = numbered(values)
        return list(taken([_part(*value) for value in distinct], code))

    def given_for(self, group: Sequence[Part], value: Tags) -> list[Part]:
        if len(value) > 1:
            raise InputError("one_tag_needed", "A dispute is about one token. Give one tag.")
        return [_part(group[0].start, value[0])]

    def join(self, parts: Collection[Part], proposal: Tags | None) -> Tags:
        tags = dict(enumerate(proposal or ())) | {part.start: _tag_of(part) for part in parts}
        return tuple(tags.get(position, UNTAGGED) for position in range(max(tags, default=-1) + 1))

    def without(self, values: Sequence[Tags], parts: CodedTuples) -> Sequence[Tags]:
        return values

    def marks(self, gray: CodedTuples, values: Sequence[Tags]) -> list[Tags]:
        positions = ({part.start for part in parts} for parts in gray)
        return [
            tuple(GRAY_LABEL if n in own else UNTAGGED for n in range(len(value)))
            for own, value in zip(positions, values, strict=True)
        ]

    def marked(self, values: Sequence[Tags], marks: Sequence[Tags]) -> list[Tags]:
        return [
            tuple(mark or tag for tag, mark in zip_longest(*both, fillvalue=UNTAGGED))
            for both in zip(values, marks, strict=True)
        ]

    def outside(self, values: Sequence[Tags], marks: Sequence[Tags]) -> list[Tags]:
        positions = ({n for n, mark in enumerate(own) if mark} for own in marks)
        return [
            tuple(UNTAGGED if n in gray else tag for n, tag in enumerate(value))
            for gray, value in zip(positions, values, strict=True)
        ]

    def drawn(self, part: Part, item: Item) -> Span:
        places = spaced_places(tuple(tokens_of(item)))
        return Span(*(places[part.start] if places else part[:2]), _tag_of(part))

    def text_of(self, item: Item) -> str:
        """The tokens with spaces between them, as a contraction hides its words."""
        return " ".join(tokens_of(item))


class TokensConsensus(Consensus):
    def vote(self, votes: Answers, rule: Rule) -> Proposals:
        tokens = _token_votes(votes)
        return _by_sentence(tokens, super().vote(tokens.votes, rule))

    def weigh(
        self, votes: Answers, rule: Rule, known: Mapping[int, Any], progress: Progress = silent
    ) -> Proposals:
        tokens = _token_votes(votes)
        starts = tokens.offsets.tolist()
        taught = {
            token: tag
            for item, tags in known.items()
            for token, tag in zip(range(starts[item], starts[item + 1]), tags, strict=False)
        }
        return _by_sentence(tokens, super().weigh(tokens.votes, rule, taught, progress))


def _token_votes(votes: Answers) -> TokenVotes:
    values: Sequence[Any] = votes.values
    return TokenVotes.of(votes, CodedTags.of(values, sorted(set().union(*values))))


def _by_sentence(tokens: TokenVotes, found: Proposals) -> Proposals:
    """The proposals for whole sentences, from those `found` for their tokens."""
    votes, sentence, count = tokens.votes, tokens.sentence, len(tokens.offsets) - 1
    distinct, code = code_values([*votes.values, *found.values])
    labels = list(map(str, distinct))
    best = code[len(votes.values) :][found.value]
    every = np.arange(len(best))
    # One row for each tag that a token was given, and for the one that is proposed.
    token, tag, _ = distinct_pairs(np.append(votes.item, every), np.append(votes.value, best))
    kept = tag == best[token]
    backing = np.bincount(votes.item, votes.value == best[votes.item], len(best))
    agreement = backing / np.bincount(votes.item, minlength=len(best))
    position, label, part = distinct_pairs(token - tokens.offsets[sentence[token]], tag)
    confidence = found.confidence[token]
    rows = PartVotes(
        sentence[token],
        list(map(_part, position.tolist(), map(labels.__getitem__, label.tolist()))),
        part,
        kept,
        agreement[token],
        # A rival counts as just less certain than the best tag, so that it turns gray with it.
        np.where(kept, confidence, np.nextafter(confidence, 0)),
        found.tied[token],
        token,
        np.empty((0, 2), np.int64),
    )
    tags = list(map(labels.__getitem__, best.tolist()))
    bounds = pairwise(tokens.offsets.tolist())
    values, value = code_values(tuple(tags[start:end]) or None for start, end in bounds)
    weakest = np.full(count, np.nan)
    np.fmin.at(weakest, sentence, found.confidence)
    tied = np.bincount(sentence[found.tied], minlength=count) > 0
    return Proposals(values, value, weakest, tied, rows)
