"""`ip.Density`. Counts are NumPy's, and colors come from formulas."""

from itertools import pairwise

import numpy as np
import pandas
import PIL.Image
import pytest

import inkplane as ip
from inkplane.density import columns, density, local
from inkplane.formats import raster
from test_export import pixels_of

pytestmark = pytest.mark.kernels
SIZE = 60, 40
RNG = np.random.default_rng(0)
X, Y = RNG.normal((30, 20), (14, 9), (300_000, 2)).T
CODES = RNG.integers(3, size=len(X))
GREYS = ["black", "white"]


def histogram(x, y, view=None, size=SIZE, weights=None):
    x, y = view.to_screen(np.c_[x, y], size).T if view else (x, y)
    return np.histogram2d(y, x, size[::-1], [(0, size[1]), (0, size[0])], weights=weights)[0]


def drawn(thing, size=SIZE, view=None):
    return ip.render(thing, size, view=view, background="transparent").astype(int)


@pytest.mark.parametrize("view", [None, ip.View((28, 19), 7, 33), ip.View((0, 0), 0.3)])
@pytest.mark.parametrize("kind", ["f8", "f4", ">f8", "i2"])
def test_counts_are_numpys(view, kind):
    x, y = X.astype(kind), Y.astype(kind)
    if kind == "i2" and view:  # whole numbers would lie on the pixels' edges
        view = ip.View(np.add(view.center, 0.013), view.zoom, view.angle)
    assert np.array_equal(ip.Density(x, y).counts(SIZE, view), histogram(x.astype(float), y.astype(float), view))


def test_columns_of_every_kind(tmp_path):
    x, wanted = X.copy(), histogram(X[3:], Y[3:])
    x[:3] = np.nan, np.inf, -1e308
    np.save(tmp_path / "x.npy", x)
    nullable = pandas.Series(x, dtype="Float64")
    for column in (np.load(tmp_path / "x.npy", "r"), pandas.Series(x), nullable, x.tolist(), np.ma.masked_invalid(x)):
        assert np.array_equal(ip.Density(column, Y).counts(SIZE), wanted)
    assert np.array_equal(ip.Density(x / 2, -Y, scale=(2, -1)).counts(SIZE), wanted)


def test_bounds_and_a_fitted_view_hold_every_point():
    cloud = ip.Density(np.r_[X, np.nan, 1e9], np.r_[Y, 1e9, np.inf], scale=(1, -2))
    assert cloud.bounds == (X.min(), -2 * Y.max(), X.max(), -2 * Y.min())
    assert cloud.counts(SIZE, ip.View.fit(cloud.bounds, SIZE)).sum() == len(X)
    assert ip.Density([], []).bounds is ip.Density([np.nan], [1]).bounds is None
    assert not drawn(ip.Density([], [])).any()


def test_categories_are_counted_apart_and_mixed():
    named = pandas.Series(pandas.Categorical.from_codes(np.r_[-1, CODES[1:]], list("abcd")))
    counts = ip.Density(X, Y, categories=named).counts(SIZE)
    assert counts.shape == (40, 60, 4)
    for code in range(4):
        assert np.array_equal(counts[..., code], histogram(X[1:], Y[1:], weights=CODES[1:] == code))
    pixels = drawn(ip.Density(X, Y, categories=named, colors=["red", "lime", "blue", "white"], how="linear"))
    total = counts.sum(axis=2, keepdims=True)
    assert np.abs(pixels[..., :3] - 255 * counts[..., :3] / total.clip(1))[total[..., 0] > 0].max() <= 3
    assert pixels[..., 3][total[..., 0] > 0].min() == 64 and pixels[..., 3].max() == 255


