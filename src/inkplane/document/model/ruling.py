"""Ruled, squared and dotted paper, on a page or without end."""

import math
from typing import Any, NamedTuple

import numpy as np

from inkplane.errors import InkplaneError
from inkplane.inputs.arguments import Array, Bounds, choice, counting_number, flag, number, positive
from inkplane.inputs.color import Rgba, one_color, rgb
from inkplane.picture.picture import Picture

SPACINGS = {"lines": 32.0, "grid": 24.0, "dots": 24.0}  # canvas units
_POINT = 96 / 72
_FAINTEST, _CLEAR = 4, 10  # pixels between rules, at which they vanish and at which they show in full
_MOST_MARKS = 2**24


class Rules(NamedTuple):
    """How a page's ruling differs from the usual. Lengths are in canvas units."""

    spacing: float | None = None
    width: float | None = None
    color: Rgba | None = None
    margin: float | None = None  # around "graph"; or the place of the upright of "lined", from the right if negative
    margin_color: Rgba | None = None  # of that upright
    whole_squares: bool | None = None  # "graph" ends at its outermost rules
    bold_every: int | None = None  # of the rules of "graph"
    bold_width: float | None = None

    @classmethod
    def parse(cls, spacing: Any = None, width: Any = None, color: Any = None, **others: Any) -> "Rules":
        """Make rules from given values, which it checks. None leaves one at its default."""
        given = cls(spacing, width, color, **others)._asdict()
        return cls(**{name: _CHECKS[name](value, name) for name, value in given.items() if value is not None})


_CHECKS: dict[str, Any] = {
    "spacing": positive,
    "width": positive,
    "color": one_color,
    "margin": number,
    "margin_color": one_color,
    "whole_squares": flag,
    "bold_every": counting_number,
    "bold_width": positive,
}


class _Usual(NamedTuple):
    spacing: float
    width: float
    on_light: Rgba
    on_dark: Rgba


_FAINT, _GRAY = ((0.25, 0.45, 0.75, 0.35), (0.7, 0.8, 1, 0.2)), (rgb(189, 189, 189), rgb(67, 67, 67))
_NOTE_PAPER = _Usual(24 * _POINT, _POINT / 2, rgb(64, 160, 255), _GRAY[1])
_USUAL = {name: _Usual(spacing, 2.5 if name == "dots" else 1, *_FAINT) for name, spacing in SPACINGS.items()} | {
    # These are laid out by a page's edges, with the names and measures of Xournal++.
    "ruled": _NOTE_PAPER,
    "lined": _NOTE_PAPER,
    "staves": _Usual(60 * _POINT, _POINT / 2, rgb(0, 0, 0), rgb(255, 255, 255)),
    "graph": _Usual(14.17 * _POINT, _POINT / 2, *_GRAY),
    "dotted": _Usual(14.17 * _POINT, 1.5 * _POINT, *_GRAY),
    "isodotted": _Usual(14.17 * _POINT, 1.5 * _POINT, *_GRAY),
    "isograph": _Usual(14.17 * _POINT, _POINT, *_GRAY),
}
PAGE_RULINGS = tuple(_USUAL)
_HEADER, _FOOTER, _STAFF_MARGIN, _STAFF_STEP = 80 * _POINT, 20 * _POINT, 50 * _POINT, 5 * _POINT
_BELOW_HEADER = np.nan, _HEADER


def check_ruling(ruling: Any) -> str | None:
    """Give back None or a ruling that the endless paper can have, or raise ValueError."""
    return None if ruling is None else choice(ruling, "ruling", SPACINGS)


def check_page_ruling(ruling: Any) -> str | None:
    """Give back None or a ruling that a page can have, or raise ValueError."""
    return None if ruling is None else choice(ruling, "ruling", _USUAL)


def is_light(paper: Rgba) -> bool:
    """Does dark ink show on this color better than pale ink?"""
    return sum(paper[:3]) > 1.5


def rules_in_full(ruling: str, rules: Rules | None, paper: Rgba) -> tuple[float, float, Rgba]:
    """Give the spacing, width and color that it has on this paper."""
    own, usual = rules or Rules(), _USUAL[ruling]
    color = own.color or (usual.on_light if is_light(paper) else usual.on_dark)
    return own.spacing or usual.spacing, own.width or usual.width, color


