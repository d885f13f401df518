"""Taking from a picture's items all that cannot be seen: what is unseen by itself, outside, erased or covered."""

from collections.abc import Iterator

import numpy as np

from inkplane.cutting.areas import Grid, area_of, near, ring_of, rings_of, size_of
from inkplane.cutting.pieces import quads_of, reaches_of
from inkplane.cutting.remains import Remains
from inkplane.cutting.spans import CLEAR, CROSSED, meeting, states_of
from inkplane.inputs.arguments import Array
from inkplane.items.columns import (
    CLIP,
    FIRST_STOP,
    HALO,
    IMAGE,
    PATTERN,
    RAMP,
    SOURCE,
    STOP_COUNT,
    STOP_FIELDS,
    STROKE,
    TEXT,
)
from inkplane.items.contents import Contents
from inkplane.items.effects import layer_spans
from inkplane.items.style import GRADIENT, TINTS

_GROWTH = np.array([-1, -1, 1, 1])


def drop_unseen(remains: Remains) -> None:
    """Drop the items with no opacity or no size, and those wholly outside the region or their clips' boxes."""
    items, boxes, windows = remains.contents.items, remains.boxes, windows_of(remains)[remains.contents.items.layers]
    opacities = items.opacities.copy()
    for outer in _ancestors(items.parents):
        opacities *= opacities[outer] > 0
    is_seen = _have_opacity(remains.contents) & (opacities[items.layers] > 0)
    is_seen &= (items.shapes != STROKE) | (reaches_of(remains.contents) > 0)
    is_seen &= (np.maximum(boxes[:, :2], windows[:, :2]) <= np.minimum(boxes[:, 2:], windows[:, 2:])).all(axis=1)
    is_seen &= (items.shapes == STROKE) | (boxes[:, :2] < boxes[:, 2:]).any(axis=1)
    remains.drop(np.flatnonzero(~is_seen & (items.shapes != CLIP)))


def windows_of(remains: Remains) -> Array:
    """Give, for each layer, the box outside which nothing of it shows. It is inside out if nothing does."""
    items = remains.contents.items
    windows, clips = np.tile(np.array(remains.region, float), (len(items.parents), 1)), items.shapes == CLIP
    if clips.any():
        windows[items.layers[clips]] = remains.boxes[clips]
        for outer in _ancestors(items.parents):
            windows[:, :2] = np.maximum(windows[:, :2], windows[outer, :2])
            windows[:, 2:] = np.minimum(windows[:, 2:], windows[outer, 2:])
    return windows


def _ancestors(parents: Array) -> Iterator[Array]:
    """Give each layer's parent, then its grandparent, then the fourth above, and so on until all are the picture."""
    yield parents
    while parents.any():
        yield (parents := parents[parents])


def cut_to_clips(remains: Remains, spared: Array, has_covers: bool) -> None:
    """Cut the items, but for those flagged as `spared`, to the region and to their clips.

    Strokes and fills must have been cropped to their windows, and erasers subtracted. `has_covers` says that items
    may hide others.
    """
    items, cuts = remains.contents.items, list[tuple[int, Array]]()
    is_upright, spans = np.isin(items.shapes, (IMAGE, TEXT)), layer_spans(items)
    is_small = (remains.boxes[:, 2:] - remains.boxes[:, :2]).max(axis=1) <= 4 * reaches_of(remains.contents)
    for layer, visible, is_box in _clip_areas(remains):
        own = np.arange(*spans[layer])
        own = own[remains.kept[own] & remains.is_ink[own] & (is_upright[own] | (not is_box))]
        with np.errstate(all="ignore"):
            states = states_of(quads_of(remains.boxes[own]), visible)
        remains.drop(own[states == CLEAR])
        is_cut = (states == CROSSED) & ~spared[own] & (is_upright[own] | ~is_small[own])
        cuts += [(item, visible) for item in own[is_cut].tolist()]
    whole = set() if has_covers else _sources_shown_whole(remains, [item for item, _ in cuts])
    for item, visible in cuts:
        is_shown_anyway = items.shapes[item] == IMAGE and items.sprites[items.details[item], SOURCE] in whole
        if remains.kept[item] and not is_shown_anyway:
            around = tuple((remains.boxes[item] + 4 * remains.pixel * _GROWTH).tolist())
            hidden = np.r_[ring_of(around), area_of([ring[::-1] for ring in rings_of(near(visible, around))])]
            remains.hide(item, hidden)


def _clip_areas(remains: Remains) -> list[tuple[int, Array, bool]]:
    """For the region and each clip: its layer, the area inside it, and whether that is an upright box."""
    items, areas = remains.contents.items, [(0, ring_of(remains.region), True)]
    for clip in np.flatnonzero(items.shapes == CLIP).tolist():
        box, pieces = remains.box_of(clip), remains.pieces(clip)
        area = Grid(box).difference(pieces[0].rows) if box and pieces else area_of([])
        sides = np.ptp(area[:-1], axis=0) if len(area) == 6 else np.zeros(2)
        is_box = len(area) == 6 and size_of(area[:-1]) > sides.prod() * (1 - 1e-6)
        areas.append((int(items.layers[clip]), area, is_box))
    return areas


def _sources_shown_whole(remains: Remains, cut: list[int]) -> set[float]:
    """A thousand sprites of one image need no thousand cuts, if one of them shows all of it."""
    items = remains.contents.items
    images = np.setdiff1d(np.flatnonzero(remains.kept & (items.shapes == IMAGE)), cut)
    images = images[~meeting(remains.boxes[images], remains.boxes[remains.erases])]
    return set(items.sprites[items.details[images], SOURCE].tolist())


def _have_opacity(contents: Contents) -> Array:
    items, paints = contents.items, contents.items.style_table["paint"][contents.items.styles]
    shows = items.colors[:, 3] > 0
    if (is_tinted := paints == TINTS).any():
        seen_so_far, firsts = np.r_[0, (items.tints[:, 3] > 0).cumsum()], items.paints[is_tinted]
        shows[is_tinted] &= seen_so_far[firsts + np.diff(items.offsets)[is_tinted]] > seen_so_far[firsts]
    if (is_shaded := paints == GRADIENT).any():
        stops = items.gradients[:, [FIRST_STOP, STOP_COUNT]].astype(int).tolist()
        seen = [items.numbers[first + STOP_FIELDS - 1 :: STOP_FIELDS][:count].any() for first, count in stops]
        seen = np.array(seen) | (items.gradients[:, RAMP] == PATTERN)
        shows[is_shaded] &= np.array(seen)[items.paints[is_shaded]]
    labels = np.flatnonzero(items.shapes[:-1] == TEXT)
    halos = labels[(items.labels[items.details[labels], HALO] > 0) & (items.shapes[labels + 1] == TEXT)]
    shows[halos + 1] |= shows[halos]  # letters with no color still go with their halo
    return shows