@pytest.mark.parametrize("how", ["linear", "log", "equalize"])
@pytest.mark.parametrize("valued", [False, True])
@pytest.mark.parametrize("zoom", [1, 0.08])
def test_tones(how, valued, zoom):
    view, values = ip.View((30, 20), zoom), np.hypot(X - 30, Y) + 1
    counts = histogram(X, Y, view)
    shown = (histogram(X, Y, view, weights=values) / counts.clip(1) if valued else counts)[counts > 0]
    scaled = {"linear": shown, "log": np.log(shown), "equalize": np.sort(shown).searchsorted(shown, "right")}[how]
    pixels = drawn(ip.Density(X, Y, values=values if valued else None, colors=GREYS, how=how), view=view)
    assert np.array_equal(pixels[..., 3], 255 * (counts > 0))
    assert np.abs(pixels[..., 0][counts > 0] - 255 * (scaled - scaled.min()) / np.ptp(scaled)).max() <= 1


def test_a_colormap_and_spread():
    import matplotlib

    pixels = drawn(ip.Density([10.5, -0.5], [10.5, 30.5], colors=matplotlib.colormaps["viridis"], spread=2))
    y, x = np.mgrid[:40, :60]
    assert np.array_equal(pixels[..., 3] > 0, np.minimum(np.hypot(x - 10, y - 10), np.hypot(x + 1, y - 30)) < 2.5)
    assert pixels[10, 10].tolist() == [253, 231, 37, 255]


def test_it_counts_device_pixels_in_a_turned_view(renderer):
    surface, view = ip.Surface(30, 20, scale=2), ip.View((30, 20), 0.4, 25)
    surface.draw(ip.Density(X[:999], Y[:999]), view)
    assert np.array_equal(surface.pixels()[..., 3] > 0, histogram(X[:999], Y[:999], ip.View((30, 20), 0.8, 25)) > 0)


def walked(x, y):
    """Pixel by pixel."""
    counts, cells = np.zeros((40, 60), int), np.floor(np.c_[x, y])
    for index, (a, b) in enumerate(pairwise(cells)):
        if np.isfinite([a, b]).all():
            steps, is_first = int(np.abs(b - a).max()), not index or np.isnan(cells[index - 1]).any()
            for step in range(not is_first and steps > 0, steps + 1):
                column, row = np.floor(a + 0.5 + (b - a) * step / max(steps, 1) + 1e-9).astype(int)
                if 0 <= column < 60 and 0 <= row < 40:
                    counts[row, column] += 1
    return counts


def lines():
    x = np.r_[X[:150] * 2 - 30, np.linspace(-5, 65, 400), 30 + RNG.normal(0, 0.5, 400).cumsum()]
    y = np.r_[Y[:550] * 2 - 20, 20 + RNG.normal(0, 0.5, 400).cumsum()]
    x[[40, 42, 300, 301]] = np.nan
    return x, y


def test_lines_in_any_chunks(monkeypatch):
    wanted = walked(*(points := lines()))
    for chunk in (columns.CHUNK, 7):
        monkeypatch.setattr(columns, "CHUNK", chunk)
        assert np.array_equal(ip.Density(*points, lines=True).counts(SIZE), wanted)
        assert np.array_equal(ip.Density(*points, lines=True, categories=[1] * 950).counts(SIZE)[..., 1], wanted)
    assert ip.Density([-1e300, 1e300], [5.5, 5.5], lines=True).counts(SIZE)[5].tolist() == [1] * 60


@pytest.mark.parametrize("kind", ["f8", "f4"])
def test_a_zoom_counts_the_same_from_its_index(kind, monkeypatch):
    monkeypatch.setattr(local, "_FEWEST_INDEXED", 0)
    monkeypatch.setattr(local, "_PART", 2**17)
    x, y = np.r_[X, np.nan].astype(kind), np.r_[Y, 0].astype(kind)
    cloud = ip.Density(x, y, categories=np.r_[CODES, 0], scale=(1, -1))
    for center, zoom, angle in [
        ((30, -20), 9, 0),
        ((30, -20), 20, 30),
        ((75, -20), 3, 0),
        ((-900, 0), 1, 0),
        ((9, -9), 8, 0),
    ]:
        view = ip.View(center, zoom, angle)
        assert np.array_equal(cloud.counts(SIZE, view)[..., 1], histogram(x[:-1], -y[:-1], view, weights=CODES == 1))
    assert cloud._points._index


