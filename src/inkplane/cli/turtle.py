"""`inkplane turtle`: run an unchanged turtle program."""

import runpy
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from inkplane.cli.options import Seconds, above_zero, checked_by
from inkplane.errors import InkplaneError, InkplaneWarning
from inkplane.files import faults_named, is_same_file

_SLEEP = time.sleep


def _check_output(path: Path) -> None:
    from inkplane.turtle.saving import SUFFIXES, check_suffix

    check_suffix(path, (*SUFFIXES, ".gif"))


def turtle(
    script: Annotated[Path, typer.Argument(help="A program that imports turtle.")],
    arguments: Annotated[list[str] | None, typer.Argument(help="Its own; put options after --.")] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            help="A .png, .jpg, .svg, .pdf, .eps or .gif, in place of a window.",
            callback=checked_by(_check_output),
        ),
    ] = None,
    seconds: Seconds = None,
    scale: Annotated[float, typer.Option(help="Enlarge the output.", callback=above_zero("scale"))] = 1,
) -> None:
    """Run a turtle program on inkplane, in a window or into a file."""
    import inkplane.turtle
    from inkplane.turtle.drawing.scene import Scene
    from inkplane.turtle.hosts import hosting
    from inkplane.turtle.hosts.film import Film
    from inkplane.turtle.hosts.host import Headless, Host
    from inkplane.turtle.saving import save_scene

    with faults_named(script):
        script.open("rb").close()
    target = output and output.absolute()  # the script may change folder
    if target and (is_same_file(script, target) or not target.parent.is_dir()):
        raise InkplaneError(f"{output}: its folder does not exist, or it is the script itself")
    hosts: list[tuple[Host, Scene]] = []

    def new_host(scene: Scene) -> Host:
        films = target and target.suffix.lower() == ".gif"
        host = Film(scene, seconds, scale) if films else None if target else hosting.window_host(scene, seconds)
        if not (host or target):
            warnings.warn("there is no display; -o writes the drawing to a file", InkplaneWarning, stacklevel=1)
        hosts.append((host or Headless(scene, seconds), scene))
        return hosts[-1][0]

    def sleep(length: float) -> None:
        ours = (
            hosts and not hosts[-1][0].closed and length >= 0 and threading.current_thread() is threading.main_thread()
        )
        (hosts[-1][0].sleep if ours else _SLEEP)(length)

    def with_skipped_time(clock: Callable[[], float]) -> Callable[[], float]:
        return lambda: clock() + sum(host.now for host, _ in hosts if isinstance(host, Headless))

    for name in ("time", "monotonic", "perf_counter"):
        setattr(time, name, with_skipped_time(getattr(time, name)))
    hosting.new_host, time.sleep, sys.modules["turtle"] = new_host, sleep, inkplane.turtle  # type: ignore[assignment]
    sys.argv, sys.path[0] = [str(script), *(arguments or ())], str(script.resolve().parent)
    _run(script, inkplane.turtle.Terminator)
    if target:
        if not hosts:
            raise InkplaneError(f"{script}: the program opened no turtle screen")
        host, scene = next((each for each in reversed(hosts) if each[1].drawing.shown), hosts[-1])
        if isinstance(host, Film):
            host.write(target)
        else:
            save_scene(scene, target, scale)


def _run(script: Path, terminator: type[Exception]) -> None:
    try:
        runpy.run_path(str(script), run_name="__main__")
    except terminator:
        pass
    except SystemExit as exit:
        if exit.code:
            raise
    except Exception as error:
        report = traceback.TracebackException.from_exception(error)
        ours = str(Path(__file__).parents[1]), "<frozen "
        report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(ours)]
        print("".join(report.format()), end="", file=sys.stderr)
        raise typer.Exit(1) from None
