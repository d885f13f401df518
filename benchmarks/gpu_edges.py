"""The work of filling the real scenes, counted and not timed, so that it needs no graphics card.

It lowers each scene as the GPU renderer does, and gives the edges the boxes that `edge.wgsl` gives them.
The GPU evaluates an edge at every pixel of each tile in its box; the CPU, only in the pixels that it crosses.
"""

import numpy as np

from inkplane.items.columns import FILL
from inkplane.items.tiles import TILE
from inkplane.items.view import Placement, View
from inkplane.lowering.keeping import Lowering
from inkplane.lowering.layout import FOR_GPU
from inkplane.picture.picture import builder_of
from real_scenes import FOLDER, load, paths_of, picture_of
from scenes import HEIGHT, WIDTH

CHAIN = 16


def tiles_in(left, top, right, bottom):
    across = np.floor(np.minimum(right, WIDTH - 1) / TILE) - np.floor(np.maximum(left, 0) / TILE) + 1
    down = np.floor(np.minimum(bottom, HEIGHT - 1) / TILE) - np.floor(np.maximum(top, 0) / TILE) + 1
    return np.maximum(across, 0) * np.maximum(down, 0) * (top != bottom)


def evaluations(picture):
    """Of an edge at a pixel: on the GPU with no carries, on the GPU, and on the CPU."""
    placement = Placement(View((WIDTH / 2, HEIGHT / 2)), (WIDTH, HEIGHT), (1, 1))
    with builder_of(picture).reading() as contents:
        items = Lowering(FOR_GPU, 1).prepare(contents, placement).items
    owners = np.repeat(np.arange(len(items.shapes)), np.diff(items.offsets))
    (xs, ys), is_point = items.points.T, np.isfinite(items.points[:, 0]) & (items.shapes[owners] == FILL)
    at = np.flatnonzero(is_point[:-1] & is_point[1:] & (owners[:-1] == owners[1:]))
    (left, right), (top, bottom) = (np.sort([axis[at], axis[at + 1]], axis=0) for axis in (xs, ys))
    ends = np.fmax.reduceat(xs, items.offsets[:-1])[owners[at]]
    is_first = (np.diff(at, prepend=-9) > 1) | (at % CHAIN == 0)
    firsts, lasts = np.flatnonzero(is_first), np.flatnonzero(np.roll(is_first, -1))
    chain_ends = np.maximum.reduceat(right, firsts)
    rise = np.sort([ys[at[firsts]], ys[at[lasts] + 1]], axis=0)
    carries = tiles_in(chain_ends + TILE, rise[0], ends[firsts], rise[1]).sum()
    chained = tiles_in(left, top, chain_ends[is_first.cumsum() - 1], bottom).sum() + carries
    crossed = np.floor(right) - np.floor(left) + np.floor(bottom) - np.floor(top) + 1
    return tiles_in(left, top, ends, bottom).sum() * TILE**2, chained * TILE**2, crossed.sum()


if __name__ == "__main__":
    print("| millions | GPU, with no carries | GPU | CPU |")
    for path in sorted(FOLDER.glob("*.npz")):
        scene = load(path)
        counts = evaluations(picture_of(scene, paths_of(scene)))
        print("", path.stem, *[f"{count / 1e6:,.1f}" for count in counts], "", sep=" | ")
