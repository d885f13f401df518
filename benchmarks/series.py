"""A time series of ten million samples in a `Picture`, beside the same line in matplotlib's Agg with no axes.

Each of our frames has a new zoom, an octave from the last, so that nothing is kept but the stroke's tree.
"""

from itertools import cycle

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

import inkplane as ip
from timing import best_ms, print_machine, print_table

WIDTH, HEIGHT, COUNT = 1920, 1080, 10_000_000


def race(name, samples, width):
    points = np.c_[np.linspace(0, WIDTH, COUNT), HEIGHT * (samples - samples.min()) / np.ptp(samples)]
    picture, surface, agg = ip.Picture(), ip.Surface(WIDTH, HEIGHT, renderer="cpu"), RendererAgg(WIDTH, HEIGHT, 72)
    path, pen, out, zooms = Path(points), agg.new_gc(), surface.pixels(), cycle([1, 1.001])
    pen.set_linewidth(width)

    def frame(center=(WIDTH / 2, HEIGHT / 2), zoom=1):
        surface.clear("white")
        surface.draw(picture, ip.View(center, zoom * next(zooms)))
        surface.pixels(out)

    def rebuilt():
        picture.clear()
        picture.stroke(points, width=width, units="screen")
        frame()

    contestants = {
        "rebuilt": rebuilt,
        "whole": frame,
        "zoomed": lambda: frame(points[COUNT // 2], 1000),
        "Agg": lambda: (agg.clear(), agg.draw_path(pen, path, Affine2D())),
    }
    ms = best_ms(contestants, rounds=3)
    return name, f"{ms['Agg']:.0f}", *[f"{ms[own]:.1f} ({ms['Agg'] / ms[own]:.1f})" for own in list(ms)[:3]]


if __name__ == "__main__":
    print_machine()
    noise = np.random.default_rng(0).normal(size=COUNT)
    kinds = {"noise": (noise, 1.5), "walk": (noise.cumsum(), 1.5), "walk, half a pixel wide": (noise.cumsum(), 0.5)}
    header = ["series", "Agg, ms", "added and drawn, ms (times as fast)", "drawn", "zoomed 1,000 times"]
    print_table(header, [race(name, *kind) for name, kind in kinds.items()])
