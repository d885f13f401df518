"""Exports, with SVG and PDF drawn by outside renderers."""

import os
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import inkplane as ip
from fills import ring
from foreign import milton
from inkplane.cli.main import main
from inkplane.mode7 import Ground
from oracle import Stroke
from reference import assert_close, build, random_contents
from support import load_quietly, need_tool, sample

SVG = "{http://www.w3.org/2000/svg}"


def pixels_of(path, size=None):
    """Vector files are drawn three times as large and shrunk, since poppler thickens thin lines."""
    if path.suffix == ".svg":
        need_tool("rsvg-convert", "librsvg2-bin")
        subprocess.run(["rsvg-convert", "-z", "3", path, "-o", path.with_name("drawn.png")], check=True)
    elif path.suffix == ".pdf":
        need_tool("pdftoppm", "poppler-utils")
        done = subprocess.run(
            ["pdftoppm", "-r", "288", "-singlefile", path, path.with_name("drawn")], capture_output=True
        )
        assert (done.returncode, done.stderr) == (0, b"")
    drawn = {".svg": path.with_name("drawn.png"), ".pdf": path.with_name("drawn.ppm")}.get(path.suffix)
    with Image.open(drawn or path) as image:
        return np.asarray(image.convert("RGB").reduce(3) if drawn else image.convert("RGB"), float)


def assert_like_the_png(thing, suffix, folder, region, scale=1, **options):
    for name in ("a.png", f"a{suffix}"):
        ip.export(thing, folder / name, region=region, scale=scale, **options)
    ours = pixels_of(folder / "a.png")
    theirs = pixels_of(folder / f"a{suffix}")
    assert theirs.shape == ours.shape
    error, ink = np.abs(theirs - ours), np.abs(ours - np.median(ours, axis=(0, 1)))
    assert ink.any()
    assert error.sum() < (0.25 if suffix == ".pdf" else 0.12) * ink.sum()
    assert (error > 110).mean() < 1e-4


@pytest.mark.parametrize("suffix", [".svg", ".pdf"])
@pytest.mark.parametrize(
    ("name", "region", "scale"),
    [
        ("mlt/aztec-sketch-v9.mlt", (-42_000, -26_000, 0, -5000), 1 / 70),
        ("mlt/filefinder-notes-v5.mlt", (-700, -400, 1700, 1000), 0.3),
        ("xopp/chore-probability.xopp", (0, 0, 400, 300), 2),
        ("xopp/gravmag-notes.xoj", (100, 100, 600, 500), 1),
        ("xopp/linear-pi-notes.xopp", (100, 80, 600, 480), 1.5),
        ("xopp/pygame-notes.xopp", (100, 150, 600, 550), 1),
        ("xopp/raycast-notes.xopp", (0, 1400, 500, 1900), 1),
        ("xopp/xpp-strokes.xopp", (100, 100, 700, 700), 1),
    ],
)
def test_real_drawings_as_vectors(name, region, scale, suffix, tmp_path):
    assert_like_the_png(load_quietly(sample(f"ink/{name}")), suffix, tmp_path, region, scale, outlines=True)


@pytest.mark.parametrize("suffix", [".svg", ".pdf"])
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.filterwarnings("ignore:soft or translucent erasers")
def test_layers_translucency_and_erasing_as_vectors(seed, suffix, tmp_path):
    picture = build(random_contents(np.random.default_rng(seed), (120, 90), 40))
    assert_like_the_png(picture, suffix, tmp_path, (0, 0, 120, 90), 2)
    assert np.abs(pixels_of(tmp_path / "a.png") - pixels_of(tmp_path / f"a{suffix}")).mean() < 1.5


@pytest.mark.parametrize("suffix", [".svg", ".pdf"])
def test_hundreds_of_erasers_in_turn_with_ink(suffix, tmp_path):
    document, rng = ip.Document(), np.random.default_rng(0)
    points = rng.uniform(0, 40, (700, 1, 2)) + rng.normal(0, 5, (700, 2, 2))
    document.layers[0].strokes(points, width=4, color=rng.random((700, 3)), erase=np.arange(700) % 2)
    assert_like_the_png(document, suffix, tmp_path, (0, 0, 40, 40), 4)


def test_layers_keep_their_names_as_text_and_even_strokes_their_centre_lines(tmp_path):
    document, name = ip.Document(), '</title><script>") é\0\ud800'
    document.layers[0].name = name
    document.layers[0].stroke([(0, 0), (96, 48)], width=3)
    document.add_layer("taper").stroke([(0, 0), (9, 9)], width=[1, 4])
    document.add_layer("hidden").visible = False
    for suffix in (".svg", ".pdf"):
        ip.export(document, tmp_path / f"a{suffix}", region=(0, 0, 96, 48))
    root, shown = ElementTree.parse(tmp_path / "a.svg").getroot(), name[:-2] + "\ufffd\ufffd"
    assert [group.find(f"{SVG}title").text for group in root.iter(f"{SVG}g")] == [shown, "taper"]
    even, taper = root.iter(f"{SVG}path")
    assert (even.get("d"), even.get("stroke-width"), taper.get("stroke")) == ("M0.000 0.000L96.000 48.000", "3", None)
    pdf = (tmp_path / "a.pdf").read_bytes()
    assert b"/MediaBox [0 0 72 36]" in pdf
    assert b"(taper)" in pdf
    assert shown.encode("utf-16-be").hex().encode() in pdf
    assert b"/Image" not in pdf


