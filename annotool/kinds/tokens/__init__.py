"""One tag for each of the item's tokens, such as its part of speech."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from annotool.kinds.base import Form, Kind
from annotool.kinds.cells import entries_of, label_name, list_cell
from annotool.kinds.tokens.tags import UNTAGGED, TagAt, Tags
from annotool.kinds.tokens.words import are_same_words, corrected_tokens, list_in_cell, tokens_of
from annotool.model.agreement_settings import AgreementSettings
from annotool.model.answers import Answers
from annotool.model.coded_tuples import CodedTuples
from annotool.model.errors import InputError
from annotool.model.items import TEXT, TOKENS, Item
from annotool.model.messages import counted, listed, translatable
from annotool.model.task import Task

if TYPE_CHECKING:
    from annotool.kinds.agreement import Study
    from annotool.kinds.consensus import Consensus
    from annotool.kinds.parts import Parts
    from annotool.kinds.scoring import Scoring

__all__ = ["TAG_COLUMNS", "UNTAGGED", "Tags", "TokensKind", "starting_tags", "tokens_of"]

# The columns of CoNLL-U that can be a task.
TAG_COLUMNS = ("upos", "xpos", "feats", "deprel", "lemma", "head", "deps", "misc")


class TokensKind(Kind):
    name = "tokens"
    title = "Token tags"
    description = translatable("Give every token one tag, such as its part of speech.")
    forms = (Form.TAGS,)
    needed_fields = (TEXT, TOKENS)
    anchor_fields = (TOKENS,)
    task_settings = ("start_from", "column")

    def coerce(self, task: Task, raw: Any) -> Any:
        """A cell may also hold the tags with spaces between them."""
        if isinstance(raw, TagAt):
            return raw
        is_spaced = isinstance(raw, str) and list_in_cell(raw) is None
        entries = raw.split() if is_spaced else entries_of(raw, "tags")
        if not entries:
            raise InputError("no_tags", "An answer needs a tag for each token, and this has none.")
        return tuple(UNTAGGED if tag in (None, UNTAGGED) else label_name(tag) for tag in entries)

    def to_cell(self, value: Tags) -> str:
        return list_cell(value)

    def labels_in(self, value: Tags | TagAt) -> Iterable[str]:
        return [value.tag] if isinstance(value, TagAt) else list(dict.fromkeys(filter(None, value)))

    def relabel(self, value: Any, names: Mapping[str, str]) -> Any:
        if isinstance(value[0], int):
            return TagAt(value[0], names[value[1]])
        return tuple([tag and names[tag] for tag in value])

    def check_task(self, task: Task) -> None:
        super().check_task(task)
        if task.column not in (None, *TAG_COLUMNS):
            raise InputError(
                "unknown_column",
                "CoNLL-U has no column of tags called {name!r}. Choose from {known}.",
                name=task.column,
                known=listed(TAG_COLUMNS),
            )

    def vote_names(self, values: Sequence[Tags]) -> CodedTuples:
        return CodedTuples.of([(self.describe(value),) for value in values])

    def describe(self, value: Tags | TagAt, text: str | None = None) -> str:
        return value.tag if isinstance(value, TagAt) else " ".join(tag or "?" for tag in value)

    def prepare_item(self, item: Item, before: Item | None = None) -> Item:
        if before and before.text not in (None, item.text):
            tokens = corrected_tokens(tokens_of(before), before.text or "", item.text or "")
        elif not (tokens := tokens_of(item)):
            return item
        text = " ".join(tokens) if item.text is None else item.text
        return replace(item, text=text, fields={**item.fields, TOKENS: tokens})

    def check_fit(self, value: Tags | TagAt, item: Item) -> None:
        if isinstance(value, TagAt):
            return
        count = len(tokens_of(item))
        # Tags may come before the texts do.
        if len(value) != count and (count or item.text is not None):
            raise InputError(
                "tags_and_tokens_differ",
                "The item {item!r} has {tokens}, and the answer has {tags}.",
                item=item.id,
                tokens=counted(count, "token"),
                tags=counted(len(value), "tag"),
            )
        if UNTAGGED in value:
            raise InputError(
                "token_untagged",
                "Token {number} of the item {item!r} has no tag.",
                number=value.index(UNTAGGED) + 1,
                item=item.id,
            )

    def carry_over(self, value: Tags, old: Item, new: Item) -> Tags | None:
        return value if are_same_words(tokens_of(old), tokens_of(new)) else None

    def study(self, votes: Answers, settings: AgreementSettings) -> Study:
        from annotool.kinds.tokens.agreement import TokensStudy

        return TokensStudy(self, votes, settings)

    @property
    def consensus(self) -> Consensus:
        from annotool.kinds.tokens.consensus import TokensConsensus

        return TokensConsensus()

    @property
    def parts(self) -> Parts:
        from annotool.kinds.tokens.consensus import TokenParts

        return TokenParts()

    @property
    def scoring(self) -> Scoring:
        from annotool.kinds.tokens.scoring import TokensScoring

        return TokensScoring(self)


def starting_tags(task: Task, item: Item) -> Tags:
    """The tags in the field that the task starts from, less those that it does not offer.

    A field with another number of tags than the item has tokens gives none.

    >>> from annotool.model.task import Label
    >>> task = Task("pos", "tokens", (Label("NOUN"),), start_from="guess")
    >>> starting_tags(task, Item(0, "a", "Dogs bark", {"guess": "NOUN VRB"}))
    ('NOUN', '')
    """
    count, cell = len(tokens_of(item)), item.fields.get(task.start_from or "")
    tags = list_in_cell(cell) or (cell.split() if isinstance(cell, str) else [])
    offered = set(task.label_names) - task.retired_labels
    if len(tags) != count:
        return (UNTAGGED,) * count
    return tuple(str(tag) if str(tag) in offered else UNTAGGED for tag in tags)
