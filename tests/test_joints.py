"""Wide strokes of short segments, where each measures only its own part, against the formula over all of them."""

import numpy as np
import pytest

import inkplane as ip
from reference import assert_close, by_formula, coverage, drawn

pytestmark = pytest.mark.kernels
SIZE = 150, 130
Y, X = np.mgrid[: SIZE[1], : SIZE[0]] + 0.5


def wandering(seed, count=60):
    """Points with slight and sharp bends, some of them repeated, and a radius."""
    rng = np.random.default_rng(seed)
    heading = rng.normal(0, rng.choice([0.05, 0.4, 2]), count).cumsum()
    steps = np.exp(1j * heading) * rng.uniform(0.2, 6, count) * (rng.random(count) > 0.05)
    places = steps.cumsum() - steps.cumsum().mean() + complex(*SIZE) / 2
    return np.c_[places.real, places.imag], rng.uniform(9, 45), rng


def abreast(points):
    """For each segment and pixel, the share of the way along it to the nearest point, and the distance."""
    (x, y), (across, down) = points[:-1].T[..., None, None], np.diff(points, axis=0).T[..., None, None]
    share = (((X - x) * across + (Y - y) * down) / np.maximum(across**2 + down**2, 1e-30)).clip(0, 1)
    return share, np.hypot(x + share * across - X, y + share * down - Y)


@pytest.mark.parametrize("taper", [0, 0.6])
@pytest.mark.parametrize("seed", range(8))
def test_a_hard_stroke_has_no_gap_at_any_joint(seed, taper):
    points, radius, rng = wandering(seed, 24 if taper else 60)
    radii = np.maximum(radius + taper * rng.normal(size=len(points)).cumsum(), 1)
    (picture := ip.Picture()).stroke(points, width=2 * radii)
    wanted = by_formula(points, radii, *SIZE)[1] if taper else (radius + 0.5 - abreast(points)[1].min(0)).clip(0, 1)
    assert_close(coverage(picture, SIZE) * 255, wanted * 255, 1.5)


@pytest.mark.parametrize("seed", range(8))
def test_a_soft_stroke_fades_from_its_nearest_segment(seed):
    points, radius, _ = wandering(seed)
    (picture := ip.Picture()).stroke(points, width=2 * radius, softness=1)
    assert_close(coverage(picture, SIZE) * 255, (1 - abreast(points)[1].min(0) / radius).clip(0) * 255, 1.5)


@pytest.mark.parametrize("fades", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_of_many_colors_the_one_that_covers_most_shows(seed, fades):
    points, radius, rng = wandering(seed)
    colors = np.c_[rng.random((len(points), 3)), rng.choice([0.3, 0.8], len(points), p=[0.2 * fades, 1 - 0.2 * fades])]
    (picture := ip.Picture()).stroke(points, width=2 * radius, color=colors)
    share, distance = abreast(points)
    own = colors[:-1, None, None] + share[..., None] * np.diff(colors, axis=0)[:, None, None]
    alphas, pixels = (radius + 0.5 - distance).clip(0, 1) * own[..., 3], drawn(picture, SIZE)
    is_long = np.diff(points, axis=0).any(axis=1)  # a repeated point has the mean of its two colors
    if not fades:
        nearest, next_nearest = np.sort(distance, axis=0)[:2]
        clear = (next_nearest - nearest > 0.05) & is_long[distance.argmin(0)]
        wanted = np.take_along_axis(own[..., :3] * alphas[..., None], distance.argmin(0)[None, ..., None], 0)[0]
        assert clear.mean() > 0.03
        assert_close(pixels[clear, :3], wanted[clear] * 255, 1.5)
    assert (pixels[..., 3] >= alphas[is_long].max(0) * 255 - 1.5).all()
    assert (pixels[..., 3] <= np.where(is_long[:, None, None], alphas, (alphas > 0) * 0.8).max(0) * 255 + 1.5).all()
