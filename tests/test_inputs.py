"""Inputs as other libraries hand them over: each is read rightly, or refused by its argument's name."""

import gzip
import io
import itertools
import struct
import tempfile
import zlib
from collections import deque

import numpy as np
import pandas as pd
import PIL.Image
import PIL.ImageColor
import pytest
from PIL.PngImagePlugin import putchunk

import inkplane as ip
from inkplane.images.texture import Texture, rows_of
from inkplane.inputs.arguments import flag
from inkplane.inputs.color import one_color
from inkplane.mode7 import Ground
from inkplane.wireframe import Mesh, Wireframe
from support import items_of, python

GAPPED = np.ma.masked_equal([[0, 0], [-9999, -9999], [5, 5]], -9999)
WITH_NAN = np.array([[0, 0], [np.nan, np.nan], [5, 5]])
PATHS = [np.array([(2.0, 2), (9, 3), (4, 8)]), np.array([(12.0, 1), (15, 9)])]


def column(entries, dtype=object):
    """With an index that is no use as positions."""
    return pd.Series(list(entries), index=range(len(entries) + 4, 4, -1), dtype=dtype)


def strokes(*arguments, **options):
    picture = ip.Picture()
    picture.strokes(*arguments, **options)
    return picture


def assert_same(picture, wanted):
    for field in ("points", "radii", "offsets", "colors"):
        np.testing.assert_array_equal(getattr(items_of(picture), field), getattr(items_of(wanted), field))


def shown(source):
    image, picture = ip.Image(source), ip.Picture()
    picture.sprites(image, [np.divide(image.size, 2)])
    return ip.render(picture, image.size, background="transparent")


def greys(*levels):
    return [[[level, level, level, 255] for level in levels]]


@pytest.mark.parametrize("outer", [list, tuple, deque, column])
@pytest.mark.parametrize("inner", [lambda path: path, list, lambda path: [tuple(point) for point in path]])
@pytest.mark.parametrize("second", [3, 2])
def test_a_mask_is_a_gap_at_any_depth(outer, inner, second):
    picture = strokes(outer([inner(GAPPED), inner(GAPPED[:second])]))
    assert picture.bounds == (-1, -1, 6, 6)
    assert_same(picture, strokes([WITH_NAN, WITH_NAN[:second]]))


@pytest.mark.parametrize("outer", [list, column])
@pytest.mark.parametrize("second", [3, 2])
def test_a_width_may_be_masked_only_at_a_gap(outer, second):
    width = np.ma.masked_equal([2, 9999, 4], 9999)
    widths = outer([width, width[:second]])
    assert strokes([GAPPED, GAPPED[:second]], width=widths).bounds == (-1, -1, 7, 7)
    with pytest.raises(ValueError, match="width"):
        strokes([PATHS[0], PATHS[0][:second]], width=widths)


@pytest.mark.parametrize("outer", [list, column])
@pytest.mark.parametrize("inner", [np.array, np.ndarray.tolist, lambda path: column(list(path)), pd.DataFrame])
@pytest.mark.parametrize("paths", [PATHS, [PATHS[0], PATHS[0] + 1], PATHS[:1], []])
def test_columns_of_paths(outer, inner, paths):
    assert_same(strokes(outer([inner(path) for path in paths])), strokes(paths))


def test_what_pandas_calls_missing_is_a_gap():
    frame = pd.DataFrame(WITH_NAN).astype("Int64")
    assert_same(strokes(frame, [0, 3]), strokes([WITH_NAN]))


