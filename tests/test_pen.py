"""Scratch's pen."""

import colorsys
import json
import tracemalloc

import numpy as np
import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import inkplane as ip
from inkplane.items import columns as items
from inkplane.pen import Costume, Stage
from inkplane.pen.look import EFFECTS
from inkplane.pen.marks import _MARK
from oracle import Stroke
from reference import assert_close, drawn, expected, sprite_by_formula
from support import need_tool, sample

ART = np.random.default_rng(0).integers(0, 256, (20, 30, 4), dtype=np.uint8)
SIZE = 90, 70


def layer_of(stage):
    pixels = stage.pixels().astype(float)
    pixels[..., :3] *= pixels[..., 3:] / 255
    return pixels


def check_call(call, mark, rows):
    """The vectors hold what Scratch hands to its renderer: before the half-pixel rule and the stamp's rounding."""
    ends = (mark["ends"] - (240, 180)) * (1, -1)
    if call["call"] == "penStamp":
        row, radians = rows.pop(0), np.radians(call["direction"] - 90)
        assert_allclose(ends[0], np.floor(np.add(call["xy"], 0.5)))
        assert_allclose(
            row[items.COS : items.HEIGHT + 1], [np.cos(radians), np.sin(radians), *call["scale"]], atol=1e-9
        )
        assert mark["color"][3] == np.float32(1 - call["ghost"] / 100)
        return
    shift = 0.5 if call["diameter"] in (1, 3) else 0
    assert_allclose(ends - shift, np.resize(call["xy"], (2, 2)), atol=1e-9)
    assert (mark["shape"], mark["radius"] * 2) == (items.STROKE, call["diameter"])
    assert_array_equal(mark["color"], np.nan_to_num(np.array(call["rgba"], float)).astype(np.float32))


@pytest.mark.filterwarnings("ignore::inkplane.InkplaneWarning")
def test_all_the_vectors_recorded_from_scratch():
    vectors = json.loads(sample("scratch-pen-vectors.json").read_text())["vectors"]
    assert len(vectors) == 150
    for vector in vectors:
        stage = Stage(fencing=False)
        sprites = [sprite := stage.sprite(Costume(np.ones((100, 100, 3)), resolution=1))]
        for name, *arguments in vector["ops"]:
            if name == "select":
                sprite = sprites[arguments[0]]
            elif twin := getattr(sprite, name)(*arguments):
                sprites.append(twin)
        for name, value in vector["state"].items():
            tolerance = 1e-9 if name in ("x", "y") else 0
            assert_allclose(getattr(sprite, name), np.array(value, float), 0, tolerance, err_msg=vector["name"])
        calls = []
        for call in vector["calls"]:
            calls = [] if call["call"] == "penClear" else [*calls, call]
        queue = stage._layer.marks
        rows = list(np.frombuffer(bytes(queue._sprite_rows)).reshape(-1, items.SPRITE_FIELDS))
        for call, mark in zip(calls, np.frombuffer(bytes(queue.packed), _MARK), strict=True):
            check_call(call, mark, rows)


@pytest.mark.parametrize("size", [1, 1.01, 2, 3, 5, 24.5])
@pytest.mark.parametrize("scale", [1, 2])
def test_each_move_is_a_capsule_by_scratchs_formula(size, scale, renderer):
    stage = Stage(*SIZE, scale=scale)
    pen = stage.sprite()
    pen.set_color(0x80FF0000)
    pen.set_size(size)
    pen.pen_down()
    pen.goto(30.25, 12)
    pen.goto(-20, -31.5)
    path = (np.array([(0, 0), (0, 0), (30.25, 12), (-20, -31.5)]) + (0.5 if size in (1, 3) else 0)) * (1, -1) + (45, 35)
    moves = [Stroke(path[k : k + 2] * scale, size * scale, (1, 0, 0, 128 / 255)) for k in range(3)]
    assert_close(layer_of(stage), expected(moves, np.multiply(SIZE, scale)), 1)


