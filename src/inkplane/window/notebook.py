"""Whether this is a notebook, and what it gets where there is no widget."""

import math
import os
import sys
from collections.abc import Generator
from importlib.util import find_spec
from typing import Any

import numpy as np
from PIL import Image

from inkplane.inputs.arguments import Array
from inkplane.interrupt import stop_on_interrupt
from inkplane.surface.encode import Bundle, on_white, png_bundle
from inkplane.surface.surface import Surface
from inkplane.window.frame import Frame


def notebook_shell() -> Any:
    """Give IPython's shell inside a kernel, or None. Consoles have a kernel too, and can ask for windows."""
    shell = "IPython" in sys.modules and sys.modules["IPython"].get_ipython()
    return shell if hasattr(shell, "kernel") and os.environ.get("INKPLANE_NOTEBOOK") != "0" else None


def can_show_widgets() -> bool:
    """Is the library for live views in a notebook installed?"""
    return find_spec("jupyter_rfb") is not None


def say_what_to_install(instead: str) -> None:
    """Print what is shown `instead` of a live view, and how to get one."""
    print(f"{instead} To have it live here, install inkplane's extra `notebook`, or `pip install jupyter-rfb`.")


def flattened(pixels: Array) -> Array:
    """Give RGB on white, as a window shows it, whatever the notebook's theme."""
    image = Image.fromarray(pixels)
    return np.asarray(image.convert("RGB") if pixels[..., 3].min() == 255 else on_white(image))


def still_of(surface: Surface) -> Bundle:
    """Give the data and metadata with which a notebook shows the surface as a picture."""
    data, metadata = png_bundle(flattened(surface.pixels()), surface.size)
    return data | {"text/plain": "<inkplane drawing>"}, metadata


def show_still(surface: Surface) -> None:
    """Show the surface as a picture under the cell, and say how to get a live view."""
    from IPython.display import display

    data, metadata = still_of(surface)
    display(data, metadata=metadata, raw=True)
    say_what_to_install("This is a still.")


def last_frame_only(frame: Frame, fps: float, seconds: float) -> Generator[Frame, None, None]:
    """Give frames whose time steps evenly for `seconds`. With no end, there is one frame."""
    count = 1 if seconds * fps == math.inf else max(math.ceil(seconds * fps - 1e-9), 1)
    try:
        with stop_on_interrupt() as stop:
            for index in range(count):
                frame.index, frame.time, frame.dt, frame.fps = index, index / fps, 1 / fps, fps
                yield frame
                if stop.is_set():
                    break
    finally:
        show_still(frame.surface)
