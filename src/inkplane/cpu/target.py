"""The pixels that persist: finishing a tile into them, fading them, and reading them out."""

import numpy as np

from inkplane.cpu.layout import (
    ALL_BLOCKS,
    BLOCK_FLOATS,
    BLUE,
    GREEN,
    NO_BLOCKS,
    ONE,
    RED,
    TILE,
    TILE_PIXELS,
    TRANSMITTANCE,
    Mask,
    Scratch,
    Target,
)
from inkplane.images.packing import straightened, unpack
from inkplane.inputs.arguments import Array
from inkplane.inputs.color import Rgba
from inkplane.items.tiles import Tiles
from inkplane.jit import Matrix, Vector, apart, inlined, kernel, signed, unsigned
from inkplane.jit.lanes import (
    Lanes,
    below,
    count_bits,
    load,
    lowest_bit,
    prefetch,
    reserve,
    splat,
    splat_int,
    store,
    swap_red_and_blue,
    to_float,
    transpose_quarters,
    truncate,
    vfloor,
    vmax,
    vmin,
)

Channels = tuple[Lanes, Lanes, Lanes, Lanes]

_TILES_A_TICKET = 16
_TILES_AHEAD = 2  # in reading out, which waits for memory and little else
_SIGNS = 0x80808080


@inlined
def pack(red: Lanes, green: Lanes, blue: Lanes, alpha: Lanes) -> Lanes:
    """Give RGBA8 words from channels in 0..255, to which the caller has added a half."""
    return truncate(red) | truncate(green) << 8 | truncate(blue) << 16 | truncate(alpha) << 24


@inlined
def _words(target: Target, tile: int, stored: Mask, block: int) -> Lanes:
    if stored >> np.uint64(block) & ONE:
        return load(target.pixels, tile * TILE_PIXELS + block * 16)
    return splat_int(target.flat[unsigned(tile)])


@inlined
def _fractions(target: Target, tile: int, block: int) -> Lanes:
    if target.fractional[unsigned(tile)] >> Mask(block) & ONE:
        return load(target.fractions, tile * TILE_PIXELS + block * 16)
    return splat_int(0 if target.stored[unsigned(tile)] >> Mask(block) & ONE else target.flat_fractions[unsigned(tile)])


@inlined
def _joined(words: Lanes, fractions: Lanes) -> Channels:
    (red, green, blue, alpha), parts = unpack(words), unpack(fractions ^ _SIGNS)
    return (
        parts[0] * (1 / 256) + (red - 0.5),
        parts[1] * (1 / 256) + (green - 0.5),
        parts[2] * (1 / 256) + (blue - 0.5),
        parts[3] * (1 / 256) + (alpha - 0.5),
    )


@inlined
def _parted(channels: Channels) -> tuple[Lanes, Lanes]:
    """Words and their fractions, from channels in 0..255 to which the caller has added a half."""
    red, green = truncate(channels[0] * 256.0 + 0.5), truncate(channels[1] * 256.0 + 0.5)
    blue, alpha = truncate(channels[2] * 256.0 + 0.5), truncate(channels[3] * 256.0 + 0.5)
    even, odd = red | blue << 16, green | alpha << 16
    return even >> 8 & 0x00FF00FF | odd & 0xFF00FF00, (even & 0x00FF00FF | odd << 8 & 0xFF00FF00) ^ _SIGNS


@inlined
def pixels_behind(target: Target, tile: int, block: int) -> Channels:
    """Give what a block holds now, premultiplied, in 0..255."""
    return _joined(_words(target, tile, target.stored[unsigned(tile)], block), _fractions(target, tile, block))


@inlined
def opaque_word(color: Rgba) -> int:
    """Give the pixel of this color, whatever its alpha."""
    return int(color[0] * 255 + 0.5) | int(color[1] * 255 + 0.5) << 8 | int(color[2] * 255 + 0.5) << 16 | 255 << 24


@inlined
def flood_tile(target: Target, tile: int, color: Rgba) -> None:
    """Make a tile one opaque color, without touching its pixels."""
    at = unsigned(tile)
    target.stored[at], target.flat[at], target.fractional[at], target.flat_fractions[at] = 0, opaque_word(color), 0, 0


@inlined
def close_blocks(target: Target, tile: int, blocks: Mask, word: int) -> None:
    """Give these blocks one pixel throughout, with no fractions."""
    words = splat_int(word)
    target.stored[unsigned(tile)] |= blocks
    target.fractional[unsigned(tile)] &= ~blocks
    while blocks:
        store(target.pixels, tile * TILE_PIXELS + lowest_bit(blocks) * 16, words)
        blocks &= blocks - ONE


@inlined
def reflood_tile(target: Target, tile: int, blocks: Mask, word: int) -> None:
    """Do as `close_blocks`; but if fewer blocks show the tile's flat color, store those in place of these."""
    at = unsigned(tile)
    others = ~(target.stored[at] | blocks)
    if count_bits(others) < count_bits(blocks) and not (others and target.flat_fractions[at]):
        target.stored[at], target.fractional[at] = target.stored[at] & ~blocks, target.fractional[at] & ~blocks
        blocks, word, target.flat[at], target.flat_fractions[at] = others, signed(target.flat[at]), word, 0
    close_blocks(target, tile, blocks, word)


