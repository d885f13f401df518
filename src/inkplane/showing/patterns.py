"""A pattern's image loses the texels that none of its items can show."""

import numpy as np

from inkplane.cutting.remains import Remains
from inkplane.cutting.splicing import changed_items
from inkplane.images.texture import Texture, rows_of
from inkplane.inputs.arguments import Array
from inkplane.items.columns import FIRST_STOP, GRADIENT_A, GRADIENT_X, PATTERN, RAMP
from inkplane.items.contents import Contents
from inkplane.items.style import GRADIENT

_RIM = 2  # texels, for filters to read
_DETAIL = 4


def with_patterns_cut(contents: Contents, remains: Remains) -> Contents:
    """Give the contents with each pattern cut down to the texels that show.

    `contents` is what is left of `remains`. Items are taken to show all of their boxes.
    """
    items, region = remains.contents.items, remains.region
    which = np.flatnonzero(remains.kept & (items.style_table["paint"][items.styles] == GRADIENT))
    if not len(which := which[items.gradients[items.paints[which], RAMP] == PATTERN]):
        return contents
    rows, boxes = items.gradients[items.paints[which]], remains.boxes[which].clip(region[:2] * 2, region[2:] * 2)
    corners = boxes[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 4, 2) - rows[:, None, GRADIENT_X:GRADIENT_A]
    corners = np.nan_to_num(corners @ rows[:, GRADIENT_A:].reshape(-1, 2, 2))
    lows, spans, gradients, sources = (
        corners.min(axis=1) % 1,
        np.ptp(corners, axis=1),
        contents.items.gradients.copy(),
        list[Texture](),
    )
    for source in np.unique(rows[:, FIRST_STOP]).tolist():
        texture, own = contents.sources[int(source)].texture(_DETAIL / remains.pixel), rows[:, FIRST_STOP] == source
        if not (seen := _seen(lows[own], spans[own], texture.size)).all():
            is_its = (contents.items.gradients[:, [RAMP, FIRST_STOP]] == (PATTERN, source)).all(axis=1)
            gradients[is_its, FIRST_STOP] = len(contents.sources) + len(sources)
            sources.append(Texture.from_pixels(rows_of(texture.texels(), *texture.size) * seen[..., None]))
    contents = changed_items(contents, gradients=gradients)
    return contents._replace(sources=contents.sources + sources, smallest=contents.smallest + [0.0] * len(sources))


def _seen(lows: Array, spans: Array, size: tuple[int, int]) -> Array:
    """A flag for each texel: does any of these boxes of the endless pattern hold it?"""
    firsts = (np.floor(lows * size).astype(int) - _RIM) % size
    stops = firsts + np.minimum(np.ceil(spans.clip(0, 1) * size).astype(int) + 2 * _RIM + 1, size)
    if (stops - firsts == size).all(axis=1).any():
        return np.ones(1, bool)
    marks = np.zeros((2 * size[1], 2 * size[0]), np.int32)
    for rows, columns, sign in ((firsts, firsts, 1), (firsts, stops, -1), (stops, firsts, -1), (stops, stops, 1)):
        np.add.at(marks, (rows[:, 1], columns[:, 0]), sign)
    np.cumsum(np.cumsum(marks, axis=0, out=marks), axis=1, out=marks)
    return marks.reshape(2, size[1], 2, size[0]).sum(axis=(0, 2)) > 0
