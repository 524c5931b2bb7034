"""Messages name the command line's options. On the pages, they name the window's fields."""

_REWORDINGS = {
    "with --item-column": "under Options, as “Column of ids”",
    "with --system-column": "under Options, as “Column of outputs”",
    "--system-column": "“Column of outputs” under Options",
    "--positive": "“Positive label” under Options",
    "a --threshold": "a threshold, under Options",
    "--min-votes 2": "Setting “Fewest answers” to 2",
    "see `annotool gold disputes --show stale`": "they are back in the Adjudicate tab",
    "--resplit draws all parts afresh": "A freeze can also draw all parts afresh",
    "Without --gray-share": "Under the other rules",
}


def in_the_window(message: str) -> str:
    """
    >>> in_the_window("Name the one with --system-column.")
    'Name the one under Options, as “Column of outputs”.'
    """
    for option, field in _REWORDINGS.items():
        message = message.replace(option, field)
    return message
