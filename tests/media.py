"""Small clips and pictures, with `SECRET` in their metadata."""

import io

import numpy as np
import soundfile
from PIL import ExifTags, Image, PngImagePlugin

SECRET = "Persian kitten in Reykjavik"
AUDIO = {
    "wav": ("WAV", "PCM_16"),
    "flac": ("FLAC", "PCM_16"),
    "mp3": ("MP3", "MPEG_LAYER_III"),
    "ogg": ("OGG", "VORBIS"),
    "opus": ("OGG", "OPUS"),
}
RATE = 16_000


def tone(hertz=440, seconds=0.5):
    return 0.5 * np.sin(2 * np.pi * hertz * np.arange(int(RATE * seconds)) / RATE)


def write_clip(path, hertz=440, seconds=0.5):
    path.parent.mkdir(parents=True, exist_ok=True)
    format, subtype = AUDIO[path.suffix[1:]]
    with soundfile.SoundFile(path, "w", RATE, 1, subtype, format=format) as sound:
        sound.title, sound.comment = SECRET, SECRET * 30
        sound.write(tone(hertz, seconds))
    return path


def write_picture(path, shade=0, size=(60, 40), orientation=1):
    """Its upper left quarter is red."""
    path.parent.mkdir(parents=True, exist_ok=True)
    picture = Image.new("RGB", size, (0, shade, 255))
    picture.paste((255, 0, 0), (0, 0, size[0] // 2, size[1] // 2))
    exif, text = Image.Exif(), PngImagePlugin.PngInfo()
    exif[ExifTags.Base.ImageDescription], exif[ExifTags.Base.Orientation] = SECRET, orientation
    text.add_text("Title", SECRET)
    picture.save(path, exif=exif.tobytes(), pnginfo=text, comment=SECRET, lossless=True)
    return path


def pixels(content):
    return np.asarray(Image.open(io.BytesIO(content)).convert("RGB"))