def nearest_rules_of(ruling: str | None, rules: Rules | None, frame: Bounds, point: Array) -> Array:
    """Give the x and the y of the upright and the level rule nearest to a point; NaN where there is no even row of
    them.
    """
    if ruling is None or ruling in ("staves", "isodotted", "isograph"):
        return np.full(2, np.nan)
    spacing = (rules and rules.spacing) or _USUAL[ruling].spacing
    origin = np.add(frame[:2], {"lines": (np.nan, 0), "ruled": _BELOW_HEADER, "lined": _BELOW_HEADER}.get(ruling, 0))
    return origin + np.round((point - origin) / spacing) * spacing


def add_ruling(
    picture: Picture, ruling: str, rules: Rules | None, frame: Bounds | None, paper: Rgba, box: Bounds, zoom: float
) -> None:
    """Draw what lies in `box` of a page's ruling, or with no frame of the endless one.

    It fades where it is too fine.
    """
    spacing, width, color = rules_in_full(ruling, rules, paper)
    strength = min((spacing * zoom - _FAINTEST) / (_CLEAR - _FAINTEST), 1)
    if strength <= 0 or not math.isfinite(sum(box)):
        return
    rules, width = rules or Rules(), min(width, spacing)
    reach = min(max(width, rules.bold_width or 2 * _POINT), spacing)
    around = np.add(box, (-reach, -reach, reach, reach))
    seen = around if frame is None else around.clip(frame[:2] * 2, frame[2:] * 2)
    pen = _Pen(picture, tuple(seen.tolist()), spacing, width, (*color[:3], color[3] * strength))
    if frame is None or ruling in SPACINGS or ruling == "dotted":
        _add_even(pen, ruling, frame[:2] if frame else (0, 0))
    elif ruling == "graph":
        _add_graph(pen, frame, rules)
    elif ruling == "staves":
        _add_staves(pen, frame)
    elif ruling in ("ruled", "lined"):
        count = (frame[3] - frame[1] - _HEADER - _FOOTER) // (spacing + width)
        pen.rules(frame, ys=pen.places(1, frame[1] + _HEADER, spacing, 0, count - 1))
        if ruling == "lined":
            margin = 72 * _POINT if rules.margin is None else rules.margin
            *ink, alpha = rules.margin_color or (rgb(255, 0, 128) if is_light(paper) else rgb(34, 0, 128))
            pen._replace(color=(*ink, alpha * strength)).rules(frame, xs=np.array([frame[2 * (margin < 0)] + margin]))
    else:
        _add_isometric(pen, frame, ruling == "isodotted")


_NONE = np.empty(0)


class _Pen(NamedTuple):
    picture: Picture
    seen: Bounds
    spacing: float
    width: float
    color: Any

    def numbers(self, axis: int, origin: float, step: float, least: float = -np.inf, most: float = np.inf) -> Array:
        """Give the numbers of the steps from an origin that lie strictly within what is seen."""
        first = max(np.floor((self.seen[axis] - origin) / step) + 1, least)
        last = min(np.ceil((self.seen[axis + 2] - origin) / step) - 1, most)
        return _from_to(first, last)

    def places(self, axis: int, origin: float, step: float, least: float = -np.inf, most: float = np.inf) -> Array:
        return origin + step * self.numbers(axis, origin, step, least, most)

    def rules(self, box: Bounds, xs: Array = _NONE, ys: Array = _NONE) -> None:
        """Draw upright and level rules across a box."""
        (left, top, right, bottom), half = box, self.width / 2
        level = np.c_[np.full_like(ys, left), ys - half, np.full_like(ys, right), ys + half]
        upright = np.c_[xs - half, np.full_like(xs, top), xs + half, np.full_like(xs, bottom)]
        boxes = np.concatenate([level, upright]).clip(self.seen[:2] * 2, self.seen[2:] * 2)
        self.picture.rects(boxes[(boxes[:, :2] < boxes[:, 2:]).all(axis=1)], color=self.color)

    def dots(self, xs: Array, ys: Array) -> None:
        _check_count(len(xs) * len(ys))
        self.picture.discs(np.stack(np.meshgrid(xs, ys), -1).reshape(-1, 2), radius=self.width / 2, color=self.color)


