"""What each edit in effect has overwritten, so that undoing it costs no more than making it did.

Rows that have had the same edits pack to next to nothing, and so do a few rows. What is larger is kept only for the
latest edits. To undo an older one, the table carries out all the edits before it afresh, which fills this again.
"""

import sys
from collections import deque

import numpy as np

from inkplane.inputs.arguments import Array

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_SMALL = 1024  # bytes: about what Python takes for the edit and its step anyway
_ROOM, _ROOM_A_ROW = 2**19, 32  # bytes for the larger ones: a twentieth of a handwritten stroke's own


class WayBack:
    """A stack with an entry for each edit: the states of its rows before it, or None if those are not kept."""

    def __init__(self) -> None:
        self._entries: list[tuple[bytes, bool] | None] = []  # each says whether it is packed
        self._large: deque[tuple[int, int]] = deque()  # their places and sizes, oldest first
        self._large_bytes = 0

    def copy(self) -> "WayBack":
        other = WayBack()
        other._entries, other._large, other._large_bytes = list(self._entries), self._large.copy(), self._large_bytes
        return other

    def push(self, states: Array | None, table_rows: int) -> None:
        """Add the entry of the latest edit, in a table of so many rows."""
        if states is None or states.nbytes <= _SMALL:
            self._entries.append(None if states is None else (states.tobytes(), False))
            return
        self._entries.append((packed := zstd.compress(states.data, 1), True))
        if len(packed) > _SMALL:
            self._large.append((len(self._entries) - 1, len(packed)))
            self._large_bytes += len(packed)
        while len(self._large) > 1 and self._large_bytes > _ROOM + _ROOM_A_ROW * table_rows:
            place, size = self._large.popleft()
            self._entries[place], self._large_bytes = None, self._large_bytes - size

    def reaches(self, count: int) -> bool:
        """Are the states of the last so many edits all kept?"""
        return None not in self._entries[len(self._entries) - count :]

    def pop(self) -> Array:
        """Take out the states of the latest edit, which must be kept, as flat numbers."""
        entry = self._entries.pop()
        assert entry
        if self._large and self._large[-1][0] == len(self._entries):
            self._large_bytes -= self._large.pop()[1]
        return np.frombuffer(bytearray(zstd.decompress(entry[0]) if entry[1] else entry[0]))
