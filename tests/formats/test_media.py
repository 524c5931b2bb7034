"""What is stored of a media file."""

import io

import numpy as np
import pytest
import soundfile
from PIL import Image, ImageOps

from annotool.formats import limits
from annotool.formats.media.content import decode_audio, prepared
from annotool.model.errors import InputError
from tests.media import AUDIO, RATE, SECRET, pixels, write_clip, write_picture


def refusal(data):
    with pytest.raises(InputError) as raised:
        prepared(data, "a file")
    assert raised.value.file == "a file"
    return raised.value.code


@pytest.mark.parametrize("format", AUDIO)
def test_a_clip_loses_its_tags_and_no_sample(tmp_path, format):
    data = write_clip(tmp_path / f"a.{format}").read_bytes()
    media, content = prepared(data, "a")
    assert media.format == format
    assert SECRET.encode() in data
    assert b"kitten" not in content
    assert np.array_equal(*(soundfile.read(io.BytesIO(each))[0] for each in (data, content)))
    assert prepared(content, "a") == (media, content)
    clip = decode_audio(content)
    assert (clip.rate, clip.seconds) == (RATE, pytest.approx(0.5, abs=0.1))


@pytest.mark.parametrize("orientation", [1, 6])
@pytest.mark.parametrize("format", ["jpg", "png", "webp", "tiff", "gif", "bmp"])
def test_a_picture_loses_its_metadata_and_looks_the_same(tmp_path, format, orientation):
    data = write_picture(tmp_path / f"a.{format}", orientation=orientation).read_bytes()
    media, content = prepared(data + SECRET.encode(), "a")
    assert b"kitten" not in content
    upright = (ImageOps.exif_transpose(Image.open(io.BytesIO(each))) for each in (data, content))
    assert np.array_equal(*(np.asarray(each.convert("RGB")) for each in upright))
    assert prepared(content, "a") == (media, content)


def test_a_progressive_jpeg_keeps_every_scan():
    noise, written = np.random.default_rng(0).integers(256, size=(64, 64, 3)), io.BytesIO()
    Image.fromarray(noise.astype(np.uint8)).save(written, "JPEG", progressive=True)
    assert np.array_equal(pixels(prepared(written.getvalue(), "a")[1]), pixels(written.getvalue()))


def test_only_whole_media_are_taken(tmp_path):
    assert refusal(b"password: hunter2") == refusal(b"") == "not_media"
    for path in (
        write_picture(tmp_path / "a.jpg", size=(600, 400)),
        write_clip(tmp_path / "a.flac"),
    ):
        assert refusal(path.read_bytes()[:-600]) == "damaged_media"
    soundfile.write(tmp_path / "a.wav", [], RATE)
    assert refusal((tmp_path / "a.wav").read_bytes()) == "empty_clip"
    pages = io.BytesIO()
    Image.new("L", (4, 4)).save(
        pages, "TIFF", save_all=True, append_images=[Image.new("L", (4, 4))]
    )
    assert refusal(pages.getvalue()) == "several_pictures"


def test_what_decodes_to_too_much_is_refused(tmp_path, monkeypatch):
    for side in (8_001, 14_000):
        written = io.BytesIO()
        Image.new("1", (side, side)).save(written, "TIFF", compression="group4")
        assert refusal(written.getvalue()) == "past_limit"
    monkeypatch.setattr(limits, "AUDIO_SAMPLES", RATE // 4)
    assert refusal(write_clip(tmp_path / "a.flac").read_bytes()) == "past_limit"
