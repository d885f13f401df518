"""Draws on ARM64 under QEMU and on Windows under Wine, and compares the results with this machine's."""

import argparse
import json
import os
import shutil
import sys
import time
from pathlib import Path

import arm64
import comparing
import windows
from interpreter import ROOT, Failure, native

from inkplane import InkplaneError

PROGRAM = Path(__file__).resolve().with_name("program.py")
FOREIGN = {"arm64": arm64.prepare, "windows": windows.prepare}
RUNS = "first", "second"


def run_twice(python, folder):
    """Gives what is to be said and what is wrong. The first run may compile kernels, and the second may not."""
    cache, seconds, listings, faults = folder / "kernels", [], [], []
    cache.mkdir(parents=True, exist_ok=True)
    for run in RUNS:
        shutil.rmtree(folder / run, ignore_errors=True)
        (folder / run).mkdir()
        start = time.monotonic()
        python.run(PROGRAM, folder / run, cache=cache)
        seconds.append(time.monotonic() - start)
        # A file written again has a new inode. Its time says nothing, since loading a kernel touches it.
        listings.append({(path, path.stat().st_ino) for path in cache.rglob("*") if path.is_file()})
        report = json.loads((folder / run / "report.json").read_text())
        if report["numba"]:
            faults.append(f"the {run} run imported Numba")
    if written := listings[1] - listings[0]:
        faults.append(f"the second run wrote {', '.join(sorted(path.name for path, _ in written))} to the cache")
    what = ", ".join(filter(None, [report["python"], python.emulator, f"FreeType {report['freetype']}"]))
    return [what, f"{seconds[0]:.1f} s, then {seconds[1]:.1f} s"], faults


def compare(folder, expected):
    """Gives what is to be said of the second run, and what is wrong with either."""
    faults = []
    for run in RUNS:
        differences = comparing.picture_differences(folder / run, expected)
        for name, (levels, count, _) in differences.items():
            if levels > comparing.TOLERANCE:
                faults.append(f"{folder / run / name}.png differs in {count:,} pixels, by up to {levels} levels")
        if not comparing.same_document(folder / run, expected):
            faults.append(f"the {run} run's document has other strokes")
    levels, counts, sizes = zip(*differences.values(), strict=True)
    return [f"{sum(counts):,} of {sum(sizes):,} pixels differ, largest difference {max(levels)}"], faults


def check(name, prepare, home):
    """Prints the platform's line, with any faults under it, and gives whether it passed."""
    facts, faults = [], []
    try:
        facts, faults = run_twice(prepare(home / name), home / name)
        more_facts, more_faults = compare(home / name, home / "native" / RUNS[0])
        facts, faults = facts + more_facts, faults + more_faults
    except (Failure, InkplaneError) as error:
        faults.append(str(error))
    print(f"{name:8}{'FAILED' if faults else 'ok':7}{'; '.join(facts)}".rstrip(), *faults, sep="\n    ", flush=True)
    return not faults


def claim(home):
    """Folders in it get deleted and made again, so it must hold nothing of anyone else's."""
    mark = home / ".inkplane-platforms"
    home.mkdir(parents=True, exist_ok=True)
    if not mark.exists() and any(home.iterdir()):
        sys.exit(f"{home} is in use for something else; name a new or empty folder")
    mark.touch()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("platforms", nargs="*", metavar="PLATFORM", help="arm64 or windows; both by default")
    parser.add_argument(
        "--home",
        type=Path,
        default=os.environ.get("INKPLANE_PLATFORMS") or ROOT / ".venv" / "platforms",
        help="where the Pythons, kernels and pictures are kept; by default $INKPLANE_PLATFORMS, or .venv/platforms",
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.platforms) - set(FOREIGN):
        parser.error(f"the platforms are {' and '.join(FOREIGN)}, not {', '.join(sorted(unknown))}")
    home = arguments.home.resolve()
    claim(home)
    os.environ["INKPLANE_CACHE"] = str(home / "native" / "kernels")  # for opening the documents here
    if not check("native", native, home):
        return 1  # there is nothing sound to compare with
    passed = [check(name, FOREIGN[name], home) for name in arguments.platforms or FOREIGN]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
