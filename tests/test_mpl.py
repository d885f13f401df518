"""Matplotlib with inkplane enabled. Expected pixels are Agg's. test_mpl_elsewhere.py runs this on the oldest too."""

import gc
import io
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor

import matplotlib
import numpy as np
import PIL.Image
import pytest
from matplotlib import patheffects
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.patches import Circle, PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

import figures
import inkplane.mpl
from agg_suite import ANTI_ALIASING, difference, forced
from inkplane.mpl import hooks, overlay, paths
from reference import assert_close

pytestmark = pytest.mark.kernels
SMALL = 4, 3


@pytest.fixture(autouse=True)
def blends(monkeypatch):
    """Lists the calls that inkplane drew, and leaves it disabled."""
    seen = []

    def watching(name, taker):
        def watched(*arguments, **keywords):
            taken = taker(*arguments, **keywords)
            seen.extend([name] * taken)
            return taken

        watched.__wrapped__ = taker
        return watched

    for name, taker in dict(hooks.TAKERS).items():
        monkeypatch.setitem(hooks.TAKERS, name, watching(name, taker))
    yield seen
    inkplane.mpl.disable()


def pixels(canvas):
    canvas.draw()
    return np.array(canvas.buffer_rgba())


def bare(plot):
    def draw(ax, rng):
        ax.set(xlim=(0, 1), ylim=(0, 1), xticks=[], yticks=[], frame_on=False)
        plot(ax, rng)

    return figures.canvas_of(draw, SMALL)


def both(plot):
    canvas = bare(plot)
    theirs = pixels(canvas)
    with forced():
        return pixels(canvas), theirs


def walks(rng, count=12, length=12):
    return rng.random((count, 1, 2)) + rng.normal(0, 0.06, (count, length, 2)).cumsum(axis=1)


def lines(**style):
    return lambda ax, rng: ax.add_collection(LineCollection(walks(rng), **style), autolim=False)


def dots(**style):
    return lambda ax, rng: ax.scatter(*rng.random((2, 60)), c=rng.random(60), s=rng.uniform(0, 300, 60), **style)


def mesh(bend=0, flip=1, **style):
    def plot(ax, rng):
        x, y = np.meshgrid(np.linspace(-0.1, 0.9, 24) ** 3, np.linspace(0.1, 1.2, 15)[::flip])
        ax.pcolormesh(x + bend * y, y, np.ma.masked_less(rng.random((14, 23)), 0.1), **style)

    return plot


def gappy(ax, rng):
    points = walks(rng, 1, 200)[0] / 2 + 0.2
    points[[0, 20, 22, 50, 51, 199]], points[90, 1] = np.nan, np.inf
    ax.plot(*points.T, linewidth=3, alpha=0.5)


def clipped(ax, rng):
    dots(alpha=0.7)(ax, rng).set_clip_path(Circle((0.5, 0.5), 0.3, transform=ax.transData))


def cycling(ax, rng):
    shapes = [Path.unit_regular_star(5), Path.unit_circle(), Path([(0, 0), (1, 0.2), (0.3, 1)])]
    style = {"facecolors": ["r", "g", "none", "#00f8"], "edgecolors": ["k", "y"], "linewidths": [0, 1, 2, 3, 4]}
    placed = {"offsets": rng.random((50, 2)), "offset_transform": ax.transData, "transform": Affine2D()}
    ax.add_collection(PathCollection(shapes, sizes=[50, 100, 150, 20, 90, 70, 30], **placed, **style), autolim=False)


def holed(ax, rng):
    hole = Path.circle((0.5, 0.5), 0.2).transformed(Affine2D().scale(-1, 1).translate(1, 0))
    ax.add_patch(PathPatch(Path.make_compound_path(Path.circle((0.5, 0.5), 0.45), hole), linewidth=4, alpha=0.6))