@pytest.mark.parametrize(
    "colors",
    [
        *(column(["red", "#00f"], dtype) for dtype in (object, "string", "category")),
        pd.Categorical(["red", "blue"]),
        pd.Index(["red", "blue"]),
        column([(1, 0, 0), (0, 0, 1)]),
        column([(1, 0, 0), (0, 0, 1)], "category"),
        column([[1, 0, 0, 1], "blue"]),
        column(["red", (0, 0, 1)]),
        column(np.uint8([[255, 0, 0], [0, 0, 255]])),
        pd.DataFrame([(1, 0, 0), (0, 0, 1)]),
        [np.uint8([255, 0, 0]), (0, 0, 1)],
        np.array(["red", "blue"]),
        np.ma.array(np.uint8([[255, 0, 0], [0, 0, 255]])),
    ],
)
def test_columns_of_colors(colors):
    assert items_of(strokes(PATHS, color=colors)).colors.tolist() == [[1, 0, 0, 1], [0, 0, 1, 1]]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("points", [[(0, 0), (1,)], [(0, 0), (1, 1)]]),
        ("points", column([PATHS[0], None])),
        ("points", column(["a", "b"])),
        ("points", {"x": 1}),
        ("points", (path for path in PATHS)),
        ("width", [[1, 2], [1, 2, 3]]),
        ("width", column([1, None], "Int64")),
        ("color", [np.ma.masked_equal([1, 0, 0], 1)] * 2),
        ("color", np.ma.masked_equal(np.uint8([1, 0, 0]), 1)),
        ("color", np.ma.array(["red", "blue"], mask=[0, 1])),
        *(("color", column(["red", None], dtype)) for dtype in (object, "string", "category")),
        ("color", column([(1, 0, 0), np.nan])),
        ("color", [["red", "blue"], ["red", "blue"]]),
        ("color", {"red": 1}),
        ("erase", np.ma.array([False, False], mask=[0, 1])),
        ("erase", [[True], [True, False]]),
    ],
)
def test_refusals_start_with_the_name_and_are_not_numpys(name, value):
    with pytest.raises(ValueError, match=f"^(each stroke of )?{name}") as refusal:
        strokes(**{"points": PATHS, name: value})
    assert not any(words in str(refusal.value) for words in ("inhomogeneous", "sequence", "convert", "float()"))


@pytest.mark.parametrize("value", [np.array([True, False]), column([True, False], bool), [], "no", np.nan, pd.NA])
def test_a_switch_takes_one_value(value):
    triangle = Mesh(np.eye(3), [(0, 1, 2)])
    for name in ("cull", "hidden_lines"):
        with pytest.raises(ValueError, match=f"^{name} must"):
            ip.render(Wireframe(triangle, **{name: value}), (9, 9))
    for name in ("smooth", "edge"):
        with pytest.raises(ValueError, match=f"^{name} must"):
            Ground(ip.Image(np.ones((2, 2))), **{name: value})


def test_switches_as_people_write_them():
    assert all(flag(value, "x") is True for value in (True, 1, np.True_, np.array([1])))
    assert all(flag(value, "x") is False for value in (False, 0, None, np.False_, [False]))


def test_pandas_and_masked_arrays_are_never_imported():
    program = "import sys, inkplane as ip; ip.Picture().strokes([[(0, 0)], []], color=['red', (0, 0, 1)])"
    assert not {"pandas", "numpy.ma"} & set(python("-c", f"{program}; print(*sys.modules)").stdout.split())


@pytest.mark.parametrize(
    ("text", "levels", "alpha"),
    [
        ("rgba(255,0,0,1)", (255, 0, 0), 1),
        ("rgba(255, 0, 0, 0)", (255, 0, 0), 0),
        ("rgba(255,0,0,0.5)", (255, 0, 0), 0.5),
        ("rgba(255,0,0,128)", (255, 0, 0), 128 / 255),
        ("rgba(255,0,0,2)", (255, 0, 0), 2 / 255),
        ("rgb(255, 0, 0, .25)", (255, 0, 0), 0.25),
        ("rgba(255, 0, 0)", (255, 0, 0), 1),
        (" RGB( 255 0 0/50% ) ", (255, 0, 0), 0.5),
        ("rgb(100% 51 none / 1e-1)", (255, 51, 0), 0.1),
        ("rgba(20%, 40%, 60%, 2%)", (51, 102, 153), 0.02),
        ("rgb(300 -5 +10.2 / 150%)", (255, 0, 10), 1),
        ("rgb(0 0 0 / none)", (0, 0, 0), 0),
        ("hsla(120, 100%, 25%, 0.3)", (0, 128, 0), 0.3),
        ("hsla(120, 100%, 25%, 51)", (0, 128, 0), 0.2),
        ("hsl(-120deg 100 50% / 1)", (0, 0, 255), 1),
        ("hsl(0.5turn 100% 50% / 40%)", (0, 255, 255), 0.4),
        ("hsl(200grad 100% 50%)", (0, 255, 255), 1),
        ("hsl(3.14159rad 100% 50%)", (0, 255, 255), 1),
        ("hwb(120 20% 40% / 0.5)", (51, 153, 51), 0.5),
        ("hwb(120 30% 90%)", (64, 64, 64), 1),
        ("#f008", (255, 0, 0), 8 / 15),
    ],
)
def test_css_colors(text, levels, alpha):
    assert one_color(text) == pytest.approx((*np.divide(levels, 255), alpha), abs=1e-6)


