"""Our side of the calls of matplotlib's renderers, with their arguments. Each gives False to leave it to Agg."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from inkplane.inputs.arguments import Array
from inkplane.mpl import costs
from inkplane.mpl.hard_fills import Polygons, draw_hard_fills
from inkplane.mpl.markers import draw_stamps, stamp_of
from inkplane.mpl.members import NEVER
from inkplane.mpl.meshes import draw_grid, quads_of
from inkplane.mpl.overlay import Window, window_of
from inkplane.mpl.paths import (
    NO_CODES,
    NO_COLORS,
    Collection,
    Paths,
    draw_collection,
    floats,
    in_agg,
    joined,
    snapping_of,
)
from inkplane.mpl.runs import Call

_SOLID = [(0, None)]
_SAMPLED_PATHS = 8
_KNOWN_STATE = {
    *("_alpha", "_antialiased", "_capstyle", "_clippath", "_cliprect", "_dashes", "_forced_alpha", "_gid", "_hatch"),
    *("_hatch_color", "_hatch_linewidth", "_joinstyle", "_linestyle", "_linewidth", "_rgb", "_sketch", "_snap", "_url"),
}
_NOT_QUICKER, _HARD = "Agg is as quick", "it has edges or curves that are not anti-aliased"
_log = logging.getLogger("inkplane.mpl")


def leave(what: str, why: str) -> bool:
    """Log that a heavy call stays with Agg, and give False."""
    _log.debug("%s stays with Agg: %s", what, why)
    return False


def may_wait(renderer: Any, gc: Any, path: Path, transform: Any) -> bool:
    """Could this `draw_path` be one of a run?"""
    return bool(gc.get_antialiased() and hasattr(transform, "frozen") and len(path) and not _obstacle(gc))


def draw_path(renderer: Any, gc: Any, path: Path, transform: Any, rgbFace: Any = None) -> bool:
    """Take a long line or a large polygon."""
    vertices: Any = path.vertices
    if len(vertices) < costs.FEWEST_VERTICES:
        return False
    what, window = f"a path of {len(vertices):,} vertices", window_of(renderer, gc)
    if why := _obstacle(gc) or ("" if gc.get_antialiased() else "it is not anti-aliased"):
        return leave(what, why)
    if not costs.repays(_saved_on_lines(renderer, [Call(gc, path, transform, rgbFace)]), window):
        return leave(what, _NOT_QUICKER)
    return _draw_calls(what, renderer, window, [Call(gc, path, transform, rgbFace)])


def draw_run(renderer: Any, run: list[Call]) -> bool:
    """Take calls of `draw_path` that waited, as one collection."""
    vertices = sum([len(call.path.vertices) for call in run])
    if vertices < costs.FEWEST_VERTICES:
        return False
    what, window = f"a run of {len(run):,} paths", window_of(renderer, run[0].gc)
    sample = run[:: -(-len(run) // _SAMPLED_PATHS)]
    if not costs.repays(len(run) * (costs.CALL_OF_RUN + _saved_on_lines(renderer, sample) / len(sample)), window):
        return leave(what, _NOT_QUICKER)
    return _draw_calls(what, renderer, window, run)


def _saved_on_lines(renderer: Any, calls: list[Call]) -> float:
    size = int(renderer.width), int(renderer.height)
    lengths = [costs.length_in_view(call.path.vertices, _matrix_of(call.transform), size) for call in calls]
    return costs.PIXEL_OF_LINE * sum(lengths)


def _draw_calls(what: str, renderer: Any, window: Window, calls: list[Call]) -> bool:
    canvas, paths, matrices = (0, 0, int(renderer.width), int(renderer.height)), [], []
    faces = floats([_face_of(call.gc, call.face) for call in calls], 4)
    faces = faces if faces[:, 3].any() else NO_COLORS
    for gc, path, transform, _ in calls:
        matrix = _matrix_of(transform)
        if gc.get_dashes()[1] is not None and path.should_simplify and not len(faces):
            # Agg measures its dashes along the simplified line, which may be much shorter.
            path, matrix = path.cleaned(Affine2D(matrix), remove_nans=True, clip=canvas, simplify=True), np.eye(3)
        paths.append(path)
        matrices.append(matrix)
    edges = floats([call.gc.get_rgb() for call in calls], 4)
    widths = floats([call.gc.get_linewidth() for call in calls]) * (edges[:, 3] > 0)
    dashes, edges = [call.gc.get_dashes() for call in calls], edges if widths.any() else NO_COLORS
    collection = Collection(joined(paths), np.eye(3), faces, edges, widths, dashes, floats(matrices, 9))
    return _draw(what, renderer, calls[0].gc, window, collection)


def draw_markers(
    renderer: Any, gc: Any, marker_path: Path, marker_trans: Any, path: Path, trans: Any, rgbFace: Any = None
) -> bool:
    """Take many markers that are all alike."""
    places: Any = path.vertices
    if len(places) < costs.FEWEST_VERTICES:
        return False
    what, window = f"a call of {len(places):,} markers", window_of(renderer, gc, extra=1)
    if why := _unknown_state(gc) or ("" if gc.get_antialiased() else "they are not anti-aliased"):
        return leave(what, why)
    if path.codes is not None and not np.isin(path.codes, (Path.MOVETO, Path.LINETO)).all():
        return leave(what, "they lie along curves")
    face, edge = (floats(color, 4) for color in (_face_of(gc, rgbFace), gc.get_rgb()))
    face, edge = face[face[:, 3] > 0], edge[edge[:, 3] * gc.get_linewidth() > 0]
    if not (stamp := stamp_of(renderer, gc, marker_path, marker_trans, face, edge)):
        return leave(what, "the marker is blank, or very large")
    if not costs.repays(costs.saved_on_markers(len(places), stamp.alphas, stamp.colors.ndim == 1, window), window):
        return leave(what, _NOT_QUICKER)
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
    """Take a collection of many members, or of long ones."""
    if not len(paths) or not (len(facecolors) or len(edgecolors)):
        return False
    count = max(len(paths), len(offsets))
    sample: list[Any] = [paths[index].vertices for index in range(0, len(paths), -(-len(paths) // _SAMPLED_PATHS))]
    vertices = count * sum(map(len, sample)) / len(sample)
    if count < costs.FEWEST_MEMBERS and vertices < costs.FEWEST_VERTICES * (1 if len(paths) > 1 else count):
        return False
    what, window, matrix = f"a collection of {count:,}", window_of(renderer, gc), _matrix_of(master_transform)
    if why := _obstacle(gc):
        return leave(what, why)
    saved = count * costs.MEMBER + vertices * costs.COLLECTED_VERTEX
    if not len(all_transforms):
        lengths = [costs.length_in_view(own, matrix, (int(renderer.width), int(renderer.height))) for own in sample]
        saved += costs.PIXEL_OF_LINE * count * sum(lengths) / len(sample)
    if not costs.repays(saved, window):
        return leave(what, _NOT_QUICKER)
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
    if len(antialiaseds) and np.all(antialiaseds):
        return _draw(what, renderer, gc, window, collection)
    if np.any(antialiaseds) or not collection.is_plain_fills or not _are_straight(collection.paths):
        return leave(what, _HARD)
    affine = in_agg(matrix, int(renderer.height))
    return _draw_hard(
        what, renderer, gc, window, Polygons(*collection.paths, 0, collection.faces, False, snapping_of(gc), affine)
    )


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
    """Take a mesh of many cells."""
    cells = meshWidth * meshHeight
    if cells < costs.FEWEST_VERTICES or np.shape(coordinates) != (meshHeight + 1, meshWidth + 1, 2) or not cells:
        return False
    what, window = f"a mesh of {cells:,} cells", window_of(renderer, gc)
    if why := _obstacle(gc) or ("" if costs.repays(cells * costs.CELL, window) else _NOT_QUICKER):
        return leave(what, why)
    corners, matrix, faces = floats(coordinates, meshWidth + 1, 2), _matrix_of(master_transform), floats(facecolors, 4)
    paths = Paths(corners.reshape(-1, 2), NO_CODES, np.empty(0, np.int64))
    mesh = Collection(paths, matrix, faces, floats(edgecolors, 4), floats(gc.get_linewidth()), _SOLID)
    mesh = mesh._replace(offsets=floats(offsets, 2), offset_transform=_matrix_of(offsetTrans), tiles=True)
    if mesh.is_plain_fills and len(faces) == cells and draw_grid(renderer, gc, window, corners, matrix, faces):
        return True
    if antialiased:
        quads = quads_of(corners)
        paths = Paths(quads.reshape(-1, 2), NO_CODES, np.arange(cells + 1, dtype=np.int64) * quads.shape[1])
        return _draw(what, renderer, gc, window, mesh._replace(paths=paths))
    if not mesh.is_plain_fills:
        return leave(what, _HARD)
    affine = in_agg(matrix, int(renderer.height))
    return _draw_hard(
        what, renderer, gc, window, Polygons(*paths, int(meshWidth), faces, False, snapping_of(gc), affine)
    )


def draw_gouraud_triangles(renderer: Any, gc: Any, triangles_array: Any, colors_array: Any, transform: Any) -> bool:
    """Take many triangles whose corners have colors."""
    count = len(triangles_array)
    shapes = np.shape(triangles_array), np.shape(colors_array)
    if 3 * count < costs.FEWEST_VERTICES or shapes != ((count, 3, 2), (count, 3, 4)):
        return False
    what, window = f"a call of {count:,} shaded triangles", window_of(renderer, gc)
    if why := _unknown_state(gc) or ("" if costs.repays(count * costs.MEMBER, window) else _NOT_QUICKER):
        return leave(what, why)
    corners, colors = floats(triangles_array, 2), floats(colors_array, 4)
    affine, starts = in_agg(_matrix_of(transform), int(renderer.height)), np.arange(count + 1, dtype=np.int64) * 3
    return _draw_hard(what, renderer, gc, window, Polygons(corners, NO_CODES, starts, 0, colors, True, NEVER, affine))


def _draw(what: str, renderer: Any, gc: Any, window: Window, collection: Collection) -> bool:
    why = draw_collection(renderer, gc, window, collection)
    return leave(what, why) if why else True


def _draw_hard(what: str, renderer: Any, gc: Any, window: Window, polygons: Polygons) -> bool:
    with np.errstate(all="ignore"):
        if not np.isfinite(polygons.vertices.sum() + sum(polygons.affine)):
            return leave(what, "it is not anti-aliased, and has gaps")
    draw_hard_fills(renderer, gc, window, polygons)
    return True


def _are_straight(paths: Paths) -> bool:
    """And does each start with a point, and have a code for each, if any?"""
    codes = paths.codes
    if len(codes) != len(paths.vertices) or not len(codes):
        return not len(codes)
    starts_well = (codes[paths.starts[:-1][np.diff(paths.starts) > 0]] != Path.CLOSEPOLY).all()
    return bool(starts_well and ((codes == Path.LINETO) | (codes == Path.MOVETO) | (codes == Path.CLOSEPOLY)).all())


def _obstacle(gc: Any) -> str:
    """Why only Agg can draw a path in this state, if that is so."""
    return "it is hatched" if gc.get_hatch() else "it is sketched" if gc.get_sketch_params() else _unknown_state(gc)


def _unknown_state(gc: Any) -> str:
    """Newer versions add to the state, as 3.12 does a blend mode. What they add must be at its default."""
    for name in vars(gc).keys() - _KNOWN_STATE:
        if not np.array_equal(vars(gc)[name], vars(GraphicsContextBase()).get(name)):  # type: ignore[arg-type]
            return f"its {name.lstrip('_')} is not the default"
    return ""


def _matrix_of(transform: Any) -> Array:
    return np.eye(3) if transform is None else np.asarray(transform, np.float64)


def _face_of(gc: Any, color: Any) -> Sequence[float]:
    if color is None:
        return 0, 0, 0, 0
    return *color[:3], gc.get_alpha() if gc.get_forced_alpha() or len(color) == 3 else color[3]
