"""A layer of a document."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from inkplane.document.kinds import image as images
from inkplane.document.kinds import text as texts
from inkplane.document.kinds.fill import Fill
from inkplane.document.kinds.stroke import Pen, extras_of
from inkplane.document.model.history import History
from inkplane.document.model.items import NO_EXTRAS, Items, outlined
from inkplane.document.model.layout import MAX_NAME, LayerState, check_blend, check_blur, check_page_box
from inkplane.document.model.records import HAS_OPACITIES, HAS_TIMES, MAX_SAMPLES, STROKE, kinds_of, points_of
from inkplane.files import PathLike
from inkplane.images.image import Image
from inkplane.inputs.arguments import Array, flag, fraction
from inkplane.inputs.color import Color, Colors, one_color
from inkplane.picture.rows.batch import Batch, many_strokes, one_stroke
from inkplane.picture.rows.fills import outline_of
from inkplane.picture.rows.strokes import check_one_width

if TYPE_CHECKING:
    from inkplane.text.font import Font


def check_name(name: str) -> str:
    """Give back a layer's name, or raise TypeError or ValueError."""
    if not isinstance(name, str):
        raise TypeError(f"name must be a str, not {type(name).__name__}")
    if len(name) > MAX_NAME:
        raise ValueError(f"name must be at most {MAX_NAME} characters")
    return name


