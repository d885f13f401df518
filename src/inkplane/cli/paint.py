"""`inkplane [FILE]`: the paint app."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from inkplane.errors import InkplaneError
from inkplane.window.display import checking_display

_ADVICE = "To make a picture of a file instead, use `inkplane render`"


def open_window(file: Path | None, up: str | None = None) -> None:
    """Open the app, or the viewer that suits the file. `up` is a mesh's upward axis."""
    if file and not file.exists() and file.suffix.lower() != ".inkplane":
        raise InkplaneError(f"{file}: no such file or command")
    with checking_display(_ADVICE):
        viewer = file and _viewer_for(file)
        with _hurrying():
            from inkplane.app.start import run
    if viewer:
        from inkplane.cli.demo import demo

        demo(viewer, str(file), up=up)
    elif up:
        raise ValueError("--up is for a mesh")
    else:
        run(file)


@contextmanager
def _hurrying() -> Iterator[None]:
    """Import the app's modules in this block, and its first frame comes about a tenth sooner."""
    gc.disable()  # modules last for ever, so searching them for garbage finds none
    try:
        # Once PySide is there, it reads the source of every module that is imported.
        for module in (
            "inkplane.document.document",
            "inkplane.document.view.viewport",
            "inkplane.cpu.renderer",
            "llvmlite.binding",
        ):
            import_module(module)
        yield
    finally:
        gc.freeze()
        gc.enable()


def _viewer_for(file: Path) -> str | None:
    from inkplane.cli.kinds import is_map, is_mesh

    return "wireframe" if is_mesh(file) else "mode7" if is_map(file) else None
