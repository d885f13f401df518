"""The command line: its commands, and how it reports trouble."""

import sys
import warnings
from collections.abc import Sequence
from pathlib import Path

from inkplane.cli.paint import open_window
from inkplane.errors import InkplaneError, InkplaneWarning, printable

_COMMANDS = "paint", "render", "info", "demo", "turtle", "launcher"


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line, and give the exit status: 1 after a fault, 2 after wrong usage."""
    with warnings.catch_warnings():
        warnings.simplefilter("always", InkplaneWarning)
        warnings.showwarning = lambda message, *_, **__: _say(f"warning: {message}")
        try:
            return _run(list(sys.argv[1:] if arguments is None else arguments))
        except (InkplaneError, OSError, ValueError) as error:
            _say(str(error))
        except MemoryError:
            _say("out of memory")
    return 1


def _run(arguments: list[str]) -> int:
    if arguments == ["--version"]:
        from importlib.metadata import version

        print("inkplane", version("inkplane"))
        return 0
    if not arguments or (len(arguments) == 1 and not arguments[0].startswith("-") and arguments[0] not in _COMMANDS):
        open_window(Path(arguments[0]) if arguments else None)  # sooner than Typer could be imported
        return 0
    if arguments[0] not in _COMMANDS and any(each.startswith("--up") for each in arguments):
        arguments.insert(0, "paint")
    from typer import TyperException

    from inkplane.cli.commands import app

    try:
        return app(arguments, prog_name="inkplane", standalone_mode=False) or 0
    except TyperException as error:
        _say(error.format_message())
        return error.exit_code


def _say(message: str) -> None:
    print("inkplane:", printable(" ".join(message.splitlines())), file=sys.stderr)
