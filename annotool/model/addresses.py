"""Telling a database server's URL from a path."""

import re


def is_server_url(location: object) -> bool:
    return isinstance(location, str) and bool(re.match(r"(?i)postgres(ql)?(\+\w+)?://", location))