class Layer:
    """Items, oldest first. An eraser among them hides only the earlier items of this layer.

    Once removed it cannot be used, until undo brings it back.
    """

    def __init__(self, history: History, id: int, document: object) -> None:
        self._history, self._id = history, id
        self._document = document  # stays open while any of its layers is in use

    @property
    def name(self) -> str:
        return self._state().name

    @name.setter
    def name(self, value: str) -> None:
        self._change(name=check_name(value))

    @property
    def visible(self) -> bool:
        return self._state().visible

    @visible.setter
    def visible(self, value: bool) -> None:
        self._change(visible=bool(value))

    @property
    def opacity(self) -> float:
        return self._state().opacity

    @opacity.setter
    def opacity(self, value: float) -> None:
        self._change(opacity=fraction(value, "opacity"))

    @property
    def blur(self) -> float:
        """A Gaussian's deviation, in canvas units; 0 for none."""
        return self._state().blur

    @blur.setter
    def blur(self, value: float) -> None:
        self._change(blur=check_blur(value))

    @property
    def blend(self) -> str | None:
        """How it mixes with what lies under it, as in `Picture.layer`."""
        return self._state().blend

    @blend.setter
    def blend(self, value: str | None) -> None:
        self._change(blend=check_blend(value))

    @property
    def locked(self) -> bool:
        """The paint app changes nothing in a locked layer. Programs may."""
        return self._state().locked

    @locked.setter
    def locked(self, value: bool) -> None:
        self._change(locked=flag(value, "locked"))

    @property
    def ids(self) -> Array:
        """The ids of the strokes, bottom first."""
        with self._history.lock:
            table = self._history.table
            rows = table.present([self._state().id])
            return table.ids_of(rows[kinds_of(table.records[rows]) == STROKE])

    @property
    def items(self) -> Array:
        """The ids of the items of every kind, bottom first."""
        with self._history.lock:
            return self._history.table.ids_of(self._history.table.present([self._state().id]))

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        names = [repr(layer.name) for layer in self._history.layout.layers if layer.id == self._id]
        return f"<Layer {names[0] if names else '(removed)'}>"

    def stroke(
        self,
        points: ArrayLike,
        *,
        width: ArrayLike = 2,
        color: Colors = "black",
        erase: bool = False,
        softness: float = 0,
        dash: ArrayLike | None = None,
        cap: str = "round",
        blend: str = "normal",
        opacities: ArrayLike | None = None,
        times: ArrayLike | None = None,
    ) -> int:
        """Add a stroke, as `Picture.stroke` does, and give its id.

        `opacities` and `times` are one for each point. Times are seconds from the stroke's start.
        """
        batch = one_stroke(points, width, color, flag(erase, "erase"))
        return int(self._add_strokes(batch, Pen.parse(softness, dash, cap, blend), opacities, times)[0])

    def strokes(
        self,
        points: ArrayLike,
        offsets: ArrayLike | None = None,
        *,
        width: ArrayLike = 2,
        color: Colors = "black",
        erase: ArrayLike = False,
        softness: float = 0,
        dash: ArrayLike | None = None,
        cap: str = "round",
        blend: str = "normal",
        opacities: ArrayLike | None = None,
        times: ArrayLike | None = None,
    ) -> Array:
        """Add strokes, as `Picture.strokes` does, and give their ids. `opacities` and `times` are as for `stroke`."""
        batch = many_strokes(points, offsets, width, color, erase)
        return self._add_strokes(batch, Pen.parse(softness, dash, cap, blend), opacities, times)

    def polygon(
        self, points: ArrayLike, *, color: Color = "black", rule: str = "nonzero", blend: str = "normal"
    ) -> int:
        """Add a fill, as `Picture.polygon` does, and give its id."""
        rings, marks = outline_of(points, "points")
        if marks.any():
            raise TypeError("points must be an array: a document holds no curves")
        if len(rings) > MAX_SAMPLES:
            raise ValueError(f"points: an item in a document has at most {MAX_SAMPLES:,}")
        return int(add_items(self, outlined(Fill.parse(rule, blend), rings, one_color(color)))[0])

    def text(
        self,
        text: str,
        position: ArrayLike,
        *,
        size: float = 16,
        color: Color = "black",
        font: "Font | PathLike | None" = None,
        align: str = "left",
        valign: str = "baseline",
        angle: float = 0,
        wrap: float | None = None,
        halo: Color | None = None,
        blend: str = "normal",
        halo_width: float | None = None,
        offset: ArrayLike = (0, 0),
        language: str | None = None,
    ) -> int:
        """Add text, as `Picture.text` does, and give its id. The font is stored by its name."""
        setting = {"align": align, "valign": valign, "wrap": wrap, "halo": halo, "blend": blend, "offset": offset}
        setting |= {"halo_width": halo_width, "language": language, **texts.font_fields(font)}
        look = texts.Text.parse(text=text, position=position, size=size, angle=angle, **setting)
        return int(add_items(self, outlined(look, texts.corners_of([look])[0], one_color(color)))[0])

    def formula(
        self,
        tex: str,
        position: ArrayLike,
        *,
        size: float = 16,
        color: Color = "black",
        align: str = "left",
        valign: str = "baseline",
        angle: float = 0,
        blend: str = "normal",
    ) -> int:
        """Add a formula in one color, as `Picture.formula` does, and give its id. Its kind is "text"."""
        if not isinstance(tex, str):
            raise TypeError(f"tex must be a str, not {type(tex).__name__}")
        setting = {"size": size, "angle": angle, "align": align, "valign": valign, "blend": blend}
        look = texts.Text.parse(text=tex, position=position, formula=True, **setting).checked()
        return int(add_items(self, outlined(look, texts.corners_of([look])[0], one_color(color)))[0])

    def image(self, source: PathLike | bytes | Image, box: ArrayLike) -> int:
        """Add a picture, stretched over `box`, and give its id.

        `source` is a path, a file's bytes or an `ip.Image`. A file's own bytes are kept.
        """
        corners = images.corners_of(check_page_box(box))
        look, mean = images.store_picture(self._history.assets, source)
        return int(add_items(self, outlined(look, corners, mean))[0])

    def _state(self) -> LayerState:
        for state in self._history.layout.layers:
            if state.id == self._id:
                return state
        raise ValueError("the layer has been removed from its document")

    def _change(self, **changes: Any) -> None:
        history = self._history
        with history.editing():
            changed = self._state()._replace(**changes)
            layers = tuple(changed if layer.id == self._id else layer for layer in history.layout.layers)
            history.set_layout(history.layout._replace(layers=layers))

    def _add_strokes(self, batch: Batch, pen: Pen, opacities: ArrayLike | None, times: ArrayLike | None) -> Array:
        """They are copied just once, straight into the table."""
        history, table, count = self._history, self._history.table, batch.stroke_count
        if pen != Pen():
            check_one_width(batch, pen.style())
            if batch.erase.any() and pen.blend != "normal":
                raise ValueError("erase cannot be given with a blend")
            if batch.erase.any() and pen.cap != "round" and opacities is not None:
                raise ValueError("erase with opacities needs round caps")
        with history.editing():
            records, samples = table.spare(count, batch.point_count)
            offsets, erase = np.zeros(count + 1, np.int64), np.empty(count, bool)
            batch.copy_to(points_of(samples), samples["width"], offsets, records["color"], erase)
            lengths = np.diff(offsets)
            if lengths.max(initial=0) > MAX_SAMPLES:
                raise ValueError(f"points: a stroke in a document has at most {MAX_SAMPLES:,}")
            flags = (0 if opacities is None else HAS_OPACITIES) | (0 if times is None else HAS_TIMES)
            extras = extras_of(opacities, times, offsets) if flags else NO_EXTRAS
            records["layer"], records["count"], records["flags"] = self._state().id, lengths, erase | np.uint8(flags)
            ids = records["id"] = history.take_ids(count)
            history.bring_in(table.rows, table.keep(count, batch.point_count, extras, table.look_number(pen)))
            return ids


def add_items(layer: Layer, items: Items) -> Array:
    """Add items on top of the layer, as one step. Gives their ids. The document's assets must have what they need."""
    with layer._history.editing():
        return layer._history.add(items, layer._state().id)


def id_of(layer: Layer) -> int:
    """Give the number by which its document's history knows it, wherever it lies in the stack."""
    return layer._id