TAKEN = {
    "circles": dots(alpha=0.5),
    "hollow circles": lambda ax, rng: ax.scatter(*rng.random((2, 40)), s=rng.uniform(0, 900, 40), fc="none", ec="k"),
    "snapped squares": dots(marker="s", edgecolors="k"),
    "crosses": dots(marker="+"),
    "butt caps": lines(linewidths=[1, 3, 8], colors=["r", "#0808"]),
    "miters": lines(linewidths=[2, 5], joinstyle="miter", capstyle="projecting"),
    "bevels": lines(linewidths=6, joinstyle="bevel", capstyle="round"),
    "dashes": lines(linestyles=["--", ":", (3, (5, 2, 1, 2))], linewidths=[1, 2]),
    "dashes from afar": lambda ax, rng: ax.plot([-30, 0.9, 0.2, 40], [-20, 0.7, 5, -90], "--", linewidth=3),
    "snapped lines": lambda ax, rng: ax.vlines(rng.random(20), 0.1, rng.random(20), linewidths=[0.7, 1.5, 2.2]),
    "polygons": lambda ax, rng: ax.add_collection(PolyCollection(walks(rng, 9, 5), ec="k", alpha=0.5), autolim=False),
    "smooth mesh": mesh(0.2, antialiased=True, edgecolors="k"),
    "path effects": lines(path_effects=[patheffects.withStroke(linewidth=5, foreground="y")]),
    **{plot.__name__: plot for plot in (gappy, clipped, cycling, holed)},
}


@pytest.mark.parametrize("name", TAKEN)
def test_a_call_differs_from_aggs_only_by_anti_aliasing(name, blends):
    ours, theirs = both(TAKEN[name])
    assert blends
    assert (theirs != 255).any(axis=-1).mean() > 0.005
    assert difference(ours, theirs) <= ANTI_ALIASING
    assert (255 - ours).mean() == pytest.approx((255 - theirs).mean(), rel=0.05)


@pytest.mark.parametrize("marker", ["o", "s", "x", "$\\alpha$", ","])
def test_markers_lie_on_aggs_pixels(marker, blends):
    places = np.r_[np.random.default_rng(0).uniform(-0.1, 1.1, (90, 2)), [(np.nan, 0), (1e300, 0)]].T
    assert_close(*both(lambda ax, _: ax.plot(*places, marker=marker, linestyle="", mec="k", ms=11, alpha=0.6)), 3)
    assert "draw_markers" in blends


@pytest.mark.parametrize("plot", [mesh(), mesh(flip=-1), mesh(alpha=0.5)])
def test_an_upright_mesh_has_aggs_pixels(plot, blends):
    assert_close(*both(plot), 1)
    assert "draw_quad_mesh" in blends


def test_a_bent_mesh_that_is_not_anti_aliased_stays_with_agg():
    assert np.array_equal(*both(mesh(0.2)))


@pytest.mark.parametrize("style", [{"hatch": "//"}, {"antialiased": False}, {"sketch_params": 3}])
def test_what_we_cannot_match_stays_with_agg(style):
    def plot(ax, rng):
        ax.add_collection(PolyCollection(walks(rng), edgecolors="k"), autolim=False).set(**style)

    assert np.array_equal(*both(plot))


def test_a_collection_drawn_in_turns_looks_the_same(monkeypatch):
    whole = both(cycling)[0]
    monkeypatch.setattr(paths, "_VERTICES_A_DRAW", 100)
    assert_close(both(cycling)[0], whole, 3)


@pytest.mark.parametrize("seed", range(6))
def test_odd_paths_never_crash(seed):
    rng, values = np.random.default_rng(seed), [np.nan, np.inf, -1e300, 1e9, 0, 5, 5, 20.5, 31, 44, 60]
    renderer, codes = RendererAgg(64, 48, 72), [0, 1, 2, 2, 2, 3, 4, 79, 79, 200]
    with forced(), np.errstate(all="ignore"):
        for _ in range(60):
            shapes = [Path(rng.choice(values, (count, 2))) for count in rng.integers(0, 14, 4)]
            for shape in shapes[1:]:
                shape.codes = rng.choice(codes, len(shape)).astype(np.uint8)
            state, colors = renderer.new_gc(), rng.choice([0, 0.5, 1, np.nan, 7], (3, 4))
            state.set_snap(rng.choice([None, True]))
            state.set_joinstyle(rng.choice(["miter", "round"]))
            placed = state, Affine2D(), shapes, [], rng.choice(values, (9, 2)), Affine2D()
            style = (
                colors[: rng.integers(2)],
                colors,
                [1, 9],
                [(0, rng.choice([None, 1]) and [3, 2])],
                [1],
                [],
                "screen",
            )
            is_dashed = style[3][0][1] is not None  # with a closed path, that stays with Agg
            assert hooks.TAKERS["draw_path_collection"](renderer, *placed, *style) or is_dashed


