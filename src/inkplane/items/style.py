"""How an item is drawn, apart from its shape and its color. Many items share one style."""

import functools
from typing import Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from inkplane.inputs.arguments import choice, flag, number, numbers
from inkplane.records import changed

NORMAL, ERASE, ADD, MULTIPLY = range(4)  # blends
ROUND, BUTT, SQUARE = range(3)  # caps
MITER, BEVEL = 1, 2  # joins, which may be ROUND too
FLAT, TINTS, GRADIENT = range(3)  # paints: an item's color alone, or times a color for each point, or times a gradient
CURVED, SHADED, TINTED, ERASES, BY_EVENODD, AS_EDGE = 1, 2, 4, 8, 16, 32  # traits: what other arguments say of a style

CAPS, JOINS = ("round", "butt", "square"), ("round", "miter", "bevel")
_BLENDS = {"normal": NORMAL, "add": ADD, "multiply": MULTIPLY}
_MOST_DASHES, _LONGEST_DASH, _MOST_SOFTNESS = 1024, 1e200, 4


class Style(NamedTuple):
    """How an item is drawn, apart from its geometry and color. Items that are alike share one."""

    blend: int = NORMAL
    paint: int = FLAT
    evenodd: bool = False  # a fill's rule, if not non-zero
    curved: bool = False  # some of its points are control points (see lowering/curves.py)
    seam: int = 0  # for seamless fills, a number that only those of one call share
    screen: bool = False  # its sizes are in the surface's units, and it stays upright
    cap: int = ROUND
    join: int = ROUND
    miter_limit: float = 4.0
    closed: bool = False
    softness: float = 0.0
    as_in_scratch: bool = False  # its smallest dots are as heavy as the coverage formula makes them
    is_edge: bool = False  # it runs around an earlier fill, with which it counts as one item
    is_formula: bool = False  # its shapes are words
    dash: tuple[float, ...] = ()  # lengths on and off, an even number of them
    dash_offset: float = 0.0

    @property
    def outlined(self) -> bool:
        """Is a stroke in this style drawn by filling its outline?"""
        return self.cap != ROUND or self.join != ROUND

    def row(self, first_dash: int) -> tuple[object, ...]:
        """Give the style as a record of STYLE, whose dash lengths start at `first_dash` in the items' `numbers`."""
        lowered = bool(self.dash) or self.curved or self.screen or self.outlined or self.closed
        simple = self.blend <= ERASE and self.paint == FLAT and not self.softness
        flags = self.blend, self.paint, self.evenodd, self.seam != 0, self.screen, self.cap, self.join, self.closed
        numbers = self.dash_offset, self.miter_limit, self.softness
        return *flags, lowered, simple, len(self.dash), first_dash, *numbers, self.as_in_scratch

    def grown(self, factor: float) -> "Style":
        """Give the style with its dashes and their offset times `factor`. Dashes in screen units stay as they are."""
        if not self.dash or self.screen or factor == 1:
            return self
        dash = tuple([length * factor for length in self.dash])
        return tuple.__new__(Style, (*self[:-2], dash, self.dash_offset * factor))


STYLE = np.dtype(
    [
        ("blend", "u1"),
        ("paint", "u1"),
        ("evenodd", "?"),
        ("seamless", "?"),
        ("screen", "?"),
        ("cap", "u1"),
        ("join", "u1"),
        ("closed", "?"),
        ("lowered", "?"),  # no renderer knows it as it is
        ("simple", "?"),  # one color, hard edges, and painted over or erasing
        ("dashes", "i2"),
        ("first_dash", "i4"),  # in the items' `numbers`
        ("dash_offset", "f8"),
        ("miter_limit", "f4"),
        ("softness", "f4"),
        ("as_in_scratch", "?"),
    ],
    align=True,
)

# Every picture starts with these, so an `erase` flag is also the number of a style.
STANDARD_STYLES = Style(), Style(blend=ERASE), Style(evenodd=True)
PLAIN, ERASER, EVENODD = range(3)


class Blending(TypedDict, total=False):
    """The keyword that says how an item mixes with what is under it."""

    blend: str


class Sizing(Blending, total=False):
    """The keyword that says whether sizes are on the canvas or on the screen."""

    units: str


