"""Trying the answers to a reader's question before they are offered.

A reader that cannot settle something raises an `InputError` with `choices`, each holding only the
options that answer that one question. `settled` tries each, and offers those that work.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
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
) -> T:
    """The result of `read(options)`, or its error with only the choices that lead to a result.

    A choice that leads to a second question is offered once for each answer to that.
    `summarize` describes a result, as in "3 annotators, 445 items; labels yes, no".
    """
    try:
        return read(options)
    except InputError as error:
        error.choices = tuple(islice(_tried(error, read, options, summarize), MAX_CHOICES))
        raise


def _tried(
    question: InputError,
    read: Callable[[ReadOptions], T],
    options: ReadOptions,
    summarize: Callable[[T], Message | str] | None,
    asked: tuple[str, ...] = (),
) -> Iterator[Choice]:
    for choice in question.choices:
        chosen = replace(options, **choice.options)
        # To take back an earlier answer would lead round in circles.
        if chosen == options or not choice.options.keys().isdisjoint(asked):
            continue
        try:
            result = read(chosen)
        except InputError as error:
            for further in _tried(error, read, chosen, summarize, (*asked, *choice.options)):
                both = _joined(choice.summary, further.summary)
                yield Choice(both, {**choice.options, **further.options})
        else:
            outcome = summarize(result) if summarize else None
            yield replace(choice, summary=_joined(choice.summary, outcome)) if outcome else choice


def _joined(first: Message, second: Message | str) -> Message:
    return Message(first.code, "{first} {second}", first=first, second=second)
