"""One step of time.

bounce   pairs that close in fast exchange one impulse each, in turn. That keeps momentum, and with
         restitution 1 and no friction energy, exactly.
support  otherwise, what still presses together is solved for together, starting from the
         last step's answer. Without that memory a deep pile would sag and boil.
ease     overlaps are taken out of positions, which adds no energy.
sweep    last, each circle's whole move is checked against the walls, so nothing carries it through one.
rim      the speed of a circle's edge about its centre.

A contact's `push` and `rub` are changes of the centres' relative speed, along its normal and across it. Circles are
solid discs, so a rub changes their rims by twice as much.
"""

import math
from typing import Annotated, Any

import numpy as np

from inkplane.circles.grid import find_pairs
from inkplane.circles.layout import FIRST_WALL, MEMORY, REMEMBERED, Rules, Scratch, State, Touches
from inkplane.circles.links import LINK, ease_rods, hold_rods, start_links
from inkplane.circles.walls import RADIUS, Walls, find_near, time_of_impact, toward
from inkplane.inputs.arguments import Array
from inkplane.jit import Vector, apart, inlined, kernel, signed, unsigned

Contact = Any  # a record of layout.CONTACT

# Tried on piles of 5,000, from 20 to 200 deep.
_REACH = 1.1  # of the radii, within which a resting pair stays a contact
_ROUNDS = 8
_STRANDS = 4  # of contacts that are solved in turn, since neighbours share a circle and would wait for each other
_SLOP = 0.005  # of the radii: an overlap that is let be
_EASE = 0.5
_SWELL = 1.0  # of an overlap, a second: easing alone spreads through a deep pile too slowly
_RESTING_STEPS = 8  # slower than gravity gives in so many steps, nothing bounces
_ROLLING = 0.003  # resistance, as a share of the push: about a ball's on a hard floor
_SLOW_RIM = 0.25  # of the resting speed
_DEEPEST = 0.1  # of its radius, that a sweep lets a circle into a wall, so that the next step finds the contact
_MOST_SLIDES = 4  # along walls in one step


@kernel
def step(
    state: State,
    memory: Annotated[Array, 2, MEMORY],
    scratch: Scratch,
    rules: Rules,
    walls: Walls,
    links: Annotated[Array, 1, LINK],
    linked: Vector[np.bool_],
    touches: Touches,
    number: int,
) -> None:
    """`number` rises by one a step, and starts above 1, so that a blank memory is never the last step's."""
    elastic = rules.restitution == 1 and not rules.friction
    resting = 0.0 if elastic else _RESTING_STEPS * rules.dt * math.hypot(rules.gravity_x, rules.gravity_y)
    count = find_pairs(state, scratch, _REACH if resting else 1.0)
    count = count if elastic else _add_sides(state, scratch.contacts, count, rules)
    contacts = scratch.contacts[: _add_walls(state, scratch, count, walls, rules.dt) if len(walls.ids) else count]
    for row in range(len(state.radii) if rules.friction else 0):
        scratch.rims[row] = math.radians(state.spins[row]) * state.radii[row]
    _bounce(state, scratch.rims, contacts, rules, walls, resting)
    _fall(state, linked, rules, elastic)
    _recall(state, memory, contacts, walls, number)
    start_links(state, links, rules)
    if not elastic:
        _wedge(
            scratch.rims, scratch.cells[: len(state.radii)], contacts, resting * _SLOW_RIM if rules.friction else 0.0
        )
        _support(state, scratch.rims, contacts, scratch.pressing, links, rules)
    for _ in range(_ROUNDS if elastic else 0):
        hold_rods(state, links, rules)
    _remember(state, memory, contacts, walls, touches, number)
    for contact in contacts:
        if not elastic:
            _measure(state, contact, rules, walls)
        overlap = -contact.gap - _SLOP * state.radii[contact.a]
        if overlap > 0:
            _shove(state.positions, contact, overlap * _EASE, 0.0)
    for row in range(len(state.radii)):
        pull = 1.0 if elastic and state.masses[row] < math.inf and not (len(linked) and linked[row]) else 0.0
        _fly(state, row, 0, rules.width, rules.gravity_x * pull, rules, resting)
        _fly(state, row, 1, rules.height, rules.gravity_y * pull, rules, resting)
    ease_rods(state, links)
    for row in range(len(state.radii) if len(walls.ids) else 0):
        x, y, free = scratch.starts[row]
        if abs(state.positions[row, 0] - x) + abs(state.positions[row, 1] - y) > free and state.masses[row] < math.inf:
            _sweep(state, row, x, y, walls, rules, elastic, touches)
    for row in range(len(state.radii) if rules.friction else 0):
        if state.masses[row] < math.inf:
            state.spins[row] = math.degrees(scratch.rims[row] / state.radii[row])
    for row in range(len(state.radii)):
        state.angles[row] += state.spins[row] * rules.dt


