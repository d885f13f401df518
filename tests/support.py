"""What tests need from outside the process: sample data, system tools, and other processes."""

import os
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import pytest

import inkplane as ip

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


def python(*arguments, cwd=None, check=True, **environment):
    result = subprocess.run(
        [sys.executable, *map(str, arguments)],
        capture_output=True,
        text=True,
        cwd=cwd,
        timeout=240,
        env=os.environ | {name: str(value) for name, value in environment.items()},
    )
    assert not check or result.returncode == 0, result.stderr
    return result


def load_quietly(path):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ip.InkplaneWarning)
        return ip.load(path)
