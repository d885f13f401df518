"""In a notebook, the drawing shows under each cell that changed it."""

from typing import Any

from inkplane.turtle.drawing.scene import Scene
from inkplane.turtle.hosts.host import DEFAULT_SECONDS, Headless
from inkplane.turtle.saving import png_of


class Notebook(Headless):
    """A cell that calls `done()` ends its drawing, so running it again starts on a clean screen."""

    def __init__(self, scene: Scene, shell: Any) -> None:
        super().__init__(scene)
        self._shell, self._done = shell, False
        shell.events.register("post_run_cell", self._after_cell)

    def mainloop(self) -> None:
        self._done = True
        super().mainloop()

    def _after_cell(self, outcome: Any) -> None:
        if self.scene.has_changed() and getattr(outcome.result, "_scene", None) is not self.scene:
            self._shell.display_pub.publish({"image/png": png_of(self.scene), "text/plain": "<turtle drawing>"})
        self.scene.mark_seen()
        self._last_update, self._end, self._out_of_time = self.now, self.now + DEFAULT_SECONDS, False
        if self._done or self.closed:
            self.close()
            self._shell.events.unregister("post_run_cell", self._after_cell)
