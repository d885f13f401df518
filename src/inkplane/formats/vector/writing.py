"""Text as a vector format places it, line by line."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from inkplane.formats.vector.placed import can_be_written, matrix_of
from inkplane.inputs.arguments import Array
from inkplane.items.columns import HALO, LABEL, SOURCE, TEXT, WIDTH
from inkplane.items.contents import Contents
from inkplane.text.faces import Face
from inkplane.text.labels import Labels, Line


class Writing(NamedTuple):
    """A run of text items, by their indices in a picture."""

    contents: Contents
    which: Array
    halos: dict[int, int]  # for those that have one, its item


class Written(NamedTuple):
    """One shaped line of text, with the matrix that puts it on the page."""

    line: Line
    face: Face  # the one asked for
    matrix: tuple[float, ...]  # a b c d e f: from ems, with (0, 0) at the left end of the baseline, to the page
    color: tuple[float, ...]
    blend: int
    halo: tuple[float, ...] | None = None  # its color
    halo_radius: float = 0  # ems
    language: str | None = None


def halos_of(contents: Contents) -> dict[int, int]:
    """Give the halo of each text item whose halo is a text item too."""
    items, found, waiting = contents.items, dict[int, int](), dict[tuple[object, ...], int]()
    labels = np.flatnonzero(items.shapes == TEXT)
    for item in labels.tolist() if items.labels[items.details[labels], HALO].any() else ():
        row, source = items.labels[items.details[item]], _labels_of(contents, item)
        key = source.strings[int(row[LABEL])], *items.points[items.offsets[item]].tolist(), row[WIDTH]
        if row[HALO]:
            waiting[key] = item
        elif key in waiting:
            found[item] = waiting.pop(key)
    return found


def written(writing: Writing, origin: tuple[float, ...], scale: float) -> Iterator[Written]:
    """Give each line of these texts on the page, bottom first, but none that is blank or cannot be written."""
    contents, items = writing.contents, writing.contents.items
    for item in writing.which.tolist():
        row, (a, b, c, d, e, f) = items.labels[items.details[item]], matrix_of(items, item, origin, scale)
        labels, blend = _labels_of(contents, item), contents.styles[items.styles[item]].blend
        color, rim = (0, 0, 0, 0) if row[HALO] else tuple(items.colors[item].tolist()), writing.halos.get(item, item)
        radius = float(items.labels[items.details[rim], HALO])
        halo = tuple(items.colors[rim].tolist()) if radius else None
        typeface = labels.setting.typeface
        for line, x, y in (cell for whole in labels.lines(int(row[LABEL])) for cell in _cells(*whole)):
            if line.text.strip() and can_be_written(matrix := (a, b, c, d, a * x + c * y + e, b * x + d * y + f)):
                yield Written(line, typeface.face, matrix, color, blend, halo, radius, typeface.language)


def _cells(line: Line, x: float, y: float) -> Iterator[tuple[Line, float, float]]:
    """What lies between a line's tabs, which no format knows."""
    if "\t" not in line.text:
        yield line, x, y
        return
    texts, edges, first = line.text.split("\t"), [*[glyph.x for glyph in line.glyphs], line.width], 0
    tabs = [at for at, glyph in enumerate(line.glyphs) if line.text[glyph.cluster] == "\t"]
    for text, stop in zip(texts[:: -1 if line.backward else 1], [*tabs, len(line.glyphs)], strict=False):
        left, start = edges[first], min((glyph.cluster for glyph in line.glyphs[first:stop]), default=0)
        glyphs = [each._replace(x=each.x - left, cluster=each.cluster - start) for each in line.glyphs[first:stop]]
        yield Line(text, glyphs, edges[stop] - left, line.backward), x + left, y
        first = stop + 1


def _labels_of(contents: Contents, item: int) -> Labels:
    labels = contents.sources[int(contents.items.labels[contents.items.details[item], SOURCE])]
    assert isinstance(labels, Labels)
    return labels
