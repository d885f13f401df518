"""Whole matplotlib figures, `canvas.draw()` at 1920 by 1080: Agg alone, and after `inkplane.mpl.enable()`.

Names on the command line pick figures.
"""

import sys
from statistics import geometric_mean

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure

import inkplane.mpl
from timing import best_ms, print_machine, print_table


def scatter(ax, rng, count=1_000_000, **style):
    x, y = rng.normal(size=(2, count))
    ax.scatter(x, y, c=rng.random(count), s=rng.uniform(2, 40, count), alpha=0.5, **style)


def line_collection(ax, rng, count=50_000, **style):
    walks = rng.random((count, 1, 2)) + rng.normal(0, 0.003, (count, 40, 2)).cumsum(axis=1)
    ax.add_collection(LineCollection(walks, array=rng.random(count), **{"linewidths": 1, "alpha": 0.6} | style))


def noisy_plot(ax, rng, count=2_000_000, **style):
    time = np.linspace(0, 20, count)
    ax.plot(time, np.sin(time) + rng.normal(0, 0.3, count), **style)


def walk(ax, rng, count=1_000_000):
    ax.plot(*rng.normal(size=(2, count)).cumsum(axis=1))


def triangles(ax, rng, count=100_000, **style):
    corners = rng.random((count, 1, 2)) + rng.normal(0, 0.006, (count, 3, 2))
    ax.add_collection(PolyCollection(corners, array=rng.random(count), alpha=0.7, **style))


def quiver(ax, rng, side=250):
    x, y = np.mgrid[0 : 6 : side * 1j, 0 : 6 : side * 1j]
    ax.quiver(x, y, np.sin(y), np.cos(x), np.hypot(x, y))


def pcolormesh(ax, rng, side=1000, bend=0, **style):
    x, y = np.meshgrid(*[np.linspace(1, 7, side + 1) ** 1.3] * 2)
    ax.pcolormesh(x + bend * np.sin(y), y, np.sin(x * y / 4)[1:, 1:] + rng.normal(0, 0.1, (side, side)), **style)


def small(ax, rng):
    ax.plot(rng.normal(size=(200, 3)).cumsum(axis=0), marker=".", label=list("abc"))
    ax.scatter(*rng.uniform(0, 20, (2, 300)), c=rng.random(300))
    ax.bar(range(0, 200, 10), rng.random(20), width=8)
    ax.legend(loc="upper left")


HEADLINE = {
    "scatter": scatter,
    "LineCollection": line_collection,
    "noisy plot": noisy_plot,
    "walk": walk,
    "PolyCollection": triangles,
    "quiver": quiver,
    "pcolormesh": pcolormesh,
}
OTHERS = {
    "small": small,
    "markers": lambda ax, rng: ax.plot(*rng.normal(size=(2, 1_000_000)), "o", alpha=0.3),
    "small markers": lambda ax, rng: ax.plot(*rng.random((2, 300_000)), ".", markersize=3),
    "square scatter": lambda ax, rng: scatter(ax, rng, 200_000, marker="s"),
    "star scatter": lambda ax, rng: scatter(ax, rng, 100_000, marker="*", edgecolors="black"),
    "short scatter": lambda ax, rng: scatter(ax, rng, 4000),
    "wide lines": lambda ax, rng: line_collection(ax, rng, 10_000, linewidths=5),
    "dashed lines": lambda ax, rng: line_collection(ax, rng, 10_000, linestyles="dashed"),
    "dashed plot": lambda ax, rng: noisy_plot(ax, rng, 100_000, linestyle="--"),
    "short plot": lambda ax, rng: noisy_plot(ax, rng, 20_000),
    "smooth plot": lambda ax, rng: ax.plot(np.sin(np.linspace(0, 50, 2_000_000))),
    "fill_between": lambda ax, rng: ax.fill_between(np.arange(200_000), rng.normal(size=200_000)),
    "edged triangles": lambda ax, rng: triangles(ax, rng, edgecolors="black"),
    "bent mesh": lambda ax, rng: pcolormesh(ax, rng, 600, bend=1, antialiased=True),
}


def canvas_of(plot, size=(19.2, 10.8), **options):
    figure = Figure(size, dpi=100)
    plot(figure.subplots(), np.random.default_rng(1), **options)
    return FigureCanvasAgg(figure)


def race(name, plot):
    canvases = canvas_of(plot), canvas_of(plot)

    def draw(switch, canvas):
        switch()
        canvas.draw()

    contestants = {
        "Agg": lambda: draw(inkplane.mpl.disable, canvases[0]),
        "ours": lambda: draw(inkplane.mpl.enable, canvases[1]),
    }
    ms = best_ms(contestants, rounds=20 if plot is small else 2, turn_seconds=0.3)
    theirs, ours = (np.asarray(canvas.buffer_rgba()).astype(int) for canvas in canvases)
    row = name, f"{ms['Agg']:,.0f}", f"{ms['ours']:,.0f}", f"{ms['Agg'] / ms['ours']:.2f}"
    return *row, f"{np.abs(ours - theirs)[..., :3].mean():.2f}"


if __name__ == "__main__":
    print_machine()
    for figures in (HEADLINE, OTHERS):
        rows = [race(name, plot) for name, plot in figures.items() if name in (sys.argv[1:] or figures)]
        print_table(["figure", "Agg, ms", "inkplane, ms", "times as fast", "mean difference, of 255"], rows)
        if figures is HEADLINE and rows:
            print(f"\nGeometric mean: {geometric_mean(float(row[3]) for row in rows):.1f}")
