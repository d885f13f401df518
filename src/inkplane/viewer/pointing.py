"""What the pointer does besides steering: tooltips and clicks."""

import math
from collections.abc import Callable
from typing import Any

from inkplane.items.view import View
from inkplane.picture.picture import Drawable, Picture
from inkplane.window.frame import Mouse

Point = tuple[float, float]
Callback = Callable[[Point, int | None], Any]
_LONGEST_CLICK = 4  # units that the pointer may move between press and release
_SIZE, _PADDING, _GAP = 13, 6, 14
_MOST_CHARACTERS = 2000  # more would not fit any window


class Pointing:
    """`follow` only notes events.

    The user's functions are called by `answer`, so their errors reach the host's loop.
    """

    def __init__(self, parts: list[Drawable], tooltip: Callback | None, on_click: Callback | None) -> None:
        for name, given in (("tooltip", tooltip), ("on_click", on_click)):
            if given is not None and not callable(given):
                raise TypeError(f"{name} must be a function of a point and an item, not {type(given).__name__}")
        self._pictures = [part for part in reversed(parts) if isinstance(part, Picture)]
        self._tooltip, self._on_click = tooltip, on_click
        self._last: Point = (0.0, 0.0)
        self._pressed: Point | None = None
        self._hovered: Point | None = None
        self._clicks: list[tuple[Point, View | None]] = []
        self.tip = Picture()  # in the window's units

    @property
    def has_tooltips(self) -> bool:
        """Is there a function for them?"""
        return self._tooltip is not None

    def follow(self, mouse: Mouse, view: View | None) -> bool:
        """Note an event. Gives True if there is something to answer."""
        hovered = self._hovered
        if "left" in mouse.pressed:
            self._pressed = mouse.position
        if self._pressed and math.dist(self._pressed, mouse.position) > _LONGEST_CLICK:
            self._pressed = None
        if self._pressed and "left" not in mouse.buttons:
            self._clicks, self._pressed = self._clicks + [(self._pressed, view)] * bool(self._on_click), None
        if self._tooltip and (mouse.position != self._last or mouse.buttons or mouse.pressed or self._clicks):
            self._hovered = None if mouse.buttons else mouse.position
        self._last = mouse.position
        return bool(self._clicks) or hovered != self._hovered

    def leave(self) -> None:
        """Learn that the pointer has left the window."""
        self._hovered = None

    def answer(self, size: tuple[int, int], view: View | None) -> bool:
        """Call the user's functions, and bring `tip` up to date. Gives True if the thing may have changed."""
        clicks, self._clicks = self._clicks, []
        for place, seen in clicks:
            assert self._on_click
            self._on_click(*self._what_is_at(place, size, seen))
        self.tip.clear()
        if (
            self._tooltip
            and self._hovered
            and (text := self._tooltip(*self._what_is_at(self._hovered, size, view))) is not None
        ):
            if not isinstance(text, str):
                raise TypeError(f"tooltip must give a str or None, not {type(text).__name__}")
            if text:
                _add_tip(self.tip, text[:_MOST_CHARACTERS], self._hovered, size)
        return bool(clicks)

    def _what_is_at(self, place: Point, size: tuple[int, int], view: View | None) -> tuple[Point, int | None]:
        x, y = view.to_canvas(place, size).tolist() if view else place
        items = (picture.pick(place, size, view) for picture in self._pictures)
        return (x, y), next((item for item in items if item is not None), None)


def _add_tip(picture: Picture, text: str, place: Point, size: tuple[int, int]) -> None:
    """Below and to the right of the pointer, or on the other side where there is no room."""
    wrap, words = max(size[0] - 4 * _PADDING, _SIZE), Picture()
    words.text(text, (0, 0), size=_SIZE, valign="top", wrap=wrap, color="white")
    left, top, right, bottom = words.bounds or (0, 0, 0, 0)
    sides = right - left + 2 * _PADDING, bottom - top + 2 * _PADDING
    x, y = (
        round(max(at + _GAP if at + _GAP + side <= room else at - _GAP / 2 - side, 0))
        for at, side, room in zip(place, sides, size, strict=True)
    )
    picture.rect((x, y, x + sides[0], y + sides[1]), color="#222e", radius=4)
    with picture.transform(offset=(round(x + _PADDING - left), round(y + _PADDING - top))):
        words.add_to(picture, View(), size)
