"""Matplotlib with inkplane enabled. Expected pixels are Agg's. test_mpl_elsewhere.py runs this on the oldest too."""

import gc
import io
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from unittest import mock

import matplotlib
import numpy as np
import PIL.Image
import pytest
from matplotlib import patheffects
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.colors import BoundaryNorm, ListedColormap, to_rgb
from matplotlib.patches import Circle, PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

import figures
import inkplane.mpl
from agg_suite import ANTI_ALIASING, difference, forced
from inkplane.mpl import costs, hooks, images, overlay, paths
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


def triangles(**style):
    return lambda ax, rng: ax.tripcolor(*rng.uniform(-0.2, 1.2, (3, 150)), **style)


def contours(**style):
    axis = np.linspace(-0.1, 1.1, 40)
    return lambda ax, rng: ax.contourf(axis, axis, np.sin(9 * axis) * np.cos(14 * axis[:, None]), 7, **style)


def slivers(ax, rng):
    corners = (
        rng.random((40, 1, 2)) + rng.normal(0, 0.1, (40, 1, 2)) * [[0], [1], [1.01]] + [(0, 0), (0, 0), (0.002, 0)]
    )
    ax.add_collection(PolyCollection(corners, facecolors=rng.random((7, 3)), lw=0, antialiased=False), autolim=False)


@pytest.mark.parametrize("plot", [mesh(0.2), mesh(0.2, snap=False), triangles(), contours(), slivers])
def test_opaque_fills_that_are_not_anti_aliased_have_aggs_pixels(plot, blends):
    ours, theirs = both(plot)
    assert {"draw_quad_mesh", "draw_path_collection"} & set(blends)
    differs = np.abs(ours.astype(int) - theirs).max(axis=-1) > 1
    assert differs.sum() < 0.08 * (theirs != 255).any(axis=-1).sum()  # Agg skips what it barely touches


def test_shaded_triangles_have_aggs_colors(blends):
    ours, theirs = both(triangles(shading="gouraud"))
    assert "draw_gouraud_triangles" in blends
    assert np.abs(ours.astype(int) - theirs).mean() < 1.5


def tiles(**style):
    x, y = np.meshgrid(*[np.linspace(-0.3, 1.3, 30)] * 2)
    grid = np.dstack([x + 0.1 * y, y + 0.1 * x])
    quads = np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]], 2).reshape(-1, 4, 2)
    return {
        "polygons": lambda ax, _: ax.add_collection(PolyCollection(quads, fc="k", ec="none", **style), autolim=False),
        "mesh": lambda ax, _: ax.pcolormesh(*grid.T, x[1:, 1:], cmap=ListedColormap(["k"]), **style),
        "contours": lambda ax, _: ax.contourf(x, y, np.sin(9 * x * y), colors="k", **style),
    }


@pytest.mark.parametrize(
    ("kind", "antialiased", "alpha"),
    [*product(tiles(), [True, False], [1]), *product(tiles(), [False], [0.6]), ("mesh", True, 0.6)],
)
def test_touching_cells_show_no_seam(kind, antialiased, alpha):
    inside = both(tiles(antialiased=antialiased, alpha=alpha)[kind])[0][60:-60, 70:-70, 0]
    assert np.abs(inside - 255 * (1 - alpha)).max() <= 3


