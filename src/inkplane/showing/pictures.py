"""What shows of any drawing in a region, as contents that the vector formats can write item by item.

They have no copies, planes, effects, hard erasers or sizes on the screen, and their curves are all cubics.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from inkplane.cutting.cropping import cropped, lie_within
from inkplane.cutting.erasers import subtract_erasers
from inkplane.cutting.pieces import Piece, lowered_pieces, reaches_of
from inkplane.cutting.remains import Remains
from inkplane.cutting.splicing import alone, changed_items, picture_of, replaced, restyled, selected, spliced
from inkplane.images.image import Image
from inkplane.inputs.arguments import Array, Bounds
from inkplane.items.columns import CLIP, EFFECT, FILL, HEIGHT, IMAGE, MOSAIC, PLANE, SOURCE, SPARING, STROKE, TEXT
from inkplane.items.contents import Contents
from inkplane.items.strokes import point_indices
from inkplane.items.style import NORMAL, ROUND, TINTS, Style
from inkplane.items.view import View
from inkplane.lowering.keeping import for_export
from inkplane.lowering.layout import AS_TEXT, FOR_GPU, Scope
from inkplane.lowering.primitives import Primitives
from inkplane.picture.picture import Picture, builder_of
from inkplane.showing.effects import Composite, with_images_for_effects
from inkplane.showing.items import cut_to_clips, drop_unseen, windows_of
from inkplane.showing.patterns import with_patterns_cut
from inkplane.surface.access import show_only
from inkplane.surface.surface import Surface

_MARGIN = 2  # pixels past a window that are kept, so that its edge is drawn as the rest is
_DOT = 0.002  # pixels. Viewers give a dash of no length no square caps
_DETAIL = 4  # dashes along curves are cut for so many times the size that they are seen at
_LARGEST_EM = 1000  # pixels. Poppler draws no glyph of 2,000 that runs off the page
_LONGEST_SIDE, _MOST_PIXELS = 8192, 2**25  # of the picture that stands for a plane


class Frame(NamedTuple):
    """Where and how finely a drawing is seen."""

    region: Bounds
    pixel: float  # in canvas units
    keeps_whole: Callable[[Any], bool] = lambda source: False  # for an image's source that must not be cut
    has_filters: bool = False  # the format can blur


def what_shows(picture: Picture, frame: Frame, has_covers: bool = False) -> Contents:
    """Give just what can be seen of a picture. With `has_covers` it is a document's, whose opaque items hide others."""
    with builder_of(picture).reading() as given:
        given = given._replace(sources=given.sized_sources())
        if EFFECT in given.shapes:
            given = with_images_for_effects(
                given,
                frame.region,
                frame.has_filters,
                lambda own, box: what_shows(own, frame._replace(region=box, keeps_whole=lambda _: False), has_covers),
            )
        contents = _plain(_with_pictures_for_planes(given, frame), frame)
    remains = Remains(contents, frame.region, frame.pixel)
    for reshape in (_with_huge_letters_outlined, _with_dashes_cut, _cropped):
        drop_unseen(remains)
        if reshaped := reshape(remains):
            remains = Remains(reshaped, frame.region, frame.pixel)
    items = remains.contents.items
    spared, images = np.zeros(len(items.shapes), bool), items.shapes == IMAGE
    whole = np.array([frame.keeps_whole(source) for source in remains.contents.sources], bool)
    spared[images] = whole[items.sprites[items.details[images], SOURCE].astype(int)]
    subtract_erasers(remains)
    is_cut = np.array([isinstance(each, Composite) and bool(each.vectors) for each in remains.contents.sources], bool)
    is_cut_already = spared.copy()
    is_cut_already[images] |= is_cut[items.sprites[items.details[images], SOURCE].astype(int)]
    cut_to_clips(remains, is_cut_already, has_covers)
    if has_covers:
        from inkplane.showing.covering import subtract_covers

        subtract_covers(remains, spared)
    return with_patterns_cut(spliced(remains.contents, remains.kept, remains.changed), remains)


def _plain(contents: Contents, frame: Frame) -> Contents:
    """Lowered so far that lowering it again changes nothing but text, curves, dashes and caps."""
    contents = for_export(contents, frame.region, AS_TEXT)
    styles = [_plain_style(style, frame.pixel) for style in contents.styles]
    labels = contents.items.labels.copy()
    labels[:, SPARING] = 0
    return changed_items(restyled(contents, styles), labels=labels)


def _plain_style(style: Style, pixel: float) -> Style:
    dash = list(style.dash)
    for at in range(0, len(dash) if style.cap != ROUND else 0, 2):
        if not dash[at]:
            dash[at] = min(_DOT * pixel, dash[at + 1] / 2)
            dash[at + 1] -= dash[at]
    return style._replace(screen=False, closed=False, dash=tuple(dash))


def _with_pictures_for_planes(contents: Contents, frame: Frame) -> Contents:
    """Each run of planes, and of images with Scratch's effects, becomes one image on the frame's pixels."""
    items = contents.items
    is_drawn = items.shapes == PLANE
    is_drawn[items.shapes == IMAGE] = items.sprites[items.details[items.shapes == IMAGE], MOSAIC:].any(axis=1)
    if not len(which := np.flatnonzero(is_drawn)):
        return contents
    starts = (np.diff(which) > 1) | (np.diff(items.layers[which]) != 0) | (np.diff(items.styles[which]) != 0)
    pieces = {int(run[0]): _drawn(contents, run, frame) for run in np.split(which, np.flatnonzero(starts) + 1)}
    return spliced(contents, ~is_drawn, pieces)


