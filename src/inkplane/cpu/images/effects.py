"""Scratch's graphic effects. A sprite's row (see items/columns.py) holds their strengths."""

from inkplane.cpu.images.sampling import Rgba
from inkplane.inputs.arguments import Array
from inkplane.items.columns import BRIGHTNESS, CELLS_X, CELLS_Y, FISHEYE, HUE, MOSAIC, WHIRL
from inkplane.jit import helper, inlined
from inkplane.jit.lanes import Lanes, vabs, vcos, vfloor, vmax, vmin, vpow, vsin, vsqrt, where_below

_DARKEST, _PALEST = 0.055, 0.09  # Scratch tints what is darker or paler, so that its hue can change


@inlined
def distorts(sprite: Array) -> bool:
    """Has this row of the sprites an effect that moves its texels?"""
    return sprite[MOSAIC] != 0 or sprite[CELLS_X] != 0 or sprite[WHIRL] != 0 or sprite[FISHEYE] != 0


@inlined
def recolors(sprite: Array) -> bool:
    """Has this row of the sprites an effect that changes its colors?"""
    return sprite[HUE] != 0 or sprite[BRIGHTNESS] != 0


@helper
def distort(sprite: Array, u: Lanes, v: Lanes) -> tuple[Lanes, Lanes]:
    """Give where to sample instead, with the image from 0 to 1."""
    if sprite[MOSAIC]:
        u, v = u * sprite[MOSAIC], v * sprite[MOSAIC]
        u, v = u - vfloor(u), v - vfloor(v)
    if sprite[CELLS_X]:
        u = (vfloor(u * sprite[CELLS_X]) + 0.5) / sprite[CELLS_X]
        v = (vfloor(v * sprite[CELLS_Y]) + 0.5) / sprite[CELLS_Y]
    x, y = u - 0.5, v - 0.5
    radius = 2.0 * vsqrt(x * x + y * y)
    if sprite[WHIRL]:
        inward = vmax(1.0 - radius, 0.0)
        angle = inward * inward * sprite[WHIRL]
        cos, sin = vcos(angle), vsin(angle)
        x, y = cos * x - sin * y, sin * x + cos * y
    if sprite[FISHEYE]:
        gain = vpow(vmin(vmax(radius, 1e-9), 1.0), sprite[FISHEYE])
        x, y = x * gain, y * gain
    return x + 0.5, y + 0.5


@helper
def recolor(sprite: Array, color: Rgba) -> Rgba:
    """Give a premultiplied color under the sprite's hue and brightness effects."""
    alpha = color[3]
    straight = 1.0 / vmax(alpha, 1e-3)
    red, green, blue = color[0] * straight, color[1] * straight, color[2] * straight
    if sprite[HUE]:
        value = vmax(red, vmax(green, blue))
        chroma = value - vmin(red, vmin(green, blue))
        per_chroma = 1.0 / vmax(chroma, 1e-9)
        not_red = where_below(green, value, 4.0 + (red - green) * per_chroma, 2.0 + (blue - red) * per_chroma)
        hue = where_below(red, value, not_red, (green - blue) * per_chroma)  # in sixths of a turn
        hue = where_below(value, _DARKEST, 0.0, where_below(chroma, _PALEST * value, 0.0, hue)) + 6 * sprite[HUE]
        chroma = where_below(value, _DARKEST, _DARKEST, vmax(chroma, _PALEST * value))
        value = vmax(value, _DARKEST)
        red, green, blue = (
            value - chroma * _dip(hue),
            value - chroma * _dip(hue - 2.0),
            value - chroma * _dip(hue - 4.0),
        )
    brightness = sprite[BRIGHTNESS]
    return _unit(red + brightness) * alpha, _unit(green + brightness) * alpha, _unit(blue + brightness) * alpha, alpha


@inlined
def _unit(channel: Lanes) -> Lanes:
    return vmin(vmax(channel, 0.0), 1.0)


@inlined
def _dip(sixths: Lanes) -> Lanes:
    """How far below the brightest a channel is, at this hue from its own."""
    return _unit(vabs(sixths - 6.0 * vfloor(sixths * (1 / 6) + 0.5)) - 1.0)
