"""The defaults, and what a `turtle.cfg` in the working folder says in their place."""

import contextlib
import re
import warnings
from pathlib import Path
from typing import Any

from inkplane.errors import InkplaneError, InkplaneWarning
from inkplane.files import faults_named, read_whole, text_of
from inkplane.turtle.drawing.colors import is_color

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
_CHOICES = {
    "mode": ("standard", "logo", "world"),
    "colormode": (1, 255),
    "resizemode": ("auto", "user", "noresize"),
    "shape": ("arrow", "blank", "circle", "classic", "square", "triangle", "turtle"),
}
_FOR_DOCSTRINGS = "exampleturtle", "examplescreen"  # they change only the examples in the help of Python's turtle
_WORDS = {"True": True, "False": False, "None": None, "''": "", '""': ""}


def _value(text: str) -> Any:
    for kind in (int, float):
        with contextlib.suppress(ValueError):
            return kind(text)
    return _WORDS.get(text, text)


def _fits(name: str, value: Any) -> bool:
    default = _DEFAULTS[name]
    if name in ("pencolor", "fillcolor"):
        return isinstance(value, str) and is_color(value)
    if name in _CHOICES:
        return value in _CHOICES[name]
    if isinstance(default, str | bool) or (value is None and name in ("leftright", "topbottom", "undobuffersize")):
        return True
    kinds = (int,) if isinstance(default, int) else (int, float)
    return type(value) in kinds and (-10_000 if default is None else 0) <= value <= (
        10**9 if "undo" in name else 10_000
    )


def read_config(path: Path) -> dict[str, Any]:
    """Lines of `name = value`. As in Python's turtle, a file that cannot be read is passed over."""
    text, config = "", dict(_DEFAULTS)
    with contextlib.suppress(InkplaneError), faults_named(path):
        text = text_of(read_whole(path, 2**20))
    for line in text.splitlines():
        name, _, value = (part.strip() for part in re.sub(r"\s#\s.*", "", line).partition("="))
        if name in config and _fits(name, _value(value)):
            config[name] = _value(value)
        elif name and name[0] != "#" and name not in _FOR_DOCSTRINGS and (name, value) != ("language", "english"):
            fault = (
                f"{name} cannot be {value!r:.60}, and stays {config[name]}"
                if name in config
                else f"{name!r:.60} is not understood"
            )
            warnings.warn(f"{path}: {fault}", InkplaneWarning, stacklevel=1)
    return config


CONFIG = read_config(Path("turtle.cfg"))
