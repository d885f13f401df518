"""The exception and the warning that inkplane adds to Python's own."""


class InkplaneError(Exception):
    """A fault in a file or a device. Wrong arguments raise ValueError or TypeError instead."""


class InkplaneWarning(UserWarning):
    """Something was left out, such as the parts of a foreign drawing that cannot be shown."""


class Unreadable(Exception):
    """Inside the package: a file cannot be used. The message is the cause, to follow "the file"."""
