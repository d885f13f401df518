"""Putting images in place of a picture's layers with effects, and keeping them while they serve."""

import weakref
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from inkplane.images.mixing import Mix, Pixels, mix_all
from inkplane.images.texture import Texture, new_texels
from inkplane.inputs.arguments import Array, Bounds
from inkplane.items.boxes import common, holds, shifted, widened
from inkplane.items.columns import EFFECT, PLANE
from inkplane.items.contents import Contents
from inkplane.items.effects import BLEND, SHADOW, STENCIL, Effect, item_blend_of, outermost_effects
from inkplane.items.style import MULTIPLY, NORMAL
from inkplane.items.view import Placement
from inkplane.lowering.keeping import layer_boxes, unit_of
from inkplane.lowering.primitives import Primitives
from inkplane.picture.picture import Picture, builder_of
from inkplane.surface.effects.lens import FAR, Box, Lens, area_of, whole
from inkplane.surface.effects.making import Batch, reach_of, spread_of
from inkplane.surface.effects.ranges import Patch, Range, assembled, digests
from inkplane.surface.effects.studio import TRANSPARENT, Studio

Ground = Callable[[], bytes | Texture]  # what the surface holds: one premultiplied pixel, or all of them

_ALL: Bounds = -4 * FAR, -4 * FAR, 4 * FAR, 4 * FAR
_SMALL = 300  # pixels a side. Such a layer is made whole, so that it can share a sheet and outlast any pan
_SOFT = 2  # pixels of deviation, from which a patch moved by part of a pixel is off by under two levels
_MARGIN = 0.25  # of the view on each side, once a pan has begun


class _Made(NamedTuple):
    """A layer's patches, which are right inside `covered` for a view with this centre."""

    patches: list[Patch]
    center: tuple[float, float]
    covered: Bounds
    is_soft: bool


class _Owner:
    """Stands for a picture's resolved contents with the renderers, for as long as the picture lives."""


class _Kept:
    """What one surface knows of one picture. It holds only the patches of its last draw."""

    def __init__(self) -> None:
        self.surveyed: tuple[object, ...] = ()  # the revision and the unit that the next three are true of
        self.owner = _Owner()
        self.effects: list[Effect] = []
        self.boxes = np.empty((0, 4))  # of each one's ink, and then of each one's stencil
        self.digests: list[int] = []
        self.made: dict[tuple[object, ...], _Made] = {}
        self.last: tuple[int, list[Range | Patch], Contents] | None = None