def test_what_pillow_reads_keeps_its_color():
    for a, b, c in itertools.product((0, 7, 30, 50, 90, 100), repeat=3):
        spellings = f"rgb({a}%,{b}%,{c}%)", f"hsl({a * 4},{b}%,{c}.%)", f"hsv({a},{b}%,{c}%)", f"rgba({a},{b},7,{c})"
        for text in spellings:
            assert one_color(text) == pytest.approx(ip.rgb(*PIL.ImageColor.getrgb(text)), abs=1e-6), text


@pytest.mark.parametrize(
    "text",
    ["rgb()", "rgb(1 2)", "rgb(1 2 3 4)", "rgb(1,2,3/1)", "rgb(1,2,3,)", "rgba(0,0,0,256)", "hsl(1e999 0% 0%)"]
    + ["hsl(10% 0% 0%)", "rgb(1px 2 3)", "rgb(nan 0 0)", "lab(50 0 0)"],
)
def test_bad_css_is_named(text):
    with pytest.raises(ValueError, match=r"^color '"):
        one_color(text)


@pytest.mark.parametrize("shape", [(1, 3), (1, 3, 1)])
@pytest.mark.parametrize(
    ("dtype", "white"), [("u1", 255), ("<u2", 65535), (">u2", 65535), ("f2", 1), ("f4", 1), ("f8", 1)]
)
def test_grey_arrays(shape, dtype, white):
    assert shown((np.array([0, 0.2, 1]) * white).astype(dtype).reshape(shape)).tolist() == greys(0, 51, 255)


def test_deep_arrays_keep_their_alpha_and_masks_of_ones_are_white():
    assert shown(np.uint16([[[65535, 0, 0, 0x3333]]])).tolist() == [[[255, 0, 0, 51]]]
    for dtype in (bool, int):
        assert shown(np.array([[0, 1]], dtype)).tolist() == greys(0, 255)


def test_a_dark_frame_stays_dark(tmp_path):
    assert shown(np.uint16([[0, 1]])).tolist() == greys(0, 0)
    (tmp_path / "deep.pgm").write_bytes(b"P5 2 1 4095 " + struct.pack(">2H", 1, 1024))
    with PIL.Image.open(tmp_path / "deep.pgm") as image:
        assert shown(image).tolist() == greys(0, 64)


@pytest.mark.parametrize("pixels", [[[0, 1.5]], [[-0.1]], [[np.nan]], np.int32([[300]]), GAPPED, [1, 0], [[1], [1, 0]]])
def test_arrays_with_no_clear_tones_are_refused(pixels):
    with pytest.raises(ValueError, match=r"^pixels"):
        ip.Image(pixels)


@pytest.mark.parametrize(
    ("values", "levels"),
    [
        (np.float32([0.25, 1]), (64, 255)),
        (np.uint16([30000, 65535]), (117, 255)),
        (np.int32([3, 200]), (0, 0)),
        (np.int32([65535, 2**23]), (0, 1)),
        (np.int32([2**29, 2**30]), (64, 128)),
    ],
)
def test_deep_greys_keep_their_tones(values, levels, tmp_path):
    image = PIL.Image.fromarray(values[None])
    image.save(tmp_path / "deep.tif")
    assert shown(image).tolist() == shown(tmp_path / "deep.tif").tolist() == greys(*levels)


@pytest.mark.parametrize(
    ("data", "bits", "signed", "white_is_zero", "levels"),
    [
        (struct.pack("<2I", 2**30, 2**32 - 1), 32, False, False, (64, 255)),
        (struct.pack("<2h", 2**13, 2**15 - 1), 16, True, False, (64, 255)),
        (struct.pack("<2H", 2**14, 2**16 - 1), 16, False, True, (191, 0)),
        (bytes.fromhex("400fff"), 12, False, False, (64, 255)),
    ],
)
def test_a_tiff_says_what_white_is(data, bits, signed, white_is_zero, levels, tmp_path):
    tags = {256: 2, 257: 1, 258: bits, 262: 1 - white_is_zero, 273: 8, 279: len(data), 339: 1 + signed}
    table = struct.pack("<H", len(tags)) + b"".join(struct.pack("<HHII", tag, 3, 1, n) for tag, n in tags.items())
    (tmp_path / "a.tif").write_bytes(b"II*\0\x10\0\0\0" + data.ljust(8, b"\0") + table + bytes(4))
    assert shown(tmp_path / "a.tif").tolist() == greys(*levels)


