"""The cells of `pcolormesh`."""

from typing import Any

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.jit import Matrix, Vector, kernel, unsigned
from inkplane.mpl.overlay import Window, blend


def quads_of(corners: Array) -> Array:
    """Give a mesh's cells as (cells, 5, 2), row by row, from (rows + 1, columns + 1, 2) corners.

    Each ends where it starts.
    """
    points = corners.view(np.complex128)[..., 0]  # so that a point is copied as one
    ring = points[:-1, :-1], points[1:, :-1], points[1:, 1:], points[:-1, 1:], points[:-1, :-1]
    return np.stack(ring, axis=-1).view(np.float64).reshape(-1, len(ring), 2)


def draw_grid(renderer: Any, gc: Any, window: Window, corners: Array, matrix: Array, faces: Array) -> bool:
    """Draw upright cells that snap to pixels as an image, in which each pixel looks up its cell.

    False for any others.
    """
    (a, c, e), (b, d, f), _ = matrix.tolist()
    xs, ys = corners[0, :, 0], corners[:, 0, 1]
    if (
        gc.get_snap() in (False, 0)
        or b
        or c
        or not ((corners[..., 0] == xs).all() and (corners[..., 1] == ys[:, None]).all())
    ):
        return False
    with np.errstate(all="ignore"):
        columns = _cells_at(a * xs + e, np.arange(window.left, window.right))
        rows = _cells_at(-d * ys + (int(renderer.height) - f), np.arange(window.bottom - 1, window.top - 1, -1))
    if columns is None or rows is None:
        return False
    pixels = np.empty((len(rows), len(columns)), np.uint32)
    _look_up(faces, len(xs) - 1, rows, columns, pixels)
    blend(renderer, gc, window, pixels[..., None].view(np.uint8))
    return True


def _cells_at(edges: Array, pixels: Array) -> Array | None:
    """Along one axis, the cell that holds each pixel, or -1. None unless the edges are in order."""
    edges = np.floor(edges + 0.5)
    if edges[0] > edges[-1]:
        edges, pixels = -edges, -1 - pixels
    if not (np.diff(edges) >= 0).all():
        return None
    cells = edges.searchsorted(pixels, "right") - 1
    return np.where(cells < len(edges) - 1, cells, -1)


@kernel
def _look_up(
    faces: Matrix[np.float64], across: int, rows: Vector[np.int64], columns: Vector[np.int64], pixels: Matrix[np.uint32]
) -> None:
    for y, row in enumerate(rows):
        for x, column in enumerate(columns):
            word = 0
            if row >= 0 and column >= 0:
                face = faces[unsigned(row * across + column)]
                for channel in range(4):
                    word |= (int(face[channel] * 255 + 0.5) & 255) << 8 * channel
            pixels[y, x] = word
