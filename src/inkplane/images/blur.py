"""A Gaussian blur whose cost does not grow with its deviation.

The pixels are shrunk, by a power of two, until the deviation is 2 to 4 texels. There a kernel of at most 25 taps does
the rest, and the renderer's bilinear filter enlarges the result. Shrinking and enlarging blur too, which the kernel
allows for.

line  one row of the shrunk image, a plane of floats for each channel.
ring  the last lines, blurred across, from which a row of the result is blurred down.
"""

import math
import threading
from typing import NamedTuple

import numpy as np

from inkplane.images.mixing import Pixels, store_some
from inkplane.images.packing import straightened, unpack
from inkplane.images.texture import Texture
from inkplane.inputs.arguments import Array
from inkplane.jit import Matrix, Vector, apart, inlined, kernel, signed, single, unsigned
from inkplane.jit.lanes import Lanes, aligned_zeros, load, reserve, splat, store, truncate, words_at
from inkplane.jit.workers import share_out

_COLUMNS, _ROWS = (
    256,
    128,
)  # of a job at full size. Its ring stays in the second cache, and its margin adds a fifth at most
_RING, _LINE = 32, 5632  # rows, and floats: at the widest, 128 pixels for each of 16 texels and their margins
_PIXELS_A_WORKER = 30_000  # some 50 microseconds
_ADDRESS, _STRIDE, _WIDTH, _HEIGHT, _LEFT, _TOP, _ACROSS, _DOWN, _FIRST_CHANNEL, _OUT, _OUT_WIDTH, _OUT_HEIGHT = range(
    12
)
_memory = threading.local()


class Blur(NamedTuple):
    """Outside `source`, which is premultiplied, all is transparent. Texels of `out` are `texel_size` pixels a side."""

    source: Pixels
    corner: tuple[int, int]  # of `out`, among those pixels
    deviations: tuple[float, float]  # across and down, of at most 256 pixels
    is_shadow: bool  # only its alpha counts, and the result is white
    out: Texture


class _Scratch(NamedTuple):
    lines: Matrix[np.float32]  # two for each channel
    ring: Vector[np.float32]
    weights: Matrix[np.float32]  # across and down, from the middle out
    spare: Vector[np.uint32]


def texel_size(deviation: float) -> int:
    """Give the pixels to a texel of a blur's result."""
    return 1 << max(int(deviation).bit_length() - 2, 0)


