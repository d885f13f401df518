"""`inkplane render`: a drawing to an image."""

import math
import warnings
from pathlib import Path
from typing import Annotated, Any

import typer

from inkplane.cli.kinds import is_map, is_mesh
from inkplane.cli.options import Up, above_zero, checked_by
from inkplane.cli.pages import parse_pages
from inkplane.demos.mode7 import make_ground
from inkplane.document.document import Document, history_of
from inkplane.document.erasure import showing_bounds
from inkplane.document.model.records import ERASES
from inkplane.errors import InkplaneError, InkplaneWarning
from inkplane.formats.export import DOCUMENTS, FILMS, check_region, check_suffix, export
from inkplane.formats.handouts import fitting_scale
from inkplane.formats.load import load
from inkplane.formats.request import BLANK_PAGE, on_page
from inkplane.images.image import Image
from inkplane.inputs.arguments import Bounds, choice
from inkplane.inputs.color import one_color
from inkplane.mode7.tilemap import TileMap, whole_bounds
from inkplane.picture.picture import Picture
from inkplane.progress import progress_bar
from inkplane.surface.choice import check_renderer
from inkplane.surface.encode import IMAGE_FORMATS
from inkplane.surface.surface import Thing
from inkplane.wireframe import Wireframe
from inkplane.wireframe.drawable import EDGES
from inkplane.wireframe.mesh import load_upright

_MARGIN = 0.03  # of the drawing's geometric mean side
_PAGE = 1600, 1200
_SHORTEST, _LONGEST, _MOST_PIXELS = 1600, 8192, 8_000_000
_LEGIBLE = 0.5  # the least scale at which 12-point text can be read


def _parse_region(text: str) -> Bounds:
    return check_region([float(edge) for edge in text.split(",")])


def render(
    file: Annotated[Path, typer.Argument(help="An inkplane, Milton or Xournal++ drawing, a mesh, a map, or an SVG.")],
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            help="A .png, .jpg, .svg, .pdf, .inkplane or .xopp; or a replay, .mp4 or .gif.",
            callback=checked_by(check_suffix),
        ),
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
    pages: Annotated[
        str | None,
        typer.Option(
            metavar="WHICH",
            help="all, or such as 1,3-5; a4 or letter, to tile a board; none, for one sheet. For PDF: all.",
            callback=checked_by(parse_pages),
        ),
    ] = None,
    for_print: Annotated[bool, typer.Option("--for-print", help="Turn light on dark into dark on white.")] = False,
    speed: Annotated[float, typer.Option(help="A replay's, times the true pace.", callback=above_zero("speed"))] = 1,
    allow: Annotated[
        list[Path] | None, typer.Option(metavar="FOLDER", help="Read a notebook's backgrounds from here too.")
    ] = None,
    flat: Annotated[
        bool,
        typer.Option(
            "--flat", help="Show a map from above, as Tiled does; --region implies it. The default is perspective."
        ),
    ] = False,
    up: Up = None,
    fill: Annotated[
        str | None, typer.Option(metavar="COLOR", help="Give a mesh lit faces.", callback=checked_by(one_color))
    ] = None,
    edges: Annotated[
        str | None,
        typer.Option(
            metavar="WHICH",
            help="Of a mesh: all, outline or none.",
            callback=checked_by(lambda given: choice(given, "edges", EDGES)),
        ),
    ] = None,
    history: Annotated[
        bool, typer.Option("--history", help="In a .inkplane or a film, keep everything, as it happened.")
    ] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace another document, or a file that this one was made from.")
    ] = False,
    dpi: Annotated[
        float | None, typer.Option(help="Canvas units to an inch, if not 96.", callback=above_zero("dpi"))
    ] = None,
) -> None:
    """Turn a file into an image. With no options: all of it, at a sensible size."""
    if scale is not None and width is not None:
        raise typer.BadParameter("give --scale or --width, not both")
    if pages and region:
        raise typer.BadParameter("give --pages or --region, not both")
    kind, box = check_suffix(output), _parse_region(region) if region else None
    if kind in DOCUMENTS and (scale or width or region or pages):
        raise typer.BadParameter(
            f"a {kind} output is the whole drawing, and takes no --scale, --width, --region or --pages"
        )
    if flat and not is_map(file):
        raise typer.BadParameter("--flat is for a map")
    for name, given in (("up", up), ("fill", fill), ("edges", edges)):
        if given and not is_mesh(file):
            raise typer.BadParameter(f"--{name} is for a mesh")
    thing: Thing
    if is_mesh(file):
        wireframe = Wireframe(load_upright(file, up), hidden_lines=True, fill=fill, edges=edges or "all")
        across = (box[2] - box[0]) if box else _PAGE[0]
        thing = on_page(wireframe, _PAGE, scale or (width or _SHORTEST) / across, kind)
    elif is_map(file) and (flat or region):
        thing = TileMap.load(file, objects=True)
        box = box or whole_bounds(thing)
        scale, width = scale or (width / (box[2] - box[0]) if width else 1), None
    elif is_map(file):
        thing = on_page(make_ground(str(file)), _PAGE)
    elif file.suffix.lower() == ".svg":
        image, thing = Image(file), Picture()
        thing.sprite(image, (image.size[0] / 2, image.size[1] / 2))
        box = box or (0, 0, *image.size)
    else:
        thing = load(file, allow=allow or ())
    options: dict[str, Any] = {"background": background, "renderer": renderer, "outlines": outlines}
    options |= {"history": history, "overwrite": overwrite, "dpi": dpi}
    try:
        for path, own in _outputs(thing, output, box, pages, scale, width, dpi or 96):
            with progress_bar(path.name) as progress:
                export(thing, path, for_print=for_print, speed=speed, progress=progress, **options, **own)
    except ValueError as error:
        raise InkplaneError(f"{file}: {error}") from None
    if isinstance(thing, Document) and kind == ".inkplane" and not history and (lacking := _left_out_of_copy(thing)):
        warnings.warn(
            f"{output} has only what shows, without {lacking}; --history keeps all", InkplaneWarning, stacklevel=1
        )