def heavy(ax, rng):
    ax.scatter(*rng.random((2, 5000)), c=rng.random(5000), s=9)


def test_a_small_figure_is_byte_for_byte_aggs(blends):
    canvas = figures.canvas_of(figures.small, SMALL)
    theirs = pixels(canvas)
    inkplane.mpl.enable()
    assert np.array_equal(pixels(canvas), theirs)
    assert not blends


@pytest.mark.parametrize(
    ("plot", "options"),
    [(figures.noisy_plot, {"count": 20_000}), (figures.quiver, {"side": 60}), (figures.pcolormesh, {"side": 200})],
)
def test_a_heavy_figure_is_taken_with_no_forcing(plot, options, blends):
    canvas = figures.canvas_of(plot, SMALL, **options)
    theirs = pixels(canvas)
    inkplane.mpl.enable()
    assert np.abs(pixels(canvas).astype(int) - theirs).mean() < 1.5
    assert len(blends) == 1


def test_enabling_and_disabling_reach_canvases_that_exist(blends):
    canvas, own = bare(heavy), dict(vars(RendererAgg))
    theirs = pixels(canvas)
    for _ in range(2):
        inkplane.mpl.enable()
    pixels(canvas)
    assert blends == ["draw_path_collection"]
    inkplane.mpl.disable()
    assert np.array_equal(pixels(canvas), theirs)
    assert dict(vars(RendererAgg)) == own


def test_calls_are_blended_in_their_turn_and_on_a_clear_figure():
    def plot(ax, rng):
        ax.figure.set_facecolor("none")
        ax.text(0.1, 0.5, "under", size=50, zorder=0)
        dots(alpha=0.5)(ax, rng)
        ax.text(0.1, 0.2, "over", size=50, zorder=9)

    assert difference(*both(plot)) < 16


@pytest.mark.parametrize("options", [{"format": "png", "bbox_inches": "tight", "dpi": 150}, {"format": "pdf"}])
def test_savefig_and_rasterized_artists(options, blends):
    canvas = bare(heavy)
    canvas.figure.axes[0].collections[0].set_rasterized(True)
    inkplane.mpl.enable()
    canvas.figure.savefig(file := io.BytesIO(), **options)
    assert blends == ["draw_path_collection"]
    assert b"/Image" in file.getvalue() or np.asarray(PIL.Image.open(file))[..., :3].mean() < 200


def test_blitting_and_filters(blends):
    inkplane.mpl.enable()
    canvas = bare(heavy)
    ax, whole = canvas.figure.axes[0], pixels(canvas)
    ax.collections[0].set_animated(True)
    canvas.draw()
    background = canvas.copy_from_bbox(ax.bbox)
    for artist_filter in (None, lambda image, _: (image, 0, 0), None):
        ax.collections[0].set_agg_filter(artist_filter)
        canvas.restore_region(background)
        ax.draw_artist(ax.collections[0])
        assert_close(np.asarray(canvas.buffer_rgba()), whole, 2)
    assert len(blends) == 4


def test_threads_draw_figures_at_once():
    inkplane.mpl.enable()
    canvases = [bare(heavy) for _ in range(4)]
    wanted = pixels(canvases[0])
    with ThreadPoolExecutor(4) as pool:
        assert all(np.array_equal(seen, wanted) for seen in pool.map(pixels, canvases))


def test_a_figure_pickles_and_takes_our_memory_with_it():
    inkplane.mpl.enable()
    canvas = bare(heavy)
    canvas.draw()
    assert pickle.loads(pickle.dumps(canvas.figure)).axes
    kept = weakref.ref(overlay._spare[canvas.renderer])
    del canvas
    gc.collect()
    assert kept() is None


@pytest.mark.parametrize("change", ["version", "arguments"])
def test_a_matplotlib_that_we_do_not_understand_is_left_alone(monkeypatch, change, blends):
    monkeypatch.setattr(matplotlib, "__version__", f"odd {change}")
    if change == "version":
        monkeypatch.setattr(matplotlib, "__version_info__", (3, 5, 0))
    else:
        monkeypatch.setattr(RendererBase, "draw_quad_mesh", lambda self, gc, mesh: None)
    with pytest.warns(UserWarning, match=f"matplotlib odd {change}, so Agg") as warned:
        inkplane.mpl.enable()
        inkplane.mpl.enable()
    bare(heavy).draw()
    assert len(warned) == 1
    assert not blends
