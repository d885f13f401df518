"""Which of a tile's blocks a segment may touch, and which it covers wholly: for 16 segments at a time.

span   some of one line of blocks, as 8 bits. A convex shape reaches one span in each line.
words  a mask in two halves of 32 bits: the upper four lines of blocks, and the lower four.

Coordinates are pixels from the tile's corner. Only pixel centres count.
"""

from inkplane.cpu.layout import TILE
from inkplane.jit import inlined
from inkplane.jit.lanes import Lanes, splat_int, truncate, vabs, vmax, vmin, vsqrt, where_below

Ends = tuple[Lanes, Lanes, Lanes, Lanes]  # x and y of one end, then of the other
Words = tuple[Lanes, Lanes]


@inlined
def _span_within(before: Lanes, after: Lanes) -> Lanes:
    """A line without so many blocks, rounded down, at its start and at its end."""
    return (255 << truncate(vmin(vmax(before, 0.0), 8.0))) & (255 >> truncate(vmin(vmax(after, 0.0), 8.0)))


@inlined
def _span(left: Lanes, right: Lanes) -> Lanes:
    """The blocks that have a pixel's centre between two edges."""
    return _span_within((left + 0.5) * 0.25, (TILE + 0.5 - right) * 0.25)


@inlined
def _push(words: Words, span: Lanes) -> Words:
    """With the lines moved up by one, and this span as the lowest."""
    return words[0] >> 8 | words[1] << 24, words[1] >> 8 | span << 24


@inlined
def _lines(top: Lanes, bottom: Lanes) -> Words:
    """All the blocks of the lines that have a pixel's centre between two edges."""
    # Multiplying spreads four bits to the lowest bit of four bytes.
    lines = _span(top, bottom)
    upper, lower = (lines & 15) * 0x204081 & 0x01010101, (lines >> 4) * 0x204081 & 0x01010101
    return (upper << 8) - upper, (lower << 8) - lower


@inlined
def near_box(ends: Ends, reach: Lanes) -> Words:
    """Give the blocks within `reach` of the box around the ends."""
    ax, ay, bx, by = ends
    columns = _span(vmin(ax, bx) - reach, vmax(ax, bx) + reach) * 0x01010101
    upper, lower = _lines(vmin(ay, by) - reach, vmax(ay, by) + reach)
    return columns & upper, columns & lower


@inlined
def near_line(v: Lanes, cos: Lanes, sin: Lanes, reach: Lanes) -> Words:
    """Give the blocks within `reach` of the endless line of a shape (see coverage.py), whose V is `v`."""
    # A level line is tilted a little, which moves it by less than the callers' allowance for rounding.
    per_sin = 0.25 / where_below(vabs(sin), 1e-4, 1e-4, sin)
    middle, step = (v + 2.0 * cos) * per_sin, 4.0 * cos * per_sin
    spread = (reach + 1.5 * vabs(cos)) * vabs(per_sin)
    before, after, words = middle - spread + 0.125, 8.125 - middle - spread, (splat_int(0), splat_int(0))
    for _ in range(8):
        words, before, after = _push(words, _span_within(before, after)), before + step, after - step
    return words


@inlined
def _disc(x: Lanes, y: Lanes, radius: Lanes, margin: float) -> Words:
    """A block counts if its centre, moved by `margin` on both axes away from the disc's, lies in the disc."""
    radius2, aside, words = radius * radius * (1 / 16), (y - 2.0) * 0.25, (splat_int(0), splat_int(0))
    before, after = (x + (2.0 + margin)) * 0.25, (TILE + 2.0 + margin - x) * 0.25
    for _ in range(8):
        height = vmax(vabs(aside) + margin * 0.25, 0.0)
        half_chord = vsqrt(vmax(radius2 - height * height, 0.0))
        words, aside = _push(words, _span_within(before - half_chord, after - half_chord)), aside - 1.0
    return words


@inlined
def near_disc(x: Lanes, y: Lanes, radius: Lanes) -> Words:
    """Give the blocks with a pixel in the disc, and maybe those straight above and below its centre."""
    return _disc(x, y, radius, -1.5)


@inlined
def inside_disc(x: Lanes, y: Lanes, radius: Lanes) -> Words:
    """Give the blocks with every pixel in the disc."""
    return _disc(x, y, radius, 1.5)