def blur_all(blurs: list[Blur], threads: int) -> None:
    """Fill each one's texture."""
    rows, jobs = [], list[tuple[int, int, int, int, int]]()
    for number, (source, corner, deviations, is_shadow, out) in enumerate(blurs):
        (across, down), (width, height) = map(texel_size, deviations), out.size
        rows.append((*source, *corner, across, down, 3 * is_shadow, out.texels().ctypes.data, width, height))
        columns, lines = min(_COLUMNS, 2048 // across), max(_ROWS // down, 32)
        jobs += [(number, x, y, columns, lines) for y in range(0, height, lines) for x in range(0, width, columns)]
    if jobs:
        tables = (
            np.array(rows, np.int64),
            np.array([blur.deviations for blur in blurs], float),
            np.array(jobs, np.int64),
        )
        workers = min(threads, 1 + sum(blur.source.width * blur.source.height for blur in blurs) // _PIXELS_A_WORKER)
        share_out(lambda _, tickets: _blur(*tables, _scratch(), tickets), workers)


def _scratch() -> _Scratch:
    if not hasattr(_memory, "scratch"):
        lines, ring = (
            aligned_zeros(8 * _LINE, np.float32).reshape(8, -1),
            aligned_zeros(_RING * 4 * _COLUMNS, np.float32),
        )
        _memory.scratch = _Scratch(lines, ring, np.zeros((2, 16), np.float32), np.zeros(16, np.uint32))
    return _memory.scratch


@inlined
def _weigh(deviation: float, size: int, shrinking: float, weights: Array) -> int:
    """`shrinking` is the variance that it adds, in pixels. Gives the kernel's radius."""
    variance = deviation**2 if size == 1 else (deviation**2 - shrinking) / size**2 - 1 / 6
    radius, total = min(math.ceil(3 * math.sqrt(variance)), 12), 1.0
    weights[0] = 1
    for tap in range(1, radius + 1):
        weights[tap] = math.exp(-0.5 * tap**2 / variance)
        total += 2 * weights[tap]
    for tap in range(radius + 1):
        weights[tap] /= total
    return radius


@apart
def _gather_line(blur: Array, row: int, start: int, count: int, lines: Array) -> None:
    """So many pixels from `start` on, each the mean under a tent of two texels' height."""
    size, stride, first_channel = blur[_DOWN], blur[_STRIDE], blur[_FIRST_CHANNEL]
    source, middle = words_at(blur[_ADDRESS], stride * blur[_HEIGHT] + 16), blur[_TOP] + (row + 0.5) * size
    first, stop = min(max(-start, 0), count), min(max(blur[_WIDTH] - start, 0), count)
    top = blur[_TOP] + row * size - size // 2
    for channel in range(first_channel, 4):
        for at in range(0, count, 16):
            store(lines[channel], at, splat(0.0))
    for y in range(max(top, 0), min(top + size + size // 2 * 2, blur[_HEIGHT])):
        weight = splat((1 - abs(y + 0.5 - middle) / size) / size)
        for at in range(first, stop, 16):
            red, green, blue, alpha = unpack(load(source, y * stride + start + at))
            store(lines, 3 * _LINE + at, load(lines, 3 * _LINE + at) + alpha * weight)
            if not first_channel:
                store(lines, at, load(lines, at) + red * weight)
                store(lines, _LINE + at, load(lines, _LINE + at) + green * weight)
                store(lines, 2 * _LINE + at, load(lines, 2 * _LINE + at) + blue * weight)
    for channel in range(first_channel, 4):
        store(lines[channel], stop, splat(0.0))  # the last vector took in what lies beside the source


@apart
def _halve(line: Array, out: Array, count: int) -> None:
    for at in range(count):
        inner = line[unsigned(2 * at + 1)] + line[unsigned(2 * at + 2)]
        out[unsigned(at)] = inner * single(0.375) + (line[unsigned(2 * at)] + line[unsigned(2 * at + 3)]) * single(
            0.125
        )


@apart
def _blur_across(line: Array, weights: Array, radius: int, count: int, ring: Array, first: int) -> None:
    for at in range(radius, radius + count, 32):
        one, other = load(line, at) * weights[0], load(line, at + 16) * weights[0]
        for tap in range(1, radius + 1):
            one += (load(line, at - tap) + load(line, at + tap)) * weights[unsigned(tap)]
            other += (load(line, at + 16 - tap) + load(line, at + 16 + tap)) * weights[unsigned(tap)]
        store(ring, first + at - radius, one)
        store(ring, first + at - radius + 16, other)


@inlined
def _blur_down(ring: Array, weights: Array, radius: int, row: int, at: int) -> Lanes:
    total = load(ring, (row & _RING - 1) * 4 * _COLUMNS + at) * weights[0]
    for tap in range(1, radius + 1):
        above, under = (row - tap & _RING - 1) * 4 * _COLUMNS + at, (row + tap & _RING - 1) * 4 * _COLUMNS + at
        total += (load(ring, above) + load(ring, under)) * weights[unsigned(tap)]
    return total


@apart
def _put_row(blur: Array, row: int, left: int, count: int, radius: int, scratch: _Scratch) -> None:
    out, ring, weights = words_at(blur[_OUT], blur[_OUT_WIDTH] * blur[_OUT_HEIGHT]), scratch.ring, scratch.weights[1]
    for at in range(0, count, 16):
        alpha = _blur_down(ring, weights, radius, row, 3 * _COLUMNS + at)
        if blur[_FIRST_CHANNEL]:
            level = truncate(alpha + 0.5)
            texels = (level << 24 | 0xFFFFFF) & 0 - (level + 255 >> 8)
        else:
            red, green = (
                _blur_down(ring, weights, radius, row, at),
                _blur_down(ring, weights, radius, row, _COLUMNS + at),
            )
            texels = straightened(red, green, _blur_down(ring, weights, radius, row, 2 * _COLUMNS + at), alpha)
        store_some(out, row * blur[_OUT_WIDTH] + left + at, count - at, texels, scratch.spare)


@kernel
def _blur(
    blurs: Matrix[np.int64],
    deviations: Matrix[np.float64],
    jobs: Matrix[np.int64],
    scratch: _Scratch,
    tickets: Vector[np.int64],
) -> bool:
    while True:
        number = reserve(tickets, 1)
        if number >= len(jobs):
            return True
        which, left, top = jobs[number, 0], jobs[number, 1], jobs[number, 2]
        blur, lines = blurs[which], scratch.lines
        count, bottom = min(jobs[number, 3], blur[_OUT_WIDTH] - left), min(top + jobs[number, 4], blur[_OUT_HEIGHT])
        size = blur[_ACROSS]
        across = _weigh(deviations[which, 0], size, (size**2 - 1) / 4, scratch.weights[0])
        down = _weigh(deviations[which, 1], blur[_DOWN], blur[_DOWN] ** 2 / 6 + 1 / 12, scratch.weights[1])
        start, span = blur[_LEFT] + size * (left - across) - (size - 1), size * (count + 2 * across) + 2 * (size - 1)
        for row in range(top - down, bottom + down):
            _gather_line(blur, row, start, span, lines)
            for channel in range(blur[_FIRST_CHANNEL], 4):
                own, length, finer = channel, span, signed(size)
                while finer > 1:
                    length, finer = length // 2 - 1, finer // 2
                    _halve(lines[own], lines[own ^ 4], length)
                    own ^= 4
                first = ((row & _RING - 1) * 4 + channel) * _COLUMNS
                _blur_across(lines[own], scratch.weights[0], across, count, scratch.ring, first)
            if row - down >= top:
                _put_row(blur, row - down, left, count, down, scratch)
