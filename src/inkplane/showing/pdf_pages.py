"""A PDF's page cannot be cut. One that loses words, pictures or drawings becomes a picture of what shows of it."""

import copy
import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import PIL.Image

from inkplane.cutting.masks import alphas_of, bars_in, eroded, opened, shares_of
from inkplane.cutting.telling import telling
from inkplane.document.kinds.image import MAX_PIXELS, corners_of, store_pixels
from inkplane.document.model.assets import Assets
from inkplane.document.model.history import History
from inkplane.document.model.layout import Page
from inkplane.document.view.paper import pages_in
from inkplane.document.view.rasters import Sight
from inkplane.document.view.scene import add_layers
from inkplane.images.texture import MAX_SIDE
from inkplane.inputs.arguments import Array, Bounds
from inkplane.items.view import View
from inkplane.picture.picture import Picture, builder_of
from inkplane.showing.covering import BAR, LONGEST_SIDE, are_opaque, opaque_masks, reach_of

DPI = 300
_DETAIL = 2  # pixels of the masks to a canvas unit
_NARROWEST = 4.0  # canvas units: ink that is narrower is handwriting, and covers no letter of even small print
_MOSTLY = 0.8  # of a letter's box. A bar that lets tails and accents show has still hidden the word
_SLACK = 0.5  # canvas units by which a page may stick out of a region
_NOISE = 2  # levels

Screen = tuple[View, tuple[int, int]]


class _Veil(NamedTuple):
    """Masks over a page."""

    areas: Array  # under fills, or outside all regions
    bars: Array
    ink: Array  # that is wide enough to hide a letter, and those areas


def with_pictures_for_pages(
    history: History, regions: list[Bounds] | None, screen: Screen | None = None
) -> tuple[History, list[Page]]:
    """Give a view of a history, to read only, with such pages as pictures; and those pages as they were.

    A page's parts are seen if they lie in any of `regions`; with None, wherever they lie. With `screen`, they must also
    be on that. Hold the history's lock.
    """
    assets, pictures = Assets(), dict[int, Page]()
    assets.fetch = history.assets.unchecked
    seen = None if regions is None else np.array([corners_of(region) for region in regions])
    if screen:
        seen = screen[0].to_canvas(corners_of((0, 0, *screen[1])), screen[1])[None]
    wanted = {page.id for region in regions or () for page in pages_in(history, region) if _overlap(page.box, region)}
    for page in history.layout.pages:
        if page.pdf and (regions is None or page.id in wanted) and (image := _picture_for(history, page, seen)):
            pictures[page.id] = page._replace(
                pdf=None, color=(1.0, 1.0, 1.0, 1.0), image=store_pixels(assets, image)[0]
            )
    if not pictures:
        return history, []
    view, pages = copy.copy(history), history.layout.pages
    view.assets, view.layout = assets, history.layout._replace(pages=tuple(pictures.get(own.id, own) for own in pages))
    return view, [page for page in pages if page.id in pictures]


def note_of(history: History, pages: list[Page]) -> list[str]:
    """Give what to tell the user of pages that have become pictures."""
    ids = {page.id for page in pages}
    numbers = [str(number) for number, page in enumerate(history.layout.pages, 1) if page.id in ids]
    listed = ", ".join(numbers[:10]) + (f" and {len(numbers) - 10:,} more" if len(numbers) > 10 else "")
    which = f"page {listed} goes out as a picture" if len(numbers) == 1 else f"pages {listed} go out as pictures"
    return [f"{which} at {DPI} dpi, so that what is covered or cut off is not in the file"] if pages else []


def _overlap(a: Bounds, b: Bounds) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


def _picture_for(history: History, page: Page, regions: Array | None) -> PIL.Image.Image | None:
    from inkplane.pdf.drawing import loaded_page, pixels_of

    assert page.pdf
    veil, sides = _veil_over(history, page, regions), np.subtract(page.box[2:], page.box[:2])
    load = partial(loaded_page, page.pdf.asset, history.assets.read, page.pdf.page)
    with load(bare=True) as loaded:
        is_cropped = _has_cropped_off(loaded)
    if not (is_cropped or veil):
        return None
    with load() as loaded:
        if not (is_cropped or (veil and _loses(loaded, veil))):
            return None
        zoom = min(DPI / 96, MAX_SIDE / sides.max(), math.sqrt(MAX_PIXELS / 2 / sides.prod()))
        size = _pixels_across(sides, zoom)
        image = PIL.Image.fromarray(pixels_of(loaded, size, (0, 0), size)).convert("RGB")
    if veil:
        image.paste("white", mask=PIL.Image.fromarray(eroded(veil.ink, 1, 1)).resize(size))
    return image


