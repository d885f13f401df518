"""Marks become a picture's items, all in one step."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from inkplane.images.texture import TextureSource
from inkplane.inputs.arguments import Array
from inkplane.items.columns import COS, FILL, HEIGHT, IMAGE, SAMPLING, SMOOTH, SOURCE, STROKE, TEXT, WIDTH
from inkplane.items.strokes import offsets_of, point_indices
from inkplane.items.style import EVENODD
from inkplane.picture.picture import Picture, builder_of
from inkplane.turtle.drawing.colors import NO_INK, ink_of
from inkplane.turtle.drawing.marks import POSE_FIELDS, Figure, Mark, Trace
from inkplane.turtle.vector import Point

_FARTHEST = 1e300
_SHOWN = IMAGE, TEXT  # the shapes that have a source


class Placing(NamedTuple):
    """Pixels to a turtle's unit, and the pixel whose centre is its origin."""

    xscale: float
    yscale: float
    x: int
    y: int

    def to_pixels(self, points: Array) -> Array:
        """Give points of the turtle's world in the window's pixels."""
        return np.c_[points[:, 0] * self.xscale + (self.x + 0.5), (self.y + 0.5) - points[:, 1] * self.yscale]

    def to_turtle(self, x: float, y: float) -> Point:
        return (x - self.x) / self.xscale, (self.y - y) / self.yscale


class _Table(NamedTuple):
    points: Array
    lengths: Array  # and from here, one for each item
    depths: Array
    shapes: Array
    inks: Array
    widths: Array


def add_marks(picture: Picture, marks: Collection[Mark], placing: Placing) -> None:
    """Add marks to a picture in the order of their depths, all in one step."""
    by_look = defaultdict[int, list[Figure]](list)
    for mark in marks:
        if isinstance(mark, Figure):
            by_look[id(mark.look)].append(mark)
    traces = [mark for mark in marks if type(mark) is Trace]
    with np.errstate(all="ignore"):
        tables = [_figures(figures, placing) for figures in by_look.values()]
        tables += [_traces(traces, placing)] if traces else []
    if not tables:
        return
    table = _Table(*map(np.concatenate, zip(*tables, strict=True))) if len(tables) > 1 else tables[0]
    order = table.depths.argsort(kind="stable")
    order = order[table.inks[order] != NO_INK]
    lengths, shapes = table.lengths[order], table.shapes[order]
    sprites = [sprite for figures in by_look.values() for sprite in figures[0].look.sprites * len(figures)]
    smallest: dict[TextureSource, float] = {}
    for source, scale in sprites:
        smallest[source] = min(smallest.get(source, scale), scale)
    with builder_of(picture).mixed(
        int(lengths.sum()),
        len(order),
        shapes=np.flatnonzero(np.bincount(shapes)).tolist(),
        images=int((shapes == IMAGE).sum()),
        labels=int((shapes == TEXT).sum()),
        sources=list(smallest.items()),
    ) as room:
        table.points.take(point_indices(offsets_of(table.lengths)[order], lengths), 0, room.points, "clip")
        if not -_FARTHEST < room.points.min(initial=0) <= room.points.max(initial=0) < _FARTHEST:
            room.points[~(np.abs(room.points) < _FARTHEST)] = np.nan
        room.ends[:], room.shapes[:], room.styles[shapes == FILL] = lengths.cumsum(), shapes, EVENODD
        room.colors[:, :3], room.colors[:, 3] = (table.inks[order, None] >> (16, 8, 0) & 255) / 255, 1
        # Tk draws a line of any smaller width one pixel wide.
        radii = np.where(shapes == STROKE, np.fmin(np.fmax(table.widths[order], 1), _FARTHEST) / 2, 0)
        room.radii[:] = radii.repeat(lengths)
        if sprites:
            numbers = {source: number for number, source in enumerate(smallest)}
            rows = np.array(
                [(numbers[source], source.size[0] * scale, source.size[1] * scale) for source, scale in sprites]
            )
            places = np.isin(table.shapes, _SHOWN).cumsum() - 1
            for shape, own in (IMAGE, room.sprites), (TEXT, room.labels):
                own[:], own[:, COS] = 0, 1
                own[:, [SOURCE, WIDTH, HEIGHT]] = rows[places[order[shapes == shape]]]
            room.sprites[:, SAMPLING] = SMOOTH


def is_under(figure: Figure, placing: Placing, x: float, y: float) -> bool:
    """Does a click on this pixel hit it? As in Tk, a pixel beside it will do, and so will an image's whole box."""
    with np.errstate(all="ignore"):
        table = _figures([figure], placing)
        points = table.points - (x + 0.5, y + 0.5)
        if figure.look.sprites:
            return bool((np.abs(points[0]) <= np.divide(figure.look.sprites[0][0].size, 2) + 1).all())
        for ring in np.split(points @ (1, 1j), np.cumsum(table.lengths))[1::2]:
            starts, steps = ring[:-1], np.diff(ring)
            nearest = starts + steps * np.nan_to_num((-starts / steps).real).clip(0, 1)
            turns = np.angle(ring[1:] / starts).sum() / (2 * np.pi)
            if (abs(nearest) <= table.widths[0] / 2 + 1).any() or np.rint(turns) % 2 == 1:
                return True
    return False


def _depths(marks: Iterable[Mark]) -> Array:
    return np.array([mark.depth for mark in marks])


def _inks(colors: Iterable[str]) -> Array:
    texts = list(colors)
    inks = {text: ink_of(text) for text in set(texts)}
    return np.fromiter(map(inks.__getitem__, texts), int, len(texts))


def _traces(traces: list[Trace], placing: Placing) -> _Table:
    # Copies, and in this order, since a turtle on another thread may be adding to them.
    styles, paths = [trace.styles[:] for trace in traces], [trace.points[:] for trace in traces]
    firsts, colors, widths = (list(map(itemgetter(field), chain.from_iterable(styles))) for field in range(3))
    offsets, counts = offsets_of(list(map(len, paths))), list(map(len, styles))
    lengths = np.diff(offsets[:-1].repeat(counts) + firsts, append=offsets[-1])
    points = np.fromiter(chain.from_iterable(chain.from_iterable(paths)), float, 2 * offsets[-1]).reshape(-1, 2)
    sizes = np.array(widths, float)
    shapes = np.where(np.isnan(sizes), FILL, STROKE).astype(np.uint8)
    return _Table(placing.to_pixels(points), lengths, _depths(traces).repeat(counts), shapes, _inks(colors), sizes)


def _figures(figures: list[Figure], placing: Placing) -> _Table:
    """They all have the same look."""
    look, count = figures[0].look, len(figures)
    poses = np.fromiter(chain.from_iterable([figure.pose for figure in figures]), float).reshape(-1, POSE_FIELDS)
    places = placing.to_pixels(poses[:, :2])
    if look.upright:
        points = np.floor(places)[:, None] + 0.5 + look.points * (1, -1)
    else:
        # Where the shape's x and y axes point on the screen, as complex numbers.
        ahead = poses[:, 2] * placing.xscale - 1j * poses[:, 3] * placing.yscale
        axes = (1j * ahead / abs(ahead))[:, None] * (poses[:, 4:6] - 1j * poses[:, 6:8])
        points = axes @ look.points.T
        points += places.view(complex)
    return _Table(
        points.view(float).reshape(-1, 2),
        np.tile(look.lengths, count),
        _depths(figures).repeat(len(look.shapes)),
        np.tile(look.shapes, count),
        _inks(chain.from_iterable([figure.colors for figure in figures])),
        poses[:, 8].repeat(len(look.shapes)),
    )
