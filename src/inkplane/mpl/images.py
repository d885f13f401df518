"""Large images that are shown small. Matplotlib colors all of one in float64, and then filters that.

Here strips are colored as bytes and filtered while they are in the cache, by the same Hanning window.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.jit import Matrix, Vector, kernel, single, unsigned
from inkplane.jit.machine import core_count
from inkplane.jit.workers import for_each

FEWEST_TEXELS = 2_000_000
_TEXELS_A_STRIP = 2**19
_WHITE = np.ones((2, 2, 4), np.float32)


def shrunk(own: Callable[..., Any], image: Any, data: Array, *placing: Any, **options: Any) -> Any:
    """Give what matplotlib's `_make_image`, which is `own`, would give; or None if this is not such an image."""
    stage, is_mapped = image.get_interpolation_stage(), data.ndim == 2
    if (
        options.get("unsampled")
        or (is_mapped and (stage == "data" or data.dtype.kind not in "fiu" or type(image.norm).__name__ == "NoNorm"))
        or not (is_mapped or (data.ndim == 3 and data.shape[2] in (3, 4) and not np.ma.is_masked(data)))
        or image.get_interpolation() not in ("auto", "antialiased", "hanning")
        or not (image.get_resample() and image.get_filternorm() and image.get_transform().is_affine)
        or np.ndim(image.get_alpha())
    ):
        return None
    # Matplotlib places a white stand-in, which tells where the image lies, and its alpha at the edges.
    white, left, bottom, transform = own(image, _WHITE, *placing, **options)
    if white is None:
        return white, left, bottom, transform
    (a, c, e), (b, d, f), _ = transform.get_matrix().tolist()
    across, down = a * 2 / data.shape[1], d * 2 / data.shape[0]
    if b or c or not (1e-4 < abs(across) < 1 and 1e-4 < abs(down) < 1):
        return None
    rows, columns = _taps(white.shape[0], down, f, data.shape[0]), _taps(white.shape[1], across, e, data.shape[1])
    span = slice(columns[0].min(), columns[0].max() + 1)
    columns = columns[0] - span.start, columns[1]
    words_of = _colorer(image, data) if is_mapped else _words_of_colors
    pixels = np.ascontiguousarray(white)
    step, threads = max(int(_TEXELS_A_STRIP * abs(down)) // (span.stop - span.start), 8), core_count()

    def shrink(thread: int) -> None:
        sums = np.empty((4, span.stop - span.start), np.float32)
        for top in range(thread * step, len(pixels), threads * step):
            indices, weights = rows[0][top : top + step], rows[1][top : top + step]
            words = words_of(data[indices.min() : indices.max() + 1, span])
            out = pixels[top : top + step].reshape(len(indices), -1)
            _filter(words, indices - indices.min(), weights, *columns, sums, out)

    for_each(shrink, threads)
    from matplotlib.transforms import Affine2D  # the kernels are compiled without matplotlib

    return pixels, left, bottom, Affine2D().scale(2 / data.shape[1], 2 / data.shape[0]) + transform


def _taps(pixels: int, scale: float, shift: float, texels: int) -> tuple[Array, Array]:
    """Along one axis, the texels that each pixel is made from, and their weights. Past the edge they are mirrored."""
    middles, reach = (np.arange(pixels)[:, None] + 0.5 - shift) / scale, 1 / abs(scale)
    indices = np.floor(middles - reach + 0.5).astype(np.int64) + np.arange(math.ceil(2 * reach))
    weights = 1 + np.cos(np.pi * ((indices + 0.5 - middles) / reach).clip(-1, 1))
    indices %= 2 * texels
    return np.minimum(indices, 2 * texels - 1 - indices), (weights / weights.sum(1, keepdims=True)).astype(np.float32)


def _colorer(image: Any, data: Array) -> Callable[[Array], Array]:
    norm, cmap = image.norm, image.get_cmap()
    norm.autoscale_None(data)
    colors = np.vstack([cmap(np.arange(cmap.N)), cmap.get_under(), cmap.get_over(), cmap.get_bad()])
    table = (colors * 255 + 0.5).astype(np.uint8).view(np.uint32)[:, 0].copy()

    def words_of(strip: Array) -> Array:
        values = norm(strip)
        if values.dtype.kind != "f":  # a norm with boundaries gives the colors' numbers
            values = (values + 0.5) / cmap.N
        words = np.empty(strip.shape, np.uint32)
        _look_up(np.ascontiguousarray(np.ma.filled(values, np.nan), np.float32).reshape(-1), table, words.reshape(-1))
        return words

    return words_of


def _words_of_colors(strip: Array) -> Array:
    strip, texels = np.asarray(strip), np.full((*strip.shape[:2], 4), 255, np.uint8)
    levels = strip if strip.dtype == np.uint8 else np.nan_to_num(strip * 255 + 0.5).clip(0, 255)
    for channel in range(strip.shape[2]):  # four times as quick as all at once
        texels[..., channel] = levels[..., channel]
    return texels.view(np.uint32)[..., 0]


@kernel
def _look_up(values: Vector[np.float32], table: Vector[np.uint32], words: Vector[np.uint32]) -> None:
    """The table ends with the colors for under, over and bad."""
    count = np.int32(len(table) - 3)
    for index in range(len(values)):
        value = values[index]
        inside = (
            min(np.int32(min(max(value, single(0)), single(1)) * single(count)), count - 1) if value == value else 0
        )
        words[index] = table[
            unsigned(count if value < 0 else count + 1 if value > 1 else inside if value == value else count + 2)
        ]


@kernel
def _filter(
    words: Matrix[np.uint32],
    rows: Matrix[np.int64],
    row_weights: Matrix[np.float32],
    columns: Matrix[np.int64],
    column_weights: Matrix[np.float32],
    sums: Matrix[np.float32],
    out: Matrix[np.uint8],
) -> None:
    """`out` gets the colors, and its alphas are multiplied."""
    reds, greens, blues, alphas = sums[0], sums[1], sums[2], sums[3]
    for y in range(len(rows)):
        for channel in range(4):
            for x in range(sums.shape[1]):
                sums[channel, x] = 0
        for tap in range(rows.shape[1]):
            line, weight = words[unsigned(rows[y, tap])], row_weights[y, tap]
            for x in range(len(line)):
                share = single(np.int32(line[x] >> 24)) * weight
                reds[x] += single(np.int32(line[x] & 255)) * share
                greens[x] += single(np.int32(line[x] >> 8 & 255)) * share
                blues[x] += single(np.int32(line[x] >> 16 & 255)) * share
                alphas[x] += share
        for x in range(len(columns)):
            red = green = blue = alpha = single(0)
            for tap in range(columns.shape[1]):
                at, weight = unsigned(columns[x, tap]), column_weights[x, tap]
                red, green = red + reds[at] * weight, green + greens[at] * weight
                blue, alpha = blue + blues[at] * weight, alpha + alphas[at] * weight
            scale = 1 / max(alpha, 1e-9)
            for channel, level in enumerate(
                (red * scale, green * scale, blue * scale, alpha * out[y, 4 * x + 3] / 255)
            ):
                out[y, 4 * x + channel] = min(int(level + 0.5), 255)
