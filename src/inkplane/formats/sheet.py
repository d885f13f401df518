"""One sheet of an export."""

from typing import NamedTuple

from inkplane.picture.arguments import Bounds

PAPER_SIZES = {"a4": (210 * 96 / 25.4, 297 * 96 / 25.4), "letter": (8.5 * 96, 11.0 * 96)}  # in 96ths of an inch


class Sheet(NamedTuple):
    """The part of the canvas that one exported page shows, and the margin around it."""

    region: Bounds  # on the canvas
    margin: float = 0  # of blank paper around that, in 96ths of an inch
