"""`Picture.count` and `pick`. Each item has a color of its own, so the pixels say which is on top."""

import numpy as np
import pytest

import inkplane as ip

pytestmark = pytest.mark.kernels
SIZE = 160, 120
WHITE = ip.Image(np.pad(np.full((8, 8, 4), 255, np.uint8), ((0, 0), (0, 6), (0, 0))))
BLOB = ip.Path("M-12 0C-12-20 20-14 12 0Q0 24-12 0Z")
STAR = ip.Path("M0-12L7 10L-11-4L11-4L-7 10Z")

KINDS = {
    "disc": lambda p, at, c: p.disc(at, radius=9, color=c),
    "screen discs": lambda p, at, c: p.discs([at], radius=7, color=c, units="screen"),
    "stroke": lambda p, at, c: p.stroke(at + [(0, 0), (30, 5), (10, 30)], width=[4, 12, 6], color=c),
    "mitered": lambda p, at, c: p.stroke(at + [(0, 0), (30, 5), (5, 20)], width=7, color=c, join="miter", cap="square"),
    "dashed": lambda p, at, c: p.stroke(at + [(0, 0), (50, 9)], width=7, color=c, dash=(9, 9), cap="butt"),
    "closed": lambda p, at, c: p.stroke(at + [(0, 0), (30, 5), (10, 30)], width=6, color=c, closed=True),
    "polygon": lambda p, at, c: p.polygon(at + [(0, 0), (30, 5), (10, 30)], color=c, edge=c, edge_width=5),
    "rect": lambda p, at, c: p.rect((*at, *at + 22), radius=8, color=c),
    "screen rect": lambda p, at, c: p.rects([(*at, *at + 12)], color=c, edge=c, edge_width=5, units="screen"),
    "ellipse": lambda p, at, c: p.ellipse(at, (18, 7), angle=30, color="transparent", edge=c, edge_width=6),
    "blobs": lambda p, at, c: p.shapes(BLOB, [at], angle=40, color=c, edge=c, edge_width=4),
    "stars": lambda p, at, c: p.shapes(STAR, [at], scale=1.6, color=c, units="screen"),
    "hollow stars": lambda p, at, c: p.shapes(STAR, [at], scale=2, color="transparent", edge=c, edge_width=5),
    "sprite": lambda p, at, c: p.sprite(WHITE, at, scale=2.5, angle=20, tint=c),
    "pattern": lambda p, at, c: p.rect((*at, *at + 20), color=ip.Gradient.linear((0, 0), (9, 9), [c, c])),
    "text": lambda p, at, c: p.text("IO", at, size=45, color=c, halo=c, halo_width=2),
    "formula": lambda p, at, c: p.formula(r"\blacksquare", at, size=40, color=c),
}


def color_of(number):
    return ip.rgb(number * 5, 255 - number * 5, number * 37 % 256)


def scene(seed):
    rng, picture = np.random.default_rng(seed), ip.Picture()

    def add(count):
        for name in rng.choice(list(KINDS), count):
            number = picture.count
            KINDS[name](picture, rng.random(2) * SIZE - 8, color_of(number))
            assert picture.count == number + 1, name

    add(12)
    with picture.layer(clip=ip.Path("M20 10L150 30Q170 130 60 110Z")):
        add(10)
        with picture.transform(angle=10, offset=(9, -9)), picture.layer():
            add(6)
            picture.stroke(rng.random((4, 2)) * SIZE, width=16, erase=True)
        add(3)
    (mask := ip.Picture()).discs(rng.random((5, 2)) * SIZE, radius=30)
    with picture.layer(mask=mask, shadow=ip.Shadow((0, 0), 0, "transparent")):
        add(10)
    assert picture.count == 42
    return picture


@pytest.mark.parametrize("seed", range(8))
def test_it_agrees_with_the_pixels(seed):
    picture, view = scene(seed), [None, ip.View((70, 60), 1.4, 25)][seed % 2]
    pixels = ip.render(picture, SIZE, view=view, background="transparent").astype(int)
    windows = np.lib.stride_tricks.sliding_window_view(pixels, (3, 3), (0, 1))
    seen = set()
    for y, x in np.argwhere(np.ptp(windows, axis=(3, 4)).max(axis=2) == 0)[::23] + 1:
        wanted = round(pixels[y, x, 0] / 5) if pixels[y, x, 3] else None
        assert picture.pick((x + 0.5, y + 0.5), SIZE, view) == wanted, (x, y)
        seen.add(wanted)
    assert len(seen) > 12


def test_seamless_edges_and_labels_that_are_left_out():
    picture = ip.Picture()
    squares = np.array([(0, 0), (20, 0), (20, 20), (0, 20)]) + np.array([[(10, 10)], [(50, 10)], [(90, 10)]])
    picture.polygons(squares, edge="red", edge_width=8, seamless=True)
    picture.texts(["H", "H"], [(10, 100), (22, 100)], size=60, hide_overlaps=True, halo="white")
    assert picture.count == 5
    assert [picture.pick((x, 8), SIZE) for x in (20, 40, 60, 100)] == [0, None, 1, 2]
    assert {picture.pick((x, 65), SIZE) for x in range(80)} == {None, 3}
    picture.clear()
    assert (picture.count, picture.pick((20, 8), SIZE)) == (0, None)


def test_radius_and_faint_and_thin_ink():
    picture = ip.Picture()
    picture.disc((20, 20), radius=5, color=(0, 0, 0, 0.01))
    picture.stroke([(0, 50), (99, 50)], width=0.1, dash=(90, 1))
    picture.disc((20, 20), radius=5, color="transparent")
    with picture.layer(0):
        picture.disc((20, 20), radius=5)
    with picture.layer(blur=4, shadow=ip.Shadow((30, 0))):
        picture.disc((80, 90), radius=5)
    assert [picture.pick((28, 20), SIZE, radius=radius) for radius in (0, 2.5, 3.5)] == [None, None, 0]
    assert [picture.pick((9, y), SIZE, radius=radius) for y, radius in ((50, 0), (54, 0), (54, 5))] == [1, None, 1]
    assert [picture.pick((x, 90), SIZE) for x in (80, 110)] == [4, None]


def test_among_many_and_under_many_that_are_erased():
    rng, picture = np.random.default_rng(0), ip.Picture()
    places, radii = rng.random((20_000, 2)) * SIZE, rng.uniform(0.5, 1, 20_000) ** 8 * 3 + 0.5
    picture.discs(places, radius=radii)
    with picture.layer():
        picture.discs(np.full((3000, 2), 50), radius=9)
        picture.stroke([(50, 50)], width=40, erase=True)
    for place in [(50, 50), *rng.random((100, 2)) * SIZE]:
        under = np.flatnonzero(np.hypot(*(places - place).T) <= radii)
        assert picture.pick(place, SIZE) == (under[-1] if len(under) else None)


@pytest.mark.parametrize("options", [{"position": (1, np.nan)}, {"size": (0, 1)}, {"view": 2}, {"radius": -1}])
def test_a_wrong_argument_is_named(options):
    with pytest.raises((ValueError, TypeError), match=next(iter(options))):
        ip.Picture().pick(**{"position": (1, 1), "size": SIZE} | options)
