"""Writing PDF: layers are transparency groups and optional content, and erasers are soft masks."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, BinaryIO

import numpy as np
import pydyf

from inkplane.formats.outlines import Syntax, paths_of
from inkplane.formats.placed import Images, Placed, image_of
from inkplane.formats.vector import Masked, Page, Part, Run, with_masks
from inkplane.picture.color import Rgba

POINTS = 72 / 96
_LARGEST_SIDE = 14_400  # in the page's own unit, which a larger page must enlarge
_QUARTER = np.array([1 + 0.5523j, 0.5523 + 1j, 1j])  # a quarter of the unit circle as a cubic
_CIRCLE = np.r_[1, _QUARTER, _QUARTER * 1j, -_QUARTER, _QUARTER * -1j]
SYNTAX = Syntax(
    move="%.3f %.3f m ",
    line="%.3f %.3f l ",
    cubic=("%.3f %.3f ", "%.3f %.3f ", "%.3f %.3f c "),
    quad="%.3f %.3f m" + " %.3f %.3f l" * 3 + "\n",
    circle="%.3f %.3f m" + (" %.3f" * 6 + " c") * 4 + "\n",
    circle_numbers=np.stack([np.ones(13) + 0j, np.ones(13) * 1j, _CIRCLE]).view(np.float64),
)


def write_pdf(file: BinaryIO, parts: list[Part], page: Page, background: Rgba) -> None:
    writer = _Writer(page)
    unit = max(1, max(page.width, page.height) * POINTS / _LARGEST_SIDE)
    scale = POINTS / unit
    paper = f"q {writer.paint(background)} {writer.rectangle} f Q" if background[3] else ""
    drawing = writer.form(writer.operators(parts))
    contents = writer.stream(
        [f"{scale:.12f} 0 0 {-scale:.12f} 0 {page.height * scale:.6f} cm {paper} {drawing} Do"], {}
    )
    box = pydyf.Array([0, 0, page.width * scale, page.height * scale])
    facts = {"Type": "/Page", "Parent": writer.pdf.pages.reference, "MediaBox": box, "UserUnit": unit}
    writer.pdf.add_page(pydyf.Dictionary(facts | {"Contents": contents, "Resources": writer.resources.reference}))
    if writer.layers:
        order = pydyf.Dictionary({"Order": pydyf.Array(writer.layers[::-1])})
        writer.pdf.catalog["OCProperties"] = pydyf.Dictionary({"OCGs": pydyf.Array(writer.layers), "D": order})
    writer.pdf.write(file)


class _Writer:
    def __init__(self, page: Page) -> None:
        self.pdf, self._page = pydyf.PDF(), page
        self.layers: list[bytes] = []
        self.rectangle = f"0 0 {page.width:.6f} {page.height:.6f} re"
        self._states, self._forms = pydyf.Dictionary(), pydyf.Dictionary()
        self.resources = pydyf.Dictionary({"ExtGState": self._states, "XObject": self._forms})
        self.pdf.add_object(self.resources)

    def operators(self, parts: list[Part]) -> Iterator[str]:
        for part in with_masks(parts):
            if isinstance(part, Run):
                yield from self._paths(part)
            elif isinstance(part, Images):
                yield from map(self._image, self._page.sprites(part))
            elif isinstance(part, Masked):
                mask = self._forms[self.form(self._mask(part.erasers))[1:]]
                state = f"M{len(self._states)}"
                self._states[state] = pydyf.Dictionary({"SMask": pydyf.Dictionary({"S": "/Luminosity", "G": mask})})
                yield f"q /{state} gs {self._opacity(1)} {self.form(self.operators(part.parts))} Do Q"
            else:
                yield f"q {self._opacity(part.opacity)} {self.form(self.operators(part.parts), part.name)} Do Q"

    def form(self, operators: Iterable[str], layer: str | None = None) -> str:
        group = pydyf.Dictionary({"S": "/Transparency", "I": "true", "CS": "/DeviceRGB"})
        box = pydyf.Array([0, 0, self._page.width, self._page.height])
        facts = {
            "Type": "/XObject",
            "Subtype": "/Form",
            "BBox": box,
            "Group": group,
            "Resources": self.resources.reference,
        }
        if layer is not None:
            self.layers.append(self._add(pydyf.Dictionary({"Type": "/OCG", "Name": pydyf.String(layer)})))
            facts["OC"] = self.layers[-1]
        reference = self.stream(operators, facts)
        self._forms[f"F{len(self._forms)}"] = reference
        return f"/F{len(self._forms) - 1}"

    def stream(self, operators: Iterable[str], facts: dict[str, Any]) -> bytes:
        """Compressed as it comes, so that the text is never all in memory."""
        packer = zlib.compressobj(3)
        pieces = [
            packer.compress(b"1 J 1 j\n"),
            *filter(None, (packer.compress(f"{each}\n".encode()) for each in operators)),
        ]
        return self._add(pydyf.Stream([b"".join([*pieces, packer.flush()])], facts | {"Filter": "/FlateDecode"}))

    def paint(self, color: Sequence[float]) -> str:
        rgb = " ".join(f"{channel:.4f}" for channel in color[:3])
        return f"{self._opacity(color[3])} {rgb} rg {rgb} RG"

    def _mask(self, erasers: list[Run]) -> Iterator[str]:
        yield f"{self.paint((1, 1, 1, 1))} {self.rectangle} f"
        for run in erasers:
            yield from self._paths(run)

    def _paths(self, run: Run) -> Iterator[str]:
        for figures in self._page.batches(run):
            for text, color, width, style in paths_of(figures, SYNTAX):
                ink = self.paint([0, 0, 0, color[3]] if run.erases else color)
                if width is not None:
                    yield f"{ink} {width:.5f} w {text}S"
                elif style.seam and color[3] == 1:  # the thinnest line around it covers the seams
                    yield f"{ink} 0 w {text}B{'*' * style.evenodd}"
                else:
                    yield f"{ink} {text}f{'*' * style.evenodd}"

    def _image(self, sprite: Placed) -> str:
        name = f"I{sprite.source.serial}_{bytes(round(255 * c) for c in sprite.color[:3]).hex()}_{sprite.smooth:d}"
        if name not in self._forms:
            image = image_of(sprite, self._page.scale)
            facts = {"Type": "/XObject", "Subtype": "/Image", "Width": image.width, "Height": image.height}
            facts |= {"BitsPerComponent": 8, "Filter": "/FlateDecode", "Interpolate": str(sprite.smooth).lower()}
            alpha, colors = (zlib.compress(part.tobytes()) for part in (image.getchannel("A"), image.convert("RGB")))
            mask = self._add(pydyf.Stream([alpha], facts | {"ColorSpace": "/DeviceGray"}))
            self._forms[name] = self._add(pydyf.Stream([colors], facts | {"ColorSpace": "/DeviceRGB", "SMask": mask}))
        matrix = " ".join(f"{number:.3f}" for number in sprite.matrix)
        return f"q {self._opacity(sprite.color[3])} {matrix} cm 1 0 0 -1 0 1 cm /{name} Do Q"

    def _opacity(self, opacity: float) -> str:
        thousandths = round(opacity * 1000)
        if f"A{thousandths}" not in self._states:
            self._states[f"A{thousandths}"] = pydyf.Dictionary({"CA": thousandths / 1000, "ca": thousandths / 1000})
        return f"/A{thousandths} gs"

    def _add(self, thing: Any) -> bytes:
        self.pdf.add_object(thing)
        return thing.reference