def test_the_first_dot_fills_one_pixel_and_erase_all_removes_it():
    stage = Stage()
    stage.sprite().pen_down()
    assert np.argwhere(stage.pixels()[..., 3]).tolist() == [[179, 240]]
    assert stage.pixels()[179, 240].tolist() == [0, 0, 255, 255]
    stage.sprite().pen_down()
    stage.erase_all()
    assert not stage.pixels().any()


def test_a_color_name_draws_black_with_a_warning():
    pen = Stage().sprite()
    with pytest.warns(ip.InkplaneWarning, match="hex") as caught:
        pen.set_color("red")
    assert (pen.rgba, caught[0].filename) == ((0, 0, 0, 1), __file__)


@pytest.mark.parametrize(
    ("costume", "direction", "corner", "other_corner"),
    [
        (None, 90, (240, 180), (-240, -180)),
        (Costume(np.ones((60, 101, 3)), resolution=1), 90, (275, 195), (-275, -195)),
        (Costume(np.ones((60, 101, 3)), resolution=1), 0, (255, 215), (-255, -215)),
        (Costume(np.ones((20, 40, 3)), center=(0, 0)), 90, (235, 185), (-255, -175)),
    ],
)
def test_fencing(costume, direction, corner, other_corner):
    sprite = Stage().sprite(costume)
    sprite.point_in_direction(direction)
    sprite.goto(999, "Infinity")
    assert (sprite.x, sprite.y) == corner
    sprite.goto(-999, -999)
    assert (sprite.x, sprite.y) == other_corner


def stamped(costume, *calls):
    stage = Stage(*SIZE)
    sprite = stage.sprite(costume)
    for name, *arguments in calls:
        getattr(sprite, name)(*arguments)
    sprite.stamp()
    return layer_of(stage)


def assert_mostly_close(actual, wanted, share=0.004):
    """Nearest samples on the border between two texels may go either way."""
    assert (np.abs(actual - wanted) > 1.5).any(axis=-1).mean() <= share
    assert wanted.any()


@pytest.mark.kernels
@pytest.mark.parametrize(
    ("style", "angle", "mirror"), [("all around", -125, 1), ("left-right", 0, -1), ("don't rotate", 0, 1)]
)
def test_a_stamp_turns_about_its_rotation_centre_on_a_whole_pixel(style, angle, mirror, renderer):
    calls = ("set_rotation_style", style), ("point_in_direction", -35), ("goto", 4.5, -2.5), ("set_sprite_size", 400)
    middle = 50 + 37j + complex(10 * mirror, 4) * np.exp(1j * np.radians(angle))
    wanted = sprite_by_formula(ART, SIZE, (middle.real, middle.imag), angle, (2 * mirror, 2))
    assert_mostly_close(stamped(Costume(ART, center=(10, 8)), *calls), wanted)


def whirled(place):
    offset = place - (0.5 + 0.5j)
    return offset * np.exp(1j * np.radians(150) * np.maximum(1 - 2 * abs(offset), 0) ** 2) + (0.5 + 0.5j)


def bulged(place):
    offset = place - (0.5 + 0.5j)
    return offset / abs(offset) * np.where(abs(offset) < 0.5, (2 * abs(offset)) ** 1.8 / 2, abs(offset)) + (0.5 + 0.5j)


def in_cells(place):
    return (np.floor(place.real * 60 / 7) + 0.5) * 7 / 60 + 1j * (np.floor(place.imag * 40 / 7) + 0.5) * 7 / 40


def tiled(place):
    return place.real * 3 % 1 + 1j * (place.imag * 3 % 1)


