"""A decoded picture, ready to be painted at any size."""

from __future__ import annotations

from typing import NamedTuple

from PySide6.QtCore import QBuffer, QByteArray, QSize, Qt
from PySide6.QtGui import (
    QColorSpace,
    QImage,
    QImageReader,
)

from annotool.formats.limits import PICTURE_PIXELS
from annotool.model.errors import ProjectError

_SMALLEST_COPY = 256


class Picture(NamedTuple):
    # Upright, and each half as large as the one before: a painter shrinks well only by less than 2.
    copies: list[QImage]

    @classmethod
    def decoded(cls, content: bytes) -> Picture:
        buffer = QBuffer()
        buffer.setData(QByteArray(content))
        reader = QImageReader(buffer, b"png" if content.startswith(b"\x89PNG") else b"jpeg")
        reader.setAutoTransform(True)
        # In MB, for 16 bits per colour.
        reader.setAllocationLimit(PICTURE_PIXELS * 8 // 10**6)
        image = reader.read()
        if image.isNull():
            raise ProjectError(
                "picture_not_shown",
                "This picture cannot be shown: {cause}.",
                cause=reader.errorString(),
            )
        image.convertTo(QImage.Format.Format_ARGB32_Premultiplied)
        if image.colorSpace().isValid():
            image.convertToColorSpace(QColorSpace(QColorSpace.NamedColorSpace.SRgb))
        copies, smooth = [image], Qt.TransformationMode.SmoothTransformation
        while max(image.width(), image.height()) > _SMALLEST_COPY:
            image = image.scaled((image.size() / 2).expandedTo(QSize(1, 1)), mode=smooth)
            copies.append(image)
        return cls(copies)

    @property
    def size(self) -> QSize:
        return self.copies[0].size()

    def copy_for(self, width: float) -> QImage:
        return next((c for c in reversed(self.copies) if c.width() >= width), self.copies[0])
