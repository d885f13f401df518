"""Moving a circle through one step, inside the box and never through a wall."""

import math

from inkplane.circles.contacts import note
from inkplane.circles.layout import Rules, State, Touches
from inkplane.circles.walls import RADIUS, Walls, find_near, time_of_impact, toward
from inkplane.jit import apart, inlined, signed

DEEPEST = 0.1  # of its radius, that a sweep lets a circle into a wall, so that the next step finds the contact
_MOST_SLIDES = 4  # along walls in one step


@inlined
def fly(
    place: float, speed: float, radius: float, length: float, gravity: float, rules: Rules, resting: float
) -> tuple[float, float]:
    """Give a circle's place and speed along one axis after a step, inside the box. Its path is an exact parabola."""
    low = min(radius, length / 2)
    place += (speed + gravity * rules.dt / 2) * rules.dt
    speed += gravity * rules.dt
    if not low <= place <= length - low:
        wall, inward = (low, 1.0) if place < low else (length - low, -1.0)
        kept = rules.restitution if -speed * inward > resting else 0.0
        mirrored = min(max(wall + (wall - place) * kept, low), length - low)
        # It keeps the energy that it would have at the place that it is moved to.
        size = math.sqrt(max(speed * speed + 2 * gravity * (mirrored - place), 0.0))
        place, speed = mirrored, size * inward * (kept if speed * inward < 0 else 1.0)
    return place, speed


@apart
def sweep(
    state: State, row: int, x: float, y: float, walls: Walls, rules: Rules, elastic: bool, touches: Touches
) -> None:
    """Take a circle from (x, y) toward where it now is, along or off the walls in its way."""
    end_x, end_y, radius = state.positions[row, 0], state.positions[row, 1], state.radii[row]
    across, down, reach, has_met = end_x - x, end_y - y, radius * (1 if elastic else 1 - DEEPEST), False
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
            note(touches, state.ids[row], walls.ids[met])
    if has_met:
        state.positions[row, 0], state.positions[row, 1] = x, y
        square = state.velocities[row, 0] ** 2 + state.velocities[row, 1] ** 2
        if elastic and square:  # it keeps the energy that it had where it was going
            gained = 2 * (rules.gravity_x * (x - end_x) + rules.gravity_y * (y - end_y))
            for axis in range(2):
                state.velocities[row, axis] *= math.sqrt(max(1 + gained / square, 0.0))
