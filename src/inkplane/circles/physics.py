"""One step of time. It works on *bodies*: copies of the circles, in the order of their places.

bounce   pairs that close in fast exchange one impulse each, in turn. That keeps momentum, and with
         restitution 1 and no friction energy, exactly.
support  otherwise, what still presses together is solved for together, starting from the
         last step's answer. Without that memory a deep pile would sag and boil.
ease     overlaps are taken out of positions, which adds no energy.
sweep    last, each circle's whole move is checked against the walls, so nothing carries it through one.
"""

import math
from typing import Annotated

import numpy as np

from inkplane.circles.contacts import REACH, add_sides, add_walls, bounce, part, recall, remember
from inkplane.circles.grid import find_pairs
from inkplane.circles.layout import Rules, Scratch, State, Touches
from inkplane.circles.links import LINK, ease_rods, start_links
from inkplane.circles.motion import DEEPEST, fly, sweep
from inkplane.circles.support import EASE, support
from inkplane.circles.walls import Walls
from inkplane.inputs.arguments import Array
from inkplane.jit import Vector, inlined, kernel, unsigned

_RESTING_STEPS = 8  # slower than gravity gives in so many steps, nothing bounces
_SLOW_RIM = 0.25  # of the resting speed


@kernel
def step(
    state: State,
    memory: Vector[np.int64],
    scratch: Scratch,
    rules: Rules,
    walls: Walls,
    links: Annotated[Array, 1, LINK],
    linked: Vector[np.bool_],
    touches: Touches,
) -> None:
    """Move the circles on by `rules.dt`. `memory` has, for each row, its span in `scratch.held`, or 0."""
    elastic, bodies = rules.restitution == 1 and not rules.friction, scratch.bodies[: len(state.radii)]
    resting = 0.0 if elastic else _RESTING_STEPS * rules.dt * math.hypot(rules.gravity_x, rules.gravity_y)
    count = find_pairs(state, memory, scratch, REACH if resting else 1.0)
    count = count if elastic else add_sides(bodies, scratch.contacts, count, rules)
    contacts = scratch.contacts[: add_walls(bodies, scratch, count, walls, rules.dt) if len(walls.ids) else count]
    bounce(bodies, contacts, rules, walls, resting)
    _fall(bodies, scratch, linked, rules, elastic)
    recall(bodies, scratch, contacts, walls)
    start_links(scratch, links, rules)
    support(
        bodies,
        scratch,
        contacts[: 0 if elastic else len(contacts)],
        links,
        rules,
        resting * _SLOW_RIM * (rules.friction > 0),
    )
    remember(bodies, scratch, contacts, walls, touches)
    part(bodies, contacts[: len(contacts) if elastic else 0], EASE)
    _move(state, memory, scratch, linked, rules, elastic, resting)
    ease_rods(state, links)
    _sweep_all(state, scratch, walls, rules, elastic, touches)


@inlined
def _fall(bodies: Array, scratch: Scratch, linked: Array, rules: Rules, elastic: bool) -> None:
    """In an elastic world only those with links fall here. The others fly on exact parabolas."""
    if rules.gravity_x or rules.gravity_y:
        for at in range(len(linked) if elastic else len(bodies)):
            body = bodies[unsigned(scratch.body_of[unsigned(at)] if elastic else at)]
            if body.give and (not elastic or linked[unsigned(at)]):
                body.vx, body.vy = body.vx + rules.gravity_x * rules.dt, body.vy + rules.gravity_y * rules.dt


@inlined
def _move(
    state: State, memory: Array, scratch: Scratch, linked: Array, rules: Rules, elastic: bool, resting: float
) -> None:
    """Give the circles their bodies' values, and let them fly. The bodies take the places that they started from."""
    for at in range(len(state.radii)):
        row, place = unsigned(at), unsigned(scratch.body_of[unsigned(at)])
        body, memory[row] = scratch.bodies[place], scratch.spans[place]
        pull = 1.0 if elastic and body.give and not (len(linked) and linked[row]) else 0.0
        x, state.velocities[row, 0] = fly(
            body.x, body.vx, body.radius, rules.width, rules.gravity_x * pull, rules, resting
        )
        y, state.velocities[row, 1] = fly(
            body.y, body.vy, body.radius, rules.height, rules.gravity_y * pull, rules, resting
        )
        body.x, body.y = state.positions[row, 0], state.positions[row, 1]
        state.positions[row, 0], state.positions[row, 1] = x, y
        if rules.friction and body.give:
            state.spins[row] = math.degrees(body.rim / body.radius)
        state.angles[row] += state.spins[row] * rules.dt


@inlined
def _sweep_all(state: State, scratch: Scratch, walls: Walls, rules: Rules, elastic: bool, touches: Touches) -> None:
    for row in range(len(state.radii) if len(walls.ids) else 0):
        place = unsigned(scratch.body_of[unsigned(row)])
        body, x, y = scratch.bodies[place], state.positions[unsigned(row), 0], state.positions[unsigned(row), 1]
        room = max(scratch.rooms[place] + (0.0 if elastic else DEEPEST * body.radius), 0.0)
        if (x - body.x) ** 2 + (y - body.y) ** 2 > room * room and body.give:
            sweep(state, row, body.x, body.y, walls, rules, elastic, touches)
