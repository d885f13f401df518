"""Solving together for the contacts that press, sixteen at a time, from the last step's answer.

batch   up to sixteen contacts that share no circle, a vector for each field. A contact goes into the first batch with
        room after those of its circles' earlier contacts, so the result is that of solving them one by one, in order.
change  what the solver has added to a circle's speed and rim so far. Only changes are float32.
"""

from inkplane.circles.contacts import SLOP, closing
from inkplane.circles.layout import BATCH_FIELDS, Rules, Scratch
from inkplane.circles.links import hold_rods
from inkplane.inputs.arguments import Array
from inkplane.jit import apart, inlined, signed, unsigned
from inkplane.jit.lanes import (
    Lanes,
    gather_quads,
    load,
    scatter_quads,
    splat,
    splat_int,
    store,
    vmax,
    vmin,
)

# Where a batch's fields start. ALONG and ACROSS are how fast a contact closed before any change, the first less what it
# may. A rub changes the rims by TURN_A and TURN_B times as much, and GRIP times their slip is the rub that stops it.
_NX, _NY, _SHARE_A, _SHARE_B, _TURN_A, _TURN_B, _GRIP, _ALONG, _ACROSS, _PUSH, _RUB, _OVERLAP = range(
    0, 16 * BATCH_FIELDS, 16
)
_BATCH = 16 * BATCH_FIELDS
_COUNT, _NEXT = range(2)  # of `fills`

# Tried on piles of 5,000, from 20 to 200 deep.
_ROUNDS = 8
EASE = 0.5  # of an overlap, that one step takes out
_SWELL = 1.0  # of an overlap, a second: easing alone spreads through a deep pile too slowly
_ROLLING = 0.003  # resistance, as a share of the push: about a ball's on a hard floor
_WEDGED = 3  # contacts


@apart
def support(bodies: Array, scratch: Scratch, contacts: Array, links: Array, rules: Rules, slowest: float) -> None:
    """Change the bodies' speeds so that no contact closes and no rod stretches, and ease their overlaps.

    A circle that three others press on, and whose rim is under `slowest`, does not turn at all. Or a pile would flow.
    """
    weighted = rules.gravity_x != 0 or rules.gravity_y != 0
    if not (len(contacts) or len(links)):
        return
    _wedge(bodies, scratch.loads[: len(bodies)], contacts, slowest)
    count = _fill_batches(bodies, scratch, contacts, rules, weighted)
    for batch in range(count if weighted else 0):
        _solve(scratch, batch, rules.friction, True)
    for _ in range(_ROUNDS if weighted or len(links) else 1):
        for batch in range(count):
            _solve(scratch, batch, rules.friction, False)
        hold_rods(scratch, links, rules)
    for at, body in enumerate(bodies):
        change = scratch.changes[unsigned(at)]
        body.vx, body.vy, body.rim = body.vx + change[0], body.vy + change[1], body.rim + change[2]
        change[0] = change[1] = change[2] = 0
    for batch in range(count):
        _ease(scratch, batch)
    for at, body in enumerate(bodies):
        change = scratch.changes[unsigned(at)]
        most = 2 * _ROLLING * change[2] * (rules.friction > 0)
        body.x, body.y, body.rim = body.x + change[0], body.y + change[1], body.rim - min(max(body.rim, -most), most)
        change[0] = change[1] = change[2] = 0
    for contact in contacts:
        lane = unsigned(max(contact.lane, 0))
        contact.push = scratch.batches[lane + unsigned(_PUSH)] if contact.lane >= 0 else 0
        contact.rub = scratch.batches[lane + unsigned(_RUB)] if contact.lane >= 0 else 0


@inlined
def _wedge(bodies: Array, loads: Array, contacts: Array, slowest: float) -> None:
    loads[:] = 0
    for contact in contacts[: len(contacts) if slowest else 0]:
        loads[unsigned(contact.a)] += contact.push > 0
        loads[unsigned(max(contact.b, 0))] += (contact.push > 0) & (contact.b >= 0)
    for at, body in enumerate(bodies[: len(bodies) if slowest else 0]):
        loads[unsigned(at)] *= abs(body.rim) < slowest
        body.rim *= loads[unsigned(at)] < _WEDGED


