"""Cropping a picture. What is cut away is no longer in it, and so in no export."""

import numpy as np
import PIL.Image

from inkplane.app.board import Board
from inkplane.app.tools.gestures import Gesture
from inkplane.document.document import history_of
from inkplane.document.editing import rows_of
from inkplane.document.kinds.image import Photo, StoredPicture, corners_of, store_pixels
from inkplane.document.model.items import outlined
from inkplane.document.model.records import points_of
from inkplane.images import texture
from inkplane.inputs.arguments import Array


class Crop(Gesture):
    """The topmost picture under the middle of the box that is dragged out keeps what lies in that box."""

    def move(self, point: Array, pressure: float) -> None:
        self.latest = point
        self.outline = list(corners_of((*self.start, *point))[:4])

    def finish(self) -> None:
        board = self.board
        ids = board.pick(point=board.on_canvas((self.start + self.latest) / 2), kinds="image")[-1:]
        if not (len(ids) and self.outline and crop(board, ids, board.on_canvas(self.outline))):
            self.remark = "To crop a picture, drag a box over the part to keep."


def crop(board: Board, ids: Array, around: Array) -> bool:
    """Cut one picture down to what holds these points of the canvas. False if nothing would be left."""
    history = history_of(board.document)
    items = history.table.copies(rows_of(history, ids))
    (photo,), corners = items.looks, points_of(items.samples)
    assert isinstance(photo, Photo)
    axes, size = corners[[1, 3]] - corners[0], np.array([photo.width, photo.height])
    texels = ((around - corners[0]) @ np.linalg.pinv(axes)).clip(0, 1) * size
    (left, top), (right, bottom) = texels.min(axis=0).round().astype(int), texels.max(axis=0).round().astype(int)
    if left == right or top == bottom:
        return False
    whole = (stored := StoredPicture(history.assets, photo)).texture(1)
    image = PIL.Image.fromarray(texture.rows_of(whole.texels(), *whole.size)).resize((photo.width, photo.height))
    image = image.crop((left, top, right, bottom)).convert("RGB" if stored.is_photograph else "RGBA")
    look, mean = store_pixels(history.assets, image, stored.is_photograph)
    new = outlined(look, corners[0] + corners_of((left, top, right, bottom)) / size @ axes, mean)
    new.records["id"], new.records["layer"] = items.records["id"], items.records["layer"]
    with history.editing():
        history.add(new, None)
    return True
