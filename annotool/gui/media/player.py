"""The player of one clip: a waveform, with buttons for what the keys do."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QHideEvent, QMouseEvent, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from annotool.gui import settings
from annotool.gui.jobs import Runner
from annotool.gui.key_names import with_keys
from annotool.gui.language import tr, translated
from annotool.gui.media.base import MediaView
from annotool.gui.media.loading import MediaLoader
from annotool.gui.media.playback import Playhead, Sound, Speaker
from annotool.gui.theme import icon, theme
from annotool.gui.widgets import STRETCH, CheckBox, Choice, IconButton, Text, column, row, set_tip
from annotool.model.errors import AnnotoolError, OutputError

SPEEDS = (0.5, 0.6, 0.75, 0.9, 1.0, 1.25, 1.5, 2.0)
BACK_SECONDS = 2

_TICK_MS = 40
_WAVEFORM_HEIGHT, _MIN_WAVEFORM_HEIGHT = 72, 24
_BAR_WIDTH, _BAR_STEP = 2, 3


def clock_text(seconds: float) -> str:
    """
    >>> clock_text(2.84), clock_text(119.97)
    ('0:02.8', '2:00.0')
    """
    minutes, tenths = divmod(round(seconds * 10), 600)
    return f"{minutes}:{tenths / 10:04.1f}"


class Waveform(QWidget):
    # A place in the clip, from 0 to 1.
    pointed = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self._sound: Sound | None = None
        self._played = 0.0
        self.setAccessibleName(tr("Waveform"))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)

    def sizeHint(self) -> QSize:
        return QSize(1, theme().scaled(_WAVEFORM_HEIGHT))

    def minimumSizeHint(self) -> QSize:
        return QSize(1, theme().scaled(_MIN_WAVEFORM_HEIGHT))

    def show_sound(self, sound: Sound | None, played: float) -> None:
        self._sound, self._played = sound, played
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.pointed.emit(event.position().x() / self.width())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._sound is None:
            return
        colours, peaks = theme().colours, self._sound.peaks
        count, cursor = max(1, self.width() // _BAR_STEP), self._played * (self.width() - 1)
        heights = np.maximum.reduceat(peaks, np.arange(count) * len(peaks) // count)
        heard, ahead = QColor(colours.link), QColor(colours.disabled)
        with QPainter(self) as painter:
            for place, height in enumerate(np.maximum(heights * self.height(), 1).tolist()):
                bar = QRectF(place * _BAR_STEP, (self.height() - height) / 2, _BAR_WIDTH, height)
                painter.fillRect(bar, heard if bar.left() < cursor else ahead)
            painter.fillRect(QRectF(cursor, 0, 1, self.height()), QColor(colours.text))


class Player(MediaView):
    """No part of it takes the focus, so typing goes on. It is silent while it is out of sight."""

    started = Signal()

    def __init__(self, loader: MediaLoader, *, offers_autoplay: bool) -> None:
        super().__init__(loader)
        self.playhead: Playhead | None = None
        self._sound: Sound | None = None
        self._speaker: Speaker | None = None
        self._opening = Runner(self)
        # Play was asked for, and waits for the clip, the device or the window.
        self._is_wanted = False
        self._ticking = QTimer(self, interval=_TICK_MS)
        self._ticking.timeout.connect(self._follow)

        self._waveform = Waveform()
        self._waveform.pointed.connect(self._point_at)
        self._play = IconButton("play", with_keys(tr("Play or pause"), "Ctrl+P"), self.toggle)
        back = IconButton(
            "arrow-counter-clockwise", with_keys(tr("Back two seconds"), "Ctrl+B"), self.go_back
        )
        self._time = Text(role="caption")
        self.speed = Choice(tr("Speed"), {tr("{speed:g}×", speed=speed): speed for speed in SPEEDS})
        self.speed.value = 1.0
        self.speed.chosen.connect(lambda: self.change_speed(0))
        set_tip(self.speed, with_keys(tr("Slower or faster"), "Ctrl+,  Ctrl+."))
        self.autoplay = CheckBox(
            tr("Autoplay"), offers_autoplay and settings.recall("autoplay", True)
        )
        self.autoplay.toggled.connect(partial(settings.remember, "autoplay"))
        set_tip(self.autoplay, with_keys(tr("Play each clip as it comes up"), "Ctrl+T"))
        for control in (self._play, back, self.speed, self.autoplay):
            control.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        controls = row(self._play, back, self._time, STRETCH, self.autoplay, self.speed)
        self.setLayout(column(self._waveform, controls, self.problem, gap=4, margin=6))
        self.autoplay.setVisible(offers_autoplay)
        self.autoplay.setEnabled(offers_autoplay)

    @property
    def is_playing(self) -> bool:
        return self._speaker is not None and self._speaker.is_playing

    def toggle(self) -> None:
        (self.pause if self.is_playing else self.play)()

    def play(self) -> None:
        """From the start again, once the clip has ended."""
        self._is_wanted = True
        if self.playhead is None or not self.isVisible():
            return
        if self._speaker is None:
            self._open_speaker()
            return
        self._is_wanted = False
        if self.playhead.seconds >= self.playhead.clip.seconds:
            self.playhead.seek(0)
        self.started.emit()
        try:
            self._speaker.play(self.playhead)
        except OutputError as error:
            self._tell_no_device(error)
        self._follow()

    def pause(self) -> None:
        self._is_wanted = False
        if self._speaker:
            self._speaker.pause()
        self._show_state()

    def go_back(self) -> None:
        if self.playhead:
            self.playhead.seek(self.playhead.seconds - BACK_SECONDS)
            self._play_on()

    def change_speed(self, steps: int) -> None:
        place = SPEEDS.index(self.speed.value) + steps
        self.speed.value = SPEEDS[min(max(place, 0), len(SPEEDS) - 1)]
        if self.playhead:
            self.playhead.speed = self.speed.value

    def showEvent(self, event: QShowEvent) -> None:
        self._get_ready()

    def hideEvent(self, event: QHideEvent) -> None:
        self.pause()
        self._close_speaker()

    def _show(self, decoded: Sound | None) -> None:
        if decoded is None:
            self.pause()
        self._sound = decoded
        self.playhead = Playhead(decoded.clip, self.speed.value) if decoded else None
        if decoded and not (self._speaker and self._speaker.fits(decoded.clip)):
            self._close_speaker()
        self._get_ready()
        self._show_state()

    def _get_ready(self) -> None:
        """The device is opened before Play is pressed, so that its lack is told at once."""
        if self._is_wanted:
            self.play()
        elif self._speaker is None and self.isVisible():
            self._open_speaker()

    def _open_speaker(self) -> None:
        if self._sound and not self._opening.busy:
            clip = self._sound.clip
            self._opening.start(lambda _: Speaker(clip), self._take_speaker, self._tell_no_device)

    def _take_speaker(self, speaker: Speaker) -> None:
        self._speaker = speaker
        self.destroyed.connect(speaker.close)
        if self._sound:
            self.problem.say("")
        self._get_ready()

    def _close_speaker(self) -> None:
        self._opening.drop()
        if self._speaker:
            self.destroyed.disconnect(self._speaker.close)
            self._speaker.close()
        self._speaker = None

    def _tell_no_device(self, error: AnnotoolError) -> None:
        self._is_wanted = False
        self._close_speaker()
        self.problem.say(translated(error), "warning")

    def _point_at(self, share: float) -> None:
        if self.playhead:
            self.playhead.seek(min(share, 0.999) * self.playhead.clip.seconds)
            self._play_on()

    def _play_on(self) -> None:
        if not self.is_playing:
            self.play()
        self._show_state()

    def _follow(self) -> None:
        if self.playhead and self.playhead.has_ended:
            self.pause()
        self._show_state()

    def _show_state(self) -> None:
        if self.is_playing != self._ticking.isActive():
            self._play.setIcon(icon("pause" if self.is_playing else "play"))
            (self._ticking.start if self.is_playing else self._ticking.stop)()
        now, length = (
            (self.playhead.seconds, self.playhead.clip.seconds) if self.playhead else (0, 0)
        )
        self._time.setText(f"{clock_text(now)} / {clock_text(length)}")
        self._waveform.show_sound(self._sound, now / length if length else 0)
