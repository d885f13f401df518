"""Which files an export may replace. A document's export bears a *stamp*, which any edit of it destroys."""

import gzip
import hashlib
import re
import secrets
import zlib
from contextlib import suppress
from pathlib import Path

from inkplane.document.document import Document, comes_from, history_of, identities_of
from inkplane.document.model.assets import MAX_ASSET, name_of
from inkplane.document.storage.store import check_no_writer, token_of
from inkplane.errors import InkplaneError
from inkplane.files import faults_named, is_same_file
from inkplane.formats.foreign.xournal.unpack import MAX_BYTES

_ADVICE = "pass overwrite=True, or --overwrite, to replace it"
_STAMP = b"<!-- export %s -->\n"
_STAMP_LENGTH = len(_STAMP % (b"0" * 32))


def check_target(documents: list[Document], path: Path, overwrite: bool) -> None:
    """Raise InkplaneError unless an export of these documents may take the place of whatever is at `path`."""
    with faults_named(path):
        if any(each.path and is_same_file(each.path, path) for each in documents):
            raise InkplaneError(f"{path}: the output would overwrite the drawing itself")
        suffix = path.suffix.lower()
        if suffix == ".inkplane" and path.is_file():
            check_no_writer(path)
        if overwrite:
            return
        is_own = suffix in (".inkplane", ".xopp") and _is_export_of(documents[0], path)
        files = [path, *(_backgrounds_beside(path) if suffix == ".xopp" and not is_own else ())]
        for file in filter(lambda each: each.is_file() and each.stat().st_size, files):
            if any(is_made_from(each, file) for each in documents):
                raise InkplaneError(f"{file}: the output would overwrite what the drawing was made from; {_ADVICE}")
            if suffix in (".inkplane", ".xopp") and not is_own and file == path:
                raise InkplaneError(f"{path}: the file exists, and is no unedited export of this drawing; {_ADVICE}")


def is_made_from(document: Document, file: Path) -> bool:
    """Is this the file that a document was copied from, or one of its PDFs or pictures?"""
    with (history := history_of(document)).lock:
        names = history.asset_names()
    with suppress(OSError):
        return comes_from(document, file) or (
            bool(names) and file.stat().st_size <= MAX_ASSET and name_of(file.read_bytes()) in names
        )
    return False


def stamp_for(identity: bytes, salt: int | None = None) -> int:
    """Give the token for a `.inkplane`: 20 random bits, and 43 of a hash of those and the document's identity."""
    salt = secrets.randbits(20) if salt is None else salt
    return salt << 43 | int.from_bytes(_digest(identity, salt.to_bytes(3))) >> 85


def stamped(identity: bytes, xml: bytes) -> bytes:
    """Give a notebook's XML, followed by a comment with a hash of that and the document's identity."""
    return xml + _STAMP % _digest(identity, xml).hex().encode()


def backgrounds_of_export(path: Path) -> list[Path]:
    """Give the files that were written beside a notebook, if it is an export of ours and bears a stamp."""
    xml = _xml_in(path)
    names = re.findall(rb'domain="attach" filename="(bg\.pdf|bg_\d+\.png)"', xml) if xml.endswith(b" -->\n") else []
    return [path.with_name(f"{path.name}.{name.decode()}") for name in names]


def _digest(identity: bytes, data: bytes) -> bytes:
    return hashlib.blake2b(hashlib.sha256(identity).digest() + data, digest_size=16).digest()


def _is_export_of(document: Document, path: Path) -> bool:
    if not path.is_file():
        return False
    if path.suffix.lower() == ".xopp":
        xml = _xml_in(path)
        return any(stamped(identity, xml[:-_STAMP_LENGTH]) == xml for identity in identities_of(document))
    token = token_of(path) or 0
    return token > 0 and any(stamp_for(identity, token >> 43) == token for identity in identities_of(document))


def _xml_in(path: Path) -> bytes:
    with suppress(OSError, EOFError, zlib.error), gzip.open(path) as file:
        return file.read(MAX_BYTES)
    return b""


def _backgrounds_beside(path: Path) -> list[Path]:
    return [each for each in path.parent.iterdir() if each.name.startswith(f"{path.name}.bg")]
