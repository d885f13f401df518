"""The defaults, and what a `turtle.cfg` in the working folder says in their place."""

import contextlib
from pathlib import Path
from typing import Any

from inkplane.errors import InkplaneError
from inkplane.files import faults_named, read_whole

_DEFAULTS = {
    "width": 0.5,
    "height": 0.75,
    "canvwidth": 400,
    "canvheight": 300,
    "leftright": None,
    "topbottom": None,
    "mode": "standard",
    "colormode": 1.0,
    "delay": 10,
    "undobuffersize": 1000,
    "shape": "classic",
    "pencolor": "black",
    "fillcolor": "black",
    "resizemode": "noresize",
    "visible": True,
    "title": "Python Turtle Graphics",
    "using_IDLE": False,
}
_WORDS = {"True": True, "False": False, "None": None, "''": "", '""': ""}


def _value(text: str) -> Any:
    for kind in (int, float):
        with contextlib.suppress(ValueError):
            return kind(text)
    return _WORDS.get(text, text)


def read_config(path: Path) -> dict[str, Any]:
    """Lines of `name = value`. As in Python's turtle, a file that cannot be read, or a line, is passed over."""
    text = ""
    with contextlib.suppress(InkplaneError), faults_named(path):
        text = read_whole(path, 2**20).decode("utf-8-sig", "replace")
    pairs = [line.split("=", 1) for line in text.splitlines() if "=" in line]
    return _DEFAULTS | {name.strip(): _value(value.strip()) for name, value in pairs if name.strip() in _DEFAULTS}


CONFIG = read_config(Path("turtle.cfg"))
