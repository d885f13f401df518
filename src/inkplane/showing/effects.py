"""Layers with effects, for the vector formats. Each becomes an image item, which the other passes treat as any other.

An image that they leave whole is written as vectors, if the format can say its effect; one that they cut, as pixels.
"""

import contextlib
import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from inkplane.cutting.masks import eroded
from inkplane.cutting.pieces import Piece
from inkplane.cutting.splicing import changed_items, picture_of, selected, spliced
from inkplane.images.texture import Texture, new_serial
from inkplane.inputs.arguments import Array, Bounds
from inkplane.items.boxes import around_both, common, holds, shifted, widened
from inkplane.items.columns import CLIP, COS, HEIGHT, IMAGE, PATTERN, PLANE, RAMP, SAMPLING, SMOOTH, SPRITE_FIELDS, TEXT
from inkplane.items.contents import Contents
from inkplane.items.effects import BLEND, BLUR, MASK, REACH, SHADOW, Effect, item_blend_of, outermost_effects
from inkplane.items.style import GRADIENT, Style
from inkplane.lowering.keeping import layer_boxes
from inkplane.lowering.primitives import Primitives
from inkplane.picture.picture import Picture, builder_of
from inkplane.surface.access import pixels_in

_LONGEST_SIDE, _MOST_PIXELS = 8192, 2**24
_TEXELS_A_DEVIATION = 8  # enough for a blur, however a viewer enlarges it
_MASK_CELLS = 256  # a side, of the grid on which ink that a mask hides is found
Shows = Callable[[Picture, Bounds], Contents]


class Vectors(NamedTuple):
    """What shows inside a layer, and of its stencil, for a writer to apply the effect to."""

    effect: Effect
    contents: Contents
    stencil: Contents | None = None


class Composite:
    """The source of such an image: one layer in a box of the canvas."""

    size = 1, 1

    def __init__(self, layer: Contents, effect: Effect, box: Bounds, vectors: Vectors | None = None) -> None:
        """A shadow with no `vectors` is the shadow alone."""
        self.box, self.vectors, self.serial = box, vectors, new_serial()
        self._layer, self._effect, self._textures = layer, effect, dict[float, Texture]()

    def texture(self, detail: float) -> Texture:
        if detail not in self._textures:
            effect, layer, box = self._effect, self._layer, self.box
            is_alone, zoom = effect.kind == SHADOW and not self.vectors, detail
            kind = BLUR if is_alone else min(effect.kind, BLEND)
            if kind == BLUR and effect.deviation:
                zoom = min(zoom, _TEXELS_A_DEVIATION / effect.deviation)
            layer = changed_items(layer, details=np.r_[kind, layer.items.details[1:]].astype(np.int32))
            if is_alone:
                box, points = shifted(box, -effect.offset[0], -effect.offset[1]), layer.items.points.copy()
                points[1] = points[0]
                layer = changed_items(layer, points=points)
            pixels = _drawn(layer, box, zoom)
            if is_alone:
                pixels[..., :3] = np.rint(np.multiply(effect.color[:3], 255))
                pixels[..., 3] = np.rint(pixels[..., 3] * effect.color[3])
            self._textures[detail] = Texture.from_pixels(pixels)
        return self._textures[detail]


def with_images_for_effects(contents: Contents, region: Bounds, has_filters: bool, shows: Shows) -> Contents:
    """Give the contents with an image in place of each layer that has an effect.

    `has_filters` says that the format can blur. `shows` gives what shows of a picture in a box.
    """
    items, pieces = contents.items, dict[int, list[Piece]]()
    boxes, kept = (
        layer_boxes(contents, (1, 0), Primitives(), PLANE in contents.shapes),
        np.ones(len(items.shapes), bool),
    )
    for effect in outermost_effects(items):
        layer = _Layer(contents, effect, shows)
        kept[effect.marker : effect.stop], window = False, region
        for around in layer.around:
            window = window and common(window, boxes[around, 4:].tolist())  # type: ignore[assignment]
        if window:
            ink = tuple(boxes[effect.layer, :4].tolist())
            pieces[effect.marker] = [_piece(each, effect) for each in layer.composites(ink, window, has_filters)]
    return spliced(contents, kept, pieces)


