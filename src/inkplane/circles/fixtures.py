"""A world's walls and links, as a program gives them."""

from typing import Any

import numpy as np

from inkplane.circles import columns
from inkplane.circles.layout import State
from inkplane.circles.links import LINK, with_rows
from inkplane.circles.walls import FIELDS, Walls, walls_of
from inkplane.inputs.arguments import Array, coordinates, one_or_each, whole_numbers
from inkplane.inputs.color import color_table, copy_colors

_MARGIN = 2.0  # mean radii: most circles, with their move in one step


class Fixtures:
    """Change it only between two steps. `drawn` is replaced whole, so any thread may read that."""

    def __init__(self) -> None:
        self.drawn: tuple[Array, Array, Array] = (
            np.empty((0, FIELDS)),
            np.empty((0, 4), np.float32),
            np.empty(0, np.int64),
        )
        self._links: Array = np.empty(0, LINK)
        self._walls: Walls | None = None
        self._rows_are_for: State | None = None
        self._grid_is_for: State | None = None
        self._linked: Array = np.empty(0, bool)

    @property
    def wall_ids(self) -> Array:
        """Rising."""
        return self.drawn[2]

    def add_walls(self, segments: Array, colors: Array, ids: Array) -> None:
        """Add walls from `checked_walls`, with ids above all others."""
        old = self.drawn
        self.drawn, self._walls = (np.r_[old[0], segments], np.r_[old[1], colors], np.r_[old[2], ids]), None

    def remove_walls(self, ids: Array) -> None:
        """Remove the walls with these ids; ids that are no wall's are passed over."""
        segments, colors, own = self.drawn
        kept = ~np.isin(own, ids)
        self.drawn, self._walls = (segments[kept], colors[kept], own[kept]), None

    def link(self, state: State, first: Any, second: Any, length: Any, stiffness: Any) -> None:
        """Join circles, as `Circles.link` does."""
        ends = whole_numbers(first, "first").reshape(-1), whole_numbers(second, "second").reshape(-1)
        if len(ends[0]) != len(ends[1]) and 1 not in map(len, ends):
            raise ValueError(f"second must be one id, or as many as first, {len(ends[0])}, not {len(ends[1])}")
        a, b = np.broadcast_arrays(columns.rows_of(state, ends[0], "first"), columns.rows_of(state, ends[1], "second"))
        new = np.zeros(len(a), LINK)
        new["first"], new["second"], new["stiffness"] = (
            state.ids[a],
            state.ids[b],
            one_or_each(stiffness, "stiffness", len(a)),
        )
        new["length"] = (
            np.hypot(*(state.positions[a] - state.positions[b]).T)
            if length is None
            else one_or_each(length, "length", len(a))
        )
        if (a == b).any():
            raise ValueError("first and second must be different circles")
        if not ((new["length"] >= 0) & (new["length"] <= columns.LARGEST)).all():
            raise ValueError("length must be from 0 to 1e15")
        if not (new["stiffness"] >= 0).all():
            raise ValueError("stiffness must be 0 or more; infinity makes a rod")
        self._links, self._rows_are_for = np.concatenate([self._links, new]), None

    def for_a_step(self, state: State) -> tuple[Walls, Array, Array]:
        """Give the walls with their grid, the links with their rows, and for each row whether it has a link, if any
        has.
        """
        if not self._walls or (self._grid_is_for is not state and len(self.drawn[2])):
            margin, self._grid_is_for = _MARGIN * float(state.radii.sum()) / max(len(state.radii), 1), state
            if not (self._walls and margin / 2 <= self._walls.margin <= 2 * margin):
                self._walls = walls_of(self.drawn[0], self.drawn[2], margin)
        if self._rows_are_for is not state and len(self._links):
            self._links, self._rows_are_for = with_rows(self._links, state.ids), state
            self._linked = np.zeros(len(state.ids) * bool(len(self._links)), bool)
            self._linked[self._links["a"]] = self._linked[self._links["b"]] = True
        return self._walls, self._links, self._linked


def checked_walls(starts: Any, ends: Any, radius: Any, color: Any) -> tuple[Array, Array]:
    """Give their segments and their colors, or raise a ValueError that names the argument."""
    starts, ends = (
        np.array(coordinates(each, name, "N"), float) for each, name in ((starts, "starts"), (ends, "ends"))
    )
    if len(starts) != len(ends):
        raise ValueError(f"ends must be as many as starts, {len(starts)}, not {len(ends)}")
    for each, name in ((starts, "starts"), (ends, "ends")):
        if not (abs(each) <= columns.LARGEST).all():
            raise ValueError(f"{name} must be finite, and within 1e15")
    radii, colors = (
        one_or_each(radius, "radius", len(starts)) + np.zeros(len(starts)),
        np.empty((len(starts), 4), np.float32),
    )
    if not ((radii >= 0) & (radii <= 1e9)).all():
        raise ValueError("radius must be from 0 to 1e9")
    copy_colors(color_table(color, len(starts)), colors, "color")
    return np.ascontiguousarray(np.c_[starts, ends - starts, radii]), colors
