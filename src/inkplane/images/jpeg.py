"""A JPEG's bytes without its metadata, which may say where and when it was taken. Its pixels stay as they are."""

import io
import re
from typing import NamedTuple

import PIL.Image
from PIL.ExifTags import Base

_START, _END, _SCAN, _COMMENT = b"\xff\xd8", b"\xff\xd9", 0xDA, 0xFE
_MARKER = re.compile(rb"\xff[^\x00\x01\xff\xd0-\xd8]")  # those between are parts of a scan, or have no length
_OF_COLOR = {0xE2: b"ICC_PROFILE\0", 0xEE: b"Adobe"}
_JFIF = b"\xff\xe0\x00\x10JFIF\0\x01\x01\0\0\x01\0\x01\0\0"  # with no thumbnail. It tells decoders the color space
_QUALITY = 95


class Jpeg(NamedTuple):
    """A JPEG's bytes, with its size and Pillow's mode as it is stored, and the orientation in which it is shown."""

    data: bytes
    size: tuple[int, int]
    mode: str
    orientation: int = 1


def bare_jpeg(data: bytes, orientation: int = 1) -> bytes:
    """Give a JPEG with only what decoding it needs, its color profile, and the orientation given.

    Raises ValueError if it is no JPEG.
    """
    if not data.startswith(_START):
        raise ValueError("it is no JPEG")
    kept, at = [_START], 2
    while (found := _MARKER.search(data, at)) and found[0] != _END:
        kind, start = found[0][1], found.start()
        at = start + 2 + int.from_bytes(data[start + 2 : start + 4], "big")
        if kind == _SCAN:
            at = after.start() if (after := _MARKER.search(data, at)) else len(data)
        if kind == 0xE0 and data.startswith(b"JFIF\0", start + 4):
            kept.append(_JFIF)
        elif not (0xE0 <= kind <= 0xEF or kind == _COMMENT) or data.startswith(_OF_COLOR.get(kind, ()), start + 4):
            kept.append(data[start:at])
    if orientation != 1:
        (exif := PIL.Image.Exif())[Base.Orientation] = orientation
        kept.insert(1 + (kept[1:2] == [_JFIF]), b"\xff\xe1" + (len(exif.tobytes()) + 2).to_bytes(2) + exif.tobytes())
    return b"".join([*kept, _END])


def orientation_of(image: PIL.Image.Image) -> int:
    """Give how an opened file's EXIF says that it must be turned or mirrored: from 1, for not at all, to 8."""
    orientation = image.getexif().get(Base.Orientation)
    return int(orientation or 1) if orientation in range(1, 9) else 1


def jpeg_bytes(image: PIL.Image.Image) -> bytes:
    """Give a part of a photograph as a JPEG again, so fine that the second loss does not show."""
    image.convert("RGB").save(file := io.BytesIO(), "JPEG", quality=_QUALITY, subsampling=0)
    return file.getvalue()