@pytest.mark.parametrize("values", [np.float32([0, 1.5]), np.float32([np.nan]), np.int32([-1]), np.float32([3, 200])])
def test_deep_greys_out_of_range_are_refused(values, tmp_path):
    image = PIL.Image.fromarray(values[None])
    image.save(tmp_path / "deep.tif")
    with pytest.raises(ValueError, match=r"^pixels.*scale them"):
        ip.Image(image)
    with pytest.raises(ip.InkplaneError, match=r"deep\.tif.*scale them"):
        ip.Image(tmp_path / "deep.tif")


@pytest.mark.parametrize(
    ("color_type", "key", "row", "alphas"),
    [
        (0, [0], [0, 1, 32768], [0, 255, 255]),
        (4, [], [9, 0, 9, 0x3333, 9, 65535], [0, 51, 255]),
        (2, [0x1234, 0, 0], [0x1234, 0, 0, 0x1235, 0, 0, 0x3400, 0, 0], [0, 255, 255]),
        (2, [9, 9, 9], [9, 9, 9, 0, 0, 0, 0x909, 0x909, 0x909], [0, 255, 255]),
    ],
)
def test_sixteen_bit_files_keep_their_transparency(color_type, key, row, alphas, tmp_path):
    with (tmp_path / "deep.png").open("wb") as file:
        file.write(b"\x89PNG\r\n\x1a\n")
        putchunk(file, b"IHDR", struct.pack(">IIBBBBB", 3, 1, 16, color_type, 0, 0, 0))
        if key:
            putchunk(file, b"tRNS", np.array(key, ">u2").tobytes())
        putchunk(file, b"IDAT", zlib.compress(b"\0" + np.array(row, ">u2").tobytes()))
        putchunk(file, b"IEND")
    with PIL.Image.open(tmp_path / "deep.png") as image:
        assert shown(image)[0, :, 3].tolist() == shown(tmp_path / "deep.png")[0, :, 3].tolist() == alphas


def test_a_deep_transparent_color_outlasts_loading():
    image = PIL.Image.fromarray(np.uint8([[[0x12, 0, 0], [0x34, 0, 0]]]))
    image.info["transparency"] = 0x1234, 0, 0
    assert shown(image)[0, :, 3].tolist() == [0, 255]
    assert image.info["transparency"] == (0x1234, 0, 0)


@pytest.mark.parametrize(
    "mode", ["1", "L", "LA", "La", "P", "PA", "RGB", "RGBA", "RGBa", "RGBX", "CMYK", "YCbCr", "HSV"]
)
def test_white_in_every_mode(mode):
    white = PIL.Image.new("LA" if mode == "La" else "RGBA" if mode == "RGBa" else "RGB", (1, 1), "white")
    assert shown(white.convert(mode)).tolist() == greys(255)


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
@pytest.mark.parametrize("scale", [np.uint8(1), np.uint16(257)])
@pytest.mark.parametrize(
    ("orientation", "upright"),
    [(1, np.array), (2, np.fliplr), (3, np.flip), (5, np.transpose), (6, lambda a: np.rot90(a, -1)), (8, np.rot90)],
)
def test_exif_turns(name, scale, orientation, upright, tmp_path):
    stored, exif = np.uint8([[10, 20, 30], [40, 50, 60]]), PIL.Image.Exif()
    exif[274] = orientation
    PIL.Image.fromarray(stored * scale).save(tmp_path / name, exif=exif)
    with PIL.Image.open(tmp_path / name) as image:
        for source in (tmp_path / name, image, image):  # twice, since the caller's image must not change
            assert shown(source)[..., 0].tolist() == upright(stored).tolist()


@pytest.mark.kernels
def test_every_level_and_alpha_is_drawn_as_pillow_premultiplies_it():
    level, alpha = np.mgrid[:256, :256].astype(np.uint8)
    pixels = np.dstack([level, 255 - level, level ^ 85, alpha])
    wanted = PIL.Image.fromarray(pixels).convert("RGBa")
    for source in (pixels, wanted):
        (picture := ip.Picture()).sprite(ip.Image(source), (128, 128))
        (surface := ip.Surface(256, 256)).draw(picture)
        assert (surface.pixels(format="bgra_premultiplied")[..., [2, 1, 0, 3]] == np.asarray(wanted)).all()


