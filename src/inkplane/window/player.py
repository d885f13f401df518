"""The frame loop's widget.

The cell keeps the kernel's event loop from running, and jupyter-rfb needs one. So the widget has a thread with a loop
of its own, which also does the encoding. Pixels go to it, and events come back, only between the cell's frames.
"""

import asyncio
import contextlib
import threading
from collections import deque
from collections.abc import Iterator

from inkplane.inputs.arguments import Array
from inkplane.window.frame import Frame
from inkplane.window.mail import Mail, Message
from inkplane.window.notebook import flattened, notebook_shell, still_of
from inkplane.window.widget import Event, SurfaceWidget

_LAST_WORDS_SECONDS = 1


class Player(SurfaceWidget):
    def __init__(self, frame: Frame, title: str) -> None:
        super().__init__(frame, title, shrinks=False)
        self._events: deque[Event] = deque()
        self._pixels: Array | None = None
        self._mail = Mail(notebook_shell(), self.model_id, self._post)
        self._loop, self._kernel_loop = asyncio.new_event_loop(), notebook_shell().kernel.io_loop
        self._thread = threading.Thread(target=self._loop.run_forever, name="inkplane widget", daemon=True)
        self._thread.start()

    def _post(self, message: Message) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has just closed
            self._loop.call_soon_threadsafe(self._receive, message)

    # On the cell's thread.

    def poll(self) -> None:
        self._mail.poll()
        while self._events:
            self.take(self._events.popleft())

    def present(self) -> None:
        """Offer the surface to the browser.

        The browser gets the latest frame whenever it is ready for one, so a slow link only drops frames.
        """
        self._pixels = self.frame.surface.pixels()
        self._loop.call_soon_threadsafe(self.request_draw)

    def finish(self) -> None:
        self._mail.close()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        # The browser still writes to it as it takes it down, and the kernel would log that as a fault.
        self._kernel_loop.add_callback(self._kernel_loop.call_later, _LAST_WORDS_SECONDS, self.close)

    # On the widget's thread.

    def get_frame(self) -> Array | None:
        return None if self._pixels is None else flattened(self._pixels)

    def handle_event(self, event: Event) -> None:
        self._events.append(event)

    def _receive(self, message: Message) -> None:
        """The comm's own handler would run IPython's hooks for the end of a cell, which close matplotlib's figures."""
        data = message["content"]["data"]
        if data["method"] == "update":
            self.set_state(data["state"])
        elif data["method"] == "request_state":
            self.send_state()
        elif data["method"] == "custom":
            self.handle_event(data["content"])
        self._mail.acknowledge(message)


@contextlib.contextmanager
def playing(frame: Frame, title: str) -> Iterator[Player]:
    """Show the widget under the cell for the length of the block, and then leave its last frame as a still."""
    player = Player(frame, title)
    try:
        output = player.put_under_cell(None)
        try:
            yield player
        finally:
            data, metadata = still_of(frame.surface)
            output.update(data, metadata=metadata, raw=True)
    finally:
        player.finish()
