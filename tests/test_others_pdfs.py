"""Other people's PDFs, on the screen and exported, beside Poppler's picture of the source."""

import io
import subprocess

import fpdf
import numpy as np
import pikepdf
import PIL.Image
import pypdf
import pytest
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

import inkplane as ip
from support import need_tool, sample
from test_export import pixels_of
from test_handouts import texts_of, write_worksheet
from test_what_shows import corners_of
from unpacking import drawn_by_poppler, inside

REAL = "GeoTopo-komprimiert google-doc-document habibi-rotated libre-office-link libreoffice-form pdflatex-forms"
REAL += " pdflatex-outline with-attachment"
FONT = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"
NOISE = np.random.default_rng(0).integers(0, 256, (37, 41, 3), np.uint8)


@pytest.fixture(autouse=True)
def _poppler():
    need_tool("pdftoppm", "poppler-utils")


def write_pdf(path, *others, catalog="", tree="/MediaBox[0 0 300 300]", page="", content=""):
    """One page, object 3. Further objects are numbered from 5, and a pair is a stream's entries and its data."""
    objects = [f"<</Type/Catalog/Pages 2 0 R{catalog}>>", f"<</Type/Pages/Kids[3 0 R]/Count 1{tree}>>"]
    objects += [f"<</Type/Page/Parent 2 0 R/Contents 4 0 R{page}>>", ("", content), *others]
    body, starts = "%PDF-1.7\n", []
    for number, each in enumerate(objects, 1):
        starts.append(len(body))
        each = f"<<{each[0]}/Length {len(each[1])}>>stream\n{each[1]}\nendstream" if isinstance(each, tuple) else each
        body += f"{number} 0 obj\n{each}\nendobj\n"
    table = "".join(f"{start:010} 00000 n \n" for start in starts)
    size = len(starts) + 1
    trailer = f"trailer<</Size {size}/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n"
    path.write_text(f"{body}xref\n0 {size}\n0000000000 65535 f \n{table}{trailer}")
    return path


def opened(path):
    (document := ip.Document()).add_pdf(path)
    return document