@pytest.mark.kernels
@pytest.mark.parametrize(
    ("effects", "bend"),
    [
        ({"whirl": 150}, whirled),
        ({"fisheye": 80}, bulged),
        ({"pixelate": -70}, in_cells),
        ({"mosaic": 20}, tiled),
        ({"fisheye": 80, "whirl": 150, "pixelate": 70, "mosaic": 20}, lambda p: bulged(whirled(in_cells(tiled(p))))),
    ],
)
def test_effects_that_bend(effects, bend, renderer):
    pixels = stamped(Costume(ART, resolution=0.5), *[("set_effect", *effect) for effect in effects.items()])
    assert_mostly_close(pixels, sprite_by_formula(ART, SIZE, (45, 35), 0, (2, 2), bend=bend))


@pytest.mark.kernels
@pytest.mark.parametrize(("color", "brightness", "ghost"), [(70, 0, 0), (200, 0, 0), (0, -30, 0), (-35, 20, 40)])
def test_effects_that_recolor(color, brightness, ghost, renderer):
    def recolored(rgb):
        hue, saturation, value = colorsys.rgb_to_hsv(*rgb)
        if color and value < 0.055:
            hue, saturation, value = 0, 1, 0.055
        elif color and saturation < 0.09:
            hue, saturation = 0, 0.09
        return np.clip(np.add(colorsys.hsv_to_rgb((hue + color / 200) % 1, saturation, value), brightness / 100), 0, 1)

    art = ART[..., :3].copy()
    art[0] = np.arange(0, 240, 8)[:, None]
    wanted = np.dstack([np.apply_along_axis(recolored, 2, art / 255), np.ones((20, 30))]) * 255 * (1 - ghost / 100)
    calls = ("change_effect", "COLOR", color), ("set_effect", "brightness", brightness), ("set_ghost", ghost)
    assert_close(stamped(Costume(art, resolution=1), *calls)[25:45, 30:60], wanted, 1.1)


SVG = '<svg xmlns="http://www.w3.org/2000/svg" {}><circle cx="10" cy="10" r="8" fill="#0f0"/></svg>'
LINKS = "".join(f'<mask id="m{n}"><rect width="9" height="9" mask="url(#m{(n + 1) % 3})"/></mask>' for n in range(3))
RING = SVG.format('width="9" height="9" mask="url(#m0)"').replace("<circle", LINKS + '<circle mask="url(#m0)"')


@pytest.mark.parametrize(
    "size",
    [
        'width="20" height="20px"',
        'viewBox="0,0 20 20" width="100%"',
        'width="15pt" height="15pt"',
        'width="20" viewBox="0 0 20 20"',
    ],
)
def test_an_svg_costume_is_sharp_at_any_size(size, tmp_path, renderer):
    (tmp_path / "dot.svg").write_text("\ufeff" + SVG.format(size), encoding="utf-8")
    pixels = stamped(tmp_path / "dot.svg", ("set_sprite_size", 400))
    assert np.abs(pixels - expected([Stroke([(45, 35)], 64, (0, 1, 0, 1))], SIZE)).mean() < 0.8


@pytest.mark.parametrize(
    "text",
    [
        "",
        "<svg",
        "<html width='1' height='1'/>",
        SVG.format(""),
        SVG.format('width="1e9" height="9"'),
        "<g>" * 9999,
        RING,
    ],
)
def test_a_bad_svg_is_refused(text, tmp_path):
    (tmp_path / "bad.svg").write_text(text)
    with pytest.raises(ip.InkplaneError, match=r"bad\.svg"):
        Costume(tmp_path / "bad.svg")


