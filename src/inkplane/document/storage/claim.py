"""Being a file's only writer.

The writer keeps a write transaction open between commits, which any SQLite honours and which lets
readers in. On POSIX that lock is lost as soon as the process closes any descriptor of the file, by
copying it for instance. So this process keeps a list of its files, and on Linux a second lock of a
kind that stays.
"""

import os
import struct
import sys
import threading
import weakref
from pathlib import Path

from inkplane.errors import Unreadable

IN_USE = "is already open for writing, here or in another program; ip.load can still read it"
_UNUSED_BYTE = 2**30 + 1024  # in the page that SQLite keeps for locks, past those that it uses

_claimed: weakref.WeakValueDictionary[tuple[int, int | str], "Claim"] = weakref.WeakValueDictionary()
_lock = threading.RLock()


def identity(path: Path | str) -> tuple[int, int | str]:
    """Give what tells this file from all others.

    Some drives give every file the number 0, and there only its name tells it from others.
    """
    status = os.stat(path)
    return status.st_dev, status.st_ino or os.path.normcase(os.path.realpath(path))


def is_claimed(path: Path | str) -> bool:
    """Say whether this process has claimed the file, and so must not open it except through SQLite."""
    return identity(path) in _claimed


class Claim:
    """The sole right to write a file, until `release`. Making one raises Unreadable if it is taken."""

    def __init__(self, path: Path) -> None:
        self.identity, self.process = identity(path), os.getpid()
        self._descriptor: int | None = None
        with _lock:
            if self.identity in _claimed:
                raise Unreadable(IN_USE)
            if sys.platform == "linux":
                self._descriptor = os.open(path, os.O_RDWR)
                if not _set_lock(self._descriptor, True):
                    os.close(self._descriptor)
                    raise Unreadable(IN_USE)
            _claimed[self.identity] = self

    def release(self) -> None:
        """Give up the claim, so that another writer may have the file."""
        with _lock:
            _claimed.pop(self.identity, None)
            if self._descriptor is not None:
                if os.getpid() == self.process:  # forked children share the lock, and must not keep it
                    _set_lock(self._descriptor, False)
                os.close(self._descriptor)


def _set_lock(descriptor: int, locked: bool) -> bool:
    """False only if someone else has it. A file system with no such locks leaves it to SQLite's."""
    import fcntl

    request = struct.pack("hhqqi4x", fcntl.F_WRLCK if locked else fcntl.F_UNLCK, os.SEEK_SET, _UNUSED_BYTE, 1, 0)
    try:
        fcntl.fcntl(descriptor, fcntl.F_OFD_SETLK, request)
    except OSError as error:
        return not isinstance(error, BlockingIOError)
    return True
