"""The steps that setting up any platform takes."""

import shutil
import subprocess
import sys

from interpreter import ROOT, Failure, call

CONSTRAINTS = ROOT / "constraints.txt"
# All that program.py needs.
PACKAGES = (
    "backports.zstd",
    "cachetools",
    "fontpkg-noto-sans",
    "llvmlite",
    "numba",
    "numpy",
    "pillow",
    "pyclipper",
    "platformdirs",
    "pyicu-wheels",
    "uharfbuzz",
    "xxhash",
)


def system_packages(*packages, giving):
    """Installs Debian packages if it can, and checks for the program that they give."""
    subprocess.run(["sh", ROOT / ".ci" / "system-packages", *packages], stdout=subprocess.DEVNULL)
    if not shutil.which(giving):
        raise Failure(f"{giving} is not on PATH; Debian has it in {' and '.join(packages)}")


def once(folder, fill, recipe=""):
    """Has `fill` make the folder afresh, unless it was finished before by the same recipe."""
    stamp = folder / ".finished"
    if not (stamp.exists() and stamp.read_text() == recipe):
        print(f"Setting up {folder}", file=sys.stderr)
        if folder.exists():
            shutil.rmtree(folder)
        folder.mkdir(parents=True)
        fill(folder)
        stamp.write_text(recipe)
    return folder


def wheels(folder, version, tags):
    """A folder of the pinned packages, built for another Python version and platform."""
    options = ["--only-binary=:all:", f"--python-version={version}", *(f"--platform={tag}" for tag in tags)]
    pins = [line for line in CONSTRAINTS.read_text().splitlines() if line.partition("==")[0] in PACKAGES]

    def install(target):
        call(sys.executable, "-m", "pip", "install", "-q", "--target", target, "-c", CONSTRAINTS, *options, *PACKAGES)

    return once(folder, install, "\n".join([*options, *PACKAGES, *pins]))