class Brushing(Sizing, total=False):
    """The keyword that softens a stroke's edge."""

    softness: float


class Stroking(Brushing, total=False):
    """The keywords for a stroke's ends, corners and dashes."""

    cap: str
    join: str
    miter_limit: float
    dash: ArrayLike | None
    dash_offset: float
    closed: bool


def style_of(keywords: Any, allowed: type) -> Style:
    """Give the style from a call's keywords, which must be among those of one of the classes above."""
    if not keywords:
        return STANDARD_STYLES[PLAIN]
    offset = 0.0
    if "dash" in keywords and allowed is Stroking:  # a moving pattern has a new offset in every call
        keywords = dict(keywords)
        offset, dash = number(keywords.pop("dash_offset", 0), "dash_offset"), keywords["dash"]
        dash = dash.tolist() if type(dash) is np.ndarray else dash
        keywords["dash"] = tuple(dash) if type(dash) is list else dash
    given = tuple(keywords.items())
    try:
        style = _remembered(given, allowed)
    except TypeError:  # something that cannot be hashed, or a fault
        style = _parse(given, allowed)
    if offset and style.dash:
        return tuple.__new__(Style, (*style[:-1], offset % sum(style.dash)))
    return style


def with_traits(style: Style, traits: int) -> Style:
    """Give a style from keywords alone, with these traits. Raises ValueError if they do not go together."""
    if not traits:
        return style
    if traits & AS_EDGE:
        return Style(style.blend, curved=traits & CURVED > 0, screen=style.screen, is_edge=True)
    if traits & ERASES and style.blend != NORMAL:
        raise ValueError("erase cannot be given with a blend")
    if traits & ERASES and traits & TINTED and style.outlined:
        raise ValueError("erase with a color for each point needs round caps and joins")
    blend, paint = (
        ERASE if traits & ERASES else style.blend,
        GRADIENT if traits & SHADED else TINTS * (traits & TINTED > 0),
    )
    return tuple.__new__(Style, (blend, paint, traits & BY_EVENODD > 0, traits & CURVED > 0, *style[4:]))


def _parse(keywords: tuple[tuple[str, Any], ...], allowed: type) -> Style:
    given = dict(keywords)
    if unknown := given.keys() - allowed.__annotations__.keys():
        raise TypeError(f"{min(unknown)} is not a keyword of this call")
    style = Style(
        blend=_BLENDS[choice(given.get("blend", "normal"), "blend", _BLENDS)],
        screen=choice(given.get("units", "canvas"), "units", ("canvas", "screen")) == "screen",
        cap=CAPS.index(choice(given.get("cap", "round"), "cap", CAPS)),
        join=JOINS.index(choice(given.get("join", "round"), "join", JOINS)),
        miter_limit=min(number(given.get("miter_limit", 4), "miter_limit"), 1e6),
        closed=flag(given.get("closed", False), "closed"),
        softness=number(given.get("softness", 0), "softness"),
        dash=_pattern(given.get("dash")),
        dash_offset=number(given.get("dash_offset", 0), "dash_offset"),
    )
    if style.miter_limit < 1:
        raise ValueError(f"miter_limit must be 1 or more, not {style.miter_limit}")
    if not 0 <= style.softness <= _MOST_SOFTNESS:
        raise ValueError(f"softness must be from 0 to {_MOST_SOFTNESS}, not {style.softness}")
    if style.softness and style.outlined:
        raise ValueError("softness needs round caps and joins")
    return changed(style, dash_offset=style.dash_offset % sum(style.dash) if style.dash else 0.0)


_remembered = functools.lru_cache(maxsize=1024)(_parse)


def _pattern(dash: Any) -> tuple[float, ...]:
    if dash is None:
        return ()
    lengths = np.atleast_1d(numbers(dash, "dash")).astype(float)
    if lengths.ndim != 1 or not 0 < len(lengths) <= _MOST_DASHES:
        raise ValueError(f"dash must be None, or 1 to {_MOST_DASHES} lengths, on and off in turn")
    if not (lengths.min() >= 0 and 0 < lengths.max() < _LONGEST_DASH):
        raise ValueError(f"dash must be finite lengths, none negative and not all 0, not {dash!r:.60}")
    return tuple(lengths.tolist()) * (1 + len(lengths) % 2)  # as in SVG
