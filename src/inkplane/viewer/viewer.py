"""What `ip.show` does with input, whether that comes from a window or from a notebook."""

import contextlib
import itertools
import os
from pathlib import Path

from inkplane.errors import InkplaneError
from inkplane.formats.render import is_document
from inkplane.inputs.color import Rgba
from inkplane.items.camera import steering_of
from inkplane.items.view import View
from inkplane.navigation.flat import Flat
from inkplane.navigation.navigator import Navigator
from inkplane.navigation.steering import Steering
from inkplane.picture.picture import Drawable, Picture
from inkplane.surface.access import middle_of
from inkplane.surface.surface import Surface
from inkplane.viewer.painters import DocumentPainter, Painter
from inkplane.viewer.pointing import Pointing
from inkplane.window.frame import Frame, forget_events


class Viewer:
    """A host puts each event into `frame` and calls `react`, and calls `draw` for as long as `stale` is set."""

    def __init__(
        self,
        parts: list[Drawable],
        size: tuple[int, int],
        view: View | None,
        background: Rgba,
        pointing: Pointing,
        overlay: list[Drawable],
    ) -> None:
        self._parts, self._background, self._pointing, self._overlay = parts, background, pointing, overlay
        self._navigator = _navigator_for(parts)
        self._steering, self._navigator.size = Steering(self._navigator), size
        self._painter = self._new_painter(size, 1, _on_white(background))
        self.frame = Frame(self._new_front(size, 1))
        self.stale = self._unpainted = True
        self._fitted = view is None and isinstance(self._navigator, Flat)  # and so it stays, until it is moved
        if self._fitted:
            self._navigator.show_everything()
        elif isinstance(self._navigator, Flat) and view:
            self._navigator.view = view
        elif view:
            raise ValueError("view cannot be given for a thing that is seen through its own camera")
        drag, shift_drag = ("turn", "pan") if self._navigator.plain_drag_turns else ("pan", "turn")
        self.caption = self._hint = f"Drag: {drag}.  Wheel: zoom.  Shift + drag: {shift_drag}.  F: fit.  S: save."

    @property
    def view(self) -> View | None:
        return self._navigator.view if isinstance(self._navigator, Flat) else None

    def resize(self, size: tuple[int, int], ratio: float) -> None:
        """Take a new size in units, with `ratio` device pixels to each."""
        if (size, ratio) == (self._navigator.size, self._navigator.ratio):
            return
        with contextlib.suppress(ValueError):  # past the largest surface, the old one stays
            self._painter = self._new_painter(size, ratio, _on_white(self._background))
            self._navigator.size, self._navigator.ratio = size, ratio
            self.frame.surface, self.stale, self._unpainted = self._new_front(size, ratio), True, True
            if self._fitted:
                self._navigator.show_everything()

    def react(self) -> None:
        """Answer the input that the frame has gathered."""
        frame = self.frame
        try:
            if any([self._steering.follow(frame), *map(self._steering.step, frame.pressed)]):
                self.stale, self._unpainted, self._fitted, self.caption = True, True, False, self._hint
            self.stale |= self._pointing.follow(frame.mouse, self.view)
            if "s" in frame.pressed:
                self._save()
        finally:
            forget_events(frame)

    def leave(self) -> None:
        """Learn that the pointer has left the window."""
        self._pointing.leave()
        self.stale |= self._pointing.has_tooltips

    def draw(self) -> None:
        """Bring `frame.surface` nearer to what the view shows."""
        self.stale = False  # a draw that fails is not tried over and over
        if self._pointing.answer(self._navigator.size, self.view) or self._unpainted:
            self._unpainted = not self._painter.update(self.view)
        if (front := self.frame.surface) is not self._painter.surface:
            (under := Picture()).sprites(self._painter.surface, [middle_of(front)], smooth=False)
            front.clear()
            front.draw(under)
            front.draw([*self._overlay, self._pointing.tip])
        self.stale = self._unpainted

    def finished(self) -> Surface:
        """Give what the view shows, sharp, and as transparent as the background is."""
        size, ratio = self._navigator.size, self._navigator.ratio
        painter = self._new_painter(size, ratio, self._background)
        while not painter.update(self.view):
            pass
        painter.surface.draw(self._overlay)
        return painter.surface

    def _new_front(self, size: tuple[int, int], ratio: float) -> Surface:
        """An overlay or tooltips get a surface of their own, so that they change without the thing being drawn."""
        return Surface(*size, scale=ratio) if self._overlay or self._pointing.has_tooltips else self._painter.surface

    def _save(self) -> None:
        names = (Path(f"inkplane-{number}.png") for number in itertools.count(1))
        path = next(name for name in names if not os.path.lexists(name))
        try:
            self.finished().save(path)
        except InkplaneError as error:
            self.caption = f"Not saved: {error}"
        else:
            self.caption = f"Saved {path.absolute()}"

    def _new_painter(self, size: tuple[int, int], ratio: float, paper: Rgba) -> Painter | DocumentPainter:
        thing = self._parts[0] if len(self._parts) == 1 else self._parts  # a lone picture is drawn without a copy
        if is_document(thing):
            return DocumentPainter(thing, size, ratio, paper)
        return Painter(thing, size, ratio, paper)


def _navigator_for(parts: list[Drawable]) -> Navigator:
    """The first part with a camera decides. Its code is loaded only if there is one."""
    for part in parts:
        steering = steering_of(part)
        if steering == "orbit":
            from inkplane.navigation.orbit import Orbit

            return Orbit(part.camera)  # type: ignore[attr-defined]
        if steering == "hover":
            from inkplane.navigation.hover import Hover

            return Hover(part.camera)  # type: ignore[attr-defined]
    return Flat(parts)


def _on_white(color: Rgba) -> Rgba:
    red, green, blue = (1 + (channel - 1) * color[3] for channel in color[:3])
    return red, green, blue, 1.0
