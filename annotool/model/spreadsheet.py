"""CSV cells that a spreadsheet shows instead of running, and that read back exactly.

A cell that could start a formula gets an apostrophe in front. So does one that already looks
escaped, which makes the step reversible. The patterns suit both `re` and polars.
"""

import re

NEEDS_ESCAPE = r"^'*(?:[\t\r]|\s*[=+\-@＝＋－＠])"

# Left alone although it starts with a sign.
NUMBER = r"^[+-](?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][+-]?[0-9]+)?$"


def escape(cell: str) -> str:
    """
    >>> escape("=1+1"), escape("-1"), escape("'=1+1"), escape("'tis")
    ("'=1+1", '-1', "''=1+1", "'tis")
    """
    runs = re.match(NEEDS_ESCAPE, cell) and not re.fullmatch(NUMBER, cell)
    return f"'{cell}" if runs else cell
