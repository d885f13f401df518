"""Writing `.xopp`. Backgrounds go beside it, in files that are named as Xournal++ names them."""

import base64
import gzip
import io
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from typing import Any
from xml.sax.saxutils import escape, quoteattr

import numpy as np

from inkplane.cutting.areas import Grid, rings_of
from inkplane.document.flatten import flattened
from inkplane.document.item_info import Item, item_at
from inkplane.document.kinds.image import Photo, StoredPicture, pixels_of
from inkplane.document.kinds.text import Text
from inkplane.document.model.assets import Assets
from inkplane.document.model.history import History
from inkplane.document.model.layout import LayerState, Page, PdfPage
from inkplane.document.model.records import ERASES
from inkplane.document.model.ruling import SPACINGS, Rules, is_light, rules_in_full
from inkplane.document.pages import UNITS_PER_POINT
from inkplane.files import faults_named, replacing
from inkplane.formats.copies import clean_copy
from inkplane.formats.foreign.drawing import counted
from inkplane.formats.foreign.xournal.fonts import ends_in_style
from inkplane.formats.foreign.xournal.values import HIGHLIGHTER_OPACITY, config_of, hex_of
from inkplane.formats.overwriting import backgrounds_of_export, stamped
from inkplane.formats.request import Request
from inkplane.formats.vector.page import as_text
from inkplane.images.image import decode_image
from inkplane.images.jpeg import jpeg_bytes
from inkplane.inputs.arguments import Array, Bounds
from inkplane.inputs.color import Rgba
from inkplane.showing.documents import ERASERS_STAY
from inkplane.showing.files import pdf_of
from inkplane.surface.encode import png_bytes

_NEAREST_RULING = {"lines": "ruled", "grid": "graph", "dots": "dotted"}
_MARGIN, _A4 = 24.0, (0.0, 0.0, 793.7, 1122.5)
_HAIRLINE = 0.001  # points: the outline of a fill that has none
_PICTURE_DETAIL = 4


def write(request: Request) -> None:
    """Write what the document shows, and note what the format cannot hold."""
    writer, path = _Writer(clean_copy(request)), request.path
    xml, older = stamped(request.identity, "\n".join(writer.lines()).encode()), backgrounds_of_export(path)
    beside = {path.with_name(f"{path.name}.{name}"): data for name, data in writer.attachments().items()}
    with ExitStack() as files:  # the notebook comes last, so that it never lacks a background
        files.enter_context(replacing(path)).write(gzip.compress(xml, 6, mtime=0))
        for place, data in beside.items():
            files.enter_context(replacing(place)).write(data)
        request.progress(1)
    for stale in set(older) - set(beside):  # it may show what has since been removed
        with faults_named(stale):
            stale.unlink(missing_ok=True)
    request.notes[:] = [note for note in request.notes if note != ERASERS_STAY]
    if changed := ", ".join(counted(count, thing) for thing, count in (+writer.changed).items()):
        request.notes.append(f"Xournal++ cannot hold these as they are: {changed}")


