"""The exception and the warning that inkplane adds to Python's own."""

import re

_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    r"""Give the text, with whatever could steer a terminal written as an escape, such as \x1b. Line feeds stay."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


class InkplaneError(Exception):
    """A fault in a file or a device. Wrong arguments raise ValueError or TypeError instead."""

    def __str__(self) -> str:
        return printable(super().__str__())


class InkplaneWarning(UserWarning):
    """Something was left out, such as the parts of a foreign drawing that cannot be shown."""

    def __str__(self) -> str:
        return printable(super().__str__())


class Unreadable(Exception):
    """Inside the package: a file cannot be used. The message is the cause, to follow "the file"."""