@inlined
def veil_tile(target: Target, tile: int, veil: Rgba, keeps_fractions: bool, spare: Array) -> None:
    """Lay a premultiplied color, whose last number is its transmittance, over a tile that has no stored blocks."""
    sums = splat(veil[0]), splat(veil[1]), splat(veil[2]), splat(veil[3])
    channels = _over(sums, splat(0.0), pixels_behind(target, tile, signed(0)))
    _set_flat(
        target,
        tile,
        _parted(channels)
        if keeps_fractions
        else (pack(channels[0], channels[1], channels[2], channels[3]), splat_int(0)),
        spare,
    )


@inlined
def _set_flat(target: Target, tile: int, parts: tuple[Lanes, Lanes], spare: Array) -> None:
    store(spare, 0, parts[0])
    store(spare, 16, parts[1])
    target.flat[unsigned(tile)], target.flat_fractions[unsigned(tile)] = spare[0], spare[16]


@apart
def finish_tile(target: Target, scratch: Scratch, tile: int, changed: Mask, keeps_fractions: bool) -> None:
    """Put what the target holds behind the changed blocks, round once, and reset the scratch."""
    stored, erased, rest, first = target.stored[tile], bool(scratch.holding[0]), changed, tile * TILE_PIXELS
    flat = unpack(splat_int(target.flat[tile]))
    while rest:
        block = lowest_bit(rest)
        rest &= rest - ONE
        if keeps_fractions:
            words, fractions = _parted(_finished(scratch, block, pixels_behind(target, tile, block), erased))
            store(target.fractions, first + block * 16, fractions)
        else:  # nothing has been drawn here since it was cleared
            red, green, blue, alpha = _finished(scratch, block, flat, erased)
            words = pack(red, green, blue, alpha)
        store(target.pixels, first + block * 16, words)
    target.stored[tile], scratch.holding[0] = stored | changed, 0
    target.fractional[tile] |= changed if keeps_fractions else NO_BLOCKS


@inlined
def _finished(scratch: Scratch, block: int, behind: Channels, erased: bool) -> Channels:
    blocks, at, zero = scratch.blocks, block * BLOCK_FLOATS, splat(0.0)
    sums = load(blocks, at + RED), load(blocks, at + GREEN), load(blocks, at + BLUE), load(blocks, at + TRANSMITTANCE)
    store(blocks, at + RED, zero)
    store(blocks, at + GREEN, zero)
    store(blocks, at + BLUE, zero)
    store(blocks, at + TRANSMITTANCE, splat(1.0))
    if not erased:
        return _over(sums, zero, behind)
    held = load(scratch.held, block * 16)
    store(scratch.held, block * 16, zero)
    return _over(
        sums, vmin(vmax(held * 255.0, (behind[3] - 255.0) * sums[3]), (behind[3] - 255.0) * sums[3] + 255.0), behind
    )


@inlined
def _over(sums: Channels, erased: Lanes, behind: Channels) -> Channels:
    """In 0..255, plus a half. The last of the sums is their transmittance."""
    transmittance = sums[3]
    alpha = (behind[3] - 255.0) * transmittance + 255.5 - erased
    return (
        vmin(sums[0] * 255.0 + (behind[0] * transmittance + 0.5), alpha),
        vmin(sums[1] * 255.0 + (behind[1] * transmittance + 0.5), alpha),
        vmin(sums[2] * 255.0 + (behind[2] * transmittance + 0.5), alpha),
        alpha,
    )


@inlined
def _converted(target: Target, tile: int, block: int, straight: bool, swapped: bool) -> Lanes:
    words = _words(target, tile, target.stored[unsigned(tile)], block)
    if swapped:
        return swap_red_and_blue(words)
    if not straight or not below(to_float(words >> 24), 255.0):
        return words
    red, green, blue, alpha = _joined(words, _fractions(target, tile, block))
    return straightened(red, green, blue, alpha)


@kernel
def clear(target: Target, columns: int, tiles: Tiles, word: int) -> None:
    """Give these tiles one pixel throughout, without touching any."""
    for row in range(tiles.top, tiles.bottom):
        part = slice(row * columns + tiles.left, row * columns + tiles.right)
        target.flat[part], target.flat_fractions[part], target.stored[part], target.fractional[part] = word, 0, 0, 0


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
        for column in range(columns):
            tile, left = (top + row) * columns + column, column * TILE
            _ask_for(target, min(tile + _TILES_AHEAD, len(target.stored) - 1))
            if (
                left + TILE <= width
                and row * TILE + TILE <= height
                and not (straight and _is_translucent(target, tile))
            ):
                _read_tile(target, tile, out, row * TILE * width + left, straight, swapped)
                continue
            for y in range(row * TILE, min(row * TILE + TILE, height), 4):
                _read_lines(target, tile, (y & 28) * 2, out[y : y + 4], left, straight, swapped, spare)


