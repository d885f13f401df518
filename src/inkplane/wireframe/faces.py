"""From polygons to their edges, and to the triangles that hide other edges."""

from typing import NamedTuple

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.items.strokes import offsets_of
from inkplane.jit import Matrix, Vector, inlined, kernel

_MOST_CLIPPED = 2000  # corners; a polygon with more is cut as a fan, which is right only if it is convex


class Polygons(NamedTuple):
    """Polygon p has the vertices corners[offsets[p]:offsets[p + 1]]. Two make a loose edge, and one a dot."""

    corners: Array
    offsets: Array


class Topology(NamedTuple):
    """A mesh's edges, and the triangles that can hide them, as indices of its vertices."""

    edges: Matrix[np.int32]  # (E, 2)
    triangles: Matrix[np.int32]  # (T, 3)
    sides: Matrix[np.int32]  # (T, 3): the edge along each side, or E for a diagonal
    owners: Vector[np.int32]  # (T,): the polygon of each
    loose: Vector[np.bool_]  # (E + 1,): on no triangle
    dots: Matrix[np.int32]  # (D, 2): each as an edge from a vertex to itself


def strip_triangles(indices: Array) -> Array:
    """Give triangles, (T, 3) and all facing one way, from strips that -1 parts.

    Those that only stitch two strips are left out.
    """
    places = np.arange(len(indices))
    is_odd = (places - np.maximum.accumulate(np.where(indices < 0, places + 1, 0)))[:-2] % 2 == 1
    a, b, c = indices[:-2], indices[1:-1], indices[2:]
    triangles = np.c_[np.where(is_odd, b, a), np.where(is_odd, a, b), c]
    return triangles[(triangles != -1).all(axis=1) & (a != b) & (b != c) & (a != c)]


def topology_of(vertices: Array, polygons: Polygons) -> Topology:
    """Give the distinct edges of some polygons, and their triangles. The indices must be valid."""
    corners, offsets = polygons.corners.astype(np.int64), polygons.offsets.astype(np.int64)
    lengths = np.diff(offsets)
    following = np.arange(1, len(corners) + 1)
    following[offsets[1:][lengths > 0] - 1] = offsets[:-1][lengths > 0]
    low, high = np.minimum(corners, corners[following]), np.maximum(corners, corners[following])
    keys, which = np.unique((low << 32 | high)[low != high], return_inverse=True)
    edge_after = np.full(len(corners), len(keys), np.int32)
    edge_after[low != high] = which

    firsts = offsets_of(np.maximum(lengths - 2, 0))
    places = np.empty((firsts[-1], 3), np.int64)
    _triangulate(vertices, corners, offsets, firsts, np.empty(lengths.max(initial=0), np.int64), places)
    sides = np.where(following[places] == np.roll(places, -1, axis=1), edge_after[places], len(keys)).astype(np.int32)
    loose = np.ones(len(keys) + 1, bool)
    loose[sides] = False
    edges, dots = np.c_[keys >> 32, keys & 0xFFFFFFFF], corners[offsets[:-1][lengths == 1], None].repeat(2, axis=1)
    owners = np.arange(len(lengths), dtype=np.int32).repeat(np.diff(firsts))
    return Topology(
        edges.astype(np.int32), corners[places].astype(np.int32), sides, owners, loose, dots.astype(np.int32)
    )


def wings_of(topology: Topology) -> Array:
    """Give (E, 2): for an edge with just two triangles, the corner of each that is not on it; for any other, -1."""
    sides, opposite = topology.sides.ravel(), np.roll(topology.triangles, 1, axis=1).ravel()
    order, counts = sides.argsort(), np.bincount(sides, minlength=len(topology.loose))[:-1]
    wings, firsts = np.full((len(counts), 2), -1, np.int32), offsets_of(counts)[:-1]
    wings[counts == 2] = opposite[order[firsts[counts == 2, None] + [0, 1]]]
    return wings


@kernel
def _triangulate(
    vertices: Matrix[np.float64],
    corners: Vector[np.int64],
    offsets: Vector[np.int64],
    firsts: Vector[np.int64],
    ring: Vector[np.int64],
    places: Matrix[np.int64],
) -> None:
    """By clipping ears. `places` gets indices into `corners`."""
    for polygon in range(len(offsets) - 1):
        start, count = offsets[polygon], offsets[polygon + 1] - offsets[polygon]
        if not 3 < count <= _MOST_CLIPPED:
            for k in range(count - 2):
                places[firsts[polygon] + k, 0], places[firsts[polygon] + k, 1] = start, start + k + 1
                places[firsts[polygon] + k, 2] = start + k + 2
            continue
        for k in range(count):
            ring[k] = start + k
        axes, at, patience = _flattest(vertices, corners[start : start + count]), 0, 40 * count
        for triangle in range(firsts[polygon], firsts[polygon + 1]):
            while patience and not _is_ear(vertices, corners, ring[:count], at, axes):
                at, patience = (at + 1) % count, patience - 1  # one that crosses itself may have no ear
            places[triangle, 0], places[triangle, 1], places[triangle, 2] = (
                ring[:count][at - 1],
                ring[at],
                ring[(at + 1) % count],
            )
            count -= 1
            for k in range(at, count):
                ring[k] = ring[k + 1]
            at %= count


@inlined
def _flattest(vertices: Array, corners: Array) -> tuple[int, int]:
    """The two axes in which the polygon has the most area, in the order that makes it positive."""
    best, axes = -1.0, (0, 1)
    for u, v in ((0, 1), (1, 2), (2, 0)):
        area = 0.0
        for k in range(2, len(corners)):
            area += _turn(vertices, corners[0], corners[k - 1], corners[k], (u, v))
        if abs(area) > best:
            best, axes = abs(area), (u, v) if area > 0 else (v, u)
    return axes


@inlined
def _turn(vertices: Array, a: int, b: int, c: int, axes: tuple[int, int]) -> float:
    u, v = axes
    bu, bv = vertices[b, u] - vertices[a, u], vertices[b, v] - vertices[a, v]
    return bu * (vertices[c, v] - vertices[a, v]) - bv * (vertices[c, u] - vertices[a, u])


@inlined
def _is_ear(vertices: Array, corners: Array, ring: Array, at: int, axes: tuple[int, int]) -> bool:
    a, b, c = corners[ring[at - 1]], corners[ring[at]], corners[ring[(at + 1) % len(ring)]]
    if _turn(vertices, a, b, c, axes) < 0:
        return False
    for place in ring:
        p = corners[place]
        sides = _turn(vertices, a, b, p, axes), _turn(vertices, b, c, p, axes), _turn(vertices, c, a, p, axes)
        if p != a and p != b and p != c and sides[0] > 0 and sides[1] > 0 and sides[2] >= 0:
            return False
    return True
