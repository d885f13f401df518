"""Labels on two threads beside Skia's `drawString` loop in the same font, from strings to pixels in memory."""

import importlib.resources
import itertools
import resource
import time

import numpy as np
import skia

import inkplane as ip
from scenes import HEIGHT, WIDTH
from shapes import ours, skias
from timing import best_ms, print_machine, print_table

SIZE = 12


def labels(count, seed=1):
    rng = np.random.default_rng(seed)
    strings = [f"node {index % 10_000} {value:.2f}" for index, value in enumerate(rng.random(count) * 9)]
    return strings, rng.random((count, 2)) * (WIDTH - 80, HEIGHT)


def race():
    """The strings are made beforehand, for 200 frames, so that none comes again soon."""
    (first, places), frames = labels(2000), itertools.cycle([labels(2000, seed)[0] for seed in range(200)])
    file = importlib.resources.files("fontpkg_noto_sans") / "files" / "NotoSans[wdth,wght].ttf"
    font, paint, pairs = (
        skia.Font(skia.Typeface.MakeFromFile(str(file)), SIZE),
        skia.Paint(AntiAlias=True),
        places.tolist(),
    )
    font.setSubpixel(True)
    still, surface, steps = ip.Picture(), ip.Surface(WIDTH, HEIGHT, renderer="cpu", threads=2), itertools.count()
    still.texts(first, places, size=SIZE)
    pixels = surface.pixels()

    def panned():
        surface.clear("white")
        surface.draw(still, ip.View(np.add((WIDTH / 2, HEIGHT / 2), next(steps) * 0.37 % 20)))
        surface.pixels(pixels)

    contestants = {
        "all changing, through `texts`": ours(lambda p: p.texts(next(frames), places, size=SIZE)),
        "all changing, a `text` each": ours(
            lambda p: [p.text(*each, size=SIZE) for each in zip(next(frames), pairs, strict=True)]
        ),
        "unchanged, under a moving view": panned,
        "Skia": skias(
            lambda c: [c.drawString(s, x, y, font, paint) for s, (x, y) in zip(next(frames), pairs, strict=True)]
        ),
    }
    ms = best_ms(contestants, rounds=8)
    theirs = ms.pop("Skia")
    return [(name, f"{own:.1f}", f"{theirs:.1f}", f"{theirs / own:.1f}") for name, own in ms.items()]


def growth():
    ms = best_ms({count: ours(lambda p, own=labels(count): p.texts(*own, size=SIZE)) for count in (10_000, 100_000)}, 3)  # noqa: B008
    return ms[100_000] / ms[10_000]


def zooming():
    """Each zoom is drawn once on each of five new surfaces, so that nothing is ready for it."""
    (strings, places), picture, zooms = labels(5000), ip.Picture(), np.geomspace(1, 10_000, 60)
    picture.texts(strings, places, size=SIZE)
    seconds, peaks = np.zeros((5, len(zooms))), []
    for row in seconds:
        surface = ip.Surface(WIDTH, HEIGHT, renderer="cpu", threads=2)
        surface.draw(ip.Picture())
        for index, zoom in enumerate(zooms):
            start = time.perf_counter()
            surface.clear("white")
            surface.draw(picture, ip.View(places[0] + (2, -3) if index else (WIDTH / 2, HEIGHT / 2), zoom))
            row[index] = time.perf_counter() - start
            peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
    best = seconds.min(axis=0)
    return best[1:].max() / best[0], peaks[len(zooms) - 1] - peaks[0]


if __name__ == "__main__":
    print_machine()
    print("Zooming into 5,000 labels: at worst {:.1f} times the first view, and {:.0f} MB more.".format(*zooming()))
    print(f"100,000 labels take {growth():.1f} times as long as 10,000.")
    print_table(["2,000 labels", "ms", "Skia, ms", "times as fast"], race())
