"""Which button and which key moves a navigator how. They are the paint app's, but for the plain drag."""

from collections.abc import Collection

import numpy as np

from inkplane.navigation.navigator import PAN_STEPS, TURN_STEP, Navigator
from inkplane.window.frame import Frame

_MODIFIERS = {"alt", "shift"}  # they do the same, since some desktops keep Alt with the mouse for themselves
_FIT_KEYS = {"f", "home"}
_ZOOM_KEYS = {"+": 2.0, "=": 2.0, "-": 0.5}
_TURN_KEYS = {",": -TURN_STEP, ".": TURN_STEP}


class Steering:
    """Turns a frame's mouse and keys into moves of a view or a camera."""

    def __init__(self, navigator: Navigator) -> None:
        self.navigator = navigator
        self._start = self._latest = np.zeros(2)
        self._dragging: Collection[str] = ()  # the buttons that were down at the last call

    def follow(self, frame: Frame) -> bool:
        """Act on the mouse and on the keys that fit. Call it in every frame. True if anything moved."""
        navigator, mouse = self.navigator, frame.mouse
        navigator.size = frame.surface.size
        dragged, fits = self._drag(frame), not _FIT_KEYS.isdisjoint(frame.pressed)
        if mouse.wheel:
            navigator.wheel(mouse.position, mouse.wheel, turning=not _MODIFIERS.isdisjoint(frame.keys))
        if fits:
            navigator.show_everything()
        return dragged or fits or bool(mouse.wheel)

    def step(self, key: str) -> bool:
        """Pan, zoom or turn by a step, if this is a key for that."""
        if key in PAN_STEPS:
            self.navigator.pan(PAN_STEPS[key])
        elif key in _ZOOM_KEYS or key in _TURN_KEYS:
            self.navigator.zoom_and_turn(self.navigator.middle, _ZOOM_KEYS.get(key, 1), _TURN_KEYS.get(key, 0))
        else:
            return False
        return True

    def _drag(self, frame: Frame) -> bool:
        navigator, point = self.navigator, np.array(frame.mouse.position, float)
        buttons, self._dragging = self._dragging, tuple(frame.mouse.buttons)
        if not buttons or frame.mouse.pressed:
            self._start = self._latest = point
        before, self._latest = self._latest, point
        if (point == before).all():
            return False
        turns = navigator.plain_drag_turns == _MODIFIERS.isdisjoint(frame.keys)
        if "left" in buttons and "ctrl" in frame.keys:
            navigator.drag_zoom(self._start, before, point)
        elif "left" in buttons and turns:
            navigator.drag_turn(before, point)
        else:
            self._latest = navigator.drag_pan(before, point)
        return True
