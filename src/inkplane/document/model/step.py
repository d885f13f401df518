"""One undo step of a document."""

from typing import NamedTuple

from inkplane.document.model.edits import Edit
from inkplane.document.model.layout import LayoutChange


class Step(NamedTuple):
    """What one call, or one `with doc.edit()` block, did."""

    start: int  # the rows that it added
    end: int
    edits: tuple[Edit, ...] = ()
    change: LayoutChange | None = None
    way_back: LayoutChange | None = None
    time: float | None = None  # seconds since 1970, if it is known when it was made
    recovers: int | None = None  # which of the history's `undone` it brought back
