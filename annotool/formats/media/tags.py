"""Removing tags, EXIF and comments, which may tell a label, a place or a person.

Each function copies the coded sound or picture unchanged, and keeps only what decoding needs.
"""

import re
import struct
import zlib
from collections import Counter
from collections.abc import Iterator

_JPEG_END, _JPEG_SCAN, _JPEG_COMMENT = 0xD9, 0xDA, 0xFE
_JPEG_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
# The application segments that say how to read the colours.
_JPEG_KEPT = (b"ICC_PROFILE\0", b"Adobe")
_JFIF_WITHOUT_THUMBNAIL = b"\xff\xe0\0\x10JFIF\0\1\1\0\0\1\0\1\0\0"
_PNG_KEPT = frozenset(b"IHDR PLTE tRNS gAMA cHRM sRGB iCCP sBIT IDAT IEND".split())
_WAV_KEPT = (b"fmt ", b"fact", b"data")
_ID3V1_SIZE, _APE_FOOTER_SIZE, _OGG_HEADER_SIZE = 128, 32, 27
_BITS_REVERSED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def bare_jpeg(data: bytes, orientation: int) -> bytes:
    """Of the EXIF data, only the `orientation` stays. Pictures after the first are dropped."""
    kept, start = [data[:2]], 2
    while (found := _JPEG_MARKER.search(data, start)) and found[0][1] != _JPEG_END:
        marker, start = found[0][1], found.start()
        end = start + 2 + int.from_bytes(data[start + 2 : start + 4])
        if marker == _JPEG_SCAN:
            following = _JPEG_MARKER.search(data, end)
            end = following.start() if following else len(data)
        is_metadata = 0xE0 <= marker <= 0xEF or marker == _JPEG_COMMENT
        if data.startswith(b"JFIF\0", start + 4) and len(kept) == 1:
            kept.append(_JFIF_WITHOUT_THUMBNAIL)
        elif not is_metadata or data.startswith(_JPEG_KEPT, start + 4):
            kept.append(data[start:end])
        start = end
    if orientation != 1:
        exif = b"Exif\0\0MM" + struct.pack(">HIHHHIHHI", 42, 8, 1, 0x112, 3, 1, orientation, 0, 0)
        place = 1 + (_JFIF_WITHOUT_THUMBNAIL in kept)
        kept.insert(place, b"\xff\xe1" + (len(exif) + 2).to_bytes(2) + exif)
    return b"".join([*kept, bytes([0xFF, _JPEG_END])])


def bare_png(data: bytes) -> bytes:
    kept, start, name = [data[:8]], 8, b""
    while start < len(data) and name != b"IEND":
        end, name = (
            start + 12 + int.from_bytes(data[start : start + 4]),
            data[start + 4 : start + 8],
        )
        if name in _PNG_KEPT:
            kept.append(data[start:end])
        start = end
    return b"".join(kept)


def bare_wav(data: bytes) -> bytes:
    kept, start = [b"WAVE"], 12
    while start + 8 <= len(data):
        name, size = struct.unpack_from("<4sI", data, start)
        if name in _WAV_KEPT:
            # A recorder that writes to a pipe states a size beyond the end.
            body = data[start + 8 : start + 8 + size]
            kept += [name, len(body).to_bytes(4, "little"), body, bytes(len(body) % 2)]
        start += 8 + size + size % 2
    return b"".join([b"RIFF", sum(map(len, kept)).to_bytes(4, "little"), *kept])


def bare_mp3(data: bytes) -> bytes:
    """Without the ID3 and APE tags at either end."""
    while data.startswith(b"ID3"):
        size = sum(byte << 7 * (3 - place) for place, byte in enumerate(data[6:10]))
        data = data[size + (20 if data[5] & 0x10 else 10) :].lstrip(b"\0")
    if data[-_ID3V1_SIZE:].startswith(b"TAG"):
        data = data[:-_ID3V1_SIZE]
    if data[-_APE_FOOTER_SIZE:].startswith(b"APETAGEX"):
        size, _, flags = struct.unpack("<III", data[-20:-8])
        data = data[: -size - (_APE_FOOTER_SIZE if flags >> 31 else 0)]
    return data


def bare_flac(data: bytes) -> bytes:
    """Of the metadata blocks only the first stays, which describes the stream."""
    data = bare_mp3(data)
    start, is_last = 4, False
    while not is_last:
        is_last = bool(data[start] & 0x80)
        start += 4 + int.from_bytes(data[start + 1 : start + 4])
    return b"fLaC\x80" + data[5:42] + data[start:]


def bare_ogg(data: bytes) -> bytes:
    """The comments, which are each stream's second packet, are overwritten in place."""
    pages, packets = [], Counter[bytes]()
    blanks: dict[bytes, bytes] = {}
    for page in _ogg_pages(data):
        stream, start = bytes(page[14:18]), _OGG_HEADER_SIZE + page[26]
        is_changed = False
        for size in page[_OGG_HEADER_SIZE:start]:
            if packets[stream] == 1:
                is_opus = page.startswith(b"OpusTags", start)
                empty = b"OpusTags" if is_opus else b"\x03vorbis" + bytes(8) + b"\1"
                page[start : start + size] = blanks.get(stream, empty).ljust(size, b"\0")
                blanks[stream], is_changed = b"", True
            packets[stream] += size < 255
            start += size
        if is_changed:
            page[22:26] = bytes(4)
            page[22:26] = _ogg_checksum(page)
        pages.append(page)
    return b"".join(pages)


def _ogg_pages(data: bytes) -> Iterator[bytearray]:
    start = 0
    while data.startswith(b"OggS", start):
        body = start + _OGG_HEADER_SIZE + data[start + 26]
        end = body + sum(data[start + _OGG_HEADER_SIZE : body])
        yield bytearray(data[start:end])
        start = end


def _ogg_checksum(page: bytearray) -> bytes:
    """Ogg's CRC-32 is zlib's with the bits in the other order, and with nothing inverted."""
    mirrored = zlib.crc32(page.translate(_BITS_REVERSED), 0xFFFFFFFF) ^ 0xFFFFFFFF
    return mirrored.to_bytes(4).translate(_BITS_REVERSED)
