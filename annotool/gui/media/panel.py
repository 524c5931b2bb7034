"""All of an item's clips and pictures, and the keys that work them while an answer is typed."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from annotool.gui.language import tr
from annotool.gui.media.base import MediaView
from annotool.gui.media.loading import MediaLoader
from annotool.gui.media.picture_view import ZOOM_STEP, PictureView
from annotool.gui.widgets import ElidedText, column, holding, row
from annotool.model.media import Media
from annotool.model.messages import translatable

if TYPE_CHECKING:
    from annotool.gui.media.player import Player

_PLAYER_KEYS = [
    ("Ctrl+Space, Ctrl+P", translatable("Play or pause")),
    ("Ctrl+B", translatable("Back two seconds")),
    ("Ctrl+,  Ctrl+.", translatable("Slower or faster")),
    ("Ctrl+T", translatable("Turn autoplay on or off")),
]
_NEXT_CLIP_KEY = ("Ctrl+J", translatable("Play the item's next clip"))
_PICTURE_KEYS = [
    ("Ctrl+L", translatable("Zoom in")),
    ("Ctrl+Shift+L", translatable("Zoom out")),
    ("Alt+Shift+← → ↑ ↓", translatable("Move the zoomed picture")),
]
_MOVES = {"Left": (1, 0), "Right": (-1, 0), "Up": (0, 1), "Down": (0, -1)}
_MOVE_PIXELS = 120


class MediaPanel(QWidget):
    """Pictures stand side by side, with the clips under them. One clip plays at a time."""

    def __init__(self, loader: MediaLoader, *, offers_autoplay: bool) -> None:
        super().__init__()
        self._loader, self._offers_autoplay = loader, offers_autoplay
        self.pictures: list[PictureView] = []
        self.players: list[Player] = []
        # Every view so far, with its caption and the widget that holds both.
        self._made: dict[MediaView, tuple[ElidedText, QWidget]] = {}
        self._active = 0
        self._side_by_side = row()
        self._body = column((self._side_by_side, 1), gap=0)
        self.setLayout(self._body)
        self._clip_keys = self._shortcuts(
            {
                "Ctrl+Space": lambda: self._player.toggle(),
                "Ctrl+P": lambda: self._player.toggle(),
                "Ctrl+B": lambda: self._player.go_back(),
                "Ctrl+,": partial(self._change_speed, -1),
                "Ctrl+.": partial(self._change_speed, 1),
                "Ctrl+T": lambda: self.players[0].autoplay.click(),
                "Ctrl+J": lambda: self.players[(self._active + 1) % len(self.players)].play(),
            }
        )
        self._picture_keys = self._shortcuts(
            {
                "Ctrl+L": partial(self._zoom, ZOOM_STEP),
                "Ctrl+Shift+L": partial(self._zoom, 1 / ZOOM_STEP),
                **{f"Alt+Shift+{key}": partial(self._move, *way) for key, way in _MOVES.items()},
            }
        )

    def keys(self) -> list[tuple[str, str]]:
        offered = [
            *(_PLAYER_KEYS if self.players else []),
            *([_NEXT_CLIP_KEY] if self.players[1:] else []),
            *(_PICTURE_KEYS if self.pictures else []),
        ]
        return [(keys, tr(effect)) for keys, effect in offered]

    def show_media(self, media: Mapping[str, Media]) -> None:
        """`media` goes by the fields' names."""
        spare = list(self._made)
        views = {name: self._view_for(each, spare) for name, each in media.items()}
        self.pictures = [view for view in views.values() if isinstance(view, PictureView)]
        self.players = [views[n] for n in media if media[n].is_audio]  # type: ignore[misc]
        for view in spare:
            self._made[view][1].hide()
        for name, view in views.items():
            caption, holder = self._made[view]
            caption.setText(name.replace("_", " "))
            caption.setVisible(len(media) > 1)
            view.show_media(media[name])
            holder.show()
        for shortcut in self._clip_keys:
            shortcut.setEnabled(bool(self.players))
        for shortcut in self._picture_keys:
            shortcut.setEnabled(bool(self.pictures))
        self._active = 0
        if self.players and self._player.autoplay.isChecked():
            self._player.play()

    @property
    def _player(self) -> "Player":
        return self.players[self._active]

    def _view_for(self, media: Media, spare: list[MediaView]) -> MediaView:
        for view in spare:
            if isinstance(view, PictureView) != media.is_audio:
                spare.remove(view)
                return view
        view = self._new_player() if media.is_audio else PictureView(self._loader)
        caption = ElidedText(role="overline")
        caption.setContentsMargins(6, 4, 0, 0)
        holder = holding(column(caption, (view, 1), gap=0))
        if media.is_audio:
            self._body.addWidget(holder)
        else:
            self._side_by_side.addWidget(holder, 1)
        self._made[view] = caption, holder
        return view

    def _new_player(self) -> MediaView:
        from annotool.gui.media.player import Player

        is_first = not any(isinstance(view, Player) for view in self._made)
        player = Player(self._loader, offers_autoplay=self._offers_autoplay and is_first)
        player.started.connect(partial(self._make_active, player))
        return player

    def _make_active(self, player: "Player") -> None:
        self._active = self.players.index(player)
        for other in self.players:
            if other is not player:
                other.pause()

    def _change_speed(self, steps: int) -> None:
        for player in self.players:
            player.change_speed(steps)

    def _zoom(self, factor: float) -> None:
        for view in self.pictures:
            view.area.zoom_by(factor)

    def _move(self, across: int, down: int) -> None:
        for view in self.pictures:
            view.area.move_by(QPointF(across, down) * _MOVE_PIXELS)

    def _shortcuts(self, actions: Mapping[str, Callable[[], object]]) -> list[QShortcut]:
        """They work anywhere in the window, for as long as the panel is in sight."""
        shortcuts = [QShortcut(QKeySequence(keys), self, autoRepeat=False) for keys in actions]
        for shortcut, action in zip(shortcuts, actions.values(), strict=True):
            shortcut.activated.connect(action)
        return shortcuts
