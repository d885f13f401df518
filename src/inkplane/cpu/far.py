"""Segments too far or too large for float32, brought near in float64.

A *far* segment has an end or a radius beyond FAR. It is cut down to the part that shapes the
surface. If its radius is still *vast* after that, each tile gets a stand-in of its own: the same
edge, moved in along its normal to a radius that float32 can hold.
"""

import math

from inkplane.cpu.layout import Frame
from inkplane.items.columns import Items
from inkplane.jit import helper, inlined

Disc = tuple[float, float, float]

# float32 resolves 1/256 pixel here. A stand-in's extra curvature moves an edge by up to 1/128.
VAST = 32768.0
FAR = 2 * VAST
_LARGEST = 1e307  # sums and turns of such numbers stay finite


@inlined
def to_screen(items: Items, frame: Frame, point: int) -> Disc:
    """Give one of the picture's points and its radius, on the screen. It may overflow; `fits` tells."""
    x = (items.points[point, 0] - frame.center_x) * frame.zoom
    y = (items.points[point, 1] - frame.center_y) * frame.zoom
    return (
        frame.cos * x - frame.sin * y + frame.middle_x,
        frame.sin * x + frame.cos * y + frame.middle_y,
        items.radii[point] * frame.zoom,
    )


@inlined
def relative(items: Items, frame: Frame, point: int, x: float, y: float) -> Disc:
    """Give one of the picture's points and its radius, measured from screen position (x, y). It is always finite."""
    return seen_from(frame, (items.points[point, 0], items.points[point, 1], items.radii[point]), x, y)


@inlined
def seen_from(frame: Frame, disc: Disc, x: float, y: float) -> Disc:
    """Give a disc of the canvas as seen from screen position (x, y), finite however large the zoom."""
    u, v, radius = disc[0] / 2 - frame.center_x / 2, disc[1] / 2 - frame.center_y / 2, disc[2]  # halves cannot overflow
    zoom = min(frame.zoom, _LARGEST / max(abs(u), abs(v), radius))
    u, v = u * zoom * 2, v * zoom * 2
    return (
        frame.cos * u - frame.sin * v + (frame.middle_x - x),
        frame.sin * u + frame.cos * v + (frame.middle_y - y),
        radius * zoom,
    )


@helper
def bring_near(
    items: Items, frame: Frame, first: int, last: int, x: float, y: float, reach: float, largest: float
) -> tuple[bool, Disc, Disc]:
    """Give a segment that looks, within `reach` of (x, y), like the one between two points.

    Gives whether it shows there at all, and its discs relative to (x, y). An edge of more than
    `largest` radius is moved in to that radius.
    """
    ax, ay, ar = relative(items, frame, first, x, y)
    bx, by, br = relative(items, frame, last, x, y)
    if math.hypot(bx, by) < math.hypot(ax, ay):  # measure from the nearer end, which has the finer digits
        ax, ay, ar, bx, by, br = bx, by, br, ax, ay, ar
    length = math.hypot(bx - ax, by - ay)
    if length <= abs(br - ar):  # one disc holds the other
        if br > ar:
            ax, ay, ar = bx, by, br
        bx, by, br, ux, uy, flare = ax, ay, ar, 1.0, 0.0, 0.0
    else:
        ux, uy, flare = (bx - ax) / length, (by - ay) / length, (br - ar) / length

    # Positions along the segment's line count from the foot of (x, y), which lies `aside` from it.
    aside, start = ay * ux - ax * uy, ax * ux + ay * uy
    end = max(bx * ux + by * uy, start)
    slant = flare / math.sqrt(max(1 - flare * flare, 1e-30))
    ideal = abs(aside) * slant
    nearest = min(max(ideal, start), end)
    radius = ar + (nearest - start) * flare
    distance = math.hypot(aside, nearest)
    if distance - radius < -reach - 1:
        return True, (0.0, 0.0, reach + 1), (0.0, 0.0, reach + 1)

    # Within reach, the nearest position differs from this one by no more than `spread`.
    spread = reach * (1 + abs(slant)) + 1
    low, high = max(nearest - spread, start), min(nearest + spread, end)
    excess = max(radius - largest, 0.0)
    if excess > 0:
        low, high = max(low, nearest - largest), min(high, nearest + largest)
    kept = (distance - excess) / distance if excess > 0 else 1.0
    aside, middle, radius = aside * kept, nearest * kept, radius - excess
    low, high = low - nearest, high - nearest
    return (
        distance - excess - radius < reach + 1,
        ((middle + low) * ux - aside * uy, (middle + low) * uy + aside * ux, max(radius + low * flare, 0.0)),
        ((middle + high) * ux - aside * uy, (middle + high) * uy + aside * ux, max(radius + high * flare, 0.0)),
    )


@inlined
def fits(a: Disc, b: Disc) -> bool:
    """Is float32 fine enough for this segment? Not if anything is NaN."""
    return abs(a[0]) + abs(a[1]) + a[2] + abs(b[0]) + abs(b[1]) + b[2] < 2 * FAR
