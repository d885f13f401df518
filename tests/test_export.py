"""Exports, with SVG and PDF drawn by outside renderers."""

import os
import re
import subprocess
from xml.etree import ElementTree

import numpy as np
import pypdf
import pytest
from PIL import Image

import inkplane as ip
from fills import ring
from foreign import milton
from inkplane.cli.main import main
from inkplane.mode7 import Ground, TileMap
from inkplane.pen import Costume, Stage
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
    assert (error > 110).mean() < (2e-4 if suffix == ".pdf" else 1e-4)  # poppler puts glyphs on whole pixels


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


def ground():
    checkers = np.indices((8, 8)).sum(axis=0) % 2
    return Ground(
        ip.Image(np.array([(0.1, 0.5, 0.1), (1, 1, 0.6)])[checkers].repeat(40, 0).repeat(40, 1)), sky="skyblue"
    )


def tile_map():
    tileset = ip.Image(np.repeat([[(0.3, 0.7, 0.3), (0.9, 0.9, 0.8)]], 16, axis=0).repeat(16, axis=1))
    return TileMap(tileset, 16, 1 + np.indices((6, 6)).sum(axis=0) % 2)


def whirled_sprite():
    stage = Stage(160, 120)
    sprite = stage.sprite(Costume(np.random.default_rng(0).random((2, 2, 3)).repeat(40, 0).repeat(40, 1)))
    sprite.set_effect("whirl", 200)
    sprite.move(40)
    return stage


@pytest.mark.parametrize("suffix", [".svg", ".pdf"])
@pytest.mark.parametrize("make", [ground, tile_map, whirled_sprite])
def test_planes_and_effects_go_into_vectors_as_pictures(make, suffix, tmp_path):
    for name in ("a.png", f"a{suffix}"):
        ip.export(make(), tmp_path / name, region=(0, 0, 160, 120), scale=2)
    ours, theirs = pixels_of(tmp_path / "a.png"), pixels_of(tmp_path / f"a{suffix}")
    assert np.abs(ours - theirs).mean() < 0.15 * np.abs(ours - ours.mean(axis=(0, 1))).mean()


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".svg", ".pdf"])
@pytest.mark.parametrize("view", [ip.View((0, 0), 60), ip.View((0.5, 0.2), 90, 35)])
@pytest.mark.parametrize("as_document", [False, True])
def test_a_view_and_a_size_give_what_render_shows(as_document, view, suffix, tmp_path):
    thing = ip.Document() if as_document else ip.Picture()
    target = thing.layers[0] if as_document else thing
    target.stroke([(-9, -1), (0, 0), (2, -7)], width=0.2, color="teal")
    target.polygon([(0, 0.5), (5, 1), (0, 1.5)], color="tomato")
    if not as_document:
        thing.discs(np.random.default_rng(0).normal(size=(200, 2)), radius=4, units="screen")
    ip.export(thing, tmp_path / f"a{suffix}", view=view, size=(240, 180))
    wanted = ip.render(thing, (240, 180), view=view)[..., :3]
    assert np.abs(pixels_of(tmp_path / f"a{suffix}") - wanted).mean() <= (0 if suffix == ".png" else 2)


@pytest.mark.parametrize("dpi", [None, 300])
def test_dpi_sizes_vectors_and_is_recorded_in_pixels(dpi, tmp_path):
    for suffix in (".png", ".jpg", ".svg", ".pdf"):
        ip.export(build([Stroke([(0, 0)])]), tmp_path / f"a{suffix}", region=(0, 0, 600, 300), scale=2, dpi=dpi)
    for name in ("a.png", "a.jpg"):
        with Image.open(tmp_path / name) as image:
            assert (image.size, image.info["dpi"]) == ((1200, 600), pytest.approx((2 * (dpi or 96),) * 2, abs=0.1))
    inches = 1200 / (dpi or 96)
    assert float(ElementTree.parse(tmp_path / "a.svg").getroot().get("width")) == pytest.approx(96 * inches)
    assert float(pypdf.PdfReader(tmp_path / "a.pdf").pages[0].mediabox.width) == pytest.approx(72 * inches)


