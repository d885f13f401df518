"""SVG costumes, drawn by resvg at whatever size they are shown."""

import io
import json
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import PIL.Image

from inkplane.errors import InkplaneError
from inkplane.files import faults_named
from inkplane.images.texture import MAX_SIDE, Texture, new_texels, power_of_two_above
from inkplane.isolation import run_python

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
    """An SVG costume: a texture source that is drawn as finely as the view needs."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with faults_named(path), path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        try:
            if len(data) > MAX_BYTES:
                raise ValueError(f"the file is larger than the limit of {MAX_BYTES >> 20} MiB")
            self._text = data.decode("utf-8-sig").lstrip()
            self.size = _size(next(ElementTree.iterparse(io.StringIO(self._text), ["start"]))[1].attrib)
        except (ValueError, ElementTree.ParseError) as error:
            raise InkplaneError(f"{path}: {error}") from None
        self._textures: dict[float, Texture] = {}
        self.texture(1)

    def texture(self, detail: float) -> Texture:
        if not min(self.size):  # Scratch's blank costume
            return Texture(new_texels(1, 1), (1, 1))
        factor = power_of_two_above(detail, self.size)
        if factor not in self._textures:
            self._textures[factor] = self._draw(*(max(round(side * factor), 1) for side in self.size))
        return self._textures[factor]

    def _draw(self, width: int, height: int) -> Texture:
        options = {"svg_string": self._text, "width": width, "height": height, "dpi": 96, **_FONTS}
        options |= {"resources_dir": str(self._path.parent), "skip_system_fonts": "<text" not in self._text}
        try:
            result = run_python(_RESVG, json.dumps(options).encode(), MAX_SECONDS)
        except subprocess.TimeoutExpired:
            raise InkplaneError(f"{self._path}: drawing the SVG took more than {MAX_SECONDS} seconds") from None
        if result.returncode:
            cause = " ".join(result.stderr.decode(errors="replace").split())[:200] or "resvg crashed"
            raise InkplaneError(f"{self._path}: the SVG cannot be drawn ({cause})")
        with PIL.Image.open(io.BytesIO(result.stdout)) as image:
            return Texture.from_image(image)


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
