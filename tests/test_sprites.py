"""Images and text."""

import pickle

import numpy as np
import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st

import inkplane as ip
from oracle import Stroke
from reference import assert_close, build, drawn, expected, premultiplied, sprite_by_formula
from test_hostile_input import draw_and_check, finite, scales, views

pytestmark = [pytest.mark.kernels, pytest.mark.usefixtures("renderer")]

SIZE = 90, 70
NOISE = np.random.default_rng(0).integers(0, 256, (20, 30, 4), dtype=np.uint8)


def sprites(pixels, positions, **options):
    picture = ip.Picture()
    picture.sprites(pixels if isinstance(pixels, ip.Surface | ip.Image) else ip.Image(pixels), positions, **options)
    return picture


@pytest.mark.parametrize("smooth", [True, False])
@pytest.mark.parametrize(
    ("position", "angle", "scale"),
    [
        ((45, 34), 0, (1, 1)),
        ((3, 66), 0, (1, 1)),
        ((45.3, 33.6), 0, (1, 1)),
        ((45, 34), 90, (1, 1)),
        ((45, 34), 0, (-1, 1)),
        ((40.1, 30.2), 33, (1, 1)),
        ((80.1, 5.2), -140, (3.1, -1.7)),
        ((45.1, 35.2), 10, (40, 40)),
    ],
)
def test_a_sprite_matches_the_formula(position, angle, scale, smooth):
    picture = sprites(NOISE, [position], angle=angle, scale=[scale], opacity=0.8, smooth=smooth)
    error = np.abs(drawn(picture, SIZE) - 0.8 * sprite_by_formula(NOISE, SIZE, position, angle, scale, smooth))
    assert (error > 1).any(axis=-1).sum() <= (0 if smooth else 8)  # centres on the border between two texels


@pytest.mark.parametrize("sides", [(3, 9), (4, 4), (5, 7), (33, 64), (130, 101)])
@pytest.mark.parametrize("smooth", [False, True])
@pytest.mark.parametrize("least_alpha", [0, 255])
def test_an_unscaled_sprite_matches_the_formula_at_any_fraction_of_a_pixel(sides, smooth, least_alpha):
    rng = np.random.default_rng(sides)
    texels = rng.integers((0, 0, 0, least_alpha), 256, (*sides[::-1], 4), np.uint8)
    texels[: sides[1] // 3, :, 3] = least_alpha  # blocks with no ink
    for fraction in ((0, 0), (0.25, 0), (0, 0.875), (0.3, 0.6)):
        for corner in ((-1, -2), (31, 29), (-33, 0), (SIZE[0] - 2, SIZE[1] - 3)):
            position = np.add(corner, fraction) + np.divide(sides, 2)
            wanted = sprite_by_formula(texels, SIZE, position, smooth=smooth)
            assert_close(drawn(sprites(texels, [position], smooth=smooth), SIZE), wanted, 1.5)


@pytest.mark.parametrize("angle", [0, 21, 45])
def test_skipping_transparent_corners_loses_nothing(angle):
    y, x = np.mgrid[:20, :30]
    disc = np.where((np.hypot(x - 14.5, y - 9.5) < 7)[..., None], NOISE, 0).astype(np.uint8)
    wanted = sprite_by_formula(disc, SIZE, (44.2, 31.7), angle, (4, 2), True)
    assert_close(drawn(sprites(disc, [(44.2, 31.7)], angle=angle, scale=[(4, 2)]), SIZE), wanted, 1)


def test_a_view_turns_and_enlarges_sprites_far_from_the_origin():
    view = ip.View((2**32, 2**32), 2**15, 20)
    picture = sprites(NOISE, [view.center], angle=15, scale=2**-14)
    assert_close(drawn(picture, SIZE, view), sprite_by_formula(NOISE, SIZE, (45, 35), 35, (2, 2), True), 1)


def test_a_texel_border_is_straight_when_texels_fill_the_screen():
    wide = np.zeros((1, 8000, 3))
    wide[0, 7000] = 1
    pixels = drawn(sprites(wide, [(-3000, 0)], smooth=False), SIZE, ip.View(zoom=2**15))
    assert (pixels[..., 0] == np.where(np.arange(90) < 45, 0, 255)).all()


@pytest.mark.parametrize("side", [128, 101])
@pytest.mark.parametrize("scale", [0.5, 0.31, 0.07])
def test_a_shrunk_checkerboard_is_an_even_gray(side, scale):
    checks = np.dstack([np.indices((side, side)).sum(0) % 2] * 3)
    for shift in (0, 0.3):
        pixels = drawn(sprites(checks, [(45 + shift, 45)], scale=scale, angle=shift * 50), (90, 90))
        assert_close(pixels[pixels[..., 3] == 255][:, 0], 127.5, 4)
        assert pixels[..., 3].sum() / 255 == pytest.approx((side * scale) ** 2, rel=0.01)


@pytest.mark.parametrize("scale", [5.3, 0.4, 0.11])
def test_transparent_black_leaves_no_fringe(scale):
    white = np.where(NOISE[..., :1] > 128, 255, 0).repeat(4, axis=2).astype(np.uint8)
    assert ip.render(sprites(white, [(45, 35)], scale=scale, angle=30), SIZE).min() >= 254


def test_images_and_strokes_interleave_in_call_order_and_in_layers():
    under, over = Stroke([(5, 30), (85, 40)], 14, (1, 0, 0, 1)), Stroke([(45, 0), (40, 70)], 9, (0, 0, 1, 0.6))
    eraser, picture = Stroke([(20, 20), (70, 50)], 6, erase=True), build([under])
    with picture.layer(0.5):
        picture.sprites(ip.Image(NOISE), [(45, 35), (np.nan, 0)], scale=2)
        build([eraser], picture)
    build([over], picture)
    kept = 1 - expected([eraser._replace(erase=False)], SIZE)[..., 3:] / 255
    wanted = expected([under], SIZE)
    for top in (0.5 * kept * sprite_by_formula(NOISE, SIZE, (45, 35), 0, (2, 2), True), expected([over], SIZE)):
        wanted = top + wanted * (1 - top[..., 3:] / 255)
    assert_close(drawn(picture, SIZE), wanted, 1)
    assert_close(drawn([sprites(NOISE * 0, [(1, 1)]), picture], SIZE), wanted, 1)


def test_a_surface_is_a_sprite_as_it_was_at_the_call_even_on_itself():
    surface = ip.Surface(30, 20)
    surface.draw(sprites(NOISE, [(15, 10)]))
    before = premultiplied(surface)
    mirrored = sprites(surface, [(15, 10)], scale=[(-1, 1)])
    for _ in range(3):  # later snapshots must not take its memory
        surface.clear("red")
        surface.draw(sprites(surface, [(0, 0)], scale=0.4))
    surface.clear()
    surface.draw(mirrored)
    assert_close(premultiplied(surface), before[:, ::-1], 0)


def test_a_scaled_surface_is_a_sprite_of_its_size_in_units():
    assert sprites(ip.Surface(30, 20, scale=(2, 3)), [(0, 0)]).bounds == (-15, -10, 15, 10)


def test_a_picture_survives_pickling():
    surface = ip.Surface(30, 20)
    surface.clear("teal")
    picture = sprites(surface, [(20, 20)])
    with picture.layer(0.5):
        picture.text("copy", (30, 50))
        picture.stroke([(0, 0), (90, 70)])
    assert_close(drawn(pickle.loads(pickle.dumps(picture)), SIZE), drawn(picture, SIZE), 0)


def test_a_shrunk_surface_shows_its_latest_pixels():
    source = ip.Surface(64, 64)
    for shade in (10, 200, 90, 30):
        source.clear(ip.rgb(shade, 0, 0))
        assert ip.render(sprites(source, [(4, 4)], scale=1 / 8), (8, 8))[4, 4, 0] == shade


def test_bounds_are_those_of_the_turned_rectangle():
    assert sprites(NOISE, [(100, 50)], angle=90, scale=-2).bounds == pytest.approx((80, 20, 120, 80))


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({"angle": np.inf}, "angle"),
        ({"angle": [1, 2, 3]}, "angle"),
        ({"scale": np.nan}, "scale"),
        ({"scale": np.ones((2, 3))}, "scale"),
        ({"opacity": 1.5}, "opacity"),
        ({"positions": [(np.inf, 0)]}, "positions"),
    ],
)
def test_bad_sprites_are_named_and_add_nothing(options, name):
    picture = ip.Picture()
    with pytest.raises(ValueError, match=name):
        picture.sprites(ip.Image(NOISE), **{"positions": [(1, 1), (2, 2)]} | options)
    assert picture.bounds is None
    with pytest.raises(TypeError, match=r"ip\.Image"):
        picture.sprites(NOISE, [(1, 1)])


