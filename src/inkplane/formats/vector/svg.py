"""Writing SVG."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, BinaryIO, cast
from xml.sax.saxutils import escape, quoteattr

import numpy as np

from inkplane.formats.vector.figures import Shading
from inkplane.formats.vector.outlines import Path, Syntax, paths_of
from inkplane.formats.vector.page import Masked, Page, Part, Run, as_text, shown_alpha, with_masks
from inkplane.formats.vector.placed import Images, Placed, image_of, jpeg_of, orienting, tile_of, vectors_of
from inkplane.formats.vector.svg_limits import BREATHER, LONGEST, data_address, split_path, strips_of
from inkplane.formats.vector.writing import Writing, Written
from inkplane.images.texture import Enlarged
from inkplane.items.effects import BLEND, BLENDS, BLUR, REACH, SHADOW
from inkplane.items.style import ADD, CAPS, JOINS, MITER, MULTIPLY, NORMAL
from inkplane.lowering.layout import AS_OUTLINES, AS_TEXT
from inkplane.showing.effects import Vectors

if TYPE_CHECKING:
    from inkplane.images.svg import Svg

_SYNTAX = Syntax(
    move="M%.3f %.3f",
    line="L%.3f %.3f",
    close="z",
    cubic=("C%.3f %.3f", " %.3f %.3f", " %.3f %.3f"),
    circle="M%.3f %.3fa%.3f %.3f 0 0 1 %.3f 0 %.3f %.3f 0 0 1 %.3f 0z",
    circle_numbers=np.array([[1, 0, 0, 0, 0, 0, 0, 0], [0, 1, 0, 0, 0, 0, 0, 0], [1, 0, 1, 1, -2, 1, 1, 2]]),
)
_BLENDS = {ADD: "mix-blend-mode:screen", MULTIPLY: "mix-blend-mode:multiply"}
_BLENDS |= {kind: f"mix-blend-mode:{name}" for kind, name in enumerate(BLENDS[3:], BLEND + 3)}
_WHITENING = '<feColorMatrix values="0 0 0 0 1 0 0 0 0 1 0 0 0 0 1 0 0 0 1 0"/>'


def write_svg(file: BinaryIO, page: Page, outlines: bool) -> None:
    """Write a page as an SVG of its size; with `outlines`, its letters as shapes."""
    parts, background = page.parts(AS_OUTLINES if outlines else AS_TEXT), page.background
    size = f'width="{page.width:.10g}" height="{page.height:.10g}"'
    head = (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape" '
        'xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'{size} viewBox="0 0 {page.width:.10g} {page.height:.10g}" '
        'fill="none" stroke-linecap="round" stroke-linejoin="round">'
    )
    paper = [f"<rect {size} {_paint('fill', background)}/>"] if background[3] else []
    unbroken = 0
    for line in itertools.chain([head], paper, _elements(parts, page, size, itertools.count(1), {}), ["</svg>"]):
        unbroken += len(line)
        if unbroken > LONGEST:
            line, unbroken = line + BREATHER, 0
        file.write(line.encode() + b"\n")


def _elements(
    parts: list[Part], page: Page, size: str, masks: Iterator[int], defined: dict[object, str]
) -> Iterator[str]:
    for part in with_masks(parts):
        if isinstance(part, Run):
            yield from _paths(part, page, defined)
            continue
        if isinstance(part, Images):
            for sprite in page.sprites(part):
                yield from (
                    _with_effect(sprite, page, size, masks, defined)
                    if vectors_of(sprite)
                    else [_image(sprite, page, defined)]
                )
            continue
        if isinstance(part, Writing):
            yield from map(_text, page.lines(part))
            continue
        if isinstance(part, Masked):
            name = f"erased{next(masks)}"
            yield f'<mask id="{name}" maskUnits="userSpaceOnUse" x="0" y="0" {size}><rect {size} fill="#fff"/>'
            for run in part.erasers:
                yield from _paths(run, page, defined)
            yield f'</mask><g mask="url(#{name})">'
        else:
            opacity = f' opacity="{part.opacity:.4g}"' if part.opacity < 1 else ""
            if part.clip:
                name = f"clip{next(masks)}"
                outline = "".join(
                    path.text for figures in page.batches(part.clip) for path in paths_of(figures, _SYNTAX)
                )
                yield f'<clipPath id="{name}"><path d="{outline or "M0 0"}"/></clipPath>'
                opacity += f' clip-path="url(#{name})"'
            if len(part.parts) == 1 and isinstance(only := part.parts[0], Images) and len(only.which) == 1:
                blend = only.contents.styles[only.contents.items.styles[only.which[0]]].blend
                opacity += f' style="{_BLENDS[blend]}"' if blend in _BLENDS else ""  # or the group would isolate it
            layer = f' inkscape:groupmode="layer" inkscape:label={quoteattr(part.name or "")}'
            yield f"<g{opacity}>" if part.name is None else f"<g{layer}{opacity}><title>{escape(part.name)}</title>"
        yield from _elements(part.parts, page, size, masks, defined)
        yield "</g>"


def _with_effect(
    sprite: Placed, page: Page, size: str, masks: Iterator[int], defined: dict[object, str]
) -> Iterator[str]:
    (effect, contents, stencil), name = cast(Vectors, vectors_of(sprite)), f"effect{next(masks)}"
    deviation, (across, down) = effect.deviation * page.scale, np.multiply(effect.offset, page.scale)
    width, _, _, height, left, top = sprite.matrix
    reach = REACH * deviation + 1
    box = f'x="{left - reach:.3f}" y="{top - reach:.3f}"'
    box += f' width="{width + 2 * reach:.3f}" height="{height + 2 * reach:.3f}"'
    start = f'<filter id="{name}" filterUnits="userSpaceOnUse" {box} color-interpolation-filters="sRGB">'
    looks = f'filter="url(#{name})"'
    if effect.kind == BLUR:
        yield f'{start}<feGaussianBlur stdDeviation="{deviation:.6g}"/></filter>'
    elif effect.kind == SHADOW:
        yield (
            f'{start}<feGaussianBlur in="SourceAlpha" stdDeviation="{deviation:.6g}"/>'
            f'<feOffset dx="{across:.3f}" dy="{down:.3f}" result="shape"/>'
            f'<feFlood flood-color="{_hex(effect.color)}" flood-opacity="{effect.color[3]:.4g}"/>'
            '<feComposite in2="shape" operator="in"/><feComposite in="SourceGraphic"/></filter>'
        )
    elif stencil:  # in white, since not every viewer knows masks by alpha
        yield f'{start}{_WHITENING}</filter><mask id="{name}mask" maskUnits="userSpaceOnUse" {box}><g {looks}>'
        yield from _elements(page.parts_inside(stencil), page, size, masks, defined)
        yield "</g></mask>"
        looks = f'mask="url(#{name}mask)"'
    else:
        looks = f'style="{_BLENDS.get(sprite.blend, "isolation:isolate")}"'
    yield f"<g {looks}>"
    yield from _elements(page.parts_inside(contents), page, size, masks, defined)
    yield "</g>"


def _paths(run: Run, page: Page, defined: dict[object, str]) -> Iterator[str]:
    for figures in page.batches(run):
        for path in paths_of(figures, _SYNTAX):
            kind, ink = (
                "fill" if path.width is None else "stroke",
                [0, 0, 0, path.color[3]] if run.erases else path.color,
            )
            paint = _paint(kind, ink)
            if shading := path.shading and (path.shading.in_black() if run.erases else path.shading):
                if shading not in defined:
                    defined[shading] = f"gradient{len(defined) + 1}"
                    yield _pattern(shading, page, defined) if shading.image else _gradient(shading, defined[shading])
                paint = f'{kind}="url(#{defined[shading]})"'
            if path.circle:
                yield '<circle cx="{:.3f}" cy="{:.3f}" r="{:.5g}"'.format(*path.circle) + f" {paint}{_looks(path)}/>"
            elif len(path.text) > LONGEST and (path.width or path.is_union) and not path.style.dash:
                # Its parts are opaque, so that they do not darken where they meet.
                blend = f' style="{_BLENDS[path.style.blend]}"' if path.style.blend in _BLENDS else ""
                solid = paint if shading else _paint(kind, (*ink[:3], 1))
                looks = _looks(path._replace(style=path.style._replace(blend=NORMAL)))
                yield f'<g opacity="{1 if shading else ink[3]:.4g}"{blend}>'
                yield from (f'<path {solid}{looks} d="{text}"/>' for text in split_path(path.text, bool(path.width)))
                yield "</g>"
            else:
                yield f'<path {paint}{_looks(path)} d="{path.text}"/>'


def _looks(path: Path) -> str:
    style, looks = path.style, dict[str, object]()
    if path.width is None:
        looks = {"fill-rule": style.evenodd and "evenodd", "shape-rendering": style.seam and "crispEdges"}
    else:
        looks = {
            "stroke-width": f"{path.width:.5g}",
            "stroke-linecap": style.cap and CAPS[style.cap],
            "stroke-linejoin": style.join and JOINS[style.join],
            "stroke-miterlimit": style.join == MITER and f"{style.miter_limit:.6g}",
            "stroke-dasharray": " ".join(f"{length:.7g}" for length in style.dash),
            "stroke-dashoffset": style.dash and style.dash_offset and f"{style.dash_offset:.7g}",
        }
    looks["style"] = _BLENDS.get(style.blend)
    return "".join(f' {name}="{value}"' for name, value in looks.items() if value)


def _gradient(shading: Shading, name: str) -> str:
    kind, ends = ("radialGradient", 'cx="0" cy="0" r="1"') if shading.radial else ("linearGradient", 'x1="0" x2="1"')
    matrix = " ".join(f"{number:.7g}" for number in shading.matrix)
    stops = "".join(
        f'<stop offset="{place:.7g}" stop-color="{_hex(color)}" stop-opacity="{color[3]:.4g}"/>'
        for place, *color in shading.stops
    )
    return (
        f'<defs><{kind} id="{name}" gradientUnits="userSpaceOnUse" {ends} gradientTransform="matrix({matrix})">'
        f"{stops}</{kind}></defs>"
    )


def _pattern(shading: Shading, page: Page, defined: dict[object, str]) -> str:
    (a, b, c, d, x, y), name = shading.matrix, defined[shading]
    width, height = math.hypot(a, b), math.hypot(c, d)  # viewers draw a tile at about the size that it says
    matrix = " ".join(f"{number:.7g}" for number in (a / width, b / width, c / height, d / height, x, y))
    image = _image(tile_of(shading)._replace(matrix=(width, 0, 0, height, 0, 0)), page, defined)
    box = f'width="{width:.7g}" height="{height:.7g}" patternUnits="userSpaceOnUse"'
    return f'<defs><pattern id="{name}" {box} patternTransform="matrix({matrix})">{image}</pattern></defs>'


def _image(sprite: Placed, page: Page, defined: dict[object, str]) -> str:
    definition, key = "", (sprite.source.serial, sprite.color[:3])
    if key not in defined:
        name = defined[key] = f"image{len(defined) + 1}"
        if elements := _elements_of(sprite, name):
            strips, turn = [], ""
        elif (jpeg := jpeg_of(sprite, page.scale)) and len(jpeg.data) < 3 * LONGEST:
            strips, turn = [(0.0, 1.0, data_address("jpeg", jpeg.data))], orienting(jpeg)
        else:
            strips, turn = list(strips_of(image_of(sprite, page.scale))), ""
        images = BREATHER.join(
            f'<image y="{top:.9g}" width="1" height="{height:.9g}" preserveAspectRatio="none" xlink:href="{address}"/>'
            for top, height, address in strips
        )
        turn = turn and f' transform="matrix({turn})"'
        definition = f'<defs><g id="{name}"{turn}>{elements or images}</g></defs>'
    alpha, looks, css = shown_alpha(sprite.color[3]), "", list[str]()
    if blending := _BLENDS.get(sprite.blend):
        css.append(blending)
    if not sprite.smooth:
        looks += ' image-rendering="optimizeSpeed"'
        css.append("image-rendering:pixelated")
    if css:
        looks += f' style="{";".join(css)}"'
    return (
        f'{definition}<use xlink:href="#{defined[key]}" opacity="{alpha:.4g}"{looks} '
        f'transform="matrix({" ".join(f"{number:.3f}" for number in sprite.matrix)})"/>'
    )


def _elements_of(sprite: Placed, name: str) -> str | None:
    """An SVG picture that has no tint stays vectors, if it can."""
    if not isinstance(sprite.source, Enlarged) or sprite.color[:3] != (1, 1, 1):
        return None
    from inkplane.images.svg_cleaning import cleaned

    if not (text := cleaned(svg := cast("Svg", sprite.source.source), name)):
        return None
    usual = 'fill="black" stroke-linecap="butt" stroke-linejoin="miter"'
    return f'<g transform="scale({1 / svg.size[0]:.9g} {1 / svg.size[1]:.9g})" {usual}>{text}</g>'


def _text(written: Written) -> str:
    """Viewers shape it themselves, and stretch it to our length if they lack the font."""
    line, face, size = written.line, written.face, math.hypot(*written.matrix[2:4])
    *axes, x, y = written.matrix
    matrix = " ".join(f"{number / size:.6g}" for number in axes) + f" {x:.3f} {y:.3f}"
    family = re.sub(r"['\\]", "", as_text(face.family))
    families = quoteattr(f"'{family}', {'monospace' if 'Mono' in family else 'sans-serif'}")
    looks = "" if face.weight == 400 else f' font-weight="{face.weight}"'
    if face.italic:
        looks += ' font-style="italic"'
    if face.width != 100:
        looks += f' font-stretch="{"condensed" if face.width < 100 else "expanded"}"'
    if written.language:
        looks += f" xml:lang={quoteattr(written.language)}"
    if line.backward:
        looks += ' direction="rtl" text-anchor="end"'
    if written.halo:
        width = 2 * written.halo_radius * size
        looks += f' {_paint("stroke", written.halo)} stroke-width="{width:.5g}" paint-order="stroke"'
    if written.blend in _BLENDS:
        looks += f' style="{_BLENDS[written.blend]}"'
    return (
        f'<text transform="matrix({matrix})" font-size="{size:.5g}" font-family={families}{looks} '
        f'textLength="{line.width * size:.3f}" {_paint("fill", written.color)} xml:space="preserve">'
        f"{escape(as_text(line.text))}</text>"
    )


def _paint(kind: str, color: Sequence[float]) -> str:
    return f'{kind}="{_hex(color)}"' + (f' {kind}-opacity="{shown_alpha(color[3]):.4g}"' if color[3] < 1 else "")


def _hex(color: Sequence[float]) -> str:
    return "#" + bytes(round(channel * 255) for channel in color[:3]).hex()