@inlined
def _add_sides(state: State, contacts: Array, count: int, rules: Rules) -> int:
    for row in range(len(state.radii)):
        for axis, length in enumerate((rules.width, rules.height)):
            place = state.positions[row, axis]
            if min(place, length - place) < state.radii[row] * _REACH and count < len(contacts):
                contacts[count].a, contacts[count].b = row, -1 - 2 * axis - (place > length / 2)
                count += 1
    return count


@apart
def _add_walls(state: State, scratch: Scratch, count: int, walls: Walls, dt: float) -> int:
    """It also notes where each circle starts from, and how far it can surely go."""
    for row in range(len(state.radii)):
        x, y, reach = state.positions[row, 0], state.positions[row, 1], state.radii[row] * _REACH
        far = reach + (abs(state.velocities[row, 0]) + abs(state.velocities[row, 1])) * dt
        nearest = far
        for wall in walls.near[: find_near(walls, x - far, y - far, x + far, y + far)]:
            across, down = toward(walls.segments[wall], x, y)
            distance = math.sqrt(across**2 + down**2) - walls.segments[wall, RADIUS]
            nearest = min(nearest, distance)
            if distance < reach and count < len(scratch.contacts):
                scratch.contacts[count].a, scratch.contacts[count].b = row, FIRST_WALL - wall
                count += 1
        scratch.starts[row, 0], scratch.starts[row, 1], scratch.starts[row, 2] = x, y, nearest - state.radii[row]
    return count


@inlined
def _measure(state: State, contact: Contact, rules: Rules, walls: Walls) -> None:
    a, b = contact.a, contact.b
    x, y = state.positions[a, 0], state.positions[a, 1]
    if FIRST_WALL < b < 0:
        contact.nx, contact.ny = (b == -2) * 1.0 - (b == -1), (b == -4) * 1.0 - (b == -3)
        contact.gap = (x, rules.width - x, y, rules.height - y)[-1 - b] - state.radii[a]
        contact.share_a, contact.share_b = state.masses[a] < math.inf, 0
        return
    if b < 0:
        segment = walls.segments[FIRST_WALL - b]
        (dx, dy), radius, give_b = toward(segment, x, y), segment[RADIUS], 0.0
    else:
        dx, dy, radius, give_b = (
            state.positions[b, 0] - x,
            state.positions[b, 1] - y,
            state.radii[b],
            1 / state.masses[b],
        )
    distance = math.sqrt(dx * dx + dy * dy)
    contact.gap = distance - state.radii[a] - radius
    if distance > 1e-100:
        contact.nx, contact.ny = dx / distance, dy / distance
    else:  # any direction will do, if not all such pairs take the same
        contact.nx, contact.ny = math.cos(a + 2.4 * b), math.sin(a + 2.4 * b)
    give_a = 1 / state.masses[a]
    per_give = 1 / max(give_a + give_b, 1e-300)
    contact.share_a, contact.share_b = give_a * per_give, give_b * per_give


@inlined
def _closing(state: State, rims: Array, contact: Contact) -> tuple[float, float]:
    """The relative speed of the points that touch: along the normal, and across it."""
    a, b = unsigned(contact.a), unsigned(contact.b)
    x, y, rim = state.velocities[a, 0], state.velocities[a, 1], rims[a]
    if contact.b >= 0:
        x, y, rim = x - state.velocities[b, 0], y - state.velocities[b, 1], rim + rims[b]
    return x * contact.nx + y * contact.ny, y * contact.nx - x * contact.ny + rim


@inlined
def _shove(vectors: Array, contact: Contact, along: float, across: float) -> None:
    x, y = along * contact.nx - across * contact.ny, along * contact.ny + across * contact.nx
    vectors[unsigned(contact.a), 0] -= x * contact.share_a
    vectors[unsigned(contact.a), 1] -= y * contact.share_a
    if contact.b >= 0:
        vectors[unsigned(contact.b), 0] += x * contact.share_b
        vectors[unsigned(contact.b), 1] += y * contact.share_b


