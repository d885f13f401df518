"""One plane item in one tile. items/columns.py describes its fields.

nearness   one over a pixel's depth. It is linear on the screen, and negative above the horizon.
footprint  the texels under a pixel: long toward the horizon, and short across.
sheet      one mip level. An image is a sheet of a single cell.

Filtering across a map's cells takes eight gathers where an image takes two. So the few cells under a tile are first
copied side by side, into an image.

A smooth plane takes up to MOST_TAPS samples along the footprint, between two mip levels. That keeps
the distance sharp where one sample of a coarser level would smear it. A block shares one footprint.
"""

import math
from typing import NamedTuple

import numpy as np

from inkplane.cpu.blend import blend_premultiplied
from inkplane.cpu.images.sampling import Rgba, colors_of, level_of, plus, summed, within
from inkplane.cpu.layout import (
    ALL_BLOCKS,
    BLOCK_X,
    BLOCK_Y,
    LANE_X,
    LANE_Y,
    NO_BLOCKS,
    ONE,
    TILE,
    TILE_PIXELS,
    Draw,
    Frame,
    Mask,
    Scratch,
    Textures,
)
from inkplane.cpu.target import pack
from inkplane.inputs.arguments import Array, Bounds
from inkplane.items.boxes import EVERYWHERE, NOWHERE, grown
from inkplane.items.columns import (
    BEYOND,
    CELL_HEIGHT,
    CELL_TABLE,
    CELL_WIDTH,
    CLAMP,
    FOG,
    FOG_END,
    FOG_START,
    IS_SMOOTH,
    MEANS,
    MOST_TAPS,
    NOTHING,
    ORIGIN_U,
    ORIGIN_V,
    PLANE_U,
    PLANE_V,
    PLANE_W,
    REPEAT,
    SLOTS,
    SOLID,
)
from inkplane.jit import Callback, helper, inlined, signed, unsigned
from inkplane.jit.lanes import (
    Lanes,
    below,
    gather_squares,
    gather_words,
    load,
    lowest_bit,
    splat,
    store,
    truncate,
    vfloor,
    vmax,
    vmin,
    where_below,
)

_FARTHEST = 2.0**22  # texels from the origin; float32 still counts whole ones there
_LEAST_NEARNESS = 1e-12
_TAP_REACH = MOST_TAPS + 2  # texels of a level, from a pixel's middle


class Linear(NamedTuple):
    """A value at the tile's middle, and its change per screen unit."""

    middle: float
    per_x: float
    per_y: float


class Patch(NamedTuple):
    """The plane as one tile sees it."""

    plane: Array
    u: Linear
    v: Linear
    w: Linear  # nearness
    grid: Array
    middle_x: float
    middle_y: float
    foggy: bool
    out: Array  # the tile's pixels, if they may be written directly; else empty


class Sheet(NamedTuple):
    texels: Array
    first: int  # where this level starts in a slot's row of texels
    slot_length: int  # 0 for an image
    table: Array  # each cell's slot
    columns: int
    cell: tuple[float, float]  # in texels, as is the size
    size: tuple[float, float]
    ratio: tuple[float, float]  # texels to one of the first level
    whole: tuple[float, float]  # the origin's texel, and how far into it
    part: tuple[float, float]
    edge: float  # what lies past it


@inlined
def _linear(plane: Array, first: int, frame: Frame, x: float, y: float) -> Linear:
    """(x, y) is the tile's middle, in canvas units from the item's point."""
    per_x, per_y = plane[first], plane[first + 1]
    return Linear(
        _tamed(per_x * x + per_y * y + plane[first + 2]),
        _tamed((frame.cos * per_x - frame.sin * per_y) / frame.zoom),
        _tamed((frame.sin * per_x + frame.cos * per_y) / frame.zoom),
    )


@inlined
def _tamed(value: float) -> float:
    return np.float32(value if abs(value) < 1e15 else 0.0)  # type: ignore[return-value]


@inlined
def _at(linear: Linear, x: Lanes, y: Lanes) -> Lanes:
    return x * linear.per_x + (y * linear.per_y + linear.middle)


