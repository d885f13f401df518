"""All that a Xournal++ notebook holds, read and written back, beside Xournal++ itself."""

import base64
import contextlib
import gzip
import re
import shutil
import subprocess
import warnings
import zipfile

import numpy as np
import PIL.Image
import PIL.ImageFilter
import pytest

import inkplane as ip
from foreign import page, stroke, xournal
from support import DATA, load_quietly, mutations, need_tool, sample
from test_handouts import write_worksheet
from test_items import PIXELS, draw_every_kind, encoded

PNG = encoded(PIXELS.repeat(10, 0).repeat(10, 1))
IMAGE = f'<image left="300" top="20" right="420" bottom="110">{base64.b64encode(PNG).decode()}</image>'
TEXT = '<text font="Sans Bold" size="27" x="30" y="130" color="#3333ccff">Größe &lt;b&gt;\nand a second line</text>'
INK = [
    stroke("30 20 130 20 130 90 30 90 30 20", extra='fill="128"'),
    stroke("150 30 280 30", extra='style="dash"'),
    stroke("150 50 280 50", extra='style="cust: 12 6 1 6"'),
    stroke("150 70 280 70", "12", extra='capStyle="square"'),
    stroke("150 90 280 90", "12", extra='capStyle="butt"'),
    stroke("20 142 200 142", "20", "highlighter", "#ffff007f"),
    stroke("300 150 400 150 400 250 300 150", "9", "highlighter", "#00ff007f", 'fill="128"'),
]
EVERYTHING = xournal(page(TEXT + IMAGE + "".join(INK), background='type="solid" color="#f0f0c8ff" style="graph"'))


def drawn_by_xournal(path):
    need_tool("xournalpp", "xournalpp")
    folder = path.parent / f"pages of {path.name}"
    folder.mkdir()
    command = ["xournalpp", f"--create-img={folder / 'p.png'}", "--export-png-dpi=96", path]
    environment = {"HOME": str(folder), "PATH": "/usr/bin"}
    subprocess.run(command, check=True, capture_output=True, env=environment, cwd=path.parent)
    files = sorted(folder.glob("p*.png"), key=lambda file: (len(file.name), file.name))
    return [np.asarray(PIL.Image.open(file).convert("RGB")) for file in files]


def drawn_by_us(document):
    for left, top, right, bottom in (each.box for each in document.pages):
        size = int(right - left), int(bottom - top)
        yield ip.render(document, size, view=ip.View((left + size[0] / 2, top + size[1] / 2)))[..., :3]


def assert_pages_alike(ours, theirs, share):
    """Blurred over a pixel, since Cairo snaps text. The error is a share of all that differs from the paper."""
    for one, other in zip(ours, theirs, strict=True):
        assert np.abs(np.subtract(one.shape, other.shape)).max() <= 1
        height, width, _ = np.minimum(one.shape, other.shape) - 1
        one, other = (
            np.asarray(PIL.Image.fromarray(each[:height, :width]).filter(PIL.ImageFilter.GaussianBlur(1.5)), float)
            for each in (one, other)
        )
        ink = np.abs(other - np.median(other, axis=(0, 1))).sum()
        assert np.abs(one - other).sum() <= share * ink


def check_both_ways(path, share, same=None):
    theirs, document = drawn_by_xournal(same or path), load_quietly(path)
    assert_pages_alike(drawn_by_us(document), theirs, share)
    with warnings.catch_warnings(action="ignore", category=ip.InkplaneWarning):
        ip.export(document, path.with_name("back.xopp"))
    assert_pages_alike(drawn_by_xournal(path.with_name("back.xopp")), theirs, share)


@pytest.fixture
def notebook(tmp_path):
    def write(data):
        (tmp_path / "notes.xopp").write_bytes(gzip.compress(data))
        return tmp_path / "notes.xopp"

    return write


