"""Text, beside Qt's layout, HarfBuzz's own rasteriser, and what other programs read in our files."""

import json
import os
import pickle
import subprocess
import uuid
import warnings
from xml.etree import ElementTree

import numpy as np
import pytest
import uharfbuzz as hb
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont

import inkplane as ip
from inkplane.text.finder import Cut, family_named
from inkplane.text.font import typeface_of
from inkplane.text.glyphs import GLYPHS
from inkplane.text.labels import Labels, Setting
from reference import assert_close, coverage, drawn
from support import missing, mutations, need_tool, python
from test_export import SVG, assert_like_the_png
from test_paths import made

pytestmark = pytest.mark.kernels

SCRIPTS = {
    "Noto Sans": "Office AVATAR Düsseldorf fjord",
    "Noto Sans Arabic": "السلام عليكم ورحمة الله",
    "DejaVu Sans": "אחת 123 שתיים abc שלוש 4.5 ארבע",
    "Noto Sans Devanagari": "नमस्ते दुनिया क्षत्रिय",
    "Noto Sans Thai": "สวัสดีชาวโลก ที่นี่",
    "WenQuanYi Micro Hei": "你好世界",
    "Noto Color Emoji": "😀👍🏽🇯🇵",
}
QT_LAYOUT = """
import json, sys
from PySide6.QtGui import QFont, QFontDatabase, QGuiApplication, QTextLayout
application, found = QGuiApplication([]), []
for path, text in json.loads(sys.argv[1]):
    font = QFont(QFontDatabase.applicationFontFamilies(QFontDatabase.addApplicationFont(path))[0])
    font.setPixelSize(40), font.setHintingPreference(QFont.PreferNoHinting)
    layout = QTextLayout(text, font)
    layout.beginLayout(), layout.createLine().setLineWidth(9999), layout.endLayout()
    runs = layout.glyphRuns()
    found.append([(glyph, at.x()) for run in runs for glyph, at in zip(run.glyphIndexes(), run.positions())])
print(json.dumps(found))
"""


def file_of(family):
    return (family_named(family, Cut()) or missing(f"needs the font {family}; see the Makefile"))[0].path


def lines_of(text, font=None, wrap=None, language=None):
    labels = Labels([text], Setting(typeface_of(ip.Font(font), language)), wrap and np.array([wrap], float))
    return [line for line, _, _ in labels.lines(0)]


def ink_box(picture, size=(400, 200), view=None):
    rows, columns = np.nonzero(coverage(picture, size, view) > 0.3)
    return np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])


