"""A turtle screen as a still picture."""

import os
from pathlib import Path

from inkplane.files import PathLike
from inkplane.surface.access import show_only
from inkplane.surface.encode import png_bytes
from inkplane.surface.surface import Surface
from inkplane.turtle.api.canvas import ScrolledCanvas
from inkplane.turtle.drawing.scene import Scene
from inkplane.turtle.hosts.host import Headless

SUFFIXES = ".png", ".jpg", ".jpeg", ".svg", ".pdf", ".ps", ".eps"


def check_suffix(path: PathLike, known: tuple[str, ...] = SUFFIXES) -> str:
    """Give the name's suffix in lower case. Raises ValueError unless it is among those `known`."""
    if (suffix := Path(path).suffix.lower()) not in known:
        raise ValueError(f"{os.fspath(path)}: the name must end in one of {', '.join(known)}")
    return suffix


def save_scene(scene: Scene, path: PathLike, scale: float) -> None:
    """Write the drawing in the format that the name says. PostScript ignores `scale`."""
    from inkplane.formats.export import export

    if check_suffix(path) in (".ps", ".eps"):
        ScrolledCanvas(scene, Headless(scene)).postscript(file=path)
    else:
        export(scene, path, scale=scale)


def png_of(scene: Scene) -> bytes:
    """Give the drawing as a PNG of its page's size, on white."""
    return png_bytes(show_only(Surface(*scene.page), scene, None, "white").pixels())