@inlined
def _ask_for(target: Target, tile: int) -> None:
    rest = target.stored[unsigned(tile)]
    while rest:
        prefetch(target.pixels, tile * TILE_PIXELS + 16 * lowest_bit(rest))
        rest &= rest - ONE


@inlined
def _is_translucent(target: Target, tile: int) -> bool:
    """In any of its stored blocks."""
    rest = target.stored[unsigned(tile)]
    words = splat_int(-1)
    while rest:
        words &= load(target.pixels, tile * TILE_PIXELS + 16 * lowest_bit(rest))
        rest &= rest - ONE
    return below(to_float(words >> 24), 255.0) != NO_BLOCKS


@inlined
def _chosen(target: Target, tile: int, stored: Mask, block: int, flat: Lanes) -> Lanes:
    """As `_words`, with no branch, since which blocks are stored is unpredictable."""
    is_stored = 0 - signed(stored >> Mask(block) & ONE)
    return (load(target.pixels, tile * TILE_PIXELS + block * 16 & is_stored) ^ flat) & splat_int(is_stored) ^ flat


@inlined
def _read_tile(target: Target, tile: int, out: Array, at: int, straight: bool, swapped: bool) -> None:
    """Four blocks side by side become whole vectors of four lines of pixels."""
    stored, flat, width = target.stored[unsigned(tile)], splat_int(target.flat[unsigned(tile)]), out.shape[1]
    if straight and stored != ALL_BLOCKS:
        flat = _converted(target, tile, lowest_bit(~stored), True, False)
    plain = swap_red_and_blue(flat) if swapped else flat
    for block in range(0, 64, 4):
        lines, start = (plain, plain, plain, plain), at + (block >> 3) * 4 * width + (block & 4) * 4
        if stored:
            a, b = _chosen(target, tile, stored, block, flat), _chosen(target, tile, stored, block + 1, flat)
            c, d = _chosen(target, tile, stored, block + 2, flat), _chosen(target, tile, stored, block + 3, flat)
            if swapped:
                a, b, c, d = swap_red_and_blue(a), swap_red_and_blue(b), swap_red_and_blue(c), swap_red_and_blue(d)
            lines = transpose_quarters(a, b, c, d)
        for line, words in enumerate(lines):
            prefetch(out, start + line * width + _TILES_AHEAD * TILE)
            store(out, start + line * width, words)


@inlined
def _read_lines(
    target: Target, tile: int, first: int, lines: Array, left: int, straight: bool, swapped: bool, spare: Array
) -> None:
    """Eight blocks that may need converting, and that the surface's right or lower edge may cut."""
    width = lines.shape[1]
    for x in range(left, min(left + TILE, width), 16):
        block = first + (x - left) // 4
        a, b = (
            _converted(target, tile, block, straight, swapped),
            _converted(target, tile, block + 1, straight, swapped),
        )
        c, d = (
            _converted(target, tile, block + 2, straight, swapped),
            _converted(target, tile, block + 3, straight, swapped),
        )
        for line, words in enumerate(transpose_quarters(a, b, c, d)):
            if line < len(lines) and x + 16 <= width:
                store(lines, line * width + x, words)
            elif line < len(lines):
                store(spare, 0, words)
                for pixel in range(width - x):
                    lines[line, x + pixel] = spare[pixel]


@inlined
def _faded(channels: Channels, kept: float) -> tuple[Lanes, Lanes]:
    """Alpha loses at least a 256th of a level, or rounding would keep a faint pixel for ever. Colors follow it."""
    red, green, blue, alpha = channels
    less = vfloor(vmax(vmin(alpha * 256.0 * kept + 0.5, alpha * 256.0 - 0.5), 0.0)) * (1 / 256)
    share = less / vmax(alpha, 1 / 256)
    # Rounding many small steps to nearest would shift the hue, so their threshold moves by the golden ratio.
    half = (to_float(truncate(alpha * 256.0) * 158 & 255) - 127.5) * (1 / 65536) + 0.5
    return _parted(
        (vmin(red * share, less) + half, vmin(green * share, less) + half, vmin(blue * share, less) + half, less + 0.5)
    )


@kernel
def fade(target: Target, kept: float, spare: Vector[np.uint32], tickets: Vector[np.int64]) -> bool:
    """Take tiles until none is left, and leave their pixels this share of their alpha."""
    while True:
        first = reserve(tickets, _TILES_A_TICKET)
        if first >= len(target.stored):
            return True
        for tile in range(first, min(first + _TILES_A_TICKET, len(target.stored))):
            rest = target.stored[tile]
            while rest:
                block = lowest_bit(rest)
                rest &= rest - ONE
                words, fractions = _faded(pixels_behind(target, tile, block), kept)
                store(target.pixels, tile * TILE_PIXELS + block * 16, words)
                store(target.fractions, tile * TILE_PIXELS + block * 16, fractions)
            flat = _joined(splat_int(target.flat[tile]), splat_int(target.flat_fractions[tile]))
            _set_flat(target, tile, _faded(flat, kept), spare)
            target.fractional[tile] = target.stored[tile]
