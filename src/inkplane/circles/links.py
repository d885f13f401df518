"""Rods and springs between circles.

A rod changes its ends' speeds along itself so that they keep their distance after the step. Unlike taking out their
relative speed, that loses no energy, so a pendulum goes on swinging.
"""

import math
from typing import Any

import numpy as np

from inkplane.circles.layout import Rules, Scratch, State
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
    """Give those whose circles are all among these ids, each with their rows."""
    links = links[np.isin(links["first"], ids) & np.isin(links["second"], ids)]
    links["a"], links["b"] = ids.searchsorted(links["first"]), ids.searchsorted(links["second"])
    counts = np.bincount(np.r_[links["a"], links["b"]], np.tile(np.isfinite(links["stiffness"]), 2))
    links["most"] = 2 / np.maximum(counts[links["a"]], counts[links["b"]]).clip(1)
    return links


@inlined
def _measure(link: Link, x: float, y: float, give_a: float, give_b: float) -> None:
    """(x, y) leads from its first end to its second."""
    link.distance = math.sqrt(x * x + y * y)
    link.nx, link.ny = (x / link.distance, y / link.distance) if link.distance > 1e-100 else (1.0, 0.0)
    link.share_a, link.share_b = give_a / max(give_a + give_b, 1e-300), give_b / max(give_a + give_b, 1e-300)


@inlined
def _pull(vectors: Array, a: int, b: int, link: Link, amount: float) -> None:
    for axis, along in enumerate((link.nx, link.ny)):
        vectors[a, axis] += amount * along * link.share_a
        vectors[b, axis] -= amount * along * link.share_b


@helper
def start_links(scratch: Scratch, links: Array, rules: Rules) -> None:
    """Let the springs pull on the bodies, and the rods as they did in the last step."""
    for link in links:
        a, b = scratch.bodies[scratch.body_of[link.a]], scratch.bodies[scratch.body_of[link.b]]
        _measure(link, b.x - a.x, b.y - a.y, a.give, b.give)
        stiffness = (a.give + b.give) * link.stiffness * rules.dt**2
        link.is_rod = not stiffness <= link.most
        if not link.is_rod:
            link.pull = stiffness * (link.distance - link.length) / rules.dt
        x, y = link.pull * link.nx, link.pull * link.ny
        a.vx, a.vy, b.vx, b.vy = (
            a.vx + x * link.share_a,
            a.vy + y * link.share_a,
            b.vx - x * link.share_b,
            b.vy - y * link.share_b,
        )


@helper
def hold_rods(scratch: Scratch, links: Array, rules: Rules) -> None:
    """Bring their pulls one round nearer to what keeps their lengths, through the solver's changes of speed."""
    for link in links:
        if link.is_rod and link.share_a + link.share_b:
            a, b, bodies, changes = scratch.body_of[link.a], scratch.body_of[link.b], scratch.bodies, scratch.changes
            x = bodies[b].vx - bodies[a].vx + (changes[b, 0] - changes[a, 0])
            y = bodies[b].vy - bodies[a].vy + (changes[b, 1] - changes[a, 1])
            along, across, most = x * link.nx + y * link.ny, y * link.nx - x * link.ny, link.distance / rules.dt
            change = along + most - math.sqrt(most * most - min(across * across, most * most / 4))
            _pull(changes, a, b, link, change)
            link.pull += change


@helper
def ease_rods(state: State, links: Array) -> None:
    """Take what is wrong with their lengths out of the positions, which adds no speed."""
    for link in links:
        if link.is_rod:
            a, b, places = link.a, link.b, state.positions
            _measure(
                link, places[b, 0] - places[a, 0], places[b, 1] - places[a, 1], 1 / state.masses[a], 1 / state.masses[b]
            )
            _pull(places, a, b, link, (link.distance - link.length) * _EASE)