@given(st.tuples(finite, finite), finite, st.tuples(finite, finite), st.booleans(), views, scales)
def test_any_finite_sprite_is_drawn(position, angle, scale, smooth, view, surface_scale):
    scale = np.clip(scale, -1e299, 1e299)
    draw_and_check(sprites(NOISE, [position], angle=angle, scale=[scale], smooth=smooth), view, surface_scale)


@pytest.mark.parametrize(
    "pixels", [np.zeros((4, 4, 2)), np.zeros((0, 4, 3)), np.full((2, 2, 3), 255), np.zeros((1, 16385, 3))]
)
def test_bad_pixels_are_refused(pixels):
    with pytest.raises(ValueError, match="pixels"):
        ip.Image(pixels)


def test_image_files_as_people_save_them(tmp_path):
    def shown(name):
        image = ip.Image(tmp_path / name)
        return ip.render(sprites(image, [np.divide(image.size, 2)]), image.size, background="transparent")

    PIL.Image.fromarray(np.full((2, 4), 0x8080, np.uint16)).save(tmp_path / "deep.png")
    assert (shown("deep.png") == (128, 128, 128, 255)).all()
    palette = PIL.Image.fromarray(np.uint8([[0, 1]])).convert("P")
    palette.putpalette([0, 0, 0, 255, 0, 0])
    palette.save(tmp_path / "cut.gif", transparency=0)
    assert shown("cut.gif").tolist() == [[[0, 0, 0, 0], [255, 0, 0, 255]]]
    exif = PIL.Image.Exif()
    exif[0x0112] = 6  # taken with the camera on its side
    PIL.Image.new("CMYK", (8, 2)).save(tmp_path / "photo.jpg", exif=exif)
    assert shown("photo.jpg").shape == (8, 2, 4)

    PIL.Image.fromarray(NOISE).save(tmp_path / "whole.png")
    (tmp_path / "half.png").write_bytes((tmp_path / "whole.png").read_bytes()[:900])
    (tmp_path / "text.png").write_text("hello")
    for name in ("half.png", "text.png", "missing.png"):
        with pytest.raises(ip.InkplaneError, match=name):
            ip.Image(tmp_path / name)
