"""Trying the answers to a reader's question before they are offered.

A reader that cannot settle something raises an `InputError` with `choices`, each holding only the
options that answer that one question. `settled` tries each, and offers those that work.
"""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from typing import TypeVar

from annotool.formats.options import ReadOptions
from annotool.model.errors import InputError
from annotool.model.messages import Choice, Message

T = TypeVar("T")

MAX_CHOICES = 40


def settled(
    read: Callable[[ReadOptions], T],
    options: ReadOptions,
    summarize: Callable[[T], Message | str] | None = None,
    identity: Callable[[T], Hashable] | None = None,
) -> T:
    """The result of `read(options)`, or its error with only the choices that lead to a result.

    A choice that leads to a second question is offered once for each answer to that.
    `summarize` describes a result, as in "3 annotators, 445 items; labels yes, no".
    Results with the same `identity` are offered once, and those with an empty one not at all.
    """
    try:
        return read(options)
    except InputError as error:
        offers: dict[int, Choice] = {}
        for number, (choice, result) in enumerate(_tried(error, read, options)):
            if key := identity(result) if identity else number + 1:
                summary = _joined(choice.summary, summarize(result)) if summarize else None
                offers.setdefault(hash(key), replace(choice, summary=summary or choice.summary))
            if len(offers) == MAX_CHOICES:
                break
        error.choices = tuple(offers.values())
        raise


def _tried(
    question: InputError,
    read: Callable[[ReadOptions], T],
    options: ReadOptions,
    asked: tuple[str, ...] = (),
) -> Iterator[tuple[Choice, T]]:
    for choice in question.choices:
        chosen = replace(options, **choice.options)
        # To take back an earlier answer would lead round in circles.
        if chosen == options or not choice.options.keys().isdisjoint(asked):
            continue
        try:
            yield choice, read(chosen)
        except InputError as error:
            for further, result in _tried(error, read, chosen, (*asked, *choice.options)):
                both = _joined(choice.summary, further.summary)
                yield Choice(both, {**choice.options, **further.options}), result


def _joined(first: Message, second: Message | str) -> Message:
    return Message(first.code, "{first} {second}", first=first, second=second)