@pytest.mark.parametrize("name", [each.name for each in sorted(DATA.glob("ink/xopp/*"))] or ["none"])
def test_real_notebooks_page_for_page(name, tmp_path):
    path = shutil.copyfile(sample(f"ink/xopp/{name}"), tmp_path / name)
    if name == "xpp-zip-image.xopp":  # Xournal++ 1.1.3 crashes on a zip's attachment, so it gets the image inline
        with zipfile.ZipFile(path) as archive:
            inline = rb'<attachment path="(.*?)"/>', lambda found: base64.b64encode(archive.read(found[1].decode()))
            (tmp_path / "inline.xopp").write_bytes(gzip.compress(re.sub(*inline, archive.read("content.xml"))))
        check_both_ways(path, 0.1, tmp_path / "inline.xopp")
    else:  # Pango rounds lines of text to whole points, and Cairo blends a tapering stroke segment by segment
        check_both_ways(path, 0.16)
    with warnings.catch_warnings(record=True, action="always") as caught:
        ip.load(tmp_path / name)
    assert all("left out" not in str(each.message).replace("left out 1 audio", "") for each in caught)


@pytest.mark.parametrize("element", [TEXT, IMAGE, *INK[:3], *INK[5:]])
def test_each_kind_of_element(element, notebook):
    check_both_ways(notebook(xournal(page(element))), 0.16 if element is TEXT else 0.1)


@pytest.mark.parametrize("paper", ["#ffffffff", "#000000ff"])
@pytest.mark.parametrize("style", ["ruled", "lined", "staves", "graph", "dotted", "isodotted", "isograph"])
def test_each_ruling(style, paper, notebook):
    check_both_ways(notebook(xournal(page("", background=f'type="solid" color="{paper}" style="{style}"'))), 0.15)


def test_flat_ends_and_links_of_newer_versions(notebook):
    link = '<link font="Sans" size="12" x="30" y="200" color="#000000ff" url="mailto:a@example.org">write</link>'
    document = ip.load(notebook(xournal(page(INK[3] + INK[4] + link))))
    square, butt, text = map(document.item, document.layers[0].items)
    assert (square.cap, butt.cap, text.text, text.link) == ("square", "butt", "write", "mailto:a@example.org")


def test_a_formula_is_its_stored_rendering(notebook, tmp_path):
    pdf = base64.b64encode(write_worksheet(tmp_path / "formula.pdf", 1).read_bytes()).decode()
    formula = f'<teximage text="x^2" left="30" top="30" right="330" bottom="230">{pdf}</teximage>'
    check_both_ways(notebook(xournal(page(formula))), 0.1)


def test_backgrounds_both_ways(notebook, tmp_path):
    write_worksheet(tmp_path / "sheet.pdf")
    (tmp_path / "notes.xopp.bg_1.png").write_bytes(PNG)
    backgrounds = [
        f'type="pdf" domain="absolute" filename="{tmp_path}/sheet.pdf" pageno="3"',
        'type="pdf" pageno="1ll"',
        'type="pixmap" domain="attach" filename="bg_1.png"',
        'type="pixmap" domain="clone" filename="2"',
    ]
    xml = xournal(*[page(stroke("9 9 90 90"), background=each) for each in backgrounds])
    check_both_ways(notebook(xml.replace(b'"600" height="300"', b'"225" height="150"')), 0.1)


@pytest.mark.parametrize("name", ["{outside}/sheet.pdf", "../outside/sheet.pdf", "link.pdf"])
def test_a_background_outside_the_folder_is_read_only_if_allowed(name, tmp_path):
    for folder in ("inside", "outside"):
        (tmp_path / folder).mkdir()
    (tmp_path / "inside/link.pdf").symlink_to(write_worksheet(tmp_path / "outside/sheet.pdf"))
    background = f'type="pdf" domain="absolute" filename="{name.format(outside=tmp_path / "outside")}" pageno="1"'
    (path := tmp_path / "inside/notes.xopp").write_bytes(xournal(page(stroke(), background=background)))
    with pytest.warns(ip.InkplaneWarning, match="outside the notebook's folder"):
        assert ip.load(path).pages[0].pdf is None
    assert ip.load(path, allow=tmp_path / "outside").pages[0].pdf


def test_a_background_that_moved_with_its_notebook_is_found_and_a_missing_one_is_a_warning(notebook, tmp_path):
    path = notebook(xournal(page(stroke(), background=r'type="pdf" filename="C:\School\sheet.pdf" pageno="1"')))
    with pytest.warns(ip.InkplaneWarning, match="1 PDF background.*is missing"):
        assert len(ip.load(path).layers[0]) == 1
    write_worksheet(tmp_path / "sheet.pdf")
    assert ip.load(path).pages[0].pdf


