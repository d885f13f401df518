"""The input stage."""

import re

import numpy as np
import pytest

from inkplane.smoothing import Smoother, smooth
from support import sample


def distances(points, path):
    """From each point to a polyline."""
    starts, steps = path[:-1], np.diff(path, axis=0)
    offsets = np.asarray(points, float)[:, None] - starts
    along = ((offsets * steps).sum(2) / np.maximum((steps**2).sum(1), 1e-12)).clip(0, 1)
    return np.hypot(*(offsets - along[..., None] * steps).T).min(axis=0)


def test_twelve_mouse_samples_make_a_round_circle():
    angles = np.linspace(0, 2 * np.pi, 13)
    points, _ = smooth((200 * np.c_[np.cos(angles), np.sin(angles)]).round())
    on_chords = np.r_[points, (points[1:] + points[:-1]) / 2]
    assert np.abs(np.hypot(*on_chords.T) - 200).max() < 1.5
    assert points[[0, -1]].tolist() == [[200, 0], [200, 0]]


@pytest.mark.parametrize("step", [0.25, 1, 2, 3, 4, 10, 50, 100])
def test_a_right_angle_stays_sharp(step):
    run = np.arange(0, 100 + step / 2, step)
    corner = np.r_[np.c_[-run[::-1], 0 * run], np.c_[0 * run, run][1:]]
    points, _ = smooth(corner)
    assert distances([(0, 0)], points)[0] < 1.5
    assert distances(points, corner).max() < 1


def test_jitter_goes_at_any_rate_of_samples():
    for step in (0.3, 1):
        x = np.arange(0, 200, step)
        points, _ = smooth(np.c_[x, x / 7].round())
        assert np.std(points[:, 1] - points[:, 0] / 7) < 0.7 * np.std((x / 7).round() - x.round() / 7)


def handwriting():
    """Real strokes, in pixels."""
    text = sample("ink/pen/wacom-hello-ink.paper").read_text(encoding="utf-8")
    traces = re.findall(r'<inkml:trace [^>]*"penDown"[^>]*>(.*?)</inkml:trace>', text, re.DOTALL)
    return [np.array([row.split()[:2] for row in trace.split(",")], float) * 96 / 2540 for trace in traces]


def test_a_recording_thinned_to_60_hz_is_closer_than_straight_segments():
    ours, straight = [], []
    for original in handwriting():
        thinned = original[np.r_[0 : len(original) - 1 : 8, -1]].round()
        ours += list(distances(original, np.r_[smooth(thinned)[0], thinned[-1:]]))
        straight += list(distances(original, thinned))
    assert len(ours) == 2127
    assert np.mean(ours) < np.mean(straight)


def test_no_blot_at_the_ends_and_no_false_zero():
    pressures = [1, 0.2, 0.25, 0.3, 0, 0.3, 0.25, 0.2, 1]
    _, result = smooth(np.c_[np.arange(9) * 10, np.zeros(9)], pressures)
    assert 0.19 < result.min() <= result.max() < 0.31


def test_a_tap_is_a_dot_and_the_pressure_curve_applies():
    points, pressures = smooth([(5, 5)] * 3, [0.1, 0.25, 0.2], pressure_curve=0.5)
    assert (points.tolist(), pressures.tolist()) == ([[5, 5]], [0.5])
    assert smooth([])[0].shape == (0, 2)


def test_settled_points_never_change_and_looking_changes_nothing():
    rng, smoother, seen = np.random.default_rng(0), Smoother(), []
    samples = np.c_[(rng.normal(0, 1, (400, 2)) * rng.choice([0, 0.5, 9], (400, 1))).cumsum(0), rng.random(400)]
    for row in samples:
        smoother.add(*row)
        seen.append(np.c_[smoother.points, smoother.pressures][: smoother.settled])
    whole = np.column_stack(smooth(samples[:, :2], samples[:, 2]))
    assert len(seen[-1]) > 0.9 * len(whole)
    for part in seen:
        assert (part == whole[: len(part)]).all()


@pytest.mark.parametrize(
    ("options", "row", "name"),
    [({"strength": -1}, (0, 0), "strength"), ({}, (np.nan, 0), "x"), ({}, (0, 0, 2), "pressure")],
)
def test_bad_values_are_named(options, row, name):
    with pytest.raises(ValueError, match=name):
        Smoother(**options).add(*row)


@pytest.mark.parametrize("path", [[(0, 0), (200, 0), (201, 1)], [(0, 0), (1, 1), (80, 1), (160, 1), (240, 1)]])
def test_a_pixel_of_wobble_does_not_bend_a_fast_stroke(path):
    assert distances(smooth(path)[0], np.array(path)).max() < 1
