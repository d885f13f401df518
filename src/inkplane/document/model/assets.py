"""The files that a document holds, pictures and PDFs: each once, named by its hash."""

import re
from collections.abc import Callable
from typing import Any

import xxhash

from inkplane.errors import InkplaneError

MAX_ASSET = 2**29  # bytes


class Assets:
    """Those added in this process are in memory. The rest are read from the document's file when they are needed."""

    def __init__(self) -> None:
        self._held: dict[str, bytes] = {}
        self.fetch: Callable[[str], bytes | None] = lambda _: None

    def add(self, data: bytes) -> str:
        """Keep these bytes, and give their name, which is their hash. Raises InkplaneError if they are too many."""
        if len(data) > MAX_ASSET:
            raise InkplaneError(f"a file in a document has at most {MAX_ASSET >> 20} MiB")
        self._held.setdefault(name := name_of(data), data)
        return name

    def read(self, name: str) -> bytes:
        """Give the bytes of an asset, for any thread. Raises InkplaneError if it is lost or damaged."""
        data = self.unchecked(name)
        if not data or (name not in self._held and name_of(data) != name):
            raise InkplaneError("a picture or PDF in the document's file is damaged, or the file has been replaced")
        return data

    def unchecked(self, name: str) -> bytes | None:
        """Give the bytes of an asset, not compared with its hash; None if it is lost."""
        return self._held.get(name) or self.fetch(name)


def name_of(data: bytes) -> str:
    """Give the name of the asset with these bytes, which is their hash."""
    return xxhash.xxh3_128_hexdigest(data)


def check_name(name: Any) -> str:
    """Give back an asset's name, which is 32 hexadecimal digits, or raise ValueError."""
    if not re.fullmatch("[0-9a-f]{32}", name):
        raise ValueError("that is no asset's name")
    return name