def test_a_board_goes_out_on_one_page_with_a_warning_for_what_changes(tmp_path):
    document = ip.Document()
    draw_every_kind(document.layers[0])
    with pytest.warns(ip.InkplaneWarning, match="1 soft eraser, 1 turned text, 1 soft or fading stroke"):
        ip.export(document, tmp_path / "a.xopp")
    (theirs,) = drawn_by_xournal(tmp_path / "a.xopp")
    assert_pages_alike(drawn_by_us(ip.load(tmp_path / "a.xopp")), [theirs], 0.15)
    assert np.subtract(theirs.shape[1::-1], np.subtract(document.bounds[2:], document.bounds[:2])) == pytest.approx(
        48, 0.2
    )


SAVED = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "a mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "Latin-1": lambda text: text.replace('"1.0"?', '"1.0" encoding="ISO-8859-1"?').encode("latin-1"),
    "commas": lambda text: text.replace("30 ", "30,0 ").replace('"27"', '"27,00"').replace('"600"', '"600,0"').encode(),
    "a pasted control": lambda text: text.replace("second", "sec\x0cond").encode(),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_it_is_really_saved_reads_like_a_clean_one(way, notebook):
    (clean,) = drawn_by_us(ip.load(notebook(EVERYTHING)))
    (saved,) = drawn_by_us(ip.load(notebook(SAVED[way](EVERYTHING.decode()))))
    assert (clean != clean[0, 0]).any()
    assert (clean == saved).all()


@pytest.mark.kernels
def test_a_damaged_notebook_is_drawn_or_refused(notebook, tmp_path):
    config = b'style="graph" config="r1=20,lw=1,m1=30,rm=1,bli=5,f1=ff0000"'
    drawn = 0
    for data in mutations(EVERYTHING.replace(b'style="graph"', config).replace(IMAGE.encode(), b""), 250):
        with (
            contextlib.suppress(ip.InkplaneError),
            warnings.catch_warnings(action="ignore", category=ip.InkplaneWarning),
        ):
            document = ip.load(notebook(data))
            ip.export(document, tmp_path / "back.xopp")
            drawn += ip.render(document, (40, 30)).shape == (30, 40, 4)
    assert drawn > 200


def test_an_rnote_file_is_named_as_such(tmp_path):
    (tmp_path / "a.rnote").write_bytes(gzip.compress(b'{"version": "0.15.0", "data": {"engine_snapshot": {}}}'))
    with pytest.raises(ip.InkplaneError, match=r"Rnote's; export it from there as \.xopp"):
        ip.load(tmp_path / "a.rnote")


@pytest.mark.parametrize(
    ("font", "written"),
    [
        ("Times New Roman, Bold", "Times New Roman, Bold"),
        ("DejaVu Serif Semi-Condensed", "DejaVu Serif"),
        ("Monospace", "Monospace"),
    ],
)
def test_a_font_keeps_its_family_as_pango_reads_it(font, written, notebook, tmp_path):
    path = notebook(xournal(page(f'<text font="{font}" size="12" x="9" y="9" color="black">iiii</text>')))
    ip.export(load_quietly(path), tmp_path / "out.xopp")
    assert f'font="{written}"'.encode() in gzip.decompress((tmp_path / "out.xopp").read_bytes())


def test_a_background_photograph_lies_as_in_xournal(notebook, tmp_path):
    (exif := PIL.Image.Exif())[274] = 6
    PIL.Image.fromarray(np.uint8([[0, 255], [255, 255]]).repeat(50, 0).repeat(100, 1)).save(
        tmp_path / "a.jpg", exif=exif
    )
    path = notebook(xournal(page(stroke(), background='type="pixmap" domain="absolute" filename="a.jpg"')))
    assert_pages_alike(drawn_by_us(ip.load(path)), drawn_by_xournal(path), 0.15)
    (document := ip.Document()).add_page((0, 0, 400, 800), image=tmp_path / "a.jpg")
    ip.export(document, tmp_path / "out.xopp")
    assert_pages_alike(drawn_by_us(document), drawn_by_xournal(tmp_path / "out.xopp"), 0.15)
