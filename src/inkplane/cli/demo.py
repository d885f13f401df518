"""`inkplane demo`: run an example program."""

import importlib
from typing import Annotated

import typer

from inkplane.cli.options import Seconds, Up, checked_by
from inkplane.formats.film.clip import clip_kind

_TAKE_FILES = "circles", "wireframe", "mode7"
DEMOS = "galton", "glow", "poster", "race", "spirograph", "stamps", *_TAKE_FILES
_SECONDS_IN_A_FILE = 6


def demo(
    name: Annotated[str | None, typer.Argument(help="Without one, the list.")] = None,
    file: Annotated[str | None, typer.Argument(help="Your own image, mesh or map, for the last three.")] = None,
    output: Annotated[
        str | None,
        typer.Option(
            "--output", "-o", help="A .gif, .mp4 or .png, in place of a window.", callback=checked_by(clip_kind)
        ),
    ] = None,
    seconds: Seconds = None,
    up: Up = None,
) -> None:
    """Run a demo, in a window or into a file."""
    if name is None and output is None:
        for each in DEMOS:
            print(f"{each:12}{importlib.import_module(f'inkplane.demos.{each}').__doc__}")
    elif file and name not in _TAKE_FILES:
        raise typer.BadParameter(f"only {', '.join(_TAKE_FILES)} take a file")
    elif up and not (file and name == "wireframe"):
        raise typer.BadParameter("--up is for a mesh")
    elif name in DEMOS:
        main = importlib.import_module(f"inkplane.demos.{name}").main
        given = [argument for argument in (file, up) if argument]
        main(output, seconds or (_SECONDS_IN_A_FILE if output else None), *given)
    else:
        raise typer.BadParameter(f"the demo must be one of {', '.join(DEMOS)}")
