"""Between our offsets, which count code points, and Qt's, which count UTF-16 units.

Nothing else converts between the two, and no item's text is ever read back from a widget.
"""

import re
from bisect import bisect_left

_WIDE = re.compile("[\U00010000-\U0010ffff]")
# Qt drops a leading byte order mark, swaps bytes after a reversed one, and joins surrogates.
_UNSHOWABLE = re.compile("[\x00-\x08\x0a-\x1f\ud800-\udfff\ufeff\ufffe]")
_INVISIBLE = "\u2060"


class Offsets:
    """`shown` is the text for Qt, with one character in place of each of the original's.

    >>> offsets = Offsets("a😀b")
    >>> offsets.to_qt(2), offsets.from_qt(3)
    (3, 2)
    """

    def __init__(self, text: str) -> None:
        self.shown = _UNSHOWABLE.sub(lambda m: _INVISIBLE if m[0] == "\ufeff" else "\ufffd", text)
        self._wide = [match.start() for match in _WIDE.finditer(text)]
        self._wide_in_qt = [offset + before for before, offset in enumerate(self._wide)]

    def to_qt(self, offset: int) -> int:
        return offset + bisect_left(self._wide, offset)

    def from_qt(self, position: int) -> int:
        return position - bisect_left(self._wide_in_qt, position)