@pytest.mark.parametrize("edge", ["face", "none"])
@pytest.mark.parametrize(("color", "alpha"), [("C1", 0.01), ("C5", 0.005), ("C0", 0.001), ("C3", 0.3)])
@pytest.mark.parametrize("piled", [True, False])
def test_faint_markers_pile_up_as_the_formula_says(color, alpha, edge, piled, monkeypatch):
    monkeypatch.setattr(costs, "is_pile_quicker", lambda *_: piled)
    for count in (200, 20_000):
        style = {"s": 900, "color": color, "alpha": alpha, "edgecolors": edge}
        ours = both(lambda ax, _, count=count, style=style: ax.scatter([0.5] * count, [0.5] * count, **style))[0]
        wanted = 255 + (np.array(to_rgb(color)) - 1) * 255 * (1 - (1 - alpha) ** count)
        assert np.abs(ours[ours.shape[0] // 2, ours.shape[1] // 2, :3] - wanted).max() <= 2


@pytest.mark.parametrize("marker", ["o", ".", "+"])
def test_a_pile_lies_on_aggs_pixels(marker, monkeypatch):
    monkeypatch.setattr(costs, "is_pile_quicker", lambda *_: True)
    places = np.r_[np.random.default_rng(0).uniform(-0.1, 1.1, (200, 2)), [(np.nan, 0), (1e300, 0)]].T
    assert_close(*both(lambda ax, _: ax.plot(*places, marker=marker, linestyle="", ms=11, alpha=0.6)), 3)


@pytest.mark.parametrize("marker", ["o", ".", "s", "^", "x", "*"])
@pytest.mark.parametrize("size", [0.01, 0.1, 0.5, 4])
@pytest.mark.parametrize("edge", ["face", "none"])
def test_tiny_markers_hold_aggs_ink(marker, size, edge):
    def plot(ax, rng):
        style = {} if marker == "x" else {"edgecolors": edge}
        ax.scatter(*rng.random((2, 1500)), c=np.zeros((1500, 3)), s=size, marker=marker, **style)

    ours, theirs = ((255 - each[..., 0]).sum() / 255 / 1500 for each in both(plot))
    assert ours == pytest.approx(theirs, rel=0.1, abs=0.004)


def many_lines(ax, rng):
    for index, walk in enumerate(walks(rng, 40, 30)):
        ax.plot(*walk.T, lw=1 + index % 3, alpha=0.6, ls="--" if index > 30 else "-")
        if index == 10:
            ax.text(0.2, 0.4, "between", size=40, zorder=2)
        if index == 20:
            ax.imshow([[0, 1]], extent=(0.5, 0.9, 0.5, 0.9), zorder=2, aspect="auto")
    ax.bar(rng.random(9), 0.2, 0.05, ec="k", zorder=3)


def test_runs_of_calls_are_one_draw_each_and_keep_their_order(blends):
    assert difference(*both(many_lines)) <= ANTI_ALIASING
    assert 4 <= blends.count("draw_run") <= 6


def test_pixels_that_were_asked_for_earlier_hold_the_last_run(blends):
    canvas = bare(lambda ax, rng: ax.plot(rng.random(400), rng.random((400, 60))))
    inkplane.mpl.enable()
    whole, held = pixels(canvas), np.asarray(canvas.buffer_rgba())
    canvas.draw()
    assert blends == ["draw_run"] * 2
    assert np.array_equal(held, whole)


def test_state_that_we_do_not_know_leaves_a_call_to_agg_and_the_log_says_so(monkeypatch, blends, caplog):
    own = GraphicsContextBase.__init__
    monkeypatch.setattr(GraphicsContextBase, "__init__", lambda gc: (own(gc), setattr(gc, "_mix", "normal"))[0])
    inkplane.mpl.enable()
    canvas = bare(heavy)
    canvas.draw()
    assert blends == ["draw_path_collection"]
    monkeypatch.setattr(PathCollection, "_set_gc_clip", lambda _, gc: setattr(gc, "_mix", "multiply"))
    with caplog.at_level("DEBUG", "inkplane.mpl"):
        canvas.draw()
    assert len(blends) == 1
    assert caplog.messages[-1] == "a collection of 5,000 stays with Agg: its mix is not the default"


@pytest.mark.parametrize(
    ("shape", "style"),
    [
        ((900, 1300), {}),
        ((900, 1300), {"origin": "lower", "norm": "log", "alpha": 0.5, "vmin": 0.2, "vmax": 0.8}),
        ((900, 1300), {"norm": BoundaryNorm([0, 0.2, 0.5, 0.9], 256), "extent": (1.2, 0.1, -0.3, 0.8)}),
        ((1000, 800, 3), {}),
        ((1000, 800, 4), {}),
    ],
)
def test_a_large_image_has_matplotlibs_pixels(shape, style, monkeypatch):
    def plot(ax, rng):
        data = (rng.random(shape).T * np.linspace(0.3, 1, shape[0])).T
        if len(shape) == 2:
            data[100:300, 200:420] = np.nan
        placed = {"extent": (0.1, 0.9, 0.2, 1.1), "aspect": "auto", "interpolation_stage": "rgba"}
        ax.imshow(data, **placed | style)

    monkeypatch.setattr(images, "FEWEST_TEXELS", 0)
    with mock.patch.object(images, "_filter", wraps=images._filter) as filtering:
        ours, theirs = both(plot)
    assert filtering.called
    assert np.abs(ours.astype(int) - theirs).mean() < 0.7


def test_a_png_has_matplotlibs_pixels_and_metadata_and_a_small_ones_bytes(tmp_path):
    def saved(canvas, **options):
        canvas.figure.savefig(tmp_path / "a.png", dpi=300, metadata={"Title": "Grüße ☃"}, **options)
        return (tmp_path / "a.png").read_bytes()

    small, canvas = (
        figures.canvas_of(figures.small, SMALL),
        bare(lambda ax, rng: (heavy(ax, rng), ax.imshow([[0, 1]], interpolation="bilinear", aspect="auto"))),
    )
    before = saved(small)
    inkplane.mpl.enable()
    assert saved(small) == before
    ours, pillows = saved(canvas), saved(canvas, pil_kwargs={"compress_level": 6})
    assert ours != pillows
    assert len(ours) < 1.5 * len(pillows)
    ours, pillows = (PIL.Image.open(io.BytesIO(each)) for each in (ours, pillows))
    assert (ours.info, ours.mode, ours.tobytes()) == (pillows.info, pillows.mode, pillows.tobytes())


@pytest.mark.parametrize("seed", range(4))
def test_odd_hard_fills_never_crash(seed):
    rng, values = np.random.default_rng(seed), [-1e300, 1e300, 1e9, 1e-300, 0, 5, 5, 20.5, 31, 48, 64, 64.5]
    renderer = RendererAgg(64, 48, 72)
    with forced(), np.errstate(all="ignore"):
        for _ in range(60):
            state, colors = renderer.new_gc(), rng.choice([0, 0.5, 1, 1, np.nan, 7], (9, 4))
            state.set_snap(rng.choice([None, True, False]))
            shapes = [Path(rng.choice(values, (count, 2))) for count in rng.integers(1, 9, 4)]
            shapes[0].codes = np.r_[1, rng.choice([1, 2, 2, 79], len(shapes[0]) - 1)].astype(np.uint8)
            placed = state, Affine2D(), shapes, [], [], Affine2D()
            assert hooks.TAKERS["draw_path_collection"](renderer, *placed, colors, [], [1], [], [0], [], "screen")
            shaded = rng.choice(values, (3, 3, 2)), colors.reshape(3, 3, 4), Affine2D()
            assert hooks.TAKERS["draw_gouraud_triangles"](renderer, state, *shaded)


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


@pytest.mark.parametrize("change", ["version", "arguments", "state"])
def test_a_matplotlib_that_we_do_not_understand_is_left_alone(monkeypatch, change, blends):
    monkeypatch.setattr(matplotlib, "__version__", f"odd {change}")
    if change == "version":
        monkeypatch.setattr(matplotlib, "__version_info__", (3, 5, 0))
    elif change == "state":
        monkeypatch.setattr("inkplane.mpl.hooks.SHARED_STATE", ["_a_field_that_was_renamed"])
    else:
        monkeypatch.setattr(RendererBase, "draw_quad_mesh", lambda self, gc, mesh: None)
    with pytest.warns(UserWarning, match=f"matplotlib odd {change}, so Agg") as warned:
        inkplane.mpl.enable()
        inkplane.mpl.enable()
    bare(heavy).draw()
    assert len(warned) == 1
    assert not blends