def _drawn(contents: Contents, run: Array, frame: Frame) -> list[Piece]:
    own, corner = selected(contents, run), np.array(frame.region[:2])
    style, sides = contents.styles[own.items.styles[0]], frame.region[2:] - corner
    zoom = min(1 / frame.pixel, _LONGEST_SIDE / sides.max(), math.sqrt(_MOST_PIXELS / sides[0] / sides[1]))
    reach = np.full(len(run), np.inf) if style.screen else own.items.radii
    low, high = np.fmin.reduce(own.items.points - reach[:, None]), np.fmax.reduce(own.items.points + reach[:, None])
    with np.errstate(over="ignore"):
        first, stop = (
            np.floor((low - corner).clip(0, sides) * zoom),
            np.ceil((high - corner).clip(0, sides) * zoom - 1e-6),
        )
    if not (stop > first).all():
        return []
    view = View(corner + (first + stop) / 2 / zoom, zoom)
    own = restyled(own, [each._replace(blend=NORMAL) for each in own.styles])
    surface = Surface(*(stop - first).astype(int).tolist())
    pixels = show_only(surface, picture_of(own, flat=True), view, "transparent").pixels()
    (holder := Picture()).sprites(Image(pixels), [view.center], scale=1 / zoom)
    with builder_of(holder).reading() as image:
        sprite, source = image.items.sprites[0].copy(), image.sources[0]
    return [Piece(IMAGE, Style(style.blend), np.ones(4), 0, np.array([view.center]), None, sprite, source)]


def _with_huge_letters_outlined(remains: Remains) -> Contents | None:
    """Viewers fail on a glyph that is far larger than the page, so such labels become shapes, which can be cropped.

    So do a document's formulas, which no font holds.
    """
    items, region, boxes = remains.contents.items, remains.region, remains.boxes
    which = np.flatnonzero(remains.kept & (items.shapes == TEXT))
    rows = items.labels[items.details[which]]
    leaves = (boxes[which, :2] < region[:2]).any(axis=1) | (boxes[which, 2:] > region[2:]).any(axis=1)
    formulas = np.array([getattr(source, "is_formula", False) for source in remains.contents.sources], bool)
    which = which[leaves & (abs(rows[:, HEIGHT]) > _LARGEST_EM * remains.pixel) | formulas[rows[:, SOURCE].astype(int)]]
    pieces = {
        item: lowered_pieces(alone(remains.pieces(item)[0]), box, remains.pixel, Primitives())
        for item in which.tolist()
        if (box := remains.box_of(item))
    }
    return spliced(remains.contents, remains.kept, pieces) if pieces else None


def _windows(remains: Remains) -> tuple[Array, Array]:
    """For each item, the box that its points must be cut to; and whether it is a stroke or a fill that leaves that."""
    items, reaches = remains.contents.items, reaches_of(remains.contents)
    windows = windows_of(remains)[np.where(items.shapes == CLIP, 0, items.layers)]
    with np.errstate(over="ignore", invalid="ignore"):
        windows += np.outer(reaches + _MARGIN * remains.pixel, [-1, -1, 1, 1])
        lines = remains.boxes - np.outer(reaches, [-1, -1, 1, 1])
    leaves = (lines[:, :2] < windows[:, :2]).any(axis=1) | (lines[:, 2:] > windows[:, 2:]).any(axis=1)
    leaves &= remains.kept & np.isin(items.shapes, (STROKE, FILL, CLIP))
    leaves[leaves] = ~lie_within(remains.contents, np.flatnonzero(leaves), windows[leaves])  # control points may stray
    return windows, leaves


def _cropped(remains: Remains) -> Contents | None:
    windows, leaves = _windows(remains)
    return cropped(remains.contents, remains.kept, np.flatnonzero(leaves), windows[leaves]) if leaves.any() else None


def _with_dashes_cut(remains: Remains) -> Contents | None:
    """SVG and PDF dash only a line of one width, and start its pattern afresh wherever it is cut."""
    contents, items = remains.contents, remains.contents.items
    which = np.flatnonzero(remains.kept & (items.shapes == STROKE) & (items.style_table["dashes"][items.styles] > 0))
    if not len(which):
        return None
    own = selected(contents, which).items
    narrowest, widest = (pick.reduceat(own.radii, own.offsets[:-1]) for pick in (np.fmin, np.fmax))
    if not len(which := which[_windows(remains)[1][which] | ((narrowest >= 0) & (narrowest < widest))]):
        return None
    # With round ends a stroke is lowered to just its dashes' centre lines, and `details` then says whose they are.
    rounded = restyled(selected(contents, which), [each._replace(cap=ROUND, join=ROUND) for each in contents.styles])
    rounded, primitives = changed_items(rounded, details=which.astype(np.int32)), Primitives()
    reach = float(reaches_of(contents)[which].max()) * np.array([-1, -1, 1, 1])
    primitives.make(rounded, Scope(FOR_GPU, tuple((remains.region + reach).tolist()), _DETAIL / remains.pixel))
    dashes, kept = primitives.of(rounded).items, remains.kept.copy()
    kept[which], lengths = False, np.diff(dashes.offsets)
    is_tinted = dashes.style_table["paint"][dashes.styles] == TINTS
    new = {"lengths": lengths, "points": dashes.points, "radii": dashes.radii, "colors": dashes.colors}
    new["tints"] = dashes.tints[point_indices(dashes.paints[is_tinted].astype(np.int64), lengths[is_tinted])]
    new["styles"] = dashes.styles + len(contents.styles)
    solid = [each._replace(dash=(), dash_offset=0.0) for each in contents.styles]
    return replaced(restyled(contents, contents.styles + solid), kept, dashes.details.astype(np.int64), new)
