"""Text items, from a caller's arguments into a picture."""

from collections.abc import Iterable
from contextlib import ExitStack
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from inkplane.inputs.arguments import (
    Array,
    check_no_infinity,
    choice,
    coordinates,
    flag,
    numbers,
    one_or_each,
    positive,
)
from inkplane.inputs.color import Colors, color_table, copy_colors
from inkplane.items.columns import (
    COS,
    FARTHEST_EM,
    HALO,
    HALO_RADIUS,
    HEIGHT,
    LABEL,
    SIN,
    SOURCE,
    SPARING,
    TEXT,
    WIDTH,
    Counts,
)
from inkplane.items.growable import count_into
from inkplane.items.style import Style
from inkplane.picture.rows.item_list import ItemList
from inkplane.picture.rows.paint import Ink, paint_of
from inkplane.text.font import font_of, typeface_of
from inkplane.text.labels import Labels, Setting

ALIGNS = {"left": 0.0, "center": 0.5, "right": 1.0}
VALIGNS = {"baseline": None, "top": 0.0, "middle": 0.5, "bottom": 1.0}
_LARGEST = 1e200


class Texts(NamedTuple):
    """As a caller gives them: see `Picture.texts`."""

    strings: Iterable[str]
    positions: ArrayLike
    size: ArrayLike
    color: Ink
    font: Any
    align: str
    valign: str
    angle: ArrayLike
    wrap: float | None
    halo: Colors | None
    hide_overlaps: bool
    halo_width: ArrayLike | None = None
    offset: ArrayLike = (0, 0)
    language: str | None = None


def setting_of(font: Any, align: str, valign: str, language: str | None = None) -> Setting:
    """Give a `Setting` from the user's arguments, which it checks."""
    shares = ALIGNS[choice(align, "align", ALIGNS)], VALIGNS[choice(valign, "valign", VALIGNS)]
    return Setting(typeface_of(font_of(font), language), *shares)


def add_texts(items: ItemList, texts: Texts, style: Style) -> None:
    """Check the texts, shape them, and append an item for each label and each halo."""
    strings, positions = _strings_of(texts.strings), coordinates(texts.positions, "positions", "N")
    count, each = len(strings), 1 if texts.halo is None else 2
    if len(positions) != count:
        raise ValueError(f"positions must have one for each of the {count} strings, not {len(positions)}")
    sizes, angles = one_or_each(texts.size, "size", count), one_or_each(texts.angle, "angle", count)
    if not ((sizes >= 0) & (sizes < np.float64(_LARGEST))).all():
        raise ValueError("size must be from 0 to 1e200")
    if not np.isfinite(angles).all():
        raise ValueError("angle must be finite")
    colors, paint = paint_of(texts.color, count)
    halos = None if texts.halo is None else color_table(texts.halo, count, "halo")
    setting = setting_of(texts.font, texts.align, texts.valign, texts.language)
    sparing, ems = flag(texts.hide_overlaps, "hide_overlaps"), np.maximum(sizes + np.zeros(count), 1e-300)
    with np.errstate(all="ignore"):
        wraps = None if texts.wrap is None else positive(texts.wrap, "wrap") / ems
        shifts, rims = _shifts_of(texts.offset, ems), _rims_of(texts.halo_width, ems)
    if not count:
        return
    labels, radians = Labels(strings, setting, wraps, shifts), np.radians(np.fmod(angles.astype(float), 360))
    with items.lock, ExitStack() as stack:
        halo_style, added = (
            items.style_index(style),
            paint.counts(Counts(each * count, each * count, labels=each * count)),
        )
        rows = stack.enter_context(items.adding(added, TEXT, style=style._replace(paint=paint.kind)))
        paint.write(rows, items, rows.paints[each - 1 :: each])
        rows.points.reshape(count, each, 2)[:], rows.radii[:], rows.labels[:] = positions[:, None], 0, 0
        check_no_infinity(rows.points, "positions")
        copy_colors(colors, rows.colors[each - 1 :: each], "color")
        if halos is not None:
            copy_colors(halos, rows.colors[::2], "halo")
            rows.styles[::2] = halo_style
            rows.labels[::2, HALO] = np.maximum(rims, 1e-9)  # with none at all it would be taken for the letters
            rows.colors[::2, 3] *= rims > 0
        for table in rows.labels.reshape(count, each, -1).swapaxes(0, 1):
            table[:, COS], table[:, SIN], table[:, WIDTH], table[:, HEIGHT] = (
                np.cos(radians),
                np.sin(radians),
                sizes,
                sizes,
            )
            table[:, SOURCE], table[:, SPARING] = items.source_index(labels, np.inf), sparing
            count_into(table[:, LABEL], 0, 1)
        count_into(rows.offsets, items.counts.points, 1)
        count_into(rows.details, items.counts.labels, 1)


def _shifts_of(offset: Any, ems: Array) -> Array:
    """In ems; none if they are all 0."""
    offsets = numbers(offset, "offset")
    if offsets.shape not in ((2,), (1, 2), (len(ems), 2)) or not np.isfinite(offsets).all():
        raise ValueError(f"offset must be one finite (x, y), or one for each of the {len(ems)} labels")
    return np.clip(offsets / ems[:, None], -FARTHEST_EM, FARTHEST_EM) if offsets.any() else np.empty((0, 2))


def _rims_of(halo_width: Any, ems: Array) -> Any:
    if halo_width is None:
        return HALO_RADIUS
    widths = one_or_each(halo_width, "halo_width", len(ems))
    if not (np.isfinite(widths) & (widths >= 0)).all():
        raise ValueError("halo_width must be finite, and not negative")
    return np.minimum(widths / ems, FARTHEST_EM)


def _strings_of(strings: Any) -> list[str]:
    if isinstance(strings, str) or not isinstance(strings, Iterable):
        raise TypeError(f"strings must be a list of str, not {type(strings).__name__}")
    listed = strings.tolist() if isinstance(strings, np.ndarray) else list(strings)
    for kind in set(map(type, listed)):
        if not issubclass(kind, str):
            raise TypeError(f"text must be a str, not {kind.__name__}")
    return listed
