"""`ip.export`: a drawing as a file of any kind."""

import warnings
from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from inkplane.errors import InkplaneWarning
from inkplane.files import PathLike
from inkplane.formats.render import is_document
from inkplane.formats.request import Request
from inkplane.inputs.arguments import Bounds, extent, flag, number, positive, rectangle
from inkplane.inputs.color import Color
from inkplane.items.view import View
from inkplane.surface.encode import IMAGE_FORMATS
from inkplane.surface.surface import Thing, check_view, parts_of

VECTORS, FILMS, DOCUMENTS = (".svg", ".pdf"), (".mp4", ".gif"), (".inkplane", ".xopp")

# For each suffix: the module whose `write` takes the request, and the options that apply. Modules are imported when
# they are needed, so that a PNG of a picture loads no code for documents, SVG or PDF.
_STILL = {"region", "scale", "pages", "for_print", "view", "size", "dpi"}
_WRITERS = {
    **dict.fromkeys(IMAGE_FORMATS, ("raster", _STILL)),
    **dict.fromkeys(VECTORS, ("vector.file", _STILL)),
    **dict.fromkeys(FILMS, ("film.replay", {"region", "scale", "speed", "size", "history", "start"})),
    ".inkplane": ("copies", {"for_print", "history"}),
    ".xopp": ("foreign.xournal.writer", {"for_print"}),
}
_CONFLICTS = ("pages", "region"), ("view", "region"), ("view", "pages"), ("view", "scale"), ("history", "for_print")


def export(
    thing: Thing,
    path: PathLike,
    *,
    region: ArrayLike | None = None,
    scale: float = 1,
    background: Color | None = None,
    renderer: str | None = None,
    progress: Callable[[float], None] | None = None,
    outlines: bool = False,
    pages: str | Iterable[int] | None = None,
    for_print: bool = False,
    speed: float = 1,
    size: ArrayLike | None = None,
    history: bool = False,
    overwrite: bool = False,
    view: View | None = None,
    dpi: float | None = None,
    start: float = 0,
) -> None:
    """Write `thing` to `path`, whose suffix chooses the format, such as PNG, JPEG, SVG or PDF.

    `region` is (left, top, right, bottom), or by default all the ink. `background` and `renderer` are as in
    `ip.render`.

    The file holds only what shows in it, and appears only when it is complete. `scale` is pixels, or 96ths of an inch,
    to a canvas unit, and `dpi` the units to an inch if they are not 96. `view` with `size` writes what `ip.render`
    shows for them. `progress` is told the share done, and may raise to cancel. A drawable with a camera fills the page
    from (0, 0) to the region's far corner, which is (800, 600) by default. With `outlines`, SVG and PDF get the shapes
    of letters in place of text.

    The rest is for a document. `pages` gives a PDF page for "all" of its pages or for some indices, or tiles it on
    "a4" or "letter". `for_print` turns light on dark into dark on white. A `.inkplane` is a copy, a `.xopp` is for
    Xournal++, and a `.mp4` or `.gif` is a film of `size` pixels at `speed` times the true pace, from `start` seconds
    into the work. With `history`, a copy or a film keeps everything, as it happened. Another's document, or a file that
    this one was made from, is replaced only with `overwrite`.
    """
    for note in export_with_notes(**locals()):
        warnings.warn(note, InkplaneWarning, stacklevel=2)


def export_with_notes(thing: Thing, path: PathLike, **given: Any) -> list[str]:
    """Export as `export` does, with its keywords, but give what that warns of."""
    suffix, options = check_suffix(path), _checked((export.__kwdefaults__ or {}) | given)
    _check_fit(suffix, options, thing)
    overwrite, for_print, identity = options.pop("overwrite"), options.pop("for_print"), b""
    if documents := list(filter(is_document, parts_of(thing))):
        from inkplane.document import document, printing
        from inkplane.formats.overwriting import check_target

        check_target(documents, Path(path), overwrite)
        identity = document.identities_of(documents[0])[-1]
        if for_print:
            thing = document.document_of(printing.for_print(document.history_of(documents[0])))
    request = Request(thing, Path(path), **options, identity=identity, notes=[])
    import_module(f"inkplane.formats.{_WRITERS[suffix][0]}").write(request)
    return list(dict.fromkeys(request.notes))


def check_suffix(path: PathLike) -> str:
    """Give the name's suffix in lower case. Raises ValueError unless `export` can write it."""
    suffix = Path(path).suffix.lower()
    if suffix not in _WRITERS:
        raise ValueError(f"{path}: the name must end in .png, .jpg, .svg or .pdf; or .inkplane, .xopp, .mp4 or .gif")
    return suffix


def check_region(region: ArrayLike) -> Bounds:
    """Give a region as (left, top, right, bottom) in floats. Raises ValueError unless it has an area."""
    left, top, right, bottom = rectangle(region, "region")
    if left == right or top == bottom:
        raise ValueError(f"region must have a width and a height, not {region!r}")
    return left, top, right, bottom


def _checked(options: dict[str, Any]) -> dict[str, Any]:
    options |= {name: flag(options[name], name) for name in ("outlines", "for_print", "history", "overwrite")}
    options |= {name: positive(options[name], name) for name in ("scale", "speed")}
    if (start := number(options["start"], "start")) < 0:
        raise ValueError(f"start must not be negative, not {start}")
    options["start"] = start
    checks: dict[str, Callable[[Any], Any]] = {
        "region": check_region,
        "size": lambda size: extent(size, "size"),
        "view": lambda view: check_view(view, (1, 1)),
        "dpi": lambda dpi: positive(dpi, "dpi"),
    }
    options |= {name: check(options[name]) for name, check in checks.items() if options[name] is not None}
    return options | {"progress": options["progress"] or (lambda _: None)}


def _check_fit(suffix: str, options: dict[str, Any], thing: Thing) -> None:
    """Raise ValueError unless the options go with each other, the format and the thing."""
    given = {name for name in ("region", "pages", "size", "view", "dpi") if options[name] is not None}
    given |= {name for name in ("scale", "speed") if options[name] != 1}
    given |= {name for name in ("for_print", "history", "start") if options[name]}
    for first, second in _CONFLICTS:
        if {first, second} <= given:
            raise ValueError(f"give {first} or {second}, not both")
    if idle := sorted(given - _WRITERS[suffix][1]):
        raise ValueError(f"{idle[0]} does not apply to a {suffix} file")
    if suffix not in FILMS and len(given & {"view", "size"}) == 1:
        raise ValueError(
            "view needs a size" if "view" in given else f"size does not apply to a {suffix} file with no view"
        )
    if "view" in given and any(side % 1 for side in options["size"]):
        raise ValueError(f"size must be whole numbers, not {options['size']}")
    needs = [suffix] if suffix in FILMS + DOCUMENTS else sorted(given & {"pages", "for_print"})
    if needs and not is_document(thing):
        kind = type(thing).__name__
        raise ValueError(f"{needs[0]} needs one ip.Document, not a {kind}; others go to .png, .jpg, .svg or .pdf")
