"""The moving view."""

import numpy as np
import pytest

import board
import inkplane as ip
from inkplane.document.view.viewport import Viewport
from reference import assert_close
from support import items_of, too_big_for_a_tiny_gpu

pytestmark = pytest.mark.kernels
SIZE = 200, 130


def fresh(document, view, scale=1):
    surface = ip.Surface(*SIZE, scale=scale)
    surface.clear(document.background)
    surface.draw(document, view)
    return surface.pixels()


@pytest.fixture
def document():
    document = board.fill(ip.Document(), 60)
    top = document.add_layer()
    top.opacity = 0.6
    top.stroke([(-90, -50), (80, 60)], width=40, color="orange")
    top.stroke([(-90, 50), (80, -60)], width=9, erase=True)
    return document


def tiles_drawn(viewport, monkeypatch):
    areas, draw = [], viewport._draw

    def counted(tiles, rough=False):
        areas.append((tiles.right - tiles.left) * (tiles.bottom - tiles.top))
        draw(tiles, rough)

    monkeypatch.setattr(viewport, "_draw", counted)
    return areas


@pytest.mark.parametrize("scale", [1, 1.5])
@too_big_for_a_tiny_gpu
def test_the_refined_picture_is_a_fresh_render(document, scale, renderer, monkeypatch):
    monkeypatch.setattr("inkplane.document.view.viewport._POINTS_A_PIECE", 200)  # so that there are many pieces
    viewport = Viewport(document, *SIZE, scale=scale)
    for view in (ip.View(), ip.View((7.3, 2), 0.6, 25)):
        calls = next(count for count in range(1, 999) if viewport.update(view, budget_ms=0))
        assert calls > 3
        # On the GPU, a piece's points may go as float32 where the whole picture's cannot.
        assert_close(viewport.surface.pixels(), fresh(document, view, scale), 0 if renderer == "cpu" else 1)


@pytest.mark.parametrize("background", ["white", "#0000ff40"])
def test_a_pan_draws_only_what_it_uncovers(document, background, renderer, monkeypatch):
    document.background = background
    viewport = Viewport(document, *SIZE)
    viewport.update(view := ip.View(zoom=1.7, angle=30))
    areas = tiles_drawn(viewport, monkeypatch)
    for step, tiles in (((0, 0), 0), ((5, 0), 5), ((0, -9), 7), ((-3, -3), 12)):
        view = ip.View(view.to_canvas(np.add(step, (100, 65)), SIZE), 1.7, 30)
        areas.clear()
        assert viewport.update(view)
        assert sum(areas) == tiles
        assert_close(viewport.surface.pixels(), fresh(document, view), 1 if background == "white" else 4)


def test_an_edit_redraws_only_what_it_touched(document, renderer, monkeypatch):
    viewport, layer = Viewport(document, *SIZE), document.layers[0]
    viewport.update(ip.View())
    areas = tiles_drawn(viewport, monkeypatch)
    for edit, tiles in (
        (lambda: layer.stroke([(-90, -55), (-80, -45)], color="red"), 1),
        (lambda: document.transform(layer.ids[-1], offset=(32, 0)), 2),
        (document.undo, 2),
        (lambda: document.delete(layer.ids[-1]), 1),
        (lambda: layer.stroke([(900, 900)]), 0),
        (lambda: setattr(layer, "name", "renamed"), 0),
        (lambda: setattr(layer, "visible", False), 35),
    ):
        areas.clear()
        edit()
        assert viewport.update(ip.View())
        assert sum(areas) == tiles
        assert_close(viewport.surface.pixels(), fresh(document, ip.View()), 0)


def test_pans_edits_and_zooms_in_any_order_end_sharp(document):
    rng, viewport, view = np.random.default_rng(0), Viewport(document, *SIZE), ip.View()
    for step in range(150):
        if step % 40 == 0:
            view = ip.View(view.center, rng.choice([0.5, 1, 2]))
        view = ip.View(
            view.center + rng.integers(-30, 30, 2) / view.zoom - np.round(np.divide(view.center, 8)) * 2, view.zoom
        )
        if step % 3 == 0:
            document.layers[0].stroke(rng.uniform(-90, 90, (2, 2)), color=rng.random(3))
        viewport.update(view, budget_ms=0)
        if step % 10 == 9:
            viewport.update(view)
            assert_close(viewport.surface.pixels(), fresh(document, view), 1)


@pytest.mark.parametrize("zoom", [1, 0.3, 0.1, 0.03])
def test_the_first_rough_picture_has_the_ink_and_no_hole(zoom):
    document = board.fill(ip.Document(), 20_000, shuffled=True)
    document.layers[0].stroke([(0, 2900)], width=30)  # alone, below the writing
    hidden = document.add_layer()
    hidden.stroke([(0, -2900)], width=300)
    hidden.visible = False
    viewport, view = Viewport(document, 256, 192), ip.View(zoom=zoom)
    assert not viewport.update(view, budget_ms=0)
    rough, sharp = (
        (255 - pixels[..., :3].astype(int)).reshape(6, 32, 8, 32, 3).sum(axis=(1, 3, 4))
        for pixels in (viewport.surface.pixels(), ip.render(document, (256, 192), view=view))
    )
    assert rough[sharp > 50].all()
    assert 0.5 < rough.sum() / sharp.sum() < 2.2


def test_strokes_under_an_eighth_of_a_pixel_keep_their_ink():
    document, picture = ip.Document(), ip.Picture()
    points = np.random.default_rng(0).uniform(-500, 500, (40_000, 1, 2)) + np.linspace((0, 0), (1.5, 0), 9)
    for target in (document.layers[0], picture):
        target.strokes(points, width=0.5)
    taken, view = ip.Picture(), ip.View(zoom=0.05)
    document.add_to(taken, view, SIZE)
    assert len(items_of(taken).radii) == 40_000
    assert_close(fresh(document, view), ip.render(picture, SIZE, view=view), 2)
    ink = (255 - fresh(document, view)[..., 0]).sum() / 255 / view.zoom**2
    assert ink == pytest.approx(40_000 * (1.5 * 0.5 + np.pi * 0.25**2), rel=0.03)
