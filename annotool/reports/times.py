"""A Unix time as text."""

from datetime import UTC, datetime

_TO_THE_MINUTE = "%Y-%m-%d %H:%M"


def local_time(unix_time: float) -> str:
    return datetime.fromtimestamp(unix_time, UTC).astimezone().strftime(_TO_THE_MINUTE)


def utc_time(unix_time: float) -> str:
    """For what has to read the same on every machine.

    >>> utc_time(0)
    '1970-01-01 00:00 UTC'
    """
    return datetime.fromtimestamp(unix_time, UTC).strftime(f"{_TO_THE_MINUTE} UTC")


def iso_time(unix_time: float) -> str:
    return datetime.fromtimestamp(unix_time, UTC).isoformat()
