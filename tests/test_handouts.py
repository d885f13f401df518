"""Exports by pages and tiles, for print, and within what viewers can open."""

import subprocess

import numpy as np
import PIL.Image
import pypdf
import pytest
from pypdf.annotations import Rectangle

import inkplane as ip
from foreign import page, stroke, xournal
from inkplane.cli.main import main
from inkplane.document.document import history_of
from inkplane.formats.handouts import fitting_scale
from support import need_tool
from test_export import assert_like_the_png, pixels_of
from test_items import encoded


def texts_of(path):
    need_tool("pdftotext", "poppler-utils")
    return [each.split() for each in subprocess.check_output(["pdftotext", path, "-"], text=True).split("\f")[:-1]]


def sizes_of(path):
    return [(round(each.mediabox.width), round(each.mediabox.height)) for each in pypdf.PdfReader(path).pages]


def write_worksheet(path, count=3):
    """Pages of 300 by 200 units, each with its number, and a corner that tells its way up."""
    document = ip.Document()
    for number in range(count):
        left, top, _, _ = document.add_page((0, 300 * number, 300, 300 * number + 200)).box
        document.layers[0].text(f"Exercise{number}", (left + 60, top + 100), size=24)
        document.layers[0].polygon([(20, top + 20), (120, top + 20), (20, top + 70)], color="teal")
    ip.export(document, path, pages="all")
    return path


@pytest.fixture
def lesson(tmp_path):
    document = ip.Document()
    for number, own in enumerate(document.add_pdf(write_worksheet(tmp_path / "sheet.pdf"))):
        document.layers[0].text(f"Note{number}", (60, own.box[1] + 150), color="red")
    return document


def test_a_pdf_comes_out_with_its_pages_as_vectors_and_its_text(lesson, tmp_path):
    ip.export(lesson, tmp_path / "all.pdf", pages="all")
    assert texts_of(tmp_path / "all.pdf") == [[f"Exercise{n}", f"Note{n}"] for n in range(3)]
    assert sizes_of(tmp_path / "all.pdf") == [(225, 150)] * 3
    assert b"/Image" not in (tmp_path / "all.pdf").read_bytes()
    ip.export(lesson, tmp_path / "some.pdf", pages=[2, 0], scale=2)
    assert texts_of(tmp_path / "some.pdf") == [["Exercise2", "Note2"], ["Exercise0", "Note0"]]
    assert sizes_of(tmp_path / "some.pdf") == [(450, 300)] * 2
    ip.export(lesson, tmp_path / "one.pdf")
    assert sizes_of(tmp_path / "one.pdf") == [(225, 486)]


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_a_turned_cropped_and_annotated_page_looks_as_on_the_screen(turn, tmp_path):
    writer = pypdf.PdfWriter(write_worksheet(tmp_path / "sheet.pdf", 1))
    writer.pages[0].rotate(turn).cropbox = pypdf.generic.RectangleObject([9, 15, 189, 150])
    writer.add_annotation(0, Rectangle(rect=(120, 20, 170, 50), interior_color="ff0000"))
    writer.write(tmp_path / "turned.pdf")
    document = ip.Document()
    (own,) = document.add_pdf(tmp_path / "turned.pdf")
    assert own.box[2:] == ((180, 240) if turn % 180 else (240, 180))
    for suffix in (".png", ".pdf"):
        ip.export(document, tmp_path / f"a{suffix}", pages=[0], scale=2)
    by_pdfium, by_poppler = pixels_of(tmp_path / "a.png"), pixels_of(tmp_path / "a.pdf")
    assert np.abs(by_pdfium - by_poppler).mean() < 1
    assert (by_poppler == (255, 0, 0)).all(axis=2).sum() > 5000


def test_a_copy_holds_no_page_that_was_removed(lesson, tmp_path):
    lesson.remove_page(lesson.pages[1])
    ip.export(lesson, tmp_path / "copy.inkplane")
    with pytest.warns(ip.InkplaneWarning, match="1 item lies partly or wholly outside the pages"):
        ip.export(copy := ip.load(tmp_path / "copy.inkplane"), tmp_path / "a.pdf", pages="all")
    assert texts_of(tmp_path / "a.pdf") == [["Exercise0", "Note0"], ["Exercise2", "Note2"]]
    assert [own.pdf.page for own in copy.pages] == [0, 1]


@pytest.mark.parametrize(("paper", "size"), [("a4", (595, 842)), ("letter", (612, 792))])
def test_a_board_is_tiled_with_no_blank_sheet(paper, size, tmp_path):
    document = ip.Document()
    for word, y in (("first", 20), ("second", 1500), ("last", 5500)):
        document.layers[0].text(word, (0, y))
    ip.export(document, tmp_path / "a.pdf", pages=paper)
    assert texts_of(tmp_path / "a.pdf") == [["first"], ["second"], ["last"]]
    assert sizes_of(tmp_path / "a.pdf") == [size] * 3


@pytest.mark.parametrize("paper", ["a4", "letter"])
@pytest.mark.parametrize("sides", [(500, 700), (700, 500), (793.7, 1122.5)])
def test_tiles_cut_no_page_that_fits_a_sheet(paper, sides, tmp_path):
    document = ip.Document()
    for number in range(3):
        top = number * (sides[1] + 24)
        document.add_page((0, top, sides[0], top + sides[1]))
        document.layers[0].text(f"top{number}", (9, top + 20))
        document.layers[0].text(f"bottom{number}", (sides[0] - 90, top + sides[1] - 9))
    document.layers[0].text("aside", (-200, 300))
    ip.export(document, tmp_path / "a.pdf", pages=paper, scale=fitting_scale(history_of(document), paper))
    assert texts_of(tmp_path / "a.pdf") == [*[[f"top{n}", f"bottom{n}"] for n in range(3)], ["aside"]]
    assert {tuple(sorted(size)) for size in sizes_of(tmp_path / "a.pdf")} == {
        (595, 842) if paper == "a4" else (612, 792)
    }


