"""The fields of an item that its tasks name."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from annotool.gui.editors.candidates import CandidatesView
from annotool.gui.editors.text_view import TextView
from annotool.gui.language import tr
from annotool.gui.media.loading import MediaLoader
from annotool.gui.widgets import ElidedText, column
from annotool.kinds import kind_named
from annotool.kinds.shown import shown_media
from annotool.model.items import TEXT, Item
from annotool.model.media import Media
from annotool.model.preferences import CANDIDATES, candidates_of
from annotool.model.task import Task
from annotool.workflow.desk import shown_fields

if TYPE_CHECKING:
    from annotool.gui.media.panel import MediaPanel


class ItemView(QWidget):
    """Audio and pictures come before the texts. It hides itself where it has nothing to show."""

    def __init__(
        self, tasks: Sequence[Task], loader: MediaLoader, *, offers_autoplay: bool = False
    ) -> None:
        super().__init__()
        self._tasks, self._loader, self._offers_autoplay = tasks, loader, offers_autoplay
        # Made for the first item that needs it, so that a project of texts never pays for it.
        self.panel: MediaPanel | None = None
        self._rows: list[tuple[ElidedText, TextView]] = []
        self._body = column(gap=0)
        is_ranked = any(kind_named(task.kind).ranks_candidates for task in tasks)
        self.candidates = CandidatesView() if is_ranked else None
        self.setLayout(column(self._body, *filter(None, [self.candidates]), gap=0))

    def show_item(self, item: Item, *, without_text: bool = False) -> None:
        fields, media = shown_fields(self._tasks, item), shown_media(self._tasks, item)
        fields = {name: text for name, text in fields.items() if name not in media}
        self.show_media(media)
        has_candidates = self.candidates is not None and bool(fields.pop(CANDIDATES, None))
        if self.candidates:
            self.candidates.show_texts(candidates_of(item))
            self.candidates.setVisible(has_candidates)
        captioned = list(fields) != [TEXT]
        shown = [field for field in fields.items() if not (without_text and field[0] == TEXT)]
        while len(self._rows) < len(shown):
            self._add_row()
        for (caption, view), (name, text) in zip(self._rows, shown, strict=False):
            title = tr("text") if name == TEXT else name
            caption.setText(title.replace("_", " "))
            view.setAccessibleName(title)
            view.set_text(text)
        for number, (caption, view) in enumerate(self._rows):
            caption.setVisible(captioned and number < len(shown))
            view.setVisible(number < len(shown))
        if self.parent():
            self.setVisible(bool(shown or media or has_candidates))

    def show_media(self, media: Mapping[str, Media]) -> None:
        if media and self.panel is None:
            from annotool.gui.media.panel import MediaPanel

            self.panel = MediaPanel(self._loader, offers_autoplay=self._offers_autoplay)
            self._body.insertWidget(0, self.panel)
        if self.panel:
            self.panel.show_media(media)
            self.panel.setVisible(bool(media))

    @property
    def has_media(self) -> bool:
        return self.panel is not None and not self.panel.isHidden()

    def keys(self) -> list[tuple[str, str]]:
        return self.panel.keys() if self.panel else []

    def _add_row(self) -> None:
        caption, view = ElidedText(role="overline"), TextView()
        caption.setContentsMargins(6, 4, 0, 0)
        self._body.addWidget(caption)
        self._body.addWidget(view)
        self._rows.append((caption, view))
