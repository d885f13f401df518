"""Text as a vector format places it, line by line."""

from collections.abc import Iterator
from typing import NamedTuple

from inkplane.formats.placed import can_be_written, matrix_of
from inkplane.picture.arguments import Array
from inkplane.picture.contents import Contents
from inkplane.picture.items import LABEL, SOURCE
from inkplane.picture.text.faces import Face
from inkplane.picture.text.font import typeface_of
from inkplane.picture.text.labels import Labels
from inkplane.picture.text.shaping import Line


class Writing(NamedTuple):
    """A run of text items, by their indices in a picture."""

    contents: Contents
    which: Array


class Written(NamedTuple):
    """One shaped line of text, with the matrix that puts it on the page."""

    line: Line
    face: Face  # the one asked for
    matrix: tuple[float, ...]  # a b c d e f: from ems, with (0, 0) at the left end of the baseline, to the page
    color: tuple[float, ...]
    blend: int


def written(writing: Writing, origin: tuple[float, ...], scale: float) -> Iterator[Written]:
    """Each line of these texts on the page, bottom first, leaving out those that are blank or cannot be written."""
    contents, items = writing.contents, writing.contents.items
    for item in writing.which.tolist():
        row, (a, b, c, d, e, f) = items.sprites[items.details[item]], matrix_of(items, item, origin, scale)
        labels = contents.sources[int(row[SOURCE])]
        assert isinstance(labels, Labels)
        color, blend = tuple(items.colors[item].tolist()), contents.styles[items.styles[item]].blend
        for line, x, y in labels.lines(int(row[LABEL])):
            if line.text.strip() and can_be_written(matrix := (a, b, c, d, a * x + c * y + e, b * x + d * y + f)):
                yield Written(line, typeface_of(labels.setting.font).face, matrix, color, blend)
