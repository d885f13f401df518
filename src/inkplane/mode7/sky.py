"""What lies above the horizon: a color, or a panorama that turns with the camera."""

import math
from typing import Any

import numpy as np

from inkplane.images.texture import rows_of
from inkplane.images.textured import HasTexture, texture_of
from inkplane.inputs.arguments import Bounds, number
from inkplane.inputs.color import one_color
from inkplane.items.columns import ABUTTING, NEAREST
from inkplane.mode7.camera import Camera
from inkplane.picture.picture import Picture, builder_of
from inkplane.picture.rows.sprites import Sprites

_MOST_TURNS = 64  # side by side, which only a field of view of nearly 180 degrees comes to


def add_sky(picture: Picture, sky: Any, camera: Camera, box: Bounds, smooth: bool) -> None:
    """Add a sky of one color, or a panorama.

    A panorama goes once round, from yaw 0 at its left edge, and stands on the horizon. Above it is its top's color.
    """
    size, middle = (box[2] - box[0], box[3] - box[1]), ((box[0] + box[2]) / 2, (box[1] + box[3]) / 2)
    if not isinstance(sky, HasTexture):
        picture.discs([middle], radius=math.hypot(*size), color=one_color(sky, "sky"))
        return
    texture, horizon = texture_of(sky), box[1] + camera.horizon(size)
    top = rows_of(texture.texels(), *texture.size)[0, :: 1 + texture.size[0] // 64]
    picture.discs([middle], radius=math.hypot(*size), color=top.mean(axis=0) / 255)
    turn = 2 * math.pi * camera._focal_length(size)
    scale, count = turn / texture.size[0], min(math.ceil(size[0] / turn / 2), _MOST_TURNS)
    if abs(horizon) < 1e9:
        xs = middle[0] + turn * (np.arange(-count, count + 1) + 0.5 - number(camera.yaw, "yaw") / 360 % 1)
        places = np.c_[xs, np.full(len(xs), horizon + 1 - scale * texture.size[1] / 2)]  # the ground covers one row
        builder_of(picture).sprites(Sprites(texture, places, 0, scale, 1, ABUTTING if smooth else NEAREST))
