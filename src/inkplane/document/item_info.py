"""`Document.item`: one item of any kind, as plain values."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from inkplane.document.kinds.image import Photo
from inkplane.document.model.history import History
from inkplane.document.model.records import ERASES, HAS_OPACITIES, HAS_TIMES, KIND_NAMES, kinds_of, points_of
from inkplane.inputs.arguments import Array, Bounds
from inkplane.inputs.color import Rgba


@dataclass(frozen=True, eq=False)
class Item:
    """A copy, as it is now. What its kind does not have is None."""

    id: int
    kind: str  # "stroke", "fill", "text" or "image"
    bounds: Bounds | None
    color: Rgba  # an image's is its mean
    points: Array  # a stroke's; a fill's rings; the corners of a text's ink or of an image
    blend: str = "normal"

    widths: Array | None = None
    erase: bool | None = None
    opacities: Array | None = None
    times: Array | None = None
    softness: float | None = None
    dash: tuple[float, ...] | None = None
    cap: str | None = None

    rule: str | None = None

    text: str | None = None
    position: tuple[float, float] | None = None
    size: float | None = None
    angle: float | None = None
    font: str | None = None
    bold: bool | None = None
    italic: bool | None = None
    align: str | None = None
    valign: str | None = None
    wrap: float | None = None
    halo: Rgba | None = None
    link: str | None = None
    leading: float | None = None
    halo_width: float | None = None
    offset: tuple[float, float] | None = None
    language: str | None = None
    formula: bool | None = None  # then `text` is its LaTeX

    data: bytes | None = None  # an image's file


def item_at(history: History, row: int) -> Item:
    """Give the public description of the item in a row of the table, as it is now."""
    rows = np.array([row], np.int64)
    records, samples, extras, _, (look,) = history.table.copies(rows)
    kind, flags, count = KIND_NAMES[kinds_of(records)[0]], int(records["flags"][0]), len(samples)
    facts: dict[str, Any] = {"data": history.assets.read(look.asset)} if isinstance(look, Photo) else look._asdict()
    if kind == "stroke":
        facts |= {"widths": samples["width"].copy(), "erase": bool(flags & ERASES)}
        facts["opacities"] = extras[:count] if flags & HAS_OPACITIES else None
        facts["times"] = extras[len(extras) - count :] if flags & HAS_TIMES else None
    color, points = tuple(records["color"][0].tolist()), points_of(samples).copy()
    return Item(int(records["id"][0]), kind, history.table.box_around(rows), color, points, **facts)
