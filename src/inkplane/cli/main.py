"""The command line: its commands, and how it reports trouble."""

import sys
import warnings
from collections.abc import Sequence
from importlib.metadata import version

import typer

from inkplane.cli.demo import demo
from inkplane.cli.info import info
from inkplane.cli.paint import paint
from inkplane.cli.render import render
from inkplane.cli.turtle import turtle
from inkplane.errors import InkplaneError, InkplaneWarning

app = typer.Typer(
    help="Real-time drawing for Python.", add_completion=False, context_settings={"help_option_names": ["-h", "--help"]}
)
_COMMANDS = {command.__name__: app.command()(command) for command in (paint, render, info, demo, turtle)}


def main(arguments: Sequence[str] | None = None) -> int:
    """Gives the exit status: 1 after a fault, 2 after wrong usage."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if arguments == ["--version"]:
        print("inkplane", version("inkplane"))
        return 0
    if not arguments or (len(arguments) == 1 and not arguments[0].startswith("-") and arguments[0] not in _COMMANDS):
        arguments.insert(0, "paint")
    with warnings.catch_warnings():
        warnings.simplefilter("always", InkplaneWarning)
        warnings.showwarning = lambda message, *_, **__: _say(f"warning: {message}")
        try:
            return app(arguments, prog_name="inkplane", standalone_mode=False) or 0
        except typer.TyperException as error:
            _say(error.format_message())
            return error.exit_code
        except (InkplaneError, OSError, ValueError) as error:
            _say(str(error))
        except MemoryError:
            _say("out of memory")
    return 1


def _say(message: str) -> None:
    print("inkplane:", " ".join(message.splitlines()), file=sys.stderr)
