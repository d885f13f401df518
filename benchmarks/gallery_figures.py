"""Twenty kinds of figure from the galleries of matplotlib, seaborn and GeoPandas, made heavy. Each is a whole
`savefig`.

The share is that of Agg's own time which goes to its drawing calls and to images, and not to Python or the PNG.
"""

import cProfile
import io
import pstats
import statistics
import sys

import geopandas
import numpy as np
import seaborn
import shapely
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.figure import Figure

import inkplane.mpl
from everyday_figures import race


def field(side):
    x, y = np.meshgrid(*[np.linspace(-3, 3, side)] * 2)
    return x, y, np.sin(3 * x + y**2) * np.cos(2 * y) + 0.3 * np.sin(11 * x * y)


def other_axes(ax, projection):
    figure = ax.figure
    ax.remove()
    return figure.add_subplot(projection=projection)


def colored_line(ax, rng):
    points = rng.normal(size=(200_001, 2)).cumsum(0)
    ax.add_collection(LineCollection(np.stack([points[:-1], points[1:]], 1), array=np.arange(200_000)))
    ax.autoscale()


def ellipses(ax, rng):
    sides, places = rng.uniform(0.002, 0.02, (2, 40_000)), rng.random((40_000, 2))
    placed = {"units": "x", "offsets": places, "offset_transform": ax.transData}
    ax.add_collection(EllipseCollection(*sides, rng.uniform(0, 180, 40_000), array=places.sum(1), **placed))


def regions(rng, count):
    cells = shapely.get_parts(shapely.voronoi_polygons(shapely.multipoints(rng.random((count, 2)))))
    cells = shapely.segmentize(shapely.clip_by_rect(cells, 0, 0, 1, 1), 0.001)
    return geopandas.GeoDataFrame({"value": rng.random(count)}, geometry=cells)


def roads(ax, rng):
    lines = rng.random((40_000, 1, 2)) + rng.normal(0, 0.002, (40_000, 20, 2)).cumsum(1)
    geopandas.GeoSeries(shapely.linestrings(lines)).plot(ax=ax, linewidth=0.4, color="k")


def pairs(rng, count):
    return dict(zip("xy", rng.normal(size=(2, count)), strict=True))


FIGURES = {
    "bubbles": lambda ax, rng: ax.scatter(
        *rng.random((2, 80_000)), rng.uniform(1, 60, 80_000), rng.random(80_000), alpha=0.5
    ),
    "stackplot": lambda ax, rng: ax.stackplot(np.arange(40_000), rng.random((5, 40_000))),
    "eventplot": lambda ax, rng: ax.eventplot(rng.gamma(4, size=(60, 2000))),
    "stem": lambda ax, rng: ax.stem(rng.normal(size=30_000)),
    "steps": lambda ax, rng: ax.step(np.arange(5000), rng.poisson(9, (5000, 12)) + 25 * np.arange(12)),
    "contour lines": lambda ax, rng: ax.contour(*field(600), 40),
    "tricontourf": lambda ax, rng: ax.tricontourf(*rng.random((3, 40_000)), 12),
    "triplot": lambda ax, rng: ax.triplot(*rng.random((2, 60_000)), lw=0.3),
    "quiver": lambda ax, rng: ax.quiver(*field(170)[:2], *np.gradient(field(170)[2])),
    "polar mesh": lambda ax, rng: other_axes(ax, "polar").pcolormesh(field(500)[0], field(500)[1] + 3, field(500)[2]),
    "specgram": lambda ax, rng: ax.specgram(rng.normal(size=3_000_000), NFFT=2048, noverlap=512),
    "surface": lambda ax, rng: other_axes(ax, "3d").plot_surface(*field(200), rstride=1, cstride=1, cmap="viridis"),
    "colored line": colored_line,
    "ellipses": ellipses,
    "seaborn scatter": lambda ax, rng: seaborn.scatterplot(**pairs(rng, 300_000), s=12, ax=ax),
    "seaborn hues": lambda ax, rng: seaborn.scatterplot(
        **pairs(rng, 100_000), hue=rng.integers(4, size=100_000), legend=False, ax=ax
    ),
    "seaborn heatmap": lambda ax, rng: seaborn.heatmap(rng.random((700, 700)), ax=ax),
    "seaborn strips": lambda ax, rng: seaborn.stripplot(
        x=rng.integers(5, size=200_000), y=rng.normal(size=200_000), alpha=0.1, ax=ax
    ),
    "choropleth": lambda ax, rng: regions(rng, 15_000).plot("value", edgecolor="w", linewidth=0.2, ax=ax),
    "roads": roads,
}


def share_of_drawing(plot):
    inkplane.mpl.disable()
    plot((figure := Figure((10, 6), dpi=150)).subplots(), np.random.default_rng(1))
    (profile := cProfile.Profile()).runcall(figure.savefig, io.BytesIO(), format="png")
    stats = pstats.Stats(profile)
    drawing = sum(times[3] for key, times in stats.stats.items() if key[2] == "_make_image" or "_agg.draw_" in key[2])
    # The profile does not see native calls that are bound to a renderer, so their time is their caller's own.
    drawing += sum(times[2] for key, times in stats.stats.items() if key[2] == "draw" and "matplotlib" in key[0])
    return drawing / stats.total_tt


if __name__ == "__main__":
    ratios, drawn = [], []
    print("| Figure | Times as fast | Levels apart | Agg's share |")
    for name in sys.argv[1:] or FIGURES:
        (ratio, difference), share = race(FIGURES[name]), share_of_drawing(FIGURES[name])
        ratios.append(ratio)
        drawn += [ratio] * (share > 0.5)
        print(f"| {name} | {ratio:.1f} | {difference:.2f} | {share:.0%} |", flush=True)
    print(f"median {statistics.median(ratios):.1f}, worst {min(ratios):.1f}")
    print(f"geometric mean of the {len(drawn)} that are mostly drawing: {statistics.geometric_mean(drawn):.1f}")
