"""`inkplane [FILE]`: the paint app."""

from pathlib import Path
from typing import Annotated

import typer

from inkplane.errors import InkplaneError
from inkplane.window.display import check_display

_ADVICE = "To make a picture of a drawing instead, use `inkplane render`"


def paint(
    file: Annotated[Path | None, typer.Argument(help="A drawing, or a new .inkplane. Without one, the last.")] = None,
) -> None:
    """Open the paint app. This is also what `inkplane [FILE]` does."""
    if file and not file.exists() and file.suffix.lower() != ".inkplane":
        raise InkplaneError(f"{file}: no such file or command")
    check_display(_ADVICE)
    from inkplane.app.start import run

    run(file)