@pytest.mark.kernels
@pytest.mark.parametrize("channels", [1, 3, 4])
@pytest.mark.parametrize(("width", "height"), [(1, 1), (1, 40), (3, 7), (15, 2), (16, 3), (17, 5), (131, 9)])
def test_texels_reach_and_opacity_at_any_size_and_layout(channels, width, height):
    rng = np.random.default_rng(width)
    for visible_share in (0, 0.1, 1):
        unaligned = rng.integers(0, 256, height * width * channels + 1, np.uint8)[1:].reshape(height, width, channels)
        unaligned[..., 3:] = 255 * (rng.random((height, width, 1)) < visible_share)
        for pixels in (unaligned, unaligned[::-1, :, :], np.asfortranarray(unaligned)):
            image = PIL.Image.fromarray(pixels[..., 0] if channels == 1 else pixels)
            texture, wanted = Texture.from_pixels(pixels), np.asarray(image.convert("RGBA").convert("RGBa"))
            assert (rows_of(texture.texels(), width, height) == wanted).all()
            assert not texture.texels()[width * height :].any()
            y, x = np.nonzero(wanted[..., 3])
            corners = np.hypot(np.maximum(x + 1, width - x) / width - 0.5, np.maximum(y + 1, height - y) / height - 0.5)
            assert texture.reach == pytest.approx(corners.max(initial=0), abs=1e-6)
            assert texture.opaque == (wanted[..., 3] == 255).all()


@pytest.mark.kernels
@pytest.mark.parametrize("corner", [(0, 0), (-5, 3)])
@pytest.mark.parametrize(("opacity", "layer_opacity"), [(1, 1), (0.5, 1), (1, 0.5)])
def test_a_large_image_on_whole_pixels_blends_by_the_formula(corner, opacity, layer_opacity):
    pixels = np.random.default_rng(0).integers(0, 256, (128, 160, 4), np.uint8)
    pixels[..., 3] = 255
    pixels[63, 63, 3] = pixels[32, 96, 3] = 100  # lone holes in tiles that are otherwise opaque
    picture, surface = ip.Picture(), ip.Surface(150, 120)
    with picture.layer(layer_opacity):
        picture.sprites(ip.Image(pixels), [np.add(corner, (80, 64))], opacity=opacity)
    picture.polygon([(40, 70), (50, 70), (50, 80), (40, 80)], color="black")
    surface.clear("white")
    surface.draw(picture)
    placed = np.pad(pixels, ((8, 8), (8, 8), (0, 0)))[8 - corner[1] :, 8 - corner[0] :][:120, :150]
    alpha = placed[..., 3:] / 255 * opacity * layer_opacity
    wanted = placed[..., :3] * alpha + 255 * (1 - alpha)
    wanted[70:80, 40:50] = 0
    assert np.abs(surface.pixels()[..., :3] - wanted).max() <= 1


def test_saving_to_open_files(tmp_path):
    surface = ip.Surface(3, 2)
    surface.clear("#ff000080")
    for format, wanted in ((None, "PNG"), ("png", "PNG"), ("JPEG", "JPEG"), ("jpg", "JPEG")):
        surface.save(file := io.BytesIO(), format)
        assert PIL.Image.open(file).format == wanted
    for name, format, wanted in (("a.JPG", None, "JPEG"), ("a.jpg", "png", "PNG"), ("a.tmp", None, "PNG")):
        with (tmp_path / name).open("w+b") as file:
            surface.save(file, format)
            assert PIL.Image.open(file).format == wanted
    with tempfile.TemporaryFile() as file:  # its name is a number
        surface.save(file)
        assert (np.asarray(PIL.Image.open(file)) == (255, 0, 0, 128)).all()
    with gzip.open(tmp_path / "a.gz", "wb") as file:
        surface.save(file, "jpeg")
    assert gzip.decompress((tmp_path / "a.gz").read_bytes()).startswith(b"\xff\xd8")
    surface.save(tmp_path / "plain", format="png")
    assert (tmp_path / "plain").read_bytes().startswith(b"\x89PNG")


def test_what_cannot_be_saved_to_is_named(tmp_path):
    surface = ip.Surface(3, 2)
    (tmp_path / "a.png").touch()
    with (tmp_path / "a.png").open("rb") as file, pytest.raises(ValueError, match=r"^path"):
        surface.save(file)
    for target, error in ((file, ValueError), (io.StringIO(), TypeError), (None, TypeError)):
        with pytest.raises(error, match=r"^path"):
            surface.save(target)
    for format in ("gif", np.array(["png", "png"])):
        with pytest.raises(ValueError, match=r"^format"):
            surface.save(io.BytesIO(), format)
