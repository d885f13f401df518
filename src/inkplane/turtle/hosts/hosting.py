"""Which host a new screen gets."""

from collections.abc import Callable

from inkplane.turtle.drawing.scene import Scene
from inkplane.turtle.hosts.host import Headless, Host
from inkplane.turtle.hosts.notebook import Notebook
from inkplane.window.display import checking_display, has_desktop
from inkplane.window.notebook import notebook_shell


def window_host(scene: Scene, seconds: float | None = None) -> Host | None:
    """Give a host with a window, or None where there is no display. A display that does not work is an error."""
    if not has_desktop():
        return None
    with checking_display("To write a file instead: inkplane turtle SCRIPT -o drawing.png"):
        from inkplane.turtle.hosts.windowed import Windowed

    return Windowed(scene, seconds)


def _suitable(scene: Scene) -> Host:
    shell = notebook_shell()
    return Notebook(scene, shell) if shell else window_host(scene) or Headless(scene)


new_host: Callable[[Scene], Host] = _suitable  # the command line puts its own here