@inlined
def _strike(state: State, rims: Array, contact: Contact, push: float, rub: float) -> None:
    _shove(state.velocities, contact, push, rub)
    rims[unsigned(contact.a)] -= rub * contact.turn_a
    if contact.b >= 0:
        rims[unsigned(contact.b)] -= rub * contact.turn_b


@apart
def _bounce(state: State, rims: Array, contacts: Array, rules: Rules, walls: Walls, resting: float) -> None:
    for contact in contacts:
        _measure(state, contact, rules, walls)
        contact.turn_a, contact.turn_b = 2 * contact.share_a, 2 * contact.share_b
        if contact.gap < 0:
            closing, across = _closing(state, rims, contact)
            push = closing * (1 + rules.restitution)
            if closing > resting and rules.friction:
                _strike(state, rims, contact, push, min(max(across / 3, -rules.friction * push), rules.friction * push))
            elif closing > resting:
                _shove(state.velocities, contact, push, 0.0)


@inlined
def _fall(state: State, linked: Array, rules: Rules, elastic: bool) -> None:
    """In an elastic world only those with links fall here. The others fly on exact parabolas."""
    for row in range(len(linked) if elastic else len(state.radii)):
        if state.masses[row] < math.inf and (not elastic or linked[row]):
            state.velocities[row, 0] += rules.gravity_x * rules.dt
            state.velocities[row, 1] += rules.gravity_y * rules.dt


@apart
def _recall(state: State, memory: Array, contacts: Array, walls: Walls, number: int) -> None:
    for contact in contacts:
        contact.push = contact.rub = contact.is_old = 0
        owner, other = _owner(state, contact, walls)
        for past in memory[unsigned(owner)]:
            if past.step != number - 1:
                break
            if past.other == other:
                contact.push, contact.rub, contact.is_old = past.push, past.rub, 1
                break


@apart
def _remember(state: State, memory: Array, contacts: Array, walls: Walls, touches: Touches, number: int) -> None:
    """A pair touches from when it overlaps until it is out of reach."""
    for contact in contacts:
        if contact.gap < 0 or contact.push or (contact.is_old and contact.gap < _SLOP * state.radii[contact.a]):
            owner, other = _owner(state, contact, walls)
            if not contact.is_old and other >= 0:
                _note(touches, state.ids[owner], other)
            for slot in range(REMEMBERED):
                free = memory[unsigned(owner), slot]
                if free.step != number:
                    free.other, free.step, free.push, free.rub = other, number, contact.push, contact.rub
                    break


@inlined
def _note(touches: Touches, one: int, other: int) -> None:
    pair = touches.pairs[unsigned(touches.total[0] & len(touches.pairs) - 1)]
    pair[0], pair[1] = min(one, other), max(one, other)
    touches.total[0] += 1


@apart
def _wedge(rims: Array, loads: Array, contacts: Array, slowest: float) -> None:
    """A circle that three others press on, and that hardly turns, does not turn at all. Or a pile would flow."""
    loads[:] = 0
    for contact in contacts:
        loads[unsigned(contact.a)] += contact.push > 0
        if contact.b >= 0:
            loads[unsigned(contact.b)] += contact.push > 0
    for row in range(len(loads) if slowest else 0):
        loads[row] *= abs(rims[row]) < slowest
        rims[row] *= loads[row] < 3
    for contact in contacts:
        contact.turn_a *= not slowest or loads[unsigned(contact.a)] < 3
        contact.turn_b *= not slowest or loads[unsigned(max(contact.b, 0))] < 3
        contact.grip = 1 / (1 + contact.turn_a + contact.turn_b)


@apart
def _support(state: State, rims: Array, contacts: Array, pressing: Array, links: Array, rules: Rules) -> None:
    weighted, friction = rules.gravity_x != 0 or rules.gravity_y != 0, rules.friction
    swell, per_dt = _SWELL if weighted else 0.0, 1 / rules.dt
    for contact in contacts:
        contact.push, contact.rub = contact.push * weighted, contact.rub * weighted
        _strike(state, rims, contact, contact.push, contact.rub)
        slop = _SLOP * state.radii[unsigned(contact.a)]
        contact.allowed = contact.gap * per_dt if contact.gap > 0 else min(contact.gap + slop, 0.0) * swell
    count, stride = 0, (len(contacts) + _STRANDS - 1) // _STRANDS
    for first in range(stride):
        for at in range(first, len(contacts), stride):
            pressing[unsigned(count)] = at  # one that is still apart may yet bounce
            count += (contacts[unsigned(at)].gap <= 0) | (contacts[unsigned(at)].push != 0)
    for _ in range(_ROUNDS if weighted or len(links) else 1):
        for at in pressing[:count]:
            contact = contacts[unsigned(at)]
            along, across = _closing(state, rims, contact)
            push = max(contact.push + along - contact.allowed, 0.0) * ((contact.gap <= 0) | (contact.push != 0))
            rub = min(max(contact.rub + across * contact.grip, -friction * push), friction * push)
            _strike(state, rims, contact, push - contact.push, rub - contact.rub)
            contact.push, contact.rub = push, rub
        hold_rods(state, links, rules)
    for at in pressing[: count if friction else 0]:
        contact = contacts[unsigned(at)]
        most = 2 * _ROLLING * contact.push
        _brake(rims, contact.a, most * contact.share_a)
        if contact.b >= 0:
            _brake(rims, contact.b, most * contact.share_b)


