"""A collection, from matplotlib's objects to the surface."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import cycle, islice, pairwise, repeat
from operator import is_
from typing import Any, NamedTuple

import numpy as np
from matplotlib.path import Path

from inkplane.inputs.arguments import Array
from inkplane.items.columns import FILL, RING
from inkplane.items.style import BEVEL, BUTT, MITER, ROUND, SQUARE, Style
from inkplane.items.transform import Affine
from inkplane.mpl.members import (
    ALWAYS,
    CLOSEPOLY,
    CURVE3,
    CURVE4,
    IF_RECTILINEAR,
    LINETO,
    MOVETO,
    NEVER,
    ROWS_A_VERTEX,
    Members,
    stay_round,
    write_members,
)
from inkplane.mpl.overlay import Window, overlay_on
from inkplane.picture.picture import builder_of
from inkplane.records import changed

NO_COLORS, NO_OFFSETS, NO_TRANSFORMS, NO_CODES = (
    np.empty((0, 4)),
    np.empty((0, 2)),
    np.empty((0, 9)),
    np.empty(0, np.uint8),
)
_CAPS, _JOINS = {"round": ROUND, "butt": BUTT, "projecting": SQUARE}, {"round": ROUND, "miter": MITER, "bevel": BEVEL}
_MOST_PENS = 256  # different ones in a call
_MOST_DASHES = 32  # lengths in a pattern, in Agg
_WIDEST = 1000  # pixels, so that rings stay small
_VERTICES_A_DRAW = 2**22  # more members are drawn in turns, which bounds the memory


class Paths(NamedTuple):
    """End to end."""

    vertices: Array
    codes: Array  # may be empty, if all are plain lines
    starts: Array


class Collection(NamedTuple):
    """As in `Members`, but in matplotlib's terms: display coordinates, and widths and dashes in points."""

    paths: Paths
    master: Array  # 3 by 3
    faces: Array
    edges: Array
    widths: Array
    dashes: Sequence[tuple[float | None, Any]]  # an offset and lengths
    transforms: Array = NO_TRANSFORMS
    offsets: Array = NO_OFFSETS
    offset_transform: Array = np.eye(3)
    tiles: bool = False  # its members are known not to overlap

    @property
    def is_plain_fills(self) -> bool:
        """Is it fills alone, each where its path puts it?"""
        has_edges = self.edges[:, 3].any() and self.widths.any()
        is_moved = len(self.offsets) > 1 or self.offsets.any() or self.offset_transform[:2, 2].any()
        return bool(len(self.faces) and not (has_edges or is_moved or len(self.transforms)))


def floats(values: Any, *shape: int) -> Array:
    """Give values as the float arrays that kernels want. What is masked keeps its number, as it does in Agg."""
    return np.require(np.asarray(values), np.float64, ["C", "A", "W"]).reshape(-1, *shape)


def joined(paths: Sequence[Any]) -> Paths:
    """Give matplotlib's paths end to end.

    This loop is most of the time that many small paths take, so it reads what lies behind their properties.
    """
    vertices, codes = [path._vertices for path in paths], [path._codes for path in paths]
    starts = np.zeros(len(paths) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, vertices), np.int64, len(paths)), out=starts[1:])
    if all(map(is_, codes, repeat(codes[0]))):
        all_codes = NO_CODES if codes[0] is None else np.tile(codes[0], len(paths))
    elif any(map(is_, codes, repeat(None))):
        pairs = zip(codes, vertices, strict=True)
        all_codes = np.concatenate([np.full(len(own), LINETO) if given is None else given for given, own in pairs])
    else:
        all_codes = _end_to_end(codes, np.uint8, starts[-1])
    all_vertices = vertices[0] if len(paths) == 1 else _end_to_end(vertices, np.float64, 2 * starts[-1])
    return Paths(floats(all_vertices, 2), all_codes.astype(np.uint8), starts)


def _end_to_end(arrays: list[Any], kind: type, count: int) -> Array:
    """Paths hold arrays of one type, and joining their bytes is four times as quick as NumPy's way."""
    with suppress(TypeError):  # one is not contiguous
        if len(data := bytearray().join(arrays)) == count * np.dtype(kind).itemsize:
            return np.frombuffer(data, kind)
    return np.concatenate(arrays)


