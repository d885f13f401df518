"""Text items, from a caller's arguments into a picture."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from inkplane.inputs.arguments import check_no_infinity, choice, coordinates, flag, one_or_each, positive
from inkplane.inputs.color import Colors, color_table, copy_colors
from inkplane.items.columns import COS, HALO, HALO_RADIUS, HEIGHT, LABEL, SIN, SOURCE, SPARING, TEXT, WIDTH, Counts
from inkplane.items.growable import count_into
from inkplane.items.style import Style
from inkplane.picture.rows.item_list import ItemList
from inkplane.text.font import font_of
from inkplane.text.labels import Labels, Setting

ALIGNS = {"left": 0.0, "center": 0.5, "right": 1.0}
_VALIGNS = {"baseline": None, "top": 0.0, "middle": 0.5, "bottom": 1.0}
_LARGEST = 1e200


class Texts(NamedTuple):
    """As a caller gives them: see `Picture.texts`."""

    strings: Iterable[str]
    positions: ArrayLike
    size: ArrayLike
    color: Colors
    font: Any
    align: str
    valign: str
    angle: ArrayLike
    wrap: float | None
    halo: Colors | None
    hide_overlaps: bool


def setting_of(font: Any, align: str, valign: str) -> Setting:
    """A `Setting` from the user's arguments, which it checks."""
    return Setting(font_of(font), ALIGNS[choice(align, "align", ALIGNS)], _VALIGNS[choice(valign, "valign", _VALIGNS)])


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
    colors, halos = (
        color_table(texts.color, count),
        None if texts.halo is None else color_table(texts.halo, count, "halo"),
    )
    setting, sparing = setting_of(texts.font, texts.align, texts.valign), flag(texts.hide_overlaps, "hide_overlaps")
    with np.errstate(all="ignore"):
        wraps = None if texts.wrap is None else (positive(texts.wrap, "wrap") / (sizes + np.zeros(count))).tolist()
    if not count:
        return
    labels, radians = Labels(strings, setting, wraps), np.radians(np.fmod(angles.astype(float), 360))
    with items.adding(Counts(*[each * count] * 3), TEXT, style=style) as rows:
        rows.points.reshape(count, each, 2)[:], rows.radii[:], rows.sprites[:] = positions[:, None], 0, 0
        check_no_infinity(rows.points, "positions")
        copy_colors(colors, rows.colors[each - 1 :: each], "color")
        if halos is not None:
            copy_colors(halos, rows.colors[::2], "halo")
            rows.sprites[::2, HALO] = HALO_RADIUS
        for table in rows.sprites.reshape(count, each, -1).swapaxes(0, 1):
            table[:, COS], table[:, SIN], table[:, WIDTH], table[:, HEIGHT] = (
                np.cos(radians),
                np.sin(radians),
                sizes,
                sizes,
            )
            table[:, SOURCE], table[:, SPARING] = items.source_index(labels, np.inf), sparing
            count_into(table[:, LABEL], 0, 1)
        count_into(rows.offsets, items.counts.points, 1)
        count_into(rows.details, items.counts.sprites, 1)


def _strings_of(strings: Any) -> list[str]:
    if isinstance(strings, str) or not isinstance(strings, Iterable):
        raise TypeError(f"strings must be a list of str, not {type(strings).__name__}")
    listed = strings.tolist() if isinstance(strings, np.ndarray) else list(strings)
    for kind in set(map(type, listed)):
        if not issubclass(kind, str):
            raise TypeError(f"text must be a str, not {kind.__name__}")
    return listed
