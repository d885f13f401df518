"""Where machine code is kept: inside the package if it was built ahead, else in the user's cache.

A file is a checksum and then an object file. LLVM trusts what it loads, so a file whose checksum
is wrong counts as missing.
"""

import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import xxhash

from inkplane.errors import InkplaneError
from inkplane.files import replacing
from inkplane.jit.fingerprint import fingerprint

BUILT = Path(__file__).parent / "built"
_CHECKSUM_BYTES = 16
_MOST_FILES = 500  # about 5 MB; a level of one version has some 40
_UNUSED_SECONDS = 30 * 24 * 3600
_OURS = re.compile(r"inkplane\.[\w.]+-[0-9a-f]{16}\.[\w-]+|\.inkplane-\w+\.tmp")  # the cache may be any folder


class Name(NamedTuple):
    """One version of one kernel's code."""

    kernel: str  # its module and its function
    fingerprint: str
    level: str
    checked: bool  # every index is

    @property
    def symbol(self) -> str:
        return f"{self.kernel}_{self.fingerprint}".replace(".", "_")

    @property
    def suffix(self) -> str:
        return f".{self.level}-checked" if self.checked else f".{self.level}"

    @property
    def file(self) -> str:
        return f"{self.kernel}-{self.fingerprint}{self.suffix}"


def name_of(function: Callable[..., Any], level: str) -> Name:
    """Give the name under which a kernel's present code for a level is stored."""
    checked = os.environ.get("NUMBA_BOUNDSCHECK") == "1"
    return Name(f"{function.__module__}.{function.__name__}", fingerprint(function), level, checked)


def find(name: Name) -> bytes | None:
    """Give the object file, if a sound one is kept anywhere."""
    if code := read(BUILT, name):
        return code
    cache = _user_cache()
    if code := read(cache, name):
        with suppress(OSError):
            os.utime(cache / name.file)  # in use, so not to be pruned
    return code


def read(folder: Path, name: Name) -> bytes | None:
    """Give the object file of this name in a folder; None if it is missing or damaged."""
    try:
        data = (folder / name.file).read_bytes()
    except OSError:
        return None
    checksum, code = data[:_CHECKSUM_BYTES], data[_CHECKSUM_BYTES:]
    return code if checksum == _checksum(name, code) else None


def write(folder: Path, name: Name, code: bytes) -> None:
    """Store an object file in a folder.

    The file appears whole or not at all, however many processes write it at once.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(folder / name.file) as file:
        file.write(_checksum(name, code) + code)


def remember(name: Name, code: bytes) -> None:
    """Put it in the user's cache, if that can be written. If not, the next process compiles it again."""
    with suppress(OSError, InkplaneError):
        _prune(_user_cache())
    with suppress(OSError, InkplaneError):
        write(_user_cache(), name, code)


def _prune(folder: Path) -> None:
    used = {path: path.stat().st_mtime for path in folder.iterdir() if _OURS.fullmatch(path.name)}
    for rank, path in enumerate(sorted(used, key=used.__getitem__, reverse=True), start=1):
        if rank >= _MOST_FILES or used[path] < time.time() - _UNUSED_SECONDS:
            path.unlink(missing_ok=True)


def _checksum(name: Name, code: bytes) -> bytes:
    return xxhash.xxh3_128_digest(name.file.encode() + code)


def _user_cache() -> Path:
    import platformdirs

    return Path(os.environ.get("INKPLANE_CACHE") or platformdirs.user_cache_path("inkplane") / "kernels")
