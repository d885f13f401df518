"""Every public name with its signature, and every flag. As a script it rewrites tests/data/public-api.txt."""

import importlib
import inspect
import pkgutil
from pathlib import Path

import typer

import inkplane
from inkplane.cli.commands import app
from inkplane.document.layer import Layer
from inkplane.items.strokes import Strokes
from inkplane.window.frame import Frame, Mouse

RECORD = Path(__file__).parent / "data" / "public-api.txt"


def _signature(function):
    parameters = [each.replace(annotation=each.empty) for each in inspect.signature(function).parameters.values()]
    return inspect.Signature([each for each in parameters if each.name != "self"])


def _lines_of(name, thing):
    if not inspect.isclass(thing):
        yield f"{name}{_signature(thing)}"
        return
    built_in = issubclass(thing, BaseException) or getattr(thing, "_is_protocol", False)
    yield name if built_in else f"{name}{_signature(thing)}"
    ours = [base for base in thing.__mro__ if base.__module__.startswith("inkplane")]
    for member in sorted({key for base in ours for key in (*vars(base), *inspect.get_annotations(base))}):
        if not member.startswith("_"):
            value = getattr(thing, member, None)
            yield f"{name}.{member}{_signature(value) if inspect.isroutine(value) else ''}"


def public_lines():
    names = [module.name for module in pkgutil.iter_modules(inkplane.__path__, "inkplane.") if "__" not in module.name]
    described = set()
    for module in map(importlib.import_module, ["inkplane", *names]):
        for name in getattr(module, "__all__", ()):
            thing, label = getattr(module, name), f"{module.__name__}.{name}"
            yield from [label] if thing in described else _lines_of(label, thing)
            described.add(thing)
    for reached in (Layer, Strokes, Frame, Mouse):  # programs get these, and never make them
        yield from list(_lines_of(reached.__name__, reached))[1:]
    for name, command in typer.main.get_command(app).commands.items():
        yield from (f"inkplane {name} {' '.join(option.opts)}" for option in command.params)


def flag_defaults():
    """For each command, its arguments in order and its options, with their defaults."""
    return {
        name: {option.opts[0]: "required" if option.required else repr(option.default) for option in command.params}
        for name, command in typer.main.get_command(app).commands.items()
    }


if __name__ == "__main__":
    RECORD.write_text("".join(f"{line}\n" for line in public_lines()))