@pytest.mark.parametrize("suffix", [".svg", ".pdf"])
def test_fills_and_sprites(suffix, tmp_path):
    picture, pixels = ip.Picture(), np.random.default_rng(0).random((3, 4, 4)).repeat(12, 0).repeat(12, 1)
    picture.polygon(ring(5, 90, 2), color="teal", rule="evenodd")
    picture.sprites(ip.Image(pixels), [(60, 70), (150, 120)], angle=[20, 200], scale=[(1, 2), (-1, 1)], opacity=0.8)
    with picture.layer(0.6):
        picture.polygon(np.r_[ring(5, 50, 2), [(np.nan, 0)], ring(3, 20, 1, (30, 170))], color="red")
        picture.stroke([(0, 100), (200, 110)], width=9, erase=True)
    assert_like_the_png(picture, suffix, tmp_path, (0, 0, 200, 200), 1.5)


@pytest.mark.parametrize("suffix", [".svg", ".pdf"])
def test_text_shows_in_place_and_stays_text(suffix, tmp_path):
    need_tool("fc-match", "fontconfig")
    picture, words = ip.Picture(), "<b>) Tj & é"
    picture.text(words, (10, 50), size=40, color="navy", font="DejaVuSans-Bold.ttf")
    ip.export(picture, tmp_path / "a.png", region=(0, 0, 330, 70))
    ip.export(picture, tmp_path / f"a{suffix}", region=(0, 0, 330, 70))
    ours, theirs = (255 - pixels_of(tmp_path / name) for name in ("a.png", f"a{suffix}"))
    assert np.abs(ours - theirs).sum() < 0.3 * ours.sum()
    if suffix == ".svg":
        assert ElementTree.parse(tmp_path / "a.svg").find(f"{SVG}text").text == words


def test_a_ground_is_left_out_of_vectors_with_a_warning(tmp_path):
    with pytest.warns(ip.InkplaneWarning, match="leave out Mode 7"):
        ip.export(Ground(ip.Image(np.ones((4, 4, 3)))), tmp_path / "a.svg")


@pytest.mark.parametrize("as_document", [False, True])
def test_bands_leave_no_seams(as_document, tmp_path, monkeypatch, renderer):
    monkeypatch.setattr("inkplane.formats.raster._WIDEST_PIECE", 50)
    rng, thing, shares = np.random.default_rng(0), ip.Document() if as_document else ip.Picture(), []
    target = thing.layers[0] if as_document else thing
    target.strokes(rng.uniform(0, 70, (12, 3, 2)), width=rng.uniform(0, 9, (12, 3)), color=rng.random((12, 4)))
    ip.export(thing, tmp_path / "a.png", region=(0, 0, 65.5, 60), scale=2, progress=shares.append)
    assert_close(pixels_of(tmp_path / "a.png"), ip.render(thing, (131, 120), view=ip.View((32.75, 30), 2))[..., :3], 1)
    assert shares == pytest.approx([1 / 3, 2 / 3, 1])


def test_an_image_wider_than_any_surface(tmp_path):
    ip.export(build([Stroke([(0, 2), (40_000, 2)], 2)]), tmp_path / "a.png", region=(0, 0, 40_000, 4))
    assert (pixels_of(tmp_path / "a.png")[..., 0].T == (255, 0, 0, 255)).all()


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".svg", ".pdf"])
def test_an_interrupted_export_leaves_only_the_old_file(suffix, tmp_path):
    def interrupt(_):
        raise KeyboardInterrupt

    (path := tmp_path / f"a{suffix}").write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt):
        ip.export(build([Stroke([(0, 0)])]), path, progress=interrupt)
    assert (os.listdir(tmp_path), path.read_bytes()) == ([path.name], b"old")


def test_no_export_overwrites_its_own_input(tmp_path):
    with ip.Document(tmp_path / "a.png") as document, pytest.raises(ip.InkplaneError, match="overwrite"):
        ip.export(document, tmp_path / "a.png")
    with pytest.raises(ip.InkplaneError, match="overwrite"):
        ip.export([ip.load(tmp_path / "a.png")], tmp_path / "." / "a.png")


def test_the_command_converts_and_then_exports(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.mlt").write_bytes(milton(3))
    assert main(["render", "a.mlt", "-o", "a.inkplane"]) == 0
    assert main(["render", "a.mlt", "-o", "a.inkplane"]) == main(["render", "a.inkplane", "-o", "a.inkplane"]) == 1
    with ip.Document("a.inkplane") as document:
        assert not document.undo()
        assert (ip.render(document) == ip.render(ip.load("a.mlt"))).all()
        assert main(["render", "a.inkplane", "-o", "a.svg", "--width", "50"]) == 0
    assert ElementTree.parse("a.svg").getroot().get("width") == "50"
