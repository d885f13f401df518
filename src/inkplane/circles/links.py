"""Rods and springs between circles.

A rod changes its ends' speeds along itself so that they keep their distance after the step. Unlike taking out their
relative speed, that loses no energy, so a pendulum goes on swinging.
"""

import math
from typing import Any

import numpy as np

from inkplane.circles.layout import Rules, State
from inkplane.inputs.arguments import Array
from inkplane.jit import helper, inlined

# `most` is the stiffest that a step can follow, as (angular frequency * dt)^2; past it a spring is a rod.
LINK = np.dtype(
    [
        *[(name, "i8") for name in ("first", "second", "a", "b")],  # ids, and their rows
        *[
            (name, "f8")
            for name in ("length", "stiffness", "most", "nx", "ny", "distance", "share_a", "share_b", "pull")
        ],
        ("is_rod", "i8"),
    ]
)
Link = Any  # a record of LINK
_EASE = 0.5


def with_rows(links: Array, ids: Array) -> Array:
    """Those whose circles are all among these ids, each with their rows."""
    links = links[np.isin(links["first"], ids) & np.isin(links["second"], ids)]
    links["a"], links["b"] = ids.searchsorted(links["first"]), ids.searchsorted(links["second"])
    counts = np.bincount(np.r_[links["a"], links["b"]], np.tile(np.isfinite(links["stiffness"]), 2))
    links["most"] = 2 / np.maximum(counts[links["a"]], counts[links["b"]]).clip(1)
    return links


@inlined
def _measure(state: State, link: Link) -> float:
    """Gives the sum of the ends' inverse masses."""
    x, y = (
        state.positions[link.b, 0] - state.positions[link.a, 0],
        state.positions[link.b, 1] - state.positions[link.a, 1],
    )
    link.distance = math.sqrt(x * x + y * y)
    link.nx, link.ny = (x / link.distance, y / link.distance) if link.distance > 1e-100 else (1.0, 0.0)
    give_a, give_b = 1 / state.masses[link.a], 1 / state.masses[link.b]
    link.share_a, link.share_b = give_a / max(give_a + give_b, 1e-300), give_b / max(give_a + give_b, 1e-300)
    return give_a + give_b


@inlined
def _pull(vectors: Array, link: Link, amount: float) -> None:
    for axis, along in enumerate((link.nx, link.ny)):
        vectors[link.a, axis] += amount * along * link.share_a
        vectors[link.b, axis] -= amount * along * link.share_b


@helper
def start_links(state: State, links: Array, rules: Rules) -> None:
    """Let the springs pull, and the rods as they did in the last step."""
    for link in links:
        stiffness = _measure(state, link) * link.stiffness * rules.dt**2
        link.is_rod = not stiffness <= link.most
        if not link.is_rod:
            link.pull = stiffness * (link.distance - link.length) / rules.dt
        _pull(state.velocities, link, link.pull)


@helper
def hold_rods(state: State, links: Array, rules: Rules) -> None:
    """One round of bringing their pulls nearer to what keeps their lengths."""
    for link in links:
        if link.is_rod and link.share_a + link.share_b:
            x = state.velocities[link.b, 0] - state.velocities[link.a, 0]
            y = state.velocities[link.b, 1] - state.velocities[link.a, 1]
            along, across, most = x * link.nx + y * link.ny, y * link.nx - x * link.ny, link.distance / rules.dt
            change = along + most - math.sqrt(most * most - min(across * across, most * most / 4))
            _pull(state.velocities, link, change)
            link.pull += change


@helper
def ease_rods(state: State, links: Array) -> None:
    """Take what is wrong with their lengths out of the positions, which adds no speed."""
    for link in links:
        if link.is_rod:
            _measure(state, link)
            _pull(state.positions, link, (link.distance - link.length) * _EASE)