@helper
def _sheet(textures: Textures, plane: Array, level: int) -> Sheet:
    """Levels go down through a map's cells until each is one texel, and then on through its image."""
    source, width, height, first = (
        int(plane[MEANS]),
        int(plane[CELL_WIDTH]),
        int(plane[CELL_HEIGHT]),
        0,
    )
    image = level_of(textures, source, signed(0))
    full = image.width * width, image.height * height
    while level and width * height > 1:
        level, first, width, height = level - 1, first + width * height, (width + 1) >> 1, (height + 1) >> 1
    if width * height > 1:
        table, cells = (
            level_of(textures, int(plane[CELL_TABLE]), signed(0)),
            level_of(textures, int(plane[SLOTS]), signed(0)),
        )
        slot_length, size = cells.width, (image.width * width, image.height * height)
    else:
        table = cells = level_of(textures, source, min(level, textures.levels.shape[1] - 1))
        first, slot_length, width, height, size = 0, 0, cells.width, cells.height, (cells.width, cells.height)
    ratio = size[0] / full[0], size[1] / full[1]
    u, v = plane[ORIGIN_U] * ratio[0], plane[ORIGIN_V] * ratio[1]
    return Sheet(
        cells.texels,
        first,
        slot_length,
        table.texels,
        table.width,
        _singles(width, height),
        _singles(size[0], size[1]),
        _singles(ratio[0], ratio[1]),
        _singles(np.floor(u), np.floor(v)),
        _singles(u - np.floor(u), v - np.floor(v)),
        plane[BEYOND],
    )


@inlined
def _texels_under(patch: Patch) -> Bounds:
    """Give the box of the first level's texels, from the origin, that the tile shows. It is endless at the horizon."""
    box, (u, v, w) = NOWHERE, (patch.u, patch.v, patch.w)
    for corner in range(4):
        x, y = patch.middle_x * (2 * (corner & 1) - 1), patch.middle_y * ((corner & 2) - 1)
        nearness = w.middle + x * w.per_x + y * w.per_y
        if not nearness > _LEAST_NEARNESS:
            return EVERYWHERE
        box = grown(
            box,
            (u.middle + x * u.per_x + y * u.per_y) / nearness,
            (v.middle + x * v.per_x + y * v.per_y) / nearness,
            0.0,
        )
    return box


@inlined
def _cells_under(sheet: Sheet, axis: int, low: float, high: float) -> tuple[float, float]:
    """Give the first cell along an axis that taps between these texels can read, and how many cells that are."""
    origin, per_cell = sheet.whole[axis] + sheet.part[axis], 1 / sheet.cell[axis]
    first = np.floor((low * sheet.ratio[axis] + origin - _TAP_REACH) * per_cell)
    return first, np.floor((high * sheet.ratio[axis] + origin + _TAP_REACH) * per_cell) + 1 - first


@helper
def _joined(sheet: Sheet, under: Bounds, room: Array) -> Sheet:
    """Give a map's cells under a box as an image in `room`; or the sheet as it is, if they cannot be one."""
    (left, columns), (top, rows) = (
        _cells_under(sheet, signed(0), under[0], under[2]),
        _cells_under(sheet, signed(1), under[1], under[3]),
    )
    width, height = int(sheet.cell[0]), int(sheet.cell[1])
    across, down, stride = sheet.columns, int(sheet.size[1]) // height, columns * width + 16
    is_inside = min(left, top) >= 0 and left + columns <= across and top + rows <= down
    fits = stride * (rows * height + 1) < len(room) - 16 and abs(left * width) + abs(top * height) < _FARTHEST
    if not (sheet.slot_length and fits and (is_inside or sheet.edge == REPEAT)):
        return sheet
    for row in range(int(rows)):
        cells, column = (int(top) + row) % down * across, int(left) % across
        for at in range(row * height * int(stride), row * height * int(stride) + int(columns) * width, width):
            first = signed(sheet.table[unsigned(cells + column)]) * sheet.slot_length + sheet.first
            for x in range(0, width, 16):  # what runs over is replaced by the next cell
                for y in range(height):
                    store(room, at + y * int(stride) + x, load(sheet.texels, first + y * width + x))
            column = column + 1 if column + 1 < across else 0
    size, whole = (
        _singles(stride, rows * height),
        _singles(sheet.whole[0] - left * width, sheet.whole[1] - top * height),
    )
    return Sheet(
        room, signed(0), signed(0), sheet.table, across, size, size, sheet.ratio, whole, sheet.part, float(CLAMP)
    )


@inlined
def _singles(a: float, b: float) -> tuple[float, float]:
    return np.float32(a), np.float32(b)  # type: ignore[return-value]


