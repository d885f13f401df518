"""A sprite: Scratch's motion, looks and pen blocks as methods.

Arguments are cast as Scratch casts them, so "4" is 4 and nonsense is 0.
"""

import copy
import math
from typing import Any

from inkplane.inputs.color import Rgba
from inkplane.pen.casting import clamp, round_half_up, to_number, wrap
from inkplane.pen.costume import Costume, CostumeSource
from inkplane.pen.ink import PARAMETERS, Ink, ink_of
from inkplane.pen.layer import PenLayer
from inkplane.pen.look import EFFECTS, Look, Pose, fence_of, look_of, pose_of
from inkplane.pen.marks import BATCH_BYTES, Marks, line_style, pack_ends

_ROTATION_STYLES = "all around", "left-right", "don't rotate"
_NO_FENCE = -math.inf, math.inf, -math.inf, math.inf
_LARGEST_PERCENT = 1e100


class Sprite:
    """Made by `Stage.sprite` or `clone`. (0, 0) is the middle of the stage, and y points up."""

    def __init__(self, layer: PenLayer, shown: dict["Sprite", None], costume: Costume | CostumeSource | None) -> None:
        self._layer, self._shown, self._original = layer, shown, self
        self._packed, self._origin = layer.marks.packed, (layer.width / 2, layer.height / 2)
        self._x = self._y = 0.0
        self._direction, self._rotation_style, self._percent = 90.0, "all around", 100.0
        self._effects = dict.fromkeys(EFFECTS, 0.0)
        self._visible, self._down = True, False
        self._set_pen(Ink(), 1.0)
        self.set_costume(costume)

    # What a program may read.

    @property
    def x(self) -> float:
        """Steps to the right of the stage's middle."""
        return self._x

    @property
    def y(self) -> float:
        """Steps above the stage's middle."""
        return self._y

    @property
    def direction(self) -> float:
        """Degrees clockwise from up, from -179 to 181."""
        return self._direction

    @property
    def down(self) -> bool:
        """Whether the pen is down."""
        return self._down

    @property
    def diameter(self) -> float:
        """The pen's width, from 1 to 1200."""
        return self._diameter

    @property
    def color(self) -> float:
        """The pen's hue, from 0 to 100."""
        return self._ink.color

    @property
    def saturation(self) -> float:
        """The pen's saturation, from 0 to 100."""
        return self._ink.saturation

    @property
    def brightness(self) -> float:
        """The pen's brightness, from 0 to 100."""
        return self._ink.brightness

    @property
    def transparency(self) -> float:
        """The pen's transparency, from 0 to 100."""
        return self._ink.transparency

    @property
    def shade(self) -> float:
        """Scratch 2's shade of the pen, from 0 to 200."""
        return self._ink.shade

    @property
    def rgba(self) -> Rgba:
        """The color that the pen draws, straight alpha in 0..1."""
        return self._ink.rgba

    # Motion.

    def goto(self, x: Any, y: Any) -> None:
        """Move to (x, y), drawing a line if the pen is down."""
        # The hot path of every pen program, so it calls nothing that it can avoid.
        if type(x) is not float or x != x:
            x = to_number(x)
        if type(y) is not float or y != y:
            y = to_number(y)
        left, right, bottom, top = self._fence or self._find_fence()
        if not (left <= x <= right and bottom <= y <= top):
            x, y = _fenced(x, left, right), _fenced(y, bottom, top)
        if self._down:
            across, down = self._nib
            packed = self._packed
            packed += pack_ends(across + self._x, down - self._y, across + x, down - y) + self._style
            if len(packed) >= BATCH_BYTES:
                self._layer.drawn()
        self._x, self._y = x, y

    def move(self, steps: Any) -> None:
        """Go so many steps in the sprite's direction."""
        distance, radians = to_number(steps), (90 - self._direction) * math.pi / 180
        self.goto(self._x + distance * math.cos(radians), self._y + distance * math.sin(radians))

    def set_x(self, x: Any) -> None:
        """Go level to this x."""
        self.goto(x, self._y)

    def set_y(self, y: Any) -> None:
        """Go straight up or down to this y."""
        self.goto(self._x, y)

    def change_x(self, steps: Any) -> None:
        """Go so many steps to the right."""
        self.goto(self._x + to_number(steps), self._y)

    def change_y(self, steps: Any) -> None:
        """Go so many steps up."""
        self.goto(self._x, self._y + to_number(steps))

    def drag_to(self, x: Any, y: Any) -> None:
        """Move to (`x`, `y`) as if dragged by the mouse, which draws nothing."""
        down, self._down = self._down, False
        self.goto(x, y)
        self._down = down

    def point_in_direction(self, degrees: Any) -> None:
        """Face so many degrees clockwise from up."""
        direction = to_number(degrees)
        if math.isfinite(direction):
            self._direction = wrap(direction, -179, 360)
            self._posed()

    def turn_right(self, degrees: Any) -> None:
        """Turn clockwise by so many degrees."""
        self.point_in_direction(self._direction + to_number(degrees))

    def turn_left(self, degrees: Any) -> None:
        """Turn anticlockwise by so many degrees."""
        self.point_in_direction(self._direction - to_number(degrees))

    def set_rotation_style(self, style: str) -> None:
        """Turn the costume in this `style`: "all around", "left-right" or "don't rotate"."""
        if style in _ROTATION_STYLES:
            self._rotation_style = style
            self._posed()

    # Looks.

    def set_costume(self, costume: Costume | CostumeSource | None) -> None:
        """Wear a `costume`. With None, the sprite neither shows nor stamps."""
        self._costume = costume if costume is None or isinstance(costume, Costume) else Costume(costume)
        self._fence: tuple[float, float, float, float] | None = None
        self._look: Look | None = None
        if self._costume:
            self._shown[self] = None

    def set_sprite_size(self, percent: Any) -> None:
        """Show the costume at this `percent` of its size."""
        least, most = 0.0, _LARGEST_PERCENT
        if self._layer.fencing and self._costume and min(self._costume.size):
            width, height = self._costume.size
            least = 100 * min(1, max(5 / width, 5 / height))
            most = 150 * min(self._layer.width / width, self._layer.height / height)
        self._percent = min(max(to_number(percent), least), most)
        self._posed()

    def change_sprite_size(self, percent: Any) -> None:
        """Add `percent` to the costume's size."""
        self.set_sprite_size(self._percent + to_number(percent))

    def set_effect(self, effect: str, value: Any) -> None:
        """Set an `effect` to `value`: color, fisheye, whirl, pixelate, mosaic, brightness or ghost."""
        name, amount = str(effect).lower(), to_number(value)
        if name in EFFECTS:
            limits = {"ghost": (0.0, 100.0), "brightness": (-100.0, 100.0)}.get(name, (-math.inf, math.inf))
            self._effects[name], self._look = clamp(amount, *limits), None

    def change_effect(self, effect: str, value: Any) -> None:
        """Add `value` to an `effect` that `set_effect` takes."""
        self.set_effect(effect, self._effects.get(str(effect).lower(), 0) + to_number(value))

    def set_ghost(self, value: Any) -> None:
        """Fade the sprite by `value`, from 0 for solid to 100 for unseen."""
        self.set_effect("ghost", value)

    def clear_effects(self) -> None:
        """Set every effect back to 0."""
        self._effects, self._look = dict.fromkeys(EFFECTS, 0.0), None

    def show(self) -> None:
        """Let the costume be seen on the stage."""
        self._visible = True

    def hide(self) -> None:
        """Hide the sprite. A hidden sprite still draws and stamps."""
        self._visible = False

    # The pen.

    def pen_down(self) -> None:
        """Lower the pen and draw a dot, even if it was down already."""
        fence, self._fence, self._down = self._fence, _NO_FENCE, True
        self.goto(self._x, self._y)
        self._fence = fence

    def pen_up(self) -> None:
        """Raise the pen, so that moves draw nothing."""
        self._down = False

    def erase_all(self) -> None:
        """Clear all that any sprite has drawn or stamped."""
        self._layer.erase()

    def stamp(self) -> None:
        """Print the costume on the pen layer, as it looks now."""
        self._mark(self._layer.marks, self._layer.scale)
        if self._layer.marks.full:
            self._layer.drawn()

    def set_color(self, color: Any) -> None:
        """Set the pen's `color` from a string of 3 or 6 hex digits after "#", or the number 0xAARRGGBB."""
        self._set_pen(ink_of(color), self._diameter)

    def set_param(self, parameter: str, value: Any) -> None:
        """Set the pen's `parameter` to a `value` from 0 to 100: color, saturation, brightness or transparency."""
        if parameter in PARAMETERS:
            self._set_pen(self._ink.with_parameter(parameter, to_number(value)), self._diameter)

    def change_param(self, parameter: str, value: Any) -> None:
        """Add `value` to a `parameter` that `set_param` takes."""
        if parameter in PARAMETERS:
            changed = getattr(self._ink, parameter) + to_number(value)
            self._set_pen(self._ink.with_parameter(parameter, changed), self._diameter)

    def set_size(self, diameter: Any) -> None:
        """Set the pen's width to `diameter`, which is kept from 1 to 1200."""
        self._set_pen(self._ink, clamp(to_number(diameter), 1.0, 1200.0))

    def change_size(self, diameter: Any) -> None:
        """Add `diameter` to the pen's width."""
        self.set_size(self._diameter + to_number(diameter))

    def set_hue(self, hue: Any) -> None:
        """Set the pen's `hue`. This and the next three are Scratch 2's blocks, whose scales run to 200."""
        self._set_pen(self._ink._replace(transparency=0.0).with_hue(to_number(hue) / 2), self._diameter)

    def change_hue(self, hue: Any) -> None:
        """Add `hue` to the pen's, on Scratch 2's scale."""
        self._set_pen(self._ink.with_hue(self._ink.color + to_number(hue) / 2), self._diameter)

    def set_shade(self, shade: Any) -> None:
        """Set Scratch 2's shade, from 0 to 200."""
        self._set_pen(self._ink.with_shade(to_number(shade)), self._diameter)

    def change_shade(self, shade: Any) -> None:
        """Add to Scratch 2's shade."""
        self._set_pen(self._ink.with_shade(self._ink.shade + to_number(shade)), self._diameter)

    # Clones.

    def clone(self) -> "Sprite":
        """Give a copy, shown just behind this one.

        As in Scratch, its pen is the original sprite's, even from a clone.
        """
        twin, original = copy.copy(self), self._original
        twin._effects, twin._down = dict(self._effects), original._down
        twin._set_pen(original._ink, original._diameter)
        if self in self._shown:
            in_front = []
            while self in self._shown:
                in_front.append(self._shown.popitem()[0])
            self._shown.update(dict.fromkeys([twin, *reversed(in_front)]))
        return twin

    def delete(self) -> None:
        """Take the sprite off the stage. What it drew stays."""
        self._shown.pop(self, None)
        self._shown = {}

    def _set_pen(self, ink: Ink, diameter: float) -> None:
        self._ink, self._diameter, self._style = ink, diameter, line_style(diameter, ink.rgba)
        shift = 0.5 if diameter in (1, 3) else 0  # so that these sizes fill whole pixels, as in Scratch 2
        self._nib = self._origin[0] + shift, self._origin[1] - shift

    def _posed(self) -> None:
        if self._costume:
            self._fence = self._look = None

    def _pose(self) -> Pose | None:
        if self._costume is None:
            return None
        return pose_of(self._costume, self._direction, self._rotation_style, self._percent)

    def _find_fence(self) -> tuple[float, float, float, float]:
        layer = self._layer
        self._fence = fence_of(self._pose(), layer.width, layer.height) if layer.fencing else _NO_FENCE
        return self._fence

    def _mark(self, marks: Marks, detail: float) -> None:
        """Add the costume as it looks now. At Scratch's own resolution it snaps to whole units."""
        look = self._look if detail == self._layer.scale else None
        if not look:
            pose = self._pose()
            if not (self._costume and pose and pose.width and pose.height):
                return
            look = look_of(self._costume, pose, self._effects, detail)
            if detail == self._layer.scale:
                self._look = look
        x, y = (round_half_up(self._x), round_half_up(self._y)) if self._layer.scale == 1 else (self._x, self._y)
        marks.stamp(look, self._origin[0] + x, self._origin[1] - y)


def _fenced(place: float, low: float, high: float) -> float:
    return float(math.ceil(low)) if place < low else float(math.floor(high)) if place > high else place
