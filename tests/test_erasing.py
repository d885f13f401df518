"""Erased ink is in no file that is handed out, and what is left looks as it did."""

import re
import subprocess
import warnings
from xml.etree import ElementTree

import numpy as np
import PIL.Image
import pypdf
import pytest

import inkplane as ip
from inkplane.cli.main import main
from support import load_quietly, need_tool, sample
from test_export import SVG, assert_like_the_png
from test_items import SIZE, WHOLE, draw_every_kind, encoded

BOX = (0, 0, *SIZE)


def scribbles(seed):
    """Ink of every kind, in turn with hard erasers of every kind."""
    rng, document = np.random.default_rng(seed), ip.Document()
    layer = document.layers[0]
    for turn in range(24):
        points = rng.random(2) * SIZE + rng.normal(0, 22, (rng.integers(1, 7), 2)).cumsum(0)
        color = (*rng.random(3) * 0.7, rng.choice([1, 1, 0.5]))
        width = rng.uniform(1, 30, len(points) if rng.random() < 0.4 else None)
        style = [{}, {}, {"dash": (14, 20)}, {"cap": "square"}][rng.integers(4) if np.ndim(width) == 0 else 0]
        if turn % 4 == 3:
            layer.stroke(points, width=width, erase=True, **style)
        elif turn % 8 == 1 and len(points) > 2:
            layer.polygon(points, color=color, rule=rng.choice(["nonzero", "evenodd"]))
        elif turn % 8 == 5:
            layer.text("Answer 42", points[0], size=26, color=color, angle=rng.uniform(-40, 40))
        else:
            layer.stroke(points, width=width, color=color, **style)
    return document


def copy_of(document, folder):
    ip.export(document, folder / "copy.inkplane")
    return ip.load(folder / "copy.inkplane")


def items_in(document):
    return [document.item(id) for layer in document.layers for id in layer.items]


def assert_alike(copy, document, size=SIZE, view=WHOLE):
    """Edges move by a fraction of a pixel: an eraser's coverage multiplies the ink's, where geometry subtracts."""
    ours, theirs = (ip.render(each, size, view=view).astype(int) for each in (copy, document))
    error = np.abs(ours - theirs).max(axis=2)
    assert (theirs != theirs[0, 0]).any()
    assert error.mean() < 0.5
    assert (error > 100).mean() < 2e-4


@pytest.mark.kernels
@pytest.mark.parametrize("seed", range(12))
def test_a_copy_looks_the_same_with_no_erasers(seed, tmp_path):
    copy = copy_of(document := scribbles(seed), tmp_path)
    assert any(item.erase for item in items_in(document))
    assert not any(item.erase for item in items_in(copy))
    assert_alike(copy, document, (720, 480), ip.View((120, 80), 3))


@pytest.mark.parametrize("suffix", [".svg", ".pdf"])
@pytest.mark.parametrize("seed", range(3))
def test_vectors_look_the_same_with_no_masks(seed, suffix, tmp_path):
    assert_like_the_png(scribbles(seed), suffix, tmp_path, BOX, 2)
    assert not re.search(b"<mask|/SMask", (tmp_path / f"a{suffix}").read_bytes())


def test_a_real_drawing_keeps_its_look(tmp_path):
    document = load_quietly(sample("ink/mlt/aztec-sketch-v9.mlt"))
    copy = copy_of(document, tmp_path)
    assert not any(item.erase for item in items_in(copy))
    assert_alike(copy, document, (1200, 700), ip.View.fit(document.bounds, (1200, 700)))


def test_a_cut_line_stays_a_centre_line(tmp_path):
    picture = ip.Picture()
    picture.stroke([(0, 10), (100, 10)], width=2)
    picture.stroke([(50, 0), (50, 20)], width=20, erase=True)
    ip.export(picture, tmp_path / "a.svg", region=(0, 0, 100, 20))
    (path,) = ElementTree.parse(tmp_path / "a.svg").iter(f"{SVG}path")
    xs = [float(x) for x in re.findall(r"[ML]([\d.]+) 10.000", path.get("d"))]
    assert (path.get("stroke-width"), xs) == ("2", pytest.approx([0, 39, 61, 100], abs=0.1))


