"""Writing SVG."""

import base64
import itertools
from collections.abc import Iterator, Sequence
from typing import BinaryIO
from xml.sax.saxutils import escape, quoteattr

import numpy as np

from inkplane.formats.outlines import Syntax, paths_of
from inkplane.formats.placed import Images, Placed, image_of
from inkplane.formats.vector import Masked, Page, Part, Run, as_text, with_masks
from inkplane.picture.color import Rgba
from inkplane.picture.text import Piece
from inkplane.surface.encode import png_bytes

_SYNTAX = Syntax(
    move="M%.3f %.3f",
    line="L%.3f %.3f",
    cubic=("C%.3f %.3f", " %.3f %.3f", " %.3f %.3f"),
    quad="M%.3f %.3fL%.3f %.3f %.3f %.3f %.3f %.3fz",
    circle="M%.3f %.3fa%.3f %.3f 0 0 1 %.3f 0 %.3f %.3f 0 0 1 %.3f 0z",
    circle_numbers=np.array([[1, 0, 0, 0, 0, 0, 0, 0], [0, 1, 0, 0, 0, 0, 0, 0], [1, 0, 1, 1, -2, 1, 1, 2]]),
)


def write_svg(file: BinaryIO, parts: list[Part], page: Page, background: Rgba) -> None:
    size = f'width="{page.width:.10g}" height="{page.height:.10g}"'
    head = (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape" '
        'xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'{size} viewBox="0 0 {page.width:.10g} {page.height:.10g}" '
        'fill="none" stroke-linecap="round" stroke-linejoin="round">'
    )
    paper = [f"<rect {size} {_paint('fill', background)}/>"] if background[3] else []
    for line in itertools.chain([head], paper, _elements(parts, page, size, itertools.count(1), {}), ["</svg>"]):
        file.write(line.encode() + b"\n")


def _elements(parts: list[Part], page: Page, size: str, masks: Iterator[int], defined: dict[int, str]) -> Iterator[str]:
    for part in with_masks(parts):
        if isinstance(part, Run):
            yield from _paths(part, page)
            continue
        if isinstance(part, Images):
            for sprite in page.sprites(part):
                yield (
                    _text(sprite, sprite.source) if isinstance(sprite.source, Piece) else _image(sprite, page, defined)
                )
            continue
        if isinstance(part, Masked):
            name = f"erased{next(masks)}"
            yield f'<mask id="{name}" maskUnits="userSpaceOnUse" x="0" y="0" {size}><rect {size} fill="#fff"/>'
            for run in part.erasers:
                yield from _paths(run, page)
            yield f'</mask><g mask="url(#{name})">'
        else:
            opacity = f' opacity="{part.opacity:.4g}"' if part.opacity < 1 else ""
            layer = f' inkscape:groupmode="layer" inkscape:label={quoteattr(part.name or "")}'
            yield f"<g{opacity}>" if part.name is None else f"<g{layer}{opacity}><title>{escape(part.name)}</title>"
        yield from _elements(part.parts, page, size, masks, defined)
        yield "</g>"


def _paths(run: Run, page: Page) -> Iterator[str]:
    for figures in page.batches(run):
        for text, color, width, style in paths_of(figures, _SYNTAX):
            ink = [0, 0, 0, color[3]] if run.erases else color
            paint = _paint("fill", ink) if width is None else f'{_paint("stroke", ink)} stroke-width="{width:.5g}"'
            rule = ' fill-rule="evenodd"' * style.evenodd + ' shape-rendering="crispEdges"' * bool(style.seam)
            yield f'<path {paint}{rule} d="{text}"/>'


def _image(sprite: Placed, page: Page, defined: dict[int, str]) -> str:
    definition = ""
    if sprite.source.serial not in defined:
        name = defined[sprite.source.serial] = f"image{len(defined) + 1}"
        data = base64.b64encode(png_bytes(np.asarray(image_of(sprite, page.scale)))).decode()
        definition = (
            f'<defs><image id="{name}" width="1" height="1" preserveAspectRatio="none" '
            f'xlink:href="data:image/png;base64,{data}"/></defs>'
        )
    crisp = "" if sprite.smooth else ' image-rendering="optimizeSpeed" style="image-rendering:pixelated"'
    return (
        f'{definition}<use xlink:href="#{defined[sprite.source.serial]}" opacity="{sprite.color[3]:.4g}"{crisp} '
        f'transform="matrix({" ".join(f"{number:.3f}" for number in sprite.matrix)})"/>'
    )


def _text(sprite: Placed, piece: Piece) -> str:
    unit, (family, style) = sprite.matrix[0] / piece.size[0], piece.font_name()
    x, y = (start - corner * unit for start, corner in zip(sprite.matrix[4:], piece.corner, strict=True))
    families = quoteattr(f"'{as_text(family)}', {'monospace' if 'Mono' in family else 'sans-serif'}")
    looks = ' font-weight="bold"' * ("Bold" in style) + ' font-style="italic"' * ("Italic" in style or "Obli" in style)
    return (
        f'<text x="{x:.3f}" y="{y:.3f}" font-size="{piece.em * unit:.5g}" font-family={families}{looks} '
        f'textLength="{piece.advance * unit:.3f}" {_paint("fill", sprite.color)} xml:space="preserve">'
        f"{escape(as_text(piece.text))}</text>"
    )


def _paint(kind: str, color: Sequence[float]) -> str:
    digits = bytes(round(channel * 255) for channel in color[:3]).hex()
    return f'{kind}="#{digits}"' + (f' {kind}-opacity="{color[3]:.4g}"' if color[3] < 1 else "")
