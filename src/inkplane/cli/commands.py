"""The commands and their flags, as Typer parses them."""

from pathlib import Path
from typing import Annotated

import typer

from inkplane.cli.demo import demo
from inkplane.cli.info import info
from inkplane.cli.launcher import launcher
from inkplane.cli.options import Up
from inkplane.cli.paint import open_window
from inkplane.cli.render import render
from inkplane.cli.turtle import turtle


def paint(
    file: Annotated[Path | None, typer.Argument(help="A drawing, new or old; a PDF; a mesh; a map.")] = None,
    up: Up = None,
) -> None:
    """Open the paint app, or a viewer. This is also what `inkplane [FILE]` does."""
    open_window(file, up)


app = typer.Typer(
    help="Real-time drawing for Python.", add_completion=False, context_settings={"help_option_names": ["-h", "--help"]}
)
for command in (paint, render, info, demo, turtle, launcher):
    app.command()(command)
