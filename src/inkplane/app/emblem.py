"""The app's icon: one stroke on a blackboard."""

import numpy as np

from inkplane.app.paging import BLACKBOARD
from inkplane.formats.render import render
from inkplane.items.view import View
from inkplane.picture.picture import Picture
from inkplane.surface.encode import png_bytes


def emblem_png(side: int) -> bytes:
    """Give the app's icon as a PNG, so many pixels a side."""
    picture, along = Picture(), np.linspace(0, 1, 80)
    picture.rect((4, 4, 96, 96), radius=22, color=BLACKBOARD)
    turn = 2 * np.pi * (along - 0.5)
    loop = np.c_[18 + 64 * along - 22 * np.sin(turn), 50 - 22 * np.cos(turn)]
    picture.stroke(loop, width=3 + 9 * np.sin(np.pi * along), color="#ffd54a")
    return png_bytes(render(picture, (side, side), view=View((50, 50), side / 100), background="transparent"))