@pytest.mark.parametrize("suffix", [".svg", ".pdf"])
@pytest.mark.parametrize(
    "draw",
    [
        lambda picture: picture.stroke(ip.Path("M50 50 Z"), width=40, cap="square"),
        lambda picture: picture.stroke(ip.Path("M20 50 H95"), width=20, cap="square", dash=[0, 30]),
        lambda picture: picture.rect(
            (0, 0, 99, 20), color=ip.Gradient.linear((0, 0), (50, 0), ["black", "red", "blue"], [0, 1, 1])
        ),
        lambda picture: picture.rect(
            (0, 0, 99, 20), color=ip.Gradient.linear((40, 0), (90, 0), ["black", "red", "blue"], [0, 0, 1])
        ),
        lambda picture: (picture.stroke([], width=[], color=np.zeros((0, 4))), picture.rect((9, 9, 50, 50))),
        lambda picture: (
            picture.rect((0, 30, 99, 70)),
            picture.stroke([(9, 9), (40, 80), (90, 40)], width=[8, 18, 5], dash=[13], dash_offset=38, erase=True),
        ),
        lambda picture: picture.stroke(
            [(9, 20), (50, 70), (90, 30)], width=30, softness=1, color=np.c_[np.zeros((3, 3)), [0.1, 1, 0.4]]
        ),
    ],
)
@pytest.mark.filterwarnings("ignore:.* has no (soft strokes|colors along)")
def test_odd_dots_stops_dashes_and_fades_as_vectors(draw, suffix, tmp_path):
    draw(picture := ip.Picture())
    assert_like_the_png(picture, suffix, tmp_path, (0, 0, 100, 100), 2)


@pytest.mark.kernels
@pytest.mark.parametrize("seed", range(6))
def test_cropping_changes_nothing_inside_and_keeps_nothing_outside(seed, tmp_path):
    rng, picture = np.random.default_rng(seed), ip.Picture()
    for turn in range(12):
        path = ip.Path().move_to(rng.uniform(-150, 250, 2))
        for points in rng.uniform(-150, 250, (3, 3, 2)):
            path.curve_to(*points) if rng.random() < 0.6 else path.line_to(points[0])
        color = (*rng.random(3), 0.5)
        if turn % 3:
            style = [{}, {"closed": True, "join": "miter", "cap": "butt"}, {"dash": [19, 11], "cap": "square"}][
                rng.integers(3)
            ]
            picture.stroke(path, width=rng.uniform(2, 7), color=color, **style)
        else:
            picture.polygon(path, color=color, rule=rng.choice(["nonzero", "evenodd"]))
    assert_like_the_png(picture, ".svg", tmp_path, (0, 0, 100, 100), 2)
    ends = re.findall(
        r"(-?[\d.]+) (-?[\d.]+)(?=[MLCz\"])", "".join(re.findall(r' d="[^"]*"', (tmp_path / "a.svg").read_text()))
    )
    assert np.abs(np.array(ends, float) - 100).max() < 100 + 2 * (4 * 3.5 + 2)


def test_a_halo_in_svg_is_a_stroke_of_its_text(tmp_path):
    (picture := ip.Picture()).text("Казахстан", (10, 40), size=24, halo="white")
    ip.export(picture, tmp_path / "a.svg")
    root = ElementTree.parse(tmp_path / "a.svg").getroot()
    (text,) = root.iter(f"{SVG}text")
    assert (text.get("stroke"), text.get("stroke-width"), text.get("paint-order")) == ("#ffffff", "6", "stroke")
    assert root.find(f"{SVG}path") is None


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
    assert main(["render", "a.mlt", "-o", "a.inkplane", "--history"]) == 0
    assert main(["render", "a.inkplane", "-o", "a.inkplane"]) == 1
    with ip.Document("a.inkplane") as document:
        assert not document.undo()
        assert (ip.render(document) == ip.render(ip.load("a.mlt"))).all()
        assert main(["render", "a.inkplane", "-o", "a.svg", "--width", "50"]) == 0
    assert ElementTree.parse("a.svg").getroot().get("width") == "50"
