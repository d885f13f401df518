"""One sheet of an export."""

from typing import NamedTuple

from inkplane.inputs.arguments import Array, Bounds

PAPER_SIZES = {"a4": (210 * 96 / 25.4, 297 * 96 / 25.4), "letter": (8.5 * 96, 11.0 * 96)}  # in 96ths of an inch


class Sheet(NamedTuple):
    """The part of the canvas that one exported page shows, and the margin around it."""

    region: Bounds  # on the canvas
    margin: tuple[float, float] = (0, 0)  # of blank paper at each side of that and above and below, in 96ths of an inch
    without_pages: frozenset[int] = frozenset()  # the ids of a document's pages that have sheets of their own
    without_items: Array | None = None  # and those of the items that lie on them
