"""The wheel, used from elsewhere, with nothing compiled and no Numba."""

import os
import zipfile

import numpy as np
from PIL import Image

from foreign import milton
from front_ends import PROGRAMS
from inkplane.jit import build, store
from inkplane.jit.machine import chosen_level, levels
from support import ROOT, python

ON_EVERY_FRONT_END = """
import sys
sys.modules["numba"] = None  # importing it fails
import front_ends, inkplane
from inkplane.cli.main import main
from inkplane.jit import build, loader

assert inkplane.__file__.startswith(sys.argv[1])
front_ends.draw_all(sys.argv[2])
assert main(["render", "a.mlt", "-o", "a.png"]) == 0
for function in build.all_kernels():
    loader.address_of(function)
"""


def pixels_of(file):
    with Image.open(file) as image:
        return np.asarray(image).astype(int)


def test_the_wheel_runs_every_front_end_at_every_level_from_stored_code(tmp_path):
    # In CI the build has only what it declares.
    isolation = [] if os.environ.get("CI") else ["--no-isolation"]
    python("-m", "build", "--wheel", *isolation, "--outdir", tmp_path, ROOT, seconds=900)
    site, cache = tmp_path / "site", tmp_path / "cache"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    sources = [file for file in (ROOT / "src").rglob("*.*") if not {"__pycache__", "built"} & set(file.parts)]
    assert [file for file in sources if not (site / file.relative_to(ROOT / "src")).exists()] == []
    assert {file.name for file in (site / "inkplane" / "jit" / "built").iterdir()} == {
        store.name_of(function, level).file for function in build.all_kernels() for level in levels()
    }

    (tmp_path / "a.mlt").write_bytes(milton(9))
    usable = list(levels())[list(levels()).index(chosen_level()) :]
    for level in usable:
        (tmp_path / level).mkdir()
        settings = {"INKPLANE_CACHE": cache, "INKPLANE_CPU": level, "QT_QPA_PLATFORM": "offscreen"}
        path = os.pathsep.join([str(site), str(ROOT / "tests")])
        python("-c", ON_EVERY_FRONT_END, site, level, cwd=tmp_path, PYTHONPATH=path, **settings)
        assert not cache.exists()
        assert (pixels_of(tmp_path / "a.png") == (255, 0, 0, 255)).all(axis=-1).any()
        for name in [f"{program.__name__}.png" for program in PROGRAMS]:
            assert np.abs(pixels_of(tmp_path / level / name) - pixels_of(tmp_path / usable[0] / name)).max() <= 1
