"""Contacts one by one: finding those with walls, measuring them, bouncing, and remembering them for the next step.

A contact's `push` and `rub` are changes of the centres' relative speed, along its normal and across it. Circles are
solid discs, so a rub changes their rims by twice as much.
"""

import math
from typing import Any

import numpy as np

from inkplane.circles.layout import FIRST_WALL, Rules, Scratch, Touches
from inkplane.circles.walls import RADIUS, Walls, find_near, members_at, toward
from inkplane.inputs.arguments import Array
from inkplane.jit import apart, inlined, signed, unsigned
from inkplane.jit.lanes import below, load, lowest_bit, splat_int, store, to_float, vabs

Contact = Any  # a record of layout.CONTACT

REACH = 1.1  # of the radii, within which a resting pair stays a contact
SLOP = 0.005  # of the radii: an overlap that is let be
_COUNT_BITS, _MOST_HELD = 4, 15  # a span is its first place, and then its count in so many bits
_CANDIDATES = 1024  # pairs of a body and a wall, which wait in `scratch.pairs` while the solver has no use for it


@inlined
def add_sides(bodies: Array, contacts: Array, count: int, rules: Rules) -> int:
    """List the contacts with the box after so many others, and give how many there then are."""
    for at, body in enumerate(bodies):
        for axis, (place, length) in enumerate(((body.x, rules.width), (body.y, rules.height))):
            if min(place, length - place) < body.radius * REACH and count < len(contacts):
                contacts[count].a, contacts[count].b = at, -1 - 2 * axis - (place > length / 2)
                count += 1
    return count


@apart
def add_walls(bodies: Array, scratch: Scratch, count: int, walls: Walls, dt: float) -> int:
    """List the contacts with the walls, as `add_sides` does those with the box. It also fills `scratch.rooms`.

    Candidates are listed first, sixteen at a time, since a short loop for each circle would be mispredicted.
    """
    listed = signed(0)
    for at, body in enumerate(bodies):
        x, y, far = body.x, body.y, body.radius * REACH + (abs(body.vx) + abs(body.vy)) * dt
        scratch.rooms[unsigned(at)] = max(far, walls.margin) - body.radius
        found, (first, stop) = walls.members, members_at(walls, x, y)
        if far > walls.margin:
            found, first, stop = walls.near, 0, find_near(walls, x - far, y - far, x + far, y + far)
        while True:
            store(scratch.pairs, listed, splat_int(at))
            store(scratch.pairs, _CANDIDATES + 16 + listed, load(found, first))
            listed, first = listed + min(stop - first, 16), first + 16
            if listed >= _CANDIDATES:
                count, listed = _try_walls(bodies, scratch, listed, count, walls), signed(0)
            if first >= stop:
                break
    return _try_walls(bodies, scratch, listed, count, walls)


@apart
def _try_walls(bodies: Array, scratch: Scratch, listed: int, count: int, walls: Walls) -> int:
    for candidate in range(listed):
        at, wall = unsigned(scratch.pairs[unsigned(candidate)]), scratch.pairs[unsigned(_CANDIDATES + 16 + candidate)]
        body, segment = bodies[at], walls.segments[unsigned(wall)]
        across, down = toward(segment, body.x, body.y)
        room = math.sqrt(across**2 + down**2) - segment[RADIUS] - body.radius
        scratch.rooms[at] = min(scratch.rooms[at], room)
        if count < len(scratch.contacts):  # written whether or not it counts
            scratch.contacts[unsigned(count)].a, scratch.contacts[unsigned(count)].b = at, FIRST_WALL - wall
            count += room < (REACH - 1) * body.radius
    return count


@inlined
def _measure(bodies: Array, contact: Contact, rules: Rules, walls: Walls) -> None:
    own, b = bodies[unsigned(contact.a)], contact.b
    if FIRST_WALL < b < 0:
        contact.nx, contact.ny = (b == -2) * 1.0 - (b == -1), (b == -4) * 1.0 - (b == -3)
        contact.gap = (own.x, rules.width - own.x, own.y, rules.height - own.y)[-1 - b] - own.radius
        contact.share_a, contact.share_b = own.give > 0, 0
        return
    if b < 0:
        segment = walls.segments[unsigned(FIRST_WALL - b)]
        (dx, dy), radius, give = toward(segment, own.x, own.y), segment[RADIUS], 0.0
    else:
        other = bodies[unsigned(b)]
        dx, dy, radius, give = other.x - own.x, other.y - own.y, other.radius, other.give
    distance, per_give = math.sqrt(dx * dx + dy * dy), 1 / max(own.give + give, 1e-300)
    contact.gap, contact.share_a, contact.share_b = distance - own.radius - radius, own.give * per_give, give * per_give
    if distance > 1e-100:
        contact.nx, contact.ny = dx * (1 / distance), dy * (1 / distance)
    else:  # any direction will do, if not all such pairs take the same
        contact.nx, contact.ny = math.cos(contact.a + 2.4 * b), math.sin(contact.a + 2.4 * b)


