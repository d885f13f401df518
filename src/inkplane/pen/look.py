"""How a costume lies on the stage: turned, scaled, and under Scratch's graphic effects."""

import math
import struct
from typing import NamedTuple

from inkplane.images.texture import Texture
from inkplane.items.columns import NEAREST, SMOOTH, SPRITE_FIELDS
from inkplane.items.view import turn
from inkplane.pen.casting import clamp, modulo, round_half_up
from inkplane.pen.costume import Costume

EFFECTS = "color", "fisheye", "whirl", "pixelate", "mosaic", "brightness", "ghost"
_FENCE = 15  # units of a sprite that must stay on the stage
_pack_sprite = struct.Struct(f"{SPRITE_FIELDS}d").pack


class Pose(NamedTuple):
    """A costume's rectangle around the sprite's position, with y down."""

    angle: float
    cos: float
    sin: float
    width: float  # negative if mirrored
    height: float
    middle_x: float
    middle_y: float


class Look(NamedTuple):
    """An image item, but for its place."""

    texture: Texture
    row: bytes  # of a picture's `sprites`
    middle_x: float
    middle_y: float
    opacity: float
    smallest: float  # units to a texel, if it needs mip levels


def pose_of(costume: Costume, direction: float, rotation_style: str, percent: float) -> Pose:
    """Give how a costume is turned and sized, from a sprite's direction, rotation style and size in percent."""
    angle = direction - 90 if rotation_style == "all around" else 0.0
    scale_y = percent / 100
    scale_x = -scale_y if rotation_style == "left-right" and direction < 0 else scale_y
    (cos, sin), (width, height) = turn(angle), costume.size
    x, y = costume._middle[0] * scale_x, costume._middle[1] * scale_y
    return Pose(angle, cos, sin, width * scale_x, height * scale_y, cos * x - sin * y, sin * x + cos * y)


def fence_of(pose: Pose | None, stage_width: float, stage_height: float) -> tuple[float, float, float, float]:
    """Give the lowest and highest x, then y (upward), at which enough of the pose's box is on the stage."""
    _, cos, sin, width, height, x, y = pose or Pose(0, 1, 0, 0, 0, 0, 0)
    half_x, half_y = (abs(cos * width) + abs(sin * height)) / 2, (abs(sin * width) + abs(cos * height)) / 2
    inset = math.floor(min(_FENCE, half_x, half_y))
    reach_x, reach_y = stage_width / 2 - inset + half_x, stage_height / 2 - inset + half_y
    return -reach_x - x, reach_x - x, -reach_y + y, reach_y + y


def look_of(costume: Costume, pose: Pose, effects: dict[str, float], detail: float) -> Look:
    """Give what to stamp for a costume in a pose, under effects. `detail` is device pixels to a stage unit."""
    width, height = costume.size
    scale = pose.height / height
    texture = costume._texture(detail * scale)
    color, fisheye, whirl, pixelate, mosaic, brightness, ghost = (clamp(effects[name], -1e9, 1e9) for name in EFFECTS)
    copies = clamp(round_half_up((abs(mosaic) + 10) / 10), 1, 512) if mosaic else 0
    cell = max(abs(pixelate) / 10, 1e-6)
    bends = (
        copies,
        *((width / cell, height / cell) if pixelate else (0, 0)),
        math.radians(whirl),
        max(fisheye / 100, -1),
    )
    crisp = not costume._vector or (pose.angle % 90 == 0 and 0.99 < scale * detail < 1.01 and not any(bends))
    hue = modulo(color / 200, 1) or (1 if color else 0)  # a whole turn still tints the grays
    row = _pack_sprite(
        0,
        NEAREST if crisp else SMOOTH,
        pose.cos,
        pose.sin,
        pose.width,
        pose.height,
        0,
        *bends,
        hue,
        clamp(brightness, -100, 100) / 100,
    )
    smallest = math.inf if crisp else pose.height / texture.size[1] / max(copies, 1)
    return Look(texture, row, pose.middle_x, pose.middle_y, 1 - clamp(ghost, 0, 100) / 100, smallest)
