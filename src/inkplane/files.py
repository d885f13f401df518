"""Reading and writing files so that a fault is named and nothing is left half written."""

import codecs
import errno
import io
import itertools
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from inkplane.errors import InkplaneError, Unreadable
from inkplane.interrupt import before_termination

PathLike = str | os.PathLike[str]
BYTE_ORDER_MARKS = codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE

_drafts: dict[Path, int] = {}  # the files being written, and the process that writes each


@contextmanager
def faults_named(path: PathLike) -> Iterator[None]:
    """Turn the system's errors, and Unreadable, into an InkplaneError that starts with the path."""
    try:
        yield
    except Unreadable as cause:
        raise InkplaneError(f"{os.fspath(path)}: the file {cause}") from None
    except OSError as error:
        folder = os.path.dirname(path)
        is_lost = isinstance(error, FileNotFoundError) and folder and not os.path.exists(folder)
        reason = f"there is no folder {folder}" if is_lost else error.strerror or error
        raise InkplaneError(f"{os.fspath(path)}: {reason}") from error


def read_whole(path: PathLike, most_bytes: int) -> bytes:
    """Give the bytes of a file.

    Raises Unreadable if it is empty, too large or no regular file; OSError on other faults.
    """
    facts = os.stat(path)
    if not stat.S_ISREG(facts.st_mode):
        raise Unreadable("is a folder or a device")
    if facts.st_size > most_bytes:
        raise Unreadable(f"is larger than the limit of {most_bytes >> 20} MiB")
    if not facts.st_size:
        raise Unreadable("is empty")
    return Path(path).read_bytes()


def text_of(data: bytes) -> str:
    """Give bytes as text: UTF-8, or what a byte order mark says, with any kind of line end.

    Other bytes become U+FFFD.
    """
    encoding = "utf-16" if data.startswith(BYTE_ORDER_MARKS[1:]) else "utf-8-sig"
    return io.TextIOWrapper(io.BytesIO(data), encoding, "replace").read()


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """Give a new binary file, which takes the place of `path` only if the block ends well."""
    with replacing_path(path) as draft, draft.open("xb") as file:
        yield file


@contextmanager
def replacing_path(path: PathLike) -> Iterator[Path]:
    """Give the name for a new file, which takes the place of `path` only if the block ends well."""
    with faults_named(path), before_termination(remove_drafts):
        target = Path(os.path.realpath(path))  # write through a link, not over it
        if target.is_dir():
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR))
        draft = target.with_name(f".inkplane-{os.urandom(6).hex()}.tmp")
        _drafts[draft] = os.getpid()
        try:
            yield draft
            with suppress(FileNotFoundError):
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            with suppress(OSError):
                draft.unlink()
            del _drafts[draft]


def remove_drafts() -> None:
    """Delete the files that this process has begun and not finished, on any thread. For a process about to die."""
    for draft, process in list(_drafts.items()):
        if process == os.getpid():
            with suppress(OSError):
                draft.unlink()


def sync_folder(path: Path) -> None:
    """Make a file's new name outlast a power cut, where the system can."""
    with suppress(OSError):
        descriptor = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def free_name(folder: Path, stem: str, suffix: str) -> Path:
    """Give a path in the folder at which there is no file yet: the stem itself, or else with "(2)", "(3)" and so on."""
    names = itertools.chain([stem], (f"{stem} ({number})" for number in itertools.count(2)))
    return next(path for name in names if not (path := folder / f"{name}{suffix}").exists())


def is_same_file(a: PathLike, b: PathLike) -> bool:
    """Do both paths lead to one file? False if either cannot be looked at."""
    try:
        return os.path.samefile(a, b)
    except OSError:
        return False
