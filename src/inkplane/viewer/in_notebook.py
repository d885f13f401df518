"""The viewer as a notebook's widget. The cell ends at once, and the kernel answers whenever it is free."""

import asyncio

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.viewer.viewer import Viewer
from inkplane.window.notebook import flattened, notebook_shell
from inkplane.window.widget import Event, SurfaceWidget

_AGAIN_SECONDS = 0.01
_origins: dict["ViewerWidget", tuple[str, str]] = {}  # the cell that made each, and which run of it


class ViewerWidget(SurfaceWidget):
    def __init__(self, viewer: Viewer) -> None:
        super().__init__(viewer.frame, f"Click it first.  {viewer.caption}", shrinks=True)
        self._viewer, self._sent = viewer, np.empty(0)
        self.cursor = "grab"

    def handle_event(self, event: Event) -> None:
        viewer, caption = self._viewer, self._viewer.caption
        self.take(event)
        viewer.resize(*self.measure())
        viewer.react()
        if event["type"] == "pointer_leave":
            viewer.leave()
        if event["type"] == "pointer_down" or viewer.caption != caption:
            self.title = viewer.caption
        if viewer.stale:
            self.request_draw()

    def get_frame(self) -> Array | None:
        if self._viewer.stale:
            self._viewer.draw()
        pixels, sent = flattened(self.frame.surface.pixels()), self._sent
        if self._viewer.stale:
            asyncio.get_running_loop().call_later(_AGAIN_SECONDS, self.request_draw)
        self._sent = pixels
        return None if self._viewer.stale and np.array_equal(pixels, sent) else pixels


def show_in_notebook(viewer: Viewer) -> None:
    """Put a live view under the cell, with a still for wherever the widget cannot run."""
    still = viewer.finished()  # first, so that what cannot be drawn is an error of the cell
    widget = ViewerWidget(viewer)
    widget.put_under_cell(still)
    # A widget keeps its thing until it is closed, and clearing a cell's output does not close it.
    request = notebook_shell().kernel.get_parent("shell")
    cell, run = request.get("metadata", {}).get("cellId"), request.get("msg_id")
    for old in [each for each, origin in _origins.items() if origin[0] == cell and origin[1] != run]:
        del _origins[old]
        old.close()
    if cell:
        _origins[widget] = cell, run