@inlined
def closing(bodies: Array, contact: Contact) -> tuple[float, float]:
    """Give the relative speed of the points that touch: along the normal, and across it."""
    own = bodies[unsigned(contact.a)]
    x, y, rim = own.vx, own.vy, own.rim
    if contact.b >= 0:
        other = bodies[unsigned(contact.b)]
        x, y, rim = x - other.vx, y - other.vy, rim + other.rim
    return x * contact.nx + y * contact.ny, y * contact.nx - x * contact.ny + rim


@inlined
def _strike(body: Any, contact: Contact, push: float, rub: float, share: float) -> None:
    body.vx += (push * contact.nx - rub * contact.ny) * share
    body.vy += (push * contact.ny + rub * contact.nx) * share
    body.rim -= 2 * rub * abs(share)


@apart
def bounce(bodies: Array, contacts: Array, rules: Rules, walls: Walls, resting: float) -> None:
    """Measure the contacts. Those that overlap, and close in faster than `resting`, exchange an impulse each."""
    for contact in contacts:
        _measure(bodies, contact, rules, walls)
        along, across = closing(bodies, contact)
        if (contact.gap < 0) & (along > resting):
            push = along * (1 + rules.restitution)
            rub = min(max(across / 3, -rules.friction * push), rules.friction * push)
            _strike(bodies[unsigned(contact.a)], contact, push, rub, -contact.share_a)
            if contact.b >= 0:
                _strike(bodies[unsigned(contact.b)], contact, push, rub, contact.share_b)


@inlined
def part(bodies: Array, contacts: Array, share: float) -> None:
    """Take this share of each overlap out of the positions."""
    for contact in contacts:
        own = bodies[unsigned(contact.a)]
        overlap = max(-contact.gap - SLOP * own.radius, 0.0) * share
        own.x, own.y = own.x - overlap * contact.nx * contact.share_a, own.y - overlap * contact.ny * contact.share_a
        if contact.b >= 0:
            other = bodies[unsigned(contact.b)]
            other.x += overlap * contact.nx * contact.share_b
            other.y += overlap * contact.ny * contact.share_b


@inlined
def _owner(bodies: Array, contact: Contact, walls: Walls) -> tuple[int, int]:
    """Give the body that remembers it, which is the smaller, so that none has many; and the other's id."""
    a, b = signed(contact.a), signed(contact.b)
    if b < 0:
        return a, walls.ids[unsigned(FIRST_WALL - b)] if b <= FIRST_WALL else b
    own, other = bodies[unsigned(a)], bodies[unsigned(b)]
    is_less = signed((own.radius < other.radius) | (own.radius == other.radius) & (own.id < other.id))
    return b + (a - b) * is_less, own.id + (other.id - own.id) * is_less


@apart
def recall(bodies: Array, scratch: Scratch, contacts: Array, walls: Walls) -> None:
    """Give each contact the push and the rub that it had in the last step, or none."""
    for at, contact in enumerate(contacts):
        contact.owner, contact.other = owner, other = _owner(bodies, contact, walls)
        first, count = scratch.spans[unsigned(owner)] >> _COUNT_BITS, scratch.spans[unsigned(owner)] & _MOST_HELD
        same = signed(below(vabs(to_float(load(scratch.held.others, first) ^ np.int32(other))), 0.5)) & (1 << count) - 1
        past, is_old = scratch.held.impulses[unsigned(first + (lowest_bit(np.uint64(same)) & 15))], same != 0
        contact.push, contact.rub, scratch.were_held[unsigned(at)] = (
            past[0] if is_old else 0,
            past[1] if is_old else 0,
            is_old,
        )


@apart
def remember(bodies: Array, scratch: Scratch, contacts: Array, walls: Walls, touches: Touches) -> None:
    """Hold the contacts that touch, by owners, and note the new ones. A pair touches from overlap until it parts."""
    spans, first = scratch.spans[: len(bodies)], 0
    spans[:] = 0
    for at, contact in enumerate(contacts):
        is_old = scratch.were_held[unsigned(at)]
        is_touching = (contact.gap < SLOP * bodies[unsigned(contact.a)].radius * is_old) | (contact.push != 0)
        owner = contact.owner
        if is_touching & (not is_old) & ((contact.b >= 0) | (contact.b <= FIRST_WALL)):
            note(touches, bodies[unsigned(owner)].id, _owner(bodies, contact, walls)[1])
        is_held = is_touching & (spans[unsigned(owner)] < _MOST_HELD)
        contact.owner = owner if is_held else -1
        spans[unsigned(owner)] += is_held
    for at in range(len(spans)):
        spans[unsigned(at)], first = first << _COUNT_BITS, first + spans[unsigned(at)]
    for contact in contacts:
        if contact.owner >= 0:
            span = spans[unsigned(contact.owner)]
            place, spans[unsigned(contact.owner)] = unsigned((span >> _COUNT_BITS) + (span & _MOST_HELD)), span + 1
            scratch.held.others[place] = contact.other
            scratch.held.impulses[place, 0], scratch.held.impulses[place, 1] = contact.push, contact.rub


@inlined
def note(touches: Touches, one: int, other: int) -> None:
    """Record that the circles or walls with these ids have begun to touch."""
    pair = touches.pairs[unsigned(touches.total[0] & len(touches.pairs) - 1)]
    pair[0], pair[1] = min(one, other), max(one, other)
    touches.total[0] += 1
