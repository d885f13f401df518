"""Runs matplotlib's own tests with every call offered to inkplane, and compares each picture with Agg's.

    python benchmarks/agg_suite.py [--keep FOLDER] [--only EXPRESSION] [collections lines marker patches axes]

`--keep` saves those that differ, side by side. This file is also the pytest plugin that does the comparing.
"""

import argparse
import re
import shutil
import sys
import tempfile
import warnings
from collections import Counter
from contextlib import chdir, contextmanager, suppress
from pathlib import Path
from unittest import mock

import matplotlib
import numpy as np
import PIL.Image
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import inkplane.mpl
from inkplane.mpl import costs, hooks

MODULES = "collections", "lines", "marker", "patches", "axes"
# An edge that moved by a third of a pixel changes the mean of 3 by 3 pixels by 28 levels, and a whole pixel by 85.
ANTI_ALIASING = 48


def difference(ours, theirs):
    """The most by which any 3 by 3 pixels differ on average, in levels of premultiplied color."""
    apart = np.subtract(
        *[pixels * np.dstack([pixels[..., 3] / 255] * 3 + [np.ones(pixels.shape[:2])]) for pixels in (ours, theirs)]
    )
    rows = apart[:-2] + apart[1:-1] + apart[2:]
    return np.abs(rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:]).max(initial=0) / 9


@contextmanager
def forced():
    """Inside, no call is too light to be taken."""
    free = {"FEWEST_VERTICES": 0, "FEWEST_MEMBERS": 0, "CALL": -np.inf}
    with mock.patch.multiple(costs, **free):
        inkplane.mpl.enable()
        try:
            yield
        finally:
            inkplane.mpl.disable()


class Comparing:
    def __init__(self, keep):
        self.keep, self.differences, self.calls, self.test = keep, {}, Counter(), None

    def counting(self, name, taker):
        def counted(*arguments, **keywords):
            taken = taker(*arguments, **keywords)
            self.calls[name, taken] += 1
            return taken

        counted.__wrapped__ = taker
        return counted

    def compare(self, figure):
        canvas = FigureCanvasAgg(figure)
        try:
            for _ in range(1 + (figure.get_layout_engine() is not None)):
                canvas.draw()
        except Exception:  # a test of an error
            return
        figure.set_layout_engine("none")
        canvas.draw()
        theirs = np.array(canvas.buffer_rgba())
        with forced():
            canvas.draw()
        ours = np.asarray(canvas.buffer_rgba())
        name = f"{self.test}-{sum(name.startswith(self.test + '-') for name in self.differences)}"
        self.differences[name] = difference(ours, theirs)
        if self.keep and self.differences[name] > ANTI_ALIASING:
            PIL.Image.fromarray(np.hstack([theirs, ours])).save(self.keep / (re.sub(r"\W", "_", name) + ".png"))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item):
        """Its own verdict does not count, since matplotlib's wheels leave out the pictures that it expects."""
        figures, made, self.test = [], Figure.__init__, item.name

        def collecting(figure, *arguments, **keywords):
            made(figure, *arguments, **keywords)
            figures.append(figure)

        with mock.patch.object(Figure, "__init__", collecting), suppress(Exception):
            yield
        with warnings.catch_warnings(action="ignore"):
            for figure in figures:
                self.compare(figure)


def run(modules, only="", keep=None):
    """Gives each picture's difference by its name, and how many calls of each kind were taken and left."""
    plugin = Comparing(keep and Path(keep).absolute())
    takers = {name: plugin.counting(name, taker) for name, taker in hooks.TAKERS.items()}
    chosen = "not (pdf or svg or eps)" + (f" and ({only})" if only else "")
    options = ["-qq", "-p", "no:cacheprovider", "--disable-warnings", "-k", chosen]
    with tempfile.TemporaryDirectory() as folder, chdir(folder), mock.patch.dict(hooks.TAKERS, takers):
        for name in ("conftest", *[f"test_{name}" for name in modules]):  # where they are, they refuse to run
            shutil.copy(Path(matplotlib.__file__).parent / "tests" / f"{name}.py", folder)
        status = pytest.main(options, [plugin])
    return status, plugin.differences, plugin.calls


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("modules", nargs="*", default=MODULES)
    parser.add_argument("--only", default="")
    parser.add_argument("--keep")
    status, differences, calls = run(**vars(parser.parse_args()))
    differing = {name: levels for name, levels in differences.items() if levels > ANTI_ALIASING}
    for name, levels in differing.items():
        print(f"{name}: {levels:.0f} levels")
    for name in hooks.TAKERS:
        print(f"{name}: {calls[name, True]:,} taken, {calls[name, False]:,} left to Agg")
    print(f"{len(differences)} pictures, of which {len(differing)} differ by more than anti-aliasing")
    sys.exit(status or bool(differing))
