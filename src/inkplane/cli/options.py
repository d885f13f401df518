"""What the commands' options share."""

from collections.abc import Callable
from typing import Annotated, Any

import typer

from inkplane.inputs.arguments import positive
from inkplane.wireframe.mesh import check_up


def checked_by(check: Callable[[Any], object]) -> Callable[[Any], Any]:
    """Give an option's callback, which makes a bad value wrong usage before any work is done."""

    def callback(value: Any) -> Any:
        try:
            if value is not None:
                check(value)
        except ValueError as error:
            raise typer.BadParameter(str(error)) from None
        return value

    return callback


def above_zero(name: str) -> Callable[[Any], Any]:
    """Give a Typer callback that refuses an option unless it is a positive number."""
    return checked_by(lambda value: positive(value, name))


Seconds = Annotated[float | None, typer.Option(help="How long to run.", callback=above_zero("seconds"))]

Up = Annotated[
    str | None,
    typer.Option(
        metavar="AXIS",
        help="A mesh's upward axis: x, y, z, -x, -y or -z. By default z for STL, else y.",
        callback=checked_by(check_up),
    ),
]
