"""inkplane.mpl in other processes: as a backend, in windows, on the oldest matplotlib, and on matplotlib's tests."""

import sys
from pathlib import Path

import pytest

from support import missing, python

ROOT = Path(__file__).parents[1]
OLDEST = Path(sys.prefix) / "oldest-matplotlib"  # `make test` puts it there
HEAVY = """
import matplotlib.pyplot as plt, numpy as np
from inkplane.mpl import overlay
plt.scatter(*np.random.rand(2, 9000), c=range(9000))
"""


def test_the_backend_needs_no_line_of_code(tmp_path):
    code = HEAVY + "plt.savefig('a.png'); print(len(overlay._spare))"
    assert python("-c", code, cwd=tmp_path, MPLBACKEND="inkplane").stdout.split() == ["1"]


@pytest.mark.parametrize("backend", ["qtagg", "tkagg"])
def test_windows_use_it(backend, screen):
    if backend == "tkagg":
        pytest.importorskip("tkinter")
    code = f"import inkplane.mpl; inkplane.mpl.enable(){HEAVY}plt.pause(0.3); print(len(overlay._spare))"
    assert python("-c", code, **screen | {"MPLBACKEND": backend}).stdout.split() == ["1"]


def test_without_matplotlib_the_error_names_the_extra():
    code = "import sys, inkplane.mpl; sys.modules['matplotlib'] = None; inkplane.mpl.enable()"
    assert "inkplane[mpl]" in python("-c", code, check=False).stderr.splitlines()[-1]


def test_the_oldest_matplotlib():
    if not OLDEST.exists():
        missing("the oldest matplotlib, which `make test` installs")
    assert python("-c", "import matplotlib as m; print(m.__version__)", PYTHONPATH=str(OLDEST)).stdout == "3.9.0\n"
    python(
        "-m",
        "pytest",
        "-qx",
        "-Wignore",
        "-p",
        "no:cacheprovider",
        "tests/test_mpl.py",
        cwd=ROOT,
        PYTHONPATH=str(OLDEST),
    )


def test_some_of_matplotlibs_own_tests():
    only = "EventCollection__set or cap_and_joinstyle or scatter_marker or step_markers or patch_alpha or dash_offset"
    report = python(ROOT / "benchmarks/agg_suite.py", "--only", only).stdout
    assert int(report.splitlines()[-1].split()[0]) >= 15
    assert "draw_path_collection: 0 taken" not in report
