"""The growing tables behind a picture. Only this package writes to them; the others go through builder.py."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from inkplane.images.texture import TextureSource, new_serial
from inkplane.inputs.arguments import Array
from inkplane.items.columns import (
    CLIP,
    COPY,
    EDGE,
    FIRST_STOP,
    IMAGE,
    MAX_DEPTH,
    PLANE,
    POSE_OUTLINE,
    SOURCE,
    TEXT,
    Counts,
    Items,
    no_items,
)
from inkplane.items.contents import Contents
from inkplane.items.growable import with_room
from inkplane.items.style import GRADIENT, PLAIN, STANDARD_STYLES, TINTS, Style
from inkplane.items.transform import IDENTITY, Affine, growth, least_stretch, map_rows
from inkplane.jit import Vector, kernel
from inkplane.records import changed

MAX_ROWS = 2**31 - 1024  # renderers index with 32 bits, and round up to whole vectors
_OFFSETS = Items._fields.index("offsets")


class Clip(NamedTuple):
    """The outline that a layer is clipped to, as a fill's points and radii."""

    points: Array  # closed rings
    radii: Array  # 0, but for control points


class Layer(NamedTuple):
    """A layer as the user asked for it."""

    opacity: float
    clip: Clip | None = None
    name: str | None = None


class ItemList:
    """Rows never change while they are being read, whatever other threads do. Hold `lock` over several steps."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.affine = IDENTITY  # maps what is added
        self._room = _new_room()
        self._open: list[tuple[int, Layer, Affine]] = [(0, Layer(1), IDENTITY)]
        self._readers = 0
        self.counts = Counts()
        self._styles: dict[Style, int] = {}
        self._shapes: frozenset[int] = frozenset()
        self.clear()

    @property
    def depth(self) -> int:
        """How many layers are open, not counting the picture itself."""
        return len(self._open) - 1

    @contextmanager
    def reading(self) -> Iterator[Contents]:
        """Give the contents as they are now, as views that stay valid until the block ends."""
        with self.lock:
            self._readers += 1
            items = Items(*[array[:rows] for array, rows in zip(self._room, self.counts.lengths(), strict=True)])
            tables = list(self._styles), list(self._sources), list(self._smallest), dict(self._names)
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
        are theirs, and they start as the first. Afterwards they are mapped by `affine`.
        """
        with self.lock:
            number = self.style_index(style)
            with self._spare(added) as rows:
                rows.shapes.fill(shapes[0] if shapes else 0)
                rows.styles.fill(number)
                rows.layers.fill(self._open[-1][0])
                rows.paints.fill(0)
                rows.details.fill(0)
                yield rows
                self._shapes = self._shapes.union(shapes)

    @contextmanager
    def _spare(self, added: Counts) -> Iterator[Items]:
        old = self.counts
        new = Counts(*[had + more for had, more in zip(old, added, strict=True)])
        if max(new) > MAX_ROWS:
            raise ValueError(f"a picture holds at most {MAX_ROWS:,} points, items or layers")
        starts, ends = list(old.lengths()), new.lengths()
        # Through a list: a tuple made from an iterator is resized, and each one counts toward a collection.
        self._room = Items(*list(map(with_room, self._room, starts, ends)))
        starts[_OFFSETS] -= 1
        yield Items(*[array[start:end] for array, start, end in zip(self._room, starts, ends, strict=True)])
        if self.affine != IDENTITY and added.items:
            if not growth(self.affine):
                new = changed(old, layers=new.layers)
            elif not map_rows(self._room, old, new, self.affine):
                raise ValueError("the transform takes these points or sizes past the largest numbers")
        self.counts, self._revision = new, new_serial()

    def style_index(self, style: Style) -> int:
        """The style's row in the table, added if new. Hold the lock from before this until its items are added."""
        style = style.grown(growth(self.affine) or 1) if style.dash else style
        if style not in self._styles:
            first_dash = self.counts.numbers
            with self._spare(Counts(styles=1, numbers=len(style.dash))) as rows:
                rows.style_table[0], rows.numbers[:] = style.row(first_dash), style.dash
            self._styles[style] = len(self._styles)
        return self._styles[style]

    def source_index(self, source: TextureSource, smallest: float) -> int:
        """The source's index among the picture's, added if new. Call it while adding the sprites that show it.

        `smallest` is the fewest canvas units that they give one of its pixels, or infinity if it needs no mip levels.
        """
        if self.affine != IDENTITY and growth(self.affine):
            smallest *= min(least_stretch(self.affine), 1)
        index = self._sources.setdefault(source, len(self._sources))
        if index == len(self._smallest):
            self._smallest.append(smallest)
        self._smallest[index] = min(self._smallest[index], smallest)
        return index

    def clear(self) -> None:
        """Drop the items. Layers that are open stay open, with their clips, and the transform stays."""
        with self.lock:
            if self._readers:
                self._room = _new_room()
            self.counts, (first, *others), in_force = (
                Counts(styles=len(STANDARD_STYLES), layers=1),
                self._open,
                self.affine,
            )
            self._open = [first]
            self._revision = self._lineage = new_serial()
            self._styles = {style: index for index, style in enumerate(STANDARD_STYLES)}
            self._sources: dict[TextureSource, int] = {}
            self._smallest: list[float] = []
            self._names: dict[int, str] = {}
            self._shapes = frozenset()
            for _, layer, self.affine in others:
                self.open_layer(layer)
            self.affine = in_force

    def open_layer(self, layer: Layer) -> None:
        """Begin a layer inside the open one. It takes all that is added until `close_layer`."""
        with self.lock:
            check_depth(self.depth + 1)
            number = self.counts.layers
            with self._spare(Counts(layers=1)) as rows:
                rows.parents[0], rows.opacities[0], rows.depths[0] = self._open[-1][0], layer.opacity, self.depth + 1
            self._open.append((number, layer, self.affine))
            try:
                if layer.clip:
                    self._add_clip(layer.clip)
            except BaseException:
                self._open.pop()
                raise
            if layer.name is not None:
                self._names[number] = layer.name

    def _add_clip(self, clip: Clip) -> None:
        with self.adding(Counts(len(clip.radii), 1), CLIP, style=Style(curved=bool(clip.radii.any()))) as rows:
            rows.points[:], rows.radii[:], rows.colors[:] = clip.points, clip.radii, 1
            rows.offsets[1] = rows.offsets[0] + len(clip.radii)

    def close_layer(self) -> None:
        with self.lock:
            self._open.pop()

    def extend(self, contents: Contents) -> None:
        """Add another picture's items and layers to the open layer."""
        other = contents.items
        sizes = other.radii, other.shapes, other.sprites, other.poses, other.tints, other.gradients, other.numbers
        added = changed(Counts(*[len(array) for array in sizes]), layers=len(other.parents) - 1)
        with self.lock:
            check_depth(self.depth + int(other.depths.max()))
            # Two copies of one seamless call may well overlap.
            styles = [changed(style, seam=new_serial()) if style.seam else style for style in contents.styles]
            style_rows = np.array(list(map(self.style_index, styles)), np.int32)
            with self.adding(added, *contents.shapes) as rows:
                old = self.counts
                layers = np.r_[self._open[-1][0], old.layers : old.layers + added.layers].astype(np.int32)
                sources = np.array(list(map(self.source_index, contents.sources, contents.smallest)), np.int32)
                for name in (
                    "points",
                    "radii",
                    "shapes",
                    "colors",
                    "sprites",
                    "poses",
                    "tints",
                    "gradients",
                    "numbers",
                ):
                    getattr(rows, name)[:] = getattr(other, name)
                _renumber(other, old, style_rows, layers, sources, rows)
                rows.parents[:], rows.opacities[:] = layers[other.parents[1:]], other.opacities[1:]
                rows.depths[:] = other.depths[1:] + self.depth
            self._names |= {int(layers[layer]): name for layer, name in contents.names.items()}


def _new_room() -> Items:
    room = no_items()
    return changed(room, style_table=np.array([style.row(0) for style in STANDARD_STYLES], room.style_table.dtype))


def check_depth(depth: int) -> None:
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
        paint = other.style_table[other.styles[item]].paint
        out.paints[item] = other.paints[item] + (old.tints if paint == TINTS else old.gradients * (paint == GRADIENT))
        if shape in (IMAGE, PLANE, TEXT):
            out.details[item] = old.sprites + other.details[item]
        elif shape in (COPY, EDGE):
            out.details[item] = old.poses + other.details[item]
    for row in range(len(other.sprites)):
        out.sprites[row, SOURCE] = sources[int(other.sprites[row, SOURCE])]
    for row in range(len(other.poses)):
        out.poses[row, POSE_OUTLINE] += old.items
    for row in range(len(other.gradients)):
        out.gradients[row, FIRST_STOP] += old.numbers