def test_for_print_makes_light_on_dark_dark_on_white(tmp_path):
    document = ip.Document()
    document.background = "#171b22"
    document.add_page((60, 0, 80, 20), color="ivory")
    for x, color in ((10, "white"), (30, "#ffd54a"), (70, "navy")):
        document.layers[0].stroke([(x, 10)], width=12, color=color)
    document.layers[0].image(encoded(np.full((2, 2, 3), 230, np.uint8)), (45, 5, 55, 15))
    ip.export(document, tmp_path / "a.png", region=(0, 0, 80, 20), for_print=True)
    paper, chalk, yellow, photo, on_page = pixels_of(tmp_path / "a.png")[10, [1, 10, 30, 50, 70]].tolist()
    assert (paper, chalk, photo, on_page) == ([255] * 3, [0] * 3, [230] * 3, [0, 0, 128])
    assert 170 > yellow[0] > yellow[1] > yellow[2]
    assert document.background[0] < 0.1


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("a.pdf", {"pages": "all", "region": (0, 0, 9, 9)}, "not both"),
        ("a.pdf", {"pages": [3]}, "from 0 to 2"),
        ("a.pdf", {"pages": []}, "one or more"),
        ("a.pdf", {"pages": "a5"}, "'a4', 'letter'"),
        ("a.png", {"pages": "all"}, "holds one page"),
        ("a.xopp", {"scale": 2}, "does not apply"),
        ("a.pdf", {"speed": 2}, "does not apply"),
        ("a.pdf", {"history": True}, "does not apply"),
        ("a.gif", {"view": ip.View(), "size": (9, 9)}, "does not apply"),
        ("a.png", {"view": ip.View()}, "needs a size"),
        ("a.png", {"view": ip.View(), "size": (9, 9), "scale": 2}, "not both"),
        ("a.png", {"view": ip.View(), "size": (9, 9), "pages": [0]}, "not both"),
        ("a.svg", {"dpi": 0}, "dpi"),
    ],
)
def test_options_that_do_not_fit_write_nothing(name, options, cause, lesson, tmp_path):
    with pytest.raises(ValueError, match=cause):
        ip.export(lesson, tmp_path / name, **options)
    assert [each.name for each in tmp_path.iterdir()] == ["sheet.pdf"]


def test_the_command_goes_by_pages_and_says_when_it_shrinks(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "long.xopp").write_bytes(xournal(*[page(stroke("9 9 90 90"))] * 99))
    assert main(["render", "long.xopp", "-o", "a.pdf"]) == 0
    assert sizes_of("a.pdf") == [(600, 300)] * 99
    assert main(["render", "long.xopp", "-o", "b.png", "--pages", "2,98-99"]) == 0
    assert sorted(each.name for each in tmp_path.glob("b*")) == ["b-02.png", "b-98.png", "b-99.png"]
    assert not capsys.readouterr().err
    assert main(["render", "long.xopp", "-o", "c.png"]) == 0
    assert "shrunk to 0.2 of its size; --pages all" in capsys.readouterr().err
    assert main(["render", "long.xopp", "-o", "d.pdf", "--pages", "100"]) == 1
    assert main(["render", "long.xopp", "-o", "d.pdf", "--pages", "0"]) == 2


def test_a_photograph_goes_out_as_it_came_but_for_its_metadata(tmp_path):
    exif = PIL.Image.Exif()
    exif[PIL.ExifTags.Base.ImageDescription] = "at home"
    jpeg = encoded(np.dstack(np.broadcast_arrays(*np.ogrid[:200, :240], 90)).astype("u1"), "JPEG", exif=exif)
    document = ip.Document()
    document.layers[0].image(jpeg, (10, 10, 130, 110))
    for suffix in (".svg", ".pdf"):
        assert_like_the_png(document, suffix, tmp_path, (0, 0, 140, 120))
    pdf = (tmp_path / "a.pdf").read_bytes()
    assert (jpeg[-500:] in pdf, b"at home" in jpeg, b"at home" in pdf) == (True, True, False)


def test_faint_ink_is_never_rounded_away(tmp_path):
    picture = ip.Picture()
    picture.strokes([[(0, 0), (9, 0)]] * 3000, color=(0, 0, 0, 0.0004), width=8)
    for suffix in (".svg", ".pdf"):
        ip.export(picture, tmp_path / f"a{suffix}")
        assert pixels_of(tmp_path / f"a{suffix}")[4, 8, 0] < 200


@pytest.mark.parametrize("kind", ["tapering", "even", "image"])
def test_an_svg_is_cut_into_parts_that_any_parser_takes(kind, tmp_path, monkeypatch):
    for module in ("svg", "svg_limits"):
        monkeypatch.setattr(f"inkplane.formats.vector.{module}.LONGEST", 3000)
    picture, along = ip.Picture(), np.linspace(0, 1, 900)
    if kind == "image":
        picture.sprite(ip.Image(np.random.default_rng(0).random((20, 30, 3)).repeat(3, 0).repeat(3, 1)), (60, 40))
    else:
        points = np.c_[10 + 100 * along, 40 + 30 * np.sin(30 * along)]
        picture.stroke(points, width=4 + 3 * along * (kind == "tapering"), color=(0, 0, 1, 0.5))
    assert_like_the_png(picture, ".svg", tmp_path, (0, 0, 120, 80), 3)
    assert (
        100
        < max(map(len, (tmp_path / "a.svg").read_text().split('"')[1::2]))
        < (3000 + 4000 if kind == "tapering" else 4500)
    )  # it is parted between rings