def test_an_erased_answer_is_nowhere_in_the_handout(tmp_path):
    need_tool("pdftotext", "poppler-utils")
    document, noise = ip.Document(), np.random.default_rng(0).integers(1, 256, (40, 40, 3), np.uint8)
    layer = document.layers[0]
    layer.text("Question", (10, 20))
    layer.text("Half gone", (10, 62))
    layer.text("Secret", (50, 90))
    layer.stroke([(77.125, 100), (88, 100)])
    layer.image(encoded(noise), (0, 70, 40, 110))
    layer.stroke([(70, 60), (70, 130)], width=100, erase=True, cap="butt")
    document.delete(layer.text("Deleted", (10, 40)))
    document.add_layer().visible = False
    document.layers[1].text("Hidden", (10, 40))
    for suffix in ("pdf", "svg", "inkplane"):
        ip.export(document, tmp_path / f"a.{suffix}", **({} if suffix == "inkplane" else {"region": BOX}))

    assert subprocess.check_output(["pdftotext", tmp_path / "a.pdf", "-"]).split() == [b"Question"]
    for data in ((tmp_path / "a.svg").read_bytes(), (tmp_path / "a.inkplane").read_bytes()):
        assert b"Question" in data
        traces = b"Secret", b"Half gone", b"Deleted", b"Hidden", b"77.125", np.float64(77.125).tobytes(), encoded(noise)
        assert not any(trace in data for trace in traces)
    image = pypdf.PdfReader(tmp_path / "a.pdf").pages[0].images[0]
    pixels = np.asarray(image.image.convert("RGBA").resize((40, 40), PIL.Image.Resampling.NEAREST))
    assert pixels[:, :19].all()
    assert not np.asarray(image.image)[:, image.image.width * 21 // 40 :].any()
    copy = ip.load(tmp_path / "a.inkplane")
    assert not copy.undo()
    assert_alike(copy, document)


def test_a_copy_leaves_the_open_document_alone(tmp_path):
    with ip.Document(tmp_path / "lesson.inkplane") as document:
        draw_every_kind(document.layers[0])
        document.flush()
        before = document.path.read_bytes(), document.layers[0].items.tolist()
        with pytest.warns(ip.InkplaneWarning, match="erasers on soft ink"):
            assert_alike(copy_of(document, tmp_path), document)
        assert (document.path.read_bytes(), document.layers[0].items.tolist()) == before
        assert document.path.name == "lesson.inkplane"
        assert document.undo()


@pytest.mark.parametrize("style", [{"softness": 1}, {"color": (0, 0, 0, 0.5)}])
def test_a_soft_or_translucent_eraser_stays_a_mask_with_a_warning(style, tmp_path):
    picture = ip.Picture()
    picture.stroke([(0, 20), (100, 20)], width=30)
    picture.stroke([(50, 0), (50, 40)], width=30, erase=True, **style)
    with pytest.warns(ip.InkplaneWarning) as caught:
        assert_like_the_png(picture, ".svg", tmp_path, (0, 0, 100, 40), 2)
    assert any("still in the file" in str(each.message) for each in caught)


def test_an_eraser_cuts_only_its_own_layer_and_no_page(tmp_path):
    document = ip.Document()
    document.add_page(BOX, color="gold", ruling="grid")
    document.layers[0].stroke([(0, 40), (240, 40)], width=20)
    top = document.add_layer()
    top.stroke([(0, 90), (240, 90)], width=20, color="red")
    top.stroke([(120, 0), (120, 160)], width=60, erase=True)
    top.stroke([(0, 130), (240, 130)], width=20, color="blue")
    assert_like_the_png(document, ".pdf", tmp_path, BOX)
    assert_alike(copy_of(document, tmp_path), document)


def test_ink_that_is_wholly_erased_does_not_size_a_picture(tmp_path):
    with ip.Document(tmp_path / "a.inkplane") as document:
        document.layers[0].strokes([[(0, 0), (100, 40)], [(2900, 0), (3000, 0)]])
        document.layers[0].stroke([(2900, 0), (3000, 0)], width=30, erase=True)
    assert main(["render", str(tmp_path / "a.inkplane"), "-o", str(tmp_path / "a.png"), "--scale", "1"]) == 0
    with PIL.Image.open(tmp_path / "a.png") as image:
        assert 100 < image.width < 112


@pytest.mark.kernels
@pytest.mark.parametrize("far", [1e-300, 1e-9, 1e9, 1e30])
@pytest.mark.parametrize("wide", [0, 1e-30, 3, 1e30])
def test_odd_sizes_are_cut_without_a_fault(far, wide, tmp_path):
    document = ip.Document()
    document.layers[0].stroke([(0, 0), (far, far), (np.nan, 0), (9, 9), (9, 9)], width=5)
    document.layers[0].polygon([(0, 0), (far, 0), (0, far)])
    document.layers[0].stroke([(-far, far), (far, 0), (far, 0)], width=wide, erase=True)
    with warnings.catch_warnings(action="ignore", category=ip.InkplaneWarning):
        ip.export(document, tmp_path / "a.svg", region=(0, 0, 20, 20))
    assert b"nan" not in (tmp_path / "a.svg").read_bytes()
    assert len(items_in(copy_of(document, tmp_path))) <= 3