def _pixels_across(sides: Array, zoom: float) -> tuple[int, int]:
    return max(round(sides[0] * zoom), 1), max(round(sides[1] * zoom), 1)


def _veil_over(history: History, page: Page, regions: Array | None) -> _Veil | None:
    """None if nothing hides any of the page."""
    sides, over, others = np.subtract(page.box[2:], page.box[:2]), Picture(), pages_in(history, page.box)
    for later in others[others.index(page) + 1 :]:
        if color := "white" if later.pdf else later.color:
            over.rect(later.box, color=color)
    add_layers(history, over, Sight(page.box, 1, 1, None), as_covers=True)
    if regions is not None and _lies_in_one(page.box, regions):
        regions = None
    with builder_of(over).reading() as contents:
        if regions is None and not are_opaque(contents).any():
            return None
        for detail in (1, _DETAIL):  # most pages have only handwriting, which a coarse look is enough to tell
            size = _pixels_across(sides, zoom := min(detail, LONGEST_SIDE / sides.max()))
            view = View(page.box[:2] + sides / 2, zoom)
            areas, both = opaque_masks(contents, np.arange(len(contents.items.shapes)), size, view)
            if regions is not None:
                areas = areas | _outside(regions, size, view)
            if not (ink := areas | opened(both | areas, reach_of(_NARROWEST * zoom))).any():
                return None
    return _Veil(areas, bars_in(both, reach_of(BAR * zoom)), ink)


def _lies_in_one(box: Bounds, regions: Array) -> bool:
    """`regions` has the corners of each, clockwise, and the first again."""
    sides, ways = np.diff(regions, axis=1)[:, :, None], corners_of(box) - regions[:, :-1, None]
    depths = (sides[..., 0] * ways[..., 1] - sides[..., 1] * ways[..., 0]) / np.hypot(sides[..., 0], sides[..., 1])
    return bool((depths > -_SLACK).all(axis=(1, 2)).any())


def _outside(regions: Array, size: tuple[int, int], view: View) -> Array:
    (seen := Picture()).polygons(regions)
    return alphas_of(seen, size, view) == 0


def _has_cropped_off(loaded: Any) -> bool:
    """Has it words or pictures wholly outside its own edges, as when a viewer has cropped it?"""
    from inkplane.pdf.survey import boxes_of, has_letters_outside, letters_of

    def are_off(boxes: Array) -> Any:
        return ((boxes[:, :2] > 1) | (boxes[:, 2:] < 0)).any(axis=1)

    if has_letters_outside(loaded) and telling((own := letters_of(loaded)).text, are_off(own.boxes)).any():
        return True
    return bool(are_off(boxes_of(loaded, pictures=True)).any())


def _loses(loaded: Any, veil: _Veil) -> bool:
    from inkplane.pdf.drawing import pixels_of
    from inkplane.pdf.survey import boxes_of, letters_of, link_boxes

    (text, letters), pictures, drawings = letters_of(loaded), boxes_of(loaded, True), boxes_of(loaded, False)
    is_inked = np.array([not character.isspace() for character in text], bool)
    under_ink = _shares(veil.ink, np.r_[letters, drawings, link_boxes(loaded)])
    if telling(text, is_inked & (under_ink[: len(text)] >= _MOSTLY)).any() or (under_ink[len(text) :] == 1).any():
        return True
    well_hidden = eroded(veil.areas, _DETAIL, _DETAIL)
    if _shares(well_hidden | veil.bars, pictures).any() or (_shares(veil.areas, letters[is_inked]) == 1).any():
        return True
    if not well_hidden.any():
        return False
    size = well_hidden.shape[1], well_hidden.shape[0]
    pixels = pixels_of(loaded, size, (0, 0), size)[..., :3].astype(np.int16)
    for own, hidden in ((pixels, well_hidden), (pixels.swapaxes(0, 1), well_hidden.T)):
        pairs = hidden[1:] & hidden[:-1]
        if (abs(own[1:][pairs] - own[:-1][pairs]) > _NOISE).any():
            return True
    return False


def _shares(mask: Array, boxes: Array) -> Array:
    """Of each box on the unit square: how much is flagged. Its outermost half pixel does not count."""
    size = np.array(mask.shape[::-1])
    is_on = ((boxes[:, :2] < 1) & (boxes[:, 2:] > 0)).all(axis=1)
    first = np.ceil(boxes[:, :2] * size).clip(0, size - 1).astype(int)
    stop = np.maximum(np.floor(boxes[:, 2:] * size).clip(0, size).astype(int), first + 1)
    return is_on * shares_of(mask, first, stop)
