"""What the views of a picture and of a clip share."""

from typing import Any

from PySide6.QtWidgets import QWidget

from annotool.gui.jobs import Runner
from annotool.gui.language import translated
from annotool.gui.media.loading import MediaLoader
from annotool.gui.widgets import Banner
from annotool.model.errors import AnnotoolError
from annotool.model.media import Media


class MediaView(QWidget):
    """It never goes on showing the media before, while the next one loads."""

    def __init__(self, loader: MediaLoader) -> None:
        super().__init__()
        self._loader, self._runner = loader, Runner(self)
        self.problem = Banner()

    def show_media(self, media: Media) -> None:
        self.problem.say("")
        self._show(None)
        self._loader.load(self._runner, media, self._show, self._fail)

    def _show(self, decoded: Any) -> None:
        """`decoded` is None while there is nothing to show."""
        raise NotImplementedError

    def _fail(self, error: AnnotoolError) -> None:
        self.problem.say(translated(error), "danger")
