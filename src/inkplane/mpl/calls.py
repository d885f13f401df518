"""Our side of four calls of matplotlib's renderers, with their arguments. Each gives False to leave it to Agg."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from inkplane.inputs.arguments import Array
from inkplane.mpl import costs
from inkplane.mpl.markers import draw_stamps, stamp_of
from inkplane.mpl.meshes import draw_grid, quads_of
from inkplane.mpl.overlay import window_of
from inkplane.mpl.paths import NO_CODES, NO_COLORS, Collection, Paths, draw_collection, floats, joined

_SOLID = [(0, None)]
_SAMPLED_PATHS = 8


def draw_path(renderer: Any, gc: Any, path: Path, transform: Any, rgbFace: Any = None) -> bool:
    vertices: Any = path.vertices
    if len(vertices) < costs.FEWEST_VERTICES or not (_is_plain(gc) and gc.get_antialiased()):
        return False
    window, matrix, size = window_of(renderer, gc), _matrix_of(transform), (int(renderer.width), int(renderer.height))
    if not costs.repays(costs.PIXEL_OF_LINE * costs.length_in_view(vertices, matrix, size), window):
        return False
    faces, edges = (
        _face_of(gc, rgbFace),
        floats(gc.get_rgb(), 4) if gc.get_rgb()[3] and gc.get_linewidth() else NO_COLORS,
    )
    if gc.get_dashes()[1] is not None and path.should_simplify and not len(faces):
        # Agg measures its dashes along the simplified line, which may be much shorter.
        path, matrix = path.cleaned(Affine2D(matrix), remove_nans=True, clip=(0, 0, *size), simplify=True), np.eye(3)
    collection = Collection(joined([path]), matrix, faces, edges, floats(gc.get_linewidth()), [gc.get_dashes()])
    return draw_collection(renderer, gc, window, collection)


def draw_markers(
    renderer: Any, gc: Any, marker_path: Path, marker_trans: Any, path: Path, trans: Any, rgbFace: Any = None
) -> bool:
    places: Any = path.vertices
    if len(places) < costs.FEWEST_VERTICES or not gc.get_antialiased():
        return False
    if path.codes is not None and not np.isin(path.codes, (Path.MOVETO, Path.LINETO)).all():
        return False
    window, stamp = window_of(renderer, gc, extra=1), stamp_of(renderer, gc, marker_path, marker_trans, rgbFace)
    if not stamp or not costs.repays(len(places) * (costs.MARKER + costs.PIXEL_OF_MARKER * stamp.ink), window):
        return False
    draw_stamps(renderer, gc, window, stamp, floats(places, 2), _matrix_of(trans))
    return True


def draw_path_collection(
    renderer: Any,
    gc: Any,
    master_transform: Any,
    paths: Sequence[Path],
    all_transforms: Any,
    offsets: Any,
    offset_trans: Any,
    facecolors: Any,
    edgecolors: Any,
    linewidths: Any,
    linestyles: Any,
    antialiaseds: Any,
    urls: Any,
    offset_position: Any,
    *,
    hatchcolors: Any = None,
) -> bool:
    if not len(paths) or not (len(facecolors) or len(edgecolors)):
        return False
    count = max(len(paths), len(offsets))
    sample: list[Any] = [paths[index].vertices for index in range(0, len(paths), -(-len(paths) // _SAMPLED_PATHS))]
    vertices = count * sum(map(len, sample)) / len(sample)
    if count < costs.FEWEST_MEMBERS and vertices < costs.FEWEST_VERTICES * (1 if len(paths) > 1 else count):
        return False
    if not (_is_plain(gc) and len(antialiaseds) and np.all(antialiaseds)):
        return False
    window, matrix = window_of(renderer, gc), _matrix_of(master_transform)
    saved = count * costs.MEMBER + vertices * costs.COLLECTED_VERTEX
    if not len(all_transforms):
        lengths = [costs.length_in_view(own, matrix, (int(renderer.width), int(renderer.height))) for own in sample]
        saved += costs.PIXEL_OF_LINE * count * sum(lengths) / len(sample)
    if not costs.repays(saved, window):
        return False
    collection = Collection(
        joined(paths),
        matrix,
        floats(facecolors, 4),
        floats(edgecolors, 4),
        floats(linewidths if len(linewidths) else 1.0),
        linestyles if len(linestyles) else [gc.get_dashes()],
        floats(all_transforms, 9),
        floats(offsets, 2),
        _matrix_of(offset_trans),
    )
    return draw_collection(renderer, gc, window, collection)


def draw_quad_mesh(
    renderer: Any,
    gc: Any,
    master_transform: Any,
    meshWidth: int,
    meshHeight: int,
    coordinates: Any,
    offsets: Any,
    offsetTrans: Any,
    facecolors: Any,
    antialiased: Any,
    edgecolors: Any,
) -> bool:
    cells = meshWidth * meshHeight
    if cells < costs.FEWEST_VERTICES or np.shape(coordinates) != (meshHeight + 1, meshWidth + 1, 2) or not cells:
        return False
    window, faces, edges = window_of(renderer, gc), floats(facecolors, 4), floats(edgecolors, 4)
    if not (_is_plain(gc) and costs.repays(cells * costs.CELL, window)):
        return False
    corners, matrix, moves = floats(coordinates, meshWidth + 1, 2), _matrix_of(master_transform), floats(offsets, 2)
    shift = _matrix_of(offsetTrans)
    is_grid = len(faces) == cells and not len(edges) and len(moves) <= 1 and not moves.any() and not shift[:2, 2].any()
    if is_grid and draw_grid(renderer, gc, window, corners, matrix, faces):
        return True
    if not antialiased:
        return False
    quads, width = quads_of(corners), floats(gc.get_linewidth())
    paths = Paths(quads.reshape(-1, 2), NO_CODES, np.arange(cells + 1, dtype=np.int64) * quads.shape[1])
    collection = Collection(paths, matrix, faces, edges, width, _SOLID, offsets=moves, offset_transform=shift)
    return draw_collection(renderer, gc, window, collection)


def _is_plain(gc: Any) -> bool:
    return not gc.get_hatch() and gc.get_sketch_params() is None


def _matrix_of(transform: Any) -> Array:
    return np.eye(3) if transform is None else np.asarray(transform, np.float64)


def _face_of(gc: Any, color: Any) -> Array:
    if color is None:
        return NO_COLORS
    alpha = gc.get_alpha() if gc.get_forced_alpha() or len(color) == 3 else color[3]
    return floats([*color[:3], alpha], 4) if alpha else NO_COLORS