@inlined
def _fill_batches(bodies: Array, scratch: Scratch, contacts: Array, rules: Rules, weighted: bool) -> int:
    """Give their number. Contacts that are still apart stay out, since they may yet bounce."""
    fixed, fills, count = len(scratch.changes) - 1, scratch.fills, signed(0)
    earliest, swell = scratch.cells[: len(bodies)], _SWELL if weighted else 0.0  # each body's next batch
    earliest[:], fills[0, _COUNT], fills[0, _NEXT] = 0, 0, 0
    for contact in contacts:
        contact.lane, push = -1, contact.push * weighted
        if not (contact.gap <= 0) | (push != 0):
            continue
        a, b = unsigned(contact.a), unsigned(contact.b if contact.share_b else contact.a)
        batch = unsigned(max(earliest[a] * (contact.share_a != 0), earliest[b] * (contact.share_b != 0)))
        while fills[batch, _NEXT] != batch:
            fills[batch, _NEXT] = fills[unsigned(fills[batch, _NEXT]), _NEXT]
            batch = unsigned(fills[batch, _NEXT])
        if batch == count:
            if count == len(fills) - 1:
                continue
            count = _open_batch(scratch, count, fixed)
        lane, after = signed(fills[batch, _COUNT]), signed(batch) + 1
        fills[batch, _COUNT], fills[batch, _NEXT], earliest[a], earliest[b] = (
            lane + 1,
            after - (lane < 15),
            after,
            after,
        )
        pair = unsigned(32 * signed(batch) + lane)
        scratch.pairs[pair] = contact.a if contact.share_a else fixed
        scratch.pairs[pair + unsigned(16)] = contact.b if contact.share_b else fixed
        contact.lane = signed(batch) * _BATCH + lane
        own, (along, across) = scratch.batches[unsigned(contact.lane) :], closing(bodies, contact)
        overlap = -contact.gap - SLOP * bodies[a].radius
        allowed = max(contact.gap, 0.0) * (1 / rules.dt) - max(overlap, 0.0) * swell
        own[_NX], own[_NY], own[_SHARE_A], own[_SHARE_B] = contact.nx, contact.ny, contact.share_a, contact.share_b
        own[_TURN_A] = 2 * contact.share_a * (scratch.loads[a] < _WEDGED)
        own[_TURN_B] = 2 * contact.share_b * (scratch.loads[b] < _WEDGED)
        own[_GRIP], own[_OVERLAP] = 1 / (1 + own[_TURN_A] + own[_TURN_B]), overlap
        own[_ALONG], own[_ACROSS], own[_PUSH], own[_RUB] = along - allowed, across, push, contact.rub * weighted
    return count


@inlined
def _open_batch(scratch: Scratch, batch: int, fixed: int) -> int:
    """Its spare lanes do nothing. Gives the number of batches."""
    for field in range(0, _BATCH, 16):
        store(scratch.batches, batch * _BATCH + field, splat(0.0))
    store(scratch.pairs, 32 * batch, splat_int(fixed))
    store(scratch.pairs, 32 * batch + 16, splat_int(fixed))
    scratch.fills[batch + 1, _COUNT], scratch.fills[batch + 1, _NEXT] = 0, batch + 1
    return batch + 1


@inlined
def _solve(scratch: Scratch, batch: int, friction: float, is_start: bool) -> None:
    """Bring a batch's pushes and rubs nearer to the answer; or at the start, apply them as they are."""
    own = scratch.batches[unsigned(batch * _BATCH) :]
    a, b = (
        gather_quads(scratch.changes, scratch.pairs, 32 * batch),
        gather_quads(scratch.changes, scratch.pairs, 32 * batch + 16),
    )
    nx, ny, push, rub = load(own, _NX), load(own, _NY), load(own, _PUSH), load(own, _RUB)
    if not is_start:
        x, y = a[0] - b[0], a[1] - b[1]
        pushed = vmax(push + (x * nx + y * ny + load(own, _ALONG)), 0.0)
        rubbed = rub + (y * nx - x * ny + (a[2] + b[2] + load(own, _ACROSS))) * load(own, _GRIP)
        rubbed = vmin(vmax(rubbed, pushed * -friction), pushed * friction)
        store(own, _PUSH, pushed)
        store(own, _RUB, rubbed)
        push, rub = pushed - push, rubbed - rub
    x, y = push * nx - rub * ny, push * ny + rub * nx
    _shove(scratch, batch, a, b, x, y, (a[2] - rub * load(own, _TURN_A), b[2] - rub * load(own, _TURN_B)))


@inlined
def _ease(scratch: Scratch, batch: int) -> None:
    """Here a change is of the position, and its third number sums the pushes on the circle."""
    own = scratch.batches[unsigned(batch * _BATCH) :]
    a, b = (
        gather_quads(scratch.changes, scratch.pairs, 32 * batch),
        gather_quads(scratch.changes, scratch.pairs, 32 * batch + 16),
    )
    nx, ny, push = load(own, _NX), load(own, _NY), load(own, _PUSH)
    eased = vmax(load(own, _OVERLAP) + (a[0] - b[0]) * nx + (a[1] - b[1]) * ny, 0.0) * EASE
    _shove(
        scratch,
        batch,
        a,
        b,
        eased * nx,
        eased * ny,
        (a[2] + push * load(own, _SHARE_A), b[2] + push * load(own, _SHARE_B)),
    )


@inlined
def _shove(scratch: Scratch, batch: int, a: Lanes, b: Lanes, x: Lanes, y: Lanes, thirds: tuple[Lanes, Lanes]) -> None:
    share_a, share_b = (
        load(scratch.batches, batch * _BATCH + _SHARE_A),
        load(scratch.batches, batch * _BATCH + _SHARE_B),
    )
    scatter_quads(scratch.changes, scratch.pairs, 32 * batch, (a[0] - x * share_a, a[1] - y * share_a, thirds[0], a[3]))
    scatter_quads(
        scratch.changes, scratch.pairs, 32 * batch + 16, (b[0] + x * share_b, b[1] + y * share_b, thirds[1], b[3])
    )
