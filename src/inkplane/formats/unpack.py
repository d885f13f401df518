"""The XML inside a Xournal file, which may be gzipped, zipped or bare, and may be cut short."""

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
_CONTENT_HEADER = re.compile(rb"PK\x03\x04.{4}(..).{16}\x0b\x00(..)content\.xml", re.DOTALL)


def unpack(file: BinaryIO) -> tuple[bytes, str | None]:
    """As much of the XML as there is, and the damage to the container if that is not all of it."""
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
    return xml, damage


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
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others unpack without a bound
            raise Unreadable("is a zip archive with a compression that Xournal++ does not use")
        return _drain(archive.open(entry), limit)  # type: ignore[arg-type]
    except KeyError:
        raise Unreadable("is a zip archive with no content.xml, so not a Xournal++ drawing") from None
    except zipfile.BadZipFile:
        return _salvage(data, limit), "is cut off"
    except (ValueError, RuntimeError, OverflowError, struct.error) as error:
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