@inlined
def _brake(rims: Array, row: int, most: float) -> None:
    rims[unsigned(row)] -= min(max(rims[unsigned(row)], -most), most)


@inlined
def _owner(state: State, contact: Contact, walls: Walls) -> tuple[int, int]:
    """The row that remembers it, which is the smaller circle's, and the other's id."""
    a, b = signed(contact.a), signed(contact.b)
    if b < 0:
        return a, walls.ids[FIRST_WALL - b] if b <= FIRST_WALL else b
    return (a, state.ids[b]) if (state.radii[a], a) < (state.radii[b], b) else (b, state.ids[a])


@inlined
def _fly(state: State, row: int, axis: int, length: float, gravity: float, rules: Rules, resting: float) -> None:
    """Along one axis, and never out of the box. Under `gravity` the path is an exact parabola."""
    speed, low = state.velocities[row, axis], min(state.radii[row], length / 2)
    place = state.positions[row, axis] + (speed + gravity * rules.dt / 2) * rules.dt
    speed += gravity * rules.dt
    if not low <= place <= length - low:
        wall, inward = (low, 1.0) if place < low else (length - low, -1.0)
        kept = rules.restitution if -speed * inward > resting else 0.0
        mirrored = min(max(wall + (wall - place) * kept, low), length - low)
        # It keeps the energy that it would have at the place that it is moved to.
        size = math.sqrt(max(speed * speed + 2 * gravity * (mirrored - place), 0.0))
        place, speed = mirrored, size * inward * (kept if speed * inward < 0 else 1.0)
    state.positions[row, axis], state.velocities[row, axis] = place, speed


@inlined
def _sweep(
    state: State, row: int, x: float, y: float, walls: Walls, rules: Rules, elastic: bool, touches: Touches
) -> None:
    """Take a circle from (x, y) toward where it now is, along or off the walls in its way."""
    end_x, end_y, radius = state.positions[row, 0], state.positions[row, 1], state.radii[row]
    across, down, reach, has_met = end_x - x, end_y - y, radius * (1 if elastic else 1 - _DEEPEST), False
    for _ in range(_MOST_SLIDES):
        share, met = 1.0, -1
        left, top, right, bottom = min(x, x + across), min(y, y + down), max(x, x + across), max(y, y + down)
        for wall in walls.near[: find_near(walls, left - reach, top - reach, right + reach, bottom + reach)]:
            own = time_of_impact(walls.segments[wall], reach + walls.segments[wall, RADIUS], x, y, across, down)
            share, met = (own, signed(wall)) if own < share else (share, met)
        x, y = x + across * share, y + down * share
        if met < 0:
            break
        has_met, (to_x, to_y) = True, toward(walls.segments[met], x, y)
        scale = (1 + elastic) / max(to_x * to_x + to_y * to_y, 1e-300)
        into = (across * to_x + down * to_y) * scale
        across, down = (across - into * to_x) * (1 - share), (down - into * to_y) * (1 - share)
        if elastic:
            into = max(state.velocities[row, 0] * to_x + state.velocities[row, 1] * to_y, 0.0) * scale
            state.velocities[row, 0] -= into * to_x
            state.velocities[row, 1] -= into * to_y
            _note(touches, state.ids[row], walls.ids[met])
    if has_met:
        state.positions[row, 0], state.positions[row, 1] = x, y
        square = state.velocities[row, 0] ** 2 + state.velocities[row, 1] ** 2
        if elastic and square:  # it keeps the energy that it had where it was going
            gained = 2 * (rules.gravity_x * (x - end_x) + rules.gravity_y * (y - end_y))
            for axis in range(2):
                state.velocities[row, axis] *= math.sqrt(max(1 + gained / square, 0.0))
