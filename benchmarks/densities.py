"""`ip.Density` beside datashader on pandas, and `Picture.pick`: `python densities.py [--billion]`.

Each side goes from its columns to a shaded picture in memory, once it has compiled. Times are the best of three.
"""

import argparse
import math
import resource
import statistics
import time
import tracemalloc

import numpy as np

import inkplane as ip

SIZE, COUNT = (1200, 600), 50_000_000


def best(*runs):
    times = [math.inf] * len(runs)
    for _ in range(3):
        for side, run in enumerate(runs):
            start = time.perf_counter()
            run()
            times[side] = min(times[side], time.perf_counter() - start)
    return times


def race(name, frame, view, cloud=None, **options):
    import datashader
    from datashader.transfer_functions import shade

    (left, top), (right, bottom) = view.to_canvas([(0, 0), SIZE], SIZE)
    canvas = datashader.Canvas(*SIZE, x_range=(left, right), y_range=(top, bottom))
    reduction = datashader.count_cat("kind") if "categories" in options else datashader.count()
    glyph, views = canvas.line if options.get("lines") else canvas.points, iter(range(9))

    def ours():  # a view that is a little different each time, since the last picture is kept
        moved = ip.View(view.center, view.zoom * (1 + 1e-9 * next(views)))
        ip.render(cloud or ip.Density(frame.x, frame.y, **options), SIZE, view=moved)

    theirs, own = best(lambda: shade(glyph(frame, "x", "y", reduction)), ours)
    tracemalloc.start()
    ours()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(f"| {name} | {own * 1e3:.0f} | {theirs * 1e3:.0f} | {theirs / own:.1f} | {peak / 1e6:.0f} |", flush=True)


def beside_datashader():
    import pandas

    rng = np.random.default_rng(0)
    kinds = pandas.Categorical.from_codes(rng.integers(5, size=COUNT, dtype=np.int8), list("abcde"))
    frame = pandas.DataFrame({"x": rng.normal(0, 2, COUNT), "y": rng.normal(size=COUNT), "kind": kinds}, copy=False)
    print("| 50 million | inkplane, ms | datashader, ms | Times as fast | Peak MB |")
    view = ip.View((0, 0), 55)
    race("points", frame, view)
    race("by category", frame, view, categories=frame.kind)
    cloud = ip.Density(frame.x, frame.y)
    for zoom in (20, 100, 1000):
        race(f"zoomed {zoom} times into the densest part", frame, ip.View((0.1, 0.1), 55 * zoom), cloud)
    del cloud
    frame["x"], frame["y"] = frame.x.cumsum(), frame.y.cumsum()
    race("lines: a walk", frame, ip.View.fit(ip.Density(frame.x, frame.y).bounds, SIZE), lines=True)
    frame["x"], frame["y"] = np.linspace(-10, 10, COUNT), rng.normal(0, 0.3, COUNT)
    race("lines: a noisy series", frame, view, lines=True)


def picking():
    rng = np.random.default_rng(0)
    places, star = rng.random((1_000_000, 2)) * SIZE, ip.Path("M0-12L7 10L-11-4L11-4L-7 10Z")
    kinds = {
        "discs": lambda picture: picture.discs(places, radius=1),
        "lines": lambda picture: picture.lines(places, places + rng.normal(0, 30, places.shape)),
        "markers": lambda picture: picture.shapes(star, places, scale=0.2, units="screen"),
        "sprites": lambda picture: picture.sprites(ip.Image(np.ones((4, 4))), places),
        "rounded boxes": lambda picture: picture.rects(np.c_[places, places + 4], radius=1),
    }
    print("| A million | First pick, ms | Later, median and slowest of 300, ms |")
    for name, add in kinds.items():
        add(picture := ip.Picture())
        times = []
        for place in rng.random((301, 2)) * SIZE:
            start = time.perf_counter()
            picture.pick(place, SIZE)
            times.append((time.perf_counter() - start) * 1e3)
        print(f"| {name} | {times[0]:.0f} | {statistics.median(times[1:]):.2f}, {max(times[1:]):.2f} |")


def a_billion():
    import dask.array
    from distributed import Client

    def peak():
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024

    with Client(n_workers=2, threads_per_worker=1, dashboard_address=None) as client:
        x, y = (dask.array.random.default_rng(seed).normal(size=10**9, chunks=5 * 10**6) for seed in (0, 1))
        start = time.perf_counter()
        total = ip.Density(x, y).counts(SIZE, ip.View((0, 0), 30)).sum()
        peaks = [peak(), *client.run(peak).values()]
        print(f"{total:,} points in {time.perf_counter() - start:.0f} s; the processes peaked at {peaks} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--billion", action="store_true")
    if parser.parse_args().billion:
        a_billion()
    else:
        picking()
        beside_datashader()
