"""A held stroke becomes a shape. The shapes here are made by formulas, with a hand's wobble; the writing is real."""

from collections import Counter

import numpy as np
import pytest

from inkplane.app.tools.recognition import recognise
from support import load_quietly, sample


def through(*corners):
    return np.concatenate([np.linspace(a, b, int(abs(b - a)) + 2) for a, b in zip(corners, corners[1:], strict=False)])  # noqa: RUF007


def made(kind, rng):
    size, around = rng.uniform(50, 200), np.linspace(0, 2 * np.pi * rng.uniform(0.95, 1.08), 400) * rng.choice([-1, 1])
    if kind in ("circle", "ellipse"):
        around += rng.uniform(0, 7)
        path = size * (np.cos(around) + 1j * np.sin(around) * (1 if kind == "circle" else rng.uniform(0.35, 0.7)))
    elif kind in ("line", "arrow"):
        tip, barb = 2.5 * size, size * rng.uniform(0.3, 0.55) * np.exp(1j * rng.uniform(2.4, 2.8))
        path = through(0j, tip, tip + barb, tip, tip + np.conj(barb)) if kind == "arrow" else through(0j, tip)
    else:
        corners = size * np.exp(2j * np.pi * (np.arange(kind) + rng.normal(0, 0.04, kind) + 0.5) / kind)
        corners = corners.real + 1j * corners.imag * rng.uniform(0.6 if kind == 4 else 0.9, 1)
        path = through(*corners, corners[0] + size * rng.normal(0, 0.04))
    along = np.linspace(0, 2 * np.pi, len(path))
    waves = [complex(*rng.normal(size=2)) * np.sin(along * rate + rng.uniform(0, 7)) / rate for rate in (1, 2, 3.3, 7)]
    path = np.convolve(path + 0.025 * size * sum(waves), np.ones(7) / 7, "valid") * np.exp(1j * rng.uniform(0, 7))
    return np.c_[path.real, path.imag] + rng.normal(0, 0.3, (len(path), 2))


@pytest.mark.parametrize("seed", range(2))
def test_made_shapes_are_recognised(seed):
    rng, missed = np.random.default_rng(seed), Counter()
    for kind in ["line", "arrow", "circle", "ellipse", 3, 4, 4, 5] * 25:
        shape = recognise(made(kind, rng))
        missed[kind] += kind != (shape and (len(shape.points) - 1 if shape.name == "polygon" else shape.name))
    assert missed.total() <= 10, missed


def test_a_box_that_is_nearly_upright_becomes_so():
    path = through(0j, 200 + 6j, 197 + 104j, -3 + 98j, 2j)
    shape = recognise(np.c_[path.real, path.imag])
    assert np.abs(np.diff(shape.points, axis=0)).min(axis=1).max() < 1e-9
    assert np.ptp(shape.points, axis=0) == pytest.approx((200, 98), abs=3)


@pytest.mark.parametrize("name", ["xopp/raycast-notes.xopp", "xopp/linear-pi-notes.xopp", "xopp/gravmag-notes.xoj"])
def test_letters_stay_letters(name):
    """As large as the app shows a page, 1,150 pixels wide. Rules and arrows among the writing are not letters."""
    document = load_quietly(sample(f"ink/{name}"))
    strokes, box = document.get(document.find()[:1500]), document.pages[0].box
    lines = np.split(strokes.points * 1150 / (box[2] - box[0]), strokes.offsets[1:-1])
    lines = [line for line in lines if len(line)]
    sizes = np.array([np.ptp(line, axis=0).max() for line in lines])
    letters = [line for line, size in zip(lines, sizes, strict=True) if size < 4 * np.median(sizes)]
    assert len(letters) > 60
    assert np.mean([recognise(line) is not None for line in letters]) < 0.02
