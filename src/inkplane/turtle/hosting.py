"""Which host a new screen gets."""

from collections.abc import Callable

from inkplane.turtle.host import Headless, Host
from inkplane.turtle.notebook import Notebook
from inkplane.turtle.scene import Scene
from inkplane.window.display import checking_display, has_desktop
from inkplane.window.notebook import notebook_shell


def window_host(scene: Scene, seconds: float | None = None) -> Host | None:
    """None where there is no display. A display that does not work is an error."""
    if not has_desktop():
        return None
    with checking_display("To write a file instead: inkplane turtle SCRIPT -o drawing.png"):
        from inkplane.turtle.windowed import Windowed

    return Windowed(scene, seconds)


def _suitable(scene: Scene) -> Host:
    shell = notebook_shell()
    return Notebook(scene, shell) if shell else window_host(scene) or Headless(scene)


new_host: Callable[[Scene], Host] = _suitable  # the command line puts its own here
