"""A notebook's widget that shows a surface, and turns the browser's events into a frame's input."""

from typing import Any

from IPython.display import display
from jupyter_rfb import RemoteFrameBuffer

from inkplane.surface.surface import Surface
from inkplane.window.frame import Frame, hold_keys, move_mouse
from inkplane.window.notebook import still_of

Event = dict[str, Any]

_BORDER = 2  # jupyter-rfb draws a line around the picture, inside the size that it is given
_NOTCH = 100  # pixels that a wheel scrolls in a browser; Chromium and Firefox give 100 to 120
_BUTTONS = {1: "left", 2: "right", 3: "middle"}
_MODIFIERS = {"alt", "ctrl", "meta", "shift"}
_RENAMED = {" ": "space", "control": "ctrl", "unidentified": "unknown"}


def key_name(key: str) -> str:
    """Give what a window calls it."""
    return _RENAMED.get(key.lower(), key.lower().removeprefix("arrow"))


class SurfaceWidget(RemoteFrameBuffer):  # type: ignore[misc]
    """Subclasses say when an event is taken, and what is drawn."""

    def __init__(self, frame: Frame, title: str, shrinks: bool) -> None:
        """If it `shrinks`, it is never wider than the notebook."""
        width, height = (f"{side + _BORDER}px" for side in frame.surface.size)
        super().__init__(
            css_width=f"min({width}, 100%)" if shrinks else width, css_height=height, title=title, has_titlebar=True
        )
        self.frame, self.closed = frame, False
        self._measured = frame.surface.size, 1.0

    def measure(self) -> tuple[tuple[int, int], float]:
        return self._measured

    def put_under_cell(self, still: Surface | None) -> Any:
        """Show the widget, and give IPython's handle on the output. The still is for readers of the saved notebook."""
        data, metadata = still_of(still) if still else ({"text/plain": "<inkplane drawing>"}, {})
        view = {"version_major": 2, "version_minor": 1, "model_id": self.model_id}
        data["application/vnd.jupyter.widget-view+json"] = view
        return display(data, metadata=metadata, raw=True, display_id=True)

    def take(self, event: Event) -> None:
        kind, frame = event["type"], self.frame
        if "modifiers" in event:  # they may have gone down before the widget had the keyboard
            hold_keys(frame, frame.keys - _MODIFIERS | set(map(key_name, event["modifiers"])))
        if kind == "resize":
            self._measured = (max(round(event["width"]), 1), max(round(event["height"]), 1)), event["ratio"]
        elif kind in ("pointer_down", "pointer_move", "pointer_up"):
            held = {_BUTTONS[button] for button in event["buttons"] if button in _BUTTONS}
            # Moves are held back for a moment, so one may come after the press or release that followed it.
            if kind != "pointer_move" or bool(held) == bool(frame.mouse.buttons):
                move_mouse(frame.mouse, (float(event["x"]), float(event["y"])), held)
        elif kind == "wheel":
            frame.mouse.position = float(event["x"]), float(event["y"])
            scrolled = event["dy"]
            if not scrolled and "shift" in frame.keys:  # Shift turns the wheel sideways
                scrolled = event["dx"]
            frame.mouse.wheel -= scrolled * self._measured[1] / _NOTCH  # jupyter-rfb divided by the ratio
        elif kind in ("key_down", "key_up"):
            key, before = event.get("key", "unidentified"), set(frame.keys)
            self._key(key_name(key), kind == "key_down")
            frame.released |= before - frame.keys
            is_shortcut = "meta" in frame.keys or ("ctrl" in frame.keys and "alt" not in frame.keys)
            frame.typed += key if kind == "key_down" and len(key) == 1 and not is_shortcut else ""
        elif kind == "close":
            self.closed = True

    def _key(self, name: str, down: bool) -> None:
        keys = self.frame.keys
        if down:
            self.frame.pressed.add(name)
            keys.add(name)
            if name == "tab":  # the keyboard goes elsewhere, and so will the releases
                keys.clear()
        elif name in keys:
            keys.remove(name)
        elif len(name) == 1:  # Shift changed its name while it was down, and the physical key is not told
            keys -= {key for key in keys if len(key) == 1 and not key.isalpha()}