def _add_even(pen: _Pen, ruling: str, origin: tuple[float, float]) -> None:
    xs, ys = (pen.places(axis, origin[axis], pen.spacing) for axis in range(2))
    if ruling in ("dots", "dotted"):
        pen.dots(xs, ys)
    else:
        pen.rules(pen.seen, xs if ruling == "grid" else _NONE, ys)


def _add_graph(pen: _Pen, frame: Bounds, rules: Rules) -> None:
    origin, margin, step = np.array(frame[:2]), max(rules.margin or 0, 0), pen.spacing
    low, high = np.full(2, margin), frame[2:] - origin - margin
    first, last = np.ceil(low / step), np.floor(high / step)
    if margin and rules.whole_squares:
        low, high = first * step - pen.width / 2, last * step + pen.width / 2
    box = tuple(np.r_[origin + low, origin + high].tolist())
    across, down = (pen.numbers(axis, origin[axis], step, first[axis], last[axis]) for axis in range(2))
    pen.rules(box, origin[0] + step * across, origin[1] + step * down)
    if every := rules.bold_every:
        bold = pen._replace(width=min(rules.bold_width or 1.5 * _POINT, step))
        bold.rules(box, origin[0] + step * across[across % every == 0], origin[1] + step * down[down % every == 0])


def _add_staves(pen: _Pen, frame: Bounds) -> None:
    left, top, right = frame[0] + _STAFF_MARGIN, frame[1] + _HEADER, frame[2] - _STAFF_MARGIN
    height, step, half = 4 * _STAFF_STEP, pen.spacing + 5 * pen.width, pen.width / 2
    count = (frame[3] - top - _FOOTER + pen.spacing - height) // step
    tops = top + step * pen._replace(seen=(0, pen.seen[1] - height, 0, pen.seen[3])).numbers(1, top, step, 0, count - 1)
    if left < right:
        pen.rules((left, 0, right, 0), ys=(tops[:, None] + _STAFF_STEP * np.arange(5)).ravel())
        for x in (left, right):
            bars = np.array([x - half, -half, x + half, height + half]) + np.outer(tops, [0, 1, 0, 1])
            pen.picture.rects(bars, color=pen.color)


def _add_isometric(pen: _Pen, frame: Bounds, as_dots: bool) -> None:
    """Triangles in the middle of the page. Their corners lie where a column's number plus a row's is odd."""
    steps, size = pen.spacing * np.array([math.sqrt(3) / 2, 1 / 2]), np.subtract(frame[2:], frame[:2])
    counts = (size - 2 * pen.spacing) // steps
    if counts.min() < 0:
        return
    origin = frame[:2] + (size - counts * steps) / 2
    columns, rows = (pen.numbers(axis, origin[axis], steps[axis], 0, counts[axis]) for axis in range(2))
    xs, ys = origin[0] + steps[0] * columns, origin[1] + steps[1] * rows
    if as_dots:
        for parity in range(2):
            pen.dots(xs[columns % 2 == parity], ys[rows % 2 != parity])
        return
    box = tuple(np.r_[origin, origin + counts * steps].tolist())
    pen.rules(box, xs, np.array(box[1::2]))
    left, top, right, bottom = (np.reshape(pen.seen, (2, 2)) - origin).ravel() / np.tile(steps, 2)
    for slope, low, high in ((1, top - right, bottom - left), (-1, top + left, bottom + right)):
        starts = 2 * _from_to(low // 2 - 1, high // 2 + 1) + 1  # each diagonal's row in column 0
        ends = np.sort(slope * (np.array([0, counts[1]]) - starts[:, None])).clip(0, counts[0])  # its columns
        lines = origin + steps * np.stack([ends, starts[:, None] + slope * ends], -1)
        pen.picture.strokes(lines[ends[:, 0] < ends[:, 1]], width=pen.width, color=pen.color)


def _from_to(first: float, last: float) -> Array:
    _check_count(last - first)
    return first + np.arange(max(last - first + 1, 0))


def _check_count(marks: float) -> None:
    if marks > _MOST_MARKS:
        raise InkplaneError(f"the ruling has over {_MOST_MARKS:,} marks in this view; take a smaller region or scale")
