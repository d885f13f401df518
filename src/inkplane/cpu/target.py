"""The pixels that persist: finishing a tile into them, fading them, and reading them out."""

import numpy as np

from inkplane.cpu.layout import (
    BLOCK_FLOATS,
    BLUE,
    GREEN,
    ONE,
    RED,
    TILE,
    TILE_PIXELS,
    TRANSMITTANCE,
    Mask,
    Scratch,
    Target,
)
from inkplane.inputs.arguments import Array
from inkplane.jit import Matrix, Vector, helper, inlined, kernel, unsigned
from inkplane.jit.lanes import (
    Lanes,
    below,
    load,
    lowest_bit,
    prefetch,
    reserve,
    splat,
    splat_int,
    store,
    to_float,
    transpose_quarters,
    truncate,
    vfloor,
    vmax,
    vmin,
    where_below,
)

_TILES_A_TICKET = 16


@inlined
def unpack(words: Lanes) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """The four channels of RGBA8 words, as floats in 0..255."""
    return to_float(words & 255), to_float(words >> 8 & 255), to_float(words >> 16 & 255), to_float(words >> 24)


@inlined
def pack(red: Lanes, green: Lanes, blue: Lanes, alpha: Lanes) -> Lanes:
    """Channels in 0..255, to which the caller has added a half."""
    return truncate(red) | truncate(green) << 8 | truncate(blue) << 16 | truncate(alpha) << 24


@inlined
def _words(target: Target, tile: int, stored: Mask, block: int) -> Lanes:
    if stored >> np.uint64(block) & ONE:
        return load(target.pixels, tile * TILE_PIXELS + block * 16)
    return splat_int(target.flat[unsigned(tile)])


