"""What a media file holds. Its content decides, never its name.

A file is taken only if all of it decodes, so what is in a project plays on every desk.
"""

import io
import struct
import warnings
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import soundfile
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from annotool.formats import limits
from annotool.formats.media import tags
from annotool.model.errors import InputError
from annotool.model.media import Media

Samples = NDArray[np.int16]

_PICTURE_DECODERS = ("JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP")
_PNG_MODES = ("1", "L", "LA", "I;16", "I;16B", "P", "RGB", "RGBA")
# By the name that libsndfile has for the format.
_AUDIO: dict[str, tuple[str, Callable[[bytes], bytes]]] = {
    "WAV": ("wav", tags.bare_wav),
    "WAVEX": ("wav", tags.bare_wav),
    "FLAC": ("flac", tags.bare_flac),
    "MP3": ("mp3", tags.bare_mp3),
    "OGG": ("ogg", tags.bare_ogg),
}
_AUDIO_STARTS = (b"RIFF", b"fLaC", b"OggS", b"ID3", b"\xff")
_DAMAGED = (OSError, ValueError, IndexError, SyntaxError, EOFError, struct.error, RuntimeError)
_BLOCK_FRAMES = 1 << 16


class Clip(NamedTuple):
    # One row per frame, and one column per channel, of which there are one or two.
    samples: Samples
    rate: int

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate


def prepared(data: bytes, file: str) -> tuple[Media, bytes]:
    """A file's content as it is stored: checked, and without its metadata."""
    try:
        found = _picture(data, file) or _audio(data, file)
    except InputError:
        raise
    except _DAMAGED:
        raise InputError(
            "damaged_media", "It is damaged or cut short, and cannot be decoded.", file=file
        ) from None
    if found is None:
        raise InputError(
            "not_media",
            "This is no audio or picture that annotool reads. It reads WAV, FLAC, MP3, Ogg Vorbis "
            "and Opus, and JPEG, PNG, GIF, BMP, TIFF and WebP.",
            file=file,
        )
    content, format = found
    limits.refuse_past(limits.MEDIA_BYTES, len(content), "As PNG, the picture has {} bytes", file)
    return Media.holding(content, format), content


def decode_audio(content: bytes) -> Clip:
    """Stored audio as samples. More than two channels are mixed into one."""
    with soundfile.SoundFile(io.BytesIO(content)) as sound:
        blocks = (
            b.mean(axis=1, keepdims=True) if sound.channels > 2 else b for b in _blocks(sound)
        )
        samples = [(block.clip(-1, 1) * 32767).astype(np.int16) for block in blocks]
        return Clip(np.concatenate(samples), sound.samplerate)


def _blocks(sound: soundfile.SoundFile, file: str | None = None) -> Iterator[NDArray[np.float32]]:
    """Counted as they come, since a header may state any length."""
    count = 0
    while len(block := sound.read(_BLOCK_FRAMES, "float32", always_2d=True)):
        count += block.size
        limits.refuse_past(limits.AUDIO_SAMPLES, count, "The clip has {} samples or more", file)
        yield np.nan_to_num(block, copy=False)


def _audio(data: bytes, file: str) -> tuple[bytes, str] | None:
    if not data.startswith(_AUDIO_STARTS):
        return None
    # libsndfile trips over some tags that stand before the sound.
    data = tags.bare_mp3(data) if data.startswith(b"ID3") else data
    info = soundfile.info(io.BytesIO(data))
    if info.format not in _AUDIO:
        return None
    format, without_tags = _AUDIO[info.format]
    content = without_tags(data)
    with soundfile.SoundFile(io.BytesIO(content)) as sound:
        if not sum(map(len, _blocks(sound, file))):
            raise InputError("empty_clip", "The clip holds no sound.", file=file)
    return content, "opus" if info.subtype == "OPUS" else format


def _picture(data: bytes, file: str) -> tuple[bytes, str] | None:
    # Pillow warns of broken metadata, which is dropped, and of sizes beyond our own limit.
    with warnings.catch_warnings(action="ignore"):
        try:
            image = Image.open(io.BytesIO(data), formats=_PICTURE_DECODERS)
        except UnidentifiedImageError:
            return None
        except Image.DecompressionBombError:
            what = "The picture has {} pixels or more"
            limits.refuse_past(limits.PICTURE_PIXELS, 2 * (Image.MAX_IMAGE_PIXELS or 0), what, file)
            raise
        pixels = image.width * image.height
        limits.refuse_past(limits.PICTURE_PIXELS, pixels, "The picture has {} pixels", file)
        return _bare_picture(image, data, file)


def _bare_picture(image: Image.Image, data: bytes, file: str) -> tuple[bytes, str]:
    """A JPEG stays one. All others become upright PNG files, which loses nothing."""
    orientation = image.getexif().get(ExifTags.Base.Orientation)
    orientation = orientation if isinstance(orientation, int) and 1 <= orientation <= 8 else 1
    if image.format in ("JPEG", "MPO"):
        # At an eighth of its size, which finds the same faults sooner.
        image.draft(None, (1, 1))
        image.load()
        return tags.bare_jpeg(data, orientation), "jpg"
    if getattr(image, "is_animated", False):
        raise InputError(
            "several_pictures",
            "It holds several pages or frames. Save each as a picture of its own.",
            file=file,
        )
    image.load()
    if image.format != "PNG" or orientation != 1:
        upright, written = ImageOps.exif_transpose(image), io.BytesIO()
        if upright.mode not in _PNG_MODES:
            upright = _in_rgb(upright, file)
        upright.save(written, "PNG")
        data = written.getvalue()
    return tags.bare_png(data), "png"


def _in_rgb(image: Image.Image, file: str) -> Image.Image:
    if image.mode in ("I", "F"):
        raise InputError(
            "measurements",
            "Its pixels are 32-bit numbers, with no fixed white. Save it with 8 or 16 bits.",
            file=file,
        )
    converted = image.convert("RGBA" if image.has_transparency_data else "RGB")
    converted.info.pop("icc_profile", None)
    return converted