def blurred(pixels, by=12):
    """The two viewers weigh thin lines and place letters differently."""
    rows, columns = (side // by * by for side in pixels.shape[:2])
    return pixels[:rows, :columns, :3].reshape(rows // by, by, columns // by, by, 3).mean(axis=(1, 3))


def assert_alike(pixels, wanted, share):
    assert np.abs(np.subtract(pixels.shape[:2], wanted.shape[:2])).max() <= 1
    part = np.s_[: min(len(pixels), len(wanted)), : min(pixels.shape[1], wanted.shape[1])]
    ours, theirs = blurred(pixels[part]), blurred(wanted[part])
    assert np.abs(ours - theirs).sum() <= share * (255 - theirs).sum()


def assert_comes_through(source, folder, export_share=0.02, screen_share=0.45):
    document = opened(source)
    ip.export(document, folder / "out.pdf", pages="all")
    for index in range(len(document.pages)):
        wanted = drawn_by_poppler(source, index)
        assert_alike(drawn_by_poppler(folder / "out.pdf", index), wanted, export_share)
        left, top, right, bottom = document.pages[index].box
        size = wanted.shape[1], wanted.shape[0]
        screen = ip.render(document, size, view=ip.View((left + size[0] / 2, top + size[1] / 2)))
        assert np.abs(np.subtract((right - left, bottom - top), size)).max() < 1.01
        assert_alike(screen, wanted, screen_share)
    return document


def navigation_of(path):
    """For each page where its links lead, and each bookmark's title and page."""
    reader, links = pypdf.PdfReader(path), []
    numbers = {page.indirect_reference.idnum: index for index, page in enumerate(reader.pages)}
    named = reader.named_destinations

    def target(link):
        place = link.get("/Dest", link.get("/A", {}).get("/D"))
        if place is None:
            return link["/A"].get("/URI")
        place = place.get_object()
        return numbers[(place[0] if isinstance(place, list) else named[place].raw_get("/Page")).idnum]

    def flat(entries):
        for each in entries:
            yield from (
                flat(each) if isinstance(each, list) else [(each.title, reader.get_destination_page_number(each))]
            )

    for page in reader.pages:
        annotations = [each.get_object() for each in page.get("/Annots", [])]
        links.append([target(each) for each in annotations if each["/Subtype"] == "/Link"])
    return links, list(flat(reader.outline))


def by_matplotlib(path):
    with PdfPages(path) as file:
        for draw in (
            lambda axes: axes.set_title("Pipes PQ", size=40),
            lambda axes: axes.imshow(NOISE, interpolation="none"),
        ):
            draw((figure := Figure((4, 3))).add_subplot())
            file.savefig(figure)


def by_fpdf(path):
    file = fpdf.FPDF()
    file.set_font("helvetica", size=30)
    for number in range(3):
        file.add_page()
        file.start_section(f"Part {number}")
        file.cell(text=f"Page{number}", link=file.add_link(page=1) if number else "https://example.org/")
        file.image(PIL.Image.fromarray(NOISE + number), 20, 40, 60)
    file.output(path)


def by_reportlab(path):
    file = Canvas(str(path))
    for number in range(3):
        file.setFontSize(30)
        file.drawString(70, 700, f"Page{number}")
        file.bookmarkPage(f"part{number}")
        file.addOutlineEntry(f"Part {number}", f"part{number}")
        file.linkAbsolute("on", f"part{(number + 1) % 3}", (70, 690, 200, 730))
        file.acroForm.textfield(f"Value{number}", name=f"field{number}", x=70, y=500)
        file.showPage()
    file.save()


@pytest.mark.parametrize("source", [*REAL.split(), by_matplotlib, by_fpdf, by_reportlab, write_worksheet])
def test_every_page_link_and_bookmark_comes_through(source, tmp_path):
    path = sample(f"pdf/{source}.pdf") if isinstance(source, str) else tmp_path / "in.pdf"
    if callable(source):
        source(path)
    assert_comes_through(path, tmp_path)
    assert navigation_of(tmp_path / "out.pdf") == navigation_of(path)
    fields = [
        {name: str(own.get("/V", "")) for name, own in (pypdf.PdfReader(each).get_fields() or {}).items()}
        for each in (path, tmp_path / "out.pdf")
    ]
    assert fields[0] == fields[1]
    assert texts_of(tmp_path / "out.pdf") == texts_of(path)
    with pikepdf.open(tmp_path / "out.pdf") as out:
        assert not (out.attachments or out.check_pdf_syntax())


@pytest.mark.parametrize("options", [{}, {"scale": 0.5}])
def test_links_bookmarks_and_fields_follow_their_pages(options, tmp_path):
    by_reportlab(tmp_path / "in.pdf")
    ip.export(opened(tmp_path / "in.pdf"), path := tmp_path / "out.pdf", pages=[2, 1], **options)
    assert navigation_of(path) == ([[], [0]], [("Part 1", 1), ("Part 2", 0)])
    assert sorted(pypdf.PdfReader(path).get_fields()) == ["field1", "field2"]
    link = next(each for each in pypdf.PdfReader(path).pages[1]["/Annots"] if each["/Subtype"] == "/Link")
    assert link["/Rect"] == pytest.approx(np.multiply((70, 690, 200, 730), options.get("scale", 1)), abs=0.01)
    assert not any(map(inside(path).has_word, ("Page0", "Value0", "Part 0", "field0")))


@pytest.mark.parametrize("suffix", [".pdf", ".xopp", ".inkplane"])
@pytest.mark.parametrize("make", [by_matplotlib, by_fpdf, write_worksheet])
def test_a_removed_page_is_in_no_file(make, suffix, tmp_path):
    make(tmp_path / "in.pdf")
    document = opened(tmp_path / "in.pdf")
    for page in document.pages[1:]:
        document.remove_page(page)
    ip.export(document, path := tmp_path / f"out{suffix}")
    found = inside(path)
    assert any(map(found.has_word, ("Pipes", "Page0", "Exercise0")))
    assert not any(map(found.has_word, ("Page1", "Exercise1", "Part 1")))
    assert sum(each.shape == (37 * 41, 3) for each in found.pixels) == (make is by_fpdf)


LAYER = "/OCProperties<</OCGs[5 0 R]/D<</OFF[5 0 R]>>>>"
SQUARE = "/Subtype/Form/BBox[0 0 1 1]", "0 0 1 1 re f"
LINK = "/Annots[<</Subtype/Link/Rect[0 0 9 9]/Border[0 0 0]>>]"


def field(value, form="", widget=""):
    return {
        "catalog": f"/AcroForm<</Fields[5 0 R]{form}/DR<</Font<</Helv 6 0 R>>>>>>",
        "page": "/Annots[5 0 R]",
        "others": [
            f"<</Subtype/Widget/FT/Tx/T(n)/V({value})/DA(/Helv 24 Tf 0 g)/F 4/Rect[20 100 280 140]{widget}>>",
            FONT,
            ("/Subtype/Form/BBox[0 0 260 40]", ""),
        ],
    }


def annotation(kind, entries=""):
    return {"page": f"/Annots[<</Subtype/{kind}/F 4/Rect[30 30 270 270]/C[0 0 1]/BS<</W 12>>{entries}>>]"}


HANDMADE = {
    "field with no appearance": field("Ada Lovelace"),
    "field with a stale one": field("Ada Lovelace", "/NeedAppearances true", "/AP<</N 7 0 R>>"),
    "line": annotation("Line", "/L[60 60 240 240]"),
    "polyline": annotation("PolyLine", "/Vertices[60 60 150 240 240 60]"),
    "polygon": annotation("Polygon", "/Vertices[60 60 150 240 240 60]/IC[1 0 0]"),
    "square": annotation("Square"),
    "ink": annotation("Ink", "/InkList[[60 60 150 240 240 60]]"),
    "link with a border": {
        "page": "/Annots[<</Subtype/Link/Rect[30 30 270 270]/Border[0 0 1]/C[1 0 0]/Dest[3 0 R/Fit]>>]"
    },
    "inherited box": {"tree": "/MediaBox[0 0 595 842]", "page": LINK, "content": "100 800 100 30 re f"},
    "inherited resources": {
        "tree": "/MediaBox[0 0 300 300]/Resources<</XObject<</X 5 0 R>>>>",
        "page": LINK,
        "content": "90 0 0 90 9 9 cm /X Do",
        "others": [SQUARE],
    },
    "turned and cropped": {
        "tree": "/MediaBox[0 0 300 300]/Rotate -90",
        "page": f"/CropBox[30 60 270 360]{LINK}",
        "content": "60 90 90 30 re f",
    },
    "shown while a layer is off": {
        "catalog": LAYER,
        "page": "/Resources<</Properties<</M 6 0 R>>>>",
        "content": "/OC /M BDC 75 75 150 150 re f EMC",
        "others": ["<</Type/OCG/Name(A)>>", "<</Type/OCMD/OCGs[5 0 R]/P/AllOff>>"],
    },
    "a hidden layer's color goes on": {
        "catalog": LAYER,
        "page": "/Resources<</Properties<</M 5 0 R>>>>",
        "content": "/OC /M BDC 1 0 0 rg 75 75 150 150 re f EMC 0 0 60 60 re f",
        "others": ["<</Type/OCG/Name(A)>>"],
    },
    "blend": {
        "page": "/Group<</S/Transparency/CS/DeviceRGB>>/Resources<</ExtGState<</G<</BM/Difference>>>>>>",
        "content": "/G gs 0.8 0 0.2 rg 60 60 180 180 re f",
    },
    "unbalanced state": {"content": "q 2 0 0 2 0 0 cm 0 0 60 60 re f q 0 0 9 9 re W n"},
}


@pytest.mark.parametrize("name", HANDMADE)
def test_the_screen_and_the_export_agree_with_poppler(name, tmp_path):
    facts = dict(HANDMADE[name])
    source = write_pdf(tmp_path / "in.pdf", *facts.pop("others", ()), **facts)
    assert drawn_by_poppler(source).min() < 200
    document = assert_comes_through(
        source, tmp_path, 0.45 if "field" in name else 0.02, 0.55 if "field" in name or "link" in name else 0.1
    )
    document.layers[0].stroke([(20, 20), (300, 200)], width=3, color="green")
    for options in ({"pages": [0]}, {"region": (-30, -30, 900, 1200), "scale": 0.5}):
        for suffix in ("png", "pdf"):
            ip.export(document, tmp_path / f"inked.{suffix}", **options)
        assert_alike(drawn_by_poppler(tmp_path / "inked.pdf"), pixels_of(tmp_path / "inked.png"), 0.3)


def test_a_large_page_comes_back_at_its_size(tmp_path):
    ip.export(ip.Picture(), tmp_path / "wide.pdf", region=(0, 0, 40_000, 1000))
    assert opened(tmp_path / "wide.pdf").pages[0].box == pytest.approx((0, 0, 40_000, 1000), abs=0.01)


@pytest.mark.parametrize("suffix", [".pdf", ".xopp", ".inkplane"])
def test_what_a_source_hides_or_carries_stays_behind(suffix, tmp_path):
    def text(word, mode=0):
        return f"BT /F 12 Tf {mode} Tr 20 200 Td ({word}) Tj ET "

    script, stamp = "<</S/JavaScript/JS(SECRET)>>", "/Subtype/Stamp/Rect[75 75 225 225]/Contents(SECRET)/AP<</N 7 0 R>>"
    annotations = [
        f"{stamp}/F 32",
        f"{stamp}/F 2",
        f"{stamp}/OC 5 0 R",
        "/Subtype/FileAttachment/Rect[9 9 20 20]/FS<</EF<</F 8 0 R>>>>",
        f"/Subtype/Link/Rect[9 9 20 20]/A{script}",
        "/Subtype/Link/Rect[9 9 20 20]/A<</S/URI/URI( javascript:SECRET)>>",
        f"/Subtype/Widget/FT/Tx/T(n)/V(Filled)/Rect[9 30 90 50]/AA<</K{script}>>",
        "/Subtype/Widget/FT/Tx/Ff 8192/T(p)/V(SECRET)/Rect[9 60 90 80]",
        "/Subtype/Text/Rect[250 250 270 270]/Contents(Comment)",
    ]
    source = write_pdf(
        tmp_path / "in.pdf",
        "<</Type/OCG/Name(SECRET)>>",
        FONT,
        ("/Subtype/Form/BBox[0 0 300 300]/OC 5 0 R", text("SECRET")),
        ("", "SECRET"),
        ("/Subtype/Form/BBox[0 0 300 300]/Metadata 8 0 R/PTEX.FileName(SECRET)", "0 0 9 9 re f"),
        catalog=f"{LAYER}/Metadata 8 0 R/OpenAction{script}/Names<</EmbeddedFiles<</Names[(a)<</EF<</F 8 0 R>>>>]>>>>",
        page=f"/Metadata 8 0 R/Thumb 8 0 R/AA<</O{script}>>/Annots[{''.join(f'<<{each}>>' for each in annotations)}]"
        "/Resources<</Font<</F 6 0 R>>/Properties<</M 5 0 R>>/XObject<</X 7 0 R/Y 9 0 R>>>>",
        content=f"{text('Shown')} /X Do /Y Do /OC /M BDC /Span<</ActualText(SECRET)>>BDC {text('SECRET')} EMC EMC "
        + text("Recognised", 3),
    )
    ip.export(opened(source), path := tmp_path / f"out{suffix}")
    found = inside(path)
    assert [found.has_word(word) for word in ("SECRET", "Shown", "Recognised", "Comment", "Filled")] == [False] + [
        True
    ] * 4


def exam(path, scanned=False):
    file = Canvas(str(path), (300, 300))
    if scanned:
        PIL.Image.fromarray(NOISE).resize((400, 400)).save(scan := io.BytesIO(), "JPEG", comment="SECRET")
        file.drawImage(ImageReader(scan), 0, 0, 300, 300)
    file.drawString(30, 240, "QUESTION")
    file.drawString(30, 60, "ANSWER is 42")
    file.rect(200, 120, 30, 30)
    file.bookmarkPage("top")
    file.addOutlineEntry("Sums", "top")
    file.save()
    return opened(path)


ANSWER = 36, 303, 116, 324  # on the canvas
LOSING = {
    "a fill": lambda layer: layer.polygon(corners_of(ANSWER), color="white"),
    "a bar": lambda layer: layer.stroke([(36, 314), (112, 314)], width=16),
    "a scribble": lambda layer: layer.strokes([[(36, y), (112, y)] for y in range(305, 324, 2)], width=3),
    "a fill over a drawing": lambda layer: layer.polygon(corners_of((250, 190, 285, 220))),
}
KEEPING = {
    "handwriting": lambda layer: layer.strokes(np.random.default_rng(0).uniform(30, 330, (25, 4, 2)), width=2.5),
    "a highlighter": lambda layer: layer.stroke([(36, 314), (112, 314)], width=20, color="yellow", blend="multiply"),
    "a fill on blank paper": lambda layer: layer.polygon(corners_of((40, 120, 200, 250))),
    "a fill that is erased again": lambda layer: (
        LOSING["a fill"](layer),
        layer.stroke([(30, 314), (130, 314)], width=30, erase=True),
    ),
}


@pytest.mark.parametrize("suffix", [".pdf", ".xopp", ".inkplane"])
@pytest.mark.parametrize("way", LOSING)
def test_a_page_that_loses_something_goes_out_as_a_picture(way, suffix, tmp_path):
    document = exam(tmp_path / "in.pdf")
    LOSING[way](document.layers[0])
    with pytest.warns(ip.InkplaneWarning, match="page 1 goes out as a picture at 300 dpi"):
        ip.export(document, path := tmp_path / f"out{suffix}", **({"pages": "all"} if suffix == ".pdf" else {}))
    found = inside(path)
    page = next(each for each in found.pixels if len(each) == 1250 * 1250).reshape(1250, 1250, 3)
    assert not found.has_word("ANSWER") and page[200:260, 120:400].min() == 0
    assert (np.ptp(page[960:1000, 125:340]) == 0) == ("drawing" not in way)
    assert suffix != ".pdf" or navigation_of(path)[1] == [("Sums", 0)]


@pytest.mark.parametrize("way", KEEPING)
def test_a_page_that_loses_nothing_stays_itself(way, tmp_path):
    document = exam(tmp_path / "in.pdf")
    KEEPING[way](document.layers[0])
    for name in ("a.pdf", "a.png"):
        ip.export(document, tmp_path / name, pages=[0])
    assert texts_of(tmp_path / "a.pdf") == [["QUESTION", "ANSWER", "is", "42"]]
    assert_alike(drawn_by_poppler(tmp_path / "a.pdf"), pixels_of(tmp_path / "a.png"), 0.3)


def test_only_a_wide_bar_hides_a_part_of_a_scan(tmp_path):
    document = exam(tmp_path / "in.pdf", scanned=True)
    KEEPING["handwriting"](document.layers[0])
    ip.export(document, path := tmp_path / "a.pdf", pages=[0])
    assert inside(path).has_word("ANSWER") and not inside(path).has_word("SECRET")
    document.layers[0].stroke([(150, 130), (300, 130)], width=14)
    with pytest.warns(ip.InkplaneWarning, match="as a picture"):
        ip.export(document, path, pages=[0])
    assert np.ptp(inside(path).pixels[0].reshape(1250, 1250, 3)[392:420, 480:930]) == 0


def test_a_region_or_a_crop_box_that_cuts_off_words_makes_a_picture(tmp_path):
    document = exam(tmp_path / "in.pdf")
    ip.export(document, path := tmp_path / "a.pdf", region=(20, 20, 380, 380))
    assert inside(path).has_word("ANSWER")
    with pikepdf.open(tmp_path / "in.pdf") as source:
        source.pages[0].CropBox = [0, 100, 300, 300]
        source.save(tmp_path / "cropped.pdf")
    for own, options in ((document, {"region": (0, 0, 400, 270)}), (opened(tmp_path / "cropped.pdf"), {})):
        with pytest.warns(ip.InkplaneWarning, match="as a picture"):
            ip.export(own, path, **options)
        assert not inside(path).has_word("ANSWER")


def test_a_page_that_is_spread_over_tiles_stays_itself(tmp_path):
    ip.export(exam(tmp_path / "in.pdf"), tmp_path / "a.pdf", pages="a4", scale=4)
    assert len(texts_of(tmp_path / "a.pdf")) > 1 and inside(tmp_path / "a.pdf").has_word("ANSWER")


def test_a_field_under_ink_is_no_longer_fillable_and_a_comment_keeps_its_words(tmp_path):
    by_reportlab(tmp_path / "in.pdf")
    with pikepdf.open(tmp_path / "in.pdf", allow_overwriting_input=True) as source:
        note = pikepdf.Dictionary(Subtype=pikepdf.Name.Square, Rect=[300, 500, 400, 540], IC=[1, 1, 0], Contents="Why?")
        source.pages[0].Annots.append(source.make_indirect(note))
        source.save()
    document = opened(tmp_path / "in.pdf")
    document.layers[0].stroke([(0, 430), (700, 430)], width=2, color="red")
    turn = np.linspace(0, 2 * np.pi)
    document.layers[0].stroke(np.c_[170 + 150 * np.cos(turn), 1576 + 99 * np.sin(turn)])
    ip.export(document, path := tmp_path / "a.pdf", pages=[0, 1])
    assert list(pypdf.PdfReader(path).get_fields()) == ["field1"]
    assert "Value0" in subprocess.check_output(["pdftotext", path, "-"], text=True) and inside(path).has_word("Why?")
    pixels = drawn_by_poppler(path)
    assert pixels[430, [200, 460]].tolist() == [[255, 0, 0]] * 2 and pixels[415, 460].tolist() == [255, 255, 0]


def test_a_link_under_a_fill_goes(tmp_path):
    link = "<</Subtype/Link/Rect[30 200 90 220]/Border[0 0 0]/A<</S/URI/URI(https://example.org/SECRET)>>>>"
    document = opened(write_pdf(tmp_path / "in.pdf", link, page="/Annots[5 0 R]"))
    document.layers[0].polygon(corners_of((20, 90, 140, 150)))
    with pytest.warns(ip.InkplaneWarning, match="as a picture"):
        ip.export(document, path := tmp_path / "a.pdf", pages=[0])
    assert not inside(path).has_word("SECRET")


def test_a_stamp_with_no_appearance_and_a_reply_to_a_hidden_note_show_everywhere(tmp_path):
    stamp, hidden = "<</Subtype/Stamp/Name/Approved/Rect[30 200 230 250]>>", "<</Subtype/Text/F 2/Rect[9 9 29 29]>>"
    reply = "<</Subtype/Text/IRT 6 0 R/Contents(REPLY)/Rect[50 50 70 70]>>"
    document = opened(write_pdf(tmp_path / "in.pdf", stamp, hidden, reply, page="/Annots[5 0 R 6 0 R 7 0 R]"))
    for name in ("a.pdf", "a.png"):
        ip.export(document, tmp_path / name, pages=[0])
    assert inside(tmp_path / "a.pdf").has_word("REPLY")
    for pixels in (drawn_by_poppler(tmp_path / "a.pdf"), pixels_of(tmp_path / "a.png")):
        assert (pixels[75:125, 50:300, 1] < 128).mean() > 0.05
