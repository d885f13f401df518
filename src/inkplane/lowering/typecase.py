"""What lowering needs for a picture's text, kept from frame to frame."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.items.columns import HEIGHT, SOURCE, WIDTH, no_items
from inkplane.items.contents import Contents
from inkplane.items.strokes import offsets_of
from inkplane.items.transform import IDENTITY
from inkplane.items.view import Placement
from inkplane.lowering.layout import AS_OUTLINES, FOR_CPU, Lettering, Scope
from inkplane.lowering.masks import MASK_FLOATS, SLOT_FIELDS, SLOTS
from inkplane.records import changed

if TYPE_CHECKING:
    from inkplane.text.faces import ColorGlyph

NO_LETTERING = Lettering(
    no_items(),
    np.empty((0, 4)),
    np.empty((0, 4)),
    np.empty(0, np.int32),
    np.empty((0, 2)),
    np.empty((0, 2), np.int64),
    np.empty(0, np.int64),
    np.empty(0, np.uint8),
    False,
    AS_OUTLINES,
    IDENTITY,
    (0.0, 0.0),
    (0.0, 0.0),
    1.0,
    np.empty((0, SLOT_FIELDS)),
    np.empty(0, np.float32),
    np.zeros(2, np.int64),
)


class Typecase:
    """The glyphs of a picture's labels, gathered into the arrays that lowering reads."""

    def __init__(self, form: int) -> None:
        self.lettering = changed(NO_LETTERING, form=form)
        self._revision, self._unit = -1, (0.0, 0.0)

    def prepare(self, contents: Contents, scope: Scope, placement: Placement | None) -> Lettering:
        """Give the lettering with which to lower these contents.

        Glyphs are gathered again only if they have changed.
        """
        from inkplane.lowering.overlaps import hidden_rows  # only programs with text need HarfBuzz

        if contents.revision != self._revision:
            self._gather(contents)
        if (contents.revision, scope.unit) != (self._revision, self._unit):
            self.lettering = changed(self.lettering, hidden=hidden_rows(contents.items, self.lettering, scope.unit))
        self._revision, self._unit = contents.revision, scope.unit
        if placement:
            self._aim(placement)
        if scope.purpose == FOR_CPU:
            self._make_room()
        return self.lettering

    def _gather(self, contents: Contents) -> None:
        from inkplane.text.glyphs import GLYPHS
        from inkplane.text.labels import Labels

        blocks = [source for source in contents.sources if isinstance(source, Labels)]
        starts = offsets_of([len(block.numbers) for block in blocks]).tolist()
        self.lettering = changed(
            self.lettering,
            outlines=GLYPHS.outlines,
            glyph_boxes=GLYPHS.boxes,
            label_boxes=_joined([block.boxes for block in blocks]),
            numbers=_joined([block.numbers for block in blocks]),
            places=_joined([block.places for block in blocks]),
            spans=_joined([block.spans + start for block, start in zip(blocks, starts, strict=False)]),
            firsts=offsets_of([len(each.spans) if isinstance(each, Labels) else 0 for each in contents.sources]),
            colored=GLYPHS.colored,
        )

    def _aim(self, placement: Placement) -> None:
        x, y, zoom, cos, sin, middle_x, middle_y, across, down = placement.screen()
        cos, sin = cos * zoom, sin * zoom
        device = cos / across, sin / down, -sin / across, cos / down, middle_x / across, middle_y / down
        size, detail = (2 * device[4], 2 * device[5]), min(max(zoom / min(across, down), 1e-300), 1e300)
        self.lettering = changed(self.lettering, device=device, center=(x, y), size=size, detail=detail)

    def _make_room(self) -> None:
        """Masks stay until half of their room is taken. Then all go, and those in use are made again."""
        floats, count = self.lettering.used.tolist()
        if not len(self.lettering.masks):
            room = {"slots": np.zeros((SLOTS, SLOT_FIELDS)), "masks": np.empty(MASK_FLOATS, np.float32)}
            self.lettering = changed(self.lettering, used=np.zeros(2, np.int64), **room)
        elif floats > MASK_FLOATS // 2 or count > SLOTS // 2:
            self.lettering.slots.fill(0)
            self.lettering.used.fill(0)


def color_glyphs(sprites: Array, first_source: int, detail: float) -> list[tuple["ColorGlyph", float]]:
    """Give the sources of the rows that lowering added, each with its smallest texel. The rows then count in those."""
    from inkplane.text.glyphs import GLYPHS

    numbers, which = np.unique(sprites[:, SOURCE], return_inverse=True)
    sizes, sources = np.sqrt(np.abs(sprites[:, WIDTH] * sprites[:, HEIGHT])), []
    for index, number in enumerate(numbers.tolist()):
        image, own = GLYPHS.glyphs[int(number)].image, sizes[which == index]
        assert image
        image = image.fit_for(float(own.max()) * detail * image.em / math.sqrt(math.prod(image.size)))
        sources.append((image, float(own.min()) / max(image.size)))
    sprites[:, SOURCE] = first_source + which
    return sources


def _joined(arrays: list[Any]) -> Array:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)
