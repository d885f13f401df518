"""Stroke items, from a caller's arguments into a picture."""

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.items.columns import STROKE, Counts
from inkplane.items.style import CURVED, ERASES, GRADIENT, SHADED, TINTED, TINTS, Style, with_traits
from inkplane.picture.rows.batch import Batch
from inkplane.picture.rows.item_list import ItemList
from inkplane.picture.rows.paint import Paint


def add_strokes(items: ItemList, batch: Batch, paint: Paint, style: Style, marks: Array | None) -> None:
    """Append a batch as strokes.

    `marks` spreads over the points, and where it is negative it takes the place of their radii.
    """
    erases = bool(batch.erase.any())
    traits = CURVED * (marks is not None) | SHADED * (paint.kind == GRADIENT) | TINTED * (paint.kind == TINTS)
    erasing, style = with_traits(style, traits | ERASES * erases), with_traits(style, traits)
    check_one_width(batch, style)
    with items.lock:
        pen = items.style_index(style)
        eraser = items.style_index(erasing)
        with items.adding(paint.counts(Counts(batch.point_count, batch.stroke_count)), STROKE) as rows:
            batch.copy_to(rows.points, rows.radii, rows.offsets, rows.colors, rows.styles)
            if batch.width_name == "width":
                rows.radii[:] *= 0.5
            if (pen, eraser - pen) != (0, erases):
                rows.styles[:] *= eraser - pen
                rows.styles[:] += pen
            if marks is not None:
                np.copyto(rows.radii.reshape(batch.shape), marks, where=marks < 0)
            paint.write(rows, items, rows.paints, batch.shape)


def check_one_width(batch: Batch, style: Style) -> None:
    """Raise ValueError if widths change along a stroke whose style needs one."""
    if batch.widths.shape in ((), (1,), (batch.stroke_count,)) and not batch.widths.shape == batch.shape != (1,):
        return
    if style.curved and batch.widths.shape != (batch.stroke_count, 1):
        raise ValueError("width must be one for each path or curve, not one for each point")
    if style.outlined and batch.widths.size:
        widths = batch.widths
        if batch.offsets is not None:
            starts = batch.offsets[:-1][batch.offsets[:-1] < len(widths)].astype(np.int64).clip(0)
            varies = np.fmax.reduceat(widths, starts) > np.fmin.reduceat(widths, starts)
        else:
            varies = np.fmax.reduce(widths, axis=-1) > np.fmin.reduce(widths, axis=-1)
        if varies.any():
            raise ValueError("width must be one for each stroke, unless caps and joins are round")
