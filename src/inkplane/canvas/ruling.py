"""Ruled, squared and dotted paper, on a page or without end."""

import math
from typing import Any, NamedTuple

import numpy as np

from inkplane.picture.arguments import Array, Bounds, choice, positive
from inkplane.picture.color import Rgba, one_color
from inkplane.picture.picture import Picture

SPACINGS = {"lines": 32.0, "grid": 24.0, "dots": 24.0}  # canvas units
_FAINTEST, _CLEAR = 4, 10  # pixels between rules, at which they vanish and at which they show in full


class Rules(NamedTuple):
    """How a page's ruling differs from the usual."""

    spacing: float | None = None
    width: float | None = None
    color: Rgba | None = None

    @classmethod
    def parse(cls, spacing: Any = None, width: Any = None, color: Any = None) -> "Rules":
        return cls(
            spacing and positive(spacing, "spacing"), width and positive(width, "width"), color and one_color(color)
        )


def check_ruling(ruling: Any) -> str | None:
    return None if ruling is None else choice(ruling, "ruling", SPACINGS)


def add_ruling(
    picture: Picture, ruling: str, rules: Rules | None, frame: Bounds | None, paper: Rgba, box: Bounds, zoom: float
) -> None:
    """What lies in `box` of a page's ruling, or with no frame of the endless one. It fades where it is too fine."""
    spacing, width, color = rules or Rules()
    spacing = spacing or SPACINGS[ruling]
    strength = min((spacing * zoom - _FAINTEST) / (_CLEAR - _FAINTEST), 1)
    if strength <= 0 or not math.isfinite(sum(box)):
        return
    *rgb, alpha = color or ((0.25, 0.45, 0.75, 0.35) if sum(paper[:3]) > 1.5 else (0.7, 0.8, 1, 0.2))
    ink, width = (*rgb, alpha * strength), width or (2.5 if ruling == "dots" else 1)
    around = np.add(box, (-width, -width, width, width))
    left, top, right, bottom = around if frame is None else around.clip(frame[:2] * 2, frame[2:] * 2)
    x, y = frame[:2] if frame else (0, 0)
    xs, ys = _places(x, spacing, left, right), _places(y, spacing, top, bottom)
    if ruling == "dots":
        picture.discs(np.stack(np.meshgrid(xs, ys), -1).reshape(-1, 2), radius=width / 2, color=ink)
        return
    boxes = [np.c_[np.full_like(ys, left), ys - width / 2, np.full_like(ys, right), ys + width / 2]]
    if ruling == "grid":
        boxes.append(np.c_[xs - width / 2, np.full_like(xs, top), xs + width / 2, np.full_like(xs, bottom)])
    picture.rects(np.concatenate(boxes), color=ink)


def _places(origin: float, spacing: float, low: float, high: float) -> Array:
    """Strictly between the two."""
    first = np.floor((low - origin) / spacing) + 1
    return origin + spacing * (first + np.arange(max(np.ceil((high - origin) / spacing) - first, 0)))