class _Layer:
    def __init__(self, contents: Contents, effect: Effect, shows: Shows) -> None:
        items, self._effect, self._shows, self.around = contents.items, effect, shows, [effect.layer]
        while self.around[-1]:
            self.around.append(int(items.parents[self.around[-1]]))
        opacities = items.opacities.copy()
        opacities[self.around] = 1
        names = {layer: name for layer, name in contents.names.items() if layer not in self.around}
        self._contents = contents._replace(items=items._replace(opacities=opacities), names=names)
        self._clips = np.flatnonzero((items.shapes == CLIP) & np.isin(items.layers, self.around))

    def composites(self, ink: Bounds, window: Bounds, has_filters: bool) -> Iterator[Composite]:
        effect, whole = self._effect, self._range(self._effect.marker, self._effect.stop)
        reach, inside = REACH * effect.deviation, common(ink, window)
        spread = common(shifted(widened(ink, reach, reach), *effect.offset), window)
        if effect.kind == BLUR:
            if spread and has_filters and not _has_words_or_pictures(whole):
                shown = self._shows(picture_of(self._range(effect.first, effect.stop)), widened(window, reach, reach))
                yield Composite(whole, effect, spread, Vectors(effect, shown))
            elif spread:
                yield Composite(whole, effect, spread)
            return
        if effect.kind == SHADOW and spread:
            if has_filters and inside and holds(window, ink) and not len(self._clips):
                both = around_both(spread, inside)
                yield Composite(whole, effect, both, Vectors(effect, self._shown(effect.first, effect.stop, window)))
                return
            yield Composite(whole, effect, spread)
        if inside and effect.kind == MASK:
            stencil, content = self._range(effect.marker + 2, effect.first), self._range(effect.first, effect.stop)
            shown = self._shown(effect.first, effect.stop, window, _around_ink(stencil, inside))
            mask = self._shown(effect.marker + 2, effect.first, window, _around_ink(content, inside))
            yield Composite(whole, effect, inside, Vectors(effect, shown, mask))
        elif inside:
            plain = effect._replace(kind=BLEND)
            yield Composite(whole, plain, inside, Vectors(plain, self._shown(effect.first, effect.stop, window)))

    def _range(self, first: int, stop: int) -> Contents:
        return selected(self._contents, np.arange(first, stop))

    def _shown(self, first: int, stop: int, window: Bounds, area: Array | None = None) -> Contents:
        """Cut to the clips around it, and to an area. None of those is kept: the clips are in force anyway."""
        picture, own = Picture(), selected(self._contents, np.r_[self._clips, first:stop].astype(np.intp))
        with picture.layer(clip=area) if area is not None else contextlib.nullcontext():
            builder_of(picture).extend(own)
        shown, extra = self._shows(picture, window), area is not None
        is_outer = (shown.items.shapes == CLIP) & np.isin(shown.items.layers, np.add(self.around, extra))
        return selected(shown, np.flatnonzero(~is_outer))


def _piece(source: Composite, effect: Effect) -> Piece:
    (left, top, right, bottom), sprite = source.box, np.zeros(SPRITE_FIELDS)
    sprite[SAMPLING], sprite[COS : HEIGHT + 1] = SMOOTH, (1, 0, right - left, bottom - top)
    middle = np.array([[left / 2 + right / 2, top / 2 + bottom / 2]])
    return Piece(IMAGE, Style(item_blend_of(effect.kind)), np.ones(4), 0, middle, None, sprite, source)


def _has_words_or_pictures(contents: Contents) -> bool:
    items = contents.items
    is_shaded = items.style_table["paint"][items.styles] == GRADIENT
    has_formulas = any(contents.styles[style].is_formula for style in np.unique(items.styles).tolist())
    has_patterns = (items.gradients[items.paints[is_shaded], RAMP] == PATTERN).any()
    return bool(has_formulas or has_patterns or {TEXT, IMAGE, PLANE} & contents.shapes)


def _drawn(contents: Contents, box: Bounds, zoom: float) -> Array:
    """Pixels that fill the box exactly, at about so many to a unit. Sizes on the screen are the canvas's."""
    width, height = box[2] - box[0], box[3] - box[1]
    if not (width > 0 and height > 0):  # so small that moving it has rounded it away
        return np.zeros((1, 1, 4), np.uint8)
    zoom = min(zoom, _LONGEST_SIDE / max(width, height), math.sqrt(_MOST_PIXELS / width / height))
    across, down = (max(math.ceil(side * zoom - 1e-6), 1) for side in (width, height))
    return pixels_in(picture_of(contents), box, (across, down))


def _around_ink(contents: Contents, box: Bounds) -> Array | None:
    """Rings around all that is not transparent in a box, with some room to spare; None if that is all of it."""
    alphas = _drawn(contents, box, _MASK_CELLS / max(box[2] - box[0], box[3] - box[1]) * 4)[..., 3]
    clear: Any = np.pad(alphas == 0, [(0, -side % 4) for side in alphas.shape], constant_values=True)
    clear = eroded(clear.reshape(len(clear) // 4, 4, -1, 4).all(axis=(1, 3)), 1, 1)
    if not clear.any():
        return None
    rows, sides = np.nonzero(np.diff(~clear, axis=1, prepend=False, append=False))
    lefts, rights, tops, gaps = sides[::2], sides[1::2], rows[::2], np.full(len(rows) // 2, np.nan)
    rings = np.array([(lefts, tops), (rights, tops), (rights, tops + 1), (lefts, tops + 1), (gaps, gaps)])
    cell = 4 * np.subtract(box[2:], box[:2]) / alphas.shape[::-1]
    return rings.transpose(2, 0, 1).reshape(-1, 2) * cell + box[:2]