@inlined
def _wrapped(place: Lanes, count: float, edge: float) -> Lanes:
    if edge == REPEAT:
        place -= vfloor((place + 0.5) * (np.float32(1) / count)) * count
    return within(place, count)


@inlined
def _inside(place: Lanes, count: float, share: Lanes) -> Lanes:
    return where_below(place, 0.0, 0.0, where_below(place, count, share, 0.0))


@inlined
def _split(sheet: Sheet, x: Lanes, y: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """Texels of a map as cells, and places in them."""
    column, row = vfloor((x + 0.5) / sheet.cell[0]), vfloor((y + 0.5) / sheet.cell[1])
    return truncate(row * sheet.columns + column), x - column * sheet.cell[0], y - row * sheet.cell[1]


@inlined
def _locate(sheet: Sheet, x: Lanes, y: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """Texels of the sheet as indices into its array, and as places in their cells."""
    if not sheet.slot_length:
        return truncate(y) * int(sheet.cell[0]) + truncate(x), x, y
    cell, x, y = _split(sheet, x, y)
    return gather_words(sheet.table, cell) * sheet.slot_length + truncate(y * sheet.cell[0] + x) + sheet.first, x, y


@inlined
def _words(sheet: Sheet, x: Lanes, y: Lanes) -> Lanes:
    return gather_words(sheet.texels, _locate(sheet, x, y)[0])


@inlined
def _add_tap(total: Rgba, sheet: Sheet, u: Lanes, v: Lanes, weight: float) -> Rgba:
    u, v = u * sheet.ratio[0] + sheet.part[0] - 0.5, v * sheet.ratio[1] + sheet.part[1] - 0.5
    x, y = vfloor(u), vfloor(v)
    right, down = u - x, (v - y) * weight
    left, up = 1.0 - right, weight - down
    x, y = x + sheet.whole[0], y + sheet.whole[1]
    (width, height), edge = sheet.size, sheet.edge
    if edge == NOTHING:
        left, right = _inside(x, width, left), _inside(x + 1.0, width, right)
        up, down = _inside(y, height, up), _inside(y + 1.0, height, down)
    elif edge != REPEAT:
        right, down = where_below(x, 0.0, 0.0, right), where_below(y, 0.0, 0.0, down)
        left, up = 1.0 - right, weight - down
    x0, y0 = _wrapped(x, width, edge), _wrapped(y, height, edge)
    at, cell_x, cell_y = _locate(sheet, x0, y0)
    astride = below(sheet.cell[0] - 1.5, cell_x) | below(sheet.cell[1] - 1.5, cell_y)
    if astride or (edge == NOTHING and below(vmin(x, y), 0.0)):
        x1, y1 = _wrapped(x + 1.0, width, edge), _wrapped(y + 1.0, height, edge)
        top_left, top_right = gather_words(sheet.texels, at), _words(sheet, x1, y0)
        bottom_left, bottom_right = _words(sheet, x0, y1), _words(sheet, x1, y1)
    else:
        top_left, top_right, bottom_left, bottom_right = gather_squares(sheet.texels, at, int(sheet.cell[0]))
    total = plus(plus(total, top_left, left * up), top_right, right * up)
    return plus(plus(total, bottom_left, left * down), bottom_right, right * down)


@inlined
def _footprint(patch: Patch, frame: Frame, block: int) -> tuple[float, int, float, float]:
    """The mip level, the number of taps, and the step between them."""
    u, v, w = patch.u, patch.v, patch.w
    x, y = patch.grid[BLOCK_X + block] - patch.middle_x, patch.grid[BLOCK_Y + block] - patch.middle_y
    depth = 1 / max(w.middle + x * w.per_x + y * w.per_y, _LEAST_NEARNESS)
    here_u, here_v = (u.middle + x * u.per_x + y * u.per_y) * depth, (v.middle + x * v.per_x + y * v.per_y) * depth
    across, down = depth * frame.pixel_width, depth * frame.pixel_height
    long_u, long_v = (u.per_y - here_u * w.per_y) * down, (v.per_y - here_v * w.per_y) * down
    short_u, short_v = (u.per_x - here_u * w.per_x) * across, (v.per_x - here_v * w.per_x) * across
    long2, short2 = long_u * long_u + long_v * long_v, short_u * short_u + short_v * short_v
    if long2 < short2:
        long_u, long_v, long2, short2 = short_u, short_v, short2, long2
    if not 1 < long2 < 1e30:
        return 0.0 if long2 <= 1 else 30.0, 1, 0.0, 0.0
    length = math.sqrt(long2)
    side = max(math.sqrt(short2), length / MOST_TAPS, 1.0)
    taps = math.ceil(length / side - 0.01)
    share = (1 - side / length) / max(taps - 1, 1)
    return min(math.log2(side), 30.0), taps, long_u * share, long_v * share


@inlined
def _fogged(color: Rgba, plane: Array, depth: Lanes) -> Rgba:
    start, end = plane[FOG_START], plane[FOG_END]
    fog = vmin(vmax((depth - start) * (1 / (end - start)), 0.0), 1.0)
    clear, fog = 1.0 - fog, fog * color[3]
    return (
        color[0] * clear + fog * plane[FOG],
        color[1] * clear + fog * plane[FOG + 1],
        color[2] * clear + fog * plane[FOG + 2],
        color[3] * clear + fog * plane[FOG + 3],
    )


@inlined
def _places(patch: Patch, block: int) -> tuple[Lanes, Lanes, Lanes]:
    """A block's texels from the origin, and its nearness."""
    x = load(patch.grid, LANE_X) + (patch.grid[unsigned(BLOCK_X + block)] - patch.middle_x)
    y = load(patch.grid, LANE_Y) + (patch.grid[unsigned(BLOCK_Y + block)] - patch.middle_y)
    nearness = _at(patch.w, x, y)
    depth = 1.0 / vmax(nearness, _LEAST_NEARNESS)
    us, vs = _at(patch.u, x, y) * depth, _at(patch.v, x, y) * depth
    return vmin(vmax(us, -_FARTHEST), _FARTHEST), vmin(vmax(vs, -_FARTHEST), _FARTHEST), nearness


@inlined
def _put(patch: Patch, scratch: Scratch, block: int, color: Rgba, nearness: Lanes, shown: Lanes) -> None:
    if patch.foggy:
        color = _fogged(color, patch.plane, 1.0 / vmax(nearness, _LEAST_NEARNESS))
    if len(patch.out):
        store(patch.out, block * 16, pack(color[0] + 0.5, color[1] + 0.5, color[2] + 0.5, splat(255.0)))
    else:
        scratch.report[1] |= blend_premultiplied(scratch.blocks, block, color, shown * (1 / 255))


@helper
def _paint_crisp(patch: Patch, sheet: Sheet, scratch: Scratch, among: Mask) -> None:
    """In three short loops: the middle one, a texel at a time, beats any gather into lanes."""
    edge, cells, places = patch.plane[BEYOND], scratch.spare[:TILE_PIXELS], scratch.spare[TILE_PIXELS:]
    for block in range(64):
        us, vs, _ = _places(patch, block)
        x, y = (
            _wrapped(vfloor(us) + sheet.whole[0], sheet.size[0], edge),
            _wrapped(vfloor(vs) + sheet.whole[1], sheet.size[1], edge),
        )
        if sheet.slot_length:
            cell, x, y = _split(sheet, x, y)
            store(cells, block * 16, cell)
        store(places, block * 16, truncate(y) * int(sheet.cell[0]) + truncate(x))
    done = len(patch.out) and not patch.foggy
    words = patch.out if done else places
    for first in range(0, TILE_PIXELS, 8):
        if sheet.slot_length:
            for lane in range(8):
                at = unsigned(first + lane)
                words[at] = sheet.texels[sheet.table[cells[at]] * unsigned(sheet.slot_length) + places[at]]
        else:
            for lane in range(8):
                words[unsigned(first + lane)] = sheet.texels[places[unsigned(first + lane)]]
    while among and not done:
        block = lowest_bit(among)
        among &= among - ONE
        us, vs, nearness = _places(patch, block)
        shown = where_below(0.0, nearness, 1.0, 0.0)
        if edge == NOTHING:
            shown = _inside(vfloor(vs) + sheet.whole[1], sheet.size[1], shown)
            shown = _inside(vfloor(us) + sheet.whole[0], sheet.size[0], shown)
        _put(patch, scratch, block, colors_of(load(words, block * 16)), nearness, shown)


@helper
def _paint_smooth(patch: Patch, frame: Frame, textures: Textures, scratch: Scratch, among: Mask) -> None:
    under, level, coarse_level = _texels_under(patch), -1, -1
    fine_room, coarse_room = scratch.texels[0], scratch.texels[1]
    pixels_to_horizon = 1 / max(
        math.hypot(patch.w.per_x * frame.pixel_width, patch.w.per_y * frame.pixel_height), 1e-30
    )
    fine = coarse = _sheet(textures, patch.plane, signed(0))
    enlarged = True
    for corner in (0, 7, 56, 63):
        enlarged &= _footprint(patch, frame, corner)[:2] == (0, 1)
    nothing = splat(0.0), splat(0.0), splat(0.0), splat(0.0)
    if enlarged:
        fine = _joined(fine, under, fine_room)
    while among and enlarged:
        block = lowest_bit(among)
        among &= among - ONE
        us, vs, nearness = _places(patch, block)
        _put(patch, scratch, block, summed(_add_tap(nothing, fine, us, vs, 1.0)), nearness, splat(1.0))
    while among:
        block = lowest_bit(among)
        among &= among - ONE
        us, vs, nearness = _places(patch, block)
        wanted, taps, step_u, step_v = _footprint(patch, frame, block)
        coarse_share, color = wanted - int(wanted), nothing
        if int(wanted) != level:
            level, fine = int(wanted), _joined(_sheet(textures, patch.plane, int(wanted)), under, fine_room)
        if coarse_share and coarse_level != level + 1:
            coarse_level, coarse = level + 1, _joined(_sheet(textures, patch.plane, level + 1), under, coarse_room)
        for tap in range(taps):
            tap_u, tap_v = us + (tap - (taps - 1) / 2) * step_u, vs + (tap - (taps - 1) / 2) * step_v
            color = _add_tap(color, fine, tap_u, tap_v, (1 - coarse_share) / taps)
            if coarse_share:
                color = _add_tap(color, coarse, tap_u, tap_v, coarse_share / taps)
        _put(patch, scratch, block, summed(color), nearness, vmin(vmax(nearness * pixels_to_horizon + 0.5, 0.0), 1.0))


@Callback
def paint_plane(draw: Draw, scratch: Scratch, item: int, column: int, row: int, among: Mask, bare: bool) -> bool:
    """Paint one tile, as the painter (see shade.py) of a plane in perspective, such as Mode 7's ground."""
    items, frame, grid, target = draw.items, draw.frame, draw.grid, draw.target
    plane, point = items.planes[items.details[item]], items.points[items.offsets[item]]
    middle_x, middle_y = TILE / 2 * frame.pixel_width, TILE / 2 * frame.pixel_height
    dx, dy = (2 * column + 1) * middle_x - frame.middle_x, (2 * row + 1) * middle_y - frame.middle_y
    canvas_x = (frame.cos * dx + frame.sin * dy) / frame.zoom + (frame.center_x - point[0])
    canvas_y = (frame.cos * dy - frame.sin * dx) / frame.zoom + (frame.center_y - point[1])
    u = _linear(plane, signed(PLANE_U), frame, canvas_x, canvas_y)
    v = _linear(plane, signed(PLANE_V), frame, canvas_x, canvas_y)
    w = _linear(plane, signed(PLANE_W), frame, canvas_x, canvas_y)
    swing = abs(w.per_x) * middle_x + abs(w.per_y) * middle_y
    rest = among if w.middle + swing > 0 else NO_BLOCKS
    scratch.report[0], scratch.report[1] = rest, NO_BLOCKS
    if not rest:
        return False

    foggy = (w.middle - swing) * plane[FOG_START] < 1 and plane[FOG_END] > 0
    direct, tile = (
        bare and plane[SOLID] != 0 and w.middle - swing > _LEAST_NEARNESS,
        row * frame.columns + column,
    )
    out = target.pixels[tile * TILE_PIXELS : (tile + direct) * TILE_PIXELS]
    middle = _singles(middle_x, middle_y)
    patch = Patch(plane, u, v, w, grid, middle[0], middle[1], foggy, out)
    if plane[IS_SMOOTH]:
        _paint_smooth(patch, frame, draw.textures, scratch, rest)
    else:
        _paint_crisp(patch, _sheet(draw.textures, plane, signed(0)), scratch, rest)
    if direct:
        target.stored[tile], target.fractional[tile] = ALL_BLOCKS, NO_BLOCKS
    return direct