def _left_out_of_copy(document: Document) -> str:
    history = history_of(document)
    lacks = {
        "hidden layers": not all(layer.visible and layer.opacity for layer in history.layout.layers),
        "history": len(history.steps) > 1 or (history.table.records["flags"] & ERASES).any(),
    }
    return " and ".join(filter(lacks.get, lacks))


def _outputs(
    thing: Thing,
    output: Path,
    region: Bounds | None,
    pages: str | None,
    scale: float | None,
    width: int | None,
    dpi: float,
) -> list[tuple[Path, dict[str, Any]]]:
    """Each file to write, and what of the drawing goes into it. But for a PDF, each page gets a numbered file."""
    kind, own_pages = output.suffix.lower(), thing.pages if isinstance(thing, Document) else []
    which = parse_pages(pages or ("all" if own_pages and kind == ".pdf" and not region else "none"))

    def scale_for(box: Bounds) -> float:
        return scale or (width / (box[2] - box[0]) if width else _sensible_scale(box) if kind in IMAGE_FORMATS else 1)

    if kind in DOCUMENTS or kind in FILMS:
        size = None if width is None else (width, max(round(width * _aspect(region or (0, 0, 16, 9))), 1))
        return [(output, {"region": region, "scale": scale or 1, "size": size, "pages": which})]
    if which is None:
        box = region or (
            _with_margin(showing_bounds(history_of(thing))) if isinstance(thing, Document) else (0, 0, *_PAGE)
        )
        if not (scale or width) and scale_for(box) < _LEGIBLE:
            advice = "--pages all gives a file for each page" if own_pages else "--scale or --region shows more detail"
            warnings.warn(
                f"{output}: shrunk to {scale_for(box):.2g} of its size; {advice}", InkplaneWarning, stacklevel=1
            )
        return [(output, {"region": box, "scale": scale_for(box)})]
    if not (isinstance(thing, Document) and (own_pages or which in ("a4", "letter"))):
        raise ValueError("it has no pages; --pages a4 or letter lays a drawing out on sheets")
    if which != "all" and isinstance(which, str):
        return [(output, {"pages": which, "scale": scale or fitting_scale(history_of(thing), which) * dpi / 96})]
    indices = list(range(len(own_pages))) if isinstance(which, str) else which
    if max(indices) >= len(own_pages):
        raise ValueError(f"it has no page {max(indices) + 1}, only {len(own_pages)}")
    if kind == ".pdf" or len(indices) == 1:
        return [(output, {"pages": indices, "scale": scale_for(own_pages[indices[0]].box)})]
    digits = len(str(len(own_pages)))
    return [
        (
            output.with_stem(f"{output.stem}-{index + 1:0{digits}}"),
            {"pages": [index], "scale": scale_for(own_pages[index].box)},
        )
        for index in indices
    ]


def _aspect(box: Bounds) -> float:
    return (box[3] - box[1]) / (box[2] - box[0])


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
