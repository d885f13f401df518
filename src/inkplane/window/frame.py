"""What the loop hands to a program. The same objects come back in every frame."""

from dataclasses import dataclass, field

from inkplane.surface.surface import Surface


@dataclass
class Mouse:
    position: tuple[float, float] = (0.0, 0.0)  # in the surface's units
    buttons: set[str] = field(default_factory=set)  # held: "left", "right", "middle"
    pressed: set[str] = field(default_factory=set)  # down since the last frame, even if up again
    wheel: float = 0.0  # notches since the last frame; away from the user is positive


@dataclass
class Frame:
    """What the frame loop gives its program in each turn: the surface, the time and the input."""

    surface: Surface
    index: int = 0
    time: float = 0.0  # seconds since the first frame
    dt: float = 0.0  # seconds since the last frame
    fps: float = 0.0  # over the last second or so
    keys: set[str] = field(default_factory=set)  # held: "a", "left", "space"
    pressed: set[str] = field(default_factory=set)  # down since the last frame, even if up again
    mouse: Mouse = field(default_factory=Mouse)
    released: set[str] = field(default_factory=set)  # up since the last frame, even if down again
    typed: str = ""  # the characters since the last frame, as the keyboard's layout gives them, repeats included


def forget_events(frame: Frame) -> None:
    """Clear what happened during a frame. Keys and buttons that are held stay held."""
    frame.pressed.clear()
    frame.released.clear()
    frame.typed = ""
    frame.mouse.pressed.clear()
    frame.mouse.wheel = 0.0


def hold_keys(frame: Frame, held: set[str]) -> None:
    """Record which keys are down. Those that no longer are count as released."""
    frame.released |= frame.keys - held
    frame.keys &= held
    frame.keys |= held


def move_mouse(mouse: Mouse, position: tuple[float, float], held: set[str]) -> None:
    """Record where the mouse is and which buttons are held. Those newly down count as pressed."""
    mouse.position = position
    mouse.pressed |= held - mouse.buttons
    mouse.buttons.clear()
    mouse.buttons |= held
