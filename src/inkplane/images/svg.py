"""SVG pictures, drawn by resvg at whatever size they are shown."""

import codecs
import io
import json
import os
import re
import subprocess
import sys
import warnings
from typing import Any
from xml.etree import ElementTree

import PIL.Image

from inkplane.errors import InkplaneError, InkplaneWarning
from inkplane.files import PathLike, faults_named, read_whole
from inkplane.images.texture import MAX_SIDE, Texture, new_serial, new_texels, power_of_two_above
from inkplane.isolation import run_python

SVG = "{http://www.w3.org/2000/svg}"
MAX_BYTES = 32 * 2**20
MAX_SECONDS = 20
# References that form a ring overflow resvg's stack, or never end.
_RESVG = """
import json, sys, resvg_py
try:
    sys.stdout.buffer.write(resvg_py.svg_to_bytes(**json.load(sys.stdin)))
except ValueError as error:
    sys.exit(str(error))
"""
# resvg's own defaults are fonts that Linux lacks, and it leaves out text for which it finds none.
_FONTS = {f"{kind}_family": "DejaVu Sans" for kind in ("font", "serif", "sans_serif") if sys.platform == "linux"}
_PIXELS = {"": 1, "px": 1, "pt": 96 / 72, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4}


class Svg:
    """A texture source that is drawn as finely as the view needs. It reads no other file, and no address."""

    is_scalable = True
    size: Any  # (width, height), which need not be whole

    def __init__(self, data: bytes, name: str) -> None:
        """Raises an InkplaneError that starts with `name` if it cannot be read."""
        self._name, self.serial = name, new_serial()
        try:
            root = ElementTree.fromstring(data.removeprefix(codecs.BOM_UTF8).lstrip())
            if root.tag.rpartition("}")[2] != "svg":
                raise ValueError("the file is not an SVG picture")
            self.size, self.outside = _size(root.attrib), _cut_loose(root)
            self.text = ElementTree.tostring(root, "unicode")
        except (ValueError, LookupError, RecursionError, ElementTree.ParseError) as error:
            raise InkplaneError(f"{name}: {error}") from None
        self._textures: dict[float, Texture] = {}

    def texture(self, detail: float) -> Texture:
        """Give its pixels, fine enough for `detail`.

        `detail` is in device pixels to one of its own units. Each octave is drawn once.
        """
        if not min(self.size):  # Scratch's blank costume
            return Texture(new_texels(1, 1), (1, 1))
        factor = power_of_two_above(detail, self.size)
        if factor not in self._textures:
            self._textures[factor] = self.drawn(*(max(round(side * factor), 1) for side in self.size))
        return self._textures[factor]

    def drawn(self, width: int, height: int) -> Texture:
        """Draw it in so many pixels, whether or not it has been before."""
        options = {"svg_string": self.text, "width": width, "height": height, "dpi": 96, **_FONTS}
        options["skip_system_fonts"] = not re.search(r"<(\w+:)?text\b", self.text)
        try:
            result = run_python(_RESVG, json.dumps(options).encode(), MAX_SECONDS)
        except subprocess.TimeoutExpired:
            raise InkplaneError(f"{self._name}: drawing the SVG took more than {MAX_SECONDS} seconds") from None
        if result.returncode:
            cause = " ".join(result.stderr.decode(errors="replace").split())[:200] or "resvg crashed"
            raise InkplaneError(f"{self._name}: the SVG cannot be drawn ({cause})")
        with PIL.Image.open(io.BytesIO(result.stdout)) as image:
            return Texture.from_image(image)


def read_svg(path: PathLike) -> Svg:
    """Give the file, drawn once, so that any fault shows now."""
    with faults_named(path):
        svg = svg_of(read_whole(path, MAX_BYTES), os.fsdecode(path))
    svg.texture(1)
    return svg


def svg_of(data: bytes, name: str) -> Svg:
    """Give the SVG picture from a file that a user gave. It warns if the picture names others, which are left out."""
    if len(data) > MAX_BYTES:
        raise InkplaneError(f"{name}: the SVG is larger than the limit of {MAX_BYTES >> 20} MiB")
    if (svg := Svg(data, name)).outside:
        message = f"{name}: pictures outside the file are left out, such as {svg.outside[0]!r:.80}"
        warnings.warn(message, InkplaneWarning, stacklevel=4)
    return svg


def _cut_loose(root: ElementTree.Element) -> list[str]:
    """Take out every reference to anything outside the file, and give those that would have been drawn."""
    outside = []
    for element in root.iter():
        if "}" not in element.tag:  # as browsers take it inside a page
            element.tag = SVG + element.tag
        for name, value in list(element.attrib.items()):
            if name.rpartition("}")[2] == "href" and not re.match(r"\s*(#|data:[^,]*,)", value):
                del element.attrib[name]
                outside += [value] * (element.tag in (f"{SVG}image", f"{SVG}use", f"{SVG}feImage"))
    return outside


def _size(root: dict[str, str]) -> tuple[float, float]:
    """Known before anything is drawn, so that a huge size is refused and not allocated."""
    box = [float(number) for number in root.get("viewBox", "").replace(",", " ").split()[2:]]
    width, height = _length(root.get("width", "")), _length(root.get("height", ""))
    if len(box) == 2 and min(box) > 0:
        if width is None:
            width = box[0] if height is None else height * box[0] / box[1]
        height = width * box[1] / box[0] if height is None else height
    if width is None or height is None:
        raise ValueError("the SVG has neither a width and height nor a viewBox")
    if not (0 <= width <= MAX_SIDE and 0 <= height <= MAX_SIDE):
        raise ValueError(f"the SVG must be at most {MAX_SIDE} pixels a side, not {width:g} by {height:g}")
    return width, height


def _length(text: str) -> float | None:
    match = re.fullmatch(r"\s*([-+.\deE]+)\s*(px|pt|pc|in|cm|mm|)\s*", text)
    return float(match[1]) * _PIXELS[match[2]] if match else None
