"""`inkplane render`: a drawing to an image."""

import math
from pathlib import Path
from typing import Annotated

import typer

from inkplane.cli.kinds import is_map, is_mesh
from inkplane.cli.options import above_zero, checked_by
from inkplane.demos.mode7 import make_ground
from inkplane.errors import InkplaneError
from inkplane.formats.export import BLANK_PAGE, check_region, check_suffix, export, on_page
from inkplane.formats.load import load
from inkplane.picture.arguments import Bounds
from inkplane.picture.color import one_color
from inkplane.progress import progress_bar
from inkplane.surface.choice import check_renderer
from inkplane.surface.encode import IMAGE_FORMATS
from inkplane.surface.surface import Thing
from inkplane.wireframe import Mesh, Wireframe

_MARGIN = 0.03  # of the drawing's geometric mean side
_PAGE = 1600, 1200
_SHORTEST, _LONGEST, _MOST_PIXELS = 1600, 8192, 8_000_000


def _kind_of(output: Path) -> str:
    return ".inkplane" if Path(output).suffix.lower() == ".inkplane" else check_suffix(output)


def _parse_region(text: str) -> Bounds:
    return check_region([float(edge) for edge in text.split(",")])


def render(
    file: Annotated[Path, typer.Argument(help="An inkplane, Milton or Xournal++ drawing, a mesh, or a map.")],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", help="A .png, .jpg, .svg, .pdf or .inkplane.", callback=checked_by(_kind_of)),
    ],
    scale: Annotated[float | None, typer.Option(help="Pixels per canvas unit.", callback=above_zero("scale"))] = None,
    width: Annotated[int | None, typer.Option(min=1, max=2**31, metavar="PX", help="The image's width.")] = None,
    region: Annotated[
        str | None,
        typer.Option(metavar="L,T,R,B", help="The part to show, in canvas units.", callback=checked_by(_parse_region)),
    ] = None,
    background: Annotated[
        str | None,
        typer.Option(metavar="COLOR", help="A CSS name, hex, or 'transparent'.", callback=checked_by(one_color)),
    ] = None,
    renderer: Annotated[
        str | None, typer.Option(metavar="R", help="cpu, gpu or auto.", callback=checked_by(check_renderer))
    ] = None,
    outlines: Annotated[bool, typer.Option("--outlines", help="In SVG and PDF, write letters as shapes.")] = False,
) -> None:
    """Turn a file into an image. With no options: all of it, at a sensible size."""
    if scale is not None and width is not None:
        raise typer.BadParameter("give --scale or --width, not both")
    kind = _kind_of(output)
    if kind == ".inkplane" and (scale or width or region):
        raise typer.BadParameter("a .inkplane output is the whole drawing, and takes no --scale, --width or --region")
    if kind == ".inkplane":
        document = load(file)
        if background:
            document.background = background
        if output.exists():  # unlike a picture, it may hold work that exists nowhere else
            raise InkplaneError(f"{output}: the file exists, and converting never overwrites a document")
        with document:
            document.save_as(output)
        return
    thing, whole = _open(file)
    box = _parse_region(region) if region else whole
    if scale is None:
        scale = width / (box[2] - box[0]) if width else _sensible_scale(box) if kind in IMAGE_FORMATS else 1
    try:
        with progress_bar(output.name) as progress:
            export(
                thing,
                output,
                region=box,
                scale=scale,
                background=background,
                renderer=renderer,
                outlines=outlines,
                progress=progress,
            )
    except ValueError as error:
        raise InkplaneError(f"{file}: {error}") from None


def _open(file: Path) -> tuple[Thing, Bounds]:
    """What to draw, and all of it. A mesh or a map is seen through a camera, on a page."""
    if not (is_mesh(file) or is_map(file)):
        document = load(file)
        return document, _with_margin(document.bounds)
    seen = Wireframe(Mesh.load(file), hidden_lines=True) if is_mesh(file) else make_ground(str(file))
    return on_page(seen, _PAGE), (0, 0, *_PAGE)


def _with_margin(bounds: Bounds | None) -> Bounds:
    if bounds is None:
        return BLANK_PAGE
    left, top, right, bottom = bounds
    margin = _MARGIN * math.sqrt(right - left) * math.sqrt(bottom - top)
    margin = max(margin or 1, 4 * math.ulp(max(map(abs, bounds))))
    return left - margin, top - margin, right + margin, bottom + margin


def _sensible_scale(box: Bounds) -> float:
    """Natural size, unless that is too small to read or too large to open."""
    width, height = box[2] - box[0], box[3] - box[1]
    longer = max(width, height)
    return min(max(1, _SHORTEST / longer), _LONGEST / longer, math.sqrt(_MOST_PIXELS / width / height))
