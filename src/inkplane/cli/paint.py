"""`inkplane [FILE]`: the paint app."""

from pathlib import Path
from typing import Annotated

import typer

from inkplane.cli.demo import demo
from inkplane.cli.kinds import is_map, is_mesh
from inkplane.errors import InkplaneError
from inkplane.window.display import check_display

_ADVICE = "To make a picture of a file instead, use `inkplane render`"


def paint(
    file: Annotated[Path | None, typer.Argument(help="A drawing, new or old; a mesh; a map.")] = None,
) -> None:
    """Open the paint app, or a viewer. This is also what `inkplane [FILE]` does."""
    if file and not file.exists() and file.suffix.lower() != ".inkplane":
        raise InkplaneError(f"{file}: no such file or command")
    check_display(_ADVICE)
    if file and (is_mesh(file) or is_map(file)):
        demo("wireframe" if is_mesh(file) else "mode7", str(file))
        return
    from inkplane.app.start import run

    run(file)
