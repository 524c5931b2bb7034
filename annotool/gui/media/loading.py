"""Reading and decoding media off the UI thread."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject

from annotool.gui.jobs import Failed, Runner
from annotool.model.media import Media
from annotool.model.progress import Progress

# Enough for the item on screen, the one before and the next. Each may take hundreds of MB.
_MAX_KEPT = 4


class MediaLoader(QObject):
    """Gives a `Picture` or a `Sound`. `read` gives the bytes for a reference, on any thread."""

    def __init__(self, read: Callable[[str], bytes], parent: QObject) -> None:
        super().__init__(parent)
        self._read = read
        self._kept: dict[Media, Any] = {}
        self._prefetching = Runner(self)

    def load(
        self, runner: Runner, media: Media, done: Callable[[Any], object], failed: Failed
    ) -> None:
        """`done` is called at once if the media was loaded lately."""

        def finish(decoded: Any) -> None:
            self._keep({media: decoded})
            done(decoded)

        runner.drop()
        if media in self._kept:
            finish(self._kept[media])
        else:
            runner.start(partial(self._decode, media), finish, failed)

    def prefetch(self, upcoming: Callable[[], Iterable[Media]]) -> None:
        """`upcoming` is called off the UI thread. A failure shows once the media is wanted."""
        kept = set(self._kept)

        def decode(progress: Progress) -> dict[Media, Any]:
            return {m: self._decode(m, progress) for m in upcoming() if m not in kept}

        self._prefetching.start(decode, self._keep, lambda _: None)

    def _decode(self, media: Media, progress: Progress) -> Any:
        content = self._read(media.reference)
        progress("Decoding")
        if media.is_audio:
            from annotool.gui.media.playback import Sound

            return Sound.decoded(content)
        from annotool.gui.media.picture import Picture

        return Picture.decoded(content)

    def _keep(self, decoded: dict[Media, Any]) -> None:
        older = [pair for pair in self._kept.items() if pair[0] not in decoded]
        self._kept = dict([*older, *decoded.items()][-_MAX_KEPT:])