@inlined
def pixels_behind(target: Target, tile: int, block: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """What a block holds now, premultiplied, in 0..255."""
    return unpack(_words(target, tile, target.stored[tile], block))


@inlined
def flood_tile(target: Target, tile: int, color: tuple[float, float, float, float]) -> None:
    """Make a tile one opaque color, without touching its pixels."""
    red, green, blue = int(color[0] * 255 + 0.5), int(color[1] * 255 + 0.5), int(color[2] * 255 + 0.5)
    target.stored[tile], target.flat[tile] = 0, red | green << 8 | blue << 16 | 255 << 24


@helper
def finish_tile(target: Target, scratch: Scratch, tile: int, changed: Mask) -> None:
    """Put what the target holds behind the changed blocks, round once, and reset the scratch."""
    stored, erased = target.stored[tile], scratch.holding[0]
    target.stored[tile] = stored | changed
    scratch.holding[0] = 0
    flat, on_flat, on_stored = unpack(splat_int(target.flat[tile])), changed & ~stored, changed & stored
    while on_flat:
        _finish_block(target, scratch, tile, lowest_bit(on_flat), flat, bool(erased))
        on_flat &= on_flat - ONE
    while on_stored:
        behind = unpack(load(target.pixels, tile * TILE_PIXELS + lowest_bit(on_stored) * 16))
        _finish_block(target, scratch, tile, lowest_bit(on_stored), behind, bool(erased))
        on_stored &= on_stored - ONE


@inlined
def _finish_block(
    target: Target, scratch: Scratch, tile: int, block: int, behind: tuple[Lanes, ...], erased: bool
) -> None:
    blocks, at, zero = scratch.blocks, block * BLOCK_FLOATS, splat(0.0)
    red, green, blue, alpha = behind
    transmittance = load(blocks, at + TRANSMITTANCE)
    alpha = (alpha - 255.0) * transmittance + 255.5
    if erased:
        alpha = vmin(vmax(alpha - load(scratch.held, block * 16) * 255.0, 0.0), 255.5)
        store(scratch.held, block * 16, zero)
    words = pack(
        vmin(load(blocks, at + RED) * 255.0 + (red * transmittance + 0.5), alpha),
        vmin(load(blocks, at + GREEN) * 255.0 + (green * transmittance + 0.5), alpha),
        vmin(load(blocks, at + BLUE) * 255.0 + (blue * transmittance + 0.5), alpha),
        alpha,
    )
    store(target.pixels, tile * TILE_PIXELS + block * 16, words)
    store(blocks, at + RED, zero)
    store(blocks, at + GREEN, zero)
    store(blocks, at + BLUE, zero)
    store(blocks, at + TRANSMITTANCE, splat(1.0))


@inlined
def _convert(words: Lanes, straight: bool, swapped: bool) -> Lanes:
    if swapped:
        return words & 0xFF00FF00 | words >> 16 & 255 | (words & 255) << 16
    if not straight or not below(to_float(words >> 24), 255.0):
        return words
    red, green, blue, alpha = unpack(words)
    gain = 255.0 / vmax(alpha, 1.0)
    return pack(red * gain + 0.5, green * gain + 0.5, blue * gain + 0.5, alpha)


@kernel
def read(
    target: Target,
    out: Matrix[np.uint32],
    top: int,
    straight: bool,
    swapped: bool,
    spare: Vector[np.uint32],
    tickets: Vector[np.int64],
) -> bool:
    """Take rows until none is left, writing `out`, (height, width) uint32, from row `top`. `swapped` is BGRA."""
    height, width = out.shape
    columns = (width + TILE - 1) // TILE
    while True:
        row = reserve(tickets, 1)
        if row * TILE >= height:
            return True
        for y in range(row * TILE, min(row * TILE + TILE, height), 4):
            for column in range(columns):
                tile, left, first = (top + row) * columns + column, column * TILE, (y & 28) * 2
                stored = target.stored[unsigned(tile)] >> Mask(first) & Mask(255)
                if left + TILE > width or y + 4 > height:
                    _read_edge(target, tile, first, out[y : y + 4], left, straight, swapped, spare)
                elif stored:
                    for block in range(first, first + 8):
                        prefetch(target.pixels, (tile + 4) * TILE_PIXELS + 16 * block)
                    _read_line(target, tile, first, out, y * width + left, straight, swapped)
                else:
                    words = _convert(splat_int(target.flat[unsigned(tile)]), straight, swapped)
                    for line in range(y, y + 4):
                        store(out, line * width + left, words)
                        store(out, line * width + left + 16, words)


@inlined
def _read_line(target: Target, tile: int, first: int, out: Array, at: int, straight: bool, swapped: bool) -> None:
    """Eight blocks side by side. Four at a time become whole vectors of four lines of pixels."""
    stored, width = target.stored[unsigned(tile)], out.shape[1]
    for half in range(2):
        block = first + 4 * half
        a, b = _words(target, tile, stored, block), _words(target, tile, stored, block + 1)
        c, d = _words(target, tile, stored, block + 2), _words(target, tile, stored, block + 3)
        if swapped or (straight and below(to_float((a & b & c & d) >> 24), 255.0)):
            a, b = _convert(a, straight, swapped), _convert(b, straight, swapped)
            c, d = _convert(c, straight, swapped), _convert(d, straight, swapped)
        for line, words in enumerate(transpose_quarters(a, b, c, d)):
            store(out, at + line * width + 16 * half, words)


@helper
def _read_edge(
    target: Target, tile: int, first: int, lines: Array, left: int, straight: bool, swapped: bool, spare: Array
) -> None:
    """Eight blocks that the surface's right or lower edge may cut."""
    for x in range(left, min(left + TILE, lines.shape[1]), 4):
        store(spare, 0, _convert(_words(target, tile, target.stored[tile], first + (x - left) // 4), straight, swapped))
        for j in range(len(lines)):
            for i in range(min(lines.shape[1] - x, 4)):
                lines[j, x + i] = spare[4 * j + i]


@inlined
def _faded(words: Lanes, kept: float) -> Lanes:
    """Alpha loses at least one level, or rounding would stop a faint pixel from ever going. Colors follow it."""
    red, green, blue, alpha = unpack(words)
    less = vfloor(vmax(vmin(alpha * kept + 0.5, alpha - 0.5), 0.0))
    share = less / vmax(alpha, 1.0)
    # Rounding many small steps to nearest would shift the hue, so their threshold moves by the golden ratio.
    rounding = where_below(alpha - less, 8.0, (to_float((words >> 24) * 158 & 255) + 0.5) * (1 / 256), 0.5)
    red, green, blue = red * share + rounding, green * share + rounding, blue * share + rounding
    return pack(vmin(red, less), vmin(green, less), vmin(blue, less), less)


@kernel
def fade(target: Target, kept: float, spare: Vector[np.uint32], tickets: Vector[np.int64]) -> bool:
    """Take tiles until none is left, and leave their pixels this share of their alpha."""
    while True:
        first = reserve(tickets, _TILES_A_TICKET)
        if first >= len(target.stored):
            return True
        for tile in range(first, min(first + _TILES_A_TICKET, len(target.stored))):
            store(spare, 0, _faded(splat_int(target.flat[tile]), kept))
            target.flat[tile] = spare[0]
            rest = target.stored[tile]
            while rest:
                at = tile * TILE_PIXELS + lowest_bit(rest) * 16
                rest &= rest - ONE
                store(target.pixels, at, _faded(load(target.pixels, at), kept))
