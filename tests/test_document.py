"""Documents in memory."""

import numpy as np
import pytest

import inkplane as ip
from oracle import Layer, Stroke
from reference import assert_close, drawn, expected

ACROSS, DOWN = [(5, 15), (35, 15)], [(20, 5), (20, 25)]


def test_a_new_document():
    document = ip.Document()
    (layer,) = document.layers
    assert (len(layer), layer.visible, layer.opacity, list(layer.ids)) == (0, True, 1, [])
    assert (document.bounds, document.background) == (None, (1, 1, 1, 1))
    assert (ip.render(document, (3, 3)) == 255).all()


def test_ids_rise_across_layers_and_get_gives_copies_in_the_order_asked():
    document = ip.Document()
    bottom, top = document.layers[0], document.add_layer("top")
    first = bottom.stroke([(0.1, 2**32 + 0.001)], width=0.1, color=(0.1, 0.2, 0.3))
    second, third = top.strokes([ACROSS, DOWN], width=[3, 4], erase=[False, True])
    fourth = bottom.stroke(DOWN)
    assert first < second < third < fourth
    assert (list(bottom.ids), list(top.ids), len(top)) == ([first, fourth], [second, third], 2)
    got = document.get([third, first, third])
    assert got.points.tolist() == [[20, 5], [20, 25], [0.1, 2**32 + 0.001], [20, 5], [20, 25]]
    assert got.widths.tolist() == np.float32([4, 4, 0.1, 4, 4]).tolist()
    assert (got.offsets.tolist(), got.erase.tolist()) == ([0, 2, 3, 5], [True, False, True])
    assert got.colors[1].tolist() == np.float32([0.1, 0.2, 0.3, 1]).tolist()
    got.points[:] = 0
    assert document.get(third).points.tolist() == [[20, 5], [20, 25]]
    assert document.get([]).offsets.tolist() == [0]
    with pytest.raises(ValueError, match="no stroke 99"):
        document.get([first, 99])


def test_layers_erasers_and_bounds():
    document = ip.Document()
    document.layers[0].stroke(ACROSS, width=8, color="red")
    top, hidden = document.add_layer("top"), document.add_layer("hidden")
    top.stroke(DOWN, width=6)
    top.stroke([(20, 15), (99, 15)], width=4, erase=True)
    hidden.stroke([(0, 0)], width=500)
    top.opacity, hidden.visible, document.background = 0.5, False, "navy"
    wanted = [
        Stroke(ACROSS, 8, (1, 0, 0, 1)),
        Layer([Stroke(DOWN, 6), Stroke([(20, 15), (99, 15)], 4, erase=True)], 0.5),
    ]
    assert_close(drawn(document, (40, 30)), expected(wanted, (40, 30)), 1)
    assert document.bounds == (1, 2, 39, 28)


def test_render_fits_a_document_on_its_own_background():
    document = ip.Document()
    document.background = "blue"
    document.layers[0].stroke([(1e6, -1e6)], width=1000)
    assert_close(ip.render(document, (40, 20)), expected([Stroke([(20, 10)], 20)], (40, 20), (0, 0, 1, 1)), 1)


def test_bad_values_change_nothing():
    (layer,) = ip.Document().layers
    with pytest.raises(ValueError, match="width"):
        layer.stroke(ACROSS, width=1e39)
    with pytest.raises(ValueError, match="opacity"):
        layer.opacity = 2
    assert (len(layer), layer.opacity) == (0, 1)