class Resolver:
    """For one surface."""

    def __init__(self, threads: int) -> None:
        self._threads, self._studio, self._measuring = threads, Studio(threads), Primitives()
        self._kept: weakref.WeakKeyDictionary[object, _Kept] = weakref.WeakKeyDictionary()

    def resolve(self, contents: Contents, placement: Placement, seen: Box, ground: Ground, isolated: bool) -> Contents:
        """Give contents with no effects that look the same in a box of device pixels.

        They are valid as long as these.
        """
        kept = self._kept.get(contents.owner) or self._kept.setdefault(contents.owner, _Kept())
        steps = self._steps(contents, lens := Lens(placement), seen, kept)
        if not (kept.last and kept.last[:2] == (contents.revision, steps) and _are_native(steps)):
            blended = self._blended(contents, lens, seen, steps, ground, isolated)
            kept.last = contents.revision, steps, assembled(contents, blended, kept.owner)
        return kept.last[2]

    def _resolve_sheet(self, contents: Contents, placement: Placement) -> Contents:
        if EFFECT not in contents.shapes:
            return contents
        lens, (width, height), (across, down) = Lens(placement), placement.size, placement.scale
        seen = 0, 0, round(width * across), round(height * down)
        steps = self._blended(contents, lens, seen, self._steps(contents, lens, seen, None), lambda: TRANSPARENT, True)
        return assembled(contents, steps, self._studio)

    def _survey(self, contents: Contents, placement: Placement, kept: _Kept, is_remembered: bool) -> None:
        items = contents.items
        unit = unit_of(placement) if items.style_table["screen"].any() else (1.0, 0.0)
        if kept.surveyed == (contents.revision, unit):
            return
        kept.effects = outermost_effects(items)
        boxes = layer_boxes(contents, unit, self._measuring, PLANE in contents.shapes)
        stencils = items.layers.take([effect.marker + 1 for effect in kept.effects], mode="clip")
        kept.boxes = boxes[np.r_[[effect.layer for effect in kept.effects], stencils].astype(np.intp), :4]
        spans = [(effect.marker, effect.stop) for effect in kept.effects]
        kept.digests = digests(contents, spans) if is_remembered else list(range(len(spans)))
        kept.surveyed = contents.revision, unit

    def _steps(self, contents: Contents, lens: Lens, seen: Box, remembered: _Kept | None) -> list[Range | Patch]:
        kept, placement, items = remembered or _Kept(), lens.placement, contents.items
        self._survey(contents, placement, kept, bool(remembered))
        boxes, count = (lens.over(kept.boxes) + (-2, -2, 2, 2)).tolist(), len(kept.effects)
        is_apart = (items.style_table["blend"] != NORMAL)[items.styles] | (items.shapes == EFFECT)
        apart_before, optics = np.r_[0, is_apart.cumsum()], (placement.view.zoom, placement.view.angle, *placement[2:])
        batch, made, steps, done = Batch(contents, lens), dict[tuple[object, ...], _Made](), list[Range | Patch](), 0
        for effect, ink, stencil, digest in zip(kept.effects, boxes, boxes[count:], kept.digests, strict=False):
            steps += [Range(done, effect.marker)] * (done < effect.marker)
            done, (deviations, offset) = effect.stop, spread_of(effect, lens)
            is_direct = effect.kind == SHADOW and apart_before[effect.first] == apart_before[effect.stop]
            if effect.kind != STENCIL and (
                common(ink, seen) or common(shifted(reach_of(ink, deviations), *offset), seen)
            ):
                old = made.get(key := (digest, optics)) or kept.made.get(key)
                if not (old and _serves(old, lens, seen)):
                    is_soft = min(deviations) >= _SOFT and (is_direct or effect.kind != SHADOW)
                    covered = _to_cover(
                        ink, seen, is_panning=bool(old and _serves(old._replace(covered=_ALL), lens, seen))
                    )
                    old = _Made(
                        batch.add(effect, ink, stencil, covered, is_direct), placement.view.center, covered, is_soft
                    )
                made[key], blend = old, item_blend_of(effect.kind)
                steps += [Patch(effect.marker, *patch[1:-1], blend) for patch in old.patches]
            steps += [Range(effect.first, effect.stop)] * bool(is_direct)
        kept.made = {}  # so that their memory is free for the new ones
        batch.finish(self._studio, self._resolve_sheet, self._threads)
        kept.made = made
        return [*steps, Range(done, len(items.shapes))]

    def _blended(
        self, contents: Contents, lens: Lens, seen: Box, steps: list[Range | Patch], ground: Ground, isolated: bool
    ) -> list[Range | Patch]:
        """The W3C's blends only change the colors of the source, by what lies behind. It is then painted as usual."""
        done: list[Range | Patch] = []
        for step in steps:
            if isinstance(step, Range) or step.blend <= MULTIPLY:
                done.append(step)
            elif shown := common(place := _place_of(step, lens), seen):
                box, behind = whole(shown), assembled(contents, done, self._studio)
                layer = contents.items.layers[step.marker]
                while layer:  # layers around it fade the result, and not what it blends with
                    behind.items.opacities[layer], layer = 1, contents.items.parents[layer]
                memory = self._backdrop(behind, lens, box, ground(), isolated)
                (width, height), stride = (box[2] - box[0], box[3] - box[1]), step.texture.size[0]
                first = step.texture.texels().ctypes.data + 4 * ((box[1] - place[1]) * stride + box[0] - place[0])
                texture = Texture(new_texels(width, height, blank=False), (width, height))
                sources = Pixels(first, stride, width, height), Pixels(memory.ctypes.data, width, width, height)
                mix_all([Mix(*sources, step.blend - BLEND, texture)], self._threads)
                self._studio.give_back(memory)
                done.append(Patch(step.marker, texture, lens.middle_of(box), lens.pose_of(box)))
        return done

    def _backdrop(self, behind: Contents, lens: Lens, box: Box, ground: bytes | Texture, isolated: bool) -> Array:
        parts, memory = [(behind, isolated)], self._studio.borrow(area_of(box))
        if isinstance(ground, Texture):
            parts.insert(0, (_only(ground, lens), False))
        self._studio.draw(
            parts, lens.placement_of(box, 1), box, memory, ground if type(ground) is bytes else TRANSPARENT
        )
        return memory


def _are_native(steps: list[Range | Patch]) -> bool:
    return all(isinstance(step, Range) or step.blend <= MULTIPLY for step in steps)


def _serves(made: _Made, lens: Lens, seen: Box) -> bool:
    center = lens.placement.view.center
    x, y = lens.device_vector(made.center[0] - center[0], made.center[1] - center[1])
    if not (abs(x) + abs(y) < FAR and holds(widened(shifted(made.covered, x, y), 1e-3, 1e-3), seen)):
        return False
    return made.is_soft or abs(x - round(x)) + abs(y - round(y)) < 1e-5


def _to_cover(ink: Bounds, seen: Box, is_panning: bool) -> Bounds:
    if max(ink[2] - ink[0], ink[3] - ink[1]) <= _SMALL:
        return _ALL
    return whole(widened(seen, _MARGIN * (seen[2] - seen[0]), _MARGIN * (seen[3] - seen[1]))) if is_panning else seen


def _place_of(patch: Patch, lens: Lens) -> Box:
    """The device pixels that a sharp patch lies on."""
    (x, y, _, _), (width, height) = lens.over(np.array([patch.middle * 2]))[0].tolist(), patch.texture.size
    left, top = round(x - width / 2), round(y - height / 2)
    return left, top, left + width, top + height


def _only(ground: Texture, lens: Lens) -> Contents:
    """Contents that put a surface's pixels where they were."""
    (holder := Picture()).line((0, 0), (0, 0))
    box = 0, 0, *ground.size
    with builder_of(holder).reading() as contents:
        return assembled(contents, [Patch(0, ground, lens.middle_of(box), lens.pose_of(box))], holder)
