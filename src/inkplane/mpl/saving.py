"""A heavy figure's PNG, which Pillow would take longer to write than we do to draw."""

import io
from typing import Any

import matplotlib.image
from matplotlib import cbook

from inkplane.images.png_stream import write_png
from inkplane.inputs.arguments import Array


def save_png(pixels: Array, target: Any, dpi: float, metadata: Any) -> None:
    """Write RGBA pixels to a path or a file, with the very chunks of metadata that matplotlib would."""
    matplotlib.image.imsave(model := io.BytesIO(), pixels[:1, :1], format="png", dpi=dpi, metadata=metadata)
    with cbook.open_file_cm(target, "wb") as file:
        write_png(file, (pixels.shape[1], len(pixels)), [pixels], model.getvalue())
