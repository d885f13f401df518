"""How an item is drawn, apart from its shape and its color. Many items share one style."""

from typing import NamedTuple

import numpy as np

NORMAL, ERASE = range(2)  # blends


class Style(NamedTuple):
    blend: int = NORMAL
    evenodd: bool = False  # a fill's rule, if not non-zero
    curved: bool = False  # some of its points are control points (see curves.py)
    seam: int = 0  # for seamless fills, a number that only those of one call share

    def row(self) -> tuple[object, ...]:
        """As a record of STYLE."""
        return self.blend, self.evenodd, self.curved, self.seam != 0


STYLE = np.dtype([("blend", "u1"), ("evenodd", "?"), ("curved", "?"), ("seamless", "?")])

# Every picture starts with these, so an `erase` flag is also the number of a style.
STANDARD_STYLES = Style(), Style(blend=ERASE), Style(evenodd=True)
PLAIN, ERASER, EVENODD = range(3)