def test_blank_svgs_text_and_a_missing_side(tmp_path):
    def svg(name, size, inner=""):
        (tmp_path / name).write_text(f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{inner}</svg>')
        return Costume(tmp_path / name)

    assert not stamped(svg("blank.svg", 'width="0" height="0" viewBox="0,0,0,0"'), ("set_sprite_size", 50)).any()
    assert svg("wide.svg", 'width="200" viewBox="0 0 100 50"').size == (200, 100)
    need_tool("fc-list", "fontconfig")
    assert stamped(svg("text.svg", 'width="60" height="30"', '<text y="20" font-family="Sans Serif">Hi</text>')).any()


def test_waiting_stamps_do_not_hoard_costumes():
    sprite, art = Stage().sprite(), np.zeros((1024, 1024, 3), np.uint8)
    tracemalloc.start()
    for _ in range(50):
        sprite.set_costume(art)
        sprite.stamp()
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 140e6


@pytest.mark.parametrize("suffix", ["png", "gif", "jpg"])
def test_a_bitmap_costume_has_two_pixels_to_a_unit(suffix, tmp_path):
    PIL.Image.new("RGB", (40, 20), "white").save(tmp_path / f"box.{suffix}")
    alpha = stamped(str(tmp_path / f"box.{suffix}"))[..., 3]
    assert alpha.sum() == alpha[30:40, 35:55].sum() == 200 * 255


def test_order_of_lines_stamps_sprites_and_clones(tmp_path, renderer):
    def box(*rgb):
        return np.broadcast_to(np.uint8(rgb), (20, 20, 3))

    stage = Stage(*SIZE)
    sprite = stage.sprite(box(255, 0, 0))
    sprite.set_size(4)
    sprite.pen_down()
    sprite.stamp()
    sprite.goto(30, 0)
    assert stage.pixels()[35, [41, 44, 75]].tolist() == [[255, 0, 0, 255], [0, 0, 255, 255], [0, 0, 255, 255]]
    twin = sprite.clone()
    twin.set_costume(box(0, 255, 0))

    def seen():
        return ip.render(stage, SIZE)[35, 75, :3].tolist()

    assert seen() == [255, 0, 0]
    sprite.hide()
    assert seen() == [0, 255, 0]
    stage.save(tmp_path / "stage.png")
    with PIL.Image.open(tmp_path / "stage.png") as image:
        assert_array_equal(image, ip.render(stage, SIZE))
    twin.delete()
    twin.set_costume(box(0, 255, 0))
    assert seen() == [0, 0, 255]
    assert_close(drawn(stage, (180, 140), ip.View((45, 35), 2))[::2, ::2], layer_of(stage), 1)


def test_marks_are_drawn_in_batches_and_memory_does_not_grow(monkeypatch):
    stage, draws, draw = Stage(), [], ip.Surface.draw
    monkeypatch.setattr(ip.Surface, "draw", lambda *arguments: draws.append(draw(*arguments)))
    monkeypatch.setattr(ip.Surface, "pixels", None)
    sprite = stage.sprite(ART)
    sprite.pen_down()

    def run(count):
        for step in range(count):
            sprite.goto(step % 200, step % 77)
            sprite.stamp()
        return tracemalloc.get_traced_memory()[0]

    run(16_384)
    tracemalloc.start()
    early, late = run(16_384), run(32_768)
    tracemalloc.stop()
    assert late - early < 100_000
    assert len(draws) == 8


VALUES = st.floats() | st.sampled_from([0, 1, 50, "", "x", "1e999", "0x10", None, True, 10**400, 1e-320, -1e308])
CALLS = st.one_of(
    st.tuples(st.sampled_from(["pen_down", "stamp", "clone"])),
    st.tuples(st.just("goto"), VALUES, VALUES),
    st.tuples(st.just("change_effect"), st.sampled_from(EFFECTS), VALUES),
    st.tuples(st.just("change_param"), st.sampled_from(["color", "transparency", "brightness"]), VALUES),
    st.tuples(
        st.sampled_from(
            ["move", "turn_right", "set_color", "change_size", "change_hue", "change_shade", "set_sprite_size"]
        ),
        VALUES,
    ),
)


@pytest.mark.kernels
@given(st.lists(CALLS, max_size=20), st.booleans())
def test_no_value_raises_or_crashes(renderer, calls, fencing):
    stage = Stage(*SIZE, fencing=fencing)
    sprite = stage.sprite(ART)
    for name, *arguments in calls:
        getattr(sprite, name)(*arguments)
    assert (ip.render(stage, SIZE)[..., 3] == 255).all()
