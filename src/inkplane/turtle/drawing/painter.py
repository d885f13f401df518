"""Frames of a drawing. Calm sheets are baked into pixels, so that a frame costs only what has changed."""

from itertools import groupby

import numpy as np

from inkplane.inputs.color import Rgba
from inkplane.items.tiles import TILE, Tiles, all_tiles
from inkplane.items.view import View
from inkplane.picture.picture import Picture
from inkplane.surface.access import middle_of, redraw_tiles, shape_of
from inkplane.surface.surface import Surface
from inkplane.turtle.drawing.damage import EVERYTHING, Damage
from inkplane.turtle.drawing.items import Placing, add_marks
from inkplane.turtle.drawing.marks import Drawing
from inkplane.turtle.drawing.sheets import Sheet, Sheets

_MOST_BAKED = 3  # surfaces; each costs a frame one blend of the whole window


class Painter:
    """Keeps a surface up to date with a scene, redrawing only what has changed."""

    def __init__(self, drawing: Drawing, size: tuple[int, int], scale: float, placing: Placing) -> None:
        self.setting = drawing, size, scale, placing
        self.surface, self._picture = Surface(*size, scale=scale), Picture()
        self._sheets, self._scale, self._placing = Sheets(drawing), scale, placing
        self._drawing, self.damage = drawing, Damage(drawing, placing)
        self._background: Rgba | None = None

    def paint(self, background: Rgba) -> Tiles | None:
        """Bring the surface up to date. Gives the tiles that it has drawn again, or None for all."""
        changed = self._drawing.take_changes()
        box = self.damage.take(changed) or (0, 0, 0, 0)
        if background != self._background:
            box, self._background = EVERYTHING, background
        self._sheets.follow(changed)
        self._picture.clear()
        runs = [(calm, list(sheets)) for calm, sheets in groupby(self._sheets.all, self._sheets.is_calm)]
        calm_runs = sorted(
            (run for calm, run in runs if calm and any(sheet.weight for sheet in run)),
            key=lambda run: -sum(sheet.weight for sheet in run),
        )
        for _, run in runs:
            if run in calm_runs[:_MOST_BAKED]:
                baked = self._baked(run)
                self._picture.sprites(baked, [middle_of(baked)])
                continue
            add_marks(self._picture, [mark for sheet in run for mark in sheet.marks], self._placing)
            for sheet in run:
                sheet.baked = None
        whole, edges = all_tiles(*shape_of(self.surface)[1::-1]), np.multiply(box, self._scale / TILE) + (0, 0, 1, 1)
        tiles = Tiles(*edges.clip(0, whole[2:] * 2).astype(int).tolist())
        if tiles.left < tiles.right and tiles.top < tiles.bottom:
            redraw_tiles(self.surface, tiles, background, self._picture, View(np.divide(self.surface.size, 2)))
        self._sheets.join_baked()
        return None if tiles == whole else tiles

    def _baked(self, run: list[Sheet]) -> Surface:
        surface = run[0].baked or Surface(*self.surface.size, scale=self._scale)
        pictures = []
        for sheet in run:
            if sheet.picture is None:
                sheet.picture = Picture()
                add_marks(sheet.picture, sheet.marks, self._placing)
            if sheet.baked is not surface:
                pictures.append(sheet.picture)
                sheet.baked = surface
        if pictures:
            surface.draw(pictures)
        return surface
