"""Writing PDF: layers are transparency groups and optional content, and erasers are soft masks."""

import io
import itertools
import math
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
import pydyf

from inkplane.formats.vector.figures import Shading
from inkplane.formats.vector.outlines import Path, Syntax, paths_of
from inkplane.formats.vector.page import Masked, Page, Part, Run, shown_alpha, with_masks
from inkplane.formats.vector.pdf_fonts import Fonts
from inkplane.formats.vector.placed import (
    Images,
    Placed,
    image_of,
    is_pdf_page,
    jpeg_of,
    orienting,
    tile_of,
    vectors_of,
)
from inkplane.formats.vector.writing import Writing
from inkplane.images.jpeg import Jpeg
from inkplane.items.effects import BLEND, BLENDS
from inkplane.items.style import ADD, BEVEL, BUTT, MITER, MULTIPLY, ROUND, SQUARE
from inkplane.lowering.layout import AS_OUTLINES, AS_TEXT_AND_IMAGES
from inkplane.showing.effects import Vectors

if TYPE_CHECKING:
    from inkplane.formats.vector.binding import Binding

POINTS = 72 / 96
_LARGEST_SIDE = 14_400  # in the page's own unit, which a larger page must enlarge
_QUARTER = np.array([1 + 0.5523j, 0.5523 + 1j, 1j])  # a quarter of the unit circle as a cubic
_CIRCLE = np.r_[1, _QUARTER, _QUARTER * 1j, -_QUARTER, _QUARTER * -1j]
SYNTAX = Syntax(
    move="%.3f %.3f m ",
    line="%.3f %.3f l ",
    close="h ",
    cubic=("%.3f %.3f ", "%.3f %.3f ", "%.3f %.3f c "),
    circle="%.3f %.3f m" + (" %.3f" * 6 + " c") * 4 + "\n",
    circle_numbers=np.stack([np.ones(13) + 0j, np.ones(13) * 1j, _CIRCLE]).view(np.float64),
)
_COMPACT = SYNTAX._replace(local="{step} 0 0 {step} {:.2f} {:.2f} cm ")
_END_ROOM = 1e-4  # of a gradient
_CAPS, _JOINS = {BUTT: 0, ROUND: 1, SQUARE: 2}, {MITER: 0, ROUND: 1, BEVEL: 2}
_BLENDS = {ADD: "Screen", MULTIPLY: "Multiply"}
_BLENDS |= {kind: name.title().replace("-", "") for kind, name in enumerate(BLENDS[3:], BLEND + 3)}


def write_pdf(file: BinaryIO, pages: Iterable[Page], outlines: bool) -> None:
    """Write a PDF of these pages; with `outlines`, its letters as shapes."""
    writer = _Writer()
    for page in pages:
        writer.add_page(page, AS_OUTLINES if outlines else AS_TEXT_AND_IMAGES)
    writer.finish(file)


