"""Playing a clip on the sound device, at any speed with its pitch kept."""

from __future__ import annotations

import os
import threading
from collections.abc import Generator
from typing import NamedTuple

import miniaudio
import numpy as np
from numpy.typing import NDArray

from annotool.formats.media.content import Clip, Samples, decode_audio
from annotool.model.errors import OutputError

# Names one of miniaudio's back ends, such as "alsa". With "null", clips play in silence.
BACKEND_VARIABLE = "ANNOTOOL_AUDIO_BACKEND"

_PERIOD_MS, _PERIODS = 60, 3
# How far the device reads ahead of what is heard.
_LATENCY_SECONDS = _PERIOD_MS * _PERIODS / 1000
_HOP_SECONDS = 0.02
# Half of the longest period of a voice, so that some offset always lines the waves up.
_SEARCH_SECONDS = 0.008
_PEAKS = 2000


class Sound(NamedTuple):
    clip: Clip
    # The waveform: the largest amplitude of each stretch, as a share of the clip's largest.
    peaks: NDArray[np.float64]

    @classmethod
    def decoded(cls, content: bytes) -> Sound:
        clip = decode_audio(content)
        flat = clip.samples.ravel()
        starts = np.unique(np.arange(_PEAKS) * len(flat) // _PEAKS)
        highs, lows = (f.reduceat(flat, starts).astype(float) for f in (np.maximum, np.minimum))
        peaks = np.maximum(highs, -lows)
        return cls(clip, peaks / max(peaks.max(), 1))


class Playhead:
    """Reads a clip on from any place, on any thread. Past the end, it gives silence.

    The speed changes by WSOLA (Verhelst and Roelands, 1993): each 20 ms of output fade into the
    piece near the wanted place whose wave best continues what was played last.
    """

    def __init__(self, clip: Clip, speed: float = 1.0) -> None:
        self.clip, self.speed = clip, speed
        self._hop = max(1, round(clip.rate * _HOP_SECONDS))
        self._fade = np.linspace(0, 1, self._hop, dtype=np.float32)[:, None]
        self._lock = threading.Lock()
        self.seek(0)

    @property
    def seconds(self) -> float:
        return min(self._position / self.clip.rate, self.clip.seconds)

    @property
    def has_ended(self) -> bool:
        """Whether the last of the clip has been heard, not only read."""
        return self._position / self.clip.rate >= self.clip.seconds + _LATENCY_SECONDS * self.speed

    def seek(self, seconds: float) -> None:
        with self._lock:
            self._position = min(max(seconds, 0), self.clip.seconds) * self.clip.rate
            # The frame that would follow on the output so far.
            self._following = int(self._position)
            self._pending = self.clip.samples[:0]

    def read(self, frames: int) -> Samples:
        with self._lock:
            hops = -(-(frames - len(self._pending)) // self._hop)
            output = np.concatenate([self._pending, *(self._next_hop() for _ in range(hops))])
            self._pending = output[frames:]
            return output[:frames]

    def _next_hop(self) -> Samples:
        hop, speed = self._hop, self.speed
        following = self._frames(self._following, hop)
        if speed == 1:
            self._position = self._following = self._following + hop
            return following.astype(np.int16)
        reach = round(self.clip.rate * _SEARCH_SECONDS)
        first = max(0, int(self._position) - reach)
        nearby = self._frames(first, hop + 2 * reach)
        wave = nearby.mean(axis=1)
        energy = np.correlate(wave * wave, np.ones(hop, np.float32))
        best = int(np.argmax(np.correlate(wave, following.mean(axis=1)) / np.sqrt(energy + 1)))
        self._following = first + best + hop
        self._position += hop * speed
        return (following + (nearby[best : best + hop] - following) * self._fade).astype(np.int16)

    def _frames(self, start: int, count: int) -> NDArray[np.float32]:
        found = self.clip.samples[start : start + count]
        frames = np.zeros((count, found.shape[1]), np.float32)
        frames[: len(found)] = found
        return frames


class Speaker:
    """The sound device, opened for clips of one rate and number of channels."""

    def __init__(self, clip: Clip) -> None:
        self._form = clip.rate, clip.samples.shape[1]
        self._playhead: Playhead | None = None
        wanted = os.environ.get(BACKEND_VARIABLE, "").upper()
        # Left to itself, miniaudio would fall back on silence, and nobody would know why.
        backends = [
            backend
            for backend in miniaudio.Backend
            if (backend.name == wanted if wanted else backend.name not in ("NULL", "CUSTOM"))
        ]
        if not backends:
            raise _no_device()
        try:
            self._device = miniaudio.PlaybackDevice(
                nchannels=clip.samples.shape[1],
                sample_rate=clip.rate,
                buffersize_msec=_PERIOD_MS,
                callback_periods=_PERIODS,
                backends=backends,
                app_name="annotool",
            )
        except miniaudio.MiniaudioError as error:
            raise _no_device() from error

    @property
    def is_playing(self) -> bool:
        return bool(self._device.running)

    def fits(self, clip: Clip) -> bool:
        return self._form == (clip.rate, clip.samples.shape[1])

    def play(self, playhead: Playhead) -> None:
        self.pause()
        self._playhead, feed = playhead, _feed(playhead)
        next(feed)
        try:
            self._device.start(feed)
        except miniaudio.MiniaudioError as error:
            raise _no_device() from error

    def pause(self) -> None:
        """The playhead goes back by what was read and not yet heard, so that no sound is lost."""
        if self._playhead and self.is_playing:
            self._device.stop()
            if not self._playhead.has_ended:
                self._playhead.seek(self._playhead.seconds - _LATENCY_SECONDS)

    def close(self) -> None:
        self._device.close()


def _feed(playhead: Playhead) -> Generator[bytes, int, None]:
    frames = yield b""
    while True:
        frames = yield playhead.read(frames).tobytes()


def _no_device() -> OutputError:
    return OutputError(
        "no_sound_device",
        "No sound device was found, so this clip cannot be heard. Connect headphones or speakers, "
        "and press Play.",
    )
