"""The manual's examples, the sample, and the list of public names."""

import importlib
import inspect
import re

import numpy as np
import pytest
from PIL import Image

import inkplane as ip
from foreign import milton
from inkplane.circles import Circles
from inkplane.document.layer import Layer
from inkplane.pen import Sprite
from public_api import RECORD, public_lines
from support import ROOT, python

HEADLESS = {"QT_QPA_PLATFORM": "offscreen", "SDL_VIDEODRIVER": "dummy"}
PAGES = [
    page for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))] if "```python" in page.read_text()
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path):
    (tmp_path / "notes.mlt").write_bytes(milton(3))
    python("-c", "\n".join(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)), cwd=tmp_path, **HEADLESS)


def test_the_sample_has_its_dark_moon_in_bright_ink(tmp_path):
    python("-m", "inkplane.demos.sample", tmp_path / "sample.png")
    with Image.open(tmp_path / "sample.png") as image:
        pixels = np.asarray(image)
    assert (pixels[300:500, 940:1140] == (0x0B, 0x0D, 0x21, 255)).all()
    assert pixels[150:220, 940:1140, 0].mean() > 100


@pytest.mark.parametrize("name", ["spirograph", "stamps"])
def test_the_manual_shows_the_demos_as_they_are(name):
    assert (ROOT / "src" / "inkplane" / "demos" / f"{name}.py").read_text() in (ROOT / "docs" / "pen.md").read_text()


def test_the_public_names_signatures_and_flags_are_as_released():
    """Lines may be added, by running tests/public_api.py. None may change, but to gain an optional argument."""
    assert list(public_lines()) == RECORD.read_text().splitlines()


def words_for(thing):
    """Its docstring, with those that it refers to, as "`Picture.text`" does, and for a picture's calls the class's."""
    words = inspect.getdoc(thing) or ""
    owners = {"Picture": ip.Picture, "Circles": Circles}
    for owner, member in re.findall(r"`(Picture|Circles)\.(\w+)`", words):
        words += inspect.getdoc(getattr(owners[owner], member)) + inspect.getdoc(owners[owner])
    return words + inspect.getdoc(ip.Picture) * thing.__qualname__.startswith("Picture.")


def test_the_reference_names_every_argument():
    modules = "inkplane", *[f"inkplane.{name}" for name in ("circles", "wireframe", "mode7", "pen", "smoothing")]
    things = {getattr(module, name) for module in map(importlib.import_module, modules) for name in module.__all__}
    things -= {ip.Drawable, ip.InkplaneError, ip.InkplaneWarning}
    members = [each for own in {*things, Layer} if inspect.isclass(own) for each in vars(own).values()]
    routines = [getattr(each, "__func__", each) for each in members if inspect.isroutine(each)]
    calls = [*things - {Sprite}, *[each for each in routines if not getattr(each, "__name__", "_").startswith("_")]]
    missing = [
        f"{call.__qualname__}: {name}"
        for call in calls
        for name in inspect.signature(call).parameters.keys() - {"self", "cls", "style"}
        if not re.search(rf"\b{name}", words_for(call), re.IGNORECASE)
    ]
    assert len(calls) > 150 and not missing, missing