def draw_collection(renderer: Any, gc: Any, window: Window, collection: Collection) -> str:
    """Blend a collection into Agg's pixels; or draw nothing, and give the reason why only Agg can."""
    paths, faces, edges = collection.paths, collection.faces, collection.edges
    widths = collection.widths * (renderer.dpi / 72)
    if len(paths.codes) not in (0, len(paths.vertices)) or not (widths.min() >= 0 and widths.max() < _WIDEST):
        return "its codes or its widths are odd"
    curved = bool(((paths.codes == CURVE3) | (paths.codes == CURVE4)).any())
    pens, pen_of = _pens(gc, collection, widths, renderer.dpi / 72, curved) if len(edges) else ([Style()], [0])
    if not pens:
        return "it has odd dashes, or too many different dashes or miters"
    dashed, snap = any(pen.dash for pen in pens), gc.get_snap()
    if dashed and (paths.codes == CLOSEPOLY).any():  # Agg does not join the last dash to the first
        return "it has closed paths with dashes"
    members = Members(
        *paths,
        circle=0.0 if dashed or snap else _circle_radius(paths),
        transforms=collection.transforms,
        master=in_agg(collection.master, int(renderer.height)),
        offsets=collection.offsets,
        offset_transform=in_agg(collection.offset_transform, 0),
        faces=faces,
        edges=edges,
        widths=widths,
        pens=np.empty(0, np.int32),
        fill_style=0,
        snapping=snapping_of(gc),
        canvas=(float(int(renderer.width)), float(int(renderer.height))) if dashed and not len(faces) else (0.0, 0.0),
        origin=(float(window.left), float(window.bottom)),
    )
    if members.circle and not stay_round(members):
        members = changed(members, circle=0.0)
    if not members.circle and len(edges) and _are_tiny_markers(members):
        return "its markers are about as small as their edges are wide, where Agg's joins decide the ink"
    # Seamless fills add up where they overlap, which only translucent ones would show.
    is_seamless = collection.is_plain_fills and (collection.tiles or np.isin(faces[:, 3], (0, 1)).all())
    fill = Style(curved=curved, seam=int(is_seamless))
    edges = NO_COLORS if is_seamless else edges
    members = changed(members, edges=edges)
    parts = bool(len(faces)) + bool(len(edges))
    with overlay_on(renderer, gc, window) as overlay:
        builder = builder_of(overlay.picture)
        for first, stop, vertices in _turns(members):
            builder.clear()
            if not members.circle:
                numbers = np.array([builder.style_number(pen) for pen in pens], np.int32)
                members = changed(members, pens=numbers[pen_of], fill_style=builder.style_number(fill))
            rows = parts * ROWS_A_VERTEX * (vertices + stop - first)
            with builder.mixed(rows, parts * (stop - first), shapes=[RING if members.circle else FILL]) as room:
                write_members(members, first, stop, room)
            overlay.surface.draw(overlay.picture)
    return ""


def snapping_of(gc: Any) -> int:
    """Say when Agg would round a path's vertices to pixels."""
    return IF_RECTILINEAR if gc.get_snap() is None else ALWAYS if gc.get_snap() else NEVER


def in_agg(matrix: Array, height: int) -> Affine:
    """Give a matrix to display coordinates, as one to the pixels of a canvas of this height, from the top down."""
    (a, c, e), (b, d, f), _ = matrix.astype(float).tolist()
    return a, -b, c, -d, e, height - f


def _are_tiny_markers(members: Members) -> bool:
    if len(members.starts) != 2 or not (len(members.offsets) > 1 and len(members.vertices)):
        return False
    with np.errstate(all="ignore"):
        scale = np.median(np.abs(members.transforms[:4096, :2]).sum(axis=1)) if len(members.transforms) else 1
        size = np.ptp(members.vertices, axis=0).max() * scale * (abs(members.master[0]) + abs(members.master[2]))
    return bool(size < members.widths[:4096].mean())


def _circle_radius(paths: Paths) -> float:
    """If there is one path, which is matplotlib's circle about the origin; else 0."""
    circle = Path.unit_circle()
    if len(paths.starts) != 2 or not np.array_equal(paths.codes, np.asarray(circle.codes)):
        return 0.0
    radius = abs(float(paths.vertices[0, 1]))
    return radius if np.allclose(paths.vertices, np.multiply(circle.vertices, radius), 0, 1e-9 * radius) else 0.0


def _pens(gc: Any, collection: Collection, widths: Array, scale: float, curved: bool) -> tuple[list[Style], list[int]]:
    """The different styles of the strokes, and a cycle of indices into them. No styles if they need Agg."""
    cap, join, dashes = _CAPS[gc.get_capstyle()], _JOINS[gc.get_joinstyle()], collection.dashes
    if all(lengths is None for _, lengths in dashes):
        dashes, cap = [(0, None)], ROUND if _are_closed(collection.paths) else cap
    limits = widths.tolist() if join == MITER else [4.0]  # Agg's miter limit is the width in pixels
    count = math.lcm(len(dashes), len(limits))
    if count > max(len(dashes), len(limits), _MOST_PENS):
        return [], []
    keys = [
        (limit, offset, () if lengths is None else tuple(lengths))
        for limit, (offset, lengths) in islice(zip(cycle(limits), cycle(dashes)), count)
    ]
    numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    pens = []
    for limit, offset, lengths in islice(numbers, _MOST_PENS):
        dash = tuple([float(length) * scale for length in lengths]) * (1 + len(lengths) % 2)
        if dash and not (min(dash) > 0 and sum(dash) < 1e9 and len(dash) <= _MOST_DASHES and 0 <= (offset or 0) < 1e9):
            return [], []
        phase = (offset or 0) * scale % sum(dash) if dash else 0.0
        pens.append(Style(curved=curved, cap=cap, join=join, miter_limit=max(limit, 1), dash=dash, dash_offset=phase))
    return (pens, list(map(numbers.__getitem__, keys))) if len(numbers) <= _MOST_PENS else ([], [])


def _are_closed(paths: Paths) -> bool:
    """Then they have no caps, and with round joins they need no lowering."""
    codes = paths.codes
    if not len(codes) or not (codes[paths.starts[1:] - 1] == CLOSEPOLY).all():
        return False
    with np.errstate(all="ignore"):
        is_finite = np.isfinite(paths.vertices.sum())
    return bool(is_finite and not ((codes[1:] == MOVETO) & (codes[:-1] != CLOSEPOLY)).any())


def _turns(members: Members) -> Iterator[tuple[int, int, int]]:
    """Runs of members: the first, the end, and how many vertices they have."""
    paths = len(members.starts) - 1
    count = max(paths, len(members.offsets))

    def vertices_before(member: int) -> int:
        return member if members.circle else int(member // paths * members.starts[-1] + members.starts[member % paths])

    turns = min(1 + vertices_before(count) // _VERTICES_A_DRAW, count)
    for first, stop in pairwise([count * turn // turns for turn in range(turns + 1)]):
        yield first, stop, vertices_before(stop) - vertices_before(first)
