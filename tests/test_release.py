"""What was released keeps working. Each release itself made the files in its folder, and they never change."""

import ast
import json

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import center_of_mass

from front_ends import RELEASES
from public_api import flag_defaults, public_lines
from support import ROOT, python

FOLDERS = {release: ROOT / "tests" / "data" / f"release-{release}" for release in RELEASES}
each_release = pytest.mark.parametrize("release", RELEASES)


def parameters_of(signature):
    """Those that can be given by position, in order, and the keyword-only ones; each with its default, or None."""
    given = ast.parse(f"def f({signature.replace('<factory>', 'factory')}: pass").body[0].args
    positional = [each.arg for each in given.posonlyargs + given.args]
    defaults = [None] * (len(positional) - len(given.defaults)) + list(map(ast.unparse, given.defaults))
    keywords = {
        each.arg: default and ast.unparse(default)
        for each, default in zip(given.kwonlyargs, given.kw_defaults, strict=True)
    }
    rest = {stars: "any" for stars, taken in (("*", given.vararg), ("**", given.kwarg)) if taken}
    return list(zip(positional, defaults, strict=True)), keywords | rest


def accepts_every_call(new, old):
    (old_positional, old_keywords), (new_positional, new_keywords) = parameters_of(old), parameters_of(new)
    added = dict(new_positional[len(old_positional) :]) | new_keywords
    return (
        new_positional[: len(old_positional)] == old_positional
        and old_keywords.items() <= added.items()
        and all(default is not None for name, default in added.items() if name not in old_keywords)
    )


@pytest.mark.parametrize(
    ("new", "accepted"),
    [
        ("a, b=1, *, c=2, d=3)", True),
        ("a, b=1, c=2)", True),
        ("a, b=2, *, c=2)", False),
        ("b, a=1, *, c=2)", False),
        ("a, *, b=1, c=2)", False),
        ("a, b=1)", False),
        ("a, b=1, *, c=2, d)", False),
    ],
)
def test_a_signature_may_only_gain_optional_arguments(new, accepted):
    assert accepts_every_call(new, "a, b=1, *, c=2)") == accepted


@each_release
def test_every_released_name_takes_the_same_calls(release):
    now = dict(line.partition("(")[::2] for line in public_lines())
    released = [line.partition("(")[::2] for line in (FOLDERS[release] / "public-api.txt").read_text().splitlines()]
    assert [name for name, _ in released if name not in now] == []
    assert [name for name, old in released if old and not (now[name] and accepts_every_call(now[name], old))] == []


@each_release
def test_every_released_flag_keeps_its_default(release):
    for command, released in json.loads((FOLDERS[release] / "flags.json").read_text()).items():
        now = flag_defaults()[command]
        assert released.items() <= now.items()
        assert "required" not in [default for flag, default in now.items() if flag not in released]
        arguments = [flag for flag in released if not flag.startswith("-")]
        assert [flag for flag in now if not flag.startswith("-")][: len(arguments)] == arguments


@pytest.fixture(scope="module")
def drawn_now(tmp_path_factory):
    folder = tmp_path_factory.mktemp("front-ends")
    python(ROOT / "tests" / "front_ends.py", folder, QT_QPA_PLATFORM="offscreen", INKPLANE_RENDERER="cpu")
    return folder


def pixels_in(folder, name):
    with Image.open(folder / f"{name}.png") as image:
        return np.asarray(image).astype(int)


@pytest.mark.parametrize(
    ("release", "name"),
    [
        (release, each.__name__)
        for release, programs in RELEASES.items()
        for each in programs
        if each.__name__ != "text"
    ],
)
def test_each_front_end_draws_what_it_drew(release, name, drawn_now):
    now, then = pixels_in(drawn_now, name), pixels_in(FOLDERS[release], name)
    if name == "document":  # its dots of width 1.5 held up to a quarter too much ink
        assert 1 <= (255 - then[..., :3]).sum() / (255 - now[..., :3]).sum() < 1.25
    if name == "circles":  # the two on the left glance off each other, and now spin; their momentum is as it was
        ink_now, ink_then = now[:, :120, 3], then[:, :120, 3]
        assert ink_now.sum() == pytest.approx(ink_then.sum(), rel=0.002)
        assert center_of_mass(ink_now) == pytest.approx(center_of_mass(ink_then), abs=0.05)
        assert np.abs(ink_now - ink_then).sum() < 0.3 * ink_then.sum()  # each is within 3.3 pixels of its place
        now, then = now[:, 120:], then[:, 120:]
    assert np.abs(now - then).max() <= (14 if name == "document" else 1)


@each_release
def test_text_lies_where_it_lay(release, drawn_now):
    """The shapes of letters come from a font and its library, so only each line's box and color are held."""
    for rows in (slice(0, 42), slice(42, 80), slice(80, 120)):
        now, released = (pixels_in(folder, "text")[rows] for folder in (drawn_now, FOLDERS[release]))
        inked = [np.argwhere(pixels[..., 0] < 128) for pixels in (now, released)]
        boxes = [np.r_[places.min(axis=0), places.max(axis=0)] for places in inked]
        assert np.abs(boxes[0] - boxes[1]).max() <= 4
        assert np.abs(now.min(axis=(0, 1)) - released.min(axis=(0, 1))).max() <= 1
