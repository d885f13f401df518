"""Exports: sizes beside Xournal++'s, and seconds, the least of three."""

import shutil
import subprocess
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np

import inkplane as ip
from lessons import write_book

DATA = Path(__file__).parents[2] / "shared" / "data"
WITH_PRESSURE = "chore-probability.xopp", "linear-pi-notes.xopp"


def seconds(thing, path, **options):
    times = []
    for _ in range(3):
        path.unlink(missing_ok=True)
        start = time.perf_counter()
        ip.export(thing, path, **options)
        times.append(time.perf_counter() - start)
    return min(times)


def sizes(folder):
    print("| notebook | our PDF, kB | Xournal++'s | ratio |\n| --- | --- | --- | --- |")
    for name in WITH_PRESSURE:
        ip.export(ip.load(source := DATA / "ink" / "xopp" / name), folder / "ours.pdf", pages="all")
        subprocess.run(["xournalpp", source, "-p", folder / "theirs.pdf"], capture_output=True, check=True)
        ours, theirs = ((folder / f"{each}.pdf").stat().st_size for each in ("ours", "theirs"))
        print(f"| {name} | {ours / 1000:.0f} | {theirs / 1000:.0f} | {ours / theirs:.2f} |")


def book(path):
    (document := ip.Document()).add_pdf(path)
    return document


def cases(folder):
    rng, soft, walks, board = np.random.default_rng(0), ip.Picture(), ip.Picture(), ip.Document()
    fading = np.dstack([np.zeros((300, 20, 3)), np.tile(np.linspace(0, 1, 20), (300, 1))])
    soft.strokes(rng.normal(0, 3, (300, 20, 2)).cumsum(1) + rng.random((300, 1, 2)) * 500, color=fading, softness=1)
    points = rng.normal(0, 4, (100_000, 8, 2)).cumsum(1) + rng.random((100_000, 1, 2)) * (1920, 1080)
    walks.strokes(points, width=1.5, color=rng.random((100_000, 4)))
    board.layers[0].strokes(points * (5, 5), width=rng.uniform(1, 3, (100_000, 8)))
    yield "300 soft, fading strokes", soft, ("svg", "pdf"), {}
    yield "100,000 strokes, cut by the region", walks, ("svg", "pdf"), {"region": (0, 0, 1920, 1080)}
    yield "a board of 100,000 with pressure", board, ("pdf", "inkplane"), {}
    for count in (1, 300):
        write_book(path := folder / f"{count}.pdf", count)
        yield f"one page of {count}", book(path), ("pdf",), {"pages": [count // 2]}
    if DATA.is_dir():
        textbook = book(DATA / "pdf" / "GeoTopo-komprimiert.pdf")
        for page in textbook.pages:
            textbook.layers[0].strokes(points[:50] / 4 + page.box[:2])
        yield "a textbook of 117 pages, written on", textbook, ("pdf", "xopp"), {}
        yield "a notebook", ip.load(DATA / "ink" / "xopp" / WITH_PRESSURE[0]), ("pdf", "xopp", "inkplane"), {}
        yield "a painting with erasers", ip.load(DATA / "ink" / "mlt" / "aztec-sketch-v9.mlt"), ("svg", "inkplane"), {}


def times(folder):
    print("| drawing | format | seconds | kB |\n| --- | --- | --- | --- |")
    for name, thing, suffixes, options in cases(folder):
        for suffix in suffixes:
            paged = {"pages": "all"} if suffix == "pdf" and getattr(thing, "pages", None) else {}
            taken = seconds(thing, path := folder / f"out.{suffix}", **paged | options)
            print(f"| {name} | {suffix} | {taken:.3g} | {path.stat().st_size / 1000:,.0f} |")


if __name__ == "__main__":
    warnings.simplefilter("ignore", ip.InkplaneWarning)
    with tempfile.TemporaryDirectory() as name:
        if DATA.is_dir() and shutil.which("xournalpp"):
            sizes(Path(name))
        times(Path(name))
