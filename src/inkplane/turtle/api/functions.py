"""Methods as functions, which open the screen and make the first turtle when they are needed."""

import inspect
import pprint
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

from inkplane.files import replacing
from inkplane.turtle.api.raw import Turtle
from inkplane.turtle.api.screen import Screen, TurtleScreen
from inkplane.turtle.errors import Terminator
from inkplane.turtle.hosts.notebook import Notebook

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def of_screen(method: Callable[Concatenate[Any, Arguments], Result]) -> Callable[Arguments, Result]:
    """Give a method of the screen as a function of the module, which opens the screen if need be."""
    return _described(lambda *args, **kwargs: method(_open_screen(), *args, **kwargs), method)


def of_turtle(method: Callable[Concatenate[Any, Arguments], Result]) -> Callable[Arguments, Result]:
    """Give a method of a turtle as a function of the module, which acts on the default turtle."""

    def function(*args: Any, **kwargs: Any) -> Result:
        screen = TurtleScreen._current
        if screen is None or screen._default_turtle is None or screen._host.closed:
            screen = _open_screen()
            screen._default_turtle = Turtle()
        return method(screen._default_turtle, *args, **kwargs)

    return _described(function, method)


def write_docstringdict(filename: str = "turtle_docstringdict") -> None:
    """Write every method's docstring to `filename`.py, as a dictionary to translate."""
    texts = {
        f"{prefix}.{name}": method.__doc__
        for prefix, owner in (("_Screen", TurtleScreen), ("Turtle", Turtle))
        for name, method in inspect.getmembers(owner, inspect.isfunction)
        if name == method.__name__ and name[0] != "_" and method.__doc__
    }
    with replacing(f"{filename}.py") as file:
        file.write(f"docsdict = {pprint.pformat(texts)}\n".encode())


def _open_screen() -> TurtleScreen:
    """The first call after a window has closed ends the program's loop. A later one opens another."""
    screen = TurtleScreen._current
    if screen and screen._host.closed and not isinstance(screen._host, Notebook):
        TurtleScreen._current = None
        raise Terminator
    return Screen()


def _described(function: Any, method: Any) -> Any:
    signature = inspect.signature(method)
    function.__signature__ = signature.replace(parameters=list(signature.parameters.values())[1:])
    function.__name__ = function.__qualname__ = method.__name__
    function.__doc__ = method.__doc__
    return function
