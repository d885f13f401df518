"""A picture's styles and gradients as the shaders read them (see paint.wgsl). Its pages share them."""

import numpy as np

from inkplane.items.columns import GRADIENT_A, GRADIENT_X, PATTERN, RAMP, Items
from inkplane.items.view import ScreenSpace

_STYLE = np.dtype([("blend", "u4"), ("paint", "u4"), ("evenodd", "u4"), ("seamless", "u4"), ("softness", "f4")])


def encode_styles(items: Items, screen: ScreenSpace) -> bytes:
    """Give where the gradients and the stops start, then the styles, then those.

    Gradients are mapped from the screen.
    """
    styles = items.style_table[list(_STYLE.names or ())].astype(_STYLE).tobytes()
    gradients = items.gradients.copy()
    if len(gradients):
        with np.errstate(all="ignore"):
            matrices = gradients[:, GRADIENT_A:].reshape(-1, 2, 2)  # they act on rows
            from_screen = np.array([[screen.cos, -screen.sin], [screen.sin, screen.cos]]) / screen.zoom
            middles = (screen[:2] - gradients[:, GRADIENT_X:GRADIENT_A])[:, None] @ matrices
            middles[gradients[:, RAMP] == PATTERN] %= 1
            gradients[:, GRADIENT_X:GRADIENT_A] = middles[:, 0]
            gradients[:, GRADIENT_A:] = (from_screen @ matrices).reshape(-1, 4)
    numbers = np.nan_to_num(np.r_[gradients.reshape(-1), items.numbers if len(gradients) else []]).clip(-1e15, 1e15)
    first_gradient = 2 + len(styles) // 4
    return (
        np.array([first_gradient, first_gradient + gradients.size], np.uint32).tobytes()
        + styles
        + numbers.astype("f4").tobytes()
    )
