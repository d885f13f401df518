"""What tests need from outside the process: sample data, system tools, and other processes."""

import gc
import os
import random
import re
import shutil
import subprocess
import sys
import tracemalloc
import warnings
from pathlib import Path

import pytest

import inkplane as ip
from inkplane.picture.picture import builder_of

ROOT = Path(__file__).parent.parent
DATA = ROOT.parent / "shared" / "data"

RENDERERS = ["cpu", *(pytest.param(name, marks=pytest.mark.gpu) for name in ("gpu", "tiny_gpu"))]
too_big_for_a_tiny_gpu = pytest.mark.parametrize("renderer", RENDERERS[:2], indirect=True)


def sample(name):
    if not DATA.is_dir():
        pytest.skip("the sample files (../shared/data) are not beside this checkout")
    if not (DATA / name).exists():
        missing(f"{name} is not among the sample files")
    return DATA / name


def missing(reason):
    """Skip, except in CI, where nothing may be missing."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def need_tool(command, package):
    if not shutil.which(command):
        missing(f"needs {command}, from the Debian package {package}")


def python(*arguments, cwd=None, check=True, seconds=240, **environment):
    result = subprocess.run(
        [sys.executable, *map(str, arguments)],
        capture_output=True,
        text=True,
        cwd=cwd,
        timeout=seconds,
        env=os.environ | {name: str(value) for name, value in environment.items()},
    )
    assert not check or result.returncode == 0, result.stderr
    return result


def items_of(picture):
    with builder_of(picture).reading() as contents:
        return contents.items


def load_quietly(path):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ip.InkplaneWarning)
        return ip.load(path)


def assert_no_garbage(frame, most_bytes=64 * 1024):
    """A frame's own garbage shows in every run of ten. tracemalloc also counts, now and then, other threads' memory."""
    frame(), frame(), frame()
    runs = []
    while len(runs) < 3 and not any(cycles == 0 and peak < most_bytes for cycles, peak in runs):
        runs.append(garbage_of(frame))
    cycles, peak = runs[-1]
    assert cycles == 0 and peak < most_bytes, f"objects in cycles and peak bytes: {runs}"


def garbage_of(frame):
    gc.collect()
    gc.disable()
    tracemalloc.start()
    try:
        frame(), frame()  # a collection empties Python's free lists, and some 20 kB of those fill again
        before = tracemalloc.get_traced_memory()[0]
        tracemalloc.reset_peak()
        for _ in range(10):
            frame()
        peak = tracemalloc.get_traced_memory()[1] - before
        return gc.collect(), peak
    finally:
        tracemalloc.stop()
        gc.enable()


def mutations(data, count, seed=0):
    """Copies that are cut short, have bytes changed, or have a number replaced by an awkward one."""
    rng, numbers = random.Random(seed), list(re.finditer(rb"\d+", data))
    for _ in range(count):
        at, way = rng.randrange(len(data)), rng.randrange(4)
        if way < 2 and numbers:
            start, end = rng.choice(numbers).span()
            yield data[:start] + rng.choice([b"0", b"-1", b"99999999999", b"1e400", b"nan", b"", b"7"]) + data[end:]
        else:
            yield data[:at] if way == 2 else data[:at] + rng.randbytes(2) + data[at + 2 :]