class _Writer:
    def __init__(self, history: History) -> None:
        self._history, self.changed = history, Counter[str]()
        self._pdf_pages: list[PdfPage] = []
        self._pictures: dict[Photo, int] = {}  # for each background, the first page that has it
        self._origin, self._paper = np.zeros(2), history.layout.paper.background

    def lines(self) -> Iterator[str]:
        history = self._history
        yield '<?xml version="1.0" standalone="no"?>\n<xournal creator="inkplane" fileversion="4">'
        rows = history.present()
        erases = history.table.records["flags"][rows] & ERASES != 0
        self.changed["soft eraser"] += int(erases.sum())
        self.changed["faded layer"] += sum(layer.opacity < 1 for layer in history.layout.layers)
        self.changed["blended layer"] += sum(layer.blend not in (None, "normal") for layer in history.layout.layers)
        rows = rows[~erases & (history.table.summaries[rows, 0] <= history.table.summaries[rows, 2])]
        for number, (page, own) in enumerate(self._pages_with(rows)):
            self._origin, self._paper = np.array(page.box[:2]), page.color or history.layout.paper.background
            width, height = self._placed(page.box[2:])
            yield f'<page width="{width:.4f}" height="{height:.4f}">\n<background {self._background(page, number)}/>'
            for layer in history.layout.layers:
                yield f"<layer name={quoteattr(as_text(layer.name))}>"
                inside = own[history.table.records["layer"][own] == layer.id]
                yield from self._blurred(inside, layer) if layer.blur else self._elements(inside, layer.opacity)
                yield "</layer>"
            yield "</page>"
        yield "</xournal>\n"

    def attachments(self) -> dict[str, bytes]:
        assets = self._history.assets
        files = {f"bg_{page + 1}.png": _upright(assets, photo) for photo, page in self._pictures.items()}
        return files | {"bg.pdf": pdf_of(assets, self._pdf_pages)} if self._pdf_pages else files

    def _pages_with(self, rows: Array) -> list[tuple[Page, Array]]:
        """An item goes on the page that has most of it. Those on none get one more page."""
        history, boxes = self._history, self._history.table.summaries[rows, :4]
        owners, best = np.full(len(rows), -1), np.full(len(rows), -1.0)
        for index, page in enumerate(history.layout.pages):
            shared = np.minimum(boxes[:, 2:], page.box[2:]) - np.maximum(boxes[:, :2], page.box[:2])
            better = (shared >= 0).all(axis=1) & (shared.prod(axis=1) > best)
            owners[better], best[better] = index, shared[better].prod(axis=1)
        pages = [(page, rows[owners == index]) for index, page in enumerate(history.layout.pages)]
        around = history.table.box_around(rows[owners < 0])
        if around or not pages:
            box = tuple((around + _MARGIN * np.array([-1, -1, 1, 1])).tolist()) if around else _A4
            pages.append((Page(0, box), rows[owners < 0]))
        return pages

    def _background(self, page: Page, number: int) -> str:
        self.changed["ruling over a background"] += bool(page.ruling and (page.pdf or page.image))
        if page.pdf:
            self._pdf_pages.append(page.pdf)
            file = ' domain="attach" filename="bg.pdf"' if len(self._pdf_pages) == 1 else ""
            return f'type="pdf"{file} pageno="{len(self._pdf_pages)}"'
        if page.image and (first := self._pictures.setdefault(page.image, number)) != number:
            return f'type="pixmap" domain="clone" filename="{first}"'
        if page.image:
            return f'type="pixmap" domain="attach" filename="bg_{number + 1}.png"'
        ruling, rules = page.ruling or (None if page.color else self._history.layout.paper.ruling), page.rules
        if ruling in SPACINGS:
            spacing, width, color = rules_in_full(ruling, rules, self._paper)
            ruling, rules = _NEAREST_RULING[ruling], Rules(spacing, width, self._on_paper(color))
        config = f' config="{config_of(rules, is_light(self._paper))}"' if rules else ""
        return f'type="solid" color="#{hex_of(self._paper)}ff" style="{ruling or "plain"}"{config}'

    def _elements(self, rows: Array, opacity: float) -> Iterator[str]:
        items = [item_at(self._history, row) for row in rows.tolist()]
        items = [replace(item, color=(*item.color[:3], item.color[3] * opacity)) for item in items]
        for at, item in enumerate(items):
            if item.kind == "stroke":
                yield from self._strokes(item, items[at - 1] if at and _is_inside_of(items[at - 1], item) else None)
            elif item.kind == "fill":
                if not (at + 1 < len(items) and _is_inside_of(item, items[at + 1])):
                    yield self._fill(item)
            elif item.kind == "text" and not (item.angle or 0) % 360:
                yield from self._text(item, self._history.table.copies(rows[at : at + 1]).looks[0])
            else:
                yield self._image(item, rows[at : at + 1])

    def _strokes(self, item: Item, fill: Item | None) -> Iterator[str]:
        assert item.widths is not None
        self.changed["soft or fading stroke"] += bool(item.softness) or item.opacities is not None
        alpha = item.color[3] * (1 if item.opacities is None else float(item.opacities.mean()))
        if item.blend == "multiply":
            ink = f'tool="highlighter" color="#{hex_of(item.color)}7f"'
            if abs(alpha - HIGHLIGHTER_OPACITY) > 0.05 and len(item.points) <= 2:  # a fill sets the line's opacity too
                fill = replace(item, color=(0, 0, 0, alpha))
            elif abs(alpha - HIGHLIGHTER_OPACITY) > 0.1:
                self.changed["stronger or fainter highlighter"] += 1
        else:
            self.changed["translucent stroke"] += alpha < 1 and item.opacities is None
            ink = f'tool="pen" color="#{hex_of(self._on_paper((*item.color[:3], alpha)))}ff"'
        ink += f' capStyle="{item.cap}"' + (f' fill="{round(255 * fill.color[3])}"' if fill else "")
        if item.dash:
            ink += f' style="cust: {_written(np.array(item.dash) / UNITS_PER_POINT)}"'
        widths = item.widths / UNITS_PER_POINT / (1 + (item.softness or 0))  # a soft stroke keeps its amount of ink
        for run in rings_of(np.c_[self._placed(item.points), widths]):
            run = run.repeat(2, axis=0) if len(run) == 1 else run
            stated = np.r_[run[:, 2].max(), run[:-1, 2] if np.ptp(run[:, 2]) else ()]
            yield f'<stroke {ink} width="{_written(stated)}">{_written(run[:, :2])}</stroke>'

    def _fill(self, item: Item) -> str:
        """Its rings become one, by lines that go out and come back."""
        assert item.bounds
        rings = rings_of(Grid(item.bounds).difference(item.points, evenodd=item.rule == "evenodd"))
        if not rings:
            return ""
        points = self._placed(np.concatenate([part for ring in rings for part in (ring, rings[0][:1])]))
        tool, opacity = "highlighter" if item.blend == "multiply" else "pen", round(255 * item.color[3])
        ink = f'tool="{tool}" color="#{hex_of(item.color)}ff" fill="{opacity}"'
        return f'<stroke {ink} width="{_HAIRLINE}">{_written(points)}</stroke>'

    def _text(self, item: Item, look: Any) -> Iterator[str]:
        assert isinstance(look, Text)
        self.changed["formula"] += look.formula
        look = look.as_typed()
        self.changed["link"] += look.link is not None
        self.changed["halo"] += look.halo is not None
        family = look.font_family() or "Sans"
        lines, font = (
            [(line.text, x, y) for line, x, y in look.lines()],
            [f"{family}," if ends_in_style(family) else family],
        )
        if look.bold:
            font.append("Bold")
        if look.italic:
            font.append("Italic")
        if look.align == "left" and look.leading:  # as Xournal++ sets them; other lines must each be placed
            lines = [("\n".join(words for words, _, _ in lines), *lines[0][1:])]
        style = f'font={quoteattr(as_text(" ".join(font)))} size="{look.size / UNITS_PER_POINT:.6g}"'
        style += f' color="#{hex_of(self._on_paper(item.color))}ff"'
        for words, *corner in lines:
            place = 'x="{:.4f}" y="{:.4f}"'.format(*self._placed(corner))
            if words.strip():
                yield f"<text {style} {place}>{escape(as_text(words))}</text>"

    def _image(self, item: Item, rows: Array) -> str:
        assert item.bounds
        data, box = item.data or b"", item.bounds
        is_upright = np.allclose(item.points[[0, 2]].ravel(), box, 0, 1e-6 * (box[2] - box[0]))
        self.changed["turned text"] += item.kind == "text"
        if not is_upright or not data or getattr(self._history.table.looks_of(rows)[0], "svg", None):
            pixels, box = flattened(self._history, rows, box, _PICTURE_DETAIL)
            data = png_bytes(pixels)
        elif not data.startswith(b"\x89PNG"):  # older versions read nothing else
            data = png_bytes(np.asarray(decode_image(io.BytesIO(data), "a picture in the document")))
        return self._image_in(box, data)

    def _blurred(self, rows: Array, layer: LayerState) -> Iterator[str]:
        """As one picture, so that what the blur hides is not in the file."""
        if box := self._history.box_with_blurs(rows):
            pixels, box = flattened(self._history, rows, box, min(_PICTURE_DETAIL, 8 / layer.blur), layer.blur)
            pixels[..., 3] = np.rint(pixels[..., 3] * layer.opacity)
            yield self._image_in(box, png_bytes(pixels))

    def _image_in(self, box: Bounds, data: bytes) -> str:
        edges = 'left="{:.4f}" top="{:.4f}" right="{:.4f}" bottom="{:.4f}"'.format(
            *self._placed(box[:2]), *self._placed(box[2:])
        )
        return f"<image {edges}>{base64.b64encode(data).decode()}</image>"

    def _placed(self, points: Any) -> Array:
        return (points - self._origin) / UNITS_PER_POINT

    def _on_paper(self, color: Rgba) -> Rgba:
        """The opaque color that looks the same."""
        red, green, blue = (
            own * color[3] + under * (1 - color[3]) for own, under in zip(color[:3], self._paper[:3], strict=True)
        )
        return red, green, blue, 1.0


def _upright(assets: Assets, photo: Photo) -> bytes:
    """Xournal++ does not turn a background as its EXIF says."""
    jpeg = StoredPicture(assets, photo).jpeg()
    return jpeg_bytes(pixels_of(assets, photo)) if jpeg and jpeg.orientation != 1 else assets.read(photo.asset)


def _is_inside_of(fill: Item, stroke: Item) -> bool:
    """Are the two one filled stroke?"""
    is_pair = (fill.kind, fill.rule, stroke.kind, stroke.color[3]) == ("fill", "nonzero", "stroke", 1)
    return is_pair and fill.color[:3] == stroke.color[:3] and np.array_equal(fill.points[:-1], stroke.points)


def _written(numbers: Array) -> str:
    return " ".join(["%.4f"] * numbers.size) % tuple(numbers.ravel().tolist())