@pytest.mark.parametrize("options", [{"spread": 1}, {"categories": CODES}, {"values": X}, {"lines": True}])
def test_a_png_has_one_scale_across_its_bands(options, tmp_path, monkeypatch):
    count = 300 if "lines" in options else len(X)
    ip.export(ip.Density(X[:count], Y[:count], **options), tmp_path / "whole.png", region=(0, 0, *SIZE), scale=4)
    monkeypatch.setattr(raster, "_WIDEST_PIECE", 50)
    monkeypatch.setattr(density, "_CELLS_A_PIECE", 2000)
    ip.export(ip.Density(X[:count], Y[:count], **options), tmp_path / "bands.png", region=(0, 0, *SIZE), scale=4)
    whole, bands = (np.asarray(PIL.Image.open(tmp_path / f"{name}.png"), int) for name in ("whole", "bands"))
    assert np.abs(whole - bands).max() <= 1 < np.ptp(whole)


@pytest.mark.parametrize("suffix", [".svg", ".pdf"])
def test_under_labels_in_vector_files(suffix, tmp_path):
    (labels := ip.Picture()).text("peak", (18, 22), size=9, color="red")
    for name in ("a.png", f"a{suffix}"):
        ip.export([ip.Density(X, Y, spread=1), labels], tmp_path / name, region=(0, 0, *SIZE), scale=4)
    assert np.abs(pixels_of(tmp_path / "a.png") - pixels_of(tmp_path / f"a{suffix}")).mean() < 4


def test_dask_counts_the_same():
    array, frames = pytest.importorskip("dask.array"), pytest.importorskip("dask.dataframe")
    cloud = ip.Density(array.from_array(X, 70_000), Y, categories=array.from_array(CODES, 9999))
    assert cloud.bounds == ip.Density(X, Y).bounds
    assert np.array_equal(cloud.counts(SIZE)[..., 2], histogram(X, Y, weights=CODES == 2))
    frame = frames.from_pandas(pandas.DataFrame({"x": X, "y": Y, "kind": np.array(list("abc"))[CODES]}), 9)
    frame = frame[frame.x > 20]
    counts = ip.Density(frame.x, frame.y, categories=frame.kind.astype("category")).counts(SIZE)
    assert np.array_equal(counts.sum(axis=2), histogram(X[X > 20], Y[X > 20]))
    assert (
        np.abs(
            drawn(ip.Density(frame.x, frame.y, values=frame.y))
            - drawn(ip.Density(X[X > 20], Y[X > 20], values=Y[X > 20]))
        ).max()
        <= 1
    )
    x, y = lines()
    chunked = ip.Density(array.from_array(x, ((41, 1, 0, 1, 500, 407),)), y, lines=True)
    assert np.array_equal(chunked.counts(SIZE), walked(x, y))
    with pytest.raises(ValueError, match="y must be as long"):
        ip.Density(array.from_array(X), Y[1:])


@pytest.mark.parametrize(
    "options",
    [
        {"y": [1]},
        {"x": [[1, 2]]},
        {"x": ["a", "b"]},
        {"categories": [0, -1]},
        {"categories": [0, 0.5]},
        {"categories": [0, 10**6]},
        {"values": [1]},
        {"colors": ["red"], "categories": [0, 1]},
        {"categories": [0, 1], "values": [0, 1]},
        {"how": "cubic"},
        {"spread": -1},
        {"scale": (1, 0)},
    ],
)
def test_a_wrong_argument_is_named(options):
    with pytest.raises((ValueError, TypeError), match=rf"\b{next(iter(options))}\b"):
        ip.Density(**{"x": [1, 2], "y": [1, 2]} | options)


@pytest.mark.parametrize("seed", range(3))
def test_odd_numbers_never_crash(seed):
    rng, odd = np.random.default_rng(seed), [np.nan, np.inf, -1e308, 1e308, 1e-308, 0, 40, 60, 7.5, -3, 1e18]
    for zoom in (1e-300, 1, 1e300):
        for options in ({}, {"lines": True}, {"lines": True, "values": rng.choice(odd, 400)}):
            cloud = ip.Density(*rng.choice(odd, (2, 400)), **options)
            assert cloud.counts(SIZE, ip.View((30, 20), zoom, rng.choice([0, 45]))).max() <= 400
