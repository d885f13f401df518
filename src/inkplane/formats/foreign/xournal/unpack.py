"""The XML inside a Xournal file, which may be gzipped, zipped or bare, and may be cut short."""

import contextlib
import gzip
import io
import re
import struct
import zipfile
import zlib
from typing import BinaryIO

from inkplane.errors import Unreadable

GZIP_MAGIC, ZIP_MAGIC = b"\x1f\x8b", b"PK\x03\x04"
MAX_BYTES = 256 * 2**20
_ALWAYS_ALLOWED = 32 * 2**20
_MAX_RATIO = 100  # real notes unpack to 3 to 6 times their size
_METHODS = zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED  # others unpack without a bound
_ZIP_FAULTS = zipfile.BadZipFile, ValueError, RuntimeError, OverflowError, struct.error
_CONTENT_HEADER = re.compile(rb"PK\x03\x04.{4}(..).{16}\x0b\x00(..)content\.xml", re.DOTALL)


class Attachments:
    """The other entries of a zip, of which so many bytes may be read in all."""

    def __init__(self, data: bytes, limit: int) -> None:
        self._archive, self._room = None, limit
        with contextlib.suppress(*_ZIP_FAULTS):
            self._archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(ZIP_MAGIC) else None

    def read(self, name: str) -> bytes | None:
        """Give the bytes of the entry of this name; None if it is missing or damaged.

        Raises Unreadable past the limit.
        """
        with contextlib.suppress(KeyError, *_ZIP_FAULTS):
            if self._archive and self._archive.getinfo(name).compress_type in _METHODS:
                data, damage = _drain(self._archive.open(name), self._room)  # type: ignore[arg-type]
                self._room -= len(data)
                if self._room < 0:
                    raise Unreadable("has attachments that unpack to more than the limit for a file of its size")
                return None if damage else data
        return None


def unpack(file: BinaryIO) -> tuple[bytes, Attachments, str | None]:
    """Give as much of the XML as there is, its attachments, and the damage to the container if there is any."""
    data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise Unreadable(f"is larger than the limit of {MAX_BYTES >> 20} MiB for a Xournal drawing")
    limit = min(max(_ALWAYS_ALLOWED, _MAX_RATIO * len(data)), MAX_BYTES)
    if data.startswith(GZIP_MAGIC):
        xml, damage = _drain(gzip.GzipFile(fileobj=io.BytesIO(data)), limit)
    elif data.startswith(ZIP_MAGIC):
        xml, damage = _unzip(data, limit)
    else:
        xml, damage = data, None
    if len(xml) > limit:
        raise Unreadable(f"unpacks to more than {limit >> 20} MiB, the limit for a file of its size")
    return xml, Attachments(data, limit), damage


def _drain(stream: io.BufferedIOBase | zipfile.ZipExtFile, limit: int) -> tuple[bytes, str | None]:
    content = io.BytesIO()
    try:
        while content.tell() <= limit and (piece := stream.read1(1 << 14)):
            content.write(piece)
    except EOFError:
        return content.getvalue(), "is cut off"
    except (OSError, zlib.error, zipfile.BadZipFile) as error:
        return content.getvalue(), f"is damaged ({error})"
    return content.getvalue(), None


def _unzip(data: bytes, limit: int) -> tuple[bytes, str | None]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        entry = archive.getinfo("content.xml")
        if entry.compress_type not in _METHODS:
            raise Unreadable("is a zip archive with a compression that Xournal++ does not use")
        return _drain(archive.open(entry), limit)  # type: ignore[arg-type]
    except KeyError:
        raise Unreadable("is a zip archive with no content.xml, so not a Xournal++ drawing") from None
    except zipfile.BadZipFile:
        return _salvage(data, limit), "is cut off"
    except _ZIP_FAULTS as error:
        raise Unreadable(f"is a zip archive that cannot be unpacked ({error})") from None


def _salvage(data: bytes, limit: int) -> bytes:
    """A zip's directory is at its end, so one that is cut off has only each entry's own header."""
    header = _CONTENT_HEADER.search(data)
    if not header:
        return b""
    method, extra = (int.from_bytes(field, "little") for field in header.groups())
    packed = data[header.end() + extra :]
    try:
        return packed if method == zipfile.ZIP_STORED else zlib.decompressobj(-15).decompress(packed, limit + 1)
    except zlib.error:
        return b""
