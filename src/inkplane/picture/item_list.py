"""The growing tables behind a picture. Only this package writes to them; the others go through builder.py."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from inkplane.jit import Vector, kernel
from inkplane.picture.contents import Contents
from inkplane.picture.growable import with_room
from inkplane.picture.items import (
    COPY,
    EDGE,
    IMAGE,
    MAX_DEPTH,
    PLANE,
    POSE_OUTLINE,
    SOURCE,
    Counts,
    Items,
    no_items,
)
from inkplane.picture.style import PLAIN, STANDARD_STYLES, Style
from inkplane.picture.texture import TextureSource, new_serial

MAX_ROWS = 2**31 - 1024  # renderers index with 32 bits, and round up to whole vectors
_OFFSETS = Items._fields.index("offsets")


class ItemList:
    """Rows never change while they are being read, whatever other threads do. Hold `lock` over several steps."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self._room = _new_room()
        self._open = [0]
        self._readers = 0
        self.counts = Counts()
        self._styles: dict[Style, int] = {}
        self._shapes: frozenset[int] = frozenset()
        self.clear()

    @contextmanager
    def reading(self) -> Iterator[Contents]:
        with self.lock:
            self._readers += 1
            items = Items(*[array[:rows] for array, rows in zip(self._room, self.counts.lengths(), strict=True)])
            tables = list(self._styles), list(self._sources), list(self._smallest)
            contents = Contents(items, *tables, self._shapes, self._revision, self._lineage, self)
        try:
            yield contents
        finally:
            with self.lock:
                self._readers -= 1

    @contextmanager
    def adding(self, added: Counts, *shapes: int, style: Style = STANDARD_STYLES[PLAIN]) -> Iterator[Items]:
        """Spare rows to fill, in the open layer and this style. They count only if the block ends well.

        Their offsets start with the last one so far, and `counts` says where the rest start. `shapes`
        are theirs, and they start as the first.
        """
        with self.lock:
            old, is_new = self.counts, style not in self._styles
            added = added._replace(styles=1) if is_new else added
            new = Counts(*[had + more for had, more in zip(old, added, strict=True)])
            if max(new) > MAX_ROWS:
                raise ValueError(f"a picture holds at most {MAX_ROWS:,} points, items or layers")
            starts, ends = list(old.lengths()), new.lengths()
            # Through a list: a tuple made from an iterator is resized, and each one counts toward a collection.
            self._room = Items(*list(map(with_room, self._room, starts, ends)))
            starts[_OFFSETS] -= 1
            rows = Items(*[array[start:end] for array, start, end in zip(self._room, starts, ends, strict=True)])
            rows.shapes.fill(shapes[0] if shapes else 0)
            rows.styles.fill(self._styles.get(style, old.styles))
            if is_new:
                rows.style_table[0] = style.row()
            rows.layers.fill(self._open[-1])
            rows.details.fill(0)
            yield rows
            self._styles.setdefault(style, old.styles)
            self.counts, self._revision, self._shapes = new, new_serial(), self._shapes.union(shapes)

    def style_index(self, style: Style) -> int:
        """Its row of the table. Hold the lock from before this until its items are added."""
        if style not in self._styles:
            with self.adding(Counts(), style=style):
                pass
        return self._styles[style]

    def source_index(self, source: TextureSource, smallest: float) -> int:
        """Call this while adding the sprites that show it."""
        index = self._sources.setdefault(source, len(self._sources))
        if index == len(self._smallest):
            self._smallest.append(smallest)
        self._smallest[index] = min(self._smallest[index], smallest)
        return index

    def clear(self) -> None:
        """Drop the items. Layers that are open stay open."""
        with self.lock:
            opacities = [self._room.opacities[layer] for layer in self._open[1:]]
            if self._readers:
                self._room = _new_room()
            self.counts, self._open = Counts(styles=len(STANDARD_STYLES), layers=1), [0]
            self._revision = self._lineage = new_serial()
            self._styles = {style: index for index, style in enumerate(STANDARD_STYLES)}
            self._sources: dict[TextureSource, int] = {}
            self._smallest: list[float] = []
            self._shapes = frozenset()
            for opacity in opacities:
                self.open_layer(opacity)

    def open_layer(self, opacity: float) -> None:
        with self.lock:
            with self.adding(Counts(layers=1)) as rows:
                _check_depth(len(self._open))
                rows.parents[0], rows.opacities[0], rows.depths[0] = self._open[-1], opacity, len(self._open)
            self._open.append(self.counts.layers - 1)

    def close_layer(self) -> None:
        with self.lock:
            self._open.pop()

    def extend(self, contents: Contents) -> None:
        """Add another picture's items and layers to the open layer."""
        other = contents.items
        added = Counts(
            len(other.radii), len(other.shapes), len(other.sprites), len(other.poses), layers=len(other.parents) - 1
        )
        with self.lock:
            depth = len(self._open) - 1
            _check_depth(depth + int(other.depths.max()))
            # Two copies of one seamless call may well overlap.
            styles = [style._replace(seam=new_serial()) if style.seam else style for style in contents.styles]
            style_rows = np.array(list(map(self.style_index, styles)), np.int32)
            with self.adding(added, *contents.shapes) as rows:
                old = self.counts
                layers = np.r_[self._open[-1], old.layers : old.layers + added.layers].astype(np.int32)
                sources = np.array(list(map(self.source_index, contents.sources, contents.smallest)), np.int32)
                for name in ("points", "radii", "shapes", "colors", "sprites", "poses"):
                    getattr(rows, name)[:] = getattr(other, name)
                _renumber(other, old, style_rows, layers, sources, rows)
                rows.parents[:], rows.opacities[:] = layers[other.parents[1:]], other.opacities[1:]
                rows.depths[:] = other.depths[1:] + depth


def _new_room() -> Items:
    room = no_items()
    return room._replace(style_table=np.array([style.row() for style in STANDARD_STYLES], room.style_table.dtype))


def _check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise ValueError(f"layers nest at most {MAX_DEPTH} deep")


@kernel
def _renumber(
    other: Items, old: Counts, styles: Vector[np.int32], layers: Vector[np.int32], sources: Vector[np.int32], out: Items
) -> None:
    """Whatever in `other` counts in one of its tables is made to count in ours."""
    for item, shape in enumerate(other.shapes):
        out.offsets[item + 1] = old.points + other.offsets[item + 1]
        out.styles[item], out.layers[item] = styles[other.styles[item]], layers[other.layers[item]]
        if shape in (IMAGE, PLANE):
            out.details[item] = old.sprites + other.details[item]
        elif shape in (COPY, EDGE):
            out.details[item] = old.poses + other.details[item]
    for row in range(len(other.sprites)):
        out.sprites[row, SOURCE] = sources[int(other.sprites[row, SOURCE])]
    for row in range(len(other.poses)):
        out.poses[row, POSE_OUTLINE] += old.items
