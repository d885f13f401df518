"""Reading and writing files so that a fault is named and nothing is left half written."""

import errno
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from inkplane.errors import InkplaneError

PathLike = str | os.PathLike[str]


@contextmanager
def faults_named(path: PathLike) -> Iterator[None]:
    """Turn the system's errors into an InkplaneError that starts with the path."""
    try:
        yield
    except OSError as error:
        raise InkplaneError(f"{os.fspath(path)}: {error.strerror or error}") from error


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only if the block ends well."""
    with faults_named(path):
        target = Path(os.path.realpath(path))  # write through a link, not over it
        if target.is_dir():
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR))
        draft = target.with_name(f".inkplane-{secrets.token_hex(6)}.tmp")
        try:
            with draft.open("xb") as file:
                yield file
            with suppress(FileNotFoundError):
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            with suppress(OSError):
                draft.unlink()
