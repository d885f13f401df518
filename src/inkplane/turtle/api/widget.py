"""What programs ask of any Tk widget, answered without Tk."""

import re
import warnings
from types import SimpleNamespace
from typing import Any

from inkplane.errors import InkplaneWarning
from inkplane.turtle.drawing.colors import ink_of, spelling
from inkplane.turtle.drawing.scene import Scene
from inkplane.turtle.errors import NeedsTk
from inkplane.turtle.events import Callback
from inkplane.turtle.hosts.host import Host
from inkplane.turtle.hosts.keys import key_of

_KINDS = {"Button": "click", "ButtonPress": "click", "ButtonRelease": "unclick", "Key": "press", "KeyPress": "press"}
_KINDS |= {"KeyRelease": "release", "Motion": "motion", "MouseWheel": "wheel", "Configure": "resize"}


class Widget:
    """Anything else raises NeedsTk."""

    _name = ""  # in such an error

    def __init__(self, scene: Scene, host: Host) -> None:
        self._scene, self._host = scene, host
        self._timers: dict[str, Callback] = {}
        self._timers_made = 0

    def winfo_width(self) -> int:
        return self._scene.window[0]

    def winfo_height(self) -> int:
        return self._scene.window[1]

    def winfo_screenwidth(self) -> int:
        return self._host.monitor[0]

    def winfo_screenheight(self) -> int:
        return self._host.monitor[1]

    def winfo_rootx(self) -> int:
        return self._host.corner[0]

    def winfo_rooty(self) -> int:
        return self._host.corner[1]

    def winfo_pointerx(self) -> int:
        return self._host.pointer[0]

    def winfo_pointery(self) -> int:
        return self._host.pointer[1]

    def winfo_pointerxy(self) -> tuple[int, int]:
        return self._host.pointer

    def winfo_exists(self) -> int:
        return int(not self._host.closed)

    def winfo_rgb(self, color: str) -> tuple[int, ...]:
        """Each channel up to 65535."""
        return tuple(257 * channel for channel in (ink_of(spelling((color,), 1)) & 0xFFFFFF).to_bytes(3))

    def bind(self, sequence: str, func: Callback | None = None, add: Any = None) -> None:
        """Bind a function for the mouse, plain keys and <Configure>. `func` gets an event with Tk's usual fields."""
        if (event := _event_of(sequence)) is None:
            warnings.warn(f"{sequence} is never sent without Tk", InkplaneWarning, stacklevel=2)
        elif func:
            self._scene.tk_bindings.bind(event, lambda facts: func(SimpleNamespace(widget=self, **facts)), bool(add))

    def unbind(self, sequence: str, funcid: Any = None) -> None:
        self._scene.tk_bindings.bind(_event_of(sequence), None)

    def after(self, ms: float, func: Callback | None = None, *args: Any) -> str | None:
        if func is None:
            self._host.sleep(float(ms) / 1000)
            return None
        self._timers_made += 1
        name = f"after#{id(self)}.{self._timers_made}"

        def fire() -> None:
            self._timers.pop(name, None)
            func(*args)

        self._timers[name] = fire
        self._scene.calls.add(self._host.due(float(ms) / 1000), self._timers[name], (), nests=False)
        return name

    def after_idle(self, func: Callback, *args: Any) -> str | None:
        return self.after(0, func, *args)

    def after_cancel(self, id: str) -> None:
        if id in self._timers:
            self._scene.calls.drop(self._timers.pop(id))

    def configure(self, cnf: dict[str, Any] | None = None, **options: Any) -> None:
        """Apply the cursor among these options. Borders and the like are passed over."""
        if "cursor" in (options := (cnf or {}) | options):
            self._host.adjust("cursor", options["cursor"])

    def update(self) -> None:
        self._host.step(0)

    def mainloop(self, n: int = 0) -> None:
        self._host.mainloop()

    def destroy(self) -> None:
        self._host.close()

    def focus_force(self) -> None:
        self._scene.listening = True

    def _pass_over(self, *args: Any, **options: Any) -> None:
        """It changes only how Tk's own window looks."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        raise NeedsTk(f"{self._name}.{name}")

    config, bind_all, unbind_all, update_idletasks, quit = configure, bind, unbind, update, destroy
    focus = focus_set = focus_force
    winfo_x, winfo_y, winfo_reqwidth, winfo_reqheight = winfo_rootx, winfo_rooty, winfo_width, winfo_height
    pack = pack_configure = bell = _pass_over


def _event_of(sequence: str) -> tuple[str, Any] | None:
    """Its kind, and its button or key; None for any."""
    if len(sequence) == 1:
        return "press", sequence
    if dragged := re.fullmatch(r"<(?:B|Button)([1-3])-Motion>", sequence):
        return "motion", int(dragged[1])
    kind, _, detail = sequence.strip("<>").partition("-")
    if kind not in _KINDS:
        if detail or kind in ("Enter", "Leave", "FocusIn", "FocusOut", "Destroy", "Expose", "Map", "Unmap"):
            return None
        kind, detail = "Button" if kind in tuple("12345") else "Key", kind
    if kind.startswith("Button"):
        return _KINDS[kind], int(detail) if detail.isdecimal() else None
    return _KINDS[kind], key_of(detail) if detail else None
