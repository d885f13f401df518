"""SVG costumes, drawn by resvg at whatever size they are shown."""

import io
import re
from pathlib import Path
from xml.parsers import expat

import PIL.Image

from inkplane.errors import InkplaneError
from inkplane.files import faults_named
from inkplane.picture.texture import MAX_SIDE, Texture, power_of_two_above

MAX_BYTES = 32 * 2**20
MAX_NESTING = 100  # resvg recurses, and a full stack would end the process
_PIXELS = {"": 1, "px": 1, "pt": 96 / 72, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4}


class Svg:
    def __init__(self, path: Path) -> None:
        self._path = path
        with faults_named(path), path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        try:
            if len(data) > MAX_BYTES:
                raise ValueError(f"the file is larger than the limit of {MAX_BYTES >> 20} MiB")
            self._text = data.decode("utf-8-sig").lstrip()
            self.size = _size(_root_attributes(self._text))
        except (ValueError, expat.ExpatError) as error:
            raise InkplaneError(f"{path}: {error}") from None
        self._textures: dict[float, Texture] = {}
        self.texture(1)

    def texture(self, detail: float) -> Texture:
        factor = power_of_two_above(detail, self.size)
        if factor not in self._textures:
            self._textures[factor] = self._draw(*(max(round(side * factor), 1) for side in self.size))
        return self._textures[factor]

    def _draw(self, width: int, height: int) -> Texture:
        import resvg_py

        try:
            png = resvg_py.svg_to_bytes(
                self._text,
                width=width,
                height=height,
                dpi=96,
                resources_dir=str(self._path.parent),
                skip_system_fonts="<text" not in self._text,
            )
        except ValueError as error:
            raise InkplaneError(f"{self._path}: {error}") from None
        with PIL.Image.open(io.BytesIO(png)) as image:
            return Texture.from_image(image)


def _root_attributes(text: str) -> dict[str, str]:
    open_elements: list[dict[str, str]] = []
    root: list[dict[str, str]] = []

    def start(_: str, attributes: dict[str, str]) -> None:
        open_elements.append(attributes)
        root[:] = open_elements[:1]
        if len(open_elements) > MAX_NESTING:
            raise ValueError(f"elements nest past the limit of {MAX_NESTING}")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = start, lambda _: open_elements.pop()
    parser.Parse(text, True)
    return root[0]


def _size(root: dict[str, str]) -> tuple[float, float]:
    """Known before anything is drawn, so that a huge size is refused and not allocated."""
    box = [float(number) for number in root.get("viewBox", "").replace(",", " ").split()[2:]]
    width, height = _length(root.get("width", "")), _length(root.get("height", ""))
    if len(box) == 2 and min(box) > 0:
        width, height = box[0] if width is None else width, box[1] if height is None else height
    if width is None or height is None:
        raise ValueError("the SVG has neither a width and height nor a viewBox")
    if not (0 <= width <= MAX_SIDE and 0 <= height <= MAX_SIDE):
        raise ValueError(f"the SVG must be at most {MAX_SIDE} pixels a side, not {width:g} by {height:g}")
    return width, height


def _length(text: str) -> float | None:
    match = re.fullmatch(r"\s*([-+.\deE]+)\s*(px|pt|pc|in|cm|mm|)\s*", text)
    return float(match[1]) * _PIXELS[match[2]] if match else None
