"""Compiles every kernel ahead of time, on all cores: `python -m inkplane.jit.build`.

Only what is missing or stale is compiled.
"""

import argparse
import multiprocessing
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from importlib import import_module
from pathlib import Path
from typing import Any

from inkplane.jit import store
from inkplane.jit.compiler import compile_kernel
from inkplane.jit.fingerprint import functions_reached
from inkplane.jit.kernels import Callback, Kernel
from inkplane.jit.machine import chosen_level, core_count, levels
from inkplane.progress import progress_bar

_PACKAGE = Path(__file__).parents[1]
_DECORATED = re.compile(r"^@(kernel|Callback)$", re.MULTILINE)
_MOST_COMPILERS = 16  # each takes some 300 MB, and the largest kernel sets the time long before this


def all_kernels() -> list[Callable[..., Any]]:
    """The function of every kernel and callback. Only modules that have one are imported, so Qt need not be there."""
    sources = [path for path in sorted(_PACKAGE.rglob("*.py")) if _DECORATED.search(path.read_text("utf-8"))]
    modules = [import_module(".".join(path.relative_to(_PACKAGE.parent).with_suffix("").parts)) for path in sources]
    marks = [value for module in modules for value in vars(module).values() if isinstance(value, Kernel | Callback)]
    return list(dict.fromkeys(mark.function for mark in marks))


def build(folder: Path, wanted_levels: list[str], packages: Sequence[str] = ()) -> None:
    """Afterwards `folder` holds the present code of every kernel at these levels, and no older code for them.

    If any `packages` of ours are named, only their kernels are compiled.
    """
    largest_first = sorted(all_kernels(), key=lambda function: -len(functions_reached(function)))
    wanted = [[store.name_of(function, level) for level in wanted_levels] for function in largest_first]
    missing = [[name for name in names if not _reuse(folder, name)] for names in wanted]
    prefixes = tuple(f"inkplane.{package}." for package in packages) or ""
    if jobs := [names for names in missing if names and names[0].kernel.startswith(prefixes)]:
        _compile_into(folder, jobs)
    files, suffixes = {name.file for names in wanted for name in names}, {name.suffix for name in wanted[0]}
    for path in folder.glob("inkplane.*"):
        if path.suffix in suffixes and path.name not in files:
            path.unlink()


def _reuse(folder: Path, name: store.Name) -> bool:
    """Is its code in the folder, if need be by a copy from where it is kept?"""
    if store.read(folder, name):
        return True
    if code := store.find(name):
        store.write(folder, name, code)
    return bool(code)


def _compile_into(folder: Path, jobs: list[list[store.Name]]) -> None:
    """The kernels of one room share helpers, which a compiler remembers. So each room goes to one compiler."""
    rooms = defaultdict[str, list[list[store.Name]]](list)
    for names in jobs:
        rooms[names[0].kernel.rsplit(".", 2)[0]].append(names)
    pool = ProcessPoolExecutor(min(core_count(), len(rooms), _MOST_COMPILERS), multiprocessing.get_context("spawn"))
    try:
        with progress_bar(f"Compiling kernels ({len(jobs)})") as show:
            done = 0
            for room in as_completed([pool.submit(_compile_room, folder, room) for room in rooms.values()]):
                done += room.result()
                show(done / len(jobs))
    finally:
        pool.shutdown(cancel_futures=True)


def _compile_room(folder: Path, jobs: list[list[store.Name]]) -> int:
    for names in jobs:
        for name, code in zip(names, compile_kernel(names), strict=True):
            store.write(folder, name, code)
    return len(jobs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--into", type=Path, default=store.BUILT, help="by default, the package's own folder")
    parser.add_argument("--all-levels", action="store_true", help="for every processor of this architecture")
    parser.add_argument("packages", nargs="*", help="such as cpu; by default, all")
    arguments = parser.parse_args()
    build(arguments.into, list(levels()) if arguments.all_levels else [chosen_level()], arguments.packages)


if __name__ == "__main__":
    main()