class _Writer:
    _page: Page  # the one being written

    def __init__(self) -> None:
        self.pdf = pydyf.PDF()
        self._layers: dict[tuple[str, int], bytes] = {}  # by name, and which of that name on its page
        self._images: dict[str, tuple[bytes, str]] = {}  # by name: each one's reference, and what turns it upright
        self._binding: Binding | None = None  # only a file with others' pages needs their libraries
        self.fonts = Fonts(self._add)
        self._add(self.fonts.resources)
        self._blended = 0  # how many items have had a blend mode

    @property
    def rectangle(self) -> str:
        return f"0 0 {self._page.width:.6f} {self._page.height:.6f} re"

    def add_page(self, page: Page, text_form: int) -> None:
        self._start(page)
        (across, down), number = page.margin, self.pdf.pages["Count"]
        width, height = page.width + 2 * across, page.height + 2 * down
        unit = max(1, max(width, height) * POINTS / _LARGEST_SIDE)
        scale = POINTS / unit
        self._place = number, (scale, 0, 0, -scale, across * scale, (height - down) * scale)
        if page.pictured or any(map(is_pdf_page, page.contents.sources)):
            from inkplane.formats.vector.binding import Binding

            self._binding = self._binding or Binding()
            self._binding.point_to_pictures(page, *self._place)
            self._binding.lay_over_page(page, number)
        place = " ".join(f"{each:.12f}" for each in self._place[1])
        paper = f"q {self.paint(page.background)} {self.rectangle} f Q" if page.background[3] else ""
        parts = page.parts(text_form)
        contents = self.stream(
            [f"q {place} cm {paper}", f"{self.form(self.operators(parts))} Do" if parts else "", "Q"]
        )
        box = pydyf.Array([0, 0, width * scale, height * scale])
        facts = {"Type": "/Page", "Parent": self.pdf.pages.reference, "MediaBox": box, "UserUnit": unit}
        self.pdf.add_page(pydyf.Dictionary(facts | {"Contents": contents, "Resources": self.resources.reference}))

    def _start(self, page: Page) -> None:
        """Each page has resources of its own, so that no tool which takes it out takes the others along."""
        self._page, self._shadings, self._names = page, dict[Shading, str](), Counter[str]()
        self._states, self._forms, self._patterns = pydyf.Dictionary(), pydyf.Dictionary(), pydyf.Dictionary()
        tables = {"ExtGState": self._states, "XObject": self._forms, "Pattern": self._patterns}
        self.resources = pydyf.Dictionary(tables | {"Font": self.fonts.resources.reference})
        self._add(self.resources)

    def finish(self, file: BinaryIO) -> None:
        if layers := list(self._layers.values()):
            usual = pydyf.Dictionary({"Order": pydyf.Array(layers[::-1])})
            self.pdf.catalog["OCProperties"] = pydyf.Dictionary({"OCGs": pydyf.Array(layers), "D": usual})
        self.fonts.embed()
        self.pdf.write(ours := io.BytesIO() if self._binding else file)
        if self._binding:
            self._binding.write(ours, file)

    def operators(self, parts: list[Part]) -> Iterator[str]:
        for part in with_masks(parts):
            if isinstance(part, Run):
                yield from self._paths(part)
            elif isinstance(part, Images):
                yield from map(self._image, self._page.sprites(part))
            elif isinstance(part, Writing):
                for line in self._page.lines(part):
                    yield f"q {self._blend(line.blend)}{self.paint(line.color)} {self.fonts.show(line)} Q"
            elif isinstance(part, Masked):
                mask = self._masked_by(self._mask(part.erasers))
                yield f"q {mask} {self._opacity(1)} {self.form(self.operators(part.parts))} Do Q"
            else:
                clip = f"{self._outline(part.clip)} W n" if part.clip else ""
                yield f"q {clip} {self._opacity(part.opacity)} {self.form(self.operators(part.parts), part.name)} Do Q"

    def form(self, operators: Iterable[str], layer: str | None = None, isolated: bool = False) -> str:
        group = pydyf.Dictionary({"S": "/Transparency", "CS": "/DeviceRGB"})
        box = pydyf.Array([0, 0, self._page.width, self._page.height])
        facts = {
            "Type": "/XObject",
            "Subtype": "/Form",
            "BBox": box,
            "Group": group,
            "Resources": self.resources.reference,
        }
        if layer is not None:
            self._names[layer] += 1
            if (key := (layer, self._names[layer])) not in self._layers:
                self._layers[key] = self._add(pydyf.Dictionary({"Type": "/OCG", "Name": pydyf.String(layer)}))
            facts["OC"] = self._layers[key]
        blended, packed = self._blended, _packed(operators)
        self._blended = blended if isolated else self._blended
        group["I"] = str(self._blended == blended).lower()  # what blends must see what lies behind its group
        reference = self._add(pydyf.Stream([packed], facts | {"Filter": "/FlateDecode"}))
        self._forms[f"F{len(self._forms)}"] = reference
        return f"/F{len(self._forms) - 1}"

    def stream(self, operators: Iterable[str]) -> bytes:
        return self._add(pydyf.Stream([_packed(operators)], {"Filter": "/FlateDecode"}))

    def paint(self, color: Sequence[float]) -> str:
        rgb = " ".join(f"{channel:.4f}" for channel in color[:3])
        return f"{self._opacity(color[3])} {rgb} rg {rgb} RG"

    def _mask(self, erasers: list[Run]) -> Iterator[str]:
        yield f"{self.paint((1, 1, 1, 1))} {self.rectangle} f"
        for run in erasers:
            yield from self._paths(run)

    def _paths(self, run: Run) -> Iterator[str]:
        for figures in self._page.batches(run):
            for path in paths_of(figures, _COMPACT):
                ink, looks = self.paint([0, 0, 0, path.color[3]] if run.erases else path.color), self._looks(path)
                if path.shading:
                    looks += self._shading(path.shading.in_black() if run.erases else path.shading)
                rule = "*" if path.style.evenodd else ""
                if path.width is not None:
                    drawn = f"{path.width:.5f} w {path.text}S"
                elif path.style.seam and path.color[3] == 1:  # the thinnest line around it covers the seams
                    drawn = f"0 w {path.text}B{rule}"
                else:
                    drawn = f"{path.text}f{rule}"
                yield f"q {ink} {looks}{drawn} Q" if looks or path.is_union else f"{ink} {drawn}"

    def _outline(self, clip: Run) -> str:
        text = "".join(path.text for figures in self._page.batches(clip) for path in paths_of(figures, SYNTAX))
        return text or "0 0 0 0 re"

    def _looks(self, path: Path) -> str:
        style, looks = path.style, self._blend(path.style.blend)
        if style.outlined:
            looks += f"{_CAPS[style.cap]} J {_JOINS[style.join]} j {style.miter_limit:.5f} M "
        if style.dash:
            looks += (
                f"[{' '.join(f'{min(length, 1e9):.7f}' for length in style.dash)}] {min(style.dash_offset, 1e9):.7f} d "
            )
        return looks

    def _blend(self, blend: int) -> str:
        if blend not in _BLENDS:
            return ""
        self._states[_BLENDS[blend]] = pydyf.Dictionary({"BM": f"/{_BLENDS[blend]}"})
        self._blended += 1
        return f"/{_BLENDS[blend]} gs "

    def _masked_by(self, operators: Iterable[str], channel: str = "/Luminosity") -> str:
        mask = self._forms[self.form(operators, isolated=True)[1:]]
        state = f"M{len(self._states)}"
        self._states[state] = pydyf.Dictionary({"SMask": pydyf.Dictionary({"S": channel, "G": mask})})
        return f"/{state} gs"

    def _shading(self, shading: Shading) -> str:
        """Operators that make it the paint. Its alphas are a mask."""
        if shading not in self._shadings:
            operators = self._tiling(shading) if shading.image else self._pattern(shading)
            if any(stop[4] < 1 for stop in shading.stops):
                greys = shading._replace(stops=tuple((stop[0], *[stop[4]] * 3) for stop in shading.stops))
                operators += self._masked_by([f"{self._pattern(greys)}{self.rectangle} f"]) + " "
            self._shadings[shading] = operators
        return self._shadings[shading]

    def _pattern(self, shading: Shading) -> str:
        # The end colors go on beyond the ends, so each needs some room, even beside a hard stop there.
        inner = [(min(max(stop[0], _END_ROOM), 1 - _END_ROOM), *stop[1:]) for stop in shading.stops]
        stops = [(0.0, *inner[0][1:]), *inner, (1.0, *inner[-1][1:])]
        spans = [(start, end) for start, end in itertools.pairwise(stops) if end[0] > start[0]]
        ramps = [
            pydyf.Dictionary(
                {"FunctionType": 2, "Domain": "[0 1]", "N": 1, "C0": _array(start[1:4]), "C1": _array(end[1:4])}
            )
            for start, end in spans
        ]
        function = {"FunctionType": 3, "Domain": "[0 1]", "Functions": pydyf.Array(ramps)}
        function |= {"Bounds": _array([end[0] for _, end in spans[:-1]]), "Encode": _array([0, 1] * len(spans))}
        facts = {"ShadingType": 2 + shading.radial, "Coords": "[0 0 0 0 0 1]" if shading.radial else "[0 0 1 0]"}
        facts |= {"ColorSpace": "/DeviceRGB", "Extend": "[true true]", "Function": pydyf.Dictionary(function)}
        name, pattern = f"P{len(self._patterns)}", {"PatternType": 2, "Matrix": _array(shading.matrix)}
        self._patterns[name] = self._add(pydyf.Dictionary(pattern | {"Shading": pydyf.Dictionary(facts)}))
        return f"/Pattern cs /{name} scn /Pattern CS /{name} SCN "

    def _tiling(self, shading: Shading) -> str:
        a, b, c, d, x, y = shading.matrix
        width, height = math.hypot(a, b), math.hypot(c, d)
        tile = self._image(tile_of(shading)._replace(matrix=(width, 0, 0, height, 0, 0)))
        facts = {"PatternType": 1, "PaintType": 1, "TilingType": 2, "XStep": f"{width:.3f}", "YStep": f"{height:.3f}"}
        facts |= {"BBox": f"[0 0 {width:.3f} {height:.3f}]", "Resources": self.resources.reference}
        facts["Matrix"], name = _array((a / width, b / width, c / height, d / height, x, y)), f"P{len(self._patterns)}"
        self._patterns[name] = self._add(pydyf.Stream([tile], facts))
        return f"/Pattern cs /{name} scn /Pattern CS /{name} SCN "

    def _with_effect(self, vectors: Vectors, blend: int) -> str:
        parts, mask = self._page.parts_inside, ""
        if vectors.stencil:
            mask = self._masked_by(self.operators(parts(vectors.stencil)), "/Alpha")
        form = self.form(self.operators(parts(vectors.contents)), isolated=True)
        return f"q {mask} {self._blend(blend)}{self._opacity(1)} {form} Do Q"

    def _image(self, sprite: Placed) -> str:
        if vectors := vectors_of(sprite):
            return self._with_effect(vectors, sprite.blend)
        name = f"I{sprite.source.serial}_{bytes(round(255 * c) for c in sprite.color[:3]).hex()}_{sprite.smooth:d}"
        if self._binding and is_pdf_page(sprite.source):
            form = pydyf.Stream([b""], {"Type": "/XObject", "Subtype": "/Form"})
            name, turn = f"F{len(self._forms)}", ""
            self._forms[name] = self._add(form)
            self._binding.place(self._page, *self._place, sprite, form.number)
        else:
            if name not in self._images:
                jpeg = jpeg_of(sprite, self._page.scale)
                self._images[name] = self._pixels(sprite, jpeg), orienting(jpeg)
            self._forms[name], turn = self._images[name]
        matrix = " ".join(f"{number:.3f}" for number in sprite.matrix) + (turn and f" cm {turn}")
        return f"q {self._blend(sprite.blend)}{self._opacity(sprite.color[3])} {matrix} cm 1 0 0 -1 0 1 cm /{name} Do Q"

    def _pixels(self, sprite: Placed, jpeg: Jpeg | None) -> bytes:
        facts: dict[str, Any] = {"Type": "/XObject", "Subtype": "/Image", "BitsPerComponent": 8}
        facts["Interpolate"] = str(sprite.smooth).lower()
        if jpeg:
            facts |= {"Width": jpeg.size[0], "Height": jpeg.size[1], "Filter": "/DCTDecode"}
            space = "/DeviceGray" if jpeg.mode == "L" else "/DeviceRGB"
            return self._add(pydyf.Stream([jpeg.data], facts | {"ColorSpace": space}))
        image = image_of(sprite, self._page.scale)
        facts |= {"Width": image.width, "Height": image.height, "Filter": "/FlateDecode"}
        if (alpha := image.getchannel("A")).getextrema() != (255, 255):
            mask = pydyf.Stream([zlib.compress(alpha.tobytes())], facts | {"ColorSpace": "/DeviceGray"})
            facts["SMask"] = self._add(mask)
        colors = zlib.compress(image.convert("RGB").tobytes())
        return self._add(pydyf.Stream([colors], facts | {"ColorSpace": "/DeviceRGB"}))

    def _opacity(self, opacity: float) -> str:
        """To three digits, so that few states serve."""
        digits = np.format_float_positional(shown_alpha(opacity), 3, fractional=False, trim="-")
        if f"A{digits}" not in self._states:
            self._states[f"A{digits}"] = pydyf.Dictionary({"CA": digits, "ca": digits})
        return f"/A{digits} gs"

    def _add(self, thing: Any) -> bytes:
        self.pdf.add_object(thing)
        return thing.reference


def _array(numbers: Iterable[float]) -> str:
    return f"[{' '.join(f'{number:.7f}' for number in numbers)}]"


def _packed(operators: Iterable[str]) -> bytes:
    """Compressed as it comes, so that the text is never all in memory."""
    packer = zlib.compressobj(5)
    pieces = [
        packer.compress(b"1 J 1 j\n"),
        *filter(None, (packer.compress(f"{each}\n".encode()) for each in operators)),
    ]
    return b"".join([*pieces, packer.flush()])