def square_font(path):
    """A is a square of half an em. B is the same in red, as a color layer."""
    pen, builder = TTGlyphPen(None), FontBuilder(1000)
    pen.moveTo((0, 0)), pen.lineTo((0, 500)), pen.lineTo((500, 500)), pen.lineTo((500, 0)), pen.closePath()
    names = [".notdef", "A", "B"]
    builder.setupGlyphOrder(names), builder.setupCharacterMap({65: "A", 66: "B"})
    builder.setupGlyf(dict.fromkeys(names, pen.glyph())), builder.setupHorizontalMetrics(dict.fromkeys(names, (600, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200), builder.setupNameTable({"familyName": "Squares"})
    builder.setupCPAL([[(1, 0, 0, 1)]]), builder.setupCOLR({"B": [("A", 0)]})
    builder.save(path)
    return path


def test_every_script_has_the_glyphs_and_places_that_qt_gives():
    cases = [(file_of(family), text) for family, text in SCRIPTS.items()]
    layouts = json.loads(python("-c", QT_LAYOUT, json.dumps(cases), QT_QPA_PLATFORM="offscreen").stdout)
    for (path, text), theirs in zip(cases, layouts, strict=True):
        (line,) = lines_of(text, path)
        ours = [(GLYPHS.glyphs[glyph.number].id, 40 * glyph.x) for glyph in line.glyphs]
        ours, theirs = (np.array(sorted(map(tuple, glyphs))) for glyphs in (ours, theirs))
        if "Emoji" in str(path):
            theirs[:, 1] *= 128 / 109  # Qt takes a bitmap font's size as the height of its strike, not as its em
        assert ours[:, 0].tolist() == theirs[:, 0].tolist(), text
        assert_close(ours[:, 1] - ours[:, 1].min(), theirs[:, 1] - theirs[:, 1].min(), 1)


@pytest.mark.parametrize("size", [9, 13, 30, 70, 200])
def test_a_glyph_has_the_coverage_that_harfbuzz_draws(renderer, size):
    face, side = typeface_of(ip.Font()).face, 2 * size
    raster, x, y = hb.RasterDraw(), 3.25, 1.2 * size // 1
    raster.transform, raster.extents = (
        (size * face.unit, 0, 0, -size * face.unit, x, y),
        hb.RasterExtents(0, 0, side, side, side),
    )
    raster.draw_glyph(face.font, face.font.get_nominal_glyph(ord("g")))
    theirs = np.frombuffer(raster.render().buffer, np.uint8).reshape(side, side) / 255
    ours = coverage(made("text", "g", (x, y), size=size), (side, side))
    assert np.abs(ours - theirs).sum() < 0.06 * theirs.sum()


@pytest.mark.parametrize("zoom", [0.5, 1, 7, 2**20])
def test_a_glyph_is_sharp_at_any_zoom_and_angle(renderer, zoom, tmp_path):
    view = ip.View((10, -10), zoom, 30)
    ours = coverage(made("text", "A", (0, 0), size=20, font=square_font(tmp_path / "a.ttf")), (64, 64), view)
    assert_close(
        ours, coverage(made("rect", (0, -10, 10, 0)), (64, 64), view), 0.02 if zoom > 1 else 0.18
    )  # an eighth each way


def test_both_renderers_agree(gpu):
    picture = ip.Picture()
    for row, text in enumerate(SCRIPTS.values()):
        picture.text(text, (5, 20 + 24 * row), size=16, color="navy")
    cpu, card = (drawn(picture, (300, 180), under="white", renderer=name) for name in ("cpu", "gpu"))
    assert np.abs(cpu - card).sum() < 0.12 * (255 - card).sum()


def test_half_a_pixel_keeps_the_ink_and_moves_it():
    inks = [coverage(made("text", "Hill 11", (5 + shift, 20), size=12), (80, 30)) for shift in (0, 0.25, 0.5)]
    assert [ink.sum() for ink in inks] == pytest.approx([inks[0].sum()] * 3, rel=0.01)
    middles = np.array([np.average(np.arange(80), weights=ink.sum(axis=0)) for ink in inks])
    assert_close(middles - middles[0], (0, 0.25, 0.5), 0.05)


def test_an_accent_keeps_the_typeface():
    assert ip.Font().measure("Düsseldorf Ωж") == pytest.approx(ip.Font().measure("Dusseldorf Ωж"))


@pytest.mark.parametrize(
    ("options", "box"),
    [
        ({}, (200, 80, 244, 100)),
        ({"align": "center"}, (176, 80, 220, 100)),
        ({"align": "right", "valign": "top"}, (152, 112, 196, 132)),
        ({"valign": "middle"}, (200, 92, 244, 112)),
        ({"valign": "bottom"}, (200, 72, 244, 92)),
        ({"angle": 90}, (200, 100, 220, 144)),
    ],
)
def test_alignment(options, box, tmp_path):
    picture = made("text", "AA", (200, 100), size=40, font=square_font(tmp_path / "a.ttf"), **options)
    assert_close(ink_box(picture), box, 0)
    assert_close(picture.bounds, box, 1e-6)


def test_measure_wrap_and_lines(tmp_path):
    assert ip.Font(square_font(tmp_path / "a.ttf")).measure("AAA\nA", 10) == pytest.approx((0, -8, 18, 14))
    wrapped = made("text", "one two three", (5, 20), wrap=ip.Font().measure("one two")[2] + 1)
    assert_close(drawn(wrapped, (99, 60)), drawn(made("text", "one two\nthree", (5, 20)), (99, 60)), 0)


def test_screen_units_and_transforms(tmp_path):
    font = square_font(tmp_path / "a.ttf")
    fixed = made("text", "A", (3, 3), size=40, font=font, units="screen")
    assert_close(ink_box(fixed, view=ip.View((3, 3), 50, 77)), (200, 80, 220, 100), 0)
    with (picture := ip.Picture()).transform(offset=(100, 100), scale=(3, -1)):
        picture.text("A", (0, 0), size=40, font=font)
    assert_close(ink_box(picture), (100, 100, 160, 120), 0)


def test_a_halo_lies_behind_and_around(renderer, tmp_path):
    picture = made("text", "A", (20, 40), size=40, font=square_font(tmp_path / "a.ttf"), halo="red")
    row = drawn(picture, (60, 60))[30]
    assert row[[5, 19, 21]].tolist() == [[0, 0, 0, 0], [255, 0, 0, 255], [0, 0, 0, 255]]


def test_overlaps_are_hidden_by_zoom_and_not_by_pan(tmp_path):
    looks = {"size": 20, "font": square_font(tmp_path / "a.ttf"), "units": "screen"}
    places = np.array([(0, 0), (8, 0), (16, 0)])
    picture = made("texts", ["A", "A", "A"], places, hide_overlaps=True, **looks)
    for view, kept in [(ip.View(), [0, 2]), (ip.View((43, 0)), [0, 2]), (ip.View(zoom=2), [0, 1, 2])]:
        wanted = made("texts", ["A"] * len(kept), places[kept], **looks)
        assert_close(drawn(picture, (60, 60), view), drawn(wanted, (60, 60), view), 0)


def test_color_glyphs(renderer, tmp_path):
    layered = made("text", "AB", (0, 30), size=40, font=square_font(tmp_path / "a.ttf"), color="blue")
    assert drawn(layered, (60, 40))[20, [10, 34]].tolist() == [[0, 0, 255, 255], [255, 0, 0, 255]]
    file_of("Noto Color Emoji")
    red, green, blue, alpha = drawn(made("text", "🟩", (0, 40), size=40), (60, 60))[26, 25]
    assert (green > red + 30, green > blue + 30, alpha) == (True, True, 255)


def test_characters_that_no_font_has_give_one_warning():
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert made("texts", ["\U0010ff01", "a\U0010ff01\U0010ff02"], [(0, 0), (9, 9)]).bounds
        assert made("text", "\U0010ff01\U0010ff03\U0010ff04", (0, 0)).bounds
    assert [str(warning.message).count("U+10FF0") for warning in caught] == [2, 2]


@pytest.mark.parametrize("call", ["text", "texts", "document"])
def test_a_halos_width_and_an_offset(call, renderer, tmp_path):
    looks = {"size": 40, "font": square_font(tmp_path / "a.ttf"), "halo": "red", "halo_width": 9, "offset": (7, -3)}
    if call == "document":
        (thing := ip.Document()).layers[0].text("A", (100, 60), angle=90, **looks)
        thing.background = (0, 0, 0, 0)
    else:
        thing = made(call, *(("A", (100, 60)) if call == "text" else (["A"], [(100, 60)])), angle=90, **looks)
    assert_close(ink_box(thing), (94, 58, 132, 96), 0)
    assert_close(thing.bounds, (94, 58, 132, 96), 1e-4)


def test_an_offset_on_the_screen_and_a_halo_of_no_width(tmp_path):
    looks = {"size": 20, "font": square_font(tmp_path / "a.ttf"), "units": "screen", "halo": "red", "halo_width": 0}
    picture = made("texts", ["A", "A"], [(3, 3)] * 2, offset=[(5, 0), (30, 8)], **looks)
    assert_close(ink_box(picture, view=ip.View((3, 3), 50, 77)), (205, 90, 240, 108), 0)
    assert not drawn(picture, (60, 60))[..., 0].any()


@pytest.mark.parametrize("angle", [0, 30, 90])
@pytest.mark.parametrize("halo_width", [0.3, 2])
def test_masks_of_halos_and_turned_text_are_like_their_outlines(angle, halo_width):
    picture = made("text", "Halo g8", (20, 20), size=18, angle=angle, halo="red", halo_width=halo_width)
    shapes, outline = ip.Picture(), ip.Font().outline("Halo g8", 18)
    with shapes.transform(offset=(20, 20), angle=angle):
        shapes.stroke(outline, width=2 * halo_width, color="red")
        shapes.polygon(outline)
    ours, wanted = drawn(picture, (100, 100)), drawn(shapes, (100, 100))
    assert np.abs(ours - wanted).sum() < 0.15 * wanted.sum()


def test_a_fonts_outline_is_a_path(tmp_path):
    path = ip.Font(square_font(tmp_path / "a.ttf")).outline("AA\nA", 10)
    assert_close(made("polygon", path).bounds, (0, -5, 11, 12), 1e-9)
    assert_close(made("stroke", path.line_to((0, 20)), width=2).bounds, (-1, -6, 12, 21), 1e-9)
    assert made("polygon", ip.Font().outline(" ")).bounds is None


def test_the_system_is_scanned_only_when_needed_and_once(tmp_path):
    program = "import sys, inkplane as ip; ip.Font().measure(sys.argv[1])"
    record = tmp_path / "fonts-2.json"
    python("-c", program, "Latin Ωж", INKPLANE_CACHE=tmp_path)
    assert not record.exists()
    python("-c", program, "你", INKPLANE_CACHE=tmp_path)
    written = record.stat().st_mtime_ns
    python("-c", program, "你", INKPLANE_CACHE=tmp_path)
    assert record.stat().st_mtime_ns == written


def test_a_font_by_family_name_file_or_woff(tmp_path):
    path = file_of("DejaVu Sans")
    with TTFont(square_font(tmp_path / "a.ttf")) as font:
        font.flavor = "woff2"
        font.save(tmp_path / "a.woff2")
    assert ip.Font(tmp_path / "a.woff2").measure("A", 10)[2] == pytest.approx(6)
    assert len({ip.Font(name).measure("Wide") for name in (path, os.path.basename(path), "dejavu sans")}) == 1
    for name in (None, "DejaVu Sans"):
        assert ip.Font(name, bold=True).measure("Wide")[2] > ip.Font(name).measure("Wide")[2]


@pytest.mark.filterwarnings("ignore::inkplane.InkplaneWarning")
def test_a_damaged_font_is_drawn_or_refused(tmp_path):
    refused = 0
    for data in mutations(square_font(tmp_path / "a.ttf").read_bytes(), 80):
        (path := tmp_path / f"{uuid.uuid4()}.ttf").write_bytes(data)
        try:
            drawn(made("text", "AB", (0, 20), font=path), (40, 40))
        except ip.InkplaneError as error:
            refused += path.name in str(error)
    assert refused > 10


@pytest.mark.parametrize(
    ("text", "options", "error", "word"),
    [
        (5, {}, TypeError, "str"),
        ("a" * 10_001, {}, ValueError, "10,000"),
        ("a", {"size": -1}, ValueError, "size"),
        ("a", {"valign": "up"}, ValueError, "valign"),
        ("a", {"wrap": -1}, ValueError, "wrap"),
        ("a", {"halo_width": -1}, ValueError, "halo_width"),
        ("a", {"offset": (1, np.nan)}, ValueError, "offset"),
        ("a", {"offset": 3}, ValueError, "offset"),
        ("a", {"language": "<x>"}, ValueError, "language"),
        ("a", {"font": "No Such Family"}, ip.InkplaneError, "No Such Family"),
    ],
    ids=range(10),
)
def test_a_wrong_argument_is_named_and_changes_nothing(text, options, error, word):
    with pytest.raises(error, match=word):
        (picture := ip.Picture()).text(text, (0, 0), **options)
    assert picture.bounds is None


def test_blank_text_is_nothing():
    assert made("texts", ["", " ", "\n", "a"], np.zeros((4, 2)), size=[9, 9, 9, 0]).bounds in (None, (0, 0, 0, 0))


def test_text_survives_a_pickle():
    picture = made("texts", ["plain", "Ωж 你"], [(5, 20), (5, 40)], font=ip.Font(bold=True))
    assert_close(drawn(pickle.loads(pickle.dumps(picture)), (80, 50)), drawn(picture, (80, 50)), 0)


def test_more_glyphs_and_sizes_than_the_masks_hold():
    letters, sizes = [chr(0x4E00 + index) for index in range(3000)], np.linspace(40, 63, 3000)
    file_of("WenQuanYi Micro Hei")
    places = np.c_[np.arange(3000) % 50, np.arange(3000) // 50 + 1] * 66.0
    whole = coverage(made("texts", letters, places, size=sizes), (3300, 4000))
    last = coverage(made("text", letters[-1], places[-1], size=sizes[-1]), (3300, 4000))
    assert np.abs(whole - last)[3905:, 3234:].sum() < 0.1 * last.sum()


@pytest.mark.parametrize("outlines", [False, True])
@pytest.mark.parametrize("suffix", [".svg", ".pdf"])
def test_png_svg_and_pdf_agree(suffix, outlines, tmp_path, monkeypatch):
    picture, export = ip.Picture(), ip.export
    for row, (family, text) in enumerate(SCRIPTS.items()):
        if "Emoji" in family and suffix == ".svg" and not outlines:
            continue  # rsvg-convert draws them in one color
        picture.text(text, (5, 20 + 26 * row), size=16, font=family, angle=row % 2, color="navy")
    monkeypatch.setattr(ip, "export", lambda *arguments, **options: export(*arguments, outlines=outlines, **options))
    assert_like_the_png(picture, suffix, tmp_path, (0, 0, 300, 190), 2)
    if suffix == ".svg":
        assert (b"<text" in (tmp_path / "a.svg").read_bytes()) != outlines


@pytest.mark.parametrize(
    "text", [*(text for text in SCRIPTS.values() if "abc" not in text), "אחת שתיים", r"(a\) Tj <b>"]
)
def test_pdftotext_gives_back_what_was_written(text, tmp_path):
    need_tool("pdftotext", "poppler-utils")
    ip.export(made("text", text, (0, 0)), tmp_path / "a.pdf", region=(-20, -40, 400, 40))
    read = subprocess.run(["pdftotext", tmp_path / "a.pdf", "-"], capture_output=True, text=True, check=True).stdout
    assert read.strip("\n\f\u202a\u202b\u202c") == text
    assert (tmp_path / "a.pdf").stat().st_size < 60_000


def test_svg_has_an_element_a_line_and_no_markup(tmp_path):
    lines = ["<script>&amp;</script>", "אחת שתיים", '"]]>']
    ip.export(made("text", "\n".join(lines), (0, 0)), tmp_path / "a.svg")
    assert ["".join(each.itertext()) for each in ElementTree.parse(tmp_path / "a.svg").iter(f"{SVG}text")] == lines
