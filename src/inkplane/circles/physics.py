"""One step of time.

bounce   pairs that close in fast exchange one impulse each, in turn. That keeps momentum, and with
         restitution 1 energy, exactly.
support  with less restitution, what still presses together is solved for together, starting from the
         last step's answer. Without that memory a deep pile would sag and boil.
ease     overlaps are taken out of positions, which adds no energy.

A contact's `push` and `rub` are changes of relative speed, along its normal and across it.
"""

import math
from typing import Annotated, Any

from inkplane.circles.grid import find_pairs
from inkplane.circles.layout import MEMORY, REMEMBERED, Rules, Scratch, State
from inkplane.inputs.arguments import Array
from inkplane.jit import helper, inlined, kernel, unsigned

Contact = Any  # a record of layout.CONTACT

# Tried on piles of 5,000, from 20 to 200 deep.
_REACH = 1.1  # of the radii, within which a resting pair stays a contact
_ROUNDS = 8
_FRICTION = 0.3
_SLOP = 0.005  # of the radii: an overlap that is let be
_EASE = 0.5
_SWELL = 1.0  # of an overlap, a second: easing alone spreads through a deep pile too slowly
_RESTING_STEPS = 8  # slower than gravity gives in so many steps, nothing bounces


@kernel
def step(state: State, memory: Annotated[Array, 2, MEMORY], scratch: Scratch, rules: Rules, number: int) -> None:
    """`number` rises by one a step, and starts above 1, so that a blank memory is never the last step's."""
    elastic = rules.restitution == 1
    resting = 0.0 if elastic else _RESTING_STEPS * rules.dt * math.hypot(rules.gravity_x, rules.gravity_y)
    pairs = find_pairs(state, scratch, 1.0 if elastic else _REACH)
    contacts = scratch.contacts[: pairs if elastic else _add_walls(state, scratch.contacts, pairs, rules)]
    for contact in contacts:
        _measure(state, contact, rules)
        closing = _closing(state, contact)[0]
        if contact.gap < 0 and closing > resting:
            _shove(state.velocities, contact, closing * (1 + rules.restitution), 0.0)
    if not elastic:
        _fall(state, rules)
        _support(state, memory, contacts, rules, number)
    for contact in contacts:
        if not elastic:
            _measure(state, contact, rules)
        overlap = -contact.gap - _SLOP * state.radii[contact.a]
        if overlap > 0:
            _shove(state.positions, contact, overlap * _EASE, 0.0)
    for row in range(len(state.radii)):
        pull = 1.0 if elastic and state.masses[row] < math.inf else 0.0
        _fly(state, row, 0, rules.width, rules.gravity_x * pull, rules, resting)
        _fly(state, row, 1, rules.height, rules.gravity_y * pull, rules, resting)


@inlined
def _add_walls(state: State, contacts: Array, count: int, rules: Rules) -> int:
    for row in range(len(state.radii)):
        for axis, length in enumerate((rules.width, rules.height)):
            place = state.positions[row, axis]
            if min(place, length - place) < state.radii[row] * _REACH and count < len(contacts):
                contacts[count].a, contacts[count].b = row, -1 - 2 * axis - (place > length / 2)
                count += 1
    return count


@inlined
def _measure(state: State, contact: Contact, rules: Rules) -> None:
    a, b = contact.a, contact.b
    x, y = state.positions[a, 0], state.positions[a, 1]
    if b < 0:
        contact.nx, contact.ny = (b == -2) * 1.0 - (b == -1), (b == -4) * 1.0 - (b == -3)
        contact.gap = (x, rules.width - x, y, rules.height - y)[-1 - b] - state.radii[a]
        contact.share_a, contact.share_b = state.masses[a] < math.inf, 0
        return
    dx, dy = state.positions[b, 0] - x, state.positions[b, 1] - y
    distance = math.sqrt(dx * dx + dy * dy)
    contact.gap = distance - state.radii[a] - state.radii[b]
    if distance > 1e-100:
        contact.nx, contact.ny = dx / distance, dy / distance
    else:  # any direction will do, if not all such pairs take the same
        contact.nx, contact.ny = math.cos(a + 2.4 * b), math.sin(a + 2.4 * b)
    give_a, give_b = 1 / state.masses[a], 1 / state.masses[b]
    per_give = 1 / max(give_a + give_b, 1e-300)
    contact.share_a, contact.share_b = give_a * per_give, give_b * per_give


@inlined
def _closing(state: State, contact: Contact) -> tuple[float, float]:
    """Their relative speed along the normal, and across it."""
    x, y = state.velocities[unsigned(contact.a), 0], state.velocities[unsigned(contact.a), 1]
    if contact.b >= 0:
        x, y = x - state.velocities[contact.b, 0], y - state.velocities[contact.b, 1]
    return x * contact.nx + y * contact.ny, y * contact.nx - x * contact.ny


@inlined
def _shove(vectors: Array, contact: Contact, along: float, across: float) -> None:
    x, y = along * contact.nx - across * contact.ny, along * contact.ny + across * contact.nx
    vectors[unsigned(contact.a), 0] -= x * contact.share_a
    vectors[unsigned(contact.a), 1] -= y * contact.share_a
    if contact.b >= 0:
        vectors[contact.b, 0] += x * contact.share_b
        vectors[contact.b, 1] += y * contact.share_b


@inlined
def _fall(state: State, rules: Rules) -> None:
    for row in range(len(state.radii)):
        if state.masses[row] < math.inf:
            state.velocities[row, 0] += rules.gravity_x * rules.dt
            state.velocities[row, 1] += rules.gravity_y * rules.dt


@helper
def _support(state: State, memory: Array, contacts: Array, rules: Rules, number: int) -> None:
    weighted = rules.gravity_x != 0 or rules.gravity_y != 0
    for contact in contacts:
        contact.push = contact.rub = 0
        if weighted:
            owner, other = _owner(state, contact)
            for past in memory[owner]:
                if past.other == other and past.step == number - 1:
                    contact.push, contact.rub = past.push, past.rub
            _shove(state.velocities, contact, contact.push, contact.rub)
    swell = _SWELL if weighted else 0.0
    for _ in range(_ROUNDS if weighted else 1):
        for contact in contacts:
            along, across = _closing(state, contact)
            slop = _SLOP * state.radii[unsigned(contact.a)]
            if contact.gap > 0 and not contact.push:  # still apart, so it may yet bounce
                continue
            allowed = contact.gap / rules.dt if contact.gap > 0 else min(contact.gap + slop, 0.0) * swell
            push = max(contact.push + along - allowed, 0.0)
            rub = min(max(contact.rub + across, -_FRICTION * push), _FRICTION * push)
            _shove(state.velocities, contact, push - contact.push, rub - contact.rub)
            contact.push, contact.rub = push, rub
    for contact in contacts:
        if contact.push and weighted:
            owner, other = _owner(state, contact)
            for slot in range(REMEMBERED):
                free = memory[owner, slot]
                if free.step != number:
                    free.other, free.step, free.push, free.rub = other, number, contact.push, contact.rub
                    break


@inlined
def _owner(state: State, contact: Contact) -> tuple[int, int]:
    """The row that remembers it, which is the smaller circle's, and the other's id."""
    a, b = contact.a, contact.b
    if b < 0:
        return a, b
    return (a, state.ids[b]) if (state.radii[a], a) < (state.radii[b], b) else (b, state.ids[a])


@inlined
def _fly(state: State, row: int, axis: int, length: float, gravity: float, rules: Rules, resting: float) -> None:
    """Along one axis, and never through a wall. Under `gravity` the path is an exact parabola."""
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
