"""`ip.frames`."""

import atexit
import math
import weakref
from collections.abc import Generator

from numpy.typing import ArrayLike

from inkplane.files import PathLike
from inkplane.formats.film.clip import clip_kind
from inkplane.inputs.arguments import flag, positive
from inkplane.surface.surface import Surface, check_scale
from inkplane.window.display import TO_A_FILE, checking_display, has_desktop
from inkplane.window.frame import Frame
from inkplane.window.live import play
from inkplane.window.notebook import can_show_widgets, last_frame_only, notebook_shell, say_what_to_install
from inkplane.window.recording import record

_MOST_FRAMES = 10**9
_unfinished: weakref.WeakSet[Generator[Frame, None, None]] = weakref.WeakSet()


def frames(
    width: int = 1280,
    height: int = 720,
    *,
    title: str = "inkplane",
    fps: float | None = 60,
    render_scale: ArrayLike = 1,
    renderer: str | None = None,
    to: PathLike | None = None,
    seconds: float | None = None,
    fullscreen: bool = False,
) -> Generator[Frame, None, None]:
    """Give frames to draw on, shown in a window until it closes, Ctrl+C is pressed or `seconds` have passed.

    In a notebook they play under the cell, with the extra `notebook`, and the interrupt button ends them.
    With `to`, a .gif, .mp4 or .png, there is no window: time steps evenly for `seconds`, into that
    file. `fps=None` is uncapped. `render_scale` is pixels drawn to each one shown. With `fullscreen`, a window fills
    the screen.

    The surface is `width` by `height` units at first, and is drawn by `renderer`, as `ip.Surface` has it. `title` names
    the window.
    """
    scale = check_scale(render_scale, "render_scale")
    fills = flag(fullscreen, "fullscreen")
    rate = None if fps is None else positive(fps, "fps")
    length = math.inf if seconds is None else positive(seconds, "seconds")
    frame = Frame(Surface(width, height, scale=scale, renderer=renderer))
    if to is not None:
        kind = clip_kind(to)
        if seconds is None:
            raise ValueError("seconds must be given with to=, or the file would never end")
        if length * (rate or 60) > _MOST_FRAMES:
            raise ValueError(f"seconds and fps must come to at most {_MOST_FRAMES:,} frames")
        loop = record(frame, to, kind, rate or 60, length)
    elif notebook_shell() and can_show_widgets():
        from inkplane.window.player import playing

        loop = play(frame, lambda _: playing(frame, str(title)), rate, scale, length)
    elif notebook_shell() and not has_desktop():
        loop = last_frame_only(frame, rate or 60, length)
    else:
        with checking_display(TO_A_FILE):
            from inkplane.window.frame_window import Window, opened
        if notebook_shell():
            say_what_to_install("It plays in a window.")
        loop = play(frame, lambda pacer: opened(lambda: Window(frame, pacer, str(title), fills)), rate, scale, length)
    _unfinished.add(loop)
    return loop


@atexit.register
def _finish_loops() -> None:
    """`break` ends a loop only if nothing else refers to it. Finish those files while Python still can."""
    for loop in list(_unfinished):
        if not loop.gi_running:  # type: ignore[attr-defined]
            loop.close()
