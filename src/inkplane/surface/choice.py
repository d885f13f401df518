"""Which renderer a surface gets. A renderer's libraries are imported only once it is wanted."""

import functools
import os
from typing import Any

import numpy as np

from inkplane.errors import InkplaneError
from inkplane.images.image import Image
from inkplane.images.textured import texture_of
from inkplane.items.columns import CLAMP
from inkplane.items.view import Placement, View
from inkplane.paths.path import Path
from inkplane.picture.gradient import Gradient
from inkplane.picture.picture import Picture, builder_of
from inkplane.picture.rows.plane import Cells, Plane
from inkplane.surface.seam import Renderer, Screen

RENDERERS = "cpu", "gpu", "auto"


def check_renderer(name: str, source: str = "renderer") -> str:
    """Give back "cpu", "gpu" or "auto", or raise a ValueError that blames `source`."""
    if name not in RENDERERS:
        raise ValueError(f"{source} must be 'cpu', 'gpu' or 'auto', not {name!r}")
    return name


def choose_renderer(name: str | None) -> str:
    """Give either "cpu" or "gpu", for a name that the user gave, or None for the default. Raises ValueError."""
    name = _default() if name is None else check_renderer(name)
    return _automatic(os.getpid())[0] if name == "auto" else name


def open_renderer(name: str, width: int, height: int, threads: int | None) -> Renderer:
    """Give a new "cpu" or "gpu" renderer of so many device pixels. Raises InkplaneError if there is no GPU."""
    if name == "gpu":
        from inkplane.gpu.context import shared_context
        from inkplane.gpu.renderer import GpuRenderer

        return GpuRenderer(width, height, shared_context())
    from inkplane.cpu.renderer import CpuRenderer

    return CpuRenderer(width, height, threads)


def open_screen(window: dict[str, Any]) -> Screen | None:
    """Give a way to show GPU surfaces in this native window, if the adapter has one."""
    from inkplane.gpu.context import shared_context
    from inkplane.gpu.present import GpuScreen

    try:
        return GpuScreen(shared_context(), window)
    except (RuntimeError, ValueError, InkplaneError):
        return None


def describe_renderers() -> dict[str, str]:
    """Give what `inkplane info` says of this machine. It may open the GPU."""
    from inkplane.cpu.renderer import describe
    from inkplane.gpu import context
    from inkplane.gpu.device import is_software

    try:
        adapter = context.adapter()
        gpu = adapter.summary + (", a software adapter" if is_software(adapter) else "")
    except InkplaneError as error:
        gpu = str(error)
    choice, reason = _automatic(os.getpid())
    return {"default": _default(), "cpu": describe(), "gpu": gpu, "auto": choice, "reason": reason}


def _default() -> str:
    return check_renderer(os.environ.get("INKPLANE_RENDERER") or "cpu", "INKPLANE_RENDERER")


@functools.cache
def _automatic(process: int) -> tuple[str, str]:
    """The choice and its reason, made once in each process."""
    try:
        from inkplane.gpu import context, device

        if device.is_software(context.adapter()):
            return "cpu", "the only GPU adapter is a software one, which is far slower than the CPU renderer"
        difference = np.abs(_probe("gpu") - _probe("cpu")).max()
    except Exception as error:  # a driver may fail in any way, and the CPU always works
        return "cpu", str(error)
    if difference > 2:
        return "cpu", f"the GPU drew the self-check picture up to {difference} levels off"
    return "gpu", "a hardware GPU drew the self-check picture as the CPU does"


def _probe(name: str) -> np.ndarray:
    """A small picture with every kind of primitive and paint, far from the origin."""
    rng, size, center = np.random.default_rng(0), (96, 72), 2.0**32
    picture = Picture()
    picture.discs([(center, center + 1e9)], radius=1e9, color="gold")
    picture.sprites(Image(rng.random((16, 16, 4))), [(center, center)] * 2, angle=20, scale=[3, 0.7])
    with picture.layer(0.7):
        points = center + rng.uniform(-40, 40, (150, 3, 2))
        picture.strokes(
            points, width=rng.uniform(0, 5, (150, 3)), color=rng.random((150, 4)), erase=rng.random(150) < 0.2
        )
    with picture.transform(offset=(center, center)), picture.layer(clip=Path().arc((0, 0), 30, 0, 360)):
        sky = Gradient.radial((5, 0), 30, ["red", "#00f8"])
        picture.polygons(rng.uniform(-40, 40, (6, 5, 2)), color=sky, blend="multiply", rule="evenodd")
        picture.rects([(-20, -20, 0.5, 0), (0.5, -20, 20, 0)], color="#0a08", seamless=True)
        picture.strokes(rng.uniform(-40, 40, (6, 3, 2)), width=9, color=rng.random((6, 3, 4)), softness=2, blend="add")
        picture.stroke(rng.uniform(-9, 9, (60, 2)), width=0.2)
    checkers = texture_of(Image(rng.random((4, 4, 4)) * (1, 1, 1, 0.3)))
    rays: list[list[float]] = [[1, 0, 0], [0, 1, 0], [0, 0.002, 1]]
    ground = Cells(checkers, checkers, checkers)
    builder_of(picture).plane(Plane(ground, (0, 0, 90, 90), (center, center), (45, 45), rays, True, CLAMP, None))
    renderer, pixels = open_renderer(name, *size, None), np.empty((size[1], size[0], 4), np.uint8)
    with builder_of(picture).reading() as contents:
        renderer.prepare(contents, Placement(View((center, center), 1.1, 10), size, (1, 1)))
        renderer.draw(contents, renderer.tiles)
    renderer.read(pixels, straight=False, swapped=False, rows=range(renderer.tiles.bottom))
    return pixels.astype(int)
