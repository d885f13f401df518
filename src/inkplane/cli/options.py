"""What the commands' options share."""

from collections.abc import Callable
from typing import Annotated, Any

import typer

from inkplane.picture.arguments import positive


def checked_by(check: Callable[[Any], object]) -> Callable[[Any], Any]:
    """An option's callback, which makes a bad value wrong usage before any work is done."""

    def callback(value: Any) -> Any:
        try:
            if value is not None:
                check(value)
        except ValueError as error:
            raise typer.BadParameter(str(error)) from None
        return value

    return callback


def above_zero(name: str) -> Callable[[Any], Any]:
    return checked_by(lambda value: positive(value, name))


Seconds = Annotated[float | None, typer.Option(help="How long to run.", callback=above_zero("seconds"))]
