"""Shortcuts under a layout with no Latin letters, such as Russian. They then go by where a key is."""

import sys

from PySide6.QtCore import QKeyCombination, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence

_ROWS = {16: "QWERTYUIOP[]", 30: "ASDFGHJKL;'`", 44: "ZXCVBNM,."}  # by the scan code of each row's first key
_LATIN = {first + at: ord(letter) for first, row in _ROWS.items() for at, letter in enumerate(row)}
_OFFSET = {"linux": 8, "win32": 0}.get(sys.platform)  # macOS itself falls back on a Latin layout


def latin_key(event: QKeyEvent) -> int:
    """Give the key of an event; or for a letter of another script, the one at that place on an American keyboard."""
    is_other_letter = 0x24F < event.key() < 0x110000
    return (
        _LATIN.get(event.nativeScanCode() - _OFFSET, event.key())
        if is_other_letter and _OFFSET is not None
        else event.key()
    )


def latin_shortcut(event: QKeyEvent) -> QKeySequence | None:
    """Give the shortcut that an event would be on an American keyboard, if that is another than it is."""
    key = latin_key(event)
    return None if key == event.key() else QKeySequence(QKeyCombination(event.modifiers(), Qt.Key(key)))
