"""The first drawing: a flower whose petals go on shrinking, to the deepest zoom."""

import numpy as np

from inkplane.app.paging import Paper
from inkplane.document.document import Document, history_of

HINT = "Scroll to zoom into the middle: it goes on and on. Ctrl+N gives a clean board, and F1 lists the keys."
_COLORS = (
    np.array([(255, 183, 77), (240, 84, 100), (150, 100, 230), (60, 150, 240), (60, 210, 190), (255, 183, 77)]) / 255
)


def blank(paper: Paper | None = None) -> Document:
    """Give an empty document in memory, on this paper or the plain one, with nothing to undo."""
    document = Document()
    document.background, document.ruling = paper or Paper()
    history_of(document).forget()
    return document


def welcome() -> Document:
    """Give the sample drawing that a new user sees, in memory, with nothing to undo."""
    petal, along = np.arange(2600)[:, None], np.linspace(0, 1, 14)
    radius = 330 * 0.9945**petal
    path = radius * (0.72 + 0.28 * along) * np.exp(1j * (petal * np.pi * (3 - 5**0.5) + 0.3 * along**2))
    colors = np.stack([np.interp(petal[:, 0] / 70 % 5, range(6), channel) for channel in _COLORS.T], axis=1)
    document = blank()
    widths = radius * 0.075 * np.sin(np.pi * along**1.6 * 0.98 + 0.03)
    document.layers[0].strokes(np.stack([path.real, path.imag], axis=-1), width=widths, color=colors)
    history_of(document).forget()
    return document
